"""How a member takes several groups without a deadlock: it joins them all at once, and takes them in one order.

The groups with a limit of 1 come first, so that whoever waits for one of them takes no place in a larger group.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from itertools import dropwhile, takewhile
from typing import NamedTuple

from onelane.api.ledger import Entry, State
from onelane.api.objects import Key


class Footing(NamedTuple):
    """How far a member has come in one of its groups."""

    group: Key
    limit: int
    paused: bool
    entry: Entry | None
    # The member's own.
    ticket: int = 0

    @property
    def is_held(self) -> bool:
        return self.entry is not None and self.entry.state is State.HOLDING and self.entry.ticket >= self.ticket

    @property
    def is_paused(self) -> bool:
        return self.paused and not (self.entry and self.entry.through_pause)

    @property
    def is_turned_away(self) -> bool:
        return self.entry is not None and self.entry.state in (State.REFUSED, State.STOPPING)


class Turn(Enum):
    # It holds all earlier groups, and none of its groups is paused.
    READY = auto()
    # It is about to be ready, so its places are kept for it. Otherwise it would lose its turn to each hand-over.
    SOON = auto()
    # It is passed over, and holds up nobody.
    BLOCKED = auto()


def in_order(footings: Iterable[Footing]) -> list[Footing]:
    return sorted(footings, key=lambda each: (each.limit > 1, each.group))


def turn_in(group: Key, footings: Sequence[Footing], is_next_in: Callable[[Key], bool] = lambda _: False) -> Turn:
    """As far as the member's other groups decide it."""
    others = [each for each in footings if each.group != group]
    if any(each.is_paused or each.is_turned_away for each in others):
        return Turn.BLOCKED
    if not has_joined(others):
        return Turn.SOON
    earlier = takewhile(lambda each: each.group != group, in_order(footings))
    if lacking := [each.group for each in earlier if not each.is_held]:
        return Turn.SOON if all(map(is_next_in, lacking)) else Turn.BLOCKED
    return Turn.READY


def has_joined(footings: Iterable[Footing]) -> bool:
    return all(each.entry and not each.is_turned_away for each in footings)


def must_give_back(footings: Sequence[Footing]) -> bool:
    """For a member that has not started. An edit of a limit changes the order, and can leave a gap in what it holds."""
    if len(footings) < 2:
        return False
    is_paused = any(each.is_paused for each in footings)
    untenable = footings if is_paused else dropwhile(lambda each: each.is_held, in_order(footings))
    return any(each.is_held for each in untenable)


def next_ticket(footings: Iterable[Footing]) -> int:
    return 1 + max(max(each.ticket, each.entry.ticket if each.entry else 0) for each in footings)
