"""Draws a timeline."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from rich.text import Text

from onelane.api.objects import Key
from onelane.api.spec import MAX_RETRIES
from onelane.cli.reports import attempts, words
from onelane.cli.reports.axis import Axis
from onelane.cli.reports.timeline import Row, Timeline, heading_of
from onelane.cli.terminal import plain
from onelane.client.states import ending

_FOLD = words.Mark("┊", "dim")
_BLANK = words.Mark(" ", "")
_LEGEND = {
    words.WAITING: "waiting",
    words.STARTING: "starting",
    words.RUNNING: "running",
    words.SUCCEEDED: "succeeded",
    words.FAILED: "failed",
    words.CANCELED: "canceled",
}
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


def draw(timeline: Timeline, now: datetime, width: int) -> list[Text]:
    """The lines of the picture, with times in the zone of `now`."""
    rows = timeline.rows
    drawn = {id(row): list(_lines_of(row, now)) for row in rows}
    everything = [line for lines in drawn.values() for line in lines]
    titles = min(max(len(line.title) for line in everything), _LONGEST_TITLE)
    room = width - titles - max(len(line.state) for line in everything) - 6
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
                title, figures = plain(_fit(line.title, titles)), _figures(line) if has_figures else ""
                lines.append(Text.assemble("  ", title, "  ", _bar(line, axis), figures, "  ", state))
            if (unseen := sum(map(attempts.count_earlier, row.jobs.values())) - len(drawn[id(row)][1:])) > 0:
                lines.append(Text(f"    and {words.count(unseen, 'earlier attempt')}", "dim"))

    is_retried = any(mark is words.RETRYING for line in everything for mark, _, _ in line.stages)
    legend = _LEGEND | ({words.RETRYING: "between attempts"} if is_retried else {})
    legend |= {_FOLD: "idle time left out"} if axis.folds else {}
    lines += [Text(), Text("  ").join(Text.assemble(mark, f" {word}") for mark, word in legend.items())]
    for run, reused in {row.run: row.reused for row in rows if row.reused}.items():
        lines.append(plain(f"{run} reused {words.count(reused, 'job')} of an earlier run.", "dim"))
    if timeline.omitted:
        lines.append(Text(f"{timeline.omitted} more ended earlier; onelane timeline --last 0 shows all.", "dim"))
    return lines


def _lines_of(row: Row, now: datetime) -> Iterator[_Line]:
    yield _Line(row.title, row.stages(now), words.mark_of(row.member), row.member.final, row.state)
    # There is room for all attempts of one job.
    latest = sorted(attempts.earlier(row.jobs), key=lambda each: each.attempt.finished_at)[-MAX_RETRIES:]
    for job, each in latest:
        title = f"  attempt {each.attempt}" + ("" if row.job else f" of {job}")
        start = min(each.started_at or each.finished_at, each.finished_at)
        stage = words.RUNNING if each.started_at else words.STARTING, start, each.finished_at
        yield _Line(title, [stage], words.FAILED, has_ended=True, state=ending(each.reason))


def _bar(line: _Line, axis: Axis) -> Text:
    folds = axis.folds
    cells = [_FOLD if column in folds else _BLANK for column in range(axis.width)]
    for mark, start, end in line.stages:
        first, last = axis.column(start), axis.column(end)
        cells[first : last + 1] = [mark] * (last + 1 - first)
    if line.has_ended:
        cells[axis.column(line.stages[-1][2])] = line.mark
    return Text.assemble(*cells)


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
