"""One parsed expression, without its `${{ }}`."""

from collections.abc import Mapping
from threading import Lock

from cachetools import LRUCache, cached

from onelane.expressions.errors import ExpressionError, excerpt
from onelane.expressions.functions import Evaluation, Outcome
from onelane.expressions.indexing import MISSING, Filtered, find_property
from onelane.expressions.limits import check_result
from onelane.expressions.parser import parse_tree
from onelane.expressions.references import Reference, find_references, is_bare_reference, walk
from onelane.expressions.tree import Call, Context
from onelane.expressions.values import Json, whole_as_int

# A matrix reads its expressions again for each leg. A parsed character takes up to 150 bytes.
_CACHED_CHARACTERS = 128 * 1024


class Expression:
    """Get one from `parse`, which shares them: treat it as immutable."""

    def __init__(self, source: str) -> None:
        self._root = parse_tree(source)
        nodes = list(walk(self._root))
        self._contexts = [node for node in nodes if isinstance(node, Context)]
        self._size = len(nodes)
        self.source: str = source
        self.contexts: frozenset[str] = frozenset(node.name for node in self._contexts)
        self.references: tuple[Reference, ...] = tuple(find_references(self._root))
        self.bare: Reference | None = self.references[0] if is_bare_reference(self._root) else None
        self.uses_status: bool = any(isinstance(node, Call) and node.function.reads_status for node in nodes)

    def __repr__(self) -> str:
        return f"Expression({self.source!r})"

    def evaluate(self, contexts: Mapping[str, Json], outcome: Outcome | None = None) -> Json:
        """The value, where `contexts` holds every context that may be named, even in a branch not taken."""
        return self.evaluate_in(Evaluation(contexts, outcome))

    def evaluate_in(self, evaluation: Evaluation) -> Json:
        """As `evaluate`, for expressions that share one budget."""
        try:
            evaluation.budget.spend(items=self._size)
            self._check_contexts(evaluation)
            value = self._root.evaluate(evaluation)
            if isinstance(value, str):
                check_result(value)
                evaluation.budget.spend(characters=len(value))
        except ExpressionError as error:
            raise error.located(self.source) from None
        return list(value) if isinstance(value, Filtered) else whole_as_int(value)

    def _check_contexts(self, evaluation: Evaluation) -> None:
        for node in self._contexts:
            if find_property(evaluation.contexts, node.name, evaluation.budget) is MISSING:
                available = ", ".join(evaluation.contexts) or "none"
                raise node.token.error(f"unknown context {excerpt(node.name)} (available here: {available})")


@cached(
    LRUCache(_CACHED_CHARACTERS, getsizeof=lambda expression: len(expression.source) + len("${{}}")),
    key=str,
    lock=Lock(),
)
def _parse_cached(source: str) -> Expression:
    return Expression(source)


def parse(expression: str) -> Expression:
    """Check syntax, function names and argument counts. Context names are checked on evaluation."""
    source = expression.strip()
    try:
        return _parse_cached(source)
    except ExpressionError as error:
        raise error.located(source) from None


def evaluate(expression: str, contexts: Mapping[str, Json]) -> Json:
    """The value of an expression written without `${{ }}`."""
    return parse(expression).evaluate(contexts)
