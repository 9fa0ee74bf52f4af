"""`onelane lock`."""

import itertools
import os
import shutil
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from onelane.api.fields import InvalidSpec
from onelane.cli import options, terminal
from onelane.cli.completion import group_names
from onelane.cli.login_flags import seconds_in
from onelane.cli.target import Target
from onelane.client.lock_request import LockRequest
from onelane.errors import CommandError

_COMMAND = "onelane.lock.command"
_MEND = "put -- before it"


class WithCommand(TyperCommand):
    """The parser drops `--`, but here it decides between a command and a lock that outlasts the program."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            args, ctx.meta[_COMMAND] = args[: args.index("--")], args[args.index("--") + 1 :]
        elif not ctx.resilient_parsing:
            self._refuse_command_as_groups(ctx, args)
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]

    def _refuse_command_as_groups(self, ctx: Any, args: list[str]) -> None:
        """Without `--`, `psql -h db` would show the help and exit 0, and `make deploy` would hold groups for ever."""
        parser = self.make_parser(ctx)
        parser.ignore_unknown_options = True
        given = parser.parse_args(list(args))[0].get("groups")
        words: list[str] = list(given) if isinstance(given, tuple) else []
        if len(words) < 2 or any(word.startswith("-") for word in words[:2]):
            return
        for before, word in itertools.pairwise(words):
            if "-h" in args or _is_program(word):
                as_group = "" if "-h" in args else f"; if it is a group, write {word[:80].upper()!r}, which is the same"
                raise CommandError(f"{word[:80]!r} follows {before[:80]!r}; if that is the command, {_MEND}{as_group}")
            if word.startswith("-"):
                raise CommandError(f"there is no option {word[:80]!r}; if {words[1][:80]!r} is the command, {_MEND}")


def _is_program(word: str) -> bool:
    return not word.isupper() and (word.startswith(("./", "../")) or shutil.which(word) is not None)


def lock(
    ctx: typer.Context,
    groups: Annotated[
        list[str], typer.Argument(metavar="GROUP", help="The group to hold, or up to 8.", autocompletion=group_names)
    ],
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for those who wait.")] = None,
    hold_for: Annotated[
        str | None, typer.Option("--for", metavar="DURATION", help="End a lock without a command after this long.")
    ] = None,
    queue: Annotated[
        Literal["max", "single", "none"] | None,
        typer.Option(help="Wait in line (max, the default), replace those who wait (single) or give up (none)."),
    ] = None,
    cancel_in_progress: Annotated[
        bool, typer.Option("--cancel-in-progress", help="Cancel the holder, and replace those who wait.")
    ] = False,
    weight: Annotated[
        str | None, typer.Option(metavar="N|all", help="How many places to take in each group; 1 by default.")
    ] = None,
    priority: Annotated[
        str | None, typer.Option(metavar="N", help="Go before waiters with a lower one; 0 by default.")
    ] = None,
    group_namespace: options.GroupNamespace = None,
    timeout: Annotated[
        str | None, typer.Option(metavar="DURATION", help="Give up after waiting this long; 0 for no limit.")
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Name the lock. The name must be unused.")
    ] = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Hold groups while a command runs, or until unlock.

    With a command, it exits with that command's code. Without one, it prints the lock's name once it holds. It exits 3
    if it never got its groups, or was canceled. Each option counts for all the groups.

    \b
    Examples:
      onelane lock prod-db -- terraform apply
      onelane lock prod-db --reason "reindex" --for 2h
      onelane lock model-a gpus --weight 2 -- python train.py
    """
    from onelane.cli import locking

    command: list[str] | None = ctx.meta.get(_COMMAND)
    if command is not None and not command:
        raise CommandError("no command follows --; for a lock by hand, leave out the --")
    if command and hold_for is not None:
        raise CommandError("--for is for a lock without a command; a command holds the group until it has ended")
    if hold_for is not None and not seconds_in(hold_for, "--for"):
        raise CommandError("--for must be above 0; without it, the lock holds until it is unlocked")
    request = LockRequest(
        groups=tuple(groups),
        reason=reason,
        queue=queue,
        cancel_in_progress=cancel_in_progress,
        weight=weight,
        priority=priority,
        group_namespace=group_namespace,
        name=name,
        timeout=None if timeout is None else seconds_in(timeout, "--timeout") or None,
        by_hand=command is None,
        hold_for=f"{hold_for}s" if hold_for and hold_for.isdigit() else hold_for,
    )
    try:
        request.check()
    except InvalidSpec as error:
        flag = "GROUP" if error.field == "group" else f"--{error.field.replace('_', '-')}"
        raise CommandError(f"{flag}: {error.cause}") from None
    if command and not shutil.which(command[0]):
        is_there = os.sep in command[0] and os.path.exists(command[0])
        terminal.complain(f"{command[0][:200]!r}: {'cannot be executed' if is_there else 'command not found'}")
        raise typer.Exit(locking.CANNOT_EXECUTE if is_there else locking.NOT_FOUND)
    target = Target(namespace, context, kubeconfig)
    raise typer.Exit(target.run(lambda space: locking.hold(space, target, request, command)))
