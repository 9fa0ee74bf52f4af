"""`onelane timeline`."""

import asyncio
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer
from rich.live import Live
from rich.text import Text

from onelane.api.objects import Body, GroupObject
from onelane.cli import options, terminal
from onelane.cli.garbage import seldom_collected
from onelane.cli.login_flags import seconds_in
from onelane.cli.reports.picture import IN_ASCII, draw
from onelane.cli.reports.timeline import Timeline
from onelane.cli.reports.timeline_query import Query
from onelane.cli.target import Target
from onelane.client import hints
from onelane.client.find_groups import check_group_name
from onelane.client.find_namespace import check_namespace
from onelane.client.stored_runs import StoredRun
from onelane.errors import CommandError
from onelane.kube.errors import Refused, if_allowed
from onelane.kube.namespace import Namespace

_REDRAW_SECONDS = 0.5
_LAST = 40


def timeline(
    group: options.GroupName = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Keep drawing until you interrupt it.")] = False,
    last: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help=f"Of the members that have ended, show the last N; 0 for all. Default: {_LAST}, or all with --since.",
        ),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="DURATION", help="Leave out the members that ended longer ago than this.")
    ] = None,
    all_namespaces: Annotated[bool, typer.Option("--all-namespaces", "-A", help="Show every namespace.")] = False,
    output: options.DataOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Draw who waited, who held and who canceled whom.

    Each run, job, ordinary Job or lock gets a row in each group that it joined, for as long as its run is stored. A
    member from another namespace gets one while it waits or holds. Earlier attempts are drawn below their member.

    \b
    Examples:
      onelane timeline deploy-prod --watch
      onelane timeline -A --since 2h
    """
    target = Target(namespace, context, kubeconfig)
    group = check_group_name(group, "GROUP") if group else None
    seconds = 0 if since is None else seconds_in(since, "--since")
    start = datetime.now(UTC) - timedelta(seconds=seconds) if seconds else None
    count = last if last is not None else _LAST if since is None else 0
    scope = ["-A"] * all_namespaces + (["--since", since] if since else [])

    async def show(space: Namespace) -> None:
        space = space.everywhere() if all_namespaces else space
        query = Query(space.name or None, group, count, start)
        listed, groups = await _read(space)
        runs = list(map(StoredRun, listed["items"]))
        if unknown := query.unknown_group(runs, groups):
            # A watched group may be about to be used, and one may be declared where the user cannot see it.
            if not watch and groups is not None:
                raise CommandError(unknown)
            terminal.note(unknown)
        view = _View(query.nothing_found(since), _showing_all(group, scope), output)
        if watch:
            await _watch(space, listed, groups, query.select, view)
        else:
            view.print(query.select(runs, groups or ()))

    with seldom_collected():
        target.run(show)


async def _read(space: Namespace) -> tuple[Body, list[GroupObject] | None]:
    """The list of runs, and the groups. These are None for a user who may not list them."""
    try:
        listed = await space.run_list()
    except Refused as error:
        if not space.name:
            advice = "-A needs the right to list workflowruns in all namespaces; name one with -n instead"
            raise CommandError(f"{advice} ({error})") from None
        if doubt := await check_namespace(space):
            raise CommandError(f"{error}; {doubt}") from None
        raise
    groups = await if_allowed(space.groups())
    if space.name and not (listed["items"] or groups) and (doubt := await check_namespace(space)):
        terminal.note(doubt)
    return listed, groups


def _showing_all(group: str | None, scope: list[str]) -> str:
    """Without --watch, which draws only what fits the terminal."""
    if group and group.startswith("-"):
        return hints.onelane("timeline", "--last", "0", *scope, after_flags=group)
    return hints.onelane("timeline", *filter(None, [group]), "--last", "0", *scope)


class _View:
    def __init__(self, nothing: str, show_all: str, output: options.DataFormat | None) -> None:
        self.screen = terminal.console()
        self.output = output
        self._nothing, self._show_all = nothing, show_all
        self._is_first = True

    def lines(self, timeline: Timeline) -> list[Text]:
        if not timeline.rows:
            return [terminal.plain(self._nothing)]
        lines = draw(timeline, datetime.now().astimezone(), self.screen.width, self._show_all)
        if self.screen.options.ascii_only:
            for line in lines:
                line.plain = line.plain.translate(IN_ASCII)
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
    listed: Body,
    groups: Collection[GroupObject] | None,
    select: Callable[[Collection[StoredRun], Collection[GroupObject]], Timeline],
    view: _View,
) -> None:
    """A terminal is redrawn as time passes. A pipe gets a new picture when something has changed."""
    runs: Collection[StoredRun] = list(map(StoredRun, listed["items"]))
    current, has_changed = select(runs, groups or ()), False

    async def listen_to_runs() -> None:
        nonlocal runs, has_changed
        async for snapshot in space.follow_runs(listed, StoredRun):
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
