"""Which reconciles each change to the cache calls for."""

from collections.abc import Callable, Iterable

from onelane.api.batch_job import BatchJob
from onelane.api.ledger import NO_LEDGER, Entry, Ledger, State, matrix_of
from onelane.api.objects import GroupName, GroupObject, Key, Lease, Object, Pod, Run, run_of
from onelane.controller.reconcile import ALL_GROUPS, VERDICT_DELAY, Enqueue, Subject
from onelane.controller.tracked import Tracked
from onelane.controller.tracker import Tracker
from onelane.groups import guests
from onelane.groups.membership import Request
from onelane.groups.policy import UNREADABLE_POLICY, effective_policy, promotions_of
from onelane.workload import result

# Changes within this time reach a ConcurrencyGroup in one write, and after the hand-over that they belong to.
_STATUS_DELAY = 0.3
# Changes within this time share one look at who waits for whom.
_WAITS_DELAY = 0.1


class Triggers:
    def __init__(self, tracker: Tracker, enqueue: Enqueue) -> None:
        self._cache, self._tracker, self._enqueue = tracker.cache, tracker, enqueue
        self._cache.runs.on_change, self._cache.runs.on_gone = self._run_changed, self._run_gone
        self._cache.pods.on_change = self._pod_changed
        self._cache.leases.on_change = self._lease_changed
        self._cache.groups.on_change = self._group_changed
        self._cache.jobs.on_change = self._job_changed
        tracker.on_examined, tracker.on_vetted = self._run_examined, self._release_groups

    def _run_changed(self, old: Run | None, new: Run | None) -> None:
        if new is None:
            return
        before = tracked.requests if (tracked := self._tracker.get(new.key)) else ()
        waited = tracked and tracked.part_in_waits
        tracked = self._tracker.update(new)
        self._asks_changed(tracked, before, waited)
        if new.status.phase:
            self._stop_expecting(new.key)
        if old is None or _ended_jobs(old) != _ended_jobs(new):
            self._enqueue_groups_of(new.uid)
        if new.version != tracked.written_version:
            is_new = old is None and new.status.phase is None and not self._cache.leases.index[new.uid]
            self._enqueue(Subject.RUN, new.key, VERDICT_DELAY if is_new and tracked.requests else 0)

    def _run_examined(self, tracked: Tracked, change: Callable[[], None]) -> None:
        before, waited = tracked.requests, tracked.part_in_waits
        change()
        self._asks_changed(tracked, before, waited)

    def _asks_changed(self, tracked: Tracked, before: Iterable[Request], waited: object) -> None:
        self._requests_changed(before, tracked.requests)
        self._enqueue_new_strangers(before, tracked.requests)
        if waited != tracked.part_in_waits:
            self._waits_changed()
        self._release_groups(tracked)

    def _release_groups(self, tracked: Tracked) -> None:
        """Those that must wait on say so again."""
        self._enqueue_groups(sorted(self._tracker.held_up.pop(tracked.run.key, ())))

    def _run_gone(self, run: Object) -> None:
        if tracked := self._tracker.get(run.key, run.uid):
            self._tracker.forget(tracked)
            self._requests_changed(tracked.requests, ())
            self._release_groups(tracked)
            self._waits_changed()
        self._stop_expecting(run.key)
        for job in self._cache.jobs.index[run.key]:
            self._enqueue(Subject.JOB, job.key)
        self._enqueue_groups_of(run.uid, *(tracked.lineages if tracked else ()))
        if not (tracked and tracked.written_version == run.version and run.uid in self._cache.runs.finished):
            self._enqueue(Subject.RUN, run.key)

    def _requests_changed(self, old: Iterable[Request], new: Iterable[Request]) -> None:
        before, after = ({(one.member, one.group_key): one.ticket for one in each} for each in (old, new))
        self._enqueue_groups(asked[1] for asked in before | after if before.get(asked) != after.get(asked))

    def _waits_changed(self) -> None:
        if self._tracker.holding_and_waiting or self._tracker.findings.runs:
            self._tracker.findings.is_stale = True
            self._enqueue(Subject.WAITS, ALL_GROUPS, _WAITS_DELAY)

    def _enqueue_new_strangers(self, old: Iterable[Request], new: Iterable[Request]) -> None:
        """A guest list can change while the status that joins is being written, and no ledger answers a stranger."""
        known = {request.member for request in old}
        for request in (each for each in new if each.guest and each.member not in known):
            if guests.bars(self._tracker.policy(request.name), request.guest):
                self._enqueue(Subject.RUN, request.run)

    def _enqueue_groups_of(self, *uid_and_lineages: str) -> None:
        for lease in (lease for value in uid_and_lineages for lease in self._cache.leases.index[value]):
            self._enqueue(Subject.GROUP, lease.group)

    def _job_changed(self, old: BatchJob | None, new: BatchJob | None) -> None:
        for job in {each.uid: each for each in (old, new) if each}.values():
            if tracked := self._tracker.get(job.stand_in):
                tracked.finished_job = job if job.finished else tracked.finished_job
                self._enqueue(Subject.RUN, job.stand_in)
            if job is not new or not job.wants_turn:
                self._stop_expecting(job.stand_in)
                continue
            self._enqueue(Subject.JOB, job.key)
            if not (tracked and tracked.run.status.phase):
                self._tracker.arrivals.expect(job, self._tracker.clock())

    def _stop_expecting(self, stand_in: Key) -> None:
        for group in self._tracker.arrivals.forget(stand_in):
            self._enqueue(Subject.GROUP, group)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        is_live = new and not (new.deletion_deadline or (result.has_stopped(new) and not result.lingers(new)))
        # The two differ if someone has edited the pod's annotations.
        for run in dict.fromkeys(pod.run for pod in (old, new) if pod and pod.run_name):
            if is_live or self._tracker.get(run):
                self._enqueue(Subject.RUN, run)

    def _lease_changed(self, old_lease: Lease | None, new_lease: Lease | None) -> None:
        [group] = {lease.group for lease in (old_lease, new_lease) if lease}
        old, new = ((lease and lease.ledger) or NO_LEDGER for lease in (old_lease, new_lease))
        terms_changed = (old.protected, old.backlog) != (new.protected, new.backlog)
        # A waiting guest's message names the first holder.
        holder_changed = old.holders[:1] != new.holders[:1]
        siblings: list[Request] = []
        # Holders come first in a ledger, so they are enqueued ahead of a burst's refusals.
        for entry in new.entries:
            changed = old.by_member.get(entry.member) != entry or (terms_changed and entry.occupies)
            changed |= holder_changed and entry.state is State.WAITING and entry.namespace is not None
            tracked = self._tracker.get(run_of(group, entry)) if changed else None
            if tracked and not (tracked.run.status.phase and _has_only_joined(entry, old)):
                self._enqueue(Subject.RUN, tracked.run.key)
            if changed and entry.several:
                siblings += self._tracker.requests_of(group, entry)
        # The queue clocks of a matrix's other legs go on.
        freed = old.matrices_holding - new.matrices_holding
        for entry in old.holders:
            if matrix_of(entry.member) in freed and self._tracker.of(group, entry):
                self._enqueue(Subject.RUN, run_of(group, entry))
        self._enqueue_groups([group, *(each.group_key for each in siblings)])
        self._enqueue(Subject.GROUP_STATUS, group, _STATUS_DELAY)
        self._waits_changed()

    def _enqueue_groups(self, groups: Iterable[Key]) -> None:
        for group in dict.fromkeys(groups):
            self._enqueue(Subject.GROUP, group)

    def _group_changed(self, old: GroupObject | None, new: GroupObject | None) -> None:
        changed = [item for item in (old, new) if item]
        for group in dict.fromkeys(item.group for item in changed):
            self._enqueue(Subject.GROUP_STATUS, group, _STATUS_DELAY)
        for name in self._groups_ruled_by(changed, is_edited=_spec_of(old) != _spec_of(new)):
            self._enqueue(Subject.GROUP_STATUS, name.key, _STATUS_DELAY)
            after = self._cache.objects_for(name)
            before = [item for item in (*after, old) if item and item is not new and item.covers(name)]
            if _abandoned(before) != _abandoned(after):
                self._enqueue(Subject.GROUP, name.key)
                for entry in self._cache.ledger(name.key).holders:
                    if self._tracker.of(name.key, entry):
                        self._enqueue(Subject.RUN, run_of(name.key, entry))
            if _terms(before) != _terms(after):
                self._terms_changed(name.key)

    def _groups_ruled_by(self, objects: list[GroupObject], *, is_edited: bool) -> Iterable[GroupName]:
        found = [GroupName(each.namespace, each.title) for each in objects if not each.is_pattern]
        if patterns := [each for each in objects if each.is_pattern and is_edited]:
            in_use = [request.name for tracked in self._tracker for request in tracked.requests]
            shown = (each for each in self._cache.groups.items.values() if not each.is_pattern)
            in_use += (GroupName(each.namespace, each.title) for each in shown)
            found += (name for name in dict.fromkeys(in_use) if any(each.covers(name) for each in patterns))
        return {name.key: name for name in found}.values()

    def _terms_changed(self, group: Key) -> None:
        requests = self._tracker.requests(group)
        siblings = (each for request in requests for each in self._tracker.requests_beside(request))
        self._enqueue_groups([group, *(each.group_key for each in siblings)])
        for run in dict.fromkeys(request.run for request in requests):
            self._enqueue(Subject.RUN, run)
        self._waits_changed()


def _has_only_joined(entry: Entry, old: Ledger) -> bool:
    """A plain run's status says no more once it is in the line than it did before."""
    is_plain = not (entry.job or entry.namespace or entry.work or entry.several or entry.promoted)
    return is_plain and entry.state is State.WAITING and entry.member not in old.by_member


def _spec_of(item: GroupObject | None) -> object:
    return item and (item.uid, item.policy, item.unreadable, item.last_change)


def _terms(objects: list[GroupObject]) -> object:
    policy = effective_policy(objects)
    return policy is UNREADABLE_POLICY or policy.model_dump(exclude={"group", "pattern"}), promotions_of(objects)


def _abandoned(objects: list[GroupObject]) -> set[str]:
    return {uid for each in objects for uid in each.abandoned}


def _ended_jobs(run: Run) -> int:
    return sum(job.has_ended for job in run.status.jobs.values())
