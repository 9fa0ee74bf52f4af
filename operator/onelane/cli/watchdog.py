"""Tells whoever waits for a run when the operator has stopped answering, as the wait would then never end."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import count

from onelane.api.objects import Key
from onelane.cli import terminal
from onelane.cli.reports.why import unanswered
from onelane.cli.reports.why.advice import check_the_operator
from onelane.cli.reports.why.gathering import gather_present
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace

# The pauses between looks, in seconds. A wait can take hours, and many may wait at once.
_FIRST_PAUSE, _LONGEST_PAUSE = 4, 15


@asynccontextmanager
async def watching_the_operator(space: Namespace, awaited: Callable[[], Sequence[Key]]) -> AsyncIterator[None]:
    """`awaited` gives the runs that have not ended. It only informs, and the wait goes on."""
    watchdog = asyncio.create_task(_watch(space, awaited))
    try:
        yield
    finally:
        watchdog.cancel()


async def _watch(space: Namespace, awaited: Callable[[], Sequence[Key]]) -> None:
    told: set[str] = set()
    for look in count():
        await asyncio.sleep(min(_FIRST_PAUSE + look, _LONGEST_PAUSE))
        # Whatever waits beside this reports a cluster that cannot be reached.
        with suppress(ApiError):
            if runs := awaited():
                await _look(space, runs[look % len(runs)], told)


async def _look(space: Namespace, run: Key, told: set[str]) -> None:
    home = space.beside(run.namespace)
    if (body := await home.get_run(run.name)) is None:
        return
    facts = await gather_present(home, body)
    if news := [each for each in facts.unanswered if each.what not in told]:
        told.update(each.what for each in news)
        said = " ".join(unanswered.describe(news, facts.now))
        terminal.note(f"{said} {check_the_operator(news[0].namespace)}. Still waiting.")
