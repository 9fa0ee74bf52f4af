"""The Events that a change of a ConcurrencyGroup's status is worth."""

from collections.abc import Iterator

from onelane.api.group import GroupStatus
from onelane.api.objects import GroupObject
from onelane.api.status import Condition
from onelane.groups.group_status import removal_time
from onelane.groups.policy import DUPLICATE
from onelane.runs.events import EventRecord


def group_events(group: GroupObject, old: GroupStatus) -> Iterator[EventRecord]:
    """`old` is the status that was stored before, so a restart repeats nothing."""
    fault, known = _fault(group.status), _fault(old)
    if fault and not (known and known.reason == fault.reason) and not removal_time(group, group.status):
        yield EventRecord(group, fault.reason, fault.message, warning=True)
    # The note on a duplicate came with a copy of another object, and has paused nothing.
    is_duplicate = fault and fault.reason == DUPLICATE
    if (note := group.status.last_change) and note != old.last_change and not is_duplicate:
        deed = "Paused" if note.paused else "Resumed"
        yield EventRecord(group, deed, f"{note.told(deed)}.")


def _fault(status: GroupStatus) -> Condition | None:
    return next((each for each in status.conditions if each.type == "Ready" and each.status == "False"), None)
