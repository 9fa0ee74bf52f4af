"""Takes in each version of a run, and gathers what a decision about it reads."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import TypeVar

from cachetools import FIFOCache, TTLCache

from onelane.api.fields import InvalidSpec
from onelane.api.group import Policy
from onelane.api.ledger import Entry, Kind
from onelane.api.objects import GroupName, Key, Run, groups_of
from onelane.api.on_call import Note
from onelane.controller.arrivals import Arrivals
from onelane.controller.cache.cache import Cache
from onelane.controller.evaluator import Evaluator
from onelane.controller.examination import Examination, examine
from onelane.controller.run_index import RunIndex
from onelane.controller.tracked import Tracked
from onelane.controller.working_set import WorkingSet
from onelane.groups.deadlock import Deadlock
from onelane.groups.membership import requests_of
from onelane.groups.policy import effective_policy, promotions_of
from onelane.plan.likely_groups import likely_groups
from onelane.runs.member_kind import KINDS
from onelane.runs.snapshot import Limits, Snapshot
from onelane.workload.blockers import StartBlocker

_Result = TypeVar("_Result")

# About 2,000 small waiters, or twice as many new runs.
_WHOLE_BYTES = 32 * 2**20


@dataclass
class Findings:
    """What the last look at all groups' waits has found. Each map is by a run's UID."""

    # The keys of the jobs, and None for the run itself.
    behind_a_pause: Mapping[str, set[str | None]] = field(default_factory=dict)
    deadlocks: Mapping[str, Deadlock] = field(default_factory=dict)
    runs: dict[str, Key] = field(default_factory=dict)
    is_stale: bool = False

    def about(self, uid: str) -> object:
        return self.behind_a_pause.get(uid), self.deadlocks.get(uid)


class Tracker(RunIndex):
    def __init__(
        self,
        cache: Cache,
        limits: Limits,
        clock: Callable[[], datetime],
        evaluator: Evaluator,
        namespaces: Collection[str] = (),
        whole_bytes: int = _WHOLE_BYTES,
    ) -> None:
        super().__init__()
        self.cache, self.limits, self.clock, self.evaluator = cache, limits, clock, evaluator
        self.working_set = WorkingSet(whole_bytes, self._trim)
        # The first is given the change to make, so that it can compare. The second may also hear of a refused read.
        self.on_examined: Callable[[Tracked, Callable[[], None]], None] = lambda tracked, change: change()
        self.on_vetted: Callable[[Tracked], None] = lambda tracked: None
        # By a run that is not vetted yet, the groups that wait for it.
        self.held_up: dict[Key, set[Key]] = {}
        self.namespaces = namespaces
        self.arrivals = Arrivals()
        self.findings = Findings()
        # By group, why its Lease could not be created.
        self.lease_refusals: dict[Key, StartBlocker] = {}
        # By a namespace and a probe's digest, what the API server said against it. Like runs then cost one request.
        self.complaints: TTLCache[tuple[str, str], str | None] = TTLCache(1000, 60, timer=lambda: clock().timestamp())
        # By a Job's UID, the refusal that an Event has told of. It is met again at each retry.
        self.told: FIFOCache[str, str] = FIFOCache(1000)

    def serves(self, namespace: str) -> bool:
        return not self.namespaces or namespace in self.namespaces

    def policy(self, group: GroupName) -> Policy:
        return effective_policy(self.cache.objects_for(group))

    def is_abandoned(self, group: Key, entry: Entry) -> bool:
        return entry.occupies and any(entry.uid in each.abandoned for each in self.cache.groups.index[group])

    def _is_abandoned_anywhere(self, run: Run) -> bool:
        """A guest that could not be read has already left the ledger, and must not go on once it can be."""
        for lease in self.cache.leases.index[run.uid]:
            is_named = any(run.uid in each.abandoned for each in self.cache.groups.index[lease.group])
            if is_named and any(entry.uid == run.uid and entry.occupies for entry in lease.entries):
                return True
        holding = (each for each in run.status.members.values() if each.granted_at and not each.final)
        groups = (group for each in holding for group in groups_of(run.namespace, each))
        homes = {group.key for group in groups if group.namespace != run.namespace}
        return any(run.uid in each.abandoned for home in homes for each in self.cache.groups.index[home])

    def _abandon_note(self, run: Run) -> Note | None:
        groups = (group.key for member in run.status.members.values() for group in groups_of(run.namespace, member))
        notes = (each.abandon_notes.get(run.uid) for group in groups for each in self.cache.groups.index[group])
        return next(filter(None, notes), None)

    def snapshot(self, tracked: Tracked) -> Snapshot:
        uid = tracked.run.uid

        def listed_in() -> dict[str | None, list[GroupName]]:
            found: dict[str | None, list[GroupName]] = {}
            for group in sorted(lease.group for lease in self.cache.leases.index[uid]):
                ledger = self.cache.ledger(group)
                for entry in (each for each in ledger.entries if each.uid == uid):
                    found.setdefault(entry.job, []).append(GroupName(group.namespace, ledger.group))
            return found

        return Snapshot(
            run=tracked.run,
            plan=tracked.plan,
            stand_in=tracked.stand_in,
            fault=tracked.fault,
            first_version=tracked.first_version,
            now=self.clock(),
            limits=self.limits,
            policy=self.policy,
            ledger=self.cache.ledger,
            promotions=lambda group: promotions_of(self.cache.groups.index[group]),
            behind_a_pause=self.findings.behind_a_pause.get(uid, ()),
            listed_in=listed_in,
            lease_refusal=self.lease_refusals.get,
            abandoned=(abandoned := self._is_abandoned_anywhere(tracked.run)),
            abandon_note=self._abandon_note(tracked.run) if abandoned else None,
            heard_at=tracked.heard_at,
            damage=tracked.damage,
            blockers=tracked.blockers,
            events_error=tracked.events_error,
            undeleted=tracked.undeleted,
        )

    async def decide(self, tracked: Tracked, decision: Callable[[Snapshot], _Result], snapshot: Snapshot) -> _Result:
        """Beside the event loop, a decision reads a copy of what the cache holds now."""
        if (result := self.evaluator.at_once(tracked, partial(decision, snapshot))) is not None:
            return result
        groups, listed_in = self.cache.copy_of_groups(), snapshot.listed_in()
        frozen = replace(
            snapshot,
            policy=lambda group: effective_policy(groups.objects_for(group)),
            ledger=groups.ledger,
            promotions=lambda group: promotions_of(groups.groups.index[group]),
            listed_in=lambda: listed_in,
            lease_refusal=dict(self.lease_refusals).get,
        )
        return await self.evaluator.compute(tracked, partial(decision, frozen))

    def update(self, run: Run) -> Tracked:
        """Takes in a new version. Whatever would be slow is left to the run's reconcile."""
        # After a start all runs come at once, and a lone new one must not wait until the others have been read.
        is_backlog = False
        if (tracked := self.get(run.key)) is None:
            self._add(tracked := Tracked.of(run))
            is_backlog = run.status.phase is not None and run.kind is Kind.RUN
        elif run.status == tracked.writing:
            tracked.damage, tracked.writing, tracked.is_examined = None, None, True
        elif not (run.status.phase and tracked.is_whole and run.status == tracked.run.status):
            tracked.is_examined = False
        if run.kind is Kind.LOCK and (not tracked.heard_at or run.client.heartbeat != tracked.run.client.heartbeat):
            tracked.heard_at = self.clock()
        # The plan shares its values with the first copy of the spec.
        has_spec = tracked.is_whole and run.generation == tracked.run.generation and run is not tracked.run
        self._keep(tracked, replace(run, spec=tracked.run.spec) if has_spec else run)
        self.evaluator.weigh(tracked)
        found = None
        if not (tracked.is_examined or is_backlog):
            found = self.evaluator.at_once(tracked, partial(self.examiner(tracked), self.snapshot(tracked)))
        self._index(tracked, found)
        self.working_set.use(tracked)
        return tracked

    def restore(self, tracked: Tracked, whole: Run) -> None:
        """For the version that it has already."""
        if not tracked.is_whole and self.get(whole.key) is tracked:
            self._keep(tracked, whole)
            self.working_set.use(tracked)

    def examiner(self, tracked: Tracked) -> Callable[[Snapshot], Examination]:
        return partial(
            examine, generate_name=tracked.generate_name, previewed=tracked.previewed, has_requests=tracked.is_examined
        )

    def take_examination(self, tracked: Tracked, examined: Snapshot, found: Examination) -> None:
        """If the run has changed meanwhile, only what was read of its spec still holds."""
        if tracked.is_ready or tracked.fault is not examined.fault:
            return
        if tracked.run.version != examined.run.version:
            tracked.plan, tracked.stand_in, tracked.fault = found.plan, found.stand_in, found.fault
            tracked.previewed, tracked.is_examined = True, False
        elif self.get(tracked.run.key) is tracked:
            self.on_examined(tracked, partial(self._index, tracked, found))
        else:
            _note(tracked, found)

    def invalidate(self, tracked: Tracked, fault: InvalidSpec) -> None:
        """For a new run whose spec has turned out to be bad after all."""
        tracked.plan, tracked.fault = None, fault
        self._set_requests(tracked, ())

    def forget(self, tracked: Tracked) -> None:
        self._remove(tracked)
        self.working_set.discard(tracked)

    def _keep(self, tracked: Tracked, whole: Run) -> None:
        tracked.run, tracked.is_whole, tracked.is_unreadable = whole, True, False
        self.cache.runs.exchange(whole)

    def _trim(self, tracked: Tracked) -> None:
        tracked.trim()
        self.cache.runs.exchange(tracked.run)

    def _index(self, tracked: Tracked, found: Examination | None) -> None:
        run = tracked.run
        if found:
            _note(tracked, found)
        status = run.status if run.status.phase else found and found.first_status
        if tracked.damage:
            self._set_requests(tracked, ())
        elif status:
            work = KINDS[run.kind].work(tracked.stand_in, status)
            self._set_requests(tracked, requests_of(run, tracked.origin, status, work))
        is_unread = not (status or tracked.is_examined or tracked.fault)
        self._set_likely_groups(tracked, (tracked.likely_groups or likely_groups(run)) if is_unread else ())
        self._note_waits(tracked)


def _note(tracked: Tracked, found: Examination) -> None:
    tracked.plan, tracked.stand_in, tracked.fault, tracked.damage, _ = found
    tracked.previewed = tracked.is_examined = True
