"""Draws a timeline."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from rich.text import Text

from onelane.api import names
from onelane.api.objects import Key
from onelane.api.spec import MAX_RETRIES
from onelane.cli.reports import attempts, sweeps, words
from onelane.cli.reports.axis import Axis
from onelane.cli.reports.timeline import Row, Timeline, heading_of
from onelane.cli.terminal import plain
from onelane.client.states import ending

_FOLD = words.Mark("┊", "dim")
_PAUSED = words.Mark("═", "blue")
_BLANK = words.Mark(" ", "")
_LEGEND = {
    words.WAITING: "waiting",
    words.STARTING: "starting",
    words.RUNNING: "running",
    words.SUCCEEDED: "succeeded",
    words.FAILED: "failed",
    words.CANCELED: "canceled",
}
IN_ASCII = str.maketrans("░═▒█↻✓✗⊘┊…", ".=-#r+x/:~")
_LONGEST_TITLE = 48
_NARROWEST_BAR = 24
_FIGURES_WIDTH = 15


class _Line(NamedTuple):
    """A member, or one of its earlier attempts."""

    title: str
    stages: Sequence[tuple[words.Mark, datetime, datetime]]
    mark: words.Mark
    has_ended: bool
    state: str
    # The part of its wait that a pause held up.
    pause: tuple[datetime, datetime] | None = None
    values: str = ""

    @property
    def full_title(self) -> str:
        return f"{self.title} {self.values}" if self.values else self.title


def draw(timeline: Timeline, now: datetime, width: int, show_all: str = "onelane timeline --last 0") -> list[Text]:
    """The lines of the picture, with times in the zone of `now`. `show_all` is the command that omits nobody."""
    rows = timeline.rows
    drawn = {id(row): list(_lines_of(row, now)) for row in rows}
    everything = [line for lines in drawn.values() for line in lines]
    free = width - max(len(line.state) for line in everything) - 6
    # Values that would crowd out the bar get a line of their own, for all legs of their matrix alike.
    longest = max(_LONGEST_TITLE, free - _FIGURES_WIDTH - _NARROWEST_BAR)
    crowded = {_matrix_of(row) for row in rows if len(drawn[id(row)][0].full_title) > longest}
    beside = [line for row in rows if _matrix_of(row) not in crowded for line in drawn[id(row)] if line.values]
    titles = min(max(len(line.title) for line in everything), _LONGEST_TITLE)
    titles = max([titles, *(len(line.full_title) for line in beside)])
    room = free - titles
    has_figures = room - _FIGURES_WIDTH >= _NARROWEST_BAR
    bar_width = max(room - _FIGURES_WIDTH * has_figures, _NARROWEST_BAR)
    axis = Axis(((row.since, row.stages(now)[-1][2]) for row in rows), bar_width)

    heading = " " * (titles + 4) + _times(axis, now) + (f"{'waited':>8}{'ran':>7}" if has_figures else "")
    lines = [Text(heading.rstrip(), "dim")]
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.group_key, []).append(row)
    for members in groups.values():
        title = plain(heading_of(members), "bold")
        title.truncate(width, overflow="ellipsis")
        lines.append(title)
        for row in members:
            for line in drawn[id(row)]:
                state = plain(line.state, line.mark.style)
                is_crowded = _matrix_of(row) in crowded
                title = plain(_fit(line.title if is_crowded else line.full_title, titles))
                figures = _figures(line) if has_figures else ""
                lines.append(Text.assemble("  ", title, "  ", _bar(line, axis), figures, "  ", state))
                if is_crowded and line.values:
                    lines.append(plain(f"    {line.values}", "dim"))
                    lines[-1].truncate(width, overflow="ellipsis")
            if (unseen := sum(map(attempts.count_earlier, row.jobs.values())) - len(drawn[id(row)][1:])) > 0:
                lines.append(Text(f"    and {words.count(unseen, 'earlier attempt')}", "dim"))

    return [*lines, Text(), _legend(everything, axis), *_footnotes(timeline, show_all)]


def _legend(lines: Sequence[_Line], axis: Axis) -> Text:
    is_retried = any(mark is words.RETRYING for line in lines for mark, _, _ in line.stages)
    legend = _LEGEND | ({words.RETRYING: "between attempts"} if is_retried else {})
    legend |= {_PAUSED: "paused"} if any(_PAUSED in _cells(line, axis) for line in lines if line.pause) else {}
    legend |= {_FOLD: "idle time left out"} if axis.folds else {}
    return Text("  ").join(Text.assemble(mark, f" {word}") for mark, word in legend.items())


def _footnotes(timeline: Timeline, show_all: str) -> Iterator[Text]:
    for row in {(row.namespace, row.run): row for row in timeline.rows if row.reused}.values():
        run = f"{row.run} ({row.namespace})" if row.is_among_all else row.run
        yield plain(f"{run} reused {words.count(row.reused, 'job')} of an earlier run.", "dim")
    if timeline.omitted:
        yield plain(f"{timeline.omitted} more ended earlier; {show_all} shows all.", "dim")


def _matrix_of(row: Row) -> tuple[str, str, str]:
    return row.namespace, row.run, names.job_id_of(row.job or "")


def _lines_of(row: Row, now: datetime) -> Iterator[_Line]:
    stages, mark = row.stages(now), _PAUSED if row.is_paused else words.mark_of(row.member)
    pause = row.pause.within(*stages[0][1:]) if row.pause else None
    yield _Line(row.title, stages, mark, row.member.final, row.state, pause, sweeps.values_of(row.member))
    # There is room for all attempts of one job.
    latest = sorted(attempts.earlier(row.jobs), key=lambda each: each.attempt.finished_at)[-MAX_RETRIES:]
    for job, each in latest:
        title = f"  attempt {each.attempt}" + ("" if row.job else f" of {job}")
        start = min(each.started_at or each.finished_at, each.finished_at)
        stage = words.RUNNING if each.started_at else words.STARTING, start, each.finished_at
        yield _Line(title, [stage], words.FAILED, has_ended=True, state=ending(each.reason))


def _bar(line: _Line, axis: Axis) -> Text:
    return Text.assemble(*((mark.symbol * len(list(same)), mark.style) for mark, same in groupby(_cells(line, axis))))


def _cells(line: _Line, axis: Axis) -> list[words.Mark]:
    folds = axis.folds
    cells = [_FOLD if column in folds else _BLANK for column in range(axis.width)]
    for mark, start, end in line.stages:
        first, last = axis.column(start), axis.column(end)
        cells[first : last + 1] = [mark] * (last + 1 - first)
    if line.pause:
        first, last = map(axis.column, line.pause)
        # What follows a pause begins in its last column, but the shortest pause still gets one.
        count = max(last - first + (line.mark is _PAUSED), 1)
        cells[first : first + count] = [_PAUSED] * count
    if line.has_ended:
        cells[axis.column(line.stages[-1][2])] = line.mark
    return cells


def _figures(line: _Line) -> str:
    totals: dict[words.Mark, timedelta] = {}
    for mark, start, end in line.stages:
        totals[mark] = totals.get(mark, timedelta(0)) + (end - start)
    spans = {mark: words.duration(total) for mark, total in totals.items()}
    return f"{spans.get(words.WAITING, '-'):>8}{spans.get(words.RUNNING, '-'):>7}"


def _times(axis: Axis, now: datetime) -> str:
    """The time at which the picture starts and ends, and each stretch after a fold where there is room."""
    first, last = axis.stretches[0][0], axis.stretches[-1][1]
    form = "%H:%M:%S" if first.astimezone(now.tzinfo).date() == now.date() else "%m-%d %H:%M"

    def label(time: datetime) -> str:
        return time.astimezone(now.tzinfo).strftime(form)

    line, ending = label(first), label(last)
    for start, _ in axis.stretches[1:]:
        if len(line) + 2 <= axis.column(start) <= axis.width - 2 * len(ending) - 2:
            line = line.ljust(axis.column(start)) + label(start)
    return line.ljust(axis.width - len(ending)) + ending


def _fit(title: str, width: int) -> str:
    """Names that are too long differ at their ends, so the middle goes."""
    half = width // 2
    return title.ljust(width) if len(title) <= width else f"{title[: width - half - 1]}…{title[-half:]}"
