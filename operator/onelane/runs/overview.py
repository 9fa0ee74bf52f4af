"""What `kubectl get` shows of a run. It follows from the rest of the status, and so never costs a write of its own."""

from datetime import timedelta

from onelane.api import names
from onelane.api.fields import format_duration
from onelane.api.status import Overview, Progress, RunStatus
from onelane.runs.lifecycle import State, state_of

_LONGEST_NAME = 100


def overview_of(status: RunStatus) -> Overview:
    jobs = [status.jobs[key] for key in sorted(status.jobs, key=names.job_order)]
    members = [each for each in (status, *jobs) if each.group]
    waiters = [each for each in members if state_of(each) is State.WAITING]
    holders = [each for each in members if each.granted_at and not each.final]
    overview = Overview(jobs=f"{sum(job.final for job in jobs)}/{len(jobs)}" if jobs else None)
    if shown := next(iter(waiters or holders or members[::-1]), None):
        overview.group = None if status.group else _group_of(shown)
    if status.final:
        overview.duration = _duration(status)
    elif waiters:
        is_elsewhere = status.group and waiters[0] is not status
        overview.turn = f"Waiting for {_group_of(waiters[0])}" if is_elsewhere else "Waiting"
        overview.since = waiters[0].queued_at
    elif holders:
        overview.turn, overview.since = "Holding", holders[0].granted_at
    else:
        # A group that it has left would read as one that it is in.
        overview.group, overview.since = None, status.started_at
    return overview


def _group_of(member: Progress) -> str:
    name = member.group or ""
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…"


def _duration(status: RunStatus) -> str | None:
    if not (status.started_at and status.finished_at):
        return None
    seconds = round((status.finished_at - status.started_at).total_seconds())
    return format_duration(timedelta(seconds=seconds)) if seconds > 0 else "0s"
