"""Finds what bash understands in a script and a plain `sh` such as dash does not, or takes for something else."""

import re
from collections.abc import Iterator

from onelane.plan.script.builtins import ASSIGNMENT, split_command, unquoted
from onelane.plan.script.scanner import Syntax
from onelane.plan.script.slots import Word

_VARIABLES = r"BASH_(?:SOURCE|REMATCH|COMMAND)|BASHPID|PIPESTATUS|RANDOM|SECONDS|EPOCHSECONDS|(?:OS|HOST)TYPE|E?UID"
_TOKEN = re.compile(
    r"\(\(|[<>]\(|&>|\|&|;;?&|\$['\[]|\$\(<"
    r"|\$\{(?:!\w.*|#?[\w@*]+[:/^,\[@])"
    # With a default, as in ${UID:-0}, the script does without it.
    rf"|\$\{{?(?:{_VARIABLES}|FUNCNAME)[}}%#]?"
)
_BUILTINS = {"[[", "source", "declare", "typeset", "let", "shopt", "pushd", "mapfile", "readarray", "function"}
_BUILTINS |= {"select", "compgen", "coproc"}
# For a command that both have, the arguments that only bash takes or that it reads in another way.
_ANY_ARGUMENT = {
    "set": r"pipefail|errtrace",
    "trap": r"ERR|DEBUG|RETURN|SIG[A-Z]+",
    "read": r"-r?[adeinNstu].*",
}
_FIRST_ARGUMENT = {
    "echo": r"-n?[eE]n?",
    "printf": r"-v|(?s:[^%]|%[^q])*+%q.*",
    # Only bash also looks in the current folder.
    ".": r"[\w.-]+",
    "export": r"-[fn]",
    "local": r"-[aAinr]+",
    "type": r"-[aptP]",
    "kill": r"-SIG[A-Z]+",
    "wait": r"-n",
}
# A test's operator, as opposed to the same text as its operand.
_TEST = re.compile(r"(?<!=) (==) |^(?: !)? (-v) (?!!?= )")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+(?:\+=|=\(|\[.*\]\+?=)")
_QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+"|\$\{[^}]*+\}?|\$\(.*\)|`[^`]*+`""", re.DOTALL)
_BRACES = re.compile(r"\{[^{},]*+,[^{}]*+\}|\{(?:[-\d\0]++\.\.[-\d\0.]++|[a-zA-Z]\.\.[a-zA-Z])\}")
_LITERAL = re.compile(r"""\\.|'[^']*+'|("(?:[^"\\]|\\.)*+")""", re.DOTALL)
_ARITHMETIC = re.compile(r"(?<!\\)\$\(\([^)]{0,200}?(\*\*|\+\+|(?<=\w)--|\d#|\bRANDOM\b|\bSECONDS\b)")


def bash_features(syntax: Syntax) -> Iterator[str]:
    """Each as it is written."""
    commands = [words for words in syntax.commands if words]
    for words in {tuple(word.text for word in words): words for words in commands}.values():
        yield from _of_command(words)
    for words in commands:
        at = words[0].tokens_before
        if syntax.tokens[at : at + 1] == ["()"] and re.search(r"[-.:]", words[0].text):
            yield f"the name {words[0].text}()"
    assigned = {found[1] for words in commands for word in words if (found := ASSIGNMENT.match(word.text))}
    yield from (token for token in filter(_TOKEN.fullmatch, syntax.tokens) if token.strip("${}%#") not in assigned)
    for operator, target in syntax.redirections:
        if operator == "<<<" or (operator == ">&" and re.match(r"[A-Za-z./]", unquoted(target))):
            yield operator


def escapes_in_echo(syntax: Syntax) -> Iterator[str]:
    """Bash prints these as they are, and dash prints what they stand for."""
    for words in (words for words in syntax.commands if words and words[0].text == "echo"):
        texts = (word.text for word in words if not re.search(r"\$[({]|`", word.text))
        for quoted in (found[0] for text in texts for found in _LITERAL.finditer(text) if found[0][0] != "\\"):
            yield from (f"echo with {escape}" for escape in re.findall(r"\\(?:[nt]|033)", quoted))


def _of_command(words: list[Word]) -> Iterator[str]:
    name, arguments = split_command(words)
    texts = list(map(unquoted, arguments))
    # Alone, such a word is a pattern of a `case`.
    if name in _BUILTINS and arguments:
        yield name
    for patterns, candidates in ((_ANY_ARGUMENT, texts), (_FIRST_ARGUMENT, texts[:1])):
        if name in patterns:
            shown = (text for text in candidates if re.fullmatch(patterns[name], text))
            yield from (f"set -o {text}" if name == "set" else f"{name} {text}" for text in shown)
    if name in ("[", "test") and (operator := _TEST.search("".join(f" {_shape(word)}" for word in arguments))):
        yield f"{name} {operator[1] or operator[2]}"
    for word in words if name in ("local", "export", "readonly") else words[: len(words) - len(arguments)]:
        if assignment := _ASSIGNMENT.match(word.text):
            yield assignment[0]
    for position, word in enumerate(words):
        if "{" not in word.text and "((" not in word.text:
            continue
        is_assignment = position < len(words) - len(arguments) and ASSIGNMENT.match(word.text)
        if not is_assignment and (braces := _BRACES.search(_shape(word))):
            yield braces[0]
        if arithmetic := _ARITHMETIC.search(_LITERAL.sub(r"\1", word.text)):
            yield f"{arithmetic[1]} in $(( ))"


def _shape(word: Word) -> str:
    """Without what is quoted or expanded in it."""
    return _QUOTED.sub("…", word.text)
