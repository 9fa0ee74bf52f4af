"""One container's log, which may be asked for many times. It gives each byte once, or says what may be missing."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from onelane.api.fields import format_duration
from onelane.client.log_cursor import Cursor, Gap, Mark
from onelane.client.log_output import Output, Source, as_text
from onelane.client.log_pieces import Piece, Splitter
from onelane.kube.errors import NotFound, Refused, Unavailable
from onelane.kube.namespace import Namespace

# A submitter may read pods, but not watch them.
POLL_SECONDS = 0.5
_SILENCE_SECONDS = 20
# Nothing tells of a rotation but a log that begins later than its container. That start is rounded down to a second.
_LATE_START = timedelta(seconds=3)


class LogFault(Exception):
    """The node answered, but not with the whole log. While the container runs, asking again may help."""


class NodeSilent(Unavailable):
    """A stream that should have ended has brought nothing for long."""


@dataclass
class ContainerLog:
    space: Namespace
    output: Output
    pod: str
    source: Source
    # How notes name it.
    title: str
    # When the container started, unless it is followed from then on.
    unseen_since: datetime | None = None
    tail: int | None = None
    # A container that is started again gets a new log, which looks like a rotation.
    may_restart: bool = False
    # Whether the container is known to have ended, so that a silent stream is one from a dead node.
    is_over: Callable[[], bool] = lambda: False
    cursor: Cursor = field(default_factory=Cursor)
    # Whether the last stream that brought anything came to a proper end.
    ended_cleanly: bool = False
    _has_noted_gap: bool = False

    async def copy(self, *, follow: bool, previous: bool = False) -> None:
        """Writes what is new. `previous` is for the container as it was before its last restart."""
        if self.tail is not None:
            await self._skip_to_tail(self.tail, previous=previous)
        # Lines that have come since the tail was found would make it longer than was asked for.
        left, self.tail = None if follow else self.tail, None
        was_clean, splitter = self.ended_cleanly, Splitter()
        may_lack = not (was_clean and self.may_restart)
        self.cursor.open(follow=follow)
        pieces = self._pieces(splitter, follow=follow, previous=previous, since=self.cursor.since)
        try:
            async with aclosing(pieces):
                async for piece in pieces:
                    if left == 0:
                        break
                    self.ended_cleanly = False
                    if self.unseen_since:
                        self._note_late_start(piece, self.unseen_since)
                    lines = await self._write(self.cursor.take(piece), may_lack=may_lack)
                    left = left and max(left - lines, 0)
        except (LogFault, Unavailable):
            await self._write(self.cursor.close())
            raise
        await self._write(self.cursor.close())
        if self.cursor.is_seeking and not (was_clean or previous or left == 0):
            self._note_gap()
        self.ended_cleanly = True

    async def flush(self) -> None:
        """Writes a last line that has no line break."""
        await self._write(self.cursor.flush())

    def may_have_been_emptied(self, until: datetime) -> bool:
        """For a container that ran until then."""
        return not self.cursor.mark and self.unseen_since is not None and until - self.unseen_since > _LATE_START

    async def _skip_to_tail(self, count: int, *, previous: bool) -> None:
        # The kubelet counts a long line as many, so the first that it sends may be only the end of one.
        lines: deque[Mark] = deque(maxlen=count + 2)
        for asked in (count + 2, None):
            lines.clear()
            async with aclosing(self._pieces(Splitter(), follow=False, previous=previous, tail=asked)) as pieces:
                async for piece in pieces:
                    if piece.offset == 0:
                        lines.append(Mark.of(piece, lines[-1] if lines else None))
            if len(lines) == count + 2:
                break
        if len(lines) > count:
            self.cursor.pass_over(list(lines)[: len(lines) - count])
            self.unseen_since = None

    async def _pieces(
        self, splitter: Splitter, *, follow: bool, previous: bool, since: str = "", tail: int | None = None
    ) -> AsyncGenerator[Piece]:
        chunks = self.space.log(self.pod, self.source.step, follow=follow, previous=previous, since=since, tail=tail)
        try:
            async with aclosing(chunks):
                while (chunk := await self._next(chunks, follow=follow)) is not None:
                    for piece in splitter.add(chunk):
                        yield piece
        except (NotFound, Refused) as error:
            if isinstance(error, Refused) and error.status != 400:
                raise
            raise LogFault(error) from None
        for piece in splitter.finish():
            yield piece
        if splitter.error:
            raise LogFault(splitter.error)

    async def _next(self, chunks: AsyncGenerator[bytes], *, follow: bool) -> bytes | None:
        """A node that loses its power closes no stream."""
        coming = asyncio.ensure_future(anext(chunks, None))
        try:
            while not (await asyncio.wait([coming], timeout=_SILENCE_SECONDS))[0]:
                if not follow or self.is_over():
                    raise NodeSilent(f"the node of pod {self.pod} does not answer")
            return coming.result()
        finally:
            if coming.cancel():
                await asyncio.wait([coming])

    async def _write(self, news: Iterable[Piece | Gap], *, may_lack: bool = True) -> int:
        """Returns how many lines that has ended."""
        lines = 0
        for each in news:
            if isinstance(each, Piece):
                self._has_noted_gap = False
                lines += each.ends_line
                await self.output.write(self.source, each.time, as_text(each.text), each.is_cut)
            elif may_lack:
                self._note_gap()
        return lines

    def _note_gap(self) -> None:
        if not self._has_noted_gap:
            self.output.note(f"{self.title}: output may be missing here, as its node has rotated the log")
        self._has_noted_gap = True

    def _note_late_start(self, first: Piece, started: datetime) -> None:
        self.unseen_since = None
        if (delay := datetime.fromisoformat(first.time) - started) > _LATE_START:
            self.output.note(
                f"{self.title}: the log begins {format_duration(timedelta(seconds=delay // timedelta(seconds=1)))} "
                "after the start; if anything was printed before, its node has rotated that away"
            )


def unseen_since(started: datetime | None, *, follow: bool) -> datetime | None:
    """Whoever follows a container that has only just started sees all that it prints."""
    return None if follow and started and datetime.now(UTC) - started <= _LATE_START else started
