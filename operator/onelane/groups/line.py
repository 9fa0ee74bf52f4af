"""The order of a group's waiters, and which of them the free places go to."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from onelane.api import names
from onelane.api.ledger import Arrival, Entry


def rank(entry: Entry) -> tuple[int, int]:
    return -entry.promoted, -entry.priority


def seniority(entry: Entry) -> tuple[Arrival, tuple[str, int]]:
    return entry.arrived, names.job_order(entry.job or "")


def with_waiter(waiters: Sequence[Entry], entry: Entry, arrival: Arrival) -> list[Entry]:
    """By promotion, then priority, then arrival."""
    own = rank(entry), arrival, names.job_order(entry.job or "")
    later = (index for index, waiter in enumerate(waiters) if (rank(waiter), *seniority(waiter)) > own)
    place = next(later, len(waiters))
    return [*waiters[:place], entry, *waiters[place:]]


def next_up(waiters: Iterable[Entry], free: int, limit: int, is_blocked: Callable[[Entry], bool]) -> Iterator[Entry]:
    """Those that have a place. Nobody behind a waiter that does not fit has one, or the heavy would starve."""
    for waiter in waiters if free > 0 else ():
        if not is_blocked(waiter):
            free -= waiter.places(limit)
            if free < 0:
                return
            yield waiter
