"""Completes names from the cluster. A completion that fails stays silent, as it would print into the prompt."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from dataclasses import replace

import typer

from onelane.api import names
from onelane.api.objects import Run
from onelane.cli import login_flags
from onelane.cli.garbage import seldom_collected
from onelane.cli.target import Target
from onelane.client.pausing import paused_titles
from onelane.client.promoting import awaited_groups
from onelane.client.spellings import is_object_name
from onelane.client.stored_runs import StoredRun, stored_runs
from onelane.errors import CommandError
from onelane.kube.errors import ApiError, if_allowed
from onelane.kube.namespace import Namespace
from onelane.runs.lock import is_by_hand

_SECONDS = 3
# Shells insert a completion as it is, so a name that would need quotes is not offered.
_ONE_WORD = re.compile(r"[\w./@+-]+")
_Names = AsyncIterator[list[str]]


def run_names(ctx: typer.Context, incomplete: str) -> list[str]:
    async def read(space: Namespace) -> _Names:
        yield await space.cached_run_names()

    return _complete(ctx, incomplete, read)


def run_or_job_names(ctx: typer.Context, incomplete: str) -> list[str]:
    """A run's jobs are offered once the slash is typed."""
    name, slash, _ = incomplete.partition("/")
    if not slash:
        return run_names(ctx, incomplete)
    return _from_runs(ctx, incomplete, [name], lambda run: (f"{name}/{job}" for job in _job_ids(run)))


def waiter_names(ctx: typer.Context, incomplete: str) -> list[str]:
    async def read(space: Namespace) -> _Names:
        runs = map(StoredRun, await space.cached_unfinished_runs())
        yield [run.name for run in runs if run.name.startswith(incomplete) and awaited_groups(run.parsed)]

    return _complete(ctx, incomplete, read)


def group_names(ctx: typer.Context, incomplete: str) -> list[str]:
    async def read(space: Namespace) -> _Names:
        yield [each.title for each in await if_allowed(space.groups()) or () if not each.is_pattern]
        yield [name.title for run in await stored_runs(space) for name in run.groups]

    return _complete(ctx, incomplete, read)


def paused_names(ctx: typer.Context, incomplete: str) -> list[str]:
    async def read(space: Namespace) -> _Names:
        titles = paused_titles(objects := await space.groups())
        paused = (each for each in objects if each.policy.paused and each.title in titles)
        yield [each.title if _ONE_WORD.fullmatch(each.title) else each.name for each in paused]

    return _complete(ctx, incomplete, read)


def job_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _from_runs(ctx, incomplete, _runs_named(ctx), _job_ids)


def awaited_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _from_runs(ctx, incomplete, _runs_named(ctx), lambda run: (each.title for each in awaited_groups(run)))


def lock_names(ctx: typer.Context, incomplete: str) -> list[str]:
    async def read(space: Namespace) -> _Names:
        for run in map(StoredRun, await space.cached_unfinished_runs()):
            if "lock" in run.spec and is_by_hand(run.parsed):
                yield [run.name, *(name.title for name in run.groups)]

    return _complete(ctx, incomplete, read)


def _job_ids(run: Run) -> Iterable[str]:
    return map(names.job_id_of, run.status.jobs)


def _runs_named(ctx: typer.Context) -> set[str]:
    # While an option lacks its value, the parser leaves the arguments unassigned.
    given = [ctx.params.get("name") or "", *(ctx.params.get("references") or ()), *ctx.args]
    return {word.rpartition("/")[2] for word in given}


def _from_runs(
    ctx: typer.Context, incomplete: str, wanted: Iterable[str], names_of: Callable[[Run], Iterable[str]]
) -> list[str]:
    async def read(space: Namespace) -> _Names:
        for name in filter(is_object_name, wanted):
            if body := await space.get_run(name):
                yield list(names_of(Run.read(body)))

    return _complete(ctx, incomplete, read)


def _complete(ctx: typer.Context, incomplete: str, read: Callable[[Namespace], _Names]) -> list[str]:
    """When time runs out, what has been read by then is offered."""
    found: set[str] = set()

    async def collect(space: Namespace) -> None:
        async with asyncio.timeout(_SECONDS):
            async for some in read(space):
                found.update(some)

    flags = ctx.find_root().params | {name: value for name, value in ctx.params.items() if value}
    with seldom_collected(), suppress(ApiError, CommandError, TimeoutError, typer.BadParameter):
        overrides = replace(login_flags.overrides_in(flags), may_prompt=False)
        Target(flags.get("namespace"), flags.get("context"), flags.get("kubeconfig"), overrides).run(collect)
    return sorted({name for name in found if name.startswith(incomplete) and _ONE_WORD.fullmatch(name)})
