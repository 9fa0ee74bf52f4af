"""The built-in functions and how many arguments each takes."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from onelane.expressions.errors import ExpressionError, excerpt
from onelane.expressions.jsontext import from_json, to_json
from onelane.expressions.limits import Budget, concatenate
from onelane.expressions.values import Json, fold_case, is_array, is_primitive, text_size, to_text, values_equal

MAX_ARGUMENTS = 255
_FORMAT_PIECE = re.compile(r"(?P<text>[^{}]+)|(?P<brace>\{\{|\}\})|\{(?P<index>[0-9]{1,3})\}|.")


@dataclass(frozen=True)
class Outcome:
    """What `success()`, `failure()` and `cancelled()` answer."""

    success: bool
    failure: bool
    cancelled: bool


@dataclass(slots=True)
class Evaluation:
    """What one evaluation may read and spend."""

    contexts: Mapping[str, Json]
    outcome: Outcome | None = None
    budget: Budget = field(default_factory=Budget)
    # What `format` and `join` have turned into text that says nothing: null, empty text, an array or an object.
    wrote_null: bool = False
    wrote_empty: bool = False
    wrote_container: bool = False

    def write(self, value: Json) -> str:
        self.wrote_null |= value is None
        self.wrote_empty |= isinstance(value, str) and not value.strip()
        self.wrote_container |= not is_primitive(value)
        return to_text(value)


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    fewest: int
    most: int
    apply: Callable[..., Json]
    reads_status: bool = False


def _compare_text(test: Callable[[str, str], bool], whole: Json, part: Json) -> bool:
    return is_primitive(whole) and is_primitive(part) and test(fold_case(to_text(whole)), fold_case(to_text(part)))


def _contains(evaluation: Evaluation, whole: Json, part: Json) -> bool:
    if not is_array(whole):
        return _compare_text(str.__contains__, whole, part)
    for item in whole:
        evaluation.budget.spend(items=1, characters=text_size(item) + text_size(part))
        if values_equal(item, part):
            return True
    return False


def _format(evaluation: Evaluation, pattern: Json, *arguments: Json) -> str:
    def pieces() -> Iterator[str]:
        for piece in _FORMAT_PIECE.finditer(to_text(pattern)):
            evaluation.budget.spend(items=1)
            if piece.lastgroup == "text":
                yield piece[0]
            elif piece.lastgroup == "brace":
                yield piece[0][0]
            elif piece.lastgroup is None:
                shown = excerpt(piece.string, piece.start())
                raise ExpressionError(f"the format string {shown} has a stray {piece[0]} (double it to print it)")
            elif int(piece["index"]) < len(arguments):
                yield evaluation.write(arguments[int(piece["index"])])
            else:
                raise ExpressionError(
                    f"format has no argument for {piece[0]}", advice="add one, or double the braces to print them"
                )

    return concatenate(pieces())


def _join(evaluation: Evaluation, items: Json, separator: Json = ",") -> str:
    if not is_array(items):
        return to_text(items) if is_primitive(items) else ""
    evaluation.budget.spend(items=len(items))
    between = to_text(separator) if is_primitive(separator) else ","
    return concatenate((between if index else "") + evaluation.write(item) for index, item in enumerate(items))


def _status(name: str, answer: Callable[[Outcome], bool]) -> Function:
    def apply(evaluation: Evaluation) -> bool:
        if evaluation.outcome is None:
            raise ExpressionError(f"{name}() works only in a job's if")
        return answer(evaluation.outcome)

    return Function(name, 0, 0, apply, reads_status=True)


# `case` is missing here as it evaluates only some of its arguments: it is a node of the tree.
FUNCTIONS = {
    function.name.lower(): function
    for function in (
        Function("contains", 2, 2, _contains),
        Function("startsWith", 2, 2, lambda _, whole, part: _compare_text(str.startswith, whole, part)),
        Function("endsWith", 2, 2, lambda _, whole, part: _compare_text(str.endswith, whole, part)),
        Function("format", 1, MAX_ARGUMENTS, _format),
        Function("join", 1, 2, _join),
        Function("toJSON", 1, 1, lambda evaluation, value: to_json(value, evaluation.budget)),
        Function("fromJSON", 1, 1, lambda evaluation, text: from_json(to_text(text), evaluation.budget)),
        _status("success", lambda outcome: outcome.success),
        _status("failure", lambda outcome: outcome.failure),
        _status("cancelled", lambda outcome: outcome.cancelled),
        _status("always", lambda _: True),
    )
}
