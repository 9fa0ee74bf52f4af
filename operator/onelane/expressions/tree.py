"""The nodes of a parsed expression, and what each evaluates to."""

import operator
from abc import ABC, abstractmethod

from onelane.expressions.errors import ExpressionError
from onelane.expressions.functions import Evaluation, Function
from onelane.expressions.indexing import find_property, select, select_all
from onelane.expressions.tokens import Token
from onelane.expressions.values import Json, comparable, is_truthy, text_size, values_equal

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Node(ABC):
    def __init__(self, token: Token, *children: "Node") -> None:
        # Where an error in this node is reported.
        self.token = token
        self.children = children
        self.depth: int = 1 + max((child.depth for child in children), default=0)

    def evaluate(self, evaluation: Evaluation) -> Json:
        try:
            return self._compute(evaluation)
        except ExpressionError as error:
            raise error.located(self.token.source, self.token.offset) from None

    @abstractmethod
    def _compute(self, evaluation: Evaluation) -> Json: ...

    def _operands(self, evaluation: Evaluation) -> list[Json]:
        """The children's values, each paid for as soon as it exists."""
        values = []
        for child in self.children:
            values.append(child.evaluate(evaluation))
            evaluation.budget.spend(characters=text_size(values[-1]))
        return values


class Literal(Node):
    def __init__(self, token: Token, value: Json) -> None:
        super().__init__(token)
        self.value = value

    def _compute(self, evaluation: Evaluation) -> Json:
        return self.value


class Context(Node):
    def __init__(self, token: Token, name: str) -> None:
        super().__init__(token)
        self.name = name.lower()

    def _compute(self, evaluation: Evaluation) -> Json:
        return find_property(evaluation.contexts, self.name, evaluation.budget)


class Index(Node):
    """`a.b` and `a[b]`."""

    def _compute(self, evaluation: Evaluation) -> Json:
        container, key = self.children
        return select(container.evaluate(evaluation), key.evaluate(evaluation), evaluation.budget)


class Star(Node):
    """`a.*` and `a[*]`."""

    def _compute(self, evaluation: Evaluation) -> Json:
        return select_all(self.children[0].evaluate(evaluation), evaluation.budget)


class Not(Node):
    def _compute(self, evaluation: Evaluation) -> Json:
        return not is_truthy(self.children[0].evaluate(evaluation))


class Comparison(Node):
    def _compute(self, evaluation: Evaluation) -> Json:
        left, right = self._operands(evaluation)
        symbol = self.token.text
        if symbol == "!=":
            return not values_equal(left, right)
        if "=" in symbol and values_equal(left, right):
            return True
        return symbol != "==" and _ORDERINGS[symbol](*comparable(left, right))


class Logical(Node):
    """A whole chain of `||`, or of `&&`: its length does not count as depth."""

    def __init__(self, token: Token, symbol: str, *operands: Node) -> None:
        super().__init__(token, *operands)
        self.stops_at = symbol == "||"

    def _compute(self, evaluation: Evaluation) -> Json:
        for operand in self.children:
            value = operand.evaluate(evaluation)
            if is_truthy(value) == self.stops_at:
                break
        return value


class Case(Node):
    def _compute(self, evaluation: Evaluation) -> Json:
        for condition, result in zip(self.children[:-1:2], self.children[1::2], strict=True):
            holds = condition.evaluate(evaluation)
            if not isinstance(holds, bool):
                raise condition.token.error("a condition of case must be true or false")
            if holds:
                return result.evaluate(evaluation)
        return self.children[-1].evaluate(evaluation)


class Call(Node):
    def __init__(self, token: Token, function: Function, *arguments: Node) -> None:
        super().__init__(token, *arguments)
        self.function = function

    def _compute(self, evaluation: Evaluation) -> Json:
        value = self.function.apply(evaluation, *self._operands(evaluation))
        evaluation.budget.spend(characters=text_size(value))
        return value
