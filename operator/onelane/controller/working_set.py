"""Keeps runs whole up to a number of bytes. The rest are trimmed, and read again when a decision needs them."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain

from onelane.controller.tracked import Tracked


class WorkingSet:
    def __init__(self, capacity: int, trim: Callable[[Tracked], None]) -> None:
        self._capacity, self._trim = capacity, trim
        # Each with its footprint, in the order of their last use. A new run is one that has no status yet.
        self._new: OrderedDict[Tracked, int] = OrderedDict()
        self._accepted: OrderedDict[Tracked, int] = OrderedDict()
        self._total = 0
        self._in_hand: set[Tracked] = set()

    def use(self, tracked: Tracked) -> None:
        self.discard(tracked)
        self._total += (self._accepted if tracked.run.status.phase else self._new).setdefault(
            tracked, tracked.footprint
        )
        self._make_room()

    def discard(self, tracked: Tracked) -> None:
        self._total -= self._new.pop(tracked, 0) + self._accepted.pop(tracked, 0)

    @contextmanager
    def holding(self, tracked: Tracked) -> Iterator[None]:
        """The run is not trimmed meanwhile, whatever its size."""
        self._in_hand.add(tracked)
        try:
            yield
        finally:
            self._in_hand.remove(tracked)
            self._make_room()

    def _make_room(self) -> None:
        while self._total > self._capacity:
            # Each new run is about to be needed, and the latest of them last.
            least_needed = (each for each in chain(self._accepted, reversed(self._new)) if each not in self._in_hand)
            if (tracked := next(least_needed, None)) is None:
                return
            self.discard(tracked)
            self._trim(tracked)
