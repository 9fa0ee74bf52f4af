"""A membership: one member's request to one group, and that group's verdict. A member is a run or one of its jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.group import Policy
from onelane.api.ledger import Arrival, Entry, Ledger, MemberId, State, Work, matrix_of
from onelane.api.objects import GroupName, Key, Run
from onelane.api.spec import QueueMode
from onelane.api.status import Claim, Phase, Progress, Reason, RunStatus, Stop
from onelane.groups import guests, turns
from onelane.groups.policy import queue_capacity, queue_mode
from onelane.plan.origin import Origin


@dataclass(frozen=True)
class Membership:
    """The member's side: what its status records, beside what the group has decided."""

    member: MemberId
    progress: Progress
    name: GroupName
    claim: Claim
    policy: Policy
    ledger: Ledger
    # That of the member's run.
    namespace: str

    @property
    def group(self) -> Key:
        return self.name.key

    @property
    def is_guest(self) -> bool:
        return self.group.namespace != self.namespace

    @property
    def seems_a_stranger(self) -> bool:
        """A member that the group has taken in gets its refusal from the ledger, and a holder finishes."""
        is_outside = self.verdict is None and not (self.progress.final or self.progress.stop or self.holds)
        return self.is_guest and is_outside and guests.bars(self.policy, self.namespace)

    @property
    def verdict(self) -> Entry | None:
        return self.ledger.by_member.get(self.member)

    @property
    def is_in_queue(self) -> bool:
        return self.verdict is not None and self.verdict.state is State.WAITING

    @property
    def footing(self) -> turns.Footing:
        return turns.Footing(self.group, self.policy.limit, self.policy.paused, self.verdict, self.progress.ticket)

    @property
    def is_in_ledger_as_holder(self) -> bool:
        return self.verdict is not None and self.verdict.occupies and self.verdict.ticket >= self.progress.ticket

    @property
    def has_new_grant(self) -> bool:
        return self.footing.is_held and not self.ledger.backlog and self.progress.granted_at is None

    @property
    def holds(self) -> bool:
        """Whether it may start. Anyone can write a grantedAt, so until it has a pod the ledger must agree."""
        return self.progress.granted_at is not None and (self.progress.has_used_grant or self.is_in_ledger_as_holder)

    @property
    def refusal(self) -> Stop | None:
        if (entry := self.verdict) is None or entry.state not in (State.REFUSED, State.STOPPING):
            return None
        if entry.reason == Reason.NAMESPACE_NOT_ALLOWED:
            return guests.not_listed(self.name.title, self.group.namespace, self.namespace)
        message = _explain(entry, quoted(self.name.title))
        if entry.reason == Reason.WORKFLOW_NOT_ALLOWED and entry.work and isinstance(self.progress, RunStatus):
            # Nobody chose the workflow of a Job or a lock.
            message = f"The group {quoted(self.name.title)} lacks {self.progress.workflow} in its allowedWorkflows."
        return Stop(reason=entry.reason or "", message=message, canceled_by=entry.by)

    @property
    def is_held_by_pause(self) -> bool:
        return self.footing.is_paused and self.progress.phase is Phase.QUEUED and not self.holds

    @property
    def waits_for_sibling(self) -> bool:
        """Whether another leg of its matrix has a place in the group, so that the wait is of the run's own making."""
        is_granted = self.verdict is not None and self.verdict.occupies
        return self._waits_in_line and not is_granted and matrix_of(self.member) in self.ledger.matrices_holding

    @property
    def is_held_back(self) -> bool:
        """Whether it is a leg that the queue has no room for yet."""
        return self._waits_in_line and is_leg_outside_full_queue(self.member, self.ledger, self.policy)

    @property
    def _waits_in_line(self) -> bool:
        return not self.progress.granted_at and queue_mode(self.policy, self.claim.queue) is QueueMode.MAX

    @property
    def protected(self) -> bool:
        return self.policy.protected or self.ledger.protected


def is_leg_outside_full_queue(member: MemberId, ledger: Ledger, policy: Policy) -> bool:
    """Such a leg may get no answer until there is room."""
    is_outside = matrix_of(member) is not None and member not in ledger.by_member
    return is_outside and ledger.waiter_count >= queue_capacity(policy)


def has_new_grant(memberships: Sequence[Membership]) -> bool:
    """Takes all of one member. One with several groups starts only while none of them is paused."""
    is_granted = bool(memberships) and all(each.has_new_grant for each in memberships)
    return is_granted and not turns.must_give_back([each.footing for each in memberships])


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """The group's side: all that it needs to know of a member."""

    run: Key
    uid: str
    job: str | None
    group: str
    claim: Claim
    workflow: str | None
    lineage: str | None
    born: Arrival
    arrival: Arrival
    # The member has already used its grant, for a pod.
    granted: bool = False
    commit: str | None = None
    rerun: bool = False
    work: Work | None = None
    # It is a leg, and its matrix has had a place in the group before.
    follows_sibling: bool = False
    # The member lists other groups too.
    several: bool = False
    ticket: int = 0
    # Its status has recorded the grant, after which it gives nothing back.
    has_grant: bool = False
    group_key: Key = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "group_key", self.name.key)

    @property
    def member(self) -> MemberId:
        return self.uid, self.job

    @property
    def name(self) -> GroupName:
        return GroupName(self.claim.namespace or self.run.namespace, self.group)

    @property
    def guest(self) -> str | None:
        """Its namespace, if that is not the group's."""
        return None if self.claim.namespace in (None, self.run.namespace) else self.run.namespace

    @property
    def order(self) -> tuple[bool, Arrival, tuple[str, int]]:
        return not self.granted, self.arrival, names.job_order(self.job or "")


def requests_of(run: Run, origin: Origin, status: RunStatus, work: Work | None = None) -> tuple[Request, ...]:
    """`status` is the stored one or, for a run that has none yet, the one that it is about to get."""
    born = Arrival(int((status.arrived_at or run.created).timestamp()), status.arrival or 0)
    # Until a cancel has been recorded, the run's requests must not displace anyone.
    leaving = status.stop is None and run.cancel is not None
    requests, begun = [], matrices_begun(status)
    for key, member in status.members.items():
        granted = member.granted_at is not None and member.has_used_grant
        if member.final or not (member.group and member.claim and member.queued_at):
            continue
        if not granted and (leaving or member.stop or (key and run.cancels_job(key))):
            continue
        joined_later = member.queued_at != status.queued_at
        requests += [
            Request(
                run=run.key,
                uid=run.uid,
                job=key,
                group=group,
                claim=claim,
                workflow=status.workflow,
                lineage=origin.lineages.get(names.job_id_of(key)) if key else None,
                # Only the older runs of the group's own namespace keep a commit remembered.
                commit=origin.commit if key and not claim.namespace else None,
                rerun=run.rerun,
                born=born,
                arrival=Arrival(member.queued_at.timestamp(), born.version) if joined_later else born,
                granted=granted,
                work=work,
                follows_sibling=key is not None and (names.job_id_of(key), group) in begun,
                several=bool(member.groups),
                ticket=member.ticket,
                has_grant=member.granted_at is not None,
            )
            for group, claim in member.asks
        ]
    return tuple(requests)


def matrices_begun(status: RunStatus) -> set[tuple[str, str]]:
    """Each job with a matrix, beside each group that one of its legs has been granted."""
    granted = ((key, leg) for key, leg in status.jobs.items() if leg.granted_at and names.is_leg(key))
    return {(names.job_id_of(key), ask.group) for key, leg in granted for ask in leg.asks}


def _explain(entry: Entry, group: str) -> str:
    match entry.reason:
        case Reason.SUPERSEDED:
            return f"Superseded by {entry.by} in the group {group}; use queue: max if each one must run."
        case Reason.CANCELED_IN_PROGRESS:
            return f"Canceled by {entry.by}, which joined the group {group} with cancelInProgress."
        case Reason.QUEUE_FULL:
            return f"The group {group} was busy and had no room in its queue; run it again later."
        case Reason.WORKFLOW_NOT_ALLOWED:
            return f"spec.workflow: the group {group} does not list this workflow in its allowedWorkflows."
    return f"The group {group} refused it."
