"""Completes names from the cluster. A completion that fails stays silent, as it would print into the prompt."""

import asyncio
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import typer

from onelane.api import names
from onelane.api.objects import Run
from onelane.cli import login_flags
from onelane.cli.target import Target
from onelane.errors import CommandError
from onelane.kube.errors import ApiError
from onelane.runs.lock import is_by_hand

_SECONDS = 3
# Shells insert a completion as it is, so a name that would need quotes is not offered.
_ONE_WORD = re.compile(r"[\w./@+-]+")


def run_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _complete(ctx, incomplete, lambda run: [run.name])


def group_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _complete(ctx, incomplete, lambda run: [member.group for member in (run.status, *run.status.jobs.values())])


def job_names(ctx: typer.Context, incomplete: str) -> list[str]:
    """Those of the run that the command line names."""
    # While an option lacks its value, the parser leaves the arguments unassigned.
    named = {word.rpartition("/")[2] for word in [ctx.params.get("name") or "", *ctx.args]}
    return _complete(ctx, incomplete, lambda run: map(names.job_id_of, run.status.jobs) if run.name in named else [])


def lock_names(ctx: typer.Context, incomplete: str) -> list[str]:
    return _complete(
        ctx, incomplete, lambda run: [run.name, run.status.group] if is_by_hand(run) and not run.status.final else []
    )


def _complete(ctx: typer.Context, incomplete: str, names_of: Callable[[Run], Iterable[str | None]]) -> list[str]:
    flags = ctx.find_root().params | {name: value for name, value in ctx.params.items() if value}
    try:
        overrides = replace(login_flags.overrides_in(flags), may_prompt=False)
        target = Target(flags.get("namespace"), flags.get("context"), flags.get("kubeconfig"), overrides)
        runs = target.run(lambda space: asyncio.wait_for(space.runs(), _SECONDS))
    except (ApiError, CommandError, TimeoutError, typer.BadParameter):
        return []
    found = {name for run in runs for name in names_of(run) if name}
    return sorted(name for name in found if name.startswith(incomplete) and _ONE_WORD.fullmatch(name))
