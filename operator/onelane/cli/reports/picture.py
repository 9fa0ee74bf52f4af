"""Draws a timeline."""

from datetime import datetime

from rich.text import Text

from onelane.api.objects import Key
from onelane.cli.reports import words
from onelane.cli.reports.axis import Axis
from onelane.cli.reports.timeline import Row, Timeline
from onelane.cli.terminal import plain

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


def draw(timeline: Timeline, now: datetime, width: int) -> list[Text]:
    """The lines of the picture, with times in the zone of `now`."""
    rows = timeline.rows
    titles = min(max(len(row.title) for row in rows), _LONGEST_TITLE)
    room = width - titles - max(len(row.state) for row in rows) - 6
    has_figures = room - _FIGURES_WIDTH >= _NARROWEST_BAR
    bar_width = max(room - _FIGURES_WIDTH * has_figures, _NARROWEST_BAR)
    axis = Axis(((row.since, row.stages(now)[-1][2]) for row in rows), bar_width)

    heading = " " * (titles + 4) + _times(axis, now) + (f"{'waited':>8}{'ran':>7}" if has_figures else "")
    lines = [Text(heading.rstrip(), "dim")]
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.group_key, []).append(row)
    for members in groups.values():
        title = plain(members[0].heading, "bold")
        title.truncate(width, overflow="ellipsis")
        lines.append(title)
        for row in members:
            state = plain(row.state, words.mark_of(row.member).style)
            title, figures = plain(_fit(row.title, titles)), _figures(row, now) if has_figures else ""
            lines.append(Text.assemble("  ", title, "  ", _bar(row, axis, now), figures, "  ", state))

    legend = _LEGEND | ({_FOLD: "idle time left out"} if axis.folds else {})
    lines += [Text(), Text("  ").join(Text.assemble(mark, f" {word}") for mark, word in legend.items())]
    if timeline.omitted:
        lines.append(Text(f"{timeline.omitted} more ended earlier; onelane timeline --last 0 shows all.", "dim"))
    return lines


def _bar(row: Row, axis: Axis, now: datetime) -> Text:
    folds = axis.folds
    cells = [_FOLD if column in folds else _BLANK for column in range(axis.width)]
    stages = row.stages(now)
    for mark, start, end in stages:
        first, last = axis.column(start), axis.column(end)
        cells[first : last + 1] = [mark] * (last + 1 - first)
    if row.member.final:
        cells[axis.column(stages[-1][2])] = words.mark_of(row.member)
    return Text.assemble(*cells)


def _figures(row: Row, now: datetime) -> str:
    spans = {mark: words.span(start, end) for mark, start, end in row.stages(now)}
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
