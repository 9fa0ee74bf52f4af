"""One container's log, from streams as a kubelet sends them."""

import asyncio
import tracemalloc
from datetime import UTC, datetime, timedelta

import pytest

from onelane.api.saved_logs import SavedStep
from onelane.client import container_log
from onelane.client.container_log import ContainerLog, LogFault, NodeSilent
from onelane.client.log_backlog import Backlog
from onelane.client.log_output import Output, Source
from onelane.client.log_pieces import MAX_PIECE
from onelane.client.saved_logs import after
from onelane.kube.errors import Unavailable

START = datetime(2026, 1, 1, tzinfo=UTC)
BREAK = Unavailable("connection reset")
NO_WATCHER = b"failed to create fsnotify watcher: too many open files"


def at(millis, text, end=b"\n"):
    time = (START + timedelta(milliseconds=millis)).strftime("%Y-%m-%dT%H:%M:%S.%f000Z ")
    return time.encode() + (text if isinstance(text, bytes) else str(text).encode()) + end


def numbered(first, last):
    return [at(number, number) for number in range(first, last + 1)]


class Reading:
    """Gives the log one prepared stream for each time that it asks."""

    def __init__(self, **options):
        self.lines, self.notes, self.asked, self._streams = [], [], [], []
        self.reader = ContainerLog(self, Output(self.write, self.notes.append), "pod", Source("a", "b"), "b", **options)

    async def write(self, source, time, text, is_partial):
        self.lines.append(text)

    async def log(self, pod, container, **query):
        self.asked.append(query)
        for chunk in self._streams.pop(0):
            if isinstance(chunk, Exception):
                raise chunk
            yield await chunk.wait() if isinstance(chunk, asyncio.Event) else chunk

    def copy(self, *streams, follow=True, raises=None):
        self._streams = list(streams)
        if raises:
            with pytest.raises(raises):
                asyncio.run(self.reader.copy(follow=follow))
        else:
            asyncio.run(self.reader.copy(follow=follow))
        return self

    def finish(self):
        asyncio.run(self.reader.flush())
        return self.lines, len(self.notes)


def test_a_stream_may_break_at_any_byte():
    # Two lines share a time and their text, and one is out of order, as stderr can be.
    whole = at(1, "a") + at(5, "same") + at(5, "same") + at(3, "late") + at(6, "") + at(7, "é end", end=b"")
    for size in range(len(whole) + 1):
        reading = Reading().copy([whole[:size], BREAK], raises=Unavailable)
        reading.copy([whole[index : index + 1] for index in range(len(whole))], follow=False)
        assert reading.finish() == (["a", "same", "same", "late", "", "é end"], 0), size


@pytest.mark.parametrize("before", [at(2, "b"), at(2, "b", end=b"")])
def test_an_error_of_the_kubelet_is_neither_output_nor_the_end(before):
    reading = Reading()
    reading.copy([at(1, "a"), before, NO_WATCHER], raises=LogFault if before.endswith(b"\n") else None)
    assert reading.copy([at(1, "a"), at(2, "b"), at(3, "c")]).finish() == (["a", "b", "c"], 0)


def test_a_resumed_stream_may_begin_in_the_middle_of_an_old_line():
    reading = Reading().copy([at(0, "begun long ago"), at(9000, "a")])
    assert reading.copy([b"ago\n", at(9000, "a"), at(9001, "b")]).finish() == (["begun long ago", "a", "b"], 0)
    assert reading.asked[1]["since"] == "2026-01-01T00:00:08+00:00"


def test_a_change_of_the_node_s_time_zone_loses_nothing():
    lines = [b"2026-10-25T02:59:59.000000000+02:00 a\n", b"2026-10-25T02:00:01.000000000+01:00 b\n"]
    assert Reading().copy(lines[:1]).copy(lines).finish() == (["a", "b"], 0)


def test_a_long_line_comes_in_pieces_that_cut_no_character():
    line = at(1, "€" * MAX_PIECE)
    reading = Reading().copy([line[: 2 * MAX_PIECE], BREAK], raises=Unavailable).copy([line, at(2, "next")])
    *pieces, last = reading.lines
    assert ("".join(pieces) == "€" * MAX_PIECE, last, reading.notes) == (True, "next", [])
    assert max(len(piece.encode()) for piece in pieces) <= MAX_PIECE


@pytest.mark.parametrize("start", [at(1, "", end=b""), b"no time "])
def test_memory_does_not_grow_with_a_line(start):
    sizes = []

    class Counting(Reading):
        async def write(self, source, time, text, is_partial):
            sizes.append(len(text))

    tracemalloc.start()
    Counting().copy([start, *[bytes(100_000)] * 300, b"\n", at(2, "")])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(sizes) == (30_000_000 if start[:1].isdigit() else 0)
    assert peak < 10 * MAX_PIECE


@pytest.mark.parametrize("rest", [100, 20_000, 2 * MAX_PIECE + 5])
def test_the_rest_of_a_line_that_a_rotation_cut_is_not_repeated(rest):
    reading = Reading().copy([at(1, b"x" * 3 * MAX_PIECE)]).copy([at(500, b"x" * rest), at(600, "next")])
    assert (len("".join(reading.lines)), reading.lines[-1], reading.notes) == (3 * MAX_PIECE + 4, "next", [])


def test_an_unfinished_line_goes_on_after_a_rotation():
    text = "".join(f"{number}\r" for number in range(9000))
    reading = Reading().copy([at(1, text[:30_000], end=b"")]).copy([at(500, text[20_000:])])
    assert "".join(reading.lines) == text


@pytest.mark.parametrize("last", ["short", "x" * 20_000])
def test_a_rotation_between_two_streams_is_told_once(last):
    reading = Reading().copy([at(1, last), BREAK], raises=Unavailable).copy([]).copy([at(900, "new")])
    assert reading.copy([at(900, "new")]).finish() == ([last, "new"], 1)
    assert "rotated" in reading.notes[0]


def test_a_rotation_after_all_was_read_is_no_news():
    assert Reading().copy([at(1, "a")]).copy([], follow=False).finish() == (["a"], 0)


@pytest.mark.parametrize("count", [3, 3000])
def test_a_file_that_the_kubelet_sends_twice_is_given_once(count):
    reading = Reading().copy([*numbered(1, count), *numbered(1, count + 1)])
    assert reading.finish() == ([str(number) for number in range(1, count + 2)], 1)


@pytest.mark.parametrize("following", [[], ["next"]])
def test_a_line_that_a_flood_has_overtaken_is_kept(following):
    reading = Reading().copy([*numbered(2, 3000), at(1, "late"), *(at(4000, text) for text in following)])
    assert (reading.lines[2999:], reading.notes) == (["late", *following], [])


@pytest.mark.parametrize(("millis", "notes"), [(900, 0), (60_000, 1)])
def test_a_log_that_begins_long_after_its_step_may_have_been_rotated(millis, notes):
    assert Reading(unseen_since=START).copy([at(millis, "a"), at(90_000, "b")]).finish() == (["a", "b"], notes)


@pytest.mark.parametrize(("tail", "expected"), [(0, []), (2, ["8", "9"])])
def test_a_tail_is_no_longer_for_lines_that_have_come_since(tail, expected):
    reading = Reading(tail=tail).copy(numbered(8 - tail, 9), numbered(1, 12), follow=False)
    assert reading.finish() == (expected, 0)


def test_a_tail_counts_a_long_line_as_one():
    whole = [at(1, "a"), at(2, "x" * 90_000), at(9, "b")]
    reading = Reading(tail=2).copy([at(5, "x" * 40_000), whole[2]], whole, [*whole, at(10, "c")])
    assert reading.finish() == (["x" * 90_000, "b", "c"], 0)
    assert [query["tail"] for query in reading.asked] == [4, None, None]


def test_a_silent_stream_is_given_up_only_once_its_attempt_is_over(monkeypatch):
    monkeypatch.setattr(container_log, "_SILENCE_SECONDS", 0.01)
    answers = [False, False, True]
    reading = Reading(is_over=lambda: answers.pop(0)).copy([asyncio.Event()], raises=NodeSilent)
    assert (answers, reading.reader.ended_cleanly) == ([], False)


@pytest.mark.parametrize(
    ("ending", "saved", "likely_whole", "expected"),
    [
        (b"a\nb\n", SavedStep("s", b"a\nb\nc\n"), True, b"c\n"),
        (b"a\nb\n", SavedStep("s", b"b\n", cut=True), False, b""),
        (b"a\nb\n", SavedStep("s", b"b\nlater\n", cut=True), False, b"later\n"),
        (b"a\nb\n", SavedStep("s", b"y\nz\n", cut=True), False, b"y\nz\n"),
        (b"y\nz\n", SavedStep("s", b"\na\nb\n", cut=True), True, b""),
        (b"y\nz\n", SavedStep("s", b"a\nb\n", fault="it broke off"), False, b""),
    ],
)
def test_saved_logs_repeat_nothing_that_was_followed(ending, saved, likely_whole, expected):
    assert after(ending, saved, likely_whole=likely_whole) == expected


def test_a_caller_who_takes_no_lines_holds_up_the_reader_but_not_the_loop():
    async def fill():
        backlog, written = Backlog(), []

        async def write():
            for number in range(8):
                await backlog.write(Source("a", "b"), START.isoformat(), "x" * MAX_PIECE, True)
                written.append(number)

        writing = asyncio.create_task(write())
        await asyncio.sleep(0)
        assert len(written) == 4
        lines = iter(backlog)
        assert all(next(lines).partial for _ in range(4))
        await writing

    asyncio.run(fill())
