"""`onelane logs`."""

import json
from typing import Annotated, Literal

import typer

from onelane.api.fields import printable
from onelane.cli import options, terminal
from onelane.cli.target import Target
from onelane.client.find import find_run
from onelane.client.logs import LogReader
from onelane.kube.namespace import Namespace


def logs(
    name: options.RunName,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing until the run has ended.")] = False,
    job: Annotated[str | None, typer.Option(metavar="ID", help="Only this job, or this leg, as in 'test[0]'.")] = None,
    output: Annotated[Literal["json"] | None, typer.Option("--output", "-o", help="One object for each line.")] = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Print the logs of every job and step of a run, or of every pod and container of a Job.

    The logs of a deleted pod are gone, and a canceled job's pod is deleted.

    \b
    Examples:
      onelane logs train-model-x7k2p4b -f
      onelane logs job/migrate
    """
    screen = terminal.console()
    colored = screen.is_terminal and screen.color_system is not None

    def write(job: str, step: str, time: str, line: str) -> None:
        if output:
            print(json.dumps({"job": job, "step": step, "time": time, "line": line}), flush=follow)
            return
        label = printable(f"[{job}/{step}]")
        label = typer.style(label, fg="cyan") if colored else label
        # A progress bar rewrites its line with carriage returns, which would erase the label.
        for part in line.strip("\r").split("\r"):
            print(label, terminal.log_text(part, colored=colored), flush=follow)

    async def read(space: Namespace) -> None:
        reader = LogReader(space, write, terminal.note, job)
        await (reader.follow if follow else reader.read)(await find_run(space, name))

    Target(namespace, context, kubeconfig).run(read)
