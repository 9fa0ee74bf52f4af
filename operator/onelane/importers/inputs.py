"""A workflow's declared inputs, and the values that `-i` gives them."""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, FiniteFloat, TypeAdapter, ValidationError

from onelane.api.fields import Json
from onelane.api.objects import Body
from onelane.errors import CommandError
from onelane.expressions import to_text
from onelane.importers.node import Node

# Expressions compute with doubles, which would round a larger whole number.
_Whole = Annotated[int, Field(ge=-(2**53), le=2**53)]
_READ_INPUT = re.compile(r"\binputs(?:\.|\[\s*')([\w-]+)", re.IGNORECASE)


@dataclass(frozen=True)
class InputType:
    expected: str
    convert: Callable[[str], Json]
    unset: Json


TEXT = InputType("text", str, "")
BOOLEAN = InputType("true or false", TypeAdapter(bool).validate_python, False)
WHOLE = InputType("a whole number", TypeAdapter(_Whole).validate_python, 0)
NUMBER = InputType("a number", TypeAdapter(_Whole | FiniteFloat).validate_python, 0)

_SCALARS: dict[type, InputType] = {bool: BOOLEAN, int: NUMBER, float: NUMBER}
_STORED_TYPES = _SCALARS | {
    list: InputType("a list in JSON", TypeAdapter(list[Json]).validate_json, []),
    dict: InputType("an object in JSON", TypeAdapter(dict[str, Json]).validate_json, {}),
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


def override_inputs(present: Node, given: Mapping[str, str]) -> dict[str, Json]:
    """A WorkflowRun declares no inputs, so a value takes the type of the one that it replaces."""
    values: dict[str, Json] = present.mapping()
    for name, text in given.items():
        values[name] = _convert(text, _SCALARS.get(type(present[name].content), TEXT), present[name])
    return values


def with_inputs(spec: Body, given: Mapping[str, str]) -> Body:
    """A stored run's spec with other values. An input that it neither has nor reads is a slip."""
    present = spec.get("inputs") or {}
    known = {name.lower(): name for name in [*_READ_INPUT.findall(json.dumps(spec)), *present]}
    changes = {}
    for written, text in given.items():
        if (name := written if written in present else known.get(written.lower())) is None:
            hint = did_you_mean(written, known.values()) or f"; it has {', '.join(known.values()) or 'none'}"
            raise CommandError(f"-i {written[:80]}: the run has no such input{hint}")
        changes[name] = _replacement(name, text, present.get(name))
    changed = spec | {"inputs": present | changes}
    # The import of a GitHub file repeats the inputs there, as text.
    event = (spec.get("github") or {}).get("event")
    if isinstance(event, dict) and isinstance(copies := event.get("inputs"), dict):
        copies = copies | {name: to_text(value) for name, value in changes.items() if name in copies}
        changed["github"] = spec["github"] | {"event": event | {"inputs": copies}}
    return changed


def _replacement(name: str, text: str, old: Json) -> Json:
    kind = _STORED_TYPES.get(type(old), TEXT)
    try:
        value = kind.convert(text)
        # The parser takes NaN and Infinity, which cannot be stored.
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise CommandError(f"-i {name}: must be {kind.expected}, like its old value, not {text[:80]!r}") from None
    return value


def did_you_mean(word: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {match}?" for match in difflib.get_close_matches(word, list(known), 1, 0.7))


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
    declared = declarations.mapping()
    hint = did_you_mean(name, declared) or (f"; it has {', '.join(declared)}" if declared else "")
    return declarations.describe(f"the workflow declares no input {name!r}{hint}")
