"""Turns the bytes of a YAML 1.2 or JSON file into nodes that hold only what JSON can."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from onelane.errors import CommandError
from onelane.expressions import to_text
from onelane.importers.node import Node, child_field

MAX_BYTES = 1024 * 1024
MAX_VALUES = 100_000
MAX_DEPTH = 64

_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


def parse_documents(content: bytes, file: str) -> list[Node]:
    """The documents that are not empty, with a Kubernetes List replaced by its items."""
    if len(content) > MAX_BYTES:
        raise CommandError(f"{file}: the file is larger than 1 MiB")
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH
    yaml.composer.warn_double_anchors = False
    builder = _Builder(file)
    try:
        roots = [builder.build(root, "", root.start_mark, 0) for root in yaml.compose_all(content)]
    except MarkedYAMLError as error:
        raise CommandError(_syntax_fault(error, file)) from None
    except ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise CommandError(f"{file}:{line}: this is not UTF-8 text ({error.reason}); save the file as UTF-8") from None
    except (AssertionError, ValueError, OverflowError) as error:
        # How the library refuses an unknown %YAML version, or an escape beyond Unicode.
        raise CommandError(f"{file}:{yaml.reader.line + 1}: this is not valid YAML: {error}") from None
    documents = (root["items"].sequence() if root["kind"].content == "List" else [root] for root in roots)
    return [document for items in documents for document in items if document]


def _syntax_fault(error: MarkedYAMLError, file: str) -> str:
    line = (error.problem_mark or error.context_mark).line + 1
    if isinstance(error, MaxDepthExceededError):
        return f"{file}:{line}: {_TOO_DEEP}"
    context = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
    return f"{file}:{line}: this is not valid YAML: {error.problem}{context}"


class _Builder:
    """Copies each alias out, and stops as soon as the copies outgrow the limits."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._values = 0
        self._characters = 0

    def build(self, source: Any, field: str, start: Any, depth: int) -> Node:
        line = start.line + 1
        place = Node(self._file, line, field, None, start.index, source.start_mark.index)
        self._values += 1
        self._characters += len(source.value) if isinstance(source, ScalarNode) else 0
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            raise CommandError(f"{self._file}:{line}: the file expands to more than 1 MiB or {MAX_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise CommandError(f"{self._file}:{line}: {_TOO_DEEP}, or an alias contains itself")
        if not source.tag.startswith(_TAG):
            raise place.error(f"YAML reads {source.tag} as a tag; put a value that starts with ! in quotes")
        if isinstance(source, MappingNode):
            return replace(place, content=self._entries(source, place, depth))
        if isinstance(source, SequenceNode):
            items = enumerate(source.value)
            content = [self.build(item, f"{field}[{i}]", item.start_mark, depth + 1) for i, item in items]
            return replace(place, content=content)
        return replace(place, content=_scalar(source, place))

    def _entries(self, source: MappingNode, place: Node, depth: int) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in source.value:
            start = key.start_mark
            name = self.build(key, place.field, start, depth + 1)
            if not isinstance(key, ScalarNode):
                raise name.error("a key must be text; a value that starts with {{ needs quotes")
            if key.tag == _TAG + "merge":
                for other in value.value if isinstance(value, SequenceNode) else [value]:
                    merged = self.build(other, place.field, start, depth + 1).mapping() | merged
                continue
            text = _text(key, name)
            child = self.build(value, child_field(place.field, text[:100]), start, depth + 1)
            if text in own:
                raise child.error(f"this key is already set on line {own[text].line}; keep one of the two")
            own[text] = child
        return merged | own


def _scalar(source: ScalarNode, place: Node) -> str | int | float | bool | None:
    kind, text = str(source.tag).removeprefix(_TAG), _text(source, place)
    if kind == "null":
        return None
    if kind == "bool" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if kind in ("int", "float"):
        # A number that would not print as it was written, such as 3.10 or 012, is a version or a code.
        with suppress(ValueError, OverflowError):
            number: int | float = json.loads(text)
            if to_text(number) == text:
                return number
    return text


def _text(source: ScalarNode, place: Node) -> str:
    try:
        # JSON writes a character beyond U+FFFF as two escapes.
        return str(source.value).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise place.error("an escape stands for half a character") from None
