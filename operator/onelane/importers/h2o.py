"""Imports a file of H2O Workflows."""

from collections.abc import Collection, Mapping

from onelane.api.fields import Json
from onelane.importers.inputs import H2O_TYPES, resolve_inputs
from onelane.importers.node import Node
from onelane.importers.translation import NO_CALLS, NO_STEP_TIMEOUT, Keys, Translation

_CALL = {"workflow_call": NO_CALLS}
_DRIVE = dict.fromkeys(("upload", "download"), "Onelane has no H2O Drive; move the files in a run step")

_WORKFLOW = Keys(
    copied={"env": "env", "concurrency": "concurrency"},
    handled=("id", "name", "inputs", "secrets", "cancel_on_failure", "jobs"),
    dropped={"trigger": "a run starts when it is submitted"},
)
_INPUT = Keys(handled=("type", "required", "default", "description", "secret"))
_JOB = Keys(
    copied={"depends_on": "needs", "timeout": "timeout", "env": "env", "concurrency": "concurrency"},
    added=("retry",),
    handled=("name", "runner", "matrix", "working_dir", "steps", *_CALL),
)
_STEP = Keys(
    copied={"name": "name", "run": "run", "env": "env", "continue_on_error": "continueOnError"},
    handled=("working_dir",),
    refused={"timeout": NO_STEP_TIMEOUT},
)


def import_h2o(
    document: Node, inputs: Mapping[str, str], secrets: Collection[str], translation: Translation
) -> dict[str, Json]:
    if not document["id"].text():
        raise document["id"].error("must not be empty; give the workflow a name here")
    _check_secrets(document, secrets, translation)
    translation.runners = {i: job["runner"] for i, job in document["jobs"].mapping().items() if job["runner"]}
    return {
        "inputs": resolve_inputs(document["inputs"], H2O_TYPES, inputs),
        **translation.copy(document, _WORKFLOW),
        "cancelOnFailure": document["cancel_on_failure"].flag(default=True),
        "jobs": document["jobs"].holding({i: _job(job, translation) for i, job in document["jobs"].mapping().items()}),
    }


def _check_secrets(document: Node, given: Collection[str], translation: Translation) -> None:
    for declaration in document["inputs"].mapping().values():
        translation.copy(declaration, _INPUT)
        if declaration["secret"].flag():
            reason = "a run stores its inputs in plain text; use --secret and the secrets context"
            translation.refuse(declaration["secret"], "secret", reason)
    for secret in document["secrets"].sequence():
        alias = secret["as"].text() or secret["name"].text()
        if alias not in given:
            translation.refuse(secret, "secrets", f"Onelane has no Secure Store; pass --secret {alias}=SECRET/KEY")


def _job(job: Node, translation: Translation) -> Node:
    fields = translation.copy(job, _JOB)
    if translation.action_of(job, _CALL):
        return job.holding(fields | {"steps": translation.steps_or_nothing(job, [])})
    if job["matrix"]:
        # There, only cancel_on_failure decides whether a failure stops the other legs.
        fields["strategy"] = job["matrix"].holding({"matrix": job["matrix"], "failFast": False})
    if job["steps"].sequence():
        kept = [step for step in job["steps"].sequence() if not translation.action_of(step, _DRIVE | _CALL)]
        fields["steps"] = translation.steps_or_nothing(job, [_step(step, job, translation) for step in kept])
    return job.holding(fields)


def _step(step: Node, job: Node, translation: Translation) -> Node:
    folder = step["working_dir"] or job["working_dir"]
    return step.holding(translation.copy(step, _STEP) | ({"workingDir": folder} if folder else {}))
