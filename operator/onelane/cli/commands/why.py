"""`onelane why`."""

from dataclasses import replace

from rich.text import Text

from onelane.api.objects import Run
from onelane.cli import options, terminal
from onelane.cli.reports import attempts, stand_ins, why_data
from onelane.cli.reports.advice import next_step
from onelane.cli.reports.gathering import gather
from onelane.cli.reports.why import Explanation, explain
from onelane.cli.target import Target
from onelane.client.find import find_run
from onelane.kube.namespace import Namespace


def why(
    name: options.RunName,
    output: options.DataOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Say why a run, Job or lock waits or ended, and what to do next.

    \b
    Examples:
      onelane why train-model-x7k2p4b
      onelane why job/migrate
    """
    target = Target(namespace, context, kubeconfig)

    async def answer(space: Namespace) -> None:
        def flags_for(other: str) -> str:
            return (target if other == space.name else replace(target, namespace=other)).flags

        facts = await gather(space, run := Run.read(await find_run(space, name)))
        explanation, advice = explain(facts), next_step(facts, flags_for)
        if output is None:
            _print(explanation, advice)
            return
        from onelane.cli.data import print_data

        state = run.status.model_dump(mode="json", by_alias=True, include={"phase", "reason", "canceled_by"})
        identity = {"run": run.name, "namespace": run.namespace, "kind": str(run.kind), "about": stand_ins.about(run)}
        earlier = [each.to_json() for each in attempts.earlier(run.status.jobs)]
        more = {"next": advice, "groups": why_data.groups_of(facts), "earlierAttempts": earlier}
        promotion = run.status.promotion.to_json() if run.status.promotion else None
        notes = {"promotion": promotion, "cancels": why_data.cancels_of(facts)}
        print_data({**identity, **state, **explanation.to_json(), **more, **notes}, output)

    target.run(answer)


def _print(explanation: Explanation, advice: str) -> None:
    paragraphs = [Text("\n").join(map(terminal.plain, sentences)) for sentences in explanation.paragraphs]
    ending = Text.assemble(("Next: ", "bold"), terminal.plain(advice))
    terminal.console().print(Text("\n\n").join([terminal.plain(explanation.headline, "bold"), *paragraphs, ending]))
