"""The arguments and options that several commands share."""

from typing import Annotated, Literal

import typer

from onelane.cli.completion import group_names, run_names

DataFormat = Literal["json", "yaml"]
RunFormat = Literal["json", "yaml", "name"]

RunName = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.", autocompletion=run_names)]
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
