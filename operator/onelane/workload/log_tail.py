"""Keeps the end of a step's log in bounded memory, and shares one attempt's allowance among its steps."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from onelane.api.objects import Pod
from onelane.api.saved_logs import MAX_BYTES, SavedStep
from onelane.workload import result

_LINE_START = re.compile(rb"\n[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+(?:Z|[-+][0-9:]+) ")
# At the end of the file, the kubelet asks if the container still runs. This is the answer once it has been removed.
_REMOVED = re.compile(rb"rpc error: code = NotFound desc = [^\n]{0,200}[0-9a-f]{64}[^\n]{0,300}\Z")
# An unfinished line that is longer can be no error of the kubelet's.
_LONGEST_ERROR = 2048
# Enough to fill the allowance with lines of five characters.
_MOST_LINES = 12_000
# The kubelet sends line by line. Asked for millions at once, it is still at the old ones when the pods are gone.
_MOST_LINES_IN_ALL = 200_000
# What follows a flood of long lines may well be short ones.
_FEWEST_LINES = 32
# The kubelet counts a long line as one for each 16 KiB.
_PIECE = 16 * 1024
_NEAR_ROTATION = 8 * 1024 * 1024
# A node that has hundreds of pods to stop can be minutes late with the last.
_BUSY_NODE = timedelta(minutes=5)


class Tail:
    """Takes a log with timestamps. The kubelet sends its errors in the same stream, and only they have none."""

    def __init__(self) -> None:
        # The size of all the text that has passed, but for the last line.
        self.printed = 0
        self._lines = 0
        # The text begins with a line break of its own, so that the first line is like any other.
        self._text = b""
        self._last_line = b"\n"

    def add(self, chunk: bytes) -> None:
        self._lines += chunk.count(b"\n")
        data = self._last_line + chunk
        # An error may end with a line break, so a whole last line is held back as well.
        start = data.rfind(b"\n", -_LONGEST_ERROR, -1)
        if start < 0 and data.endswith(b"\n"):
            start = len(data) - 1
        done, self._last_line = (data, b"") if start < 0 else (data[:start], data[start:])
        text = _LINE_START.sub(b"\n", done)
        self.printed += len(text)
        self._text = (self._text + text)[-MAX_BYTES - _LONGEST_ERROR :]

    @property
    def error(self) -> str | None:
        """For a stream that has ended."""
        if _LINE_START.match(self._last_line) or (self.printed and _REMOVED.search(self._last_line)):
            return None
        return self._last_line.decode(errors="replace").strip() or None

    @property
    def text(self) -> bytes:
        """One byte more than can be saved, if there was more."""
        last = b"\n" if self.error else _LINE_START.sub(b"\n", self._last_line)
        return _REMOVED.sub(b"", self._text + last)[1:][-MAX_BYTES - 1 :]

    def may_lack_start(self, asked_for: int) -> bool:
        """Whether the kubelet may have left lines out, when it was asked for so many."""
        return self._pieces + 1 >= asked_for

    def is_flood(self, asked_for: int) -> bool:
        """Whether the step went on printing in bulk after the lines that were asked for."""
        return self._pieces > 2 * asked_for or self.printed > _NEAR_ROTATION

    @property
    def _pieces(self) -> int:
        return self._lines + self.printed // _PIECE


def has_no_more_to_give(pod: Pod, now: datetime) -> bool:
    return result.has_stopped(pod) or result.is_overdue(pod, now if pod.node_silent else now - _BUSY_NODE)


def lines_to_ask_for(text: bytes, pods_being_read: int = 1) -> int:
    """How many last lines fill the allowance, in a log that goes on like this text."""
    most = min(_MOST_LINES, _MOST_LINES_IN_ALL // pods_being_read)
    return most if len(text) < MAX_BYTES else min(text.count(b"\n") * 5 // 4 + _FEWEST_LINES, most)


def share_out(steps: Sequence[SavedStep]) -> list[SavedStep]:
    """Short logs stay whole, and the long ones get equal shares of the rest. So every step keeps its last lines."""
    left, level = MAX_BYTES, MAX_BYTES
    for count, size in zip(range(len(steps), 0, -1), sorted(len(step.text) for step in steps), strict=True):
        if size * count > left:
            level = left // count
            break
        left -= size
    return [replace(step, text=step.text[-level:], cut=True) if len(step.text) > level else step for step in steps]
