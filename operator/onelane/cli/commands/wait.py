"""`onelane wait`."""

import typer

from onelane.cli import options, terminal
from onelane.cli.target import Target
from onelane.client.selection import Failures, Selection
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
        bodies = await selection.find(space, failures := Failures())
        failures.raise_any()
        outcomes = await following.wait_for(space, bodies, seconds)
        terminal.say(following.tally(outcomes))
        return following.exit_code(outcomes)

    raise typer.Exit(Target(namespace, context, kubeconfig).run(follow))
