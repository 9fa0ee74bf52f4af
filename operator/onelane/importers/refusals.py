"""Restates a fault of the spec for whoever submits a file: where it stands there, and what to write or pass."""

import re

from onelane.api.fields import InvalidSpec
from onelane.errors import CommandError
from onelane.importers.blanks import Blanks
from onelane.importers.dialects import Dialect
from onelane.importers.gaps import Given, with_env_followed
from onelane.importers.node import ONE_EXPRESSION, Node, child_field
from onelane.importers.reads import Read, reads_of, starts_with
from onelane.importers.spelling import listed
from onelane.importers.translation import Translation
from onelane.importers.wording import restated
from onelane.plan.checks import JOB_CONTEXTS
from onelane.plan.validate import read_plan

_MAX_LISTED = 20
_H2O_CONTEXTS = JOB_CONTEXTS | {"secrets", "steps"}


def refusal(error: InvalidSpec, spec: Node, dialect: Dialect, translation: Translation) -> CommandError:
    place, reads = _place_of(error, spec), reads_of(spec)
    here = [read for read in reads if _is_within(read.place, place)]
    cause = restated(error, dialect)
    if error.code in ("dict_type", "model_type") and "${{" in str(place.content):
        return place.error(ONE_EXPRESSION)
    if dialect is Dialect.H2O and _is_go_template(error, here):
        return place.error(
            "of Go templates, only references such as .inputs.NAME carry over; do the rest in the script"
        )
    if error.code == "undeclared_secret":
        return place.error(cause + _for_secrets(spec, reads, cause, translation))
    if ignored := _caused_by_ignore(error, cause, place, here, translation):
        return place.error(ignored)
    # A complaint about a whole job or run says nothing about any one of its values.
    suspects = list(with_env_followed(reads, here)) if isinstance(place.content, str) else []
    lacking = _lacking_value(spec, dialect, suspects, translation)
    return place.error(cause + (lacking or (error.advice and f"; {error.advice}")))


def _is_go_template(error: InvalidSpec, reads: list[Read]) -> bool:
    """An action such as `if .inputs.x` or `end` reads as a context of that name."""
    has_action = any(read.reference.context not in _H2O_CONTEXTS for read in reads)
    return error.code == "misplaced" or (error.code == "unreadable" and has_action)


def _place_of(error: InvalidSpec, spec: Node) -> Node:
    place = spec.closest(error.field.removeprefix("spec"))
    # Kubernetes is asked about a whole template, and names the field within it.
    inner = re.match(r"Kubernetes would refuse.*?Template(\.[^\s\":]+)", error.cause)
    return place.closest(inner[1]) if inner and place.file != spec.file else place


def _for_secrets(spec: Node, reads: list[Read], cause: str, translation: Translation) -> str:
    """Names all that are missing, so that the user need not meet them one at a time."""
    given = {name.lower() for name in spec["secrets"].mapping()}
    names = [read.reference.path[0] for read in reads if read.reference.context == "secrets" and read.reference.path]
    missing = list({name.lower(): name for name in names if name and name.lower() not in given}.values())
    aliases = [gone["as"].text() or gone["name"].text() for key, gone in translation.left_out if key == "secrets"]
    why = ", as --ignore secrets took it out" * any(repr(alias).lower() in cause.lower() for alias in aliases)
    return f"{why}; pass --secret NAME=SECRET/KEY for {'each of ' * (len(missing) > 1)}{listed(missing, _MAX_LISTED)}"


def _caused_by_ignore(
    error: InvalidSpec, cause: str, place: Node, reads: list[Read], translation: Translation
) -> str | None:
    for key, gone in translation.left_out:
        if key == "uses" and error.code == "unreadable" and (read := _read_of_step(gone, reads)):
            way = "with that id, which puts its outputs in $GITHUB_OUTPUT"
            if read.step_index is not None:
                way = "that does its work and leaves the value in a file in $ONELANE_WORKSPACE, and read that file"
            return f"it reads the step {gone['id'].text()!r}, which --ignore {key} took out; write a run step {way}"
        if error.code == "no_image" and place.field.endswith(".steps") and _is_job_of(gone, place):
            return f"--ignore {key} took out all its work, and what is left has no image; pass --image"
        meant = translation.misspelled.get(key)
        if meant and _is_job_of(gone, place) and re.search(rf"\b{meant.replace('container', 'image')}\b", cause):
            return f"{cause.partition(';')[0]}, as --ignore {key} took {key} out; write {meant} for it"
        if error.code in ("missing", "value_error") and gone.field == child_field(place.field, key):
            return f"{cause.partition(';')[0]}, and --ignore {key} took {key} out; mend that key"
    return None


def _read_of_step(step: Node, reads: list[Read]) -> Read | None:
    step_id = str(step["id"].content or "").lower()
    own = (read for read in reads if _is_job_of(step, read.place))
    return next((read for read in own if step_id and starts_with(read.reference, "steps", step_id)), None)


def _is_job_of(one: Node, other: Node) -> bool:
    return one.field.split(".")[:2] == other.field.split(".")[:2]


def _is_within(inner: Node, outer: Node) -> bool:
    return inner.file == outer.file and re.match(rf"{re.escape(outer.field)}($|[.\[])", inner.field) is not None


def _lacking_value(spec: Node, dialect: Dialect, reads: list[Read], translation: Translation) -> str:
    try:
        plan = read_plan(spec.value, generate_name=None, run_id="run-id")
    except InvalidSpec:
        # No value can mend a fault of form.
        return ""
    given, blanks = Given(spec, dialect), Blanks(plan, translation.left_out)
    lacks = (given.lack(read.reference) or given.emptiness(read.reference) or blanks.lack(read) for read in reads)
    return next((f"; {lack.name} {lack.state}{lack.remedy}" for lack in lacks if lack), "")
