"""An expression's text as tokens."""

import re
from typing import NamedTuple

from onelane.expressions.errors import ExpressionError, excerpt

_TOKEN = re.compile(
    r"""
      (?P<space>  \s+ )
    | (?P<string> '(?:[^']++|'')*+' )
    | (?P<number> (?:[+-]|\.?[0-9])[\w.+-]* )
    | (?P<name>   [A-Za-z_][A-Za-z0-9_-]* )
    | (?P<symbol> &&|\|\||[<>=!]=|[<>!()\[\].,*] )
    | (?P<other>  . )
    """,
    re.VERBOSE,
)
_LIKELY_MISTAKES = {
    "'": "a string is not closed",
    '"': "strings take single quotes",
    "=": "equality is written ==",
    "&": "'and' is written &&",
    "|": "'or' is written ||",
}


class Token(NamedTuple):
    kind: str  # "string", "number", "name", "end", or the symbol itself
    text: str
    source: str
    offset: int

    def error(self, cause: str) -> ExpressionError:
        return ExpressionError(cause, self.source, self.offset)


def tokenize(source: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(source):
        kind, text = str(match.lastgroup), match[0]
        if kind == "other":
            raise ExpressionError(_LIKELY_MISTAKES.get(text, f"unexpected {excerpt(text)}"), source, match.start())
        if kind != "space":
            tokens.append(Token(text if kind == "symbol" else kind, text, source, match.start()))
    return [*tokens, Token("end", "", source, len(source))]
