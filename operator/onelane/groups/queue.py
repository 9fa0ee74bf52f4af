"""Decides a group's next ledger: who leaves, who is granted a place, and what each newcomer does to the others.

A place is granted only while fewer than `limit` entries occupy one, and an entry gives up its place only by leaving.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal, NamedTuple

from onelane.api.fields import stored_size
from onelane.api.group import Policy
from onelane.api.ledger import Entry, Grant, Ledger, MemberId, State, Work, matrices_of, matrix_of
from onelane.api.spec import QueueMode
from onelane.api.status import Reason
from onelane.groups import commits, guests
from onelane.groups.membership import Request
from onelane.groups.policy import UNREADABLE_POLICY, queue_capacity, queue_mode

# Refusals stay in the ledger until their runs have copied them, so a burst is admitted in batches.
MAX_REFUSALS = 200
# An object's annotations may hold 256 KiB.
_MAX_BYTES = 240_000
_BYTES_PER_ENTRY = 235
_BYTES_PER_GUEST = 15
_BYTES_PER_WORK = 65
# Grants have this much, and what the entries leave.
_BYTES_FOR_GRANTS = 12_000


class Decision(NamedTuple):
    ledger: Ledger
    # Each member that canceled or superseded another, with that other.
    displacements: list[tuple[Entry, Entry]]


def batch_size(ledger: Ledger, ended: Collection[MemberId]) -> int:
    """How many newcomers to admit now. While many refusals are out, waiting saves a write for each."""
    refusals = sum(entry.state is State.REFUSED and entry.member not in ended for entry in ledger.entries)
    return MAX_REFUSALS - refusals if refusals <= MAX_REFUSALS // 2 else 0


def batch_length(ledger: Ledger, policy: Policy, arriving: Sequence[Request], ended: Collection[MemberId]) -> int:
    """How many of `arriving` make a batch. A leg that can only be held back must not keep the rest from an answer."""
    room = batch_size(ledger, ended)
    present = matrices_of(entry for entry in (*ledger.holders, *ledger.waiters) if entry.member not in ended)
    for index, request in enumerate(arriving):
        room -= not _may_be_held_back(request, policy, present)
        if room < 0:
            return index
    return len(arriving)


def decide(
    ledger: Ledger,
    policy: Policy,
    *,
    newcomers: Sequence[Request],
    deferred: Sequence[Request] = (),
    ended: Collection[MemberId],
    terminating: bool,
    now: datetime,
    has_older_run: Callable[[Grant], bool],
) -> Decision:
    """`deferred` are the known newcomers that come after this batch."""
    if not (is_readable := policy is not UNREADABLE_POLICY):
        policy, newcomers = policy.model_copy(update={"limit": ledger.limit}), ()
    entries = tuple(entry for entry in ledger.entries if entry.member not in ended)
    remaining = replace(ledger, entries=entries, grants=tuple(filter(has_older_run, ledger.grants)))
    queue = Queue(remaining, policy, terminating, now)
    arriving = sorted((each for each in newcomers if not guests.bars(policy, each.guest)), key=lambda each: each.order)
    while arriving and arriving[0].granted:
        # Only a Lease that was stripped of its finalizer forgets a holder. This limits the harm.
        queue.holders.append(queue.entry_for(arriving.pop(0), State.HOLDING))
    if is_readable:
        queue.refuse_strangers()
    queue.grant()
    while arriving and queue.can_admit(arriving[0]):
        queue.admit(arriving.pop(0))
    backlog = bool(queue.refused) and any(queue.cancels(request) for request in [*arriving, *deferred])
    entries = (*queue.holders, *queue.waiters, *queue.refused)
    grants = commits.to_remember(queue.grants, has_older_run, _MAX_BYTES + _BYTES_FOR_GRANTS - queue.size)
    version: Literal[1, 2] = 2 if any(entry.namespace or entry.work for entry in entries) else 1
    decided = Ledger(version, ledger.group, entries, policy.limit, policy.protected, backlog, grants)
    return Decision(decided, queue.displacements)


def is_worth_writing(old: Ledger, new: Ledger) -> bool:
    """Dropping some refusals can wait for the rest: a burst would otherwise rewrite the Lease for each run."""
    if new == old:
        return False
    remaining = [entry for entry in new.entries if entry.state is State.REFUSED]
    if not remaining or replace(new, entries=()) != replace(old, entries=()):
        return True
    dropped_only_refusals = all(e.state is State.REFUSED for e in old.entries if e.member not in new.by_member)
    return not (dropped_only_refusals and all(old.by_member.get(e.member) == e for e in new.entries))


def is_spent(ledger: Ledger, *, terminating: bool) -> bool:
    """Whether the Lease can go. The waiters of a terminating one are admitted anew in the next."""
    return not ledger.grants and all(terminating and entry.state is State.WAITING for entry in ledger.entries)


class Queue:
    def __init__(self, ledger: Ledger, policy: Policy, terminating: bool, now: datetime) -> None:
        entries = ledger.entries
        self.holders, self.waiters, self._earlier_grants = ledger.holders, ledger.waiters, ledger.grants
        self.refused = [entry for entry in entries if entry.state is State.REFUSED]
        self.displacements: list[tuple[Entry, Entry]] = []
        self.policy = policy
        # A deleted Lease goes with its last holder and remembered grant. Until then it serves as usual: above a limit
        # of one, a holder may itself be waiting for a member that needs the free place.
        self.closing = terminating and not (self.holders or ledger.grants)
        self.now = int(now.timestamp())
        self._matrices = matrices_of((*self.holders, *self.waiters))
        self.size = sum(_size(e.run, e.job, e.namespace, e.work) + len(e.by or "") for e in entries)

    @property
    def has_free_place(self) -> bool:
        return len(self.holders) < self.policy.limit

    @property
    def grants(self) -> list[Grant]:
        return [*self._earlier_grants, *commits.grants_of(self.holders)]

    def refuse_strangers(self) -> None:
        """For waiters whose namespace was taken off the list."""
        for waiter in [each for each in self.waiters if guests.bars(self.policy, each.namespace)]:
            self.waiters.remove(waiter)
            self._refuse(waiter, Reason.NAMESPACE_NOT_ALLOWED)

    def grant(self) -> None:
        while self.waiters and self.has_free_place and not (self.policy.paused or self.closing):
            self.holders.append(replace(self.waiters.pop(0), state=State.HOLDING, since=self.now))

    def can_admit(self, request: Request) -> bool:
        # A closing Lease grants nothing, and must not turn anyone away for lack of a place.
        return not self.closing and self.size + self._cost(request) <= _MAX_BYTES

    def queue_mode(self, request: Request) -> QueueMode:
        return queue_mode(self.policy, request.claim.queue)

    def cancels(self, request: Request) -> bool:
        allowed = self.queue_mode(request) is QueueMode.SINGLE and not (self.policy.protected or self.policy.paused)
        return allowed and request.claim.cancel_in_progress

    def entry_for(self, request: Request, state: State) -> Entry:
        entry = Entry(request.run.name, request.uid, state, self.now, request.born, request.job, request.lineage)
        entry = replace(entry, namespace=request.guest, work=request.work)
        # Running an old commit again must not turn away the commits after it.
        return entry if request.rerun else replace(entry, commit=request.commit)

    def admit(self, request: Request) -> None:
        if self._holds_back(request):
            return
        self.size += self._cost(request)
        entry, policy, mode = self.entry_for(request, State.WAITING), self.policy, self.queue_mode(request)
        if policy.allowed_workflows is not None and request.workflow not in policy.allowed_workflows:
            self._refuse(entry, Reason.WORKFLOW_NOT_ALLOWED)
        elif mode is QueueMode.SINGLE and (newer := self._newer_commit(request)):
            self.refused.append(replace(entry, state=State.REFUSED, reason=Reason.SUPERSEDED, by=newer.run))
        elif self.has_free_place and not policy.paused:
            self.holders.append(replace(entry, state=State.HOLDING))
            self._matrices |= matrices_of([entry])
        elif mode is QueueMode.SINGLE:
            self._displace(request, entry)
        elif mode is QueueMode.NONE or len(self.waiters) >= queue_capacity(policy):
            self._refuse(entry, Reason.QUEUE_FULL)
        else:
            self._line_up(request, entry)

    def _holds_back(self, request: Request) -> bool:
        """A matrix loses no leg to its own size. Such a leg gets no entry, and so arrives again at each decision."""
        is_full = len(self.waiters) >= queue_capacity(self.policy) and (self.policy.paused or not self.has_free_place)
        return is_full and _may_be_held_back(request, self.policy, self._matrices)

    def _line_up(self, request: Request, entry: Entry) -> None:
        self._matrices |= matrices_of([entry])
        later = (index for index, waiter in enumerate(self.waiters) if waiter.born > request.arrival)
        self.waiters.insert(next(later, len(self.waiters)), entry)

    def _newer_commit(self, request: Request) -> Grant | None:
        same_job = (grant for grant in self.grants if grant.lineage == request.lineage)
        newer = (grant for grant in same_job if commits.outdates(grant, request.commit, request.born))
        return max(newer, key=lambda grant: grant.born, default=None)

    def _displace(self, request: Request, entry: Entry) -> None:
        staying = [holder for holder in self.holders if holder.state is State.HOLDING]
        is_full = len(staying) >= self.policy.limit
        # Whatever the policy, nobody displaces a member of another namespace, or is displaced by one.
        staying, rivals = ([e for e in each if e.namespace == entry.namespace] for each in (staying, self.waiters))
        cancelable = [holder for holder in staying if not (holder.work and holder.work.firm)]
        canceled = cancelable[:1] if self.cancels(request) and is_full else []
        same_job = [other for other in staying + rivals if entry.lineage and other.lineage == entry.lineage]
        newer = [other for other in canceled + rivals if other.born > request.arrival]
        newer += (other for other in same_job if other.born > entry.born)
        if newer:
            self._refuse(entry, Reason.SUPERSEDED, max(newer, key=lambda other: other.born))
            return
        for waiter in rivals:
            self._refuse(waiter, Reason.SUPERSEDED, entry)
        self.waiters = [waiter for waiter in self.waiters if waiter.namespace != entry.namespace]
        self._line_up(request, entry)
        for holder in canceled:
            stopping = replace(holder, state=State.STOPPING, reason=Reason.CANCELED_IN_PROGRESS, by=entry.run)
            self.holders[self.holders.index(holder)] = stopping
            self.displacements.append((entry, holder))

    def _refuse(self, entry: Entry, reason: Reason, winner: Entry | None = None) -> None:
        self.refused.append(replace(entry, state=State.REFUSED, reason=reason, by=winner.run if winner else None))
        if winner:
            self.displacements.append((winner, entry))

    def _cost(self, request: Request) -> int:
        """At most how many bytes admitting adds: an entry, and the newcomer's name in each refusal that it causes."""
        displaced = len(self.waiters) + 1 if self.queue_mode(request) is QueueMode.SINGLE else 0
        return _size(request.run.name, request.job, request.guest, request.work) + len(request.run.name) * displaced


def _may_be_held_back(request: Request, policy: Policy, matrices_present: Collection[MemberId]) -> bool:
    has_sibling = request.follows_sibling or matrix_of(request.member) in matrices_present
    return has_sibling and queue_mode(policy, request.claim.queue) is QueueMode.MAX


def _size(run: str, job: str | None, guest: str | None, work: Work | None) -> int:
    size = _BYTES_PER_ENTRY + len(run) + len(job or "") + (len(guest) + _BYTES_PER_GUEST if guest else 0)
    return size + (stored_size([work.about, work.selector, work.owner]) + _BYTES_PER_WORK if work else 0)
