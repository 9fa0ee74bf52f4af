"""`onelane cancel`."""

from typing import Annotated

import typer

from onelane.api.objects import Run
from onelane.api.status import CancelMode
from onelane.cli import options, terminal
from onelane.cli.target import Target
from onelane.client.find import find_run
from onelane.client.states import state_of
from onelane.kube.namespace import Namespace

_WHAT_FOLLOWS = {
    CancelMode.GRACEFUL: "its steps get SIGTERM, and then its clean-up jobs run",
    CancelMode.FORCE: "its steps get SIGTERM, and no clean-up job runs",
    CancelMode.ABANDON: "its steps get SIGTERM, and a pod that outlasts its grace period is given up",
}


def cancel(
    name: options.RunName,
    force: Annotated[bool, typer.Option("--force", help="Run no clean-up jobs.")] = False,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="Also give up a pod that outlasts its grace period. For a lost node.")
    ] = False,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Cancel a run. This cannot be taken back.

    \b
    Example:
      onelane cancel train-model-x7k2p4b --force
    """
    wanted = CancelMode.ABANDON if abandon else CancelMode.FORCE if force else CancelMode.GRACEFUL

    async def annotate(space: Namespace) -> None:
        run = Run.read(await find_run(space, name))
        if run.status.final:
            terminal.say(f"{run.name} has already ended: {state_of(run.status)}.")
            return
        # A harsher cancel that the operator has not seen yet must not be overwritten.
        mode = max(filter(None, [wanted, run.cancel, run.status.cancel]), key=list(CancelMode).index)
        await space.cancel_run(run, mode)
        outlook = f": {_WHAT_FOLLOWS[mode]}" if run.status.has_made_pods else ""
        terminal.say(f"Canceling {run.name}{outlook}.")

    Target(namespace, context, kubeconfig).run(annotate)
