"""A place in a script where a value stands: how to refer to the value there, and which values are safe."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

# Stands for a value while a script is scanned. No script can hold it.
HOLE = "\0"


@dataclass(frozen=True)
class Limit:
    place: str
    allowed: re.Pattern[str] | None = None
    allowed_in_words: str = ""

    def admits(self, text: str | None) -> bool:
        return text is not None and self.allowed is not None and self.allowed.fullmatch(text) is not None


def harmless_only(place: str) -> Limit:
    return Limit(place, re.compile(r"[A-Za-z0-9_./:+-]*"), "ASCII letters, digits and _ . / : + -")


def digits_only(place: str) -> Limit:
    return Limit(place, re.compile(r"[0-9]+"), "digits")


# Bash runs the command in `a[$(command)]` wherever it evaluates arithmetic, even out of a quoted variable.
ARITHMETIC = digits_only("in arithmetic or an array subscript")


@dataclass
class Slot:
    reference: str | None
    """What to write, with `%s` for the variable's name. None writes the value itself, so it needs a limit."""
    limits: list[Limit] = field(default_factory=list)
    replaces_previous: bool = False
    """The reference also takes the place of the backslash or `$` before it."""


@dataclass
class Word:
    text: str
    slots: list[Slot]
    """Those whose value becomes part of the word, so not those inside a command substitution."""
    tokens_before: int = 0
    """Tells the order of words, across commands and what is nested in them."""


def restrict(slots: Iterable[Slot], limit: Limit) -> None:
    for slot in slots:
        slot.limits.append(limit)
