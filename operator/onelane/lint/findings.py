"""What lint reports."""

from dataclasses import dataclass
from enum import StrEnum

from onelane.api.fields import Json
from onelane.importers.node import Node


class Rule(StrEnum):
    INVALID_BLOCK = "invalid-block"
    OWN_GROUP = "own-group"
    SHARED_GROUP = "shared-group"
    CANCELS_OTHER_BRANCHES = "cancels-other-branches"
    MATRIX_EVICTION = "matrix-eviction"
    CANCELABLE_DEPLOY = "cancelable-deploy"
    HELM_HOOK = "helm-hook"
    UNUSED_PRIORITY = "unused-priority"
    LITERAL_STAR = "literal-star"


@dataclass(frozen=True)
class Finding:
    rule: Rule
    place: Node
    message: str
    # Empty where the group is not at fault.
    better_group: str
    # What to do besides using the better group, or instead.
    advice: str = ""

    def to_json(self) -> dict[str, Json]:
        return {
            "rule": str(self.rule),
            "file": self.place.file,
            "line": self.place.line,
            "field": self.place.field,
            "message": self.message,
            "betterGroup": self.better_group,
            "advice": self.advice,
        }
