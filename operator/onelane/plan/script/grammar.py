"""Just enough of the shell's grammar to know where a command starts and which `)` ends a `$(`."""

from onelane.plan.script.builtins import ASSIGNMENT
from onelane.plan.script.slots import Word

_BEFORE_A_COMMAND = {"!", "{", "do", "elif", "else", "if", "then", "time", "until", "while"}


class CommandList:
    """Takes the words and operators of one script or command substitution, and groups them into simple commands."""

    def __init__(self) -> None:
        self.commands: list[list[Word]] = [[]]
        self.in_double_brackets = False
        self.takes_assignment = True
        self._unclosed: list[str] = []  # "(" and "case"
        self._last_operator = ""

    def add_word(self, word: Word) -> None:
        words = self.commands[-1]
        if not words and word.text in _BEFORE_A_COMMAND:
            return
        if not words and word.text == "esac" and self._last_operator != "|" and self._unclosed[-1:] == ["case"]:
            self._unclosed.pop()
        elif len(words) == 2 and words[0].text == "case" and word.text == "in":
            self._unclosed.append("case")
            self._end_command("")
        elif len(words) == 1 and words[0].text == "function":
            words.append(Word(word.text, []))
            self._end_command("")
        else:
            self.in_double_brackets = word.text != "]]" if self.in_double_brackets else word.text == "[[" and not words
            self.takes_assignment = self.takes_assignment and ASSIGNMENT.match(word.text) is not None
            words.append(word)

    def is_ended_by(self, operator: str) -> bool:
        """A `)` that belongs to no subshell and no case pattern ends the list."""
        return operator == ")" and not self._unclosed

    def add_operator(self, operator: str) -> None:
        if operator == "(":
            self._unclosed.append("(")
        elif operator == ")" and self._unclosed[-1:] == ["("]:
            self._unclosed.pop()
        words = self.commands[-1]
        awaits_in = operator == "\n" and len(words) == 2 and words[0].text == "case"
        if not (self.in_double_brackets or awaits_in):
            self._end_command(operator)

    def _end_command(self, operator: str) -> None:
        if self.commands[-1]:
            self.commands.append([])
        self.takes_assignment = True
        self._last_operator = operator
