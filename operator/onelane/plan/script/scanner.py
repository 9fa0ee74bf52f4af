"""Finds how each value in a shell script is quoted.

Values travel in variables, so the shell does not parse them even where this scanner misreads a script. The exceptions
are written in, and limited to harmless characters. Where shells disagree about quoting, all later values are refused.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from onelane.plan.script.builtins import restrict_evaluated_arguments
from onelane.plan.script.errors import ScriptError
from onelane.plan.script.grammar import CommandList
from onelane.plan.script.slots import ARITHMETIC, HOLE, Limit, Slot, Word, digits_only, harmless_only, restrict

_MAX_NESTING = 50
# What a value counts for in the cache. Its slot takes some hundred bytes.
_SLOT_SIZE = 10
# Room for all the scripts of the largest spec, as each leg of a matrix has the same ones.
_CACHED_CHARACTERS = 512 * 1024

_BARE = "${%s}"
_QUOTED = '"${%s}"'
_HERE_DOCUMENT = harmless_only("in a here-document")
_END_OF_DOCUMENT = Limit("in a here-document that it would end")
_ESCAPE_IN_BACKTICKS = Limit("after a backslash or $ inside backticks")

_BLANKS = re.compile(r"(?:[ \t]|\\\n)+")
_COMMENT = re.compile(r"#[^\n]*")
_LINE = re.compile(r"[^\n]*\n?")
_CONTINUED_LINE = re.compile(r"(?:[^\\\n]++|\\.?)*+\n?", re.DOTALL)
_OPERATOR = re.compile(r"\|\||[;&|()\n]")
# The scanner takes an operator one character at a time, and only the first one gives the token.
_WHOLE_OPERATOR = re.compile(r"(?<![;&|])(?:&&|\|[|&]?|;;?&?|&>?|\(\))")
_EXPANSION = re.compile(r"\$(?:\(\(|\(<(?![<(])|['\[(]|\{[#!]?[\w@*]*(?::?[-=?+]|.)?|\w*)")
_REDIRECTION = re.compile(r"[0-9]*+(<<<|<<-?|[<>]&|>>|>\||<>|[<>](?!\())")
_ORDINARY = re.compile(r"[\w./:=,+-]+")
_SUBSCRIPTED_NAME = re.compile(r"[A-Za-z_]\w*+\[")
_ARRAY_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+\+?=\(")
_NUMBER_RANGE = re.compile(r"\{[0-9\0]++(?:\.\.[0-9\0]++){1,2}\}")
_PARAMETER = re.compile(r"[#!]?(?:\w+|[@*#?$!-])")
_PARAMETER_OPERATOR = re.compile(r":?[-=?+]|[#%/^,]")
_SINGLE_QUOTED = re.compile(r"[^']*'?")
_PLAINLY_SINGLE_QUOTED = re.compile(r"""'[^'"`$}\\\0]*'""")
_ANSI_QUOTED = re.compile(r"(?:[^'\\]++|\\.?)*+'?", re.DOTALL)
_BACKTICKED = re.compile(r"(?:[^`\\]++|\\.?)*+", re.DOTALL)
_ESCAPE_OR_HOLE = re.compile(r"\\.|\0", re.DOTALL)
_QUOTING = re.compile(r"""'([^']*)'|"([^"]*)"|\\(.)""")


class _HereDocument(NamedTuple):
    delimiter: str
    expands: bool
    strips_tabs: bool

    def is_ended_by(self, line: str) -> bool:
        return (line.lstrip("\t") if self.strips_tabs else line).removesuffix("\n") == self.delimiter


class _LiteralLine(NamedTuple):
    """A line of a here-document whose values are written in, and so could spell its delimiter."""

    text: str
    slots: slice
    document: _HereDocument


class _Findings(NamedTuple):
    slots: list[Slot]
    literal_lines: list[_LiteralLine]
    size: int
    # Kept like any other result, as it may take the whole scan to find.
    refusal: str | None = None


class Syntax(NamedTuple):
    """What a script consists of, outside its comments, quotes and here-documents."""

    slots: list[Slot]
    # The simple commands, those inside others included.
    commands: list[list[Word]]
    # Each operator and each opening of an expansion, as in `&&`, `<<<`, `$((` or `${NAME:`.
    tokens: list[str]
    # Each redirection's operator, with the word after it.
    redirections: list[tuple[str, Word]]


def read_syntax(script: str) -> Syntax:
    """As far as it can be read. The operator has no use for this, so its cache does not hold it."""
    scanner = _Scanner(script, is_bash=True)
    with suppress(ScriptError):
        scanner.scan()
    return scanner.syntax


def find_slots(script: str, values: Sequence[str | None], *, is_bash: bool) -> list[Slot]:
    """One slot for each HOLE in `script`, in order."""
    findings = _scan(script, is_bash)
    if findings.refusal:
        raise ScriptError(findings.refusal)
    slots = list(findings.slots)
    for line in findings.literal_lines:
        texts = [*values[line.slots], None]
        filled = "".join(before + (text or "") for before, text in zip(line.text.split(HOLE), texts, strict=True))
        if line.document.is_ended_by(filled):
            slots[line.slots] = [replace(slot, limits=[_END_OF_DOCUMENT]) for slot in slots[line.slots]]
    return slots


@cached(LRUCache(_CACHED_CHARACTERS, getsizeof=lambda findings: findings.size), lock=Lock())
def _scan(script: str, is_bash: bool) -> _Findings:
    try:
        return _Scanner(script, is_bash).scan()
    except ScriptError as error:
        return _Findings([], [], len(script), str(error))


class _Scanner:
    """Each method reads one construct from just after its opening. `own` collects the slots of the word being read."""

    def __init__(self, script: str, is_bash: bool) -> None:
        self._text = script
        self._at = 0
        self._is_bash = is_bash
        self._slots: list[Slot] = []
        self._literal_lines: list[_LiteralLine] = []
        self._commands: list[list[Word]] = []
        self._tokens: list[str] = []
        self.syntax = Syntax(self._slots, self._commands, self._tokens, [])
        self._nesting = 0
        self._in_backticks = False
        self._doubt: Limit | None = None

    def scan(self) -> _Findings:
        self._command_list(in_parentheses=False)
        restrict_evaluated_arguments(self._commands)
        return _Findings(self._slots, self._literal_lines, len(self._text) + _SLOT_SIZE * len(self._slots))

    # Commands

    def _command_list(self, *, in_parentheses: bool) -> None:
        commands = CommandList()
        pending: list[_HereDocument] = []
        while self._peek():
            if self._match(_BLANKS) or self._comment():
                continue
            if not commands.in_double_brackets and self._skip("(("):
                self._tokens.append("((" if self._double_parentheses([]) else "")
            elif redirection := self._match(_REDIRECTION):
                self._redirection(redirection[1], pending)
            elif operator := self._match(_OPERATOR):
                if in_parentheses and commands.is_ended_by(operator[0]):
                    break
                commands.add_operator(operator[0])
                self._tokens.append(self._match_in_place(_WHOLE_OPERATOR, operator.start()))
                if operator[0] == "\n":
                    for document in pending:
                        self._here_document(document)
                    pending.clear()
                elif commands.in_double_brackets:
                    self._skip("#")  # part of a pattern such as (#|;), not a comment
            else:
                commands.add_word(self._word(takes_assignment=commands.takes_assignment))
        if pending and in_parentheses:
            self._doubt = Limit("after a here-document that starts inside $( ) and ends outside")
        self._commands += commands.commands

    def _comment(self) -> bool:
        comment = self._match(_COMMENT)
        if comment:
            self._add_each(comment[0], [], "")
        return comment is not None

    def _redirection(self, operator: str, pending: list[_HereDocument]) -> None:
        self._match(_BLANKS)
        target = self._word()
        self.syntax.redirections.append((operator, target))
        if operator in ("<<", "<<-"):
            restrict(target.slots, Limit("in a here-document's delimiter"))
            delimiter = _QUOTING.sub(lambda quoted: quoted[1] or quoted[2] or quoted[3] or "", target.text)
            pending.append(_HereDocument(delimiter, expands=delimiter == target.text, strips_tabs=operator == "<<-"))
        elif operator.endswith("&"):
            restrict(target.slots, digits_only(f"after {operator}, where bash expands it twice"))

    def _here_document(self, document: _HereDocument) -> None:
        lines = []
        while line := self._read(_CONTINUED_LINE if document.expands else _LINE):
            if HOLE not in line and document.is_ended_by(line):
                break
            lines.append(line)
        if not line and self._nesting:
            self._doubt = Limit("in or after a here-document whose delimiter is not on a line of its own")
        first = len(self._slots)
        if document.expands:
            with self._reading("".join(lines)):
                while self._peek():
                    self._piece([], _BARE, in_quotes=True)
        else:
            for line in lines:
                self._literal_line(line, document)
        restrict(self._slots[first:], _HERE_DOCUMENT)

    def _literal_line(self, line: str, document: _HereDocument) -> None:
        first = len(self._slots)
        self._add_each(line, [], None)
        if HOLE in line:
            self._literal_lines.append(_LiteralLine(line, slice(first, len(self._slots)), document))

    # Words

    def _word(self, *, takes_assignment: bool = False) -> Word:
        start, tokens_before = self._at, len(self._tokens)
        own: list[Slot] = []
        if takes_assignment and self._match(_SUBSCRIPTED_NAME):
            self._arithmetic(own, "[]")
        elif self._match(_ARRAY_ASSIGNMENT):
            self._array(own)
        while True:
            if self._skip("<(") or self._skip(">("):
                self._tokens.append(self._text[self._at - 2 : self._at])
                with self._nested():
                    self._command_list(in_parentheses=True)
            elif self._peek() in " \t\n;&|()<>":  # also true at the end of the text
                return Word(self._text[start : self._at].replace("\\\n", ""), own, tokens_before)
            elif numbers := self._match(_NUMBER_RANGE):
                # Bash expands a range before variables, so only a number that is written in works.
                self._add_each(numbers[0], own, None, digits_only("in a range such as {1..9}"))
            else:
                self._piece(own, _QUOTED, in_quotes=False)

    def _array(self, own: list[Slot]) -> None:
        with self._nested():
            while self._peek() and not self._skip(")"):
                if self._match(_BLANKS) or self._comment():
                    continue
                if self._skip("["):
                    self._arithmetic(own, "[]")
                if self._peek() in "\n;&|(<>":
                    self._at += 1
                else:
                    own += self._word().slots

    def _piece(self, own: list[Slot], reference: str, *, in_quotes: bool) -> None:
        """Read plain characters, a value, or one quoted string or expansion."""
        if self._match(_ORDINARY):
            return
        char = self._peek()
        self._at += 1
        if char == HOLE:
            self._add(own, reference)
        elif char in "\\$" and self._skip(HOLE):
            # As before a letter, a backslash stays inside quotes and goes outside them. A `$` stays a `$`.
            kept = "\\" + char if in_quotes or char == "$" else ""
            self._add(own, kept + reference, replaces_previous=True)
        elif char == "\\":
            self._at += 1
        elif char == "$":
            self._dollar(own, in_quotes=in_quotes)
        elif char == "`":
            self._backticks(in_quotes=in_quotes)
        elif char == '"' and not in_quotes:
            self._double_quotes(own)
        elif char == "'" and not in_quotes:
            self._add_each(self._read(_SINGLE_QUOTED), own, f"'{_QUOTED}'")

    def _double_quotes(self, own: list[Slot]) -> None:
        while self._peek() and not self._skip('"'):
            self._piece(own, _BARE, in_quotes=True)

    def _ansi_quotes(self, own: list[Slot]) -> None:
        for found in _ESCAPE_OR_HOLE.findall(self._read(_ANSI_QUOTED)):
            if found == HOLE:
                self._add(own, f"'{_QUOTED}$'")
            elif found.endswith(HOLE):
                self._add(own, f"\\\\'{_QUOTED}$'", replaces_previous=True)
            elif found == "\\'" and not self._is_bash:
                self._doubt = Limit("after a \\' inside $'...', which only some sh understand")

    # Expansions

    def _dollar(self, own: list[Slot], *, in_quotes: bool) -> None:
        if not (in_quotes and self._peek() == "'"):
            self._tokens.append(self._match_in_place(_EXPANSION, self._at - 1))
        with self._nested():
            if self._skip("(("):
                self._double_parentheses(own)
            elif self._skip("("):
                self._command_list(in_parentheses=True)
            elif self._skip("["):
                self._arithmetic(own, "[]")
            elif self._skip("{"):
                self._parameter(own, in_quotes=in_quotes)
            elif not in_quotes and self._skip("'"):
                self._ansi_quotes(own)
            else:
                self._skip("$")

    def _double_parentheses(self, own: list[Slot]) -> bool:
        """Whether it was arithmetic, and not a subshell that starts with a subshell."""
        self._arithmetic(own, "()")
        if not (is_arithmetic := self._skip(")")):
            with self._nested():
                self._command_list(in_parentheses=True)
        return is_arithmetic

    def _arithmetic(self, own: list[Slot], brackets: str) -> None:
        inner: list[Slot] = []
        unclosed = 1
        while unclosed and (char := self._peek()):
            unclosed += (char == brackets[0]) - (char == brackets[1])
            self._piece(inner, _BARE, in_quotes=False)
        restrict(inner, ARITHMETIC)
        own += inner

    def _parameter(self, own: list[Slot], *, in_quotes: bool) -> None:
        if self._match(_PARAMETER) and self._skip("["):
            self._arithmetic(own, "[]")
        limit = None
        if not self._match(_PARAMETER_OPERATOR):
            limit = ARITHMETIC if self._peek() == ":" else Limit("in a variable's name")
        inner: list[Slot] = []
        while self._peek() and not self._skip("}"):
            if self._skip('"'):
                self._double_quotes(inner)
            elif not (in_quotes and self._match(_PLAINLY_SINGLE_QUOTED)):
                if in_quotes and self._peek() == "'":
                    self._doubt = Limit("""after a ' inside "${...}", which shells read differently""")
                self._piece(inner, _BARE if limit else _QUOTED, in_quotes=in_quotes)
        if limit:
            restrict(inner, limit)
        own += inner

    def _backticks(self, *, in_quotes: bool) -> None:
        """The shell removes one level of backslashes, then reads the rest as a script."""
        body = self._read(_BACKTICKED)
        self._skip("`")
        escapable = '$`\\"' if in_quotes else "$`\\"
        script = _ESCAPE_OR_HOLE.sub(lambda found: found[0][-1] if found[0][-1] in escapable else found[0], body)
        first = len(self._slots)
        outer, self._in_backticks = self._in_backticks, True
        with self._reading(script):
            self._command_list(in_parentheses=False)
        self._in_backticks = outer
        holes = [found for found in _ESCAPE_OR_HOLE.findall(body) if found.endswith(HOLE)]
        escaped = [slot for slot, hole in zip(self._slots[first:], holes, strict=True) if hole != HOLE]
        restrict(escaped, _ESCAPE_IN_BACKTICKS)

    # Slots

    def _add(self, own: list[Slot], reference: str | None, *, replaces_previous: bool = False) -> Slot:
        slot = Slot(reference, [self._doubt] if self._doubt else [], replaces_previous)
        if replaces_previous and self._in_backticks:
            slot.limits.append(_ESCAPE_IN_BACKTICKS)
        self._slots.append(slot)
        own.append(slot)
        return slot

    def _add_each(self, text: str, own: list[Slot], reference: str | None, *limits: Limit) -> None:
        for _ in range(text.count(HOLE)):
            self._add(own, reference).limits += limits

    # Reading

    def _peek(self) -> str:
        return self._text[self._at : self._at + 1]

    def _skip(self, text: str) -> bool:
        found = self._text.startswith(text, self._at)
        self._at += len(text) * found
        return found

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._text, self._at)
        if match:
            self._at = match.end()
        return match

    def _match_in_place(self, pattern: re.Pattern[str], start: int) -> str:
        match = pattern.match(self._text, start)
        return match[0] if match else ""

    def _read(self, pattern: re.Pattern[str]) -> str:
        match = self._match(pattern)
        return match[0] if match else ""

    @contextmanager
    def _nested(self) -> Iterator[None]:
        if self._nesting == _MAX_NESTING:
            raise ScriptError(f"the script is nested more than {_MAX_NESTING} deep; pass its values through env")
        self._nesting += 1
        yield
        self._nesting -= 1

    @contextmanager
    def _reading(self, text: str) -> Iterator[None]:
        outer = self._text, self._at
        self._text, self._at = text, 0
        with self._nested():
            yield
        self._text, self._at = outer
