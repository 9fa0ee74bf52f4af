"""Finds what bash understands in a script and a plain `sh` such as dash does not, or takes for something else."""

import re
from collections.abc import Iterator

from onelane.plan.script.builtins import split_command, unquoted
from onelane.plan.script.scanner import Syntax
from onelane.plan.script.slots import Word

_TOKEN = re.compile(
    r"\(\(|[<>]\(|&>|\|&|;;?&|\$['\[]|\$\(<"
    r"|\$\{(?:!\w+.*|#?[\w@*]+[:/^,\[@])"
    r"|\$\{?(?:BASH\w*|PIPESTATUS|RANDOM|SECONDS|OSTYPE|HOSTTYPE|E?UID|FUNCNAME|EPOCHSECONDS)\b.*"
)
_BUILTINS = {"[[", "source", "declare", "typeset", "let", "shopt", "pushd", "popd", "mapfile", "readarray"}
_BUILTINS |= {"function", "select", "disown", "compgen", "coproc"}
# For a command that both have, the arguments that only bash takes or that it reads in another way.
_ARGUMENTS = {
    "[": r"==|-v",
    "test": r"==|-v",
    "set": r"pipefail|errtrace|-[a-z]*E[a-z]*",
    "trap": r"ERR|DEBUG|RETURN|SIG[A-Z]+",
    "read": r"-r?[adnNstu].*",
    "printf": r"-v|.*%q.*",
    "export": r"-[fn]",
    "local": r"-[aAinr]+",
    "type": r"-[aptP]",
    "wait": r"-n",
}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(?:\+=|=\(|\[.*\]\+?=)")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\$\{[^}]*\}|\$\(.*\)|`[^`]*`""", re.DOTALL)
_BRACES = re.compile(r"\{[^{},]*,[^{}]*\}|\{[\w\0]+\.\.[\w\0.]+\}")
_ARITHMETIC = re.compile(r"\$\(\([^)]*(\*\*|\+\+|\d#|RANDOM)")
_ESCAPE_THAT_DASH_EXPANDS = re.compile(r"""['"][^'"]*(\\[nt])""")


def bash_features(syntax: Syntax) -> Iterator[str]:
    """Each as it is written."""
    for words in syntax.commands:
        yield from _of_command(words)
    yield from filter(_TOKEN.fullmatch, syntax.tokens)
    yield from (operator for operator, _ in syntax.redirections if operator == "<<<")


def _of_command(words: list[Word]) -> Iterator[str]:
    name, arguments = split_command(words)
    if name in _BUILTINS:
        yield name
    if pattern := _ARGUMENTS.get(name):
        yield from (f"{name} {text}" for text in map(unquoted, arguments) if re.fullmatch(pattern, text))
    if name == "echo" and arguments:
        if re.fullmatch("-n?[eE]n?", arguments[0].text):
            yield f"echo {arguments[0].text}"
        plain = (word.text for word in arguments if "$(" not in word.text)
        yield from (f"echo with {found[1]}" for text in plain if (found := _ESCAPE_THAT_DASH_EXPANDS.search(text)))
    for word in words if name in ("local", "export", "readonly") else words[: len(words) - len(arguments)]:
        if assignment := _ASSIGNMENT.match(word.text):
            yield assignment[0]
    for word in words:
        if braces := _BRACES.search(_QUOTED.sub("", word.text)):
            yield braces[0]
        if arithmetic := _ARITHMETIC.search(word.text.partition("'")[0]):
            yield f"{arithmetic[1]} in $(( ))"
