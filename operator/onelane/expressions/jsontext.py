"""`toJSON` and `fromJSON`, within the limits."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import NoReturn

from onelane.expressions.errors import USE_A_SCRIPT, ExpressionError
from onelane.expressions.limits import MAX_JSON_DEPTH, MAX_TEXT, Budget, concatenate
from onelane.expressions.values import Json, is_primitive, read_number, to_text, whole_as_int

_GIVE_A_DEFAULT = "give it a default, as in fromJSON(TEXT || '{}')"
_GIVE_JSON = 'give it JSON, such as ["a", "b"]'
_TOO_DEEP = f"the JSON is nested more than {MAX_JSON_DEPTH} deep"
_quote = json.JSONEncoder(ensure_ascii=False).encode


def to_json(value: Json, budget: Budget) -> str:
    return concatenate(_pieces(value, 0, budget))


def _pieces(value: Json, depth: int, budget: Budget) -> Iterator[str]:
    budget.spend(items=1 + depth)
    if is_primitive(value):
        yield _primitive_to_json(whole_as_int(value))
        return
    if depth == MAX_JSON_DEPTH:
        raise ExpressionError(_TOO_DEEP, advice=USE_A_SCRIPT)
    is_object = isinstance(value, Mapping)
    opening, closing = "{}" if is_object else "[]"
    line = "\n" + "  " * depth
    yield opening
    for index, entry in enumerate(value):
        yield f"{',' if index else ''}{line}  "
        if is_object:
            yield f"{_quote(to_text(entry))}: "
        yield from _pieces(value[entry] if is_object else entry, depth + 1, budget)
    yield line + closing if value else closing


def _primitive_to_json(value: Json) -> str:
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, float) and math.isfinite(value):
        return repr(value)
    return "null" if value is None else to_text(value)


def from_json(text: str, budget: Budget) -> Json:
    if len(text) > MAX_TEXT:
        raise ExpressionError("fromJSON was given more than 1 MiB", advice=USE_A_SCRIPT)
    if not text.strip():
        raise ExpressionError("fromJSON was given empty text", code="empty", advice=_GIVE_A_DEFAULT)
    budget.spend(items=text.count(","))
    try:
        value = json.loads(text, parse_int=read_number, parse_float=read_number, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise ExpressionError(f"fromJSON was given invalid JSON ({error})", advice=_GIVE_JSON) from None
    except RecursionError:
        raise ExpressionError(_TOO_DEEP, advice=USE_A_SCRIPT) from None
    _check_depth(value, budget)
    return value


def _refuse_constant(name: str) -> NoReturn:
    raise ExpressionError(f"fromJSON was given invalid JSON ({name} is not a JSON value)", advice=_GIVE_JSON)


def _check_depth(value: Json, budget: Budget) -> None:
    level = [] if is_primitive(value) else [value]
    for _ in range(MAX_JSON_DEPTH):
        if not level:
            return
        budget.spend(items=len(level))
        children = (child for parent in level for child in (parent.values() if isinstance(parent, dict) else parent))
        level = [child for child in children if not is_primitive(child)]
    if level:
        raise ExpressionError(_TOO_DEEP, advice=USE_A_SCRIPT)
