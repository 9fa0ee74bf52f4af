"""Waits for runs to end, and shows how they get on."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from rich.live import Live
from rich.text import Text

from onelane.api.objects import Body, Key, Run
from onelane.cli import terminal
from onelane.cli.reports import progress, sweeps, words
from onelane.cli.watchdog import watching_the_operator
from onelane.client.states import state_of
from onelane.client.workflow_run import Result
from onelane.kube.namespace import Namespace

EXIT_TIME_IS_UP = 4


@dataclass(frozen=True)
class Outcome:
    """A run as it was last seen."""

    body: Body
    goes_on: bool

    def __str__(self) -> str:
        if self.goes_on:
            run = Run.read(self.body)
            return f"{run.name} has not ended in time, and goes on: {state_of(run.status)}."
        return str(Result.of(self.body))

    @property
    def key(self) -> Key:
        return Key(self.body["metadata"]["namespace"], self.body["metadata"]["name"])

    @property
    def word(self) -> str:
        result = Result.of(self.body)
        if self.goes_on:
            return "not ended"
        return "succeeded" if result.succeeded else "failed" if result.failed else "canceled"


def tally(outcomes: Sequence[Outcome]) -> str:
    return f"{words.count(len(outcomes), 'run')}: {sweeps.tally(each.word for each in outcomes)}."


def exit_code(outcomes: Sequence[Outcome]) -> int:
    if any(each.goes_on for each in outcomes):
        return EXIT_TIME_IS_UP
    return progress.exit_code([Run.read(each.body).status for each in outcomes])


async def wait_for(space: Namespace, bodies: Sequence[Body], seconds: float | None) -> list[Outcome]:
    """Until each has ended or is gone, or the time is up. Prints a line for each."""
    latest: dict[str, Outcome] = {}
    try:
        with _display() as show, suppress(TimeoutError):

            def see(body: Body, *, is_gone: bool = False) -> None:
                show(run := Run.read(body))
                latest[run.uid] = Outcome(body, goes_on=not (is_gone or run.has_ended))

            for body in bodies:
                see(body)
            if unfinished := [each.body for each in latest.values() if each.goes_on]:
                watchdog = watching_the_operator(space, lambda: [each.key for each in latest.values() if each.goes_on])
                async with asyncio.timeout(seconds), watchdog, aclosing(space.follow_each(unfinished)) as states:
                    async for body, is_gone in states:
                        see(body, is_gone=is_gone)
                        if not any(each.goes_on for each in latest.values()):
                            break
    except asyncio.CancelledError:
        rest = "the run goes on unless you cancel it" if len(bodies) == 1 else "the runs go on unless you cancel them"
        terminal.note(f"no longer waiting; {rest}")
        raise
    for outcome in latest.values():
        terminal.console(stderr=True).print(terminal.plain(str(outcome)))
    return list(latest.values())


@contextmanager
def _display() -> Iterator[Callable[[Run], None]]:
    """On a terminal, a board that is redrawn. Elsewhere, one line for each change."""
    screen = terminal.console(stderr=True)
    runs: dict[str, Run] = {}
    said: dict[str, str] = {}

    def board() -> Text:
        lines = [line for run in list(runs.values()) for line in progress.board(run, datetime.now(UTC))]
        return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)

    def print_news(run: Run) -> None:
        for title, line in progress.news(run).items():
            if said.get(title) != line:
                said[title] = line
                screen.print(terminal.plain(f"{title}: {line}"))

    if terminal.can_redraw(screen):
        screen.soft_wrap = False
        with Live(console=screen, get_renderable=board, redirect_stdout=False):
            yield lambda run: runs.update({run.uid: run})
    else:
        yield print_news
