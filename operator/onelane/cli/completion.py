"""Completes names from the cluster. A completion that fails stays silent, as it would print into the prompt."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace

import typer

from onelane.api import names
from onelane.api.objects import Run
from onelane.cli import login_flags
from onelane.cli.target import Target
from onelane.client.pausing import paused_titles
from onelane.client.promoting import awaited_groups
from onelane.errors import CommandError
from onelane.kube.errors import ApiError, Refused
from onelane.kube.namespace import Namespace
from onelane.runs.lock import is_by_hand

_SECONDS = 3
# Shells insert a completion as it is, so a name that would need quotes is not offered.
_ONE_WORD = re.compile(r"[\w./@+-]+")


def run_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _from_runs(ctx, incomplete, lambda run: [run.name])


def run_or_job_names(ctx: typer.Context, incomplete: str) -> list[str]:
    """A run's jobs are offered once the slash is typed."""

    def names_of(run: Run) -> list[str]:
        return [f"{run.name}/{names.job_id_of(key)}" for key in run.status.jobs] if "/" in incomplete else [run.name]

    return _from_runs(ctx, incomplete, names_of)


def waiter_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _from_runs(ctx, incomplete, lambda run: [run.name] if awaited_groups(run) else [])


def group_names(ctx: typer.Context, incomplete: str) -> list[str]:
    async def read(space: Namespace) -> list[str]:
        found = [ask.group for run in await space.runs() for each in run.status.members.values() for ask in each.asks]
        with suppress(Refused):
            found += [each.title for each in await space.groups() if not each.is_pattern]
        return found

    return _complete(ctx, incomplete, read)


def paused_names(ctx: typer.Context, incomplete: str) -> list[str]:
    async def read(space: Namespace) -> list[str]:
        titles = paused_titles(objects := await space.groups())
        paused = (each for each in objects if each.policy.paused and each.title in titles)
        return [each.title if _ONE_WORD.fullmatch(each.title) else each.name for each in paused]

    return _complete(ctx, incomplete, read)


def job_names(ctx: typer.Context, incomplete: str) -> list[str]:
    named = _runs_named(ctx)
    return _from_runs(ctx, incomplete, lambda run: map(names.job_id_of, run.status.jobs) if run.name in named else [])


def awaited_names(ctx: typer.Context, incomplete: str) -> list[str]:
    named = _runs_named(ctx)
    return _from_runs(ctx, incomplete, lambda run: [each.title for each in awaited_groups(run) if run.name in named])


def lock_names(ctx: typer.Context, incomplete: str) -> list[str]:
    def names_of(run: Run) -> list[str]:
        return [run.name, *(ask.group for ask in run.status.asks)] if is_by_hand(run) and not run.status.final else []

    return _from_runs(ctx, incomplete, names_of)


def _runs_named(ctx: typer.Context) -> set[str]:
    # While an option lacks its value, the parser leaves the arguments unassigned.
    given = [ctx.params.get("name") or "", *(ctx.params.get("references") or ()), *ctx.args]
    return {word.rpartition("/")[2] for word in given}


def _from_runs(ctx: typer.Context, incomplete: str, names_of: Callable[[Run], Iterable[str]]) -> list[str]:
    async def read(space: Namespace) -> list[str]:
        return [name for run in await space.runs() for name in names_of(run)]

    return _complete(ctx, incomplete, read)


def _complete(ctx: typer.Context, incomplete: str, read: Callable[[Namespace], Awaitable[list[str]]]) -> list[str]:
    flags = ctx.find_root().params | {name: value for name, value in ctx.params.items() if value}
    try:
        overrides = replace(login_flags.overrides_in(flags), may_prompt=False)
        target = Target(flags.get("namespace"), flags.get("context"), flags.get("kubeconfig"), overrides)
        found = target.run(lambda space: asyncio.wait_for(read(space), _SECONDS))
    except (ApiError, CommandError, TimeoutError, typer.BadParameter):
        return []
    return sorted({name for name in found if name.startswith(incomplete) and _ONE_WORD.fullmatch(name)})
