"""Hands lines from the background thread to a caller who may be slow, in bounded memory."""

import asyncio
import queue
from collections.abc import Iterator
from datetime import datetime

from onelane.client.log_output import LogLine, Source

_MAX_SIZE = 4 * 1024 * 1024
_SIZE_OF_A_LINE = 300
_PAUSE = 0.02


class Backlog:
    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[LogLine | None] = queue.SimpleQueue()
        # Each thread counts in a number of its own.
        self._written = self._taken = 0

    async def write(self, source: Source, time: str, text: str, is_partial: bool) -> None:
        # Blocking would also stop the heartbeats of the client's locks.
        while self._written - self._taken > _MAX_SIZE:  # noqa: ASYNC110
            await asyncio.sleep(_PAUSE)
        self._written += len(text) + _SIZE_OF_A_LINE
        when = datetime.fromisoformat(time)
        self._lines.put(LogLine(source.job, source.step, when, text, source.attempt, source.saved, is_partial))

    def close(self) -> None:
        self._lines.put(None)

    def __iter__(self) -> Iterator[LogLine]:
        while line := self._lines.get():
            self._taken += len(line.text) + _SIZE_OF_A_LINE
            yield line
