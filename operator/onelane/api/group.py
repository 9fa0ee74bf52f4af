"""The spec and status of a ConcurrencyGroup."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from onelane.api.fields import Duration, Input, Model
from onelane.api.ledger import Kind
from onelane.api.names import NAMESPACE_PATTERN
from onelane.api.spec import QueueMode
from onelane.api.status import Condition

MAX_MEMBERS = 500


class Policy(Input):
    group: str | None = None
    """The group that this object describes. Default: the object's name."""
    limit: int = Field(1, ge=1, le=MAX_MEMBERS)
    """How many members may hold the group at once. With maxPending, at most 500."""
    queue: QueueMode | None = None
    """Overrides the members' own queue. Under max or none, their cancelInProgress counts as false."""
    max_pending: int = Field(100, ge=0, le=MAX_MEMBERS)
    """How many members may wait under queue: max."""
    max_queued_duration: Duration | None = None
    """How long a member may wait to start; 0 for no limit. Default: the operator's."""
    protected: bool = False
    """Let only the cancel annotation and its own timeout stop a holder that has started."""
    paused: bool = False
    """Let holders finish, but start and cancel nobody, and stop the queue clocks."""
    allowed_workflows: list[str] | None = None
    """The workflows that may join; others end Invalid. It guards against accidents and is no access control."""
    allowed_namespaces: list[Annotated[str, Field(pattern=NAMESPACE_PATTERN)]] = []
    """The other namespaces whose members may join. With any, a member's queue: single counts as max."""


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


class GroupStatus(Model):
    group: str | None = None
    """The group's name."""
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
