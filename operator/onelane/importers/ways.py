"""What to write instead, in the words of a file's dialect, for the faults whose own text does not say it."""

import re
from collections.abc import Mapping

from pydantic import BaseModel

from onelane.api.fields import InvalidSpec
from onelane.api.spec import Concurrency, Job, JobTemplate, PodTemplate, Retry, RunSpec, Step, Strategy
from onelane.expressions.functions import FUNCTIONS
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
# By the start of the cause.
_WAYS = {
    r"the group comes out empty": "write a fixed word beside the expression",
    r"fromJSON was given empty text": "give it a default, as in fromJSON(TEXT || '{}')",
    r"fromJSON was given invalid JSON": 'give it JSON, such as ["a", "b"]',
    r"format has no argument": "add one, or double the braces to print them",
    r'unexpected "[-+*/%]': "expressions have no arithmetic, so compute it in a script, or join text with format()",
    r'unexpected "[?:]': "write a choice as CONDITION && A || B",
    r"unexpected ": "put text in single quotes, and an operator such as == or && between two values",
    r"the expression ends too soon": "close its brackets, and give each operator a value on both sides",
    r"a string is not closed": "end it with ', and write '' for a quote inside it",
    r"\$\{\{ is not closed": "close it, or write ${{ '${{' }} for those characters themselves",
    r"\$\{\{ \}\} is empty": "put an expression in it, or remove it",
    r'"[^"]*" is not a number': "put it in single quotes",
    r"the (expression|text|JSON) is|the evaluation reads|fromJSON was given more|a number has more": "use a script",
    r"the evaluated text is [^;]*$": "use a script",
    r"string should have at most": "shorten it",
    r"two names differ only in case": "rename one",
    r"must be text$": "put it in quotes",
    r"(list|dictionary) should have at most": "join some, or spread them over several jobs or runs",
    r"Kubernetes would refuse the Job: unknown field": "remove it, or spell it as in a pod's spec",
}
_GO_TEMPLATE = re.compile(r"unexpected |'or' is written|strings take|the context .*\(in '(\w+ \.|end')")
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
    if dialect is Dialect.H2O and _GO_TEMPLATE.match(cause):
        return "of Go templates, only references such as .inputs.NAME carry over; do the rest in the script"
    return {
        "no_image": "it has no image to run in; pass --image",
        "missing": f"{path.rpartition('.')[2]} is required; add it",
        "extra_forbidden": _unknown_field(path),
    }.get(error.code, cause)


def way_out(cause: str) -> str:
    """The end of a message, or nothing for a cause that says it all."""
    if unknown := re.match(r'unknown function "([^"]*)",', cause):
        names = [*(function.name for function in FUNCTIONS.values()), "case"]
        return did_you_mean(unknown[1], names) or f"; do this work in a script, or use one of {', '.join(names)}"
    return next((f"; {way}" for start, way in _WAYS.items() if re.match(start, cause)), "")


def _unknown_field(path: str) -> str:
    parent, _, name = path.rpartition(".")
    model = next((model for end, model in _MODELS.items() if re.search(f"{end}$", parent)), None)
    known = [field.alias or key for key, field in model.model_fields.items()] if model else []
    way = f"; remove it, or use one of {', '.join(known)}" if known else "; remove it"
    if model is PodTemplate:
        way = "; a pod's settings go under spec, and its labels under metadata"
    return f"unknown field{did_you_mean(name, known) or way}"
