"""Parses what the API server sends. It stores values that are nested deeper than Python can read."""

import json
import re

from onelane.api.objects import Body

# Far deeper than any valid run, which therefore stays invalid.
_KEPT_DEPTH = 200
# Possessive, or a long string would take a hundred times its size to match.
_STRING_OR_BRACKET = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[][{}]')


def parse(text: str | bytes) -> Body:
    """One such value would otherwise make every list and watch fail that it is part of."""
    try:
        body: Body = json.loads(text)
    except RecursionError:
        body = json.loads(_without_deep_values(text if isinstance(text, str) else text.decode()))
    return body


def _without_deep_values(text: str) -> str:
    kept, depth, start = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{") and (depth := depth + 1) == _KEPT_DEPTH:
            kept += [text[start : token.start()], "null"]
        elif token[0] in ("]", "}") and (depth := depth - 1) == _KEPT_DEPTH - 1:
            start = token.end()
    return "".join([*kept, text[start:]])
