"""The saved end of one attempt's logs, as it is kept in a ConfigMap that the run owns."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from onelane.api.fields import Json

# Over all the steps of one attempt.
MAX_BYTES = 64 * 1024
_INDEX = "steps.json"


@dataclass(frozen=True)
class SavedStep:
    # The container's name, which is also the key of its text in binaryData.
    name: str
    text: bytes = b""
    # Whether it printed more before `text`.
    cut: bool = False
    # Why `text` is missing, or may lack the last lines.
    fault: str | None = None


_CODEC = TypeAdapter(list[SavedStep])


def encode(steps: Sequence[SavedStep]) -> dict[str, Json]:
    """The fields of a ConfigMap that hold the steps."""
    index = _CODEC.dump_json(list(steps), exclude={"__all__": {"text"}}, exclude_defaults=True).decode()
    texts = {step.name: base64.b64encode(step.text).decode() for step in steps if step.text}
    return {"data": {_INDEX: index}, "binaryData": texts}


def decode(config_map: dict[str, Json]) -> list[SavedStep]:
    """Raises ValueError for one that Onelane did not write."""
    texts = config_map.get("binaryData") or {}
    steps = _CODEC.validate_json((config_map.get("data") or {}).get(_INDEX, ""))
    return [SavedStep(step.name, base64.b64decode(texts.get(step.name, "")), step.cut, step.fault) for step in steps]
