"""Maps times to columns. Long stretches in which nothing happens are folded, or nightly runs would be dots."""

import bisect
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property

_SHORTEST_FOLD = timedelta(seconds=30)
_FOLD_COLUMNS = 3


class Axis:
    def __init__(self, spans: Iterable[tuple[datetime, datetime]], width: int) -> None:
        self.width = width
        busy = _merged(spans, timedelta(0))
        total = sum((end - start for start, end in busy), timedelta(0))
        self.stretches = _merged(busy, max(total / 2, _SHORTEST_FOLD))
        # A second more for each stretch gives room to one in which all ended at once.
        lengths = [(end - start).total_seconds() + 1 for start, end in self.stretches]
        folds = len(lengths) - 1
        fold = min(_FOLD_COLUMNS, width / 2 / max(folds, 1))
        self._per_second = (width - 1 - fold * folds) / (sum(lengths) - 1 or 1)
        self._offsets = [0.0]
        for length in lengths[:-1]:
            self._offsets.append(self._offsets[-1] + length * self._per_second + fold)

    def column(self, time: datetime) -> int:
        index = max(bisect.bisect_right(self.stretches, time, key=lambda stretch: stretch[0]) - 1, 0)
        position = self._offsets[index] + (time - self.stretches[index][0]).total_seconds() * self._per_second
        return min(max(round(position), 0), self.width - 1)

    @cached_property
    def folds(self) -> set[int]:
        return {self.column(start) - 1 for start, _ in self.stretches[1:]}


def _merged(spans: Iterable[tuple[datetime, datetime]], gap: timedelta) -> list[tuple[datetime, datetime]]:
    merged: list[tuple[datetime, datetime]] = []
    for start, end in sorted(spans):
        if merged and start - merged[-1][1] <= gap:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged
