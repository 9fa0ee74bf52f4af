"""The newest known version of each object of one kind."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from cachetools import FIFOCache

from onelane.api.objects import Key, Object, Run

T = TypeVar("T", bound=Object)
V = TypeVar("V")

_TOMBSTONES = 4000


class Index(Generic[V]):
    """Objects by what `values` gives for each."""

    def __init__(self, values: Callable[[V], Iterable[Hashable]]) -> None:
        self._values = values
        self._found: dict[Hashable, dict[int, V]] = {}

    def __getitem__(self, value: Hashable) -> list[V]:
        return list(self._found.get(value, {}).values())

    def copy(self) -> "Index[V]":
        copy = Index(self._values)
        copy._found = {value: dict(found) for value, found in self._found.items()}
        return copy

    def update(self, old: V | None, new: V | None) -> None:
        if old:
            for value in set(self._values(old)):
                del self._found[value][id(old)]
                if not self._found[value]:
                    del self._found[value]
        if new:
            for value in self._values(new):
                self._found.setdefault(value, {})[id(new)] = new


class ObjectCache(Generic[T]):
    """Watches, lists and the answers to writes all deliver here, in any order, so it refuses to go back in time."""

    def __init__(self, index_by: Callable[[T], Iterable[Hashable]] = lambda _: ()) -> None:
        self.items: dict[Key, T] = {}
        self.index = Index(index_by)
        self.on_change: Callable[[T | None, T | None], None] = lambda old, new: None
        self._left_at: FIFOCache[str, float] = FIFOCache(_TOMBSTONES)

    def is_newer(self, seen: Object) -> bool:
        held = self.items.get(seen.key)
        return (held is None or seen.version > held.version) and seen.version >= self._left_at.get(seen.uid, 0)

    def put(self, item: T) -> None:
        if self.is_newer(item):
            old, self.items[item.key] = self.items.get(item.key), item
            if old and old.uid != item.uid:
                self._left_at[old.uid] = math.inf
            self.index.update(old, item)
            self.on_change(old, item)

    def readmit(self, live: Object) -> None:
        """For an object that a live read has found, though it is outside the watch's selector."""
        if self._left_at.get(live.uid) != math.inf:
            self._left_at.pop(live.uid, None)

    def drop(self, seen: Object, *, for_good: bool = False) -> None:
        """An object that only left a watch's selector may come back."""
        self._left_at[seen.uid] = math.inf if for_good else max(seen.version, self._left_at.get(seen.uid, 0))
        held = self.items.get(seen.key)
        if held and held.uid == seen.uid and (for_good or held.version <= seen.version):
            self.index.update(self.items.pop(seen.key), None)
            self.on_change(held, None)


class RunCache(ObjectCache[Run]):
    """Keeps only unfinished runs, and the UIDs of the last finished ones."""

    def __init__(self) -> None:
        super().__init__()
        self.finished: FIFOCache[str, bool] = FIFOCache(_TOMBSTONES)
        # By namespace. Runs arrive in order, so none that is unfinished and was created up to this version is missing.
        self.complete_up_to: dict[str, int] = {}
        # Also for a run that ended or was deleted before it was ever cached.
        self.on_gone: Callable[[Object], None] = lambda run: None

    def put(self, item: Run) -> None:
        if not self.is_newer(item):
            return
        if (old := self.items.get(item.key)) and old.uid != item.uid:
            self.drop(old, for_good=True)
        if item.has_ended:
            self.drop(item, for_good=True, finished=True)
            return
        if not (self.holds(item) or item.status.final):
            self.complete_up_to[item.namespace] = max(item.version, self.complete_up_to.get(item.namespace, 0))
        super().put(item)

    def drop(self, seen: Object, *, for_good: bool = False, finished: bool = False) -> None:
        super().drop(seen, for_good=for_good)
        if finished:
            self.finished[seen.uid] = True
        if finished or not (seen.uid in self.finished or self.holds(seen)):
            self.on_gone(seen)

    def exchange(self, run: Run) -> None:
        """For the version that it holds, with more or less of it. Nobody hears of this."""
        self.items[run.key] = run

    def holds(self, run: Object) -> bool:
        return run.key in self.items and self.items[run.key].uid == run.uid

    def refresh(self, known: Object, live: Run | None) -> None:
        """Takes in a live read. An unknown run is left to the watch, which delivers runs in their order."""
        if live is None or live.uid != known.uid:
            self.drop(known, for_good=True)
        elif live.has_ended or self.holds(live):
            self.put(live)
