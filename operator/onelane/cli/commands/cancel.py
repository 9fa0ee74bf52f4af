"""`onelane cancel`."""

from typing import Annotated

import typer

from onelane.api.objects import Run
from onelane.api.status import CancelMode
from onelane.cli import options, terminal
from onelane.cli.reports import outlook
from onelane.cli.target import Target
from onelane.client.abandon import abandon_guest
from onelane.client.find import find_run
from onelane.client.runs import cancel_run
from onelane.client.states import state_of
from onelane.errors import CommandError
from onelane.kube.namespace import Namespace

_ABANDON = "Also give up a pod that outlasts its grace period, or a silent lock. For a lost node or client."
_GROUP = "With --abandon: RUN is a guest that holds this group of your namespace, which you may edit."
_FROM = "With --group: the guest's namespace."


def cancel(
    name: options.RunName,
    force: Annotated[bool, typer.Option("--force", help="Run no clean-up jobs.")] = False,
    abandon: Annotated[bool, typer.Option("--abandon", help=_ABANDON)] = False,
    group: Annotated[str | None, typer.Option("--group", metavar="GROUP", help=_GROUP)] = None,
    guest: Annotated[str | None, typer.Option("--from", metavar="NAMESPACE", help=_FROM)] = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Cancel a run or a lock, or fail a Job. This cannot be taken back.

    \b
    Examples:
      onelane cancel train-model-x7k2p4b --force
      onelane cancel job/migrate
      onelane cancel backup --abandon --group db --from team-a -n shared
    """
    if group is not None and not abandon:
        raise CommandError("--group needs --abandon; to cancel a guest in the usual way, pass its namespace as -n")
    if guest is not None and group is None:
        raise CommandError("--from needs --group; without that, -n is the run's namespace")
    wanted = CancelMode.ABANDON if abandon else CancelMode.FORCE if force else CancelMode.GRACEFUL

    async def annotate(space: Namespace) -> str:
        if group is not None:
            holder = await abandon_guest(space, group, name, guest)
            follows = outlook.after_abandoning_guest(holder.kind)
            return f"Abandoning {holder.run} of the namespace {holder.namespace}: {follows}."
        run = Run.read(await find_run(space, name))
        if (mode := await cancel_run(space, run, wanted)) is None:
            return f"{run.name} has already ended: {state_of(run.status)}."
        return ": ".join(filter(None, [f"Canceling {run.name}", outlook.after_cancel(run, mode)])) + "."

    terminal.say(Target(namespace, context, kubeconfig).run(annotate))
