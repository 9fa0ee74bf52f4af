"""The grammar, by recursive descent from the loosest operator to the tightest."""

import difflib
import math
from collections.abc import Callable

from onelane.expressions.errors import USE_A_SCRIPT, ExpressionError, excerpt
from onelane.expressions.functions import FUNCTIONS, MAX_ARGUMENTS
from onelane.expressions.limits import MAX_DEPTH, MAX_LENGTH
from onelane.expressions.tokens import Token, tokenize
from onelane.expressions.tree import Call, Case, Comparison, Context, Index, Literal, Logical, Node, Not, Star
from onelane.expressions.values import read_number

_KEYWORDS = {"null": None, "true": True, "false": False, "NaN": math.nan, "Infinity": math.inf}
_TOO_DEEP = f"the expression is nested more than {MAX_DEPTH} deep"


def parse_tree(source: str) -> Node:
    if len(source) > MAX_LENGTH:
        raise ExpressionError(
            f"the expression is longer than {MAX_LENGTH:,} characters", source, MAX_LENGTH, advice=USE_A_SCRIPT
        )
    return _Parser(source).whole()


class _Parser:
    def __init__(self, source: str) -> None:
        self._unread = tokenize(source)[::-1]
        self._open_brackets = 0

    def whole(self) -> Node:
        end = self._accept("end")
        return Literal(end, None) if end else self._expression_until("end")[0]

    def _expression_until(self, *closers: str) -> tuple[Node, Token]:
        # Counted on the way down, as the tree's own depth is known only after the recursion.
        if self._open_brackets > MAX_DEPTH:
            raise self._unread[-1].error(_TOO_DEEP, USE_A_SCRIPT)
        self._open_brackets += 1
        node = self._chain("||", self._conjunction)
        self._open_brackets -= 1
        return node, self._expect(*closers)

    def _conjunction(self) -> Node:
        return self._chain("&&", self._equality)

    def _equality(self) -> Node:
        return self._comparisons(("==", "!="), self._ordering)

    def _ordering(self) -> Node:
        return self._comparisons(("<", "<=", ">", ">="), self._negation)

    def _chain(self, symbol: str, operand: Callable[[], Node]) -> Node:
        operands = [operand()]
        while self._accept(symbol):
            operands.append(operand())
        return operands[0] if len(operands) == 1 else self._shallow(Logical(operands[0].token, symbol, *operands))

    def _comparisons(self, symbols: tuple[str, ...], operand: Callable[[], Node]) -> Node:
        node = operand()
        while token := self._accept(*symbols):
            node = self._shallow(Comparison(token, node, operand()))
        return node

    def _negation(self) -> Node:
        marks = []
        while token := self._accept("!"):
            marks.append(token)
        node = self._access()
        for mark in reversed(marks):
            node = self._shallow(Not(mark, node))
        return node

    def _access(self) -> Node:
        node = self._primary()
        while token := self._accept(".", "["):
            key = self._key_after_dot() if token.kind == "." else self._key_in_brackets()
            node = self._shallow(Star(token, node) if key is None else Index(token, node, key))
        return node

    def _key_after_dot(self) -> Node | None:
        token = self._expect("name", "*")
        return None if token.kind == "*" else Literal(token, token.text)

    def _key_in_brackets(self) -> Node | None:
        if self._accept("*"):
            self._expect("]")
            return None
        return self._expression_until("]")[0]

    def _primary(self) -> Node:
        token = self._expect("name", "string", "number", "(", ".")
        if token.kind == "(":
            return self._expression_until(")")[0]
        if token.kind == ".":  # H2O's leading dot
            return Context(token, self._expect("name").text)
        if token.kind == "string":
            return Literal(token, token.text[1:-1].replace("''", "'"))
        if token.kind == "number":
            number = read_number(token.text)
            if isinstance(number, float) and math.isnan(number):
                raise token.error(f"{excerpt(token.text)} is not a number", "put it in single quotes")
            return Literal(token, number)
        if token.text in _KEYWORDS:
            return Literal(token, _KEYWORDS[token.text])
        return self._shallow(self._call(token)) if self._accept("(") else Context(token, token.text)

    def _call(self, name: Token) -> Node:
        function = FUNCTIONS.get(name.text.lower())
        if function is None and name.text.lower() != "case":
            raise name.error(f"unknown function {excerpt(name.text)}", _instead_of(name.text))
        arguments = []
        closer = self._accept(")")
        while closer is None or closer.kind == ",":
            argument, closer = self._expression_until(",", ")")
            arguments.append(argument)
        count = len(arguments)
        if function is None:
            if count not in range(3, MAX_ARGUMENTS + 1, 2):
                raise name.error(f"case takes an odd number of arguments, 3 to {MAX_ARGUMENTS}")
            return Case(name, *arguments)
        if not function.fewest <= count <= function.most:
            wanted = function.most if function.fewest == function.most else f"{function.fewest} to {function.most}"
            noun = "argument" if wanted == 1 else "arguments"
            raise name.error(f"{function.name} takes {wanted} {noun}, not {count}")
        return Call(name, function, *arguments)

    def _shallow(self, node: Node) -> Node:
        if node.depth > MAX_DEPTH:
            raise node.token.error(_TOO_DEEP, USE_A_SCRIPT)
        return node

    def _accept(self, *kinds: str) -> Token | None:
        return self._unread.pop() if self._unread[-1].kind in kinds else None

    def _expect(self, *kinds: str) -> Token:
        token = self._unread.pop()
        if token.kind in kinds:
            return token
        if token.kind == "end":
            advice = "close its brackets, and give each operator a value on both sides"
            raise token.error("the expression ends too soon", advice)
        raise token.misplaced()


def _instead_of(function: str) -> str:
    if function.lower() == "hashfiles":
        return "no files exist yet, so hash them in a script"
    names = {key: each.name for key, each in FUNCTIONS.items()} | {"case": "case"}
    if near := difflib.get_close_matches(function.lower(), names, 1, 0.65):
        return f"did you mean {names[near[0]]}?"
    return f"do this work in a script, or use one of {', '.join(names.values())}"
