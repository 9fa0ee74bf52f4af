"""`onelane why`."""

from typing import Annotated

import typer
from rich.text import Text

from onelane.api.fields import Json
from onelane.cli import options, terminal
from onelane.cli.completion import run_or_job_names
from onelane.cli.reports.why import data, group_story
from onelane.cli.reports.why.advice import next_step, step_for
from onelane.cli.reports.why.causes import cause_in_group, first_cause
from onelane.cli.reports.why.gathering import gather, gather_group
from onelane.cli.reports.why.run_story import Explanation, explain
from onelane.cli.reports.why.steps import Step
from onelane.cli.target import Target
from onelane.client.find_groups import Group
from onelane.client.references import RunOrJob, find_subject
from onelane.kube.namespace import Namespace

_NAME = "A run, RUN/JOB, job/NAME, or a group."
_Answer = tuple[Explanation, Step, dict[str, Json]]


def why(
    name: Annotated[str, typer.Argument(metavar="NAME", help=_NAME, autocompletion=run_or_job_names)],
    output: options.DataOutput = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Say why a run, job, Job or lock waits or ended, or who holds a group, and what to do next.

    \b
    Examples:
      onelane why train-model-x7k2p4b
      onelane why 'sweep-4kq8zwn/fit[3]'
      onelane why job/migrate
      onelane why production
    """

    async def answer(space: Namespace) -> _Answer:
        subject = await find_subject(space, name)
        if isinstance(subject, Group):
            return await _about_group(space.beside(subject.name.namespace), subject)
        return await _about_run(space.beside(subject.body["metadata"]["namespace"]), subject)

    explanation, step, fields = Target(namespace, context, kubeconfig).run(answer)
    if output is None:
        _print(explanation, step)
        return
    from onelane.cli.data import print_data

    print_data({**fields, **explanation.to_json(), "next": str(step), "command": step.command}, output)


async def _about_run(space: Namespace, subject: RunOrJob) -> _Answer:
    facts = await gather(space, subject.body, subject.job)
    return explain(facts), next_step(facts), data.of_run(facts, first_cause(facts))


async def _about_group(space: Namespace, group: Group) -> _Answer:
    scene = await gather_group(space, group.name)
    view = scene.directory.view(group.name)
    cause = cause_in_group(view, scene)
    tell = group_story.explain_pattern if group.is_pattern else group_story.explain_group
    return tell(view, scene), step_for(cause, scene), data.of_group(view, cause, scene)


def _print(explanation: Explanation, step: Step) -> None:
    paragraphs = [Text("\n").join(map(terminal.plain, sentences)) for sentences in explanation.paragraphs]
    ending = Text.assemble(("Next: ", "bold"), terminal.plain(str(step)))
    terminal.console().print(Text("\n\n").join([terminal.plain(explanation.headline, "bold"), *paragraphs, ending]))
