"""The ConcurrencyGroups among the files, in the form in which the operator ranks them."""

from dataclasses import dataclass

from pydantic import ValidationError

from onelane.api.fields import InvalidSpec
from onelane.api.group import Policy
from onelane.api.objects import GroupObject
from onelane.importers.node import Node


@dataclass(frozen=True)
class Declaration:
    document: Node
    object: GroupObject


def read_declaration(document: Node, position: int) -> Declaration:
    """Of two for one group, that with the lower `position` counts as the older."""
    spec, written = document["spec"], document["metadata"]
    try:
        Policy.model_validate(spec.value or {})
    except ValidationError as error:
        fault = InvalidSpec.from_pydantic(error, "")
        raise spec.closest(fault.field).error(fault.cause) from None
    metadata = {
        "name": written["name"].text(),
        "namespace": written["namespace"].text(),
        "labels": written["labels"].value if isinstance(written["labels"].content, dict) else {},
        "uid": str(position),
        "resourceVersion": position,
        "generation": 1,
        "creationTimestamp": "1970-01-01T00:00:00Z",
    }
    return Declaration(document, GroupObject.read({"metadata": metadata, "spec": spec.value}))
