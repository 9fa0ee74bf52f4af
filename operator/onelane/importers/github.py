"""Imports a file of GitHub Actions."""

import re
from collections.abc import Mapping

from onelane.api.fields import Json
from onelane.importers.dialects import triggers_of
from onelane.importers.inputs import GITHUB_TYPES, resolve_inputs
from onelane.importers.node import Node
from onelane.importers.translation import NO_CALLS, NO_STEP_TIMEOUT, Keys, Translation, environment

_PERMISSIONS = {"permissions": "a run has no GitHub token"}
_ACTION = {"uses": "Onelane runs scripts, not actions; do its work in a run step"}
_CALL = {"uses": NO_CALLS}

_WORKFLOW = Keys(
    copied={"env": "env", "concurrency": "concurrency"},
    handled=("name", "run-name", "on", "defaults", "jobs"),
    dropped=_PERMISSIONS,
)
_JOB = Keys(
    copied={name: name for name in ("needs", "if", "concurrency", "env", "outputs")},
    added=("retry",),
    handled=(
        *("name", "runs-on", "container", "strategy", "timeout-minutes", "defaults", "steps"),
        *("uses", "with", "secrets"),
    ),
    dropped=_PERMISSIONS,
    refused={
        "environment": "it may be an approval gate, which Onelane would pass without asking; remove it if it is none",
        "services": "service containers are not imported; write them as sidecars in the podTemplate of a --runner file",
        "continue-on-error": "a run with a failed job never succeeds; set it on the steps",
    },
)
_CONTAINER = Keys(
    copied={"image": "image"},
    handled=("env",),
    refused=dict.fromkeys(
        ("credentials", "ports", "volumes", "options"), "write this in the templates of a --runner file"
    ),
)
_STRATEGY = Keys(copied={"matrix": "matrix", "fail-fast": "failFast", "max-parallel": "maxParallel"})
_DEFAULTS = Keys(handled=("run",))
_RUN_DEFAULTS = Keys(copied={"shell": "shell", "working-directory": "workingDir"})
_STEP = Keys(
    copied={name: name for name in ("id", "name", "if", "env", "run")}
    | {"continue-on-error": "continueOnError", **_RUN_DEFAULTS.copied},
    refused={"timeout-minutes": NO_STEP_TIMEOUT},
)


def import_github(document: Node, given: Mapping[str, str], translation: Translation) -> dict[str, Json]:
    triggers = triggers_of(document)
    if dropped := [name for name in triggers if name != "workflow_dispatch"]:
        note = f"triggers dropped ({', '.join(dropped)}): a run starts when it is submitted"
        translation.notes.add(document["on"], note)
    dispatch, call = document["on"]["workflow_dispatch"]["inputs"], document["on"]["workflow_call"]["inputs"]
    spec: dict[str, Json] = {"inputs": resolve_inputs(dispatch or call or dispatch, GITHUB_TYPES, given)}
    spec |= translation.copy(document, _WORKFLOW)
    defaults = _defaults(document, translation)
    jobs = {job_id: _job(job, defaults, translation) for job_id, job in document["jobs"].mapping().items()}
    translation.runners = {i: job["runs-on"] for i, job in document["jobs"].mapping().items() if job["runs-on"]}
    return spec | {"jobs": document["jobs"].holding(jobs)}


def _defaults(owner: Node, translation: Translation) -> dict[str, Json]:
    translation.copy(owner["defaults"], _DEFAULTS)
    return translation.copy(owner["defaults"]["run"], _RUN_DEFAULTS)


def _job(job: Node, inherited: dict[str, Json], translation: Translation) -> Node:
    fields = translation.copy(job, _JOB)
    container = job["container"]
    if isinstance(container.content, dict):
        fields |= translation.copy(container, _CONTAINER)
        if container["env"]:
            fields["env"] = environment(container["env"]).mapping() | environment(job["env"]).mapping()
    elif container:
        fields["image"] = container
    # Without a matrix, the other settings of a strategy do nothing.
    if "matrix" in (strategy := translation.copy(job["strategy"], _STRATEGY)):
        fields["strategy"] = job["strategy"].holding(strategy)
    fields |= _timeout(job["timeout-minutes"], translation)

    defaults = inherited | _defaults(job, translation)
    if translation.action_of(job, _CALL) or job["steps"].sequence():
        kept = [step for step in job["steps"].sequence() if not translation.action_of(step, _ACTION)]
        steps = [step.holding(translation.copy(step, _STEP)) for step in kept]
        fields["steps"] = translation.steps_or_nothing(job, [s.holding(defaults | s.mapping()) for s in steps])
    return job.holding(fields)


def _timeout(minutes: Node, translation: Translation) -> dict[str, Json]:
    if "${{" in minutes.text():
        translation.refuse(minutes, "timeout-minutes", "a timeout cannot be an expression; write the minutes out")
    elif re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6})?", minutes.text()):
        return {"timeout": minutes.holding(f"{minutes.text()}m")}
    elif minutes:
        raise minutes.error("must be a number of minutes, such as 30")
    return {}
