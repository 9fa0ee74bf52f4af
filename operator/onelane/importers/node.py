"""A value from a file that remembers where it stood, so that any fault can name file, line and field."""

from dataclasses import dataclass, replace

from onelane.api.fields import Json
from onelane.api.spec import is_expression
from onelane.errors import CommandError
from onelane.expressions import to_text

ONE_EXPRESSION = "one expression cannot give a whole map; write each key out, as in KEY: ${{ fromJSON(TEXT).KEY }}"


@dataclass(frozen=True, eq=False)
class Node:
    file: str
    line: int
    field: str
    content: "dict[str, Node] | list[Node] | str | int | float | bool | None"
    # Where in the file it starts, or its key does. The copies that an alias makes have the same.
    offset: int = -1
    # Where its value is written. For an alias, that is at the anchor.
    origin: int = -1

    def __bool__(self) -> bool:
        return self.content is not None

    def __contains__(self, key: str) -> bool:
        return isinstance(self.content, dict) and key in self.content

    def __getitem__(self, key: str) -> "Node":
        """A missing key gives an empty node on this node's line."""
        found = self.content.get(key) if isinstance(self.content, dict) else None
        return Node(self.file, self.line, child_field(self.field, key), None) if found is None else found

    @property
    def value(self) -> Json:
        if isinstance(self.content, dict):
            return {key: child.value for key, child in self.content.items()}
        if isinstance(self.content, list):
            return [child.value for child in self.content]
        return self.content

    def mapping(self) -> dict[str, "Node"]:
        if self and not isinstance(self.content, dict):
            raise self.error(ONE_EXPRESSION if is_expression(self.content) else "must be a map of keys and values")
        return dict(self.content) if isinstance(self.content, dict) else {}

    def sequence(self) -> list["Node"]:
        if self and not isinstance(self.content, list):
            raise self.error("must be a list")
        return list(self.content) if isinstance(self.content, list) else []

    def text(self) -> str:
        if isinstance(self.content, dict | list):
            raise self.error("must be text; if it starts with { or [, put it in quotes")
        return to_text(self.content)

    def texts(self) -> list[str]:
        """For a field that takes one string or a list of them."""
        if isinstance(self.content, list):
            return [item.text() for item in self.content]
        return [self.text()] if self else []

    def flag(self, default: bool = False) -> bool:
        if self and self.content not in (True, False, "true", "false"):
            raise self.error("must be true or false")
        return self.content in (True, "true") if self else default

    def holding(self, value: Json) -> "Node":
        """Another value in this node's place. Nodes inside `value` keep their own places."""
        if isinstance(value, Node):
            return value
        if isinstance(value, dict):
            return replace(self, content={key: self.holding(item) for key, item in value.items()})
        if isinstance(value, list):
            return replace(self, content=[self.holding(item) for item in value])
        return replace(self, content=value)

    def having(self, /, **values: Json) -> "Node":
        """This map with other values for some keys."""
        return self.holding(self.mapping() | {key: self[key].holding(value) for key, value in values.items()})

    def closest(self, path: str) -> "Node":
        """The deepest node on a path such as `.jobs.test.steps[0].run`."""
        steps: dict[str, Node] = {}
        if isinstance(self.content, dict):
            steps = {f".{key}": child for key, child in self.content.items()}
        elif isinstance(self.content, list):
            steps = {f"[{index}]": child for index, child in enumerate(self.content)}
        for step, child in steps.items():
            if path.startswith(step) and path[len(step) :][:1] in ("", ".", "["):
                return child.closest(path[len(step) :])
        return self

    def describe(self, cause: str) -> str:
        return ": ".join(filter(None, [f"{self.file}:{self.line}", self.field, cause]))

    def error(self, cause: str) -> CommandError:
        return CommandError(self.describe(cause))


def child_field(parent: str, key: str) -> str:
    return f"{parent}.{key}" if parent else key
