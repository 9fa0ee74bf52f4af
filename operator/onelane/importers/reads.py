"""Finds all that a run's expressions read. The spec need not be valid."""

from collections.abc import Iterator
from dataclasses import dataclass

from onelane.expressions import Expression, ExpressionError, Reference, parse_condition, parse_template
from onelane.importers.node import Node

# A `${{ }}` in these is plain text.
_DATA = ("inputs", "vars", "github", "secrets", "workflow", "rerunOf")

# The keys and indexes that lead from the spec to a field.
Position = tuple[str | int, ...]


@dataclass(frozen=True)
class Read:
    place: Node
    position: Position
    expression: Expression
    reference: Reference

    @property
    def job_id(self) -> str | None:
        return str(self.position[1]) if self.position[0] == "jobs" and len(self.position) > 1 else None

    @property
    def step_index(self) -> int | None:
        match self.position:
            case ("jobs", _, "steps", int(index), *_):
                return index
        return None


def reads_of(spec: Node) -> list[Read]:
    fields = ((key, node) for key, node in spec.mapping().items() if key not in _DATA)
    return [read for key, node in fields for read in reads_in(node, (key,))]


def reads_in(node: Node, position: Position) -> Iterator[Read]:
    if isinstance(node.content, str):
        for expression in expressions_in(node.content, position):
            yield from (Read(node, position, expression, reference) for reference in expression.references)
    elif isinstance(node.content, dict):
        for key, child in node.content.items():
            yield from reads_in(child, (*position, key))
    elif isinstance(node.content, list):
        for index, child in enumerate(node.content):
            yield from reads_in(child, (*position, index))


def dotted(reference: Reference) -> str:
    return ".".join([reference.context, *("*" if key is None else key for key in reference.path)])


def starts_with(reference: Reference, *names: str) -> bool:
    """As in starts_with(reference, "github", "event"). Names are in lower case."""
    return (reference.context, *(key and key.lower() for key in reference.path))[: len(names)] == names


def input_path(reference: Reference) -> tuple[str | None, ...] | None:
    """The keys after `inputs`, also in GitHub's older spelling, or None if it reads no input."""
    if starts_with(reference, "github", "event", "inputs"):
        return reference.path[2:]
    return reference.path if reference.context == "inputs" else None


def expressions_in(text: str, position: Position = ()) -> list[Expression]:
    """A text that does not parse has none."""
    try:
        match position:
            case ("jobs", _, "if") | ("jobs", _, "steps", _, "if"):
                return [parse_condition(text)]
        return [part for part in parse_template(text) if isinstance(part, Expression)]
    except ExpressionError:
        return []
