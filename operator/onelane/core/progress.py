"""What happens alike to a run and to a job: joining a group, its verdict, the queue clock, and the end.

These functions change the working copy of a status that `core.run.decide` has made.
"""

from datetime import datetime, timedelta

from onelane.api.fields import InvalidSpec, format_duration
from onelane.api.ledger import Entry, State
from onelane.api.status import Phase, Progress, Reason, Stop, failure_reason_of
from onelane.core.plan import Membership
from onelane.core.view import View

# In characters. Many messages quote the cluster or the user.
MAX_MESSAGE = 700


def quoted(group: str | None) -> str:
    """A group's name for a message: short, and with control characters spelled out."""
    name = group or ""
    return repr(name if len(name) <= 100 else name[:100] + "…")


def brief(message: str) -> str:
    line = " ".join(message.split()) if "\n" in message else message
    return line if len(line) <= MAX_MESSAGE else line[: MAX_MESSAGE - 1] + "…"


def invalid(error: InvalidSpec) -> Stop:
    return Stop(reason=Reason.INVALID_SPEC, message=brief(f"{error}."))


def join(member: Progress, membership: Membership | None, since: datetime) -> None:
    member.phase, member.queued_at = Phase.QUEUED, since
    if membership:
        member.group, member.claim = membership.group, membership.claim


def end(member: Progress, now: datetime, cause: Stop | None, *, phase: Phase = Phase.SUCCEEDED, note: str = "") -> None:
    """Final is irreversible: it is what frees a group."""
    member.finished_at, member.queue_deadline, member.paused_since = now, None, None
    if cause is None:
        member.phase, member.message = phase, note
        return
    member.phase, member.failure_reason, member.reason = Phase.FAILED, failure_reason_of(cause.reason), cause.reason
    member.message, member.canceled_by = brief(cause.message), cause.canceled_by


def may_proceed(member: Progress) -> bool:
    return member.group is None or member.granted_at is not None


def read_verdict(view: View, member: Progress, key: str | None) -> Stop | None:
    """Notes a grant, or returns the stop that the member's group has decided on."""
    entry = view.entry(member.group, key)
    if entry is None or member.group is None:
        return None
    if entry.state in (State.REFUSED, State.STOPPING):
        return Stop(reason=entry.reason or "", message=_explain(entry, quoted(member.group)), canceled_by=entry.by)
    ledger = view.ledger(member.group)
    if entry.state is State.HOLDING and member.granted_at is None and not (ledger and ledger.backlog):
        member.granted_at = view.now
    return None


def waiting_message(view: View, member: Progress) -> str:
    if is_held_by_pause(view, member):
        return f"Waiting for the group {quoted(member.group)}, which is paused; unpause its ConcurrencyGroup."
    return f"Waiting for the group {quoted(member.group)}; kubectl onelane why {view.run.name} shows who is ahead."


def is_held_by_pause(view: View, member: Progress) -> bool:
    waits = member.phase is Phase.QUEUED and member.granted_at is None
    return waits and member.group is not None and view.policy(member.group).paused


def run_queue_clock(view: View, member: Progress, group: str | None, *, paused: bool) -> Stop | None:
    """Moves the deadline of a member that has not started, and returns a stop once it has passed."""
    assert member.queued_at is not None
    if paused and member.paused_since is None:
        # A run that arrived while the operator was down has been paused all along.
        member.paused_since = member.queued_at if view.run.status.phase is None else view.now
    elif not paused and member.paused_since is not None:
        member.paused_seconds += max((view.now - member.paused_since).total_seconds(), 0)
        member.paused_since = None
    limit = _queue_limit(view, group)
    if paused or not limit:
        member.queue_deadline = None
        return None
    member.queue_deadline = member.queued_at + limit + timedelta(seconds=member.paused_seconds)
    if view.now < member.queue_deadline:
        return None
    waited_for = "its first step to start" if may_proceed(member) else f"the group {quoted(member.group)}"
    message = f"Waited {format_duration(limit)} for {waited_for}; run it again, or raise maxQueuedDuration."
    return Stop(reason=Reason.QUEUE_TIMEOUT, message=message)


def _queue_limit(view: View, group: str | None) -> timedelta | None:
    declared = view.policy(group).max_queued_duration if group else None
    own = view.valid_plan.spec.max_queued_duration if view.valid_plan else None
    return min(filter(None, [view.limits.max_queued if declared is None else declared, own]), default=None)


def _explain(entry: Entry, group: str) -> str:
    match entry.reason:
        case Reason.SUPERSEDED:
            return f"Superseded by {entry.by} in the group {group}; use queue: max if each one must run."
        case Reason.CANCELED_IN_PROGRESS:
            return f"Canceled by {entry.by}, which joined the group {group} with cancelInProgress."
        case Reason.QUEUE_FULL:
            return f"The group {group} was busy and had no room in its queue; run it again later."
        case Reason.WORKFLOW_NOT_ALLOWED:
            return f"spec.workflow: the group {group} does not list this workflow in its allowedWorkflows."
    return f"The group {group} refused it."
