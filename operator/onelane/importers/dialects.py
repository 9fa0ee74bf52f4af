"""Tells the kinds of document apart, and finds what they call by different names."""

from enum import Enum
from pathlib import PurePath

from onelane.importers.node import Node

# As a file's name.
STDIN = "-"


class Dialect(Enum):
    RUN = "WorkflowRun"
    H2O = "H2O Workflows"
    GITHUB = "GitHub Actions"


def dialect_of(document: Node) -> Dialect | None:
    if "kind" in document:
        return Dialect.RUN if document["kind"].content == "WorkflowRun" else None
    if not isinstance(document["jobs"].content, dict) and not ("jobs" in document and "on" in document):
        return None
    return Dialect.H2O if "id" in document else Dialect.GITHUB


def is_stand_in(document: Node) -> bool:
    """A saved run that stood for a lock or an ordinary Job."""
    spec = document["spec"]
    return "jobs" not in spec and ("lock" in spec or "forJob" in spec)


def identity_of(document: Node, dialect: Dialect) -> str | None:
    """What github.workflow gives."""
    if dialect is Dialect.RUN:
        spec, generate_name = document["spec"], document["metadata"]["generateName"].text()
        return spec["workflow"].text() or spec["github"]["workflow"].text() or generate_name.removesuffix("-") or None
    if dialect is Dialect.H2O:
        return document["id"].text() or None
    return document["name"].text() or (None if document.file == STDIN else PurePath(document.file).name)


def triggers_of(document: Node) -> dict[str, Node]:
    """GitHub's `on`, which is one event, a list of them, or a map with their filters."""
    on = document["on"]
    return on.mapping() if isinstance(on.content, dict) else {name: on[name] for name in on.texts()}
