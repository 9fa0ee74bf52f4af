"""The program: its commands, the flags that may stand before them, and how an error is told."""

import os
from typing import Annotated

import typer

from onelane.cli import login_flags, options, terminal
from onelane.cli.commands.cancel import cancel
from onelane.cli.commands.lint import lint
from onelane.cli.commands.lock import WithCommand, lock
from onelane.cli.commands.logs import logs
from onelane.cli.commands.operator import operator
from onelane.cli.commands.pause import pause
from onelane.cli.commands.promote import promote
from onelane.cli.commands.rerun import rerun
from onelane.cli.commands.resume import resume
from onelane.cli.commands.submit import submit
from onelane.cli.commands.timeline import timeline
from onelane.cli.commands.unlock import unlock
from onelane.cli.commands.wait import wait
from onelane.cli.commands.why import why
from onelane.errors import CommandError
from onelane.kube.errors import ApiError

COMMANDS = (submit, lock, unlock, lint, why, logs, wait, cancel, rerun, pause, resume, promote, timeline, operator)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"onelane {version('onelane')}")
        raise typer.Exit


def onelane(
    ctx: typer.Context,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    """Concurrency groups for Kubernetes Jobs.

    \b
    Examples:
      onelane lock prod-db -- terraform apply
      onelane submit train.yaml -i model_type=xgboost --image python:3.12 --wait
    """
    # As with kubectl, these flags may also stand before the command.
    namespaces = [namespace] if namespace and ctx.invoked_subcommand == "operator" else namespace
    given = ctx.params | {"namespace": namespaces}
    ctx.default_map = {str(ctx.invoked_subcommand): {flag: value for flag, value in given.items() if value}}


def build_app(*, as_plugin: bool = False) -> typer.Typer:
    app = typer.Typer(
        callback=login_flags.added_to(onelane),
        no_args_is_help=True,
        # kubectl completes its plugins itself, through complete_for_kubectl.
        add_completion=not as_plugin,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for command in COMMANDS:
        register = app.command(cls=WithCommand if command is lock else None)
        register(command if command is lint else login_flags.added_to(command))
    return app


def run(*, as_plugin: bool) -> None:
    """Returns only after an error."""
    try:
        build_app(as_plugin=as_plugin)(prog_name="kubectl onelane" if as_plugin else "onelane")
    except CommandError as error:
        terminal.complain(*error.args)
    except (ApiError, OSError) as error:
        terminal.complain(error)
    except Exception as error:
        if os.environ.get("ONELANE_TRACEBACK"):
            raise
        terminal.complain(f"a fault in Onelane: {type(error).__name__}: {error} (ONELANE_TRACEBACK=1 shows where)")
