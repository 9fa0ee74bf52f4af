"""One made-up occurrence that starts a workflow."""

from dataclasses import dataclass, field
from functools import cached_property

from onelane.api.fields import Json

# Top-level fields that only some kinds of event have. In any other kind they are null, not unknown.
EXCLUSIVE_FIELDS = {
    "pull_request": "pull_request",
    "number": "pull_request",
    "issue": "issue",
    "inputs": "workflow_dispatch",
    "release": "release",
    "merge_group": "merge_group",
    "workflow_run": "workflow_run",
    "head_commit": "push",
    "schedule": "schedule",
    "client_payload": "repository_dispatch",
}


@dataclass(frozen=True)
class Event:
    # As in "on a push to main".
    title: str
    github: dict[str, Json]
    inputs: dict[str, Json] = field(default_factory=dict)
    # The branch or tag that it works for, if the workflow's triggers prove that there is one.
    branch: str | None = None
    # Tells this occurrence from all others. Every workflow that it starts sees the same.
    key: str = ""
    # Whether the workflow is called by one that lint has not seen, so that the event is a guess.
    from_unknown_caller: bool = False
    # A tag is pushed once. Any other event comes twice, so that a run can meet its own successor.
    repeats: bool = True
    # For the end of a pull request, its base branch.
    closes_into: str | None = None
    is_merge: bool = False
    # A sentence, where github.ref is not that of the branch.
    about_ref: str = ""

    @property
    def name(self) -> str:
        return str(self.github.get("event_name"))

    @cached_property
    def settled(self) -> frozenset[str]:
        """The values that no other event of its kind would change."""
        if self.from_unknown_caller:
            return frozenset()
        found = [
            "event_name",
            *(f"event.{key}" for key in EXCLUSIVE_FIELDS if self.github["event"].get(key, 0) is None),
        ]
        # These may be for a branch or for a tag.
        found += [] if self.name in ("workflow_dispatch", "deployment", "deployment_status") else ["ref_type"]
        found += ["ref", "ref_name"] if self.github["ref"].startswith("refs/pull/") else []
        return frozenset(f"github.{name}" for name in found)

    @cached_property
    def fingerprint(self) -> str:
        """Unlike the key, it also tells apart the samples of one occurrence, such as those with other inputs."""
        return str((self.key, self.github, self.inputs))


def placeholder(name: str) -> str:
    """Stands for a value that lint cannot know. It equals only itself."""
    return f"<{name}>"
