"""Keeps a ledger within the 256 KiB that an object's annotations may hold."""

from onelane.api.fields import stored_size
from onelane.api.ledger import Entry

# Entries are admitted up to this.
MAX_BYTES = 240_000
# Grants have this much, and what the entries leave.
BYTES_FOR_GRANTS = 12_000
_BYTES_PER_ENTRY = 235
_BYTES_PER_GUEST = 15
_BYTES_PER_WORK = 65
_BYTES_PER_NUMBER = 32
_BYTES_PER_LIST = 50
_BYTES_PER_ARRIVAL = 52
_BYTES_PER_PROMOTION = 40


def size_of(entry: Entry) -> int:
    """At most how many bytes it takes in any state, apart from a later promotion and the name of who displaces it."""
    size = _BYTES_PER_ENTRY + len(entry.run) + len(entry.job or "") + len(entry.by or "")
    size += len(entry.namespace) + _BYTES_PER_GUEST if entry.namespace else 0
    size += _BYTES_PER_NUMBER * ((entry.weight != 1) + bool(entry.priority))
    size += _BYTES_PER_LIST * entry.several + _BYTES_PER_ARRIVAL * bool(entry.arrival)
    size += _BYTES_PER_PROMOTION * bool(entry.promoted)
    work = entry.work
    return size + (stored_size([work.about, work.selector, work.owner]) + _BYTES_PER_WORK if work else 0)
