"""What lint reports."""

from collections.abc import Callable, Iterable, Mapping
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
    SIBLING_EVICTION = "sibling-eviction"
    CANCELABLE_DEPLOY = "cancelable-deploy"
    HELM_HOOK = "helm-hook"
    UNUSED_PRIORITY = "unused-priority"
    LITERAL_STAR = "literal-star"


@dataclass(frozen=True)
class Change:
    # A concurrency block in either form, or the spec of a ConcurrencyGroup.
    block: Node
    # None removes a key.
    settings: Mapping[str, Json]

    def to_json(self) -> dict[str, Json]:
        return {"file": self.block.file, "line": self.block.line, "field": self.block.field, "set": dict(self.settings)}


@dataclass(frozen=True)
class Fix:
    changes: tuple[Change, ...]
    # As in "to let them take turns". Empty for a better group, which is printed as that.
    purpose: str = ""
    # Whether it is worth a mention even where a better group works.
    is_alternative: bool = False


@dataclass(frozen=True)
class Finding:
    rule: Rule
    place: Node
    message: str
    # What may mend it, best first. None of it has been tried yet.
    proposals: Callable[[], Iterable[Fix]] = tuple
    # Each of these removes the finding by itself, and adds none.
    fixes: tuple[Fix, ...] = ()
    # Empty unless writing it in the finding's place is such a fix.
    better_group: str = ""
    # The fixes other than the better group, in words.
    advice: str = ""

    @property
    def key(self) -> tuple[str, int, Rule, str]:
        return self.place.file, self.place.line, self.rule, self.place.field

    def to_json(self) -> dict[str, Json]:
        return {
            "rule": str(self.rule),
            "file": self.place.file,
            "line": self.place.line,
            "field": self.place.field,
            "message": self.message,
            "betterGroup": self.better_group,
            "advice": self.advice,
            "fixes": [[change.to_json() for change in fix.changes] for fix in self.fixes],
        }
