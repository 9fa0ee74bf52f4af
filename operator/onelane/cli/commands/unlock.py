"""`onelane unlock`."""

import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from onelane.api.fields import the_groups
from onelane.api.objects import Run
from onelane.cli import options, terminal
from onelane.cli.completion import lock_names
from onelane.cli.reports import stand_ins, words
from onelane.cli.target import Target
from onelane.client import hints, unlocking
from onelane.client.find import check_name
from onelane.errors import CommandError


def unlock(
    reference: Annotated[
        str, typer.Argument(metavar="NAME|GROUP", help="The lock, or its group.", autocompletion=lock_names)
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before unlocking a group.")] = False,
    group_namespace: options.GroupNamespace = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """End a lock that was taken by hand.

    Given a group, it shows whose lock that is and asks first. The lock then frees all its groups. It refuses every
    other kind of holder.

    \b
    Examples:
      onelane unlock lock-prod-db-x7k2p4b
      onelane unlock prod-db --yes
    """
    if group_namespace is not None:
        check_name(group_namespace, "a namespace")
    target = Target(namespace, context, kubeconfig)
    lock, by_group = target.run(lambda space: unlocking.find_lock(space, reference, group_namespace))
    if lock.status.final or lock.client.released:
        terminal.say(f"{lock.name} has already ended. {lock.status.message if lock.status.final else ''}".rstrip())
        return
    if by_group:
        terminal.note(_whose(lock))
        if not (yes or _is_confirmed(lock, target)):
            terminal.say(f"{lock.name} stays locked.")
            raise typer.Exit(1)
    target.run(lambda space: unlocking.unlock(space, lock))
    terminal.say(f"Unlocked {lock.name}.")


def _whose(lock: Run) -> str:
    age = words.span(lock.status.granted_at or lock.created, datetime.now(UTC))
    groups = the_groups([ask.group for ask in lock.status.asks])
    return f"{lock.name} has held {groups} for {age}, {stand_ins.about(lock)}"


def _is_confirmed(lock: Run, target: Target) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        with hints.leading_to(target):
            by_name = hints.onelane("unlock", lock.name)
        raise CommandError(f"there is no terminal to ask on; pass --yes, or name the lock: {by_name}")
    return typer.confirm("Unlock it?", err=True)
