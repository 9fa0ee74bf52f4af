"""The kind of member whose work is someone else's Job. Any number of its pods pass the gate until the run is closed.

An operator opens a gate only if it has read the run live and open after it saw the pod. So a list of pods that is made
after the run was closed has every pod that anyone can still let in.
"""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.fields import InvalidSpec, brief
from onelane.api.ledger import Entry, Kind, Work
from onelane.api.objects import Pod, Run
from onelane.api.stand_in import StandInSpec
from onelane.api.status import CancelMode, ForJobStatus, JobOutcome, Reason, RunStatus, Stop
from onelane.groups.membership import has_new_grant
from onelane.plan.concurrency import Groups
from onelane.plan.stand_in import job_concurrency
from onelane.runs import decision, lifecycle, messages, stand_in
from onelane.runs.effects import Action, Effect
from onelane.runs.lifecycle import State, state_of
from onelane.runs.snapshot import Snapshot
from onelane.workload import result
from onelane.workload.blockers import pod_blocker

# The pods are not watched. Their Job's status tells of nearly every change, and these find the rest.
_POLL_WHILE_STOPPING = timedelta(seconds=0.5)
_POLL = timedelta(seconds=5)
_POLL_WHILE_RUNNING = timedelta(seconds=15)


def decide(snapshot: Snapshot) -> RunStatus:
    """`snapshot.job` is None if the Job is gone. `snapshot.pods` were listed after the run was read."""
    run = snapshot.run
    if run.has_ended:
        return run.status
    snapshot = stand_in.checked_by_ledgers(snapshot)
    status = stand_in.working_copy(snapshot)
    if state_of(status) is State.PENDING:
        _accept(snapshot, status)
    elif snapshot.damage and snapshot.job and stands_for(run, snapshot.job):
        status.for_job = _record(snapshot.job)
    if not is_closed(status):
        _note_outcome(snapshot, status)
    if is_closed(status):
        decision.take_cancel(snapshot, status)
    else:
        stand_in.take_news(snapshot, status)
    _note_start(snapshot, status)
    _note_gap(snapshot, status)
    if not is_closed(status):
        stand_in.apply_stop_rules(snapshot, status, may_have_begun=status.granted_at is not None)
    if is_closed(status):
        _end_if_drained(snapshot, status)
    if not status.final:
        status.message = brief(_describe(snapshot, status))
    decision.set_run_conditions(snapshot, status)
    return status


def requeue_at(snapshot: Snapshot, status: RunStatus) -> datetime | None:
    if not is_closed(status):
        return snapshot.now + (_POLL_WHILE_RUNNING if status.started_at else _POLL) if status.granted_at else None
    if not is_closed(snapshot.run.status):
        return snapshot.now
    pods = _executing(status, snapshot.pods.values())
    is_soon = any(pod.deletion_deadline and not result.is_overdue(pod, snapshot.now) for pod in pods)
    return snapshot.now + (_POLL_WHILE_STOPPING if is_soon else _POLL)


def work(stand_in: StandInSpec | None, status: RunStatus) -> Work | None:
    job = status.for_job
    return Work(Kind.JOB, f"Job {job.name}", job.selector, job.uid) if job else None


def let_in(status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
    if status.for_job and status.granted_at and not is_closed(status):
        for pod in pods:
            # A selector that was written by hand can match the pods of another Job.
            if pod.awaits_turn and pod.owner_uid == status.for_job.uid and not pod.deletion_deadline:
                yield Effect(Action.OPEN_JOB_GATE, pod.name, pod.uid)


def stop(status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
    job = status.for_job
    if job is None or not is_closed(status):
        return
    # The Job fails first, or a pod that catches the signal and exits 0 could complete it.
    if job.outcome is None:
        yield Effect(Action.FAIL_JOB, job.name, job.uid)
    for pod in _executing(status, pods):
        if not _may_go_on(status, pod) and pod.owner_uid in (None, job.uid) and not pod.deletion_deadline:
            yield Effect(Action.DELETE_POD, pod.name, pod.uid)


def has_ended(run: Run, job: str | None) -> bool:
    return run.has_ended


def jobs_to_outwait(run: Run, job: str | None) -> list[str]:
    return []


def selector(entry: Entry) -> str | None:
    return entry.work.selector if entry.work else None


def to_withdraw(entry: Entry, pods: Collection[Pod]) -> list[Pod]:
    return [pod for pod in pods if pod.awaits_turn and entry.work and _can_execute(pod, entry.work.owner)]


def has_stopped(entry: Entry, pods: Collection[Pod], *, run_is_gone: bool) -> bool:
    return not any(_can_execute(pod, entry.work.owner if entry.work else None) for pod in pods)


def is_closed(status: RunStatus) -> bool:
    return bool(status.final or status.stop or (status.for_job and status.for_job.outcome))


def needs_pods(snapshot: Snapshot) -> bool:
    """No pod of a waiter has been let in, so none is listed for it."""
    status = snapshot.run.status
    return bool(status.granted_at or status.stop or snapshot.damage or has_new_grant(snapshot.memberships(status)))


def stands_for(run: Run, job: BatchJob) -> bool:
    return run.key == job.stand_in and run.spec == job.stand_in_spec


def overdue_pods(snapshot: Snapshot, status: RunStatus) -> list[Pod]:
    return [pod for pod in _executing(status, snapshot.pods.values()) if result.is_overdue(pod, snapshot.now)]


def _record(job: BatchJob) -> ForJobStatus:
    return ForJobStatus(name=job.name, uid=job.uid, selector=job.selector, deadline=job.times_out_at)


def _accept(snapshot: Snapshot, status: RunStatus) -> None:
    """Any submitter can make a run that claims to stand for a Job, so all that counts is read from the Job."""
    run, job, fault = snapshot.run, snapshot.job, snapshot.fault
    groups: Groups = ()
    if job and job.label is not None and stands_for(run, job):
        status.for_job, status.arrived_at = _record(job), job.active_since or run.created
        status.workflow = f"cronjob/{job.cron_job}" if job.cron_job else f"job/{job.name}"
        try:
            groups = job_concurrency(job)
        except InvalidSpec as error:
            fault = error
    else:
        cause = f"there is no such Job with the label {names.CONCURRENCY_LABEL}, or another run stands for it"
        fault = fault or InvalidSpec("spec.forJob", cause)
    decision.arrive(snapshot, status, groups, status.arrived_at or run.created)
    if fault:
        lifecycle.stop(status, Stop.invalid(fault), snapshot.now)


def _note_outcome(snapshot: Snapshot, status: RunStatus) -> None:
    """It comes before the stop rules, so that finished work keeps its result."""
    job, record = snapshot.job, status.for_job
    assert record is not None
    if job and job.complete:
        outcome, cause = JobOutcome.COMPLETE, None
        if not status.granted_at:
            message = f"Job {job.name} completed before it held the group, so it had no pod or none with the gate."
            cause = Stop(reason=Reason.INVALID_SPEC, message=message)
    elif job and job.failure:
        why, words = job.failure
        reason = Reason.JOB_TIMEOUT if why == "DeadlineExceeded" else Reason.STEP_FAILED
        outcome, cause = (
            JobOutcome.FAILED,
            Stop(reason=reason, message=brief(f"Job {job.name} failed: {words or why}.")),
        )
    elif job is None or job.deleting:
        message = f"Job {record.name} was deleted before it was seen to finish."
        outcome, cause = JobOutcome.DELETED, Stop(reason=Reason.CANCELED_BY_USER, message=message)
    else:
        # A resume or an edit moves it.
        status.for_job = record.model_copy(update={"deadline": job.times_out_at})
        return
    status.for_job = record.model_copy(update={"outcome": outcome})
    if cause:
        lifecycle.stop(status, cause, snapshot.now)


def _note_start(snapshot: Snapshot, status: RunStatus) -> None:
    starts = [each.started for pod in snapshot.pods.values() for each in pod.containers if each.started]
    if status.granted_at and starts and not status.started_at:
        # The kubelet rounds down to seconds, and has its own clock.
        lifecycle.start(status, max(status.granted_at, min(snapshot.now, min(starts) + timedelta(seconds=1))))


def _note_gap(snapshot: Snapshot, status: RunStatus) -> None:
    """By this, `why` tells a Job in its back-off from one whose end the operator has missed."""
    if status.for_job and status.started_at:
        is_in_gap = not (is_closed(status) or _executing(status, snapshot.pods.values()))
        status.for_job = status.for_job.model_copy(update={"between_pods": is_in_gap})


def _end_if_drained(snapshot: Snapshot, status: RunStatus) -> None:
    left, now = _executing(status, snapshot.pods.values()), snapshot.now
    # No pod of a waiter was let in. Its Job's failure removes them, unless they were orphaned.
    is_deleted = status.for_job and status.for_job.outcome is JobOutcome.DELETED
    # Someone may have replaced its grant by a ticket, after its pods were let in.
    has_held = status.granted_at or status.ticket
    if status.for_job and (has_held or is_deleted or snapshot.damage or snapshot.run.status.stop):
        if not is_closed(snapshot.run.status) or snapshot.damage:
            return
        if left and not (status.cancel is CancelMode.ABANDON and left == overdue_pods(snapshot, status)):
            return
    warning = f" Pod {left[0].name} was abandoned, and may still be running." if left and status.cancel else ""
    if status.stop:
        lifecycle.reword_stop(status, brief(status.stop.message + warning))
        lifecycle.fail(status, status.stop, now)
    elif status.for_job:
        lifecycle.succeed(status, f"Job {status.for_job.name} is complete.{warning}", now)


def leaves_orphans(status: RunStatus) -> bool:
    """Whoever deleted the Job without its pods wants those that are at work to go on."""
    return bool(status.for_job and status.for_job.outcome is JobOutcome.DELETED and not status.cancel)


def _may_go_on(status: RunStatus, pod: Pod) -> bool:
    """No limit would ever end the wait for an orphan that cannot start."""
    has_ended_by_itself = status.for_job and status.for_job.outcome and not status.cancel
    return bool(has_ended_by_itself) and any(container.has_begun for container in pod.containers)


def _can_execute(pod: Pod, job_uid: str | None) -> bool:
    """Its containers can restart, so only the pod's phase counts. Nobody opens the gate for another Job's pod."""
    return not result.is_over(pod) and not (pod.awaits_turn and pod.owner_uid not in (None, job_uid))


def _executing(status: RunStatus, pods: Collection[Pod]) -> list[Pod]:
    return [pod for pod in pods if status.for_job and _can_execute(pod, status.for_job.uid)]


def _describe(snapshot: Snapshot, status: RunStatus) -> str:
    run, job, pods = snapshot.run, snapshot.job, _executing(status, snapshot.pods.values())
    title = f"Job {status.for_job.name}" if status.for_job else "its Job"
    for pod in overdue_pods(snapshot, status):
        return (
            f"Node {pod.node} has not confirmed that pod {pod.name} stopped, so the group stays held; once you know "
            f"it is down, run: kubectl onelane cancel -n {run.namespace} {run.name} --abandon"
        )
    for pod in pods:
        if refusal := snapshot.undeleted.get(pod.uid) if is_closed(status) else None:
            return f"Pod {pod.name} cannot be deleted, so the group stays held: {refusal}"
    if is_closed(status):
        return f"Waiting for the pods of {title} to stop" + (f" ({status.stop.reason})." if status.stop else ".")
    if not status.granted_at:
        return messages.describe_wait(snapshot, status)
    if job and job.suspended:
        return f"{title} is suspended, and holds the group until it has finished or is deleted."
    if status.started_at and not pods:
        return f"{title} has no pod at the moment; kubectl describe job shows why, such as a back-off or a quota."
    if status.started_at:
        return f"{title} is running."
    blockers = [*snapshot.blockers.values(), *(pod_blocker(pod) for pod in pods if not pod.awaits_turn)]
    if blocker := next(filter(None, blockers), None):
        return f"Waiting to start: {blocker.message}"
    return f"Waiting for a pod of {title} to start; kubectl describe job shows what keeps it, such as a quota."
