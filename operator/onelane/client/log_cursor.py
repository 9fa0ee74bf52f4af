"""Remembers how far one container's log has been given out, so that no byte of it is given twice.

A time alone does not say that: lines can share one, stdout and stderr are not quite in order, and the rest of a line
that a rotation has cut gets a new one. So a new stream is passed over up to the last line that was given.
"""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from onelane.client.log_pieces import SECOND, Piece

_WHOLE_LINE = sys.maxsize
_HEAD = 64
_ENDING = 4096
_RECENT_LINES = 1024
# A runtime stores a shorter line as one record, which no rotation cuts.
_LONG_LINE = 4096


class Mark(NamedTuple):
    """Tells a line from its neighbours."""

    nanos: int
    head: bytes
    # Its place among the lines of that time, from 1.
    nth: int

    @classmethod
    def of(cls, piece: Piece, before: "Mark | None") -> "Mark":
        nth = before.nth + 1 if before and before.nanos == piece.nanos else 1
        # An error of the kubelet's can stand at the end of an unfinished line.
        return cls(piece.nanos, piece.text[:_HEAD] if piece.ends_line or piece.is_cut else b"", nth)


class Gap:
    """The log has been rotated, and what follows may not join what came before."""


def overlap(ending: bytes, text: bytes) -> int:
    """How much of the start of `text` repeats something that ended in `ending`. In doubt, the most."""
    if ending and (start := text.rfind(ending)) >= 0:
        return start + len(ending)
    return next((size for size in range(min(len(ending), len(text)), 0, -1) if ending.endswith(text[:size])), 0)


class Cursor:
    def __init__(self) -> None:
        self.mark: Mark | None = None
        # Whether this stream has yet to reach the mark.
        self.is_seeking = False
        self._newest = 0
        # How much of the marked line has been given, and whether that is all of it.
        self._length, self._is_whole = 0, False
        self._ending = bytearray()
        # The rest of the marked line where a stream stopped. The next stream normally brings it again.
        self._held: Piece | None = None
        self.open(follow=False)

    @property
    def since(self) -> str:
        """Where the next stream must begin. The server only takes whole seconds."""
        return datetime.fromtimestamp(self.mark.nanos // SECOND - 1, UTC).isoformat() if self.mark else ""

    @property
    def ending(self) -> bytes:
        """The last bytes that were given."""
        return bytes(self._ending[-_ENDING:])

    def pass_over(self, lines: Sequence[Mark]) -> None:
        """Takes the log up to the last of these lines as given."""
        self.mark, self._newest, self._is_whole = lines[-1], max(line.nanos for line in lines), True

    def open(self, *, follow: bool) -> None:
        self.is_seeking, self._follows = self.mark is not None, follow
        self._line: Mark | None = None
        self._recent: deque[int] = deque(maxlen=_RECENT_LINES)
        self._skip = 0
        # Whether the line under way may be the rest of the marked one, under a new time.
        self._may_repeat = False
        self._doubtful: tuple[Mark, Piece] | None = None

    def take(self, piece: Piece) -> Iterator[Piece | Gap]:
        """What is new in the stream's next piece."""
        if piece.offset == 0:
            yield from self._begin_line(piece)
        if self._may_repeat:
            yield from self._pass_over_repeat(piece)
        if self._line is None or self._may_repeat or piece.offset + len(piece.text) < self._skip:
            return
        if self._skip > piece.offset:
            piece = piece._replace(text=piece.text[self._skip - piece.offset :], offset=self._skip)
        if piece.ends_line or piece.is_cut:
            yield from self._give(self._line, piece)
        else:
            self._move_to(self._line, piece.offset, is_whole=False)
            self._held = piece

    def close(self) -> Iterator[Piece]:
        """For the end of each stream."""
        if doubtful := self._doubtful:
            self._doubtful = None
            yield from self._give(*doubtful)

    def flush(self) -> Iterator[Piece]:
        """The unfinished last line, for when no stream will bring it again."""
        if self.mark and self._held:
            yield from self._give(self.mark, self._held)

    def _begin_line(self, piece: Piece) -> Iterator[Piece | Gap]:
        is_first, line = self._line is None, Mark.of(piece, self._line)
        self._line, self._skip = line, 0
        if self._follows and not self.is_seeking and piece.nanos < self._newest:
            yield from self._judge_late_line(line, piece)
        elif self._doubtful:
            yield from self.close()
        self._recent.append(piece.nanos)
        if not (self.is_seeking and (mark := self.mark)):
            return
        if line.nanos == mark.nanos and line.nth >= mark.nth and piece.text.startswith(mark.head):
            self.is_seeking, self._skip = False, _WHOLE_LINE if self._is_whole else self._length
        elif line.nanos <= self._newest:
            self._skip = _WHOLE_LINE
        else:
            self.is_seeking = False
            yield from self.flush()
            self._may_repeat = is_first and (self._length >= _LONG_LINE or not self._is_whole)
            if not self._may_repeat:
                yield Gap()

    def _judge_late_line(self, line: Mark, piece: Piece) -> Iterator[Gap]:
        """A kubelet that has fallen two rotations behind skips one file, and sends the next one twice."""
        is_too_old_to_know = len(self._recent) == _RECENT_LINES and piece.nanos < self._recent[0]
        if self._doubtful or piece.nanos in self._recent or (is_too_old_to_know and not piece.ends_line):
            self.is_seeking, self._doubtful = True, None
            yield Gap()
        elif is_too_old_to_know:
            # A line that only lost the race between stdout and stderr comes alone, so the next one decides.
            self._doubtful, self._skip = (line, piece), _WHOLE_LINE

    def _pass_over_repeat(self, piece: Piece) -> Iterator[Gap]:
        if piece.is_cut and piece.offset + len(piece.text) <= self._length:
            return
        text = piece.text + b"\n" * piece.ends_line
        size = overlap(self.ending, text[: self._length - piece.offset + self._is_whole])
        self._may_repeat, self._skip = False, piece.offset + size
        if piece.ends_line and size == len(text) and self._line:
            self._move_to(self._line, piece.offset + len(piece.text), is_whole=True)
        else:
            yield Gap()

    def _give(self, line: Mark, piece: Piece) -> Iterator[Piece]:
        self._move_to(line, piece.offset + len(piece.text), is_whole=piece.ends_line)
        self._ending += piece.text[-_ENDING:] + b"\n" * piece.ends_line
        del self._ending[:-_ENDING]
        if piece.text or (piece.ends_line and not piece.offset):
            yield piece

    def _move_to(self, line: Mark, length: int, *, is_whole: bool) -> None:
        self.mark, self._length, self._is_whole, self._held = line, length, is_whole, None
        self._newest = max(self._newest, line.nanos)
