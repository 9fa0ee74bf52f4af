"""The promise, judged by what really executed. Each check yields what it finds wrong."""

import collections
import itertools

from onelane.api import names
from onelane.api.status import Phase, Reason
from tests.simulation.api_model import FINAL
from tests.simulation.excuses import came_too_late, is_unstoppable, vanished_unrecorded
from tests.simulation.history import JobRecord, places_of

# The most that an event takes while nothing stalls.
_WATCH_LAG = 0.01


def overlap(after):
    for group, members in after.tenures.items():
        for member in members:
            executing = [other for other in members if other.start <= member.start < other.end]
            # Lowering a limit stops nobody, so any limit counts that the last grant can have read.
            youngest = max(other.run.created for other in executing)
            limits = {policy.limit for policy in after.history.policies_between(group, youngest, member.start)}
            blocks = {(other.run.uid, other.job): other.block for other in executing}.values()
            if all(sum(places_of(block, limit) for block in blocks) > limit for limit in limits):
                yield f"{[other.run.name for other in executing]} executed at once in {group}, of the limit {limits}"


def double_start(after):
    vanished = [each.origin for each in after.kubelets.values() if vanished_unrecorded(after, each)]
    seen = (each for each in after.executions if each.origin not in vanished)
    starts = collections.Counter((each.job, each.origin.attempt, each.step) for each in seen)
    for (job, attempt, step), count in starts.items():
        if count > 1:
            yield f"step {step + 1} of attempt {attempt} of {job} started {count} times"


def unchecked_stray(after):
    """A pod that nothing could keep from starting must be stopped, unless it was recorded as its job's one pod."""
    for execution in after.all_executions:
        ran_to_its_end = (
            is_unstoppable(execution.origin) and execution.exit_code is not None and not execution.signalled
        )
        if ran_to_its_end and execution.pod_uid not in after.recorded_pods(execution.origin):
            yield f"nobody stopped the stray pod {execution.pod_uid} of {execution.job_name}"


def is_older(after, run, other):
    """A run that was edited before the operator saw it has no order within its second."""
    if getattr(run, "edited_early", False) and int(run.created) == int(other.created):
        return False
    return run.created < other.created and run.uid not in after.history.overwritten


def keeps_its_turn(after, group, member, other):
    """A guest is passed over while it is off the list or cannot be read. Jobs and runs come by different watches."""
    if isinstance(member, JobRecord) or isinstance(other, JobRecord):
        # The Job controller edits a Job at once, so one that no watch delivered has no order within its second.
        was_unseen = isinstance(member, JobRecord) and member.created < after.api.jobs_listed_at
        if was_unseen and int(member.created) == int(other.created):
            return False
        return after.faults.hunt == "order" and other.created - member.created > _WATCH_LAG
    is_listed = all(member.namespace in each.allowed_namespaces for each in after.history.policies_between(group))
    is_readable = member.namespace not in after.history.troubled and member.key not in after.api.unread
    return (member.namespace == group.namespace and member.namespace not in after.history.troubled) or (
        is_listed and is_readable
    )


def _is_plain(after, group, work):
    asks = work.groups
    return len(asks) == 1 and "priority" not in asks.get(group, ()) and not after.history.promotions


def disorder(after):
    """`out_of_turn` judges those with a list, a priority or a promotion."""
    for group, members in after.tenures.items():
        if all(policy.limit == 1 for policy in after.history.policies_between(group)):
            runs = (member for member in members if member.job is None and _is_plain(after, group, member.run))
            for first, second in itertools.pairwise(sorted(runs, key=lambda member: member.start)):
                if is_older(after, second.run, first.run) and keeps_its_turn(after, group, second.run, first.run):
                    yield f"{first.run.name} overtook {second.run.name} in {group}"


def old_displaces_new(after):
    runs = after.history.submissions.values()
    for loser in runs:
        stop = after.last_status(loser.uid).stop
        winners = [run for run in runs if stop and run.key == (loser.namespace, stop.canceled_by)]
        # A job arrives when it becomes due, so an older run's job may well be the newcomer.
        has_a_job_won = any(asks.keys() & loser.groups for run in winners for asks in run.job_groups.values())
        if winners and not has_a_job_won and all(is_older(after, run, loser) for run in winners):
            yield f"{loser.name} was displaced by the older {stop.canceled_by}"


def old_commit_follows_new(after):
    """Judged where one job holds at a time, so that the order of execution is the order of the grants."""
    for first, second in itertools.permutations(after.executions, 2):
        new, old = (after.history.submissions[each.run_uid] for each in (first, second))
        if first.start > second.start or not is_older(after, old, new) or new.rerun or "github" not in old.spec:
            continue
        is_same_job = first.job_name.split("-")[1] == second.job_name.split("-")[1]
        ours, theirs = ({"workflow": run.spec["workflow"], **run.spec["github"]} for run in (old, new))
        if not is_same_job or [name for name in ours if ours[name] != theirs[name]] != ["sha"]:
            continue
        for group, block in old.job_groups[second.job].items():
            # Commits are remembered only for the group's own namespace.
            is_shared = group in new.job_groups[first.job] and old.namespace == new.namespace == group.namespace
            own, policies = block.get("queue", "single"), after.history.policies_between(group)
            modes = {(each.queue or ("max" if each.allowed_namespaces else own), each.limit) for each in policies}
            if is_shared and modes == {("single", 1)}:
                yield f"{second.job_name} followed {first.job_name}, which is of a newer commit"


def false_green(after):
    clean = [e for e in after.all_executions if e.exit_code == 0 and not (e.signalled or e.out_of_memory)]
    steps_done = collections.Counter((job, pod) for job, pod, _ in {(e.job_name, e.pod_uid, e.step) for e in clean})
    in_order = sorted(after.executions, key=lambda each: each.origin.attempt)
    last_attempts = {each.job: each.job_name for each in in_order}
    for run in after.history.submissions.values():
        status = after.last_status(run.uid)
        done = {job for (job, _), count in steps_done.items() if count == run.steps}
        claimed = {job.job_name for job in status.jobs.values() if job.phase is Phase.SUCCEEDED}
        green = run.job_groups if status.phase is Phase.SUCCEEDED else [names.split_attempt(j)[0] for j in claimed]
        named = {names.split_attempt(job)[0]: job for job in claimed}
        claimed |= {last_attempts.get(job, named.get(job, job)) for job in green}
        yield from (f"{job} of {run.name} reads as a success, but did not do its work" for job in claimed - done)


def unsettled_ending(after):
    for uid, statuses in after.statuses.items():
        final = [(time, status) for time, status in statuses if status.final]
        if final and final[0][1] != statuses[-1][1]:
            yield f"the final status of {uid} changed"
        own = (each for each in after.executions if each.run_uid == uid and not came_too_late(after, each.origin))
        if final and any((each.end or float("inf")) > final[0][0] for each in own):
            yield f"a step of {uid} executed after the run had ended"


def unprotected(after):
    with_strays = {each.origin.job_name for each in after.kubelets.values() if is_unstoppable(each.origin)}
    for execution in after.executions:
        run = after.history.submissions[execution.run_uid]
        if execution.signalled and not run.disturbed and execution.job_name not in with_strays:
            for group in (*run.groups, *run.job_groups[execution.job]):
                if all(policy.protected for policy in after.history.policies_between(group)):
                    yield f"{execution.job_name} was stopped in the protected group {group}"


def start_while_paused(after):
    for group, members in after.tenures.items():
        for member in members:
            uids = after.stand_ins(member.run)
            if all(after.history.is_paused_for(group, uid, member.run.created, member.start) for uid in uids):
                yield f"{member.run.name} started while {group} was paused"


def false_alarm(after):
    for run in after.history.submissions.values():
        is_sound = run.template != "slip" and run.uid not in after.history.overwritten
        if after.last_status(run.uid).reason == Reason.INVALID_SPEC and is_sound:
            yield f"{run.name} ended Invalid, though only the operators wrote its status"


def impatience(after):
    """A namespace that refuses a Job is a fault, and no wait."""
    for run in (each for each in after.history.submissions.values() if each.namespace not in after.history.troubled):
        for key, job in after.last_status(run.uid).jobs.items():
            if job.reason == Reason.START_FAILED and run.template in (None, "healthy sidecar"):
                yield f"{key} of {run.name} only had to wait, but failed: {job.message}"


def slip_joins(after):
    """Once in its group it can cancel a healthy holder."""
    for run in after.history.submissions.values():
        if run.template == "slip" and run.uid not in after.history.overwritten and run.uid in after.members:
            yield f"{run.name} joined a group, though Kubernetes refuses its template"


def stuck(after):
    if not after.came_to_rest:
        yield "the operators never came to rest"
    for run in after.api.objects["runs"].values():
        if not (run.status.final and run.status.finished_at) or run.guarded:
            yield f"{run.name} is {run.status.phase}, with the finalizers {run.finalizers}: {run.status.message}"


def leak(after):
    yield from (f"the Lease {key.name} is left over" for key in after.api.objects["leases"])
    for pod in after.api.objects["pods"].values():
        if pod.phase not in FINAL and not after.kubelets[pod.name].lost:
            yield f"the pod {pod.name} is left {pod.phase}"


CHECKS = (
    overlap,
    double_start,
    unchecked_stray,
    disorder,
    old_displaces_new,
    old_commit_follows_new,
    false_green,
    unsettled_ending,
    unprotected,
    start_while_paused,
    false_alarm,
    impatience,
    slip_joins,
    stuck,
    leak,
)
