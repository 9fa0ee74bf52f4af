"""Restates a fault of the spec for whoever submits a file: where it stands there, and what to write or pass."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from onelane.api.fields import InvalidSpec
from onelane.api.spec import Concurrency, Job, JobTemplate, PodTemplate, Retry, RunSpec, Step, Strategy
from onelane.errors import CommandError
from onelane.importers.dialects import Dialect
from onelane.importers.gaps import Given, with_env_followed
from onelane.importers.node import ONE_EXPRESSION, Node, child_field
from onelane.importers.reads import Read, reads_of, starts_with
from onelane.importers.spelling import did_you_mean
from onelane.importers.translation import Translation

# By the end of the path to such an object.
_MODELS: dict[str, type[BaseModel]] = {
    r"^\.jobs\.[^.]+": Job,
    r"\.steps\[\d+\]": Step,
    r"\.concurrency(\[\d+\])?": Concurrency,
    r"\.strategy": Strategy,
    r"\.retry": Retry,
    r"\.podTemplate": PodTemplate,
    r"\.jobTemplate": JobTemplate,
    r"^": RunSpec,
}


def refusal(error: InvalidSpec, spec: Node, dialect: Dialect, translation: Translation) -> CommandError:
    path = error.field.removeprefix("spec")
    place = spec.closest(path)
    reads = reads_of(spec)
    here = [read for read in reads if _is_within(read.place, place)]
    cause = _caused_by_ignore(error, place, here, translation) or _in_terms_of_submit(error, path, place)
    # The other codes are those of faults that no value can mend.
    if error.code in ("", "empty"):
        cause += _lacking_values(Given(spec, dialect), list(with_env_followed(reads, here)), error)
    return place.error(cause)


def unknown_field(path: str) -> str:
    parent, _, name = path.rpartition(".")
    model = next((model for end, model in _MODELS.items() if re.search(f"{end}$", parent)), None)
    known = [field.alias or key for key, field in model.model_fields.items()] if model else []
    return "unknown field" + (did_you_mean(name, known) or f"; remove it{_or_use(known)}")


def _or_use(known: Sequence[str]) -> str:
    return f", or use one of {', '.join(known)}" if known else ""


def _in_terms_of_submit(error: InvalidSpec, path: str, place: Node) -> str:
    if error.code in ("dict_type", "model_type") and "${{" in str(place.content):
        return ONE_EXPRESSION
    return {
        "no_image": "it has no image to run in; pass --image",
        "undeclared_secret": f"{error.cause}; pass --secret NAME=SECRET/KEY",
        "missing": f"{path.rpartition('.')[2]} is required",
        "extra_forbidden": unknown_field(path),
    }.get(error.code, error.cause)


def _caused_by_ignore(error: InvalidSpec, place: Node, reads: list[Read], translation: Translation) -> str | None:
    for key, gone in translation.left_out:
        step_id = gone["id"].text().lower() if key == "uses" else None
        if error.code == "unreadable" and any(_reads_step(read, step_id, gone) for read in reads):
            return (
                f"it reads the step {gone['id'].text()!r}, which --ignore {key} took out; "
                "write a run step with that id, which puts its outputs in $GITHUB_OUTPUT"
            )
        if error.code == "undeclared_secret" and key == "secrets":
            return f"{error.cause}, as --ignore secrets took it out; pass --secret NAME=SECRET/KEY"
        if error.code == "no_image" and place.field.endswith(".steps") and _is_job_of(gone, place):
            return f"--ignore {key} took out all its work, and what is left has no image; pass --image"
        # An unknown key may be a misspelling of the one that is missing.
        if error.code in ("missing", "value_error") and gone.field == child_field(place.field, key):
            return f"{_in_terms_of_submit(error, error.field, place)}, and --ignore {key} took {key} out; mend that key"
    return None


def _reads_step(read: Read, step_id: str | None, step: Node) -> bool:
    return bool(step_id) and starts_with(read.reference, "steps", str(step_id)) and _is_job_of(step, read.place)


def _is_job_of(one: Node, other: Node) -> bool:
    return one.field.split(".")[:2] == other.field.split(".")[:2]


def _is_within(inner: Node, outer: Node) -> bool:
    return inner.file == outer.file and re.match(rf"{re.escape(outer.field)}($|[.\[])", inner.field) is not None


def _lacking_values(given: Given, reads: list[Read], error: InvalidSpec) -> str:
    lacks = (given.lack(read.reference) or given.emptiness(read.reference) for read in reads)
    if lack := next(filter(None, lacks), None):
        return f"; {lack.name} {lack.state}{lack.remedy}"
    return "; write a fixed word beside the expression" if error.code == "empty" else ""
