"""Tells what an expression has read, for a message."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from onelane.api.fields import InvalidSpec, Json, quoted
from onelane.expressions import Expression, ExpressionError, Outcome, parse_condition
from onelane.plan.scope import Scope

_MOST_VALUES = 6
_LONGEST_SOURCE = 200


def with_values(condition: Expression, scope: Scope, outcome: Outcome) -> str:
    """As in "github.ref == 'main', where github.ref is 'fix'"."""
    source = " ".join(condition.source.split())
    values = ", and ".join(islice(_values(condition, scope, outcome), _MOST_VALUES))
    shown = source if len(source) <= _LONGEST_SOURCE else f"{source[:_LONGEST_SOURCE]}…"
    return shown + (f", where {values}" if values else "")


def describe_value(value: Json) -> str:
    if value is None:
        return "not set"
    if isinstance(value, str):
        return quoted(value)
    # Each leg of a matrix may read a large value, of which only the start is needed.
    text = "".join(islice(json.JSONEncoder(ensure_ascii=False).iterencode(value), 101))
    return text if len(text) <= 100 else f"{text[:100]}…"


def _values(condition: Expression, scope: Scope, outcome: Outcome) -> Iterator[str]:
    for function, value in (
        ("success", outcome.success),
        ("failure", outcome.failure),
        ("cancelled", outcome.cancelled),
    ):
        if condition.uses_status and f"{function}(" in "".join(condition.source.lower().split()):
            yield f"{function}() is {describe_value(value)}"
    # Of a path with a computed index, the part before that is told.
    paths = ((each.context, *takewhile(lambda key: key is not None, each.path)) for each in condition.references)
    for context, *keys in dict.fromkeys(paths):
        access = str(context) + "".join("['{}']".format(str(key).replace("'", "''")) for key in keys)
        with suppress(InvalidSpec, ExpressionError):
            value = scope.evaluate(parse_condition(access), "")
            yield f"{'.'.join(map(str, (context, *keys)))} is {describe_value(value)}"
