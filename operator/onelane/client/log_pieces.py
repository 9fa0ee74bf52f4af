"""Cuts a stream from the kubelet into lines, and a long line into pieces, so that memory stays bounded."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

MAX_PIECE = 1024 * 1024
SECOND = 10**9
_STAMP = re.compile(rb"([0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8})(?:\.([0-9]{1,9}))?(Z|[-+][0-9]{2}:[0-9]{2}) ")
_LONGEST_ERROR = 300


class Piece(NamedTuple):
    # The time of its line, as the node wrote it and in nanoseconds.
    time: str
    nanos: int
    text: bytes
    # How many bytes of its line come before it.
    offset: int = 0
    # A piece with neither of these is where a stream stopped in mid-line.
    ends_line: bool = False
    is_cut: bool = False


class Splitter:
    """For one stream. The kubelet sends its errors in the log, and only they have no time."""

    def __init__(self) -> None:
        self.error: str | None = None
        self._buffer = bytearray()
        # The time of the line that is under way, which is empty if it has none.
        self._time: str | None = None
        self._nanos = self._offset = 0

    def add(self, chunk: bytes) -> Iterator[Piece]:
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._buffer += end
            yield from self._drain(ends_line=True)
        self._buffer += rest
        while len(self._buffer) > MAX_PIECE:
            yield from self._cut()

    def finish(self) -> Iterator[Piece]:
        if self._buffer:
            yield from self._drain(ends_line=False)

    def _drain(self, *, ends_line: bool) -> Iterator[Piece]:
        while len(self._buffer) > MAX_PIECE:
            yield from self._cut()
        if time := self._time_of_line():
            yield Piece(time, self._nanos, bytes(self._buffer), self._offset, ends_line)
        self._buffer.clear()
        self._time, self._offset = None, 0

    def _cut(self) -> Iterator[Piece]:
        time = self._time_of_line()
        if len(self._buffer) <= MAX_PIECE:
            return
        # A character of several bytes stays in one piece.
        size = next((n for n in range(MAX_PIECE, MAX_PIECE - 4, -1) if self._buffer[n] & 0xC0 != 0x80), MAX_PIECE)
        if time:
            yield Piece(time, self._nanos, bytes(self._buffer[:size]), self._offset, is_cut=True)
        del self._buffer[:size]
        self._offset += size

    def _time_of_line(self) -> str:
        if self._time is not None:
            return self._time
        if found := _STAMP.match(self._buffer):
            self._time = found[0][:-1].decode()
            self._nanos = _seconds(bytes(found[1] + found[3])) * SECOND + int((found[2] or b"").ljust(9, b"0"))
            # What came before was no error: a stream that is resumed can begin in the middle of a line.
            self.error = None
            del self._buffer[: found.end()]
        else:
            self._time = ""
            self.error = self._buffer[:_LONGEST_ERROR].decode(errors="replace").strip() or self.error
        return self._time


@lru_cache(maxsize=64)
def _seconds(time: bytes) -> int:
    return int(datetime.fromisoformat(time.decode()).timestamp())
