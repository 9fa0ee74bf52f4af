"""What submit and rerun share: creating runs, waiting for them and printing the result."""

from collections.abc import Sequence

from onelane.api import names
from onelane.api.objects import Body
from onelane.cli import following, terminal
from onelane.cli.data import print_data
from onelane.cli.options import RunFormat
from onelane.client import hints
from onelane.client.runs import create_run
from onelane.kube.namespace import Namespace


async def start(
    space: Namespace,
    bodies: Sequence[Body],
    output: RunFormat | None,
    *,
    wait: bool,
    seconds: float | None = None,
    warning: str = "",
) -> int:
    """Returns the exit code. The warning is for a run that is really made."""
    runs = []
    for body in bodies:
        run, is_new = await create_run(space, body)
        runs.append(run)
        if is_new and warning:
            terminal.note(warning)
        if not is_new and (lacking := _labels(body) - _labels(run)):
            command = hints.kubectl("label", "--overwrite", _reference(run), *sorted(lacking))
            terminal.note(f"the run exists, and keeps its labels; to set the new ones: {command}")
        if output is None:
            terminal.say(f"{_reference(run)} {'created' if is_new else 'unchanged'}")
        elif output == "name" or not wait:
            print_run(run, output, is_first=len(runs) == 1)
    if not wait:
        return 0
    outcomes = await following.wait_for(space, runs, seconds)
    if output and output != "name":
        for outcome in outcomes:
            print_run(outcome.body, output, is_first=outcome is outcomes[0])
    return following.exit_code(outcomes)


def print_run(run: Body, output: RunFormat, *, is_first: bool) -> None:
    if output == "name":
        terminal.say(_reference(run))
    else:
        metadata = {key: value for key, value in run["metadata"].items() if key != "managedFields"}
        print_data(run | {"metadata": metadata}, output, is_first=is_first)


def _labels(run: Body) -> set[str]:
    return {f"{key}={value}" for key, value in (run["metadata"].get("labels") or {}).items()}


def _reference(run: Body) -> str:
    return f"workflowrun.{names.API_GROUP}/{run['metadata']['name']}"
