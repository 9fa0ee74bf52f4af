"""The checks that only retries, sweeps and cancels of single jobs call for. Each yields what it finds wrong."""

import collections
import itertools

from onelane.api import names
from onelane.api.fields import parse_duration
from onelane.api.ledger import State
from onelane.api.objects import Key
from onelane.api.status import CancelMode, Reason
from tests.simulation.aftermath import FOREVER
from tests.simulation.excuses import is_unstoppable
from tests.simulation.timeline import EPOCH

# The most that calm operators take to act.
REACTION = 0.5
_GAVE_WAY = (Reason.SIBLING_FAILED, Reason.CANCELED_IN_PROGRESS, Reason.SUPERSEDED)
Change = collections.namedtuple("Change", "time submission run key old new")


def _job_changes(after):
    """Each job that had not ended, at each decision. Its write is conditional, so it has seen all of `run`."""
    for submission in after.history.submissions.values():
        for time, before, run in after.writes.decisions.get(submission.uid, ()):
            if submission.uid not in after.history.overwritten:
                for key, old in before.status.jobs.items():
                    if not old.final and key in run.status.jobs:
                        yield Change(time, submission, run, key, old, run.status.jobs[key])


def _endings(after):
    return (change for change in _job_changes(after) if change.new.final)


def _is_named(run, key):
    return bool(run.canceled_jobs & {key, names.job_id_of(key)})


def _attempt_pairs(executions):
    """Each two steps of one job, of which the first is of an earlier attempt."""
    by_job = collections.defaultdict(list)
    for execution in executions:
        by_job[execution.job].append(execution)
    pairs = (pair for steps in by_job.values() for pair in itertools.permutations(steps, 2))
    return ((first, second) for first, second in pairs if first.origin.attempt < second.origin.attempt)


def _tenancies(after):
    """By group and member, the times between which a ledger listed it as a holder."""
    spans = collections.defaultdict(list)
    for versions in after.writes.leases.values():
        since = {}
        for time, lease in versions:
            holders = {entry.member for entry in lease.ledger.holders} if lease.finalizers else set()
            for member in since.keys() - holders:
                spans[Key(lease.namespace, lease.ledger.group), member].append((since[member], time))
            since = {member: since.get(member, time) for member in holders}
    return dict(sorted(spans.items(), key=str))


def shortest_queue_limit(after, groups):
    policies = (each for group in groups for each in after.history.policies_between(group))
    declared = (each.max_queued_duration.total_seconds() for each in policies if each.max_queued_duration)
    return min(filter(None, [after.faults.max_queued, *declared]), default=FOREVER)


# Attempts


def attempts_overlap(after):
    """A pod that nothing could keep from starting counts too, if it was there to be seen."""
    for first, second in _attempt_pairs(after.all_executions):
        was_unseen = is_unstoppable(first.origin) and first.origin.born > after.launches.get(second.job_name, 0.0)
        if (first.end or FOREVER) > second.start and not was_unseen:
            yield f"{second.job_name} started at {second.start:.3f}, before {first.job_name} had stopped"


def place_given_up(after):
    """`overlap` finds who slips in between two attempts, and this finds the cause even if nobody waits."""
    for (group, (uid, key)), spans in _tenancies(after).items():
        keys = after.history.submissions[uid].job_keys if uid in after.history.submissions else {}
        for execution in (each for each in after.executions if each.run_uid == uid and key in (None, keys[each.job])):
            # A member with several groups may have given this one back before it started.
            ends = (end for _, end in spans if end > after.launches.get(execution.job, 0.0))
            if execution.origin.attempt > 1 and execution.start > min(ends, default=0.0):
                yield f"{execution.job_name} executed after its place in {group} had been given up"


def too_many_attempts(after):
    for origin in (kubelet.origin for kubelet in after.kubelets.values()):
        run = after.history.submissions[origin.run_uid]
        if origin.attempt > (limit := run.retry_of(run.job_keys[origin.job])["limit"]) + 1:
            yield f"{origin.job_name} is attempt {origin.attempt}, with a limit of {limit} retries"


def unasked_retry(after):
    """By the reasons that the status gives, and where nothing else can have hit a pod, by what its steps did."""
    for run in after.history.submissions.values():
        for key, job in after.last_status(run.uid).jobs.items():
            for ended in (each for each in job.earlier_attempts if each.reason not in run.retry_of(key)["reasons"]):
                yield f"{ended.job_name} was retried for {ended.reason}"
    for first, second in _attempt_pairs(after.executions) if not after.faults.troubles else ():
        run = after.history.submissions[first.run_uid]
        has_succeeded = first.exit_code == 0 and first.step == run.steps - 1
        is_lasting = first.exit_code and Reason.STEP_FAILED not in run.retry_of(run.job_keys[first.job])["reasons"]
        if (has_succeeded or is_lasting) and not (
            run.disturbed or first.signalled or after.faults.hunt == "stray attempts"
        ):
            yield f"{second.job_name} followed {first.job_name}, which had exited with {first.exit_code}"


def missed_retry(after):
    for _, submission, run, key, _, job in _endings(after):
        retry, is_called_off = submission.retry_of(key), run.status.cancel or run.deleting or _is_named(run, key)
        if job.reason in retry["reasons"] and (job.attempt or 1) <= retry["limit"] and not is_called_off:
            yield f"{key} of {run.name} ended {job.reason} with attempts left"


def unwanted_attempt(after):
    """A cancel or a delete ends a job at once between two attempts. Only always() outlasts a graceful cancel."""
    for _, submission, run, key, old, new in _job_changes(after):
        is_spared = run.cancel is CancelMode.GRACEFUL and "if" in submission.job_spec(key)
        is_called_off = run.deleting or _is_named(run, key) or (run.cancel and not is_spared)
        was_let_in = new.pod_name and after.kubelets[new.pod_name].origin.stripped
        has_pod = new.pod_uid and (new.pod_uid == old.pod_uid or was_let_in)
        if is_called_off and new.is_retried and not (new.final or has_pod):
            yield f"attempt {new.attempt} of {key} goes on, though {run.name} was canceled or deleted"


def unprotected_retry(after):
    for _, submission, run, key, _, job in _endings(after):
        groups = [after.history.policies_between(group) for group in submission.groups_of(key)]
        is_protected = any(all(policy.protected for policy in policies) for policies in groups)
        if is_protected and job.is_retried and job.reason in _GAVE_WAY and not (run.status.cancel or run.deleting):
            yield f"{key} of {run.name} ended {job.reason} after its first attempt, in a protected group"


# Clocks


def _delay_after(submission, key, attempt):
    return parse_duration(submission.retry_of(key)["delay"]).total_seconds() * 2 ** (attempt - 1)


def wrong_delay(after):
    """Not even a pause makes it longer."""
    due = {}
    for time, submission, run, key, old, new in _job_changes(after):
        if new.is_retried and new.attempt != old.attempt:
            due[run.uid, key] = time + _delay_after(submission, key, new.attempt - 1)
        is_launched = new.is_retried and new.job_name not in (None, old.job_name)
        if is_launched and after.faults.is_calm and abs(late := time - due[run.uid, key]) > REACTION:
            yield f"{new.job_name} was launched {late:+.3f} seconds from the end of its delay"


def short_changed(after):
    """Each attempt has the whole timeout, and a queue limit of its own."""
    slack = 2 * after.faults.skew + REACTION
    for time, submission, run, key, old, new in _job_changes(after):
        if not (old.is_retried and new.stop and not old.stop):
            continue
        if new.stop.reason == Reason.JOB_TIMEOUT:
            allowed = parse_duration(submission.job_spec(key)["timeout"]).total_seconds()
            since = min((each.start for each in after.all_executions if each.job_name == new.job_name), default=time)
        elif new.stop.reason == Reason.QUEUE_TIMEOUT and after.faults.is_calm:
            allowed = shortest_queue_limit(after, submission.groups_of(key))
            since = after.launches.get(new.job_name, time)
        else:
            continue
        if time - since < allowed - slack:
            yield f"attempt {new.attempt} of {key} of {run.name} ended {new.stop.reason} after {time - since:.3f} s"


# Other jobs


def hasty_sibling(after):
    """Dependants, failFast and cancelOnFailure see only the last attempt, and no cancel of a single job."""
    for _, _, run, key, _, job in _endings(after):
        has_cause = any(each.failed for each in run.status.jobs.values())
        if job.reason == Reason.SIBLING_FAILED and not has_cause:
            yield f"{key} of {run.name} was canceled for a sibling, though none had failed"
    for first, second in itertools.permutations(after.executions, 2):
        if first.run_uid == second.run_uid and (first.end or FOREVER) > second.start:
            run = after.history.submissions[first.run_uid]
            is_needed = run.job_spec(run.job_keys[second.job]).get("needs") == names.job_id_of(run.job_keys[first.job])
            if is_needed and not first.origin.stripped:
                yield f"{second.job_name} started before {first.job_name} had ended"


def ignored_job_cancel(after):
    for time, _, run, key, old, new in _job_changes(after):
        if _is_named(run, key) and not (new.stop or new.final):
            own = (each for each in after.executions if each.pod_uid == new.pod_uid)
            if any((each.end or FOREVER) > time for each in own) or (new.queued_at and not old.pod_uid):
                yield f"{key} of {run.name} goes on at {time:.3f}, though it was canceled"


def canceled_bystander(after):
    for _, _, run, key, _, job in _endings(after):
        if job.reason == Reason.CANCELED_BY_USER and not (run.status.cancel or run.deleting or _is_named(run, key)):
            yield f"{key} of {run.name} was canceled, though nobody had asked for that"


# Sweeps


def _are_siblings(member, other):
    (uid, key), (other_uid, other_key) = member, other
    return uid == other_uid and key != other_key and names.job_id_of(key or "") == names.job_id_of(other_key or "")


def _is_in_line(after, submission, key, group):
    own = submission.own_groups(key)[group].get("queue")
    return all((policy.queue or own) == "max" for policy in after.history.policies_between(group))


def lost_leg(after):
    for versions in after.writes.leases.values():
        for (_, old), (_, lease) in itertools.pairwise([(0.0, None), *versions]):
            ledger, known = lease.ledger, old.ledger.by_member if old else {}
            present = [entry.member for entry in ledger.entries if entry.state is not State.REFUSED]
            for entry in ledger.entries:
                is_lost = entry.reason == Reason.QUEUE_FULL and entry.member not in known
                if is_lost and any(_are_siblings(entry.member, other) for other in present):
                    run, group = after.history.submissions[entry.uid], Key(lease.namespace, ledger.group)
                    if _is_in_line(after, run, entry.job, group):
                        yield f"{entry.title} found the queue full, with a sibling in the group"


def leg_out_of_time(after):
    """A leg's queue clock stands still while a sibling holds a place."""
    for time, submission, run, key, _, job in _endings(after) if after.faults.is_calm else ():
        if job.reason != Reason.QUEUE_TIMEOUT or job.granted_at or not job.group or run.status.stop:
            continue
        group, *others = submission.own_groups(key)
        if others or not _is_in_line(after, submission, key, group):
            continue
        held = (own for (_, other), own in _tenancies(after).items() if _are_siblings((run.uid, key), other))
        waited, since = 0.0, (job.queued_at - EPOCH).total_seconds()
        for start, end in [*sorted(itertools.chain(*held)), (time, time)]:
            waited, since = waited + max(min(start, time) - since, 0), max(since, end)
        if waited < shortest_queue_limit(after, submission.groups_of(key)) - REACTION:
            yield f"{key} of {run.name} ran out of time, though no sibling held a place for only {waited:.3f} s"


CHECKS = (
    attempts_overlap,
    place_given_up,
    too_many_attempts,
    unasked_retry,
    missed_retry,
    unwanted_attempt,
    unprotected_retry,
    wrong_delay,
    short_changed,
    hasty_sibling,
    ignored_job_cancel,
    canceled_bystander,
    lost_leg,
    leg_out_of_time,
)
