"""The arguments that bash evaluates although they are quoted. `sh` is bash in many images, so this holds for both."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise

from onelane.plan.script.slots import ARITHMETIC, HOLE, Word, harmless_only, restrict

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[.*\])?\+?=", re.DOTALL)

_VARIABLE_NAME = harmless_only("where the shell expects a variable's name")
_ARRAY_TEXT = harmless_only("in the declaration of an array or a name reference")
_NUMERIC_TESTS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}
_DECLARATIONS = {"declare", "typeset", "local", "readonly", "export"}
_BUILT_IN_INTEGERS = {"RANDOM", "SRANDOM", "OPTIND", "HISTCMD", "SECONDS"}
_OPTION_BEFORE_A_NAME = {"[[": "-v", "[": "-v", "test": "-v", "printf": "-v", "wait": "-p"}


def restrict_evaluated_arguments(commands: Sequence[list[Word]]) -> None:
    integers = set(_BUILT_IN_INTEGERS)
    for words in commands:
        name, arguments = split_command(words)
        _restrict_arguments(name, arguments)
        if name in _DECLARATIONS and "i" in _flags(arguments):
            integers.update(re.split(r"[\[+=]", unquoted(word))[0] for word in arguments)
    # A second pass, as a function may assign to an integer that is declared further down.
    for words in commands:
        for word in words:
            if (assignment := ASSIGNMENT.match(unquoted(word))) and assignment[1] in integers:
                restrict(word.slots, ARITHMETIC)


def split_command(words: list[Word]) -> tuple[str, list[Word]]:
    """Its name and its arguments, without the assignments before them."""

    def is_prefix(word: Word) -> bool:
        return word.text in ("command", "builtin", "-p", "--") or ASSIGNMENT.match(word.text) is not None

    rest = list(dropwhile(is_prefix, words))
    return (unquoted(rest[0]), rest[1:]) if rest else ("", [])


def _restrict_arguments(name: str, arguments: list[Word]) -> None:
    for left, right in pairwise(arguments):
        if name == "[[" and _NUMERIC_TESTS & {left.text, right.text}:
            restrict(left.slots + right.slots, ARITHMETIC)
        if unquoted(left) == _OPTION_BEFORE_A_NAME.get(name):
            _restrict_name(right)
    flags = _flags(arguments)
    for word in arguments:
        if name == "let" or (name in _DECLARATIONS and "i" in flags):
            restrict(word.slots, ARITHMETIC)
        elif name in ("read", "unset"):
            _restrict_name(word)
        elif name in _DECLARATIONS:
            if name != "export" and HOLE in word.text.partition("=")[0]:
                _restrict_name(word)
            if flags & set("aAn") and not word.text.partition("=")[2].startswith("("):
                restrict(word.slots, _ARRAY_TEXT)


def _restrict_name(word: Word) -> None:
    restrict(word.slots, ARITHMETIC if "[" in word.text else _VARIABLE_NAME)


def _flags(arguments: list[Word]) -> set[str]:
    return {flag for word in arguments if word.text.startswith("-") for flag in word.text[1:]}


def unquoted(word: Word) -> str:
    return re.sub(r"""["'\\]""", "", word.text)
