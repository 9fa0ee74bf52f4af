"""Tells where a value that is pasted into a script, as GitHub does it, would act otherwise than one that stays text."""

import re
from enum import Enum, auto
from itertools import dropwhile

from onelane.plan.script.builtins import ASSIGNMENT
from onelane.plan.script.scanner import Syntax
from onelane.plan.script.slots import HOLE, Slot, Word

_EXPANSION = r"`|\$[\w{(@*#?]"
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(rf'{_EXPANSION}|"|\\[$\\\n]')
_SPECIAL_WITHOUT_QUOTES = re.compile(rf"""{_EXPANSION}|[;&|<>()"'\\]|\n.|[ \t](?:#|~/)""")
# A ? or [ in an address or in a package's extras matches no file.
_SEVERAL_WORDS = re.compile(r"[ \t\n*]|(?:\?|\[[\w-]+\])[\w-]*\.\w+$")
_BRACES = re.compile(r"\{[^{},]*+,[^{}]*+\}")
_DEFAULT_IN_QUOTES = re.compile(r'"\$\{[^{}"]*+\}"')


class Pasting(Enum):
    # It would be several words, or the names of files.
    SPLIT = auto()
    # It would be no word at all.
    LEFT_OUT = auto()
    # The shell would run or expand it.
    SCRIPT = auto()


class Place(Enum):
    COMMENT = auto()
    SINGLE_QUOTES = auto()
    DOUBLE_QUOTES = auto()
    # The rest have no quotes.
    WHOLE_COMMAND = auto()
    PROGRAM = auto()
    LOOP_ITEMS = auto()
    ARGUMENT = auto()
    ASSIGNED = auto()
    START_OF_WORD = auto()
    INSIDE_WORD = auto()


def places_of_values(syntax: Syntax) -> list[Place]:
    """One for each slot."""
    in_words: dict[int, Place] = {}
    for words in syntax.commands if syntax.slots else ():
        command = list(dropwhile(lambda word: ASSIGNMENT.match(word.text), words))
        for position, word in enumerate(words, start=len(command) - len(words)):
            if word.slots:
                place = _place_of_word(word, position, command)
                is_shared = place is Place.START_OF_WORD
                in_words |= dict.fromkeys(map(id, word.slots), Place.INSIDE_WORD if is_shared else place)
                in_words[id(word.slots[0])] = place
    return [_quoting(slot) or in_words.get(id(slot), Place.START_OF_WORD) for slot in syntax.slots]


def effect_of_pasting(place: Place, value: str | None) -> Pasting | None:
    """For a value that is not known, only what its place gives away."""
    if value is None:
        return {Place.WHOLE_COMMAND: Pasting.SCRIPT, Place.LOOP_ITEMS: Pasting.SPLIT}.get(place)
    if not value:
        is_a_word = place in (Place.WHOLE_COMMAND, Place.PROGRAM, Place.LOOP_ITEMS, Place.ARGUMENT)
        return Pasting.LEFT_OUT if is_a_word else None
    if _is_script(place, value):
        return Pasting.SCRIPT
    is_whole = place in (Place.COMMENT, Place.SINGLE_QUOTES, Place.DOUBLE_QUOTES, Place.ASSIGNED)
    return Pasting.SPLIT if not is_whole and _SEVERAL_WORDS.search(value) else None


def _is_script(place: Place, value: str) -> bool:
    match place:
        case Place.COMMENT:
            return False
        case Place.SINGLE_QUOTES:
            return "'" in value
        case Place.DOUBLE_QUOTES:
            return bool(_SPECIAL_IN_DOUBLE_QUOTES.search(value))
        case Place.ASSIGNED:
            by_place = re.search(r"^~(/|$)|\s", value)
        case Place.WHOLE_COMMAND | Place.PROGRAM:
            by_place = re.search(r"^(#|~/)|[\s=]", value)
        case Place.INSIDE_WORD:
            by_place = _BRACES.search(value)
        case _:
            by_place = re.match(r"#|~(/|$)", value) or _BRACES.search(value)
    return bool(by_place or _SPECIAL_WITHOUT_QUOTES.search(value))


def _quoting(slot: Slot) -> Place | None:
    """A reference to a value brings the quotes that its place lacks."""
    if not slot.reference:
        return Place.COMMENT
    return {'"': None, "'": Place.SINGLE_QUOTES}.get(slot.reference[-1], Place.DOUBLE_QUOTES)


def _place_of_word(word: Word, position: int, command: list[Word]) -> Place:
    """Assignments before the command have negative positions."""
    if _DEFAULT_IN_QUOTES.search(word.text):
        return Place.DOUBLE_QUOTES
    if position < 0 or (command[0].text in ("export", "local", "readonly") and ASSIGNMENT.match(word.text)):
        return Place.ASSIGNED
    if word.text != HOLE:
        return Place.START_OF_WORD if word.text.startswith(HOLE) else Place.INSIDE_WORD
    if position == 0:
        return Place.WHOLE_COMMAND if len(command) == 1 else Place.PROGRAM
    return Place.LOOP_ITEMS if command[0].text == "for" else Place.ARGUMENT
