"""What the operator works out once about each unfinished run, and keeps. All of it can be rebuilt from the cluster."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from cachetools import FIFOCache, TTLCache

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.fields import InvalidSpec
from onelane.api.group import Policy
from onelane.api.ledger import NO_LEDGER, Arrival, Entry, Grant, Kind
from onelane.api.objects import GroupName, Key, Pod, Run, groups_of, run_of
from onelane.api.on_call import Note
from onelane.api.stand_in import StandInSpec
from onelane.api.status import RunStatus
from onelane.controller.arrivals import Arrivals
from onelane.controller.cache.cache import Cache
from onelane.controller.cache.objects import Index
from onelane.groups import commits
from onelane.groups.deadlock import Deadlock
from onelane.groups.membership import Request, requests_of
from onelane.groups.policy import effective_policy, promotions_of
from onelane.plan import validate
from onelane.plan.plan import Plan
from onelane.plan.stand_in import read_stand_in
from onelane.runs.effects import Effect
from onelane.runs.integrity import find_damage
from onelane.runs.lifecycle import State, state_of
from onelane.runs.member_kind import KINDS
from onelane.runs.snapshot import Limits, Snapshot
from onelane.workload.blockers import StartBlocker


@dataclass(slots=True, eq=False)
class Tracked:
    run: Run
    first_version: int
    plan: Plan | None = None
    stand_in: StandInSpec | None = None
    fault: InvalidSpec | None = None
    # Whether the API server has been shown its templates.
    probed: bool = False
    requests: tuple[Request, ...] = ()
    # For each member with several groups, by its job's key, all its requests.
    lists: Mapping[str | None, list[Request]] | None = None
    # What shows that someone else wrote its status. The status that this process is writing needs no such check.
    damage: InvalidSpec | None = None
    writing: RunStatus | None = None
    # The version that this process last wrote, which needs no reconcile of its own.
    written_version: int = 0
    # The status that it last wrote, and when.
    written: tuple[RunStatus, datetime] | None = None
    done: set[Effect] = field(default_factory=set)
    # By a Job's name.
    blockers: dict[str, StartBlocker] = field(default_factory=dict)
    next_probe: dict[str, datetime] = field(default_factory=dict)
    # When this process asked for a Job that did not exist yet.
    created_at: dict[str, datetime] = field(default_factory=dict)
    # By pod UID, what its events say of a kill, once they have been read.
    kills: dict[str, str | None] = field(default_factory=dict)
    events_error: str | None = None
    undeleted: dict[str, str] = field(default_factory=dict)
    # The UIDs of the pods that were reported for lacking the gate.
    unguarded: set[str] = field(default_factory=set)
    # The ids of the jobs whose wait needs no Event, as it has had one or began before this process saw the run.
    announced: frozenset[str] = frozenset()
    # Every queue deadline that the run has had. Kopf's timer sleeps towards one, and cannot be told of another.
    deadlines: set[datetime | None] = field(default_factory=set)
    # For a lock, when its heartbeat was seen to change.
    heard_at: datetime | None = None
    # For an ordinary Job: itself once it has finished, and how many of its pods are past their grace period.
    finished_job: BatchJob | None = None
    overdue_pods: int = 0

    @property
    def lineages(self) -> list[str]:
        """Those of its jobs that a newer commit can outdate."""
        plan = self.plan
        if not (plan and commits.commit_of(plan)):
            return []
        return [commits.lineage_of(plan, job_id) for job_id, job in plan.spec.jobs.items() if job.concurrency]

    @property
    def holds_and_waits(self) -> bool:
        status = self.run.status
        # Anyone can write a grantedAt, but a job is launched only on the ledger's word.
        waits = (job.group and not (job.job_name or job.is_retried or job.final) for job in status.jobs.values())
        return status.granted_at is not None and any(waits)

    @property
    def is_busy(self) -> bool:
        """Whether any of its jobs is past the wait for its groups, and has not ended."""
        active = (job for job in self.run.status.jobs.values() if job.queued_at and not job.final)
        return any(state_of(job) is not State.WAITING for job in active)

    @property
    def part_in_waits(self) -> object:
        """All of the run that the search for deadlocks and for the reach of a pause reads."""
        return self.requests, self.is_busy, self.run.status.has_used_grant

    def is_outdated_by(self, grant: Grant) -> bool:
        born = Arrival(int(self.run.created.timestamp()), self.run.status.arrival or self.first_version)
        return self.plan is not None and commits.outdates(grant, commits.commit_of(self.plan), born)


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


class Tracker:
    def __init__(
        self, cache: Cache, limits: Limits, clock: Callable[[], datetime], namespaces: Collection[str] = ()
    ) -> None:
        self.cache, self.limits, self.clock = cache, limits, clock
        self._namespaces = namespaces
        self.arrivals = Arrivals()
        self._tracked: dict[Key, Tracked] = {}
        self._requesters: Index[Tracked] = Index(lambda tracked: [each.group_key for each in tracked.requests])
        self._by_lineage: Index[Tracked] = Index(lambda tracked: tracked.lineages)
        self._holding_and_waiting: dict[Key, Tracked] = {}
        self.findings = Findings()
        # By group, why its Lease could not be created.
        self.lease_refusals: dict[Key, StartBlocker] = {}
        # By a digest of a probe Job, what the API server said against it. A burst of like runs then costs one request.
        self.complaints: TTLCache[str, str | None] = TTLCache(1000, 60, timer=lambda: clock().timestamp())
        # By a Job's UID, the refusal that an Event has told of. It is met again at each retry.
        self.told: FIFOCache[str, str] = FIFOCache(1000)

    def __iter__(self) -> Iterator[Tracked]:
        return iter(self._tracked.values())

    @property
    def holding_and_waiting(self) -> Collection[Tracked]:
        """The runs that hold their groups while a job of theirs waits for another."""
        return self._holding_and_waiting.values()

    def serves(self, namespace: str) -> bool:
        return not self._namespaces or namespace in self._namespaces

    def get(self, key: Key, uid: str | None = None) -> Tracked | None:
        found = self._tracked.get(key)
        return found if found and uid in (None, found.run.uid) else None

    def of(self, group: Key, entry: Entry) -> Tracked | None:
        return self.get(run_of(group, entry), entry.uid)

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

    def has_recorded(self, pod: Pod) -> bool:
        """Goes by the UID alone, as anyone can change what else ties a pod to its run."""
        runs = (each.run for key, each in self._tracked.items() if key.namespace == pod.namespace)
        return any(job.pod_uid == pod.uid for run in runs for job in run.status.jobs.values())

    def is_active(self, group: Key, entry: Entry) -> bool:
        tracked = self.of(group, entry)
        return tracked is not None and not KINDS[entry.kind].has_ended(tracked.run, entry.job)

    def requests(self, group: Key) -> list[Request]:
        return [each for tracked in self._requesters[group] for each in tracked.requests if each.group_key == group]

    def requests_of(self, group: Key, entry: Entry) -> list[Request]:
        """All that a member with several groups has made."""
        return _list_of(self.of(group, entry), entry.job)

    def requests_beside(self, request: Request) -> list[Request]:
        """The same, from one of them."""
        return _list_of(self.get(request.run, request.uid), request.job)

    def has_older_run(self, namespace: str, grant: Grant) -> bool:
        same_job = self._by_lineage[grant.lineage]
        return any(each.run.namespace == namespace and each.is_outdated_by(grant) for each in same_job)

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

    def update(self, run: Run) -> Tracked:
        if (tracked := self.get(run.key)) is None:
            tracked = self._tracked[run.key] = track(run)
            self._by_lineage.update(None, tracked)
        if run.status == tracked.writing:
            tracked.damage = tracked.writing = None
        elif run.status != tracked.run.status:
            tracked.damage = find_damage(run, tracked.plan)
        if run.kind is Kind.LOCK and (not tracked.heard_at or run.client.heartbeat != tracked.run.client.heartbeat):
            tracked.heard_at = self.clock()
        tracked.run = run
        if (requests := self._requests_of(tracked)) != tracked.requests:
            self._requesters.update(tracked, None)
            tracked.requests, tracked.lists = requests, _lists(requests)
            self._requesters.update(None, tracked)
        if tracked.holds_and_waits:
            self._holding_and_waiting[run.key] = tracked
        else:
            self._holding_and_waiting.pop(run.key, None)
        return tracked

    def invalidate(self, tracked: Tracked, fault: InvalidSpec) -> None:
        """For a new run whose spec has turned out to be bad after all."""
        self._by_lineage.update(tracked, None)
        tracked.plan, tracked.fault = None, fault
        self.update(tracked.run)

    def _requests_of(self, tracked: Tracked) -> tuple[Request, ...]:
        if tracked.damage:
            return ()
        run, status, kind = tracked.run, tracked.run.status, KINDS[tracked.run.kind]
        if not status.phase:
            # The group admits a new run before its status is first written, which saves a write.
            status = kind.decide(replace(self.snapshot(tracked), ledger=lambda _: NO_LEDGER))
        return requests_of(run, tracked.plan, status, kind.work(tracked.stand_in, status))

    def forget(self, tracked: Tracked) -> None:
        self._requesters.update(tracked, None)
        self._by_lineage.update(tracked, None)
        self._holding_and_waiting.pop(tracked.run.key, None)
        del self._tracked[tracked.run.key]


def _lists(requests: tuple[Request, ...]) -> dict[str | None, list[Request]] | None:
    lists: dict[str | None, list[Request]] = {}
    for request in (each for each in requests if each.several):
        lists.setdefault(request.job, []).append(request)
    return lists or None


def _list_of(tracked: Tracked | None, job: str | None) -> list[Request]:
    return tracked.lists.get(job, []) if tracked and tracked.lists else []


def track(run: Run) -> Tracked:
    # A run that has been accepted is not previewed again: a later release might judge it more strictly.
    read = validate.validate if run.status.phase is None else validate.read_plan
    # A run that is found in mid-life may have come from a list, without the event that starts its timer.
    tracked = Tracked(run, run.version, deadlines={None} if run.status.phase else set())
    if waiting := [key for key, job in run.status.jobs.items() if state_of(job) is State.WAITING]:
        tracked.announced = frozenset(map(names.job_id_of, waiting))
    # Unlike the spec, generateName can be edited.
    generate_name = f"{run.status.workflow or ''}-" if run.status.phase else run.generate_name
    try:
        if run.kind is Kind.RUN:
            tracked.plan = read(
                run.spec,
                generate_name=generate_name,
                run_id=run.uid,
                marks_size=run.marks_size,
                namespace=run.namespace,
            )
        else:
            tracked.stand_in = read_stand_in(run.spec, run.namespace)
    except InvalidSpec as error:
        tracked.fault = error.with_traceback(None)
    except RecursionError:
        tracked.fault = InvalidSpec("spec", "a value is nested too deeply")
    tracked.damage = find_damage(run, tracked.plan)
    if (
        tracked.damage
        and tracked.plan
        and not find_damage(run, first := replace(tracked.plan, from_first_release=True))
    ):
        tracked.plan, tracked.damage = first, None
    return tracked
