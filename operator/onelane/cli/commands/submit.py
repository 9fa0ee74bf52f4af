"""`onelane submit`."""

from dataclasses import replace
from typing import Annotated

import typer

from onelane.api.objects import Body
from onelane.cli import options, terminal
from onelane.cli.options import Repeated, pairs, repeatable
from onelane.cli.target import Target
from onelane.errors import CommandError


def submit(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The file, or - for standard input.")],
    inputs: Annotated[Repeated, repeatable("NAME=VALUE", "Set an input.", "--input", "-i")] = None,
    github: Annotated[Repeated, repeatable("KEY=VALUE", "Set github.KEY; dots nest.", "--github")] = None,
    variables: Annotated[Repeated, repeatable("NAME=VALUE", "Set vars.NAME.", "--var")] = None,
    secrets: Annotated[Repeated, repeatable("NAME=SECRET/KEY", "Take secrets.NAME from a Secret.", "--secret")] = None,
    ignored: Annotated[Repeated, repeatable("KEY", "Leave out a key that is refused.", "--ignore")] = None,
    image: Annotated[str | None, typer.Option(metavar="IMAGE", help="The image of the steps that name none.")] = None,
    shell: Annotated[str | None, typer.Option(metavar="SHELL", help="The shell of the steps that name none.")] = None,
    in_workspace: Annotated[bool, typer.Option("--in-workspace", help="Start steps in the folder they share.")] = False,
    runners: Annotated[Repeated, repeatable("NAME=FILE", "Give a runner the templates in a file.", "--runner")] = None,
    labels: Annotated[Repeated, repeatable("KEY=VALUE", "Label the run.", "--label")] = None,
    name: options.NewName = None,
    wait: options.Wait = False,
    timeout: options.WaitTimeout = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the run instead. Needs no cluster.")] = False,
    output: options.RunOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Make a run from a workflow file or a WorkflowRun.

    A workflow file is one of H2O Workflows or of GitHub Actions.

    \b
    Examples:
      onelane submit train.yaml -i model_type=xgboost --image python:3.12 --wait
      onelane submit .github/workflows/ship.yml --github ref=refs/heads/main --dry-run > run.yaml
    """
    from onelane.cli.starting import print_run, start
    from onelane.client.submission import prepare
    from onelane.importers.flags import Flags
    from onelane.importers.runners import runner_files
    from onelane.importers.source import read_bytes, read_runners

    if wait and dry_run:
        raise CommandError("--dry-run makes no run for --wait to wait for; drop one of the two")
    seconds = options.seconds_to_wait(timeout, wait=wait)
    flags = Flags(
        inputs=pairs(inputs, "-i"),
        github=pairs(github, "--github"),
        variables=pairs(variables, "--var"),
        secrets=pairs(secrets, "--secret"),
        image=image,
        shell=shell,
        in_workspace=in_workspace,
        runners=read_runners(runner_files(runners or ())),
        ignored={key for keys in ignored or () for key in keys.split(",")},
    )
    if dry_run:
        flags = replace(flags, judge_job=_judge_job)
    bodies, namespace, notes = prepare(
        read_bytes(file), file, flags, name=name, namespace=namespace, labels=pairs(labels, "--label"), for_git=dry_run
    )
    target = Target(namespace, context, kubeconfig)
    for note in notes:
        terminal.note(note)

    if not dry_run:
        raise typer.Exit(target.run(lambda space: start(space, bodies, output, wait=wait, seconds=seconds)))
    for body in bodies:
        body["metadata"] |= {"namespace": target.namespace} if target.namespace else {}
        print_run(body, output or "yaml", is_first=body is bodies[0])


def _judge_job(manifest: Body) -> str | None:
    # The client's models are slow to load, and only a run with templates needs them.
    from onelane.kube.job_schema import complaint_about

    return complaint_about(manifest)
