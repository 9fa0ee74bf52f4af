"""What submit and rerun share: creating runs, waiting for them and printing the result."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from rich.live import Live
from rich.text import Text

from onelane.api import names
from onelane.api.objects import Body, Run
from onelane.cli import terminal
from onelane.cli.data import print_data
from onelane.cli.options import RunFormat
from onelane.cli.reports import progress
from onelane.client.runs import create_run, until_ended
from onelane.client.workflow_run import Result
from onelane.kube.namespace import Namespace


async def start(space: Namespace, bodies: Sequence[Body], output: RunFormat | None, *, wait: bool) -> int:
    """Returns the exit code."""
    runs = []
    for body in bodies:
        run, is_new = await create_run(space, body)
        runs.append(run)
        if not is_new and (lacking := _labels(body) - _labels(run)):
            terminal.note(f"the run exists, and keeps its labels; kubectl label adds {', '.join(sorted(lacking))}")
        if output is None:
            terminal.say(f"{_reference(run)} {'created' if is_new else 'unchanged'}")
        elif output == "name" or not wait:
            print_run(run, output, is_first=len(runs) == 1)
    if not wait:
        return 0
    runs = await _wait(space, runs)
    for run in runs:
        terminal.console(stderr=True).print(terminal.plain(str(Result.of(run))))
        if output and output != "name":
            print_run(run, output, is_first=run is runs[0])
    return progress.exit_code([Run.read(run).status for run in runs])


def print_run(run: Body, output: RunFormat, *, is_first: bool) -> None:
    if output == "name":
        terminal.say(_reference(run))
    else:
        metadata = {key: value for key, value in run["metadata"].items() if key != "managedFields"}
        print_data(run | {"metadata": metadata}, output, is_first=is_first)


def _labels(run: Body) -> set[str]:
    return {f"{key}={value}" for key, value in (run["metadata"].get("labels") or {}).items()}


def _reference(run: Body) -> str:
    return f"workflowrun.{names.API_GROUP}/{run['metadata']['name']}"


async def _wait(space: Namespace, runs: Sequence[Body]) -> list[Body]:
    try:
        with _display() as show:
            return await asyncio.gather(*(until_ended(space, run, show) for run in runs))
    except asyncio.CancelledError:
        terminal.note("no longer waiting; the run goes on unless you cancel it")
        raise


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
