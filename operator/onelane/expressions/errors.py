"""The one error that this package raises, and how it quotes an expression."""

_EXCERPT_LENGTH = 80
# The advice for what is beyond a limit.
USE_A_SCRIPT = "use a script"


class ExpressionError(ValueError):
    """An expression that cannot be parsed or evaluated. Its text is one printable line."""

    def __init__(
        self, cause: str, source: str | None = None, offset: int = 0, code: str = "", advice: str = ""
    ) -> None:
        super().__init__(cause, source, offset)
        self.cause = cause
        self.source = source
        self.offset = offset
        self.code = code
        # What to write instead, where the cause does not say it.
        self.advice = advice

    def __str__(self) -> str:
        if self.source is None:
            return self.cause
        return f"{self.cause}, at position {self.offset + 1} of {excerpt(self.source, self.offset)}"

    def located(self, source: str, offset: int = 0) -> "ExpressionError":
        """This error with a place, unless it has one: the innermost place is the most exact."""
        return self if self.source is not None else ExpressionError(self.cause, source, offset, self.code, self.advice)


def excerpt(text: str, offset: int = 0) -> str:
    """Quote the part of `text` around `offset`, with nothing in it that could break a line or steer a terminal."""
    start = max(0, min(offset - _EXCERPT_LENGTH // 2, len(text) - _EXCERPT_LENGTH))
    end = start + _EXCERPT_LENGTH
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[start:end])
    return f'"{"..." if start else ""}{shown}{"..." if end < len(text) else ""}"'
