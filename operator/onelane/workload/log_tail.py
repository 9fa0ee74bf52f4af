"""Keeps the end of a step's log in bounded memory, and shares one attempt's allowance among its steps."""

import re
from collections.abc import Sequence
from dataclasses import replace

from onelane.api.saved_logs import MAX_BYTES, SavedStep

_LINE_START = re.compile(rb"\n[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+(?:Z|[-+][0-9:]+) ")
# An unfinished line that is longer can be no error of the kubelet's.
_LONGEST_ERROR = 2048


class Tail:
    """Takes a log with timestamps. The kubelet sends its errors in the same stream, and only they have none."""

    def __init__(self) -> None:
        self.received = 0
        self.lines = 0
        # The text begins with a line break of its own, so that the first line is like any other.
        self._text = bytearray()
        self._last_line = b"\n"

    def add(self, chunk: bytes) -> None:
        self.received += len(chunk)
        self.lines += chunk.count(b"\n")
        data = self._last_line + chunk
        start = data.rfind(b"\n", -_LONGEST_ERROR)
        done, self._last_line = (data, b"") if start < 0 else (data[:start], data[start:])
        self._text += _LINE_START.sub(b"\n", done)
        del self._text[: -MAX_BYTES - 2]

    @property
    def error(self) -> str | None:
        """For a stream that has ended."""
        return None if _LINE_START.match(self._last_line) else self._last_line.decode(errors="replace").strip() or None

    @property
    def text(self) -> bytes:
        """One byte more than can be saved, if there was more."""
        last = b"\n" if self.error else _LINE_START.sub(b"\n", self._last_line)
        return bytes(self._text + last)[1:][-MAX_BYTES - 1 :]


def share_out(steps: Sequence[SavedStep]) -> list[SavedStep]:
    """Short logs stay whole, and the long ones get equal shares of the rest. So every step keeps its last lines."""
    left, level = MAX_BYTES, MAX_BYTES
    for count, size in zip(range(len(steps), 0, -1), sorted(len(step.text) for step in steps), strict=True):
        if size * count > left:
            level = left // count
            break
        left -= size
    return [replace(step, text=step.text[-level:], cut=True) if len(step.text) > level else step for step in steps]
