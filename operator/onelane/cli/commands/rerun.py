"""`onelane rerun`."""

import typer

from onelane.cli import options
from onelane.cli.target import Target
from onelane.client.find import find_run
from onelane.client.new_runs import copy_of
from onelane.errors import CommandError
from onelane.kube.namespace import Namespace


def rerun(
    original: options.RunName,
    name: options.NewName = None,
    wait: options.Wait = False,
    output: options.RunOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Make a new run with the spec of an earlier one.

    The new run joins its groups as the newest, so it can supersede or cancel others.

    \b
    Example:
      onelane rerun train-model-x7k2p4b --wait
    """
    from onelane.cli.starting import start

    async def copy(space: Namespace) -> int:
        body = await find_run(space, original)
        if name == body["metadata"]["name"]:
            raise CommandError("--name must differ from the name of the run that is repeated")
        return await start(space, [copy_of(body, name)], output, wait=wait)

    raise typer.Exit(Target(namespace, context, kubeconfig).run(copy))
