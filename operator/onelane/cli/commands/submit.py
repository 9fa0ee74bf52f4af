"""`onelane submit`."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from onelane.api.fields import has_surrogate
from onelane.api.objects import Body
from onelane.cli import options, terminal
from onelane.cli.target import Target
from onelane.errors import CommandError

_Repeated = list[str] | None


def _repeatable(metavar: str, text: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=f"{text} Repeatable.")


def submit(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The file, or - for standard input.")],
    inputs: Annotated[_Repeated, _repeatable("NAME=VALUE", "Set an input.", "--input", "-i")] = None,
    github: Annotated[_Repeated, _repeatable("KEY=VALUE", "Set github.KEY; dots nest.", "--github")] = None,
    variables: Annotated[_Repeated, _repeatable("NAME=VALUE", "Set vars.NAME.", "--var")] = None,
    secrets: Annotated[
        _Repeated, _repeatable("NAME=SECRET/KEY", "Take secrets.NAME from a Secret.", "--secret")
    ] = None,
    ignored: Annotated[_Repeated, _repeatable("KEY", "Leave out a key that is refused.", "--ignore")] = None,
    image: Annotated[str | None, typer.Option(metavar="IMAGE", help="The image of the steps that name none.")] = None,
    name: options.NewName = None,
    wait: options.Wait = False,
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
    from onelane.importers.draft import Flags
    from onelane.importers.source import read_bytes

    if wait and dry_run:
        raise CommandError("--dry-run makes no run for --wait to wait for; drop one of the two")
    flags = Flags(
        inputs=_pairs(inputs, "-i"),
        github=_pairs(github, "--github"),
        variables=_pairs(variables, "--var"),
        secrets=_pairs(secrets, "--secret"),
        image=image,
        ignored={key for keys in ignored or () for key in keys.split(",")},
    )
    if dry_run:
        flags = replace(flags, judge_job=_judge_job)
    bodies, namespace, notes = prepare(read_bytes(file), file, flags, name=name, namespace=namespace, for_git=dry_run)
    target = Target(namespace, context, kubeconfig)
    for note in notes:
        terminal.note(note)

    if not dry_run:
        raise typer.Exit(target.run(lambda space: start(space, bodies, output, wait=wait)))
    for body in bodies:
        body["metadata"] |= {"namespace": target.namespace} if target.namespace else {}
        print_run(body, output or "yaml", is_first=body is bodies[0])


def _judge_job(manifest: Body) -> str | None:
    # The client's models are slow to load, and only a run with templates needs them.
    from onelane.kube.job_schema import complaint_about

    return complaint_about(manifest)


def _pairs(given: _Repeated, flag: str) -> dict[str, str]:
    pairs = {}
    for text in given or ():
        key, equals, value = text.partition("=")
        if not (key and equals):
            # What follows --secret may be the secret itself by mistake.
            raise CommandError(f"{flag} takes NAME=VALUE" + ("" if flag == "--secret" else f", not {text[:80]!r}"))
        if has_surrogate(text):
            raise CommandError(f"{flag} {key}: this is not text in your locale's encoding; use a UTF-8 locale")
        pairs[key] = value
    return pairs
