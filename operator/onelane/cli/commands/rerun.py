"""`onelane rerun`."""

from dataclasses import replace
from typing import Annotated

import typer

from onelane.api.objects import Run
from onelane.cli import options
from onelane.cli.reports.why import repeats
from onelane.cli.reports.why.gathering import gather_for_repeat
from onelane.cli.target import Target
from onelane.client import hints
from onelane.client.find import find_run
from onelane.client.new_runs import copy_of
from onelane.errors import CommandError
from onelane.kube.namespace import Namespace


def rerun(
    original: options.RunName,
    failed: Annotated[bool, typer.Option("--failed", help="Keep the results of the jobs that succeeded.")] = False,
    inputs: Annotated[options.Repeated, options.repeatable("NAME=VALUE", "Change an input.", "--input", "-i")] = None,
    name: options.NewName = None,
    wait: options.Wait = False,
    timeout: options.WaitTimeout = None,
    output: options.RunOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Make a new run with the spec of an earlier one.

    The new run joins its groups as the newest, so it can supersede or cancel others. A note says whom.

    \b
    Examples:
      onelane rerun train-model-x7k2p4b -i epochs=20 --wait
      onelane rerun sweep-4kq8zwn --failed
    """
    from onelane.cli.starting import start
    from onelane.client.reruns import spec_for_failed, spec_with_inputs

    seconds = options.seconds_to_wait(timeout, wait=wait)
    changes = options.pairs(inputs, "-i")
    if failed and changes:
        raise CommandError("--failed keeps results that came from the old inputs, so it takes no -i; drop one of them")

    async def copy(space: Namespace) -> int:
        body = await find_run(space, original)
        if name == body["metadata"]["name"]:
            raise CommandError("--name must differ from the name of the run that is repeated")
        new = copy_of(body, name)
        if failed:
            new["spec"] = spec_for_failed(Run.read(body))
        elif changes:
            new["spec"] = spec_with_inputs(Run.read(body), new["spec"], changes)
        repeated = replace(Run.read(body), spec=new["spec"])
        cost = await _cost_of(space, repeated, new["metadata"]["name"], only_failed=failed)
        return await start(space, [new], output, wait=wait, seconds=seconds, warning=cost)

    raise typer.Exit(Target(namespace, context, kubeconfig).run(copy))


async def _cost_of(space: Namespace, repeated: Run, new_name: str, *, only_failed: bool) -> str:
    others, scene = await gather_for_repeat(space, repeated)
    costs = repeats.costs(repeated, others, scene, only_failed=only_failed)
    if costs.displacing:
        return f"{costs.told(new_name, 'will')} That cannot be taken back."
    return f"{costs.told(new_name, 'will')} To stop it: {hints.onelane('cancel', new_name)}" if costs.beside else ""
