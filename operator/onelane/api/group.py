"""The spec and status of a ConcurrencyGroup."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from onelane.api.fields import Duration, Input, Model
from onelane.api.ledger import Kind
from onelane.api.names import NAMESPACE_PATTERN
from onelane.api.on_call import PauseNote, Promotion
from onelane.api.spec import QueueMode, Weight
from onelane.api.status import Condition

MAX_MEMBERS = 500
PATTERN_AND_GROUP = "it cannot be set together with group; keep one"
PATTERN_AND_GUESTS = "a pattern takes no guests; declare the shared group by its name"


class Policy(Input):
    group: str | None = None
    """The group that this object describes. Default: the object's name."""
    pattern: str | None = None
    """Instead of group: sets the policy of each group whose name matches. * is the only wildcard."""
    limit: int = Field(1, ge=1, le=MAX_MEMBERS)
    """How many places the group has; a member takes one unless it has a weight. With maxPending, at most 500."""
    queue: QueueMode | None = None
    """Overrides the members' own queue. Under max or none, their cancelInProgress counts as false."""
    max_pending: int = Field(100, ge=0, le=MAX_MEMBERS)
    """How many members may wait under queue: max."""
    max_queued_duration: Duration | None = None
    """How long a member may wait to start; 0 for no limit. Default: the operator's."""
    protected: bool = False
    """Let only the cancel annotation, its own timeout and a step that cannot start stop a holder that has started."""
    paused: bool = False
    """Let holders finish, but start and cancel nobody, and stop the queue clocks."""
    allowed_workflows: list[str] | None = None
    """The workflows that may join; others end Invalid. It guards against accidents and is no access control."""
    allowed_namespaces: list[Annotated[str, Field(pattern=NAMESPACE_PATTERN)]] = []
    """The other namespaces whose members may join. With any, a member's queue: single counts as max."""

    @field_validator("pattern")
    @classmethod
    def _excludes_group(cls, pattern: str | None, info: ValidationInfo) -> str | None:
        if pattern is not None and info.data.get("group") is not None:
            raise ValueError(PATTERN_AND_GROUP)
        return pattern

    @field_validator("allowed_namespaces")
    @classmethod
    def _needs_one_group(cls, namespaces: list[str], info: ValidationInfo) -> list[str]:
        if namespaces and info.data.get("pattern") is not None:
            raise ValueError(PATTERN_AND_GUESTS)
        return namespaces


class MemberRef(Model):
    run: str
    """The run's name."""
    job: str | None = None
    """The job or matrix leg, unless the whole run is the member."""
    since: datetime
    """Since when it has held the group, or waited."""
    namespace: str | None = None
    """The run's namespace, if it is not the group's."""
    uid: str | None = None
    """The UID of a run in another namespace, by which it can be abandoned."""
    kind: Kind = Kind.RUN
    """What the run stands for, if that is an ordinary Job or a lock."""
    about: str | None = None
    """That Job's name, or who took that lock and why."""
    weight: Weight = 1
    """How many places it takes."""
    priority: int = Field(0, json_schema_extra={"format": "int64"})
    """Its priority, where that counts."""
    promoted: bool = False
    """Whether its run was moved to the front."""
    several: bool = False
    """Whether it lists other groups too. It may then hold this one and wait for another, or be passed over here."""


class GroupStatus(Model):
    group: str | None = None
    """The group's name, or the pattern."""
    ruled_by: str | None = None
    """The object that sets this group's policy, if that is another, such as one with a pattern."""
    limit: int | None = None
    """The limit in force, if the spec does not decide that."""
    paused: bool | None = None
    """Whether the group is paused, if the spec does not decide that."""
    protected: bool | None = None
    """Whether the group's holders are protected, if the spec does not decide that."""
    last_change: PauseNote | None = None
    """Who last paused or resumed it, and why."""
    outdated_change: datetime | None = None
    """The time of a recorded pause or resume that an edit of spec.paused has since undone."""
    promotions: list[Promotion] = []
    """Those of the runs that hold the group or wait for it."""
    holders: list[MemberRef] = []
    """The members that hold the group, oldest first."""
    queue: list[MemberRef] = []
    """The members that wait, in order."""
    holder: str | None = None
    """The holders in a few words, for kubectl get."""
    waiting: int | None = None
    """How many members wait."""
    idle_since: datetime | None = None
    """Since when the group has had no member."""
    conditions: list[Condition] = []
    """Ready says whether this object's policy is in force. Stalled is set when it is not."""
    observed_generation: int = -1
    """The generation that this status describes, or -1 before the operator has seen the object."""
