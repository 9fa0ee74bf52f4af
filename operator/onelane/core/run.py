"""Decides a run's next status.

Phases only move forward: Queued, Running, then Succeeded or Failed. A stop, a recorded pod and a final phase are
never taken back. The run ends only when each of its jobs has, and is green only if none failed or was canceled.
"""

from datetime import datetime, timedelta

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.status import CancelMode, JobStatus, Phase, Reason, RunStatus, Stop
from onelane.core import execution, progress, room, summary
from onelane.core.graph import Graph
from onelane.core.preview import preview_legs
from onelane.core.schedule import Scheduler, is_shielded
from onelane.core.view import View

CLEANUP_TIME = timedelta(minutes=5)


def decide(view: View) -> RunStatus:
    stored = view.run.status
    if stored.final:
        return stored
    status = stored.model_copy(update={"jobs": {key: job.model_copy() for key, job in stored.jobs.items()}})
    if status.phase is None:
        _admit(view, status)
    graph = Graph(view.valid_plan, status) if view.valid_plan else None

    for key, job in status.jobs.items():
        if job.pod_uid and not job.final:
            execution.observe(view, status, graph, key)
    if status.started_at is None:
        status.started_at = min((job.started_at for job in status.jobs.values() if job.started_at), default=None)

    if not status.jobs or not all(job.final for job in status.jobs.values()):
        _note_cancel_annotation(view, status)
        status.stop = status.stop or _reason_to_stop(view, status)
        _advance_jobs(view, status, graph)
    summary.summarize(view, status)
    room.fit_messages(view.valid_plan, status.jobs.values())
    return status


def next_queue_deadline(status: RunStatus) -> datetime | None:
    members = [status, *status.jobs.values()]
    return min((member.queue_deadline for member in members if member.queue_deadline), default=None)


def next_alarm(view: View, status: RunStatus) -> datetime | None:
    """The next time at which the decision changes by itself, the queue deadline aside."""
    alarms = [status.cleanup_deadline]
    for key, job in status.jobs.items():
        if job.final:
            continue
        if job.started_at and (timeout := execution.timeout_of(view, key)):
            alarms.append(job.started_at + timeout)
        if job.blocked_since:
            alarms.append(job.blocked_since + view.limits.max_start)
        if (pod := view.pods.get(job.pod_uid or "")) and pod.deletion_deadline:
            alarms.append(pod.deletion_deadline + execution.NODE_PATIENCE)
    return min((alarm for alarm in alarms if alarm and alarm > view.now), default=None)


def _admit(view: View, status: RunStatus) -> None:
    plan = view.valid_plan
    status.arrival = view.first_version
    # creationTimestamp is rounded down, and a queue limit must never run out early.
    queued_at = min(view.now, view.run.created + timedelta(seconds=1))
    progress.join(status, plan.membership if plan else None, queued_at)
    if plan is None:
        return
    status.workflow = plan.workflow
    for job_id in plan.order:
        for key, values in (preview_legs(plan, job_id) or {job_id: None}).items():
            status.jobs[key] = JobStatus(phase=Phase.PENDING, matrix=values)


def _note_cancel_annotation(view: View, status: RunStatus) -> None:
    """Removing or softening the annotation takes nothing back."""
    modes = [mode for mode in (status.cancel, view.run.cancel) if mode]
    status.cancel = max(modes, key=list(CancelMode).index, default=None)


def _reason_to_stop(view: View, status: RunStatus) -> Stop | None:
    if isinstance(view.plan, InvalidSpec):
        return progress.invalid(view.plan)
    if status.cancel is not CancelMode.ABANDON and _only_awaits_results(view, status):
        return None
    if status.cancel:
        message = f"Canceled with the annotation {names.CANCEL_ANNOTATION}={status.cancel}."
        return Stop(reason=Reason.CANCELED_BY_USER, message=message)
    if view.run.deleting and not (view.protects(status.group) and _has_made_pods(status)):
        return Stop(reason=Reason.CANCELED_BY_USER, message="Canceled because the run was deleted.")
    if verdict := progress.read_verdict(view, status, None):
        return verdict
    if view.deadlocked_with:
        others = ", ".join(view.deadlocked_with)
        message = f"It and {others} waited for each other's groups, and it was the youngest; take groups in one order."
        return Stop(reason=Reason.DEADLOCK, message=progress.brief(message))
    return _queue_timeout(view, status)


def _only_awaits_results(view: View, status: RunStatus) -> bool:
    return all(job.final or execution.awaits_result(view, job, key) for key, job in status.jobs.items())


def _queue_timeout(view: View, status: RunStatus) -> Stop | None:
    """A run without a group has no clock of its own: its jobs' clocks, under their groups' limits, count for it."""
    if status.group is None or status.started_at:
        return None
    paused = any(progress.is_held_by_pause(view, member) for member in [status, *status.jobs.values()])
    late = progress.run_queue_clock(view, status, status.group, paused=paused)
    if late is None:
        return None
    obstacles = (execution.obstacle_of(view, job, key) for key, job in status.jobs.items() if not job.final)
    return execution.with_last_words(late, next(filter(None, obstacles), None))


def _advance_jobs(view: View, status: RunStatus, graph: Graph | None) -> None:
    if graph is None:
        _wind_down(view, status)
    elif status.stop or progress.may_proceed(status):
        Scheduler(view, graph, cleanup_allowed=_allows_cleanup(view, status)).advance()
    for key, job in status.jobs.items():
        if job.queued_at and not job.final:
            execution.dispatch(view, status, key)
    if status.cancel is CancelMode.ABANDON:
        _wind_down(view, status)
    _start_cleanup_clock(view, status)


def _wind_down(view: View, status: RunStatus) -> None:
    """Ends what is left without reading the spec."""
    assert status.stop is not None
    for job in status.jobs.values():
        if job.phase is Phase.PENDING:
            progress.end(job, view.now, None, phase=Phase.SKIPPED, note="Skipped, as the run was canceled.")
        elif not job.final and not job.stop and (status.cancel or not is_shielded(view, status.group, job)):
            execution.stop_job(view, job, status.stop)


def _allows_cleanup(view: View, status: RunStatus) -> bool:
    if status.stop is None or status.stop.reason == Reason.QUEUE_TIMEOUT or not _has_made_pods(status):
        return False
    in_time = status.cleanup_deadline is None or view.now < status.cleanup_deadline
    return in_time and status.cancel in (None, CancelMode.GRACEFUL) and not view.run.deleting


def _start_cleanup_clock(view: View, status: RunStatus) -> None:
    """Clean-up gets its full time after the canceled jobs' grace periods, and after a protected holder's end."""
    if status.stop is None or status.cleanup_deadline:
        return
    if any(not job.final and execution.awaits_result(view, job, key) for key, job in status.jobs.items()):
        return
    active = [job for job in status.jobs.values() if job.queued_at and not job.final]
    if active and not any(job.stop or (not status.cancel and is_shielded(view, status.group, job)) for job in active):
        status.cleanup_deadline = view.now + CLEANUP_TIME


def _has_made_pods(status: RunStatus) -> bool:
    return any(job.pod_uid for job in status.jobs.values())
