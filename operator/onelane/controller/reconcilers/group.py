"""The group reconciler, which alone writes the groups' Leases."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from onelane.api import names
from onelane.api.ledger import Entry, Kind, Ledger, MemberId, State
from onelane.api.objects import GroupName, GroupObject, Key, Lease, run_of
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.reconcilers.departures import RECHECK, Departures
from onelane.controller.reconcilers.newcomers import Newcomers
from onelane.controller.reconcilers.policies import refresh_objects
from onelane.controller.reconcilers.standings import Standings
from onelane.controller.storm import STORM_SECONDS, StormBrake
from onelane.groups import commits, guests, queue
from onelane.groups.membership import Request
from onelane.groups.policy import effective_policy, promotions_of
from onelane.kube.errors import Conflict, NotFound, Refused
from onelane.runs.events import EventRecord, collision_events
from onelane.workload.blockers import Severity, StartBlocker

log = logging.getLogger(__name__)

_ORDER_RECHECK = 0.1


class _Inputs(NamedTuple):
    """What a decision reads that a live read can change."""

    objects: list[GroupObject]
    newcomers: list[Request]
    deferred: list[Request]
    ended: set[MemberId]
    # The members that still ask, or None for a draft.
    confirmed: set[MemberId] | None = None


class GroupReconciler(Reconciler):
    @cached_property
    def _newcomers(self) -> Newcomers:
        return self._part(Newcomers)

    @cached_property
    def _departures(self) -> Departures:
        return self._part(Departures)

    @cached_property
    def _standings(self) -> Standings:
        return self._part(Standings)

    @cached_property
    def _brake(self) -> StormBrake:
        return StormBrake(self._clock)

    async def reconcile(self, group: Key) -> None:
        lease = self._cache.lease(group)
        try:
            await self._advance(group, lease)
        except (Conflict, NotFound):
            live = await self._cluster.get_lease(group)
            if live:
                # Someone may have taken its label off. The next write puts that back.
                self._cache.leases.readmit(live)
                self._cache.leases.put(live)
            elif lease:
                self._cache.leases.drop(lease, for_good=True)
            if self._cache.lease(group) is lease:
                # Nothing was learned, so trying again at once would spin.
                raise
            self._enqueue(Subject.GROUP, group)

    async def _advance(self, group: Key, lease: Lease | None) -> None:
        """The Lease is read before the runs: if its version still holds at the write, nobody admitted them between."""
        if not self._cache.in_order:
            self._enqueue(Subject.GROUP, group, _ORDER_RECHECK)
            return
        if lease and lease.ledger is None:
            log.error("The Lease cannot be read, so nobody starts", extra={"namespace": group[0], "group": group[1]})
            return
        if lease and lease.deleting and names.FINALIZER not in lease.finalizers:
            # Only someone else's finalizer keeps it now, so a grant could vanish with it.
            await self._retire(lease)
            return
        requests = self._welcome_requests(group)
        ledger = lease.ledger if lease and lease.ledger else Ledger(1, requests[0].group if requests else "")
        cached_policy = self._tracker.policy(name := GroupName(group.namespace, ledger.group))
        if lease or not requests:
            self._note_refusal(group, None)
        outside = [request for request in requests if request.member not in ledger.by_member]
        if (arriving := self._newcomers.in_turn(name, cached_policy, outside)) is None:
            return
        terminating = lease is not None and lease.deleting
        knows_older_runs = await self._confirm_older_runs(group, ledger)
        ended = await self._departures.confirm(group, ledger)
        given_back = await self._departures.confirm_given_back(group, ledger)
        if queue.batch_length(ledger, cached_policy, arriving, ended) < len(arriving):
            arriving, ended = await self._without_unreadable_guests(group, ledger, arriving, ended)
        size = queue.batch_length(ledger, cached_policy, arriving, ended)

        def decide(inputs: _Inputs) -> queue.Decision:
            return queue.decide(
                ledger,
                effective_policy(inputs.objects),
                newcomers=inputs.newcomers,
                deferred=inputs.deferred,
                ended=inputs.ended,
                given_back=given_back,
                standings=self._standings.read(group, ledger, inputs.newcomers, inputs.confirmed),
                promotions=promotions_of(inputs.objects),
                terminating=terminating,
                now=self._clock(),
                has_older_run=lambda grant: not knows_older_runs or self._tracker.has_older_run(group.namespace, grant),
            )

        # A draft from the cache shows whether there is anything to do. What is written rests on live reads.
        decision = decide(cached := _Inputs(self._cache.objects_for(name), arriving[:size], arriving[size:], ended))
        if not queue.is_spent(decision.ledger, terminating=terminating):
            if not queue.is_worth_writing(ledger, decision.ledger):
                return
            if queue.only_lengthens_line(ledger, decision.ledger) and self._brake.puts_off(lease):
                self._enqueue(Subject.GROUP, group, STORM_SECONDS)
                return
            if (confirmed := await self._decide_live(group, ledger, requests, cached, decision, decide)) is None:
                return
            decision = confirmed
        if queue.is_spent(decision.ledger, terminating=terminating):
            await self._retire(lease)
        elif queue.is_worth_writing(ledger, decision.ledger):
            await self._write(group, lease, decision)

    async def _without_unreadable_guests(
        self, group: Key, ledger: Ledger, arriving: list[Request], ended: set[MemberId]
    ) -> tuple[list[Request], set[MemberId]]:
        """Their requests and refusals never move on, and would take up every batch."""
        refused = [each for each in ledger.entries if each.state is State.REFUSED]
        runs = [*(run_of(group, each) for each in refused), *(each.run for each in arriving)]
        unreadable = await self._departures.unreadable_namespaces(group, runs)
        undeliverable = {each.member for each in refused if each.namespace in unreadable}
        return [each for each in arriving if each.guest not in unreadable], ended | undeliverable

    async def _decide_live(
        self,
        group: Key,
        ledger: Ledger,
        requests: list[Request],
        inputs: _Inputs,
        decision: queue.Decision,
        decide: Callable[[_Inputs], queue.Decision],
    ) -> queue.Decision | None:
        """Makes a draft again on the live policy and newcomers. None if one of these must be vetted again first."""
        admitted = inputs.newcomers[: len(inputs.newcomers) - len(decision.put_off)]
        doubtful = [*admitted, *(each for each in requests if _has_settled(each.member, ledger, decision.ledger))]
        inputs = inputs._replace(deferred=[*decision.put_off, *inputs.deferred])
        name = GroupName(group.namespace, ledger.group)
        # One that has gone meanwhile would only leave the line again, so a mere waiter's run is not read.
        for reads_runs in (False, True) if queue.only_lengthens_line(ledger, decision.ledger) else (True,):
            if (live := await self._newcomers.confirm(group, doubtful, reads_runs=reads_runs)) is None:
                return None
            inputs = inputs._replace(
                newcomers=[each for each in live if each.member not in ledger.by_member],
                confirmed={each.member for each in live},
                objects=await self._refresh_policies(name, _newly_granted(ledger, decision.ledger)),
            )
            decision = decide(inputs)
            if queue.only_lengthens_line(ledger, decision.ledger):
                break
        # A guest that can no longer be read would never start, nor be seen to end.
        while gone := await self._departures.confirm_guests(group, _guests_granted(ledger, decision.ledger)):
            decision = decide(inputs := inputs._replace(ended=inputs.ended | gone))
        return decision

    async def _write(self, group: Key, lease: Lease | None, decision: queue.Decision) -> None:
        # Once the Lease is written the losers may be gone from the cache.
        warnings = list(self._collisions(group, decision))
        if lease:
            self._cache.leases.put(written := await self._cluster.write_lease(lease, decision.ledger))
            self._brake.note_write(written)
        else:
            await self._create_lease(group, decision.ledger)
        for warning in warnings:
            self._observer.record(warning)

    def _welcome_requests(self, group: Key) -> list[Request]:
        """In their order, and without strangers, for whom no Lease is touched."""
        if not (requests := self._tracker.requests(group)):
            return []
        policy = self._tracker.policy(requests[0].name)
        return sorted((each for each in requests if not guests.bars(policy, each.guest)), key=lambda each: each.order)

    async def _create_lease(self, group: Key, ledger: Ledger) -> None:
        try:
            lease = await self._cluster.create_lease(group, ledger)
        except Refused as error:
            severity = Severity.FATAL if error.is_namespace_terminating else Severity.DELAY
            self._note_refusal(group, StartBlocker(severity, str(error)))
            raise
        self._note_refusal(group, None)
        self._cache.leases.put(lease)

    def _note_refusal(self, group: Key, refusal: StartBlocker | None) -> None:
        """The group's waiters show it in their messages."""
        if refusal != self._tracker.lease_refusals.pop(group, None):
            for request in self._tracker.requests(group):
                self._enqueue(Subject.RUN, request.run)
        if refusal:
            self._tracker.lease_refusals[group] = refusal

    async def _confirm_older_runs(self, group: Key, ledger: Ledger) -> bool:
        """Makes sure that the cache has each unfinished run that is older than a commit in the ledger, if it can."""
        runs, namespace = self._cache.runs, group.namespace
        newest = max((each.born.version for each in (*ledger.grants, *commits.grants_of(ledger.entries))), default=0)
        if newest <= runs.complete_up_to.get(namespace, 0):
            return True
        if all(runs.holds(run) for run in await self._cluster.get_unfinished_runs(namespace)):
            runs.complete_up_to[namespace] = max(newest, runs.complete_up_to.get(namespace, 0))
            return True
        self._enqueue(Subject.GROUP, group, RECHECK)
        return False

    async def _refresh_policies(self, group: GroupName, granted: list[Entry]) -> list[GroupObject]:
        """A member may have held its other groups for long, and its last grant must not overlook a pause in one."""
        others: set[GroupName] = set()
        for entry in (each for each in granted if each.several):
            named = [each.name for each in self._tracker.requests_of(group.key, entry) if each.group_key != group.key]
            held = (self._cache.ledger(each.key).by_member.get(entry.member) for each in named)
            others.update(named if all(each and each.occupies for each in held) else ())
        neighbours = {each for each in others if each.namespace == group.namespace}
        for other in sorted(each for each in others - neighbours if self._tracker.serves(each.namespace)):
            with suppress(Refused):
                await refresh_objects(self._cluster, self._cache, other)
        return await refresh_objects(self._cluster, self._cache, group, *neighbours)

    async def _retire(self, lease: Lease | None) -> None:
        """Deleted first and released second, so that a Lease which can grant always has its finalizer."""
        if lease is None:
            return
        terminating = lease if lease.deleting else await self._cluster.delete_lease(lease)
        if terminating and names.FINALIZER in terminating.finalizers:
            await self._cluster.release_lease(terminating)
        if terminating and set(terminating.finalizers) - {names.FINALIZER}:
            return
        self._cache.leases.drop(lease, for_good=True)

    def _collisions(self, group: Key, decision: queue.Decision) -> Iterable[EventRecord]:
        for displacement in decision.displacements:
            winner, loser = (self._tracker.of(group, entry) for entry in displacement)
            if winner and loser and winner.run.kind is loser.run.kind is Kind.RUN:
                yield from collision_events(decision.ledger.group, *((one.run, one.origin) for one in (winner, loser)))


def _has_settled(member: MemberId, old: Ledger, new: Ledger) -> bool:
    before, after = old.by_member.get(member), new.by_member.get(member)
    return bool(before and before.joining and after and not after.joining)


def _newly_granted(old: Ledger, new: Ledger) -> list[Entry]:
    holding = {entry.member for entry in old.holders}
    return [entry for entry in new.holders if entry.member not in holding]


def _guests_granted(old: Ledger, new: Ledger) -> list[Entry]:
    """As they stand in the old ledger, where they wait."""
    before = (old.by_member.get(entry.member) for entry in new.holders if entry.namespace)
    return [entry for entry in before if entry and entry.state is State.WAITING]
