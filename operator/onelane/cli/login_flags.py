"""kubectl's flags for impersonation and timeouts, declared once for every command that reaches a cluster."""

import functools
import inspect
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Annotated, Any

import typer

from onelane.api.fields import parse_duration
from onelane.kube.overrides import NO_OVERRIDES, Overrides

AsUser = Annotated[str | None, typer.Option("--as", metavar="USER", help="Act as this user or service account.")]
AsGroups = Annotated[
    list[str] | None, typer.Option("--as-group", metavar="GROUP", help="Act as a member of this group. Repeatable.")
]
AsUid = Annotated[str | None, typer.Option("--as-uid", metavar="UID", help="Act as the user with this UID.")]
RequestTimeout = Annotated[
    str | None,
    typer.Option("--request-timeout", metavar="DURATION", help="Limit each request; 0 for no limit. Default: 30s."),
]

_current = ContextVar("overrides", default=NO_OVERRIDES)


def _read(
    as_user: AsUser = None, as_groups: AsGroups = None, as_uid: AsUid = None, request_timeout: RequestTimeout = None
) -> Overrides:
    return Overrides(
        as_user=as_user or "",
        as_groups=tuple(as_groups or ()),
        as_uid=as_uid or "",
        request_timeout=seconds_in(request_timeout, "--request-timeout") if request_timeout else None,
    )


_FLAGS = inspect.signature(_read).parameters


def seconds_in(text: str, flag: str) -> float:
    try:
        return parse_duration(f"{text}s" if text.isdigit() else text).total_seconds()
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint=flag) from None


def overrides_in(params: Mapping[str, Any]) -> Overrides:
    return _read(**{name: params.get(name) for name in _FLAGS})


def current() -> Overrides:
    """Those of the command that is running."""
    return _current.get()


def added_to(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def with_flags(**params: Any) -> None:
        token = _current.set(overrides_in(params))
        try:
            command(**{name: value for name, value in params.items() if name not in _FLAGS})
        finally:
            _current.reset(token)

    # Typer reads a command's flags from its signature.
    own = inspect.signature(command)
    vars(with_flags)["__signature__"] = own.replace(parameters=[*own.parameters.values(), *_FLAGS.values()])
    return with_flags
