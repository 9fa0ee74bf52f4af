"""Completes names from the cluster. A completion that fails stays silent, as it would print into the prompt."""

import asyncio
import re
from collections.abc import Callable, Iterable

import typer

from onelane.api.objects import Run
from onelane.cli.target import Target
from onelane.errors import CommandError
from onelane.kube.errors import ApiError

_SECONDS = 3
# Shells insert a completion as it is, so a name that would need quotes is not offered.
_ONE_WORD = re.compile(r"[\w./@+-]+")


def run_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _complete(ctx, incomplete, lambda run: [run.name])


def group_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _complete(ctx, incomplete, lambda run: [member.group for member in (run.status, *run.status.jobs.values())])


def _complete(ctx: typer.Context, incomplete: str, names_of: Callable[[Run], Iterable[str | None]]) -> list[str]:
    flags = (ctx.params.get(key) or ctx.find_root().params.get(key) for key in ("namespace", "context", "kubeconfig"))
    try:
        runs = Target(*flags).run(lambda space: asyncio.wait_for(space.runs(), _SECONDS))
    except (ApiError, CommandError, TimeoutError):
        return []
    found = {name for run in runs for name in names_of(run) if name}
    return sorted(name for name in found if name.startswith(incomplete) and _ONE_WORD.fullmatch(name))
