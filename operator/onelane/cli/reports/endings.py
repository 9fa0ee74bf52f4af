"""Reads from a run who or what stopped it."""

from collections.abc import Iterator

from onelane.api.fields import quoted
from onelane.api.names import job_id_of
from onelane.api.objects import Run
from onelane.api.status import Phase, Progress, Reason

_REFUSALS = (
    Reason.SUPERSEDED,
    Reason.CANCELED_IN_PROGRESS,
    Reason.QUEUE_FULL,
    Reason.WORKFLOW_NOT_ALLOWED,
    Reason.NAMESPACE_NOT_ALLOWED,
)


def refusing_group(member: Progress) -> int | None:
    """The position of the group that refused or canceled it. Only the message records which one that was."""
    cause = member.stop or member
    if cause.reason not in _REFUSALS:
        return None
    message, mentions = cause.message or "", []
    for index, (group, claim) in enumerate(member.asks):
        if (start := message.find(named := f"group {quoted(group)}")) >= 0:
            # Two groups of a list may differ only in their namespace.
            is_there = message.startswith(f"{named} of the namespace {claim.namespace} ", start)
            mentions.append((start, not is_there, bool(claim.namespace), index))
    return min(mentions)[-1] if mentions else None


def is_deadlock_with_a_list(member: Progress) -> bool:
    """The list may be that of another member in the cycle, which only the message tells."""
    cause = member.stop or member
    return cause.reason == Reason.DEADLOCK and (bool(member.groups) or "list the groups" in (cause.message or ""))


def describe_cancels(run: Run, said: str, member: str | None = None) -> Iterator[str]:
    """Who canceled the run or its jobs, unless `said` has it. With `member`, only what reaches that job."""
    for key, note in run.cancel_notes.items():
        is_in_force = run.cancel is not None if key is None else member is None or key in (member, job_id_of(member))
        has_succeeded = run.status.members.get(key, run.status).phase is Phase.SUCCEEDED
        if is_in_force and not has_succeeded and note.told("Canceled") not in said:
            yield note.told(f"Job {key} was canceled" if key else "It was canceled") + "."
