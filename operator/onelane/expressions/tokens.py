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
    "'": ("a string is not closed", "end it with ', and write '' for a quote inside it"),
    '"': ("strings take single quotes", ""),
    "=": ("equality is written ==", ""),
    "&": ("'and' is written &&", ""),
    "|": ("'or' is written ||", ""),
}
_ADVICE_BY_CHARACTER = {
    **dict.fromkeys("-+*/%", "expressions have no arithmetic, so compute it in a script, or join text with format()"),
    **dict.fromkeys("?:", "write a choice as CONDITION && A || B"),
}


class Token(NamedTuple):
    kind: str  # "string", "number", "name", "end", or the symbol itself
    text: str
    source: str
    offset: int

    def error(self, cause: str, advice: str = "") -> ExpressionError:
        return ExpressionError(cause, self.source, self.offset, advice=advice)

    def misplaced(self) -> ExpressionError:
        usual = "put text in single quotes, and an operator such as == or && between two values"
        advice = _ADVICE_BY_CHARACTER.get(self.text[:1], usual)
        cause, advice = _LIKELY_MISTAKES.get(self.text, (f"unexpected {excerpt(self.text)}", advice))
        return ExpressionError(cause, self.source, self.offset, "misplaced", advice)


def tokenize(source: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(source):
        kind, text = str(match.lastgroup), match[0]
        if kind == "other":
            raise Token(kind, text, source, match.start()).misplaced()
        if kind != "space":
            tokens.append(Token(text if kind == "symbol" else kind, text, source, match.start()))
    return [*tokens, Token("end", "", source, len(source))]
