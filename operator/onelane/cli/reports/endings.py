"""Reads from a run who or what stopped it."""

from collections.abc import Iterator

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


def refusing_group(run: Run, member: Progress) -> int | None:
    """The position of the group that refused or canceled it. A job may only have inherited its run's stop."""
    stop, inherited = member.stop, run.status.stop if member is not run.status else None
    if stop is None or stop.reason not in _REFUSALS:
        return None
    is_inherited = inherited and (inherited.reason, inherited.canceled_by) == (stop.reason, stop.canceled_by)
    return None if is_inherited or stop.group_index not in range(len(member.asks)) else stop.group_index


def is_deadlock_with_a_list(member: Progress) -> bool:
    return member.stop is not None and member.stop.through_list


def describe_cancels(run: Run, said: str, member: str | None = None) -> Iterator[str]:
    """Who canceled the run or its jobs, unless `said` has it. With `member`, only what reaches that job."""
    for key, note in run.cancel_notes.items():
        is_in_force = run.cancel is not None if key is None else member is None or key in (member, job_id_of(member))
        has_succeeded = run.status.members.get(key, run.status).phase is Phase.SUCCEEDED
        if is_in_force and not has_succeeded and note.told("Canceled") not in said:
            yield note.told(f"{f'Job {key}' if key else 'Its run' if member else 'It'} was canceled") + "."
