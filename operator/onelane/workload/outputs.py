"""Reads what steps wrote to $GITHUB_OUTPUT, which is their container's termination message."""

import re

from onelane.api.fields import InvalidSpec, Json
from onelane.api.objects import Pod
from onelane.api.spec import Job
from onelane.plan.scope import Scope
from onelane.plan.script import EXIT_CODE_KEY

# The kubelet cuts a message at the first of these, and shares the second evenly among a pod's containers.
_BYTES_PER_CONTAINER = 4096
_BYTES_PER_POD = 12 * 1024
_TOLERATED = re.compile(rf"\n{EXIT_CODE_KEY}=([0-9]{{1,3}})\n\Z")


def job_outputs(job: Job, path: str, scope: Scope, pod: Pod | None) -> dict[str, str]:
    """Evaluates a job's outputs once its steps have ended, or were all skipped."""
    scope = scope.with_contexts(steps=_steps_context(job, path, pod, _steps_read(job, path, scope)))
    outputs = {name: scope.text(text, f"{path}.outputs.{name}") for name, text in job.outputs.items()}
    if sum(len(value.encode(errors="replace")) for value in outputs.values()) > _BYTES_PER_POD:
        raise InvalidSpec(f"{path}.outputs", "they add up to more than 12 KiB; pass large values in a volume")
    return outputs


def tolerated_failures(pod: Pod) -> dict[str, str]:
    """By container, the exit code of each step that failed under continueOnError."""
    endings = ((step.name, _TOLERATED.search(step.message)) for step in pod.steps if step.exit_code == 0)
    return {name: found[1] for name, found in endings if found}


def parse_output_file(text: str) -> dict[str, str]:
    """GitHub's format: `name=value`, or `name<<END`, then lines, then `END`."""
    values = {}
    lines = iter(text.split("\n"))
    for line in lines:
        name, equals, value = line.partition("=")
        if "<<" in name:
            name, _, delimiter = line.partition("<<")
            body = []
            while (following := next(lines, None)) != delimiter:
                if following is None:
                    raise ValueError("a value that opens with << is never closed")
                body.append(following)
            values[name] = "\n".join(body)
        elif equals:
            values[name] = value
        elif line.strip():
            raise ValueError("a line is neither name=value nor name<<END")
    return values


def _steps_context(job: Job, path: str, pod: Pod | None, read: set[str | None]) -> dict[str, Json]:
    ended = {c.step: c for c in pod.steps if c.exit_code is not None} if pod else {}
    context = {}
    for index, step in enumerate(job.steps):
        if not step.id or not (None in read or step.id.lower() in read):
            continue
        container, outputs = ended.get(index), {}
        outcome = conclusion = "skipped"
        if pod and container:
            outputs = _read_message(container.message, pod, f"{path}.steps[{index}]")
            conclusion = "failure" if container.failed else "success"
            outcome = "failure" if outputs.pop(EXIT_CODE_KEY, None) else conclusion
        context[step.id] = {"outputs": outputs, "outcome": outcome, "conclusion": conclusion}
    return context


def _steps_read(job: Job, path: str, scope: Scope) -> set[str | None]:
    """The ids of the steps that the outputs read; None stands for any step."""
    return {
        reference.path[0].lower() if reference.path and reference.path[0] else None
        for text in job.outputs.values()
        for expression, _ in scope.ingredients(text, f"{path}.outputs")
        for reference in expression.references
        if reference.context == "steps"
    }


def _read_message(message: str, pod: Pod, path: str) -> dict[str, str]:
    room = min(_BYTES_PER_CONTAINER, _BYTES_PER_POD // (len(pod.containers) + pod.debuggers))
    # A message that fills its room may have been cut, and a cut value is worse than none.
    if len(message.encode(errors="replace")) >= room:
        fit = f"the {room - 1} bytes that fit" + (" since kubectl debug added a container" if pod.debuggers else "")
        raise InvalidSpec(path, f"it wrote more to $GITHUB_OUTPUT than {fit}; use a volume")
    try:
        return parse_output_file(message)
    except ValueError as error:
        raise InvalidSpec(path, f"in $GITHUB_OUTPUT, {error}") from None
