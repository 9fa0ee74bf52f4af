"""Makes a fix's changes in a copy of a document, and puts them into words."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable

from onelane.api.fields import Json
from onelane.expressions import to_text
from onelane.importers.node import Node
from onelane.lint.findings import Change, Fix


def changed(document: Node, changes: Iterable[Change]) -> Node:
    """The document itself if none of the changes is in it. As in the text, a change also reaches each alias."""
    for change in changes:
        document = _changed(document, change) if change.block.file == document.file else document
    return document


def _changed(node: Node, change: Change) -> Node:
    if _is_block(node, change.block):
        if not isinstance(node.content, dict) and change.settings.keys() == {"group"}:
            return node.holding(change.settings["group"])
        written = node.mapping() if isinstance(node.content, dict) else {"group": node}
        values = {key: written.get(key, node[key]).holding(value) for key, value in change.settings.items()}
        return node.holding({key: each for key, each in (written | values).items() if each or key not in values})
    if isinstance(node.content, dict):
        entries = {key: _changed(child, change) for key, child in node.content.items()}
        return node if entries == node.content else node.holding(entries)
    if isinstance(node.content, list):
        items = [_changed(child, change) for child in node.content]
        return node if items == node.content else node.holding(items)
    anchored = (value for key, value in change.settings.items() if _follows(node, change.block[key]))
    return next(map(node.holding, anchored), node)


def _follows(node: Node, edited: Node) -> bool:
    """An edit at an anchor reaches its aliases, but one at an alias only takes that alias's place."""
    is_alias = edited.origin < edited.offset
    return bool(edited) and node.origin == edited.origin and (node.offset == edited.offset or not is_alias)


def _is_block(node: Node, block: Node) -> bool:
    if not isinstance(block.content, dict):
        return _follows(node, block)
    if not (block.content and isinstance(node.content, dict)):
        return False
    landmark = block.content.get("group", next(iter(block.content.values())))
    return any(child.offset == landmark.offset for child in node.content.values())


def in_words(fix: Fix, place: Node) -> str:
    """As in "to let them take turns, set queue: max here and at b.yml:4"."""
    places: dict[str, list[str]] = defaultdict(list)
    for change in fix.changes:
        is_here = place.file == change.block.file and _holds(change.block, place)
        places[_instruction(change)].append("here" if is_here else f"at {change.block.file}:{change.block.line}")
    steps = (f"{instruction} {' and '.join(dict.fromkeys(where))}" for instruction, where in places.items())
    return f"{fix.purpose}, {'; '.join(steps)}"


def _holds(block: Node, place: Node) -> bool:
    return place.field == block.field or place.field.startswith(f"{block.field}.")


def _instruction(change: Change) -> str:
    removed = [f"remove {key}" for key, value in change.settings.items() if value is None]
    added = [f"{key}: {_as_yaml(value)}" for key, value in change.settings.items() if value is not None]
    if not isinstance(change.block.content, dict) and "group" not in change.settings:
        return f"write {{group: {json.dumps(change.block.text(), ensure_ascii=False)}, {', '.join(added)}}}"
    return " and ".join(removed + [f"set {each}" for each in added])


def _as_yaml(value: Json) -> str:
    """In quotes where YAML would read it as something else, as it does a leading * or a colon."""
    text = to_text(value)
    return json.dumps(text, ensure_ascii=False) if re.search(r"^[^\w$-]|:(\s|$)|\s#", text) else text
