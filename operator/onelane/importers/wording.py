"""Puts a fault of the spec in the words of the file's dialect."""

import re
from collections.abc import Mapping

from pydantic import BaseModel

from onelane.api.fields import InvalidSpec
from onelane.api.spec import Concurrency, Job, JobTemplate, PodTemplate, Retry, RunSpec, Step, Strategy
from onelane.importers.dialects import Dialect
from onelane.importers.spelling import did_you_mean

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
_SPELLINGS: Mapping[Dialect, Mapping[str, str]] = {
    Dialect.GITHUB: {
        "continueOnError": "continue-on-error",
        "either run or command": "run",
        "is not declared in spec.secrets": "is not given",
        "set spec.workflow": "give the workflow a name",
    },
    Dialect.H2O: {
        "continueOnError": "continue_on_error",
        "either run or command": "run",
        "is not declared in spec.secrets": "is not given",
        "job's needs": "job's depends_on",
        "out of needs": "out of depends_on",
    },
}


def restated(error: InvalidSpec, dialect: Dialect) -> str:
    path, cause = error.field.removeprefix("spec"), error.cause
    for ours, theirs in _SPELLINGS.get(dialect, {}).items():
        cause = cause.replace(ours, theirs)
    return {
        "no_image": "it has no image to run in; pass --image",
        "missing": f"{path.rpartition('.')[2]} is required; add it",
        "extra_forbidden": _unknown_field(path),
    }.get(error.code, cause)


def _unknown_field(path: str) -> str:
    parent, _, name = path.rpartition(".")
    model = next((model for end, model in _MODELS.items() if re.search(f"{end}$", parent)), None)
    known = [field.alias or key for key, field in model.model_fields.items()] if model else []
    way = f"; remove it, or use one of {', '.join(known)}" if known else "; remove it"
    if model is PodTemplate:
        way = "; a pod's settings go under spec, and its labels under metadata"
    return f"unknown field{did_you_mean(name, known) or way}"
