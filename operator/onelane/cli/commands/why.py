"""`onelane why`."""

import asyncio
from datetime import UTC, datetime

from rich.text import Text

from onelane.api.objects import Run
from onelane.cli import options, terminal
from onelane.cli.reports.advice import next_step
from onelane.cli.reports.standing import runs_involved, standings_of
from onelane.cli.reports.why import Explanation, explain
from onelane.cli.target import Target
from onelane.client.find import find_run
from onelane.kube.namespace import Namespace
from onelane.workload.result import is_unconfirmed


def why(
    name: options.RunName,
    output: options.DataOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Say why a run waits or ended, and what to do next.

    \b
    Example:
      onelane why train-model-x7k2p4b
    """
    target = Target(namespace, context, kubeconfig)

    async def answer(space: Namespace) -> None:
        run = Run.read(await find_run(space, name))
        standings = standings_of(run, await space.groups())
        bodies = await asyncio.gather(*map(space.get_run, runs_involved(standings)))
        others = {other.name: other for other in map(Run.read, filter(None, bodies))}
        now, involved = datetime.now(UTC), [run, *others.values()]
        stranded = [each.name for each in involved if any(is_unconfirmed(p, now) for p in await space.live_pods(each))]
        explanation = explain(run, standings, others, now)
        advice = next_step(run, standings, others, stranded, target.flags)
        if output is None:
            _print(explanation, advice)
            return
        from onelane.cli.data import print_data

        state = run.status.model_dump(mode="json", by_alias=True, include={"phase", "reason", "canceled_by"})
        groups = [standing.to_json() for standing in standings]
        print_data({"run": run.name, **state, **explanation.to_json(), "next": advice, "groups": groups}, output)

    target.run(answer)


def _print(explanation: Explanation, advice: str) -> None:
    paragraphs = [Text("\n").join(map(terminal.plain, sentences)) for sentences in explanation.paragraphs]
    ending = Text.assemble(("Next: ", "bold"), terminal.plain(advice))
    terminal.console().print(Text("\n\n").join([terminal.plain(explanation.headline, "bold"), *paragraphs, ending]))
