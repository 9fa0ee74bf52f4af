"""`onelane logs`."""

import json
import sys
from typing import Annotated, Literal

import typer

from onelane.api.fields import printable
from onelane.cli import completion, options, terminal
from onelane.cli.target import Target
from onelane.cli.watchdog import watching_the_operator
from onelane.client.find_groups import Group
from onelane.client.group_members import find_only_holder
from onelane.client.job_choice import choose
from onelane.client.log_output import Output, Source
from onelane.client.logs import MAX_TAIL, LogReader
from onelane.client.references import find_subject
from onelane.kube.namespace import Namespace

_RUN = "The run's name, RUN/JOB, or a group that has one holder."


def logs(
    name: Annotated[str, typer.Argument(metavar="RUN", help=_RUN, autocompletion=completion.run_or_job_names)],
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing until the run has ended.")] = False,
    job: Annotated[
        str | None,
        typer.Option(
            metavar="ID", autocompletion=completion.job_names, help="Only this job, or this leg, as in 'test[0]'."
        ),
    ] = None,
    tail: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=MAX_TAIL, help="Only the last N lines of each step.")
    ] = None,
    output: Annotated[Literal["json"] | None, typer.Option("--output", "-o", help="One object for each line.")] = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Print the logs of every job and step of a run, or of every pod and container of a Job.

    A job with retries shows each attempt. For a pod that was deleted, it prints the end that Onelane has saved.

    \b
    Examples:
      onelane logs train-model-x7k2p4b -f
      onelane logs train-model-x7k2p4b/train --tail 20
      onelane logs job/migrate
    """
    screen = terminal.console()
    colored = screen.is_terminal and screen.color_system is not None

    async def write(source: Source, time: str, line: str, is_partial: bool) -> None:
        if output:
            marks = {"attempt": source.attempt, "saved": source.saved, "partial": is_partial}
            fields = {"job": source.job, "step": source.step, "time": time, "line": line}
            print(json.dumps(fields | {name: value for name, value in marks.items() if value}), flush=follow)
            return
        label = printable(f"[{source.job}/{source.step}]")
        label = typer.style(label, fg="cyan") if colored else label
        # A progress bar rewrites its line with carriage returns, which would erase the label.
        for part in line.strip("\r").split("\r"):
            print(label, terminal.log_text(part, colored=colored), flush=follow)

    def note(text: str) -> None:
        # Where both go to one file, a note must stand between the lines that it is about.
        sys.stdout.flush()
        terminal.note(text)

    async def read(space: Namespace) -> None:
        subject = await find_subject(space, name)
        if isinstance(subject, Group):
            group = subject
            subject, holder = await find_only_holder(space, group, name)
            note(f"{group} is held by {holder}, so these are its logs")
        ((run, jobs),) = choose([subject], [job] if job else [])
        reader = LogReader(space.beside(run.namespace), Output(write, note), next(iter(jobs), None), tail)
        async with watching_the_operator(space, lambda: [run.key] if follow else []):
            await (reader.follow if follow else reader.read)(subject.body)

    Target(namespace, context, kubeconfig).run(read)
