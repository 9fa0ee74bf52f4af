"""`onelane timeline`."""

import asyncio
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Annotated

import typer
from rich.live import Live
from rich.text import Text

from onelane.api.objects import GroupObject, Run
from onelane.cli import options, terminal
from onelane.cli.reports.gathering import if_allowed
from onelane.cli.reports.picture import draw
from onelane.cli.reports.timeline import Timeline, group_key_for, timeline_of
from onelane.cli.target import Target
from onelane.kube.namespace import Namespace

_REDRAW_SECONDS = 0.5
_IN_ASCII = str.maketrans("░▒█↻✓✗⊘┊…", ".-#r+x/:~")


def timeline(
    group: options.GroupName = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Keep drawing until you interrupt it.")] = False,
    last: Annotated[
        int, typer.Option(min=0, metavar="N", help="Of the members that have ended, show the last N; 0 for all.")
    ] = 40,
    output: options.DataOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Draw who waited, who held and who canceled whom.

    Each run, job, ordinary Job or lock gets a row in each group that it joined, for as long as its run is stored. A
    member from another namespace gets one while it waits or holds. Earlier attempts are drawn below their member.

    \b
    Example:
      onelane timeline deploy-prod --watch
    """

    async def show(space: Namespace) -> None:
        runs, groups = await space.runs(), await if_allowed(space.groups())
        key = group_key_for(group, groups or (), runs) if group else None
        view = _View(space.name, group, output)

        def select(runs: Iterable[Run], groups: Iterable[GroupObject]) -> Timeline:
            return timeline_of(runs, key, last, groups)

        if watch:
            await _watch(space, runs, groups, select, view)
        else:
            view.print(select(runs, groups or ()))

    Target(namespace, context, kubeconfig).run(show)


class _View:
    def __init__(self, namespace: str, group: str | None, output: options.DataFormat | None) -> None:
        self.screen = terminal.console()
        self.output = output
        self._nothing = f"No run or job in the namespace {namespace} has joined {repr(group) if group else 'a group'}."
        self._is_first = True

    def lines(self, timeline: Timeline) -> list[Text]:
        if not timeline.rows:
            return [terminal.plain(self._nothing)]
        lines = draw(timeline, datetime.now().astimezone(), self.screen.width)
        if self.screen.options.ascii_only:
            for line in lines:
                line.plain = line.plain.translate(_IN_ASCII)
        return lines

    def print(self, timeline: Timeline) -> None:
        if self.output:
            from onelane.cli.data import print_data

            print_data(timeline.to_json(), self.output, is_first=self._is_first)
        else:
            self.screen.print(Text("\n").join([*([] if self._is_first else [Text()]), *self.lines(timeline)]))
        self._is_first = False

    def screenful(self, timeline: Timeline) -> Text:
        lines = self.lines(timeline)
        while (excess := len(lines) - self.screen.height + 1) > 0:
            # A group's heading goes with its last row, so a row may free two lines.
            shorter = timeline.without_oldest((excess + 1) // 2)
            if not 0 < len(shorter.rows) < len(timeline.rows):
                break
            timeline, lines = shorter, self.lines(shorter)
        return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


async def _watch(
    space: Namespace,
    runs: Iterable[Run],
    groups: Iterable[GroupObject] | None,
    select: Callable[[Iterable[Run], Iterable[GroupObject]], Timeline],
    view: _View,
) -> None:
    """A terminal is redrawn as time passes. A pipe gets a new picture when something has changed."""
    current, has_changed = select(runs, groups or ()), False

    async def listen_to_runs() -> None:
        nonlocal runs, has_changed
        async for snapshot in space.follow_runs():
            runs, has_changed = snapshot.values(), True

    async def listen_to_groups() -> None:
        nonlocal groups, has_changed
        async for snapshot in space.follow_groups():
            groups, has_changed = snapshot.values(), True

    listeners = [asyncio.create_task(listen_to_runs())]
    if groups is not None:
        listeners.append(asyncio.create_task(listen_to_groups()))

    async def advance() -> bool:
        nonlocal current, has_changed
        for ended in (await asyncio.wait(listeners, timeout=_REDRAW_SECONDS))[0]:
            ended.result()
        if not has_changed:
            return False
        before, current, has_changed = current, select(runs, groups or ()), False
        return current.to_json() != before.to_json()

    if terminal.can_redraw(view.screen) and not view.output:
        view.screen.soft_wrap = False
        with Live(view.screenful(current), console=view.screen, auto_refresh=False) as live:
            while True:
                await advance()
                live.update(view.screenful(current), refresh=True)
    view.print(current)
    while True:
        if await advance():
            view.print(current)
