"""Decides a group's next ledger: who leaves, who is granted a place, and what each newcomer does to the others.

Places are granted only up to `limit`, and an entry gives up its places only by leaving or with the end of its ticket.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from types import MappingProxyType
from typing import Literal, NamedTuple

from onelane.api.group import MAX_MEMBERS, Policy
from onelane.api.ledger import Entry, Grant, Ledger, MemberId, State, matrices_of, matrix_of, places_taken
from onelane.api.on_call import NO_PROMOTIONS, Promotions
from onelane.api.spec import QueueMode
from onelane.api.status import Reason
from onelane.groups import commits, displacement, guests, line
from onelane.groups.ledger_size import BYTES_FOR_GRANTS, MAX_BYTES, size_of
from onelane.groups.membership import Request
from onelane.groups.policy import UNREADABLE_POLICY, queue_capacity, queue_mode
from onelane.groups.turns import Turn

# Refusals stay in the ledger until their runs have copied them, so a burst is admitted in batches.
MAX_REFUSALS = 200


class Standing(NamedTuple):
    """What the other groups of a member with several mean for this one."""

    request: Request
    turn: Turn
    # Whether they have all taken it in.
    has_joined: bool
    # Whether one has refused or canceled it. It is then on its way out, and must cost nobody a place in the queue.
    is_turned_away: bool = False


Standings = Mapping[MemberId, Standing]
_NO_STANDINGS: Standings = MappingProxyType({})


class Decision(NamedTuple):
    ledger: Ledger
    # Each member that canceled or superseded another, with that other.
    displacements: list[tuple[Entry, Entry]]
    # The newcomers that must come again.
    put_off: list[Request]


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
    given_back: Collection[MemberId] = (),
    standings: Standings = _NO_STANDINGS,
    promotions: Promotions = NO_PROMOTIONS,
    terminating: bool,
    now: datetime,
    has_older_run: Callable[[Grant], bool],
) -> Decision:
    """`deferred` are the known newcomers that come after this batch."""
    if not (is_readable := policy is not UNREADABLE_POLICY):
        policy, newcomers = policy.model_copy(update={"limit": ledger.limit}), ()
        promotions = {uid: each.model_copy(update={"through_pause": False}) for uid, each in promotions.items()}
    entries = tuple(entry for entry in ledger.entries if entry.member not in ended)
    remaining = replace(ledger, entries=entries, grants=tuple(filter(has_older_run, ledger.grants)))
    queue = Queue(remaining, policy, terminating, now, standings, promotions)
    queue.note_promotions()
    queue.take_back(given_back)
    queue.renew_tickets()
    arriving = sorted((each for each in newcomers if not guests.bars(policy, each.guest)), key=lambda each: each.order)
    while arriving and arriving[0].granted:
        # Only a Lease that was stripped of its finalizer forgets a holder. This limits the harm.
        queue.holders.append(queue.entry_for(arriving.pop(0), State.HOLDING))
    if is_readable:
        queue.refuse_strangers()
    queue.grant()
    if is_readable:
        queue.settle_joined()
    while arriving and queue.can_admit(arriving[0]):
        queue.admit(arriving.pop(0))
    backlog = queue.has_backlog([*arriving, *deferred])
    entries = (*queue.holders, *queue.waiters, *queue.refused)
    grants = commits.to_remember(queue.grants, has_older_run, MAX_BYTES + BYTES_FOR_GRANTS - queue.size)
    version: Literal[1, 2] = 1 if all(entry.fits_format_1 for entry in entries) else 2
    decided = Ledger(version, ledger.group, entries, policy.limit, policy.protected, backlog, grants)
    return Decision(decided, queue.displacements, arriving)


def is_worth_writing(old: Ledger, new: Ledger) -> bool:
    """Dropping some refusals can wait for the rest: a burst would otherwise rewrite the Lease for each run."""
    if new == old:
        return False
    remaining = [entry for entry in new.entries if entry.state is State.REFUSED]
    if not remaining or replace(new, entries=()) != replace(old, entries=()):
        return True
    dropped_only_refusals = all(e.state is State.REFUSED for e in old.entries if e.member not in new.by_member)
    return not (dropped_only_refusals and all(old.by_member.get(e.member) == e for e in new.entries))


def only_lengthens_line(old: Ledger, new: Ledger) -> bool:
    """Whether the one change is that plain members now wait at the end, which can harm nobody."""
    kept, added = new.entries[: len(old.entries)], new.entries[len(old.entries) :]
    are_plain = all(each.state is State.WAITING and not (each.several or each.namespace) for each in added)
    return bool(old.holders) and are_plain and replace(new, entries=kept, format=old.format) == old


def is_spent(ledger: Ledger, *, terminating: bool) -> bool:
    """Whether the Lease can go. The waiters of a terminating one are admitted anew in the next."""
    return not ledger.grants and all(terminating and entry.state is State.WAITING for entry in ledger.entries)


class Queue:
    def __init__(
        self,
        ledger: Ledger,
        policy: Policy,
        terminating: bool,
        now: datetime,
        standings: Standings,
        promotions: Promotions,
    ) -> None:
        self.holders, self.waiters, self._earlier_grants = ledger.holders, ledger.waiters, ledger.grants
        self.refused = [entry for entry in ledger.entries if entry.state is State.REFUSED]
        self.displacements: list[tuple[Entry, Entry]] = []
        self.policy, self._standings, self._promotions = policy, standings, promotions
        # A deleted Lease serves as usual until it can go. Above a limit of one, a holder may itself be waiting for a
        # member that needs the free place, and a refusal stays for good if its run cannot be written.
        self.closing = terminating and is_spent(ledger, terminating=True)
        self.now = int(now.timestamp())
        self._matrices = matrices_of((*self.holders, *self.waiters))
        self.size = sum(map(size_of, ledger.entries))

    @property
    def free(self) -> int:
        return self.policy.limit - places_taken(self.holders, self.policy.limit)

    @property
    def grants(self) -> list[Grant]:
        return [*self._earlier_grants, *commits.grants_of(self.holders)]

    @property
    def is_full(self) -> bool:
        waiting = self._contenders if self._standings else self.waiters
        return len(waiting) >= queue_capacity(self.policy)

    @property
    def _contenders(self) -> list[Entry]:
        standings = ((each, self._standings.get(each.member)) for each in self.waiters)
        return [each for each, standing in standings if not (standing.is_turned_away if standing else each.joining)]

    def turn_of(self, entry: Entry) -> Turn:
        if self._is_paused_for(entry):
            return Turn.BLOCKED
        if not entry.several:
            return Turn.READY
        turn = standing.turn if (standing := self._standings.get(entry.member)) else Turn.BLOCKED
        return Turn.SOON if turn is Turn.READY and entry.joining else turn

    def note_promotions(self) -> None:
        self.holders = [_promoted(each, self._promotions) for each in self.holders]
        for waiter in list(self.waiters):
            if (changed := _promoted(waiter, self._promotions)) is not waiter:
                others = [each for each in self.waiters if each is not waiter]
                self.waiters = line.with_waiter(others, changed, changed.arrived)

    def take_back(self, given_back: Collection[MemberId]) -> None:
        for holder in [each for each in self.holders if each.member in given_back and each.state is State.HOLDING]:
            self.holders.remove(holder)
            waiter = replace(holder, state=State.WAITING, since=int(holder.arrived.seconds))
            self.waiters = line.with_waiter(self.waiters, waiter, waiter.arrived)

    def renew_tickets(self) -> None:
        """If someone else raises the ticket of a member that has started, it would keep its places and never go on."""
        for index, holder in enumerate(self.holders):
            standing = self._standings.get(holder.member)
            if standing and standing.request.has_grant and standing.request.ticket > holder.ticket:
                self.holders[index] = replace(holder, ticket=standing.request.ticket)

    def refuse_strangers(self) -> None:
        """For waiters whose namespace was taken off the list."""
        for waiter in [each for each in self.waiters if guests.bars(self.policy, each.namespace)]:
            self._refuse(waiter, Reason.NAMESPACE_NOT_ALLOWED)

    def grant(self) -> None:
        while not self.closing:
            ready = (each for each in self._next_up(self.waiters) if self.turn_of(each) is Turn.READY)
            if (waiter := next(ready, None)) is None:
                return
            standing = self._standings.get(waiter.member)
            # A newer commit may have passed it while it waited for another group.
            if standing and (newer := self._newer_commit(standing.request)):
                self._refuse(waiter, Reason.SUPERSEDED, by=newer.run)
                continue
            self.waiters.remove(waiter)
            ticket = standing.request.ticket if standing else 0
            self.holders.append(replace(waiter, state=State.HOLDING, since=self.now, ticket=ticket))

    def can_admit(self, request: Request) -> bool:
        # A closing Lease grants nothing, and must not turn anyone away for lack of a place.
        return not (self.closing or self._awaits_earlier(request)) and self.size + self._cost(request) <= MAX_BYTES

    def has_backlog(self, unadmitted: Sequence[Request]) -> bool:
        joining = [self._standings[each.member].request for each in self._joining_soon()]
        return bool(self.refused or joining) and any(map(self.cancels, [*joining, *unadmitted]))

    def queue_mode(self, request: Request) -> QueueMode:
        return queue_mode(self.policy, request.claim.queue)

    def cancels(self, request: Request) -> bool:
        allowed = self.queue_mode(request) is QueueMode.SINGLE and not (self.policy.protected or self.policy.paused)
        return allowed and request.claim.cancel_in_progress

    def entry_for(self, request: Request, state: State) -> Entry:
        has_lists = request.several or bool(self._standings)
        entry = Entry(
            *(request.run.name, request.uid, state, self.now, request.born, request.job, request.lineage),
            # Running an old commit again must not turn away the commits after it.
            commit=None if request.rerun else request.commit,
            namespace=request.guest,
            work=request.work,
            weight=request.claim.weight,
            priority=request.claim.priority if self.queue_mode(request) is QueueMode.MAX else 0,
            several=request.several,
            joining=request.several and state is State.WAITING,
            ticket=request.ticket,
            arrival=request.arrival if has_lists and request.arrival != request.born else None,
        )
        return _promoted(entry, self._promotions)

    def admit(self, request: Request) -> None:
        """A member with several groups is only taken in here. It displaces others once all of them have done so."""
        has_room = self._has_room(request)
        if not has_room and self._holds_back(request):
            return
        entry, allowed = self.entry_for(request, State.WAITING), self.policy.allowed_workflows
        self.size += self._cost(request)
        if allowed is not None and request.workflow not in allowed:
            self._refuse(entry, Reason.WORKFLOW_NOT_ALLOWED)
        elif newer_commit := self._newer_commit(request):
            self._refuse(entry, Reason.SUPERSEDED, by=newer_commit.run)
        elif not has_room:
            self._refuse(entry, Reason.QUEUE_FULL)
        elif (contest := self._contest(request, entry)).newer:
            self._displace(entry, contest)
        else:
            self.waiters = line.with_waiter(self.waiters, entry, request.arrival)
            self._matrices |= matrices_of([entry])
            if entry.joining:
                self._settle(entry)
            else:
                self._displace(entry, contest)
            self.grant()

    def settle_joined(self) -> None:
        for waiter in sorted((each for each in self.waiters if each.joining), key=line.seniority):
            if not self.closing and waiter in self.waiters:
                self._settle(waiter)
                self.grant()

    def _settle(self, waiter: Entry) -> None:
        if (standing := self._standings.get(waiter.member)) and standing.has_joined:
            self.waiters[self.waiters.index(waiter)] = settled = replace(waiter, joining=False)
            self._displace(settled, self._contest(standing.request, settled))

    def _is_paused_for(self, entry: Entry) -> bool:
        return self.policy.paused and not entry.through_pause

    def _next_up(self, waiters: Sequence[Entry]) -> Iterator[Entry]:
        return line.next_up(waiters, self.free, self.policy.limit, lambda each: self.turn_of(each) is Turn.BLOCKED)

    def _has_room(self, request: Request) -> bool:
        mode = self.queue_mode(request)
        return mode is QueueMode.SINGLE or (mode is QueueMode.MAX and not self.is_full) or self._has_place(request)

    def _has_place(self, request: Request) -> bool:
        """Whatever its other groups say. Those who fill the queue may all be waiting elsewhere."""
        if self.free <= 0 or (request.several and len(self.holders) + len(self.waiters) >= MAX_MEMBERS):
            return False
        alone = replace(self.entry_for(request, State.WAITING), several=False)
        if self._is_paused_for(alone):
            return False
        return alone in self._next_up(line.with_waiter(self.waiters, alone, request.arrival))

    def _holds_back(self, request: Request) -> bool:
        """A matrix loses no leg to its own size. Such a leg gets no entry, and so arrives again at each decision."""
        return _may_be_held_back(request, self.policy, self._matrices)

    def _joining_soon(self) -> list[Entry]:
        return [each for each in self.waiters if each.joining and self.turn_of(each) is Turn.SOON]

    def _awaits_earlier(self, request: Request) -> bool:
        """Its fate may turn on an earlier member, which another group may yet refuse."""
        if not self._standings or (self.queue_mode(request) is QueueMode.MAX and not self.is_full):
            return False
        return any(line.seniority(each) < request.order[1:] for each in self._joining_soon())

    def _newer_commit(self, request: Request) -> Grant | None:
        if self.queue_mode(request) is not QueueMode.SINGLE:
            return None
        same_job = (grant for grant in self.grants if grant.lineage == request.lineage)
        newer = (grant for grant in same_job if commits.outdates(grant, request.commit, request.born))
        return max(newer, key=lambda grant: grant.born, default=None)

    def _contest(self, request: Request, entry: Entry) -> displacement.Contest:
        if self.queue_mode(request) is not QueueMode.SINGLE:
            return displacement.Contest()
        limit, waiters = self.policy.limit, [each for each in self._contenders if each.member != entry.member]
        if not self.policy.paused and places_taken([*waiters, entry], limit) <= self.free:
            return displacement.Contest()
        lined_up = line.with_waiter(waiters, entry, request.arrival)
        return displacement.contest(
            replace(entry, arrival=request.arrival),
            [*self.holders, *waiters],
            limit,
            cancels=self.cancels(request),
            next_up={each.member for each in self._next_up(lined_up)},
        )

    def _displace(self, entry: Entry, contest: displacement.Contest) -> None:
        if contest.newer:
            self._refuse(entry, Reason.SUPERSEDED, by=contest.newer.run)
            self.displacements.append((contest.newer, entry))
        for waiter in contest.superseded:
            self._refuse(waiter, Reason.SUPERSEDED, by=entry.run)
        for holder in contest.canceled:
            stopping = replace(holder, state=State.STOPPING, reason=Reason.CANCELED_IN_PROGRESS, by=entry.run)
            self.holders[self.holders.index(holder)] = stopping
        self.displacements += ((entry, loser) for loser in (*contest.superseded, *contest.canceled))

    def _refuse(self, entry: Entry, reason: Reason, by: str | None = None) -> None:
        self.waiters = [each for each in self.waiters if each is not entry]
        self.refused.append(replace(entry, state=State.REFUSED, reason=reason, by=by, joining=False))

    def _cost(self, request: Request) -> int:
        """At most how many bytes admitting adds: an entry, and the newcomer's name in each refusal that it causes."""
        rivals = len(self.waiters) + (1 if request.claim.weight == 1 else len(self.holders))
        displaced = rivals if self.queue_mode(request) is QueueMode.SINGLE else 0
        return size_of(self.entry_for(request, State.WAITING)) + len(request.run.name) * displaced


def _promoted(entry: Entry, promotions: Promotions) -> Entry:
    promotion = promotions.get(entry.uid)
    order, through_pause = (promotion.order, promotion.through_pause) if promotion else (0, False)
    if (order, through_pause) == (entry.promoted, entry.through_pause):
        return entry
    return replace(entry, promoted=order, through_pause=through_pause)


def _may_be_held_back(request: Request, policy: Policy, matrices_present: Collection[MemberId]) -> bool:
    has_sibling = request.follows_sibling or matrix_of(request.member) in matrices_present
    return has_sibling and queue_mode(policy, request.claim.queue) is QueueMode.MAX
