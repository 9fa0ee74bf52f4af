"""The program: its commands, the flags that may stand before them, and how an error is told."""

import os
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from onelane.cli import login_flags, options, terminal
from onelane.cli.garbage import seldom_collected
from onelane.errors import CommandError
from onelane.kube.errors import ApiError

# Each is a function of that name, in a module of that name.
COMMANDS = (
    *("submit", "lock", "unlock", "lint", "why", "logs", "wait", "cancel", "rerun"),
    *("pause", "resume", "promote", "timeline", "operator"),
)


class _LoadedOnDemand(TyperGroup):
    """No command pays for the imports of the others."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A misspelled name is compared with those that are loaded.
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            if name not in self.commands:
                self.add_command(_load(name))
        return self.commands.get(cmd_name)


def _load(name: str) -> Any:
    with seldom_collected():
        module = import_module(f"onelane.cli.commands.{name}")
    command, alone = getattr(module, name), typer.Typer(add_completion=False, rich_markup_mode=None)
    register = alone.command(cls=module.WithCommand if name == "lock" else None)
    register(command if name == "lint" else login_flags.added_to(command))
    return typer.main.get_command(alone)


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
    return typer.Typer(
        cls=_LoadedOnDemand,
        callback=login_flags.added_to(onelane),
        no_args_is_help=True,
        # kubectl completes its plugins itself, through complete_for_kubectl.
        add_completion=not as_plugin,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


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
