"""How a run or job is doing, in a few words."""

from onelane.api.status import JobStatus, Phase, Progress, Reason, RunStatus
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
    Reason.NAMESPACE_NOT_ALLOWED: "namespace not allowed",
    Reason.CLIENT_LOST: "lost its client",
}


def is_waiting(member: Progress) -> bool:
    """For its own group, as opposed to a node or a pod."""
    return lifecycle.state_of(member) is State.WAITING


def is_delayed(member: Progress) -> bool:
    """One attempt has ended, and the next has no Job yet."""
    return lifecycle.state_of(member) is State.DELAYED


def state_of(member: Progress) -> str:
    state = lifecycle.state_of(member)
    if state is State.DELAYED:
        return "retrying"
    if state is State.SUCCEEDED and isinstance(member, JobStatus) and member.reused:
        return "reused"
    if state is State.FAILED:
        return ending(member.reason or "", member.canceled_by)
    if isinstance(member, RunStatus) and member.lock and not member.final:
        if member.lock.silent_since:
            return "silent"
        if state is State.RUNNING:
            return "holding"
    if member.stop and not member.final:
        return f"stopping: {ending(member.stop.reason, member.stop.canceled_by)}"
    is_starting = member.phase is Phase.QUEUED and not is_waiting(member)
    return "waiting" if member.phase is None else "starting" if is_starting else state.lower()


def ending(reason: str, by: str | None = None) -> str:
    return _ENDINGS.get(reason, reason) + (f" by {by}" if by else "")
