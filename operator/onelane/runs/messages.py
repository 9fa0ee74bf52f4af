"""What a status says in words. No decision reads them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from onelane.api import names
from onelane.api.fields import cut_to_size, format_duration, the_groups
from onelane.api.spec import Retry
from onelane.api.status import CancelMode, JobStatus, Phase, RunStatus
from onelane.groups.membership import Membership
from onelane.groups.policy import UNREADABLE_POLICY
from onelane.plan import status_size
from onelane.plan.plan import Plan
from onelane.runs import clocks, lifecycle, retries
from onelane.runs.attempt import Attempt, unfinished_attempts
from onelane.runs.snapshot import Snapshot
from onelane.workload import result
from onelane.workload.blockers import unreadable_events


def describe_run(snapshot: Snapshot, status: RunStatus) -> str:
    active = [attempt for attempt in unfinished_attempts(snapshot, status) if attempt.job.queued_at]
    if not active:
        return describe_wait(snapshot, status)
    first = min(active, key=lambda attempt: (_urgency(attempt), names.job_order(attempt.key)))
    more = f" (and {len(active) - 1} more)" if len(active) > 1 else ""
    return f"Job {first.key}{more}: {first.job.message}"


def describe_success(status: RunStatus) -> str:
    if not any(job.phase is Phase.SUCCEEDED for job in status.jobs.values()):
        return "Every job was skipped."
    if tolerant := sorted((key for key, job in status.jobs.items() if job.tolerated_failures), key=names.job_order):
        more = f" and {len(tolerant) - 1} more" if tolerant[1:] else ""
        return f"No job failed, but continueOnError tolerated a step's failure in job {tolerant[0]}{more}."
    return "No job failed."


def describe_job(attempt: Attempt) -> str:
    job, pod, snapshot, run = attempt.job, attempt.pod, attempt.snapshot, attempt.snapshot.run
    if job.stop and pod and not pod.deletion_deadline and pod.uid in snapshot.undeleted:
        return f"Pod {pod.name} cannot be deleted, so its groups stay held: {snapshot.undeleted[pod.uid]}"
    if attempt.status.cancel is CancelMode.ABANDON:
        return f"Waiting for pod {job.pod_name} to stop; it is abandoned if it outlasts its grace period."
    if pod and result.is_unconfirmed(pod, snapshot.now):
        return (
            f"Node {pod.node} has not confirmed that pod {pod.name} stopped, so its groups stay held; once you know "
            f"it is down, run: kubectl annotate --overwrite -n {run.namespace} workflowrun {run.name} "
            f"{names.CANCEL_ANNOTATION}=abandon"
        )
    if job.stop:
        return f"Waiting for pod {job.pod_name} to stop ({job.stop.reason})."
    if attempt.awaits_result:
        ended = "Its steps have ended, and Kubernetes has yet to say if it killed them"
        if pod and pod.events_unread and snapshot.events_error:
            ended += f": {unreadable_events(snapshot.events_error).message}"
        # Abandoning cancels the whole run, so it is advised only when nothing else can execute.
        others = unfinished_attempts(snapshot, attempt.status)
        if any(other.job.job_name and not other.awaits_result for other in others):
            return f"{ended}."
        return f"{ended}; should that last, run: kubectl onelane cancel -n {run.namespace} {run.name} --abandon"
    if job.job_name is None and job.earlier_attempts:
        return describe_retry(job, attempt.retry)
    if job.job_name is None:
        holds_its_own = all(each.holds for each in attempt.own_memberships)
        return describe_wait(snapshot, attempt.status, None if holds_its_own else attempt.key)
    which = f" ({_count(job, attempt.retry)})" if job.is_retried else ""
    if blocker := attempt.blocker:
        return f"Waiting to start{which}: {blocker.message}" + (f"; see {blocker.see}" if blocker.see else "")
    doing = f"Running in pod {job.pod_name}{which}" if job.started_at else f"Waiting for its pod to start{which}"
    if attempt.protection and (attempt.status.stop or run.deleting):
        fate = "deleted" if run.deleting else "canceled"
        return f"{doing}; it is protected, and so finishes although its run was {fate}."
    return f"{doing}."


def describe_retry(job: JobStatus, retry: Retry | None) -> str:
    last = job.earlier_attempts[-1]
    after = f" after {format_duration(retries.delay_after(retry, last.attempt))}" if retry and retry.delay else ""
    ended = f"attempt {last.attempt} ended {last.reason}"
    return f"{_count(job, retry).capitalize()} follows{after}, as {ended}: {last.message}"


def _count(job: JobStatus, retry: Retry | None) -> str:
    return f"attempt {job.attempt}" + (f" of {retry.limit + 1}" if retry else "")


def fit(plan: Plan | None, jobs: Collection[JobStatus]) -> None:
    """Cuts the jobs' messages and earlier attempts to what can be stored. Only a run with very many jobs loses any."""
    if retried := [job for job in jobs if len(job.earlier_attempts) > 1]:
        count = status_size.history_limit(plan, jobs)
        for job in retried:
            job.earlier_attempts = job.earlier_attempts[-count:]
    if size := status_size.message_limit(plan, jobs):
        for job in jobs:
            job.message = job.message and cut_to_size(job.message, size)
            lifecycle.reword_stop(job, cut_to_size(job.stop.message, size) if job.stop else "")


def describe_wait(snapshot: Snapshot, status: RunStatus, key: str | None = None) -> str:
    """It does not say which groups of a list are missing, or each step of a hand-over would cost a write."""
    memberships = snapshot.memberships(status, key)
    for membership in memberships:
        if trouble := _trouble(snapshot, membership):
            return f"Waiting for {_groups([membership])}, {trouble}"
    waiting = f"Waiting for {_groups(memberships)}"
    why = f"kubectl onelane why -n {snapshot.run.namespace} {snapshot.run.name}"
    if clocks.is_behind_a_pause(snapshot, status, key):
        return f"{waiting}, behind a holder that waits for a paused group; {why} follows the chain."
    if len(memberships) > 1:
        return f"{waiting}; {why} shows which are missing."
    for only in memberships:
        if only.is_guest and only.is_in_queue and (holders := only.ledger.holders):
            # A guest may have no right to read the ConcurrencyGroup.
            first = replace(holders[0], namespace=holders[0].namespace or only.group.namespace)
            about = f", {first.work.about.rstrip('.')}" if first.work else ""
            return f"{waiting}, which is held by {first.title}{about}."
    return f"{waiting}; {why} shows who is ahead."


def _groups(memberships: Sequence[Membership]) -> str:
    is_lone_guest = len(memberships) == 1 and memberships[0].is_guest
    home = f" of the namespace {memberships[0].group.namespace}" if is_lone_guest else ""
    return the_groups([each.name.title for each in memberships]) + home


def _trouble(snapshot: Snapshot, membership: Membership) -> str | None:
    if membership.policy is UNREADABLE_POLICY:
        return "whose policy cannot be read; the conditions of its ConcurrencyGroup say why."
    if refusal := snapshot.lease_refusal(membership.group):
        return f"whose Lease cannot be created: {refusal.message}"
    if membership.is_held_by_pause:
        return "which is paused; unpause its ConcurrencyGroup."
    return "and held back until its queue has room." if membership.is_held_back else None


def _urgency(attempt: Attempt) -> int:
    """The run's one message goes to the job that most needs a person."""
    if attempt.pod and result.is_unconfirmed(attempt.pod, attempt.snapshot.now):
        return 0
    if attempt.job.stop or attempt.job.blocked_since:
        return 1
    return 3 if attempt.job.started_at else 2
