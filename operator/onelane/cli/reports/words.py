"""Words and marks for how a run or job is doing."""

from datetime import datetime, timedelta
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import format_duration
from onelane.api.status import FailureReason, Phase, Progress, Reason, RunStatus
from onelane.runs import lifecycle
from onelane.runs.lifecycle import State

_ENDINGS: dict[str, str] = {
    Reason.SUPERSEDED: "superseded",
    Reason.CANCELED_IN_PROGRESS: "canceled",
    Reason.QUEUE_TIMEOUT: "timed out in the queue",
    Reason.QUEUE_FULL: "turned away: queue full",
    Reason.CANCELED_BY_USER: "canceled by a user",
    Reason.DEADLOCK: "canceled: deadlock",
    Reason.SIBLING_FAILED: "canceled: a job failed",
    Reason.STEP_FAILED: "failed",
    Reason.START_FAILED: "could not start",
    Reason.POD_LOST: "lost its pod",
    Reason.JOB_TIMEOUT: "timed out",
    Reason.INVALID_SPEC: "invalid",
    Reason.WORKFLOW_NOT_ALLOWED: "not allowed in the group",
}


class Mark(NamedTuple):
    symbol: str
    style: str


WAITING = Mark("░", "yellow")
STARTING = Mark("▒", "cyan")
RUNNING = Mark("█", "cyan")
SUCCEEDED = Mark("✓", "green")
FAILED = Mark("✗", "red")
CANCELED = Mark("⊘", "magenta")
IDLE = Mark("·", "dim")


def is_waiting(member: Progress) -> bool:
    """For its own group, as opposed to a node or a pod."""
    return lifecycle.state_of(member) is State.WAITING


def state_of(member: Progress) -> str:
    state = lifecycle.state_of(member)
    if state is State.FAILED:
        return _ending(member.reason or "", member.canceled_by)
    if member.stop and not member.final:
        return f"stopping: {_ending(member.stop.reason, member.stop.canceled_by)}"
    return "waiting" if member.phase is None else "starting" if mark_of(member) is STARTING else state.lower()


def mark_of(member: Progress) -> Mark:
    marks = {Phase.QUEUED: STARTING, Phase.RUNNING: RUNNING, Phase.SUCCEEDED: SUCCEEDED, Phase.FAILED: FAILED}
    if member.failure_reason is FailureReason.CANCELED:
        return CANCELED
    return WAITING if is_waiting(member) else marks.get(member.phase or Phase.PENDING, IDLE)


def members_of(status: RunStatus) -> list[tuple[str | None, Progress]]:
    """In the order in which they are shown: the run itself, under None, and then its jobs."""
    return sorted(status.members.items(), key=lambda item: names.job_order(item[0] or ""))


def member_title(run: str, job: str | None) -> str:
    return f"{run}/{job}" if job else run


def span(start: datetime, end: datetime) -> str:
    """In at most two units. The clocks of a cluster and its user differ, so it is never negative."""
    seconds = max(round((end - start).total_seconds()), 0)
    unit = 3600 if seconds >= 86400 else 60 if seconds >= 3600 else 1
    return format_duration(timedelta(seconds=seconds - seconds % unit)) if seconds else "0s"


def _ending(reason: str, by: str | None) -> str:
    return _ENDINGS.get(reason, reason) + (f" by {by}" if by else "")
