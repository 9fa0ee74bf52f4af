"""Takes the spec and metadata of a file that already is a WorkflowRun."""

import re
from collections.abc import Mapping

from onelane.api import names
from onelane.api.fields import Json
from onelane.importers.dialects import is_stand_in
from onelane.importers.inputs import override_inputs
from onelane.importers.node import Node

_FILE_MODE = re.compile(r".*podTemplate\.spec\.volumes\[.*\.(mode|defaultMode)")


def import_manifest(document: Node, inputs: Mapping[str, str]) -> dict[str, Json]:
    if document["apiVersion"].text() != names.API_VERSION:
        raise document["apiVersion"].error(f"must be {names.API_VERSION}")
    for key, node in document.mapping().items():
        if key not in ("apiVersion", "kind", "metadata", "spec", "status"):
            raise node.error("unknown field; the settings of a run go under spec")
    if is_stand_in(document):
        if "lock" in document["spec"]:
            raise document["spec"]["lock"].error(
                "this run is a lock, which needs its client; take one with onelane lock"
            )
        cause = f"this run stands for a Job; create that Job with the label {names.CONCURRENCY_LABEL} instead"
        raise document["spec"]["forJob"].error(cause)
    spec: dict[str, Json] = {key: with_octal_modes(node) for key, node in document["spec"].mapping().items() if node}
    return spec | override_inputs(document["spec"], inputs)


def own_metadata(document: Node) -> dict[str, Json]:
    """What the user may set, which leaves out what `kubectl get -o yaml` adds."""
    source = document["metadata"]
    source.mapping()
    texts = {key: source[key].text() for key in ("name", "namespace")}
    maps = {key: {k: v.text() for k, v in source[key].mapping().items()} for key in ("labels", "annotations")}
    return {key: value for key, value in (texts | maps).items() if value}


def with_octal_modes(node: Node) -> Node:
    """Elsewhere 0644 stays text, but a volume's mode is the number that kubectl reads."""
    if isinstance(node.content, dict):
        return node.holding({key: with_octal_modes(child) for key, child in node.content.items()})
    if isinstance(node.content, list):
        return node.holding([with_octal_modes(child) for child in node.content])
    if re.fullmatch("0o?[0-7]{1,4}", node.text()) and _FILE_MODE.fullmatch(node.field):
        return node.holding(int(node.text(), 8))
    return node
