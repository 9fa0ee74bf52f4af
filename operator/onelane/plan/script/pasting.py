"""Tells where a value that is pasted into a script, as GitHub does it, would act otherwise than one that stays text."""

import re
from enum import Enum

from onelane.plan.script.builtins import ASSIGNMENT
from onelane.plan.script.scanner import Syntax
from onelane.plan.script.slots import HOLE, Slot

_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["`]|\$[\w{(@*#?]|\\["$`\\\n]')
_SPECIAL_WITHOUT_QUOTES = re.compile(r"""[;&|<>()`"'\\*?\n]|\$[\w{(@*#?]|^[~#]|\{.*,.*\}""")


class Pasting(Enum):
    # It would be several words, or none.
    SPLIT = "split"
    # The shell would run or expand it.
    SCRIPT = "script"


def effect_of_pasting(syntax: Syntax, slot: Slot, value: str | None) -> Pasting | None:
    """For a value that is not known, only what its place gives away."""
    reference = slot.reference or ""
    if not reference.endswith('"'):
        in_single_quotes = reference.endswith("'")
        is_special = "'" in (value or "") if in_single_quotes else _SPECIAL_IN_DOUBLE_QUOTES.search(value or "")
        return Pasting.SCRIPT if reference and is_special else None
    command, position = _as_whole_word(syntax, slot)
    if position == 0 and (value is None or not re.fullmatch(r"[^\s=]+", value)):
        return Pasting.SCRIPT
    if value is None:
        return Pasting.SPLIT if command == "for" and position else None
    if _SPECIAL_WITHOUT_QUOTES.search(value):
        return Pasting.SCRIPT
    return Pasting.SPLIT if re.search(r"[ \t]", value) or (not value and position) else None


def _as_whole_word(syntax: Syntax, slot: Slot) -> tuple[str, int | None]:
    """The command in which the value is a word by itself, and that word's position."""
    for words in syntax.commands:
        rest = words[next((i for i, word in enumerate(words) if not ASSIGNMENT.match(word.text)), len(words)) :]
        for position, word in enumerate(rest):
            if not word.text.strip(HOLE) and any(each is slot for each in word.slots):
                return rest[0].text, position
    return "", None
