"""A workflow's declared inputs, and the values that `-i` gives them."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from onelane.api.fields import Json
from onelane.api.objects import Body
from onelane.errors import CommandError
from onelane.expressions import to_text
from onelane.importers.node import Node
from onelane.importers.reads import Read, input_path, reads_of, starts_with
from onelane.importers.spelling import did_you_mean, nearest_or_all

# Expressions compute with doubles, which would round a larger whole number.
_Whole = Annotated[int, Field(ge=-(2**53), le=2**53)]
_Storable = Annotated[int, Field(gt=-(2**63), lt=2**63)]


@dataclass(frozen=True)
class InputType:
    expected: str
    convert: Callable[[str], Json]
    unset: Json


TEXT = InputType("text", str, "")
BOOLEAN = InputType("true or false", TypeAdapter(bool).validate_python, False)
WHOLE = InputType("a whole number", TypeAdapter(_Whole).validate_python, 0)
NUMBER = InputType("a number", TypeAdapter(_Storable | FiniteFloat).validate_python, 0)

_STORED_TYPES: dict[type, InputType] = {
    bool: BOOLEAN,
    int: NUMBER,
    float: NUMBER,
    list: InputType('a list in JSON, such as ["a", "b"]', TypeAdapter(list[Json]).validate_json, []),
    dict: InputType('an object in JSON, such as {"a": 1}', TypeAdapter(dict[str, Json]).validate_json, {}),
}

H2O_TYPES = {"string": TEXT, "bool": BOOLEAN, "int": WHOLE}
GITHUB_TYPES = {"string": TEXT, "boolean": BOOLEAN, "number": NUMBER, "choice": TEXT, "environment": TEXT}


def resolve_inputs(declarations: Node, types: Mapping[str, InputType], given: Mapping[str, str]) -> dict[str, Json]:
    """Every declared input with its value. Raises one error that names all that are missing, unknown or wrong."""
    declared = declarations.mapping()
    faults = [_undeclared(declarations, name) for name in given if name not in declared]
    values = {}
    for name, declaration in declared.items():
        try:
            values[name] = _resolve(name, declaration, types, given.get(name))
        except CommandError as error:
            faults += error.args
    if faults:
        raise CommandError(*faults)
    return values


def override_inputs(spec: Node, given: Mapping[str, str]) -> dict[str, Node]:
    """The fields of a WorkflowRun's spec that other values change. A value takes the type of the one it replaces."""
    if not given:
        return {}
    present = spec["inputs"].mapping()
    reads = reads_of(spec)
    references = [read.reference for read in reads]
    paths = [path for reference in references if (path := input_path(reference)) is not None]
    known = {name.lower(): name for name in [*(path[0] for path in paths if path and path[0]), *present]}
    # As with toJSON(inputs), which reads every name.
    takes_any = any(not (path and path[0]) for path in paths)
    changes = {}
    for written, text in given.items():
        name = written if written in present else known.get(written.lower())
        if name is None and (did_you_mean(written, known.values()) or not takes_any):
            hint = nearest_or_all(written, known.values()) or "; it has none"
            raise CommandError(f"-i {written[:80]}: the run has no such input{hint}")
        name = name or written
        is_switch = name not in present and text in ("true", "false") and _is_switch(name, reads)
        changes[name] = _replacement(name, text, False if is_switch else spec["inputs"][name].value)
    fields = {"inputs": spec["inputs"].holding(present | changes)}
    # The import of a GitHub file repeats the inputs there, as text.
    github = spec["github"]
    texts = {
        name: to_text(value)
        for name, value in changes.items()
        if name in github["event"]["inputs"]
        or any(starts_with(each, "github", "event", "inputs", name.lower()) for each in references)
    }
    if texts:
        fields["github"] = github.having(event=github["event"].having(inputs=github["event"]["inputs"].having(**texts)))
    return fields


def _is_switch(name: str, reads: list[Read]) -> bool:
    """Whether an `if` reads it and nothing takes it for text. The text `false` would count as true there."""
    own = [read for read in reads if starts_with(read.reference, "inputs", name.lower())]
    beside_text = re.compile(rf"{re.escape(name)}('\])?\s*([=!]=|\|\|)\s*'|'\s*[=!]=\s*\.?inputs", re.IGNORECASE)
    is_tested = any(read.position[-1] == "if" for read in own)
    return is_tested and not any(beside_text.search(read.expression.source) for read in own)


def with_inputs(spec: Body, given: Mapping[str, str]) -> Body:
    """A stored run's spec with other values."""
    changed = override_inputs(Node("", 0, "spec", None).holding(spec), given)
    return spec | {key: node.value for key, node in changed.items()}


def _replacement(name: str, text: str, old: Json) -> Json:
    kind = _STORED_TYPES.get(type(old), TEXT)
    try:
        value = kind.convert(text)
        # The parser takes NaN and Infinity, which cannot be stored.
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise CommandError(f"-i {name}: must be {kind.expected}, like its old value, not {text[:80]!r}") from None
    return value


def _resolve(name: str, declaration: Node, types: Mapping[str, InputType], text: str | None) -> Json:
    declaration.mapping()
    kind = types.get(declaration["type"].text() or "string")
    if kind is None:
        raise declaration["type"].error(f"must be one of {', '.join(types)}")
    options, default = declaration["options"].texts(), declaration["default"]
    if text is not None:
        if options and text not in options:
            raise declaration.error(f"must be one of {', '.join(options)}, not {text!r}")
        return _convert(text, kind, declaration)
    if default.text() or (default and kind is TEXT):
        return _convert(default.text(), kind, default)
    if declaration["required"].flag():
        raise declaration.error(f"this input is required; pass -i {name}={'|'.join(options) or 'VALUE'}")
    return options[0] if options else kind.unset


def _convert(text: str, kind: InputType, place: Node) -> Json:
    try:
        return kind.convert(text)
    except ValidationError:
        raise place.error(f"must be {kind.expected}, not {text[:80]!r}") from None


def _undeclared(declarations: Node, name: str) -> str:
    hint = nearest_or_all(name, declarations.mapping()) or "; it has none, so drop the flag"
    return declarations.describe(f"the workflow declares no input {name!r}{hint}")
