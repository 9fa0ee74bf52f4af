"""Text with `${{ }}` in it."""

import re
from collections.abc import Mapping

from onelane.expressions.errors import USE_A_SCRIPT, ExpressionError
from onelane.expressions.expression import Expression, parse
from onelane.expressions.functions import Evaluation
from onelane.expressions.limits import MAX_TEXT, check_result, concatenate
from onelane.expressions.values import Json, to_text

_OPENING = "${{"
# The group is atomic, not possessive, as Python before 3.11.5 loses its place in a possessive group with branches.
_EMBEDDED = re.compile(r"\$\{\{((?>(?:[^'}]++|'[^']*+'|\}(?!\}))*))\}\}")


def parse_template(text: str) -> tuple[str | Expression, ...]:
    """The literal pieces, none of them empty, and the expressions between them."""
    if len(text) > MAX_TEXT:
        raise ExpressionError("the text is longer than 1 MiB", text, MAX_TEXT, advice=USE_A_SCRIPT)
    parts: list[str | Expression] = []
    position = 0
    while (start := text.find(_OPENING, position)) >= 0:
        embedded = _EMBEDDED.match(text, start)
        if embedded is None:
            advice = "close it, or write ${{ '${{' }} for those characters themselves"
            raise ExpressionError("${{ is not closed by }}, or a string inside it is not", text, start, advice=advice)
        if not embedded[1].strip():
            raise ExpressionError("${{ }} is empty", text, start, advice="put an expression in it, or remove it")
        parts += text[position:start], parse(embedded[1])
        position = embedded.end()
    parts.append(text[position:])
    return tuple(part for part in parts if part)


def render(template: str, contexts: Mapping[str, Json]) -> str:
    """The text with each `${{ }}` replaced by its value. A value is never scanned for further expressions."""
    return _render_parts(template, parse_template(template), contexts)


def evaluate_template(text: str, contexts: Mapping[str, Json]) -> Json:
    """The typed value if the text is one expression and nothing else, otherwise the rendered text."""
    parts = parse_template(text)
    only = _only_expression(parts)
    return only.evaluate(contexts) if only else _render_parts(text, parts, contexts)


def parse_condition(text: str) -> Expression:
    """An `if`, with or without `${{ }}` around it. A blank one holds, as on GitHub."""
    if _OPENING not in text:
        return parse(text.strip() or "true")
    only = _only_expression(parse_template(text))
    if only is None:
        cause = "a condition that mixes text with ${{ }} would always be true; put all of it inside one ${{ }}"
        raise ExpressionError(cause, text, text.index(_OPENING))
    return only


def _only_expression(parts: tuple[str | Expression, ...]) -> Expression | None:
    match [part for part in parts if not (isinstance(part, str) and part.isspace())]:
        case [Expression() as only]:
            return only
        case _:
            return None


def _render_parts(template: str, parts: tuple[str | Expression, ...], contexts: Mapping[str, Json]) -> str:
    evaluation = Evaluation(contexts)
    try:
        text = concatenate(part if isinstance(part, str) else to_text(part.evaluate_in(evaluation)) for part in parts)
        check_result(text)
    except ExpressionError as error:
        raise error.located(template) from None
    return text
