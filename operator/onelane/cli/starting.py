"""What submit and rerun share: creating runs, waiting for them and printing the result."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from datetime import UTC, datetime

from pydantic import ValidationError
from rich.live import Live
from rich.text import Text

from onelane.api import names
from onelane.api.objects import Body, Run
from onelane.api.spec import RunSpec
from onelane.cli import terminal
from onelane.cli.data import print_data
from onelane.cli.options import RunFormat
from onelane.cli.reports import progress
from onelane.errors import CommandError
from onelane.kube.errors import Conflict, Refused
from onelane.kube.kinds import RUNS
from onelane.kube.namespace import Namespace


async def start(space: Namespace, bodies: Sequence[Body], output: RunFormat | None, *, wait: bool) -> int:
    """Returns the exit code."""
    runs = []
    for body in bodies:
        run, is_new = await _create(space, body)
        runs.append(run)
        if output is None:
            terminal.say(f"{_reference(run)} {'created' if is_new else 'unchanged'}")
        elif output == "name" or not wait:
            print_run(run, output, is_first=len(runs) == 1)
    if not wait:
        return 0
    runs = await _wait(space, runs)
    for run in runs:
        terminal.console(stderr=True).print(terminal.plain(progress.last_line(Run.read(run))))
        if output and output != "name":
            print_run(run, output, is_first=run is runs[0])
    return progress.exit_code([Run.read(run).status for run in runs])


def print_run(run: Body, output: RunFormat, *, is_first: bool) -> None:
    if output == "name":
        terminal.say(_reference(run))
    else:
        metadata = {key: value for key, value in run["metadata"].items() if key != "managedFields"}
        print_data(run | {"metadata": metadata}, output, is_first=is_first)


def _reference(run: Body) -> str:
    return f"workflowrun.{names.API_GROUP}/{run['metadata']['name']}"


async def _create(space: Namespace, body: Body) -> tuple[Body, bool]:
    """A run of that name and spec is what an earlier try made, whether the user's or the connection's."""
    name = body["metadata"]["name"]
    try:
        return await space.create_run(body), True
    except Conflict:
        existing = await space.get_run(name)
    except Refused as error:
        if not error.is_over_quota:
            raise
        # The server asks the quota before it looks at the name, and this very run may be what fills it.
        if (existing := await space.get_run(name)) is None:
            raise CommandError(_over_quota(error)) from None
    if existing is None or "deletionTimestamp" in existing["metadata"]:
        raise CommandError(f"the run {name} is being deleted; try again once it is gone, or pass another --name")
    if not _is_same_spec(existing["spec"], body["spec"]):
        raise CommandError(f"a run {name} exists with another spec, and a spec cannot change; pass another --name")
    return existing, False


def _over_quota(error: Refused) -> str:
    if f"count/{RUNS.plural}.{RUNS.group}=" not in str(error):
        return str(error)
    return f"{error}; finished runs count too, so delete some, or set ttlAfterFinished to have them deleted"


def _is_same_spec(one: Body, other: Body) -> bool:
    try:
        return one == other or RunSpec.model_validate(one) == RunSpec.model_validate(other)
    except ValidationError:
        return False


async def _wait(space: Namespace, runs: Sequence[Body]) -> list[Body]:
    async def until_final(body: Body, show: Callable[[Run], None]) -> Body:
        async with aclosing(space.follow_run(body)) as states:
            async for body in states:
                show(run := Run.read(body))
                if run.has_ended:
                    break
        return body

    try:
        with _display() as show:
            return await asyncio.gather(*(until_final(run, show) for run in runs))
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
