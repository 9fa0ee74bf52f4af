"""`onelane wait`."""

import typer

from onelane.api.objects import Body
from onelane.cli import options, terminal
from onelane.cli.target import Target
from onelane.client import hints
from onelane.client.references import RunOrJob
from onelane.client.selection import Failures, Selection
from onelane.errors import CommandError
from onelane.kube.namespace import Namespace


def wait(
    references: options.RunNames = None,
    selectors: options.Selectors = None,
    timeout: options.WaitTimeout = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Wait for runs, Jobs or locks to end.

    It exits 0 if all succeeded, 1 if any failed, else 3 if any was canceled, and 4 if the time is up first.

    \b
    Examples:
      onelane wait train-model-x7k2p4b job/migrate
      onelane wait -l sweep=lr --timeout 2h
    """
    from onelane.cli import following

    selection, seconds = Selection(references or (), selectors or ()), options.seconds_to_wait(timeout, wait=True)

    async def follow(space: Namespace) -> int:
        subjects = await selection.find(space, failures := Failures(), "wait")
        failures.raise_any()
        bodies = _whole_runs(subjects)
        outcomes = await following.wait_for(space.beside(bodies[0]["metadata"]["namespace"]), bodies, seconds)
        terminal.say(following.tally(outcomes))
        return following.exit_code(outcomes)

    raise typer.Exit(Target(namespace, context, kubeconfig).run(follow))


def _whole_runs(subjects: list[RunOrJob]) -> list[Body]:
    """Each once."""
    bodies = list({each.body["metadata"]["uid"]: each.body for each in subjects}.values())
    home, *others = sorted({body["metadata"]["namespace"] for body in bodies})
    if others:
        raise CommandError(f"wait takes runs of one namespace, and these are of {', '.join([home, *others])}")
    if job := next((each.job for each in subjects if each.job), None):
        instead = hints.onelane("wait", *(body["metadata"]["name"] for body in bodies), namespace=home)
        raise CommandError(f"wait takes whole runs, and {job} is a job; to wait for all of its run: {instead}")
    return bodies
