"""The arguments and options that several commands share."""

from typing import Annotated, Any, Literal

import typer

from onelane.api.fields import has_surrogate
from onelane.cli.completion import group_names, run_names
from onelane.cli.login_flags import seconds_in
from onelane.errors import CommandError

DataFormat = Literal["json", "yaml"]
RunFormat = Literal["json", "yaml", "name"]
Repeated = list[str] | None

RunName = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.", autocompletion=run_names)]
RunNames = Annotated[
    Repeated, typer.Argument(metavar="RUN...", help="The runs' names.", autocompletion=run_names, show_default=False)
]
Selectors = Annotated[
    Repeated, typer.Option("--selector", "-l", metavar="SELECTOR", help="The runs with these labels, as in kubectl.")
]
GROUP_OR_PATTERN = "The group's name, a pattern, or the name of a ConcurrencyGroup."
GroupName = Annotated[
    str | None, typer.Argument(metavar="GROUP", help="Show only this group.", autocompletion=group_names)
]

NamespaceOption = Annotated[
    str | None, typer.Option("--namespace", "-n", metavar="NAME", help="The namespace. Default: the context's.")
]
ContextOption = Annotated[str | None, typer.Option("--context", metavar="NAME", help="The kubeconfig's context.")]
KubeconfigOption = Annotated[
    str | None, typer.Option("--kubeconfig", metavar="FILE", help="The kubeconfig. Default: as kubectl, or the pod's.")
]
GroupNamespace = Annotated[
    str | None, typer.Option(metavar="NAME", help="The namespace that the group lives in, if it is another.")
]

DataOutput = Annotated[DataFormat | None, typer.Option("--output", "-o", help="Print data instead of text.")]
RunOutput = Annotated[RunFormat | None, typer.Option("--output", "-o", help="Print the run, or just its name.")]
NewName = Annotated[
    str | None, typer.Option(metavar="NAME", help="Name the run. Repeating the command then makes no second one.")
]
Wait = Annotated[
    bool, typer.Option("--wait", help="Wait for the end, and exit 0 for succeeded, 1 for failed, 3 for canceled.")
]
WaitTimeout = Annotated[
    str | None,
    typer.Option("--timeout", metavar="DURATION", help="Stop waiting after this long, exit 4 and cancel nothing."),
]
Reason = Annotated[str | None, typer.Option("--reason", metavar="TEXT", help="Why. It is recorded with your name.")]


def seconds_to_wait(timeout: str | None, *, wait: bool) -> float | None:
    if timeout is not None and not wait:
        raise CommandError("--timeout limits how long --wait waits, so it needs --wait")
    return None if timeout is None else seconds_in(timeout, "--timeout") or None


def repeatable(metavar: str, text: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=f"{text} Repeatable.")


def pairs(given: Repeated, flag: str) -> dict[str, str]:
    values = {}
    for text in given or ():
        key, equals, value = text.partition("=")
        if not (key and equals):
            # What follows --secret may be the secret itself by mistake.
            raise CommandError(f"{flag} takes NAME=VALUE" + ("" if flag == "--secret" else f", not {text[:80]!r}"))
        if has_surrogate(text):
            raise CommandError(f"{flag} {key}: this is not text in your locale's encoding; use a UTF-8 locale")
        values[key] = value
    return values
