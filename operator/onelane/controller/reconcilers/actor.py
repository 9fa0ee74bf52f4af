"""Stores a decision about a run of any kind, carries out its effects, and tidies up after its end."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.objects import Key, Pod, Run, groups_of
from onelane.api.status import CancelMode, RunStatus
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.tracked import Tracked
from onelane.kube.errors import Refused, TooLarge
from onelane.plan.stand_in import groups_in_spec
from onelane.runs import effects, events
from onelane.runs.effects import Action, Effect
from onelane.runs.member_kind import KINDS
from onelane.runs.overview import overview_of
from onelane.runs.snapshot import Snapshot
from onelane.workload.manifest import owner_reference

# A sweep finds the finished runs that expire later than this.
EXPIRY_HORIZON = 3600.0
_ABANDON_RECHECK = 0.5
_UNPROVEN_RECHECK = 5.0
_QUARREL_PAUSE = timedelta(seconds=2)
_REMINDER_PAUSE = timedelta(minutes=30)


class Actor(Reconciler):
    async def store(self, tracked: Tracked, snapshot: Snapshot, status: RunStatus) -> Run | None:
        """The run with that status, or None if the write has been put off."""
        run = snapshot.run
        if status == run.status:
            return run
        status = status.model_copy(update={"overview": overview_of(status)})
        if tracked.written and tracked.written[0] == status and snapshot.now < tracked.written[1] + _QUARREL_PAUSE:
            # A second operator has heard other news of a Job, and the two would overwrite each other's message.
            self._requeue_at(Subject.RUN, run.key, tracked.written[1] + _QUARREL_PAUSE)
            return None
        tracked.writing, plan = status, tracked.plan
        try:
            old, run = run.status, self._cache_own_write(tracked, await self._cluster.write_status(run, status))
        except TooLarge:
            self._report_overfull(tracked, snapshot.now)
            return None
        tracked.written = run.status, snapshot.now
        self._observer.changed(run, old)
        for event in await self._compute(tracked, lambda: list(events.status_events(run, plan, old))):
            self._observer.record(event)
        return run

    async def guard(self, tracked: Tracked, run: Run) -> Run:
        return self._cache_own_write(tracked, await self._cluster.set_finalizer(run, present=True))

    def requeue(self, snapshot: Snapshot, run: Run) -> None:
        self._requeue_at(Subject.RUN, run.key, KINDS[run.kind].requeue_at(snapshot, run.status))
        self._observer.time(run)

    async def act(self, tracked: Tracked, run: Run, due: Iterable[Effect]) -> dict[Effect, Refused]:
        refusals = await self.attempt(run.namespace, due, tracked.done, run)
        for effect, error in refusals.items():
            if effect.action is Action.DELETE_POD and effect.uid not in tracked.undeleted:
                tracked.undeleted[effect.uid] = str(error)
                self._enqueue(Subject.RUN, run.key)
        return refusals

    async def settle(self, run: Run, pods: Mapping[str, Pod], done: set[Effect]) -> None:
        """Tidies up after a finished run. Its finalizer goes last, and so marks the work for after a crash."""
        once = (Action.ADOPT_JOB, Action.FAIL_JOB)
        due = [each for each in effects_of(run, pods) if run.guarded or each.action not in once]
        raise_any(await self.attempt(run.namespace, due, done, run))
        is_proven = KINDS[run.kind].has_ended(run, None)
        must_stay = not is_proven or (run.guarded and run.status.cancel is CancelMode.ABANDON)
        if must_stay and await self._is_still_a_holder(run):
            # Were the run to vanish first, its group would wait for a pod that was abandoned, or forget a command.
            self._enqueue(Subject.RUN, run.key, _ABANDON_RECHECK if is_proven else _UNPROVEN_RECHECK)
            return
        if run.guarded:
            run = await self._cluster.set_finalizer(run, present=False)
        if expiry := effects.expiry(run, self._tracker.limits):
            left = (expiry - self._clock()).total_seconds()
            if left <= 0:
                await self._cluster.delete_run(run)
            elif left <= EXPIRY_HORIZON:
                self._requeue_at(Subject.RUN, run.key, expiry)

    async def attempt(
        self, namespace: str, due: Iterable[Effect], done: set[Effect], run: Run | None = None
    ) -> dict[Effect, Refused]:
        """Goes on past a refusal: an admission webhook that guards one pod must not keep the others running."""
        refusals = {}
        for effect in [each for each in due if each not in done]:
            try:
                await self._perform(Key(namespace, effect.name), effect, run)
                done.add(effect)
            except Refused as error:
                refusals[effect] = error
        return refusals

    async def fail_job(self, key: Key, uid: str, reason: str, message: str) -> None:
        job = await self._cluster.get_batch_job(key)
        if job and job.uid == uid and not job.is_ending:
            try:
                await self._cluster.fail_job(key, uid)
            except Refused as error:
                self.warn_once(job, "CannotFail", f"{message} But that is refused: {error}")
                raise
            self._observer.record(events.EventRecord(job, reason, message, warning=True))

    def warn_once(self, job: BatchJob, reason: str, message: str) -> None:
        if self._tracker.told.get(job.uid) != reason:
            self._tracker.told[job.uid] = reason
            self._observer.record(events.EventRecord(job, reason, message, warning=True))

    def _report_overfull(self, tracked: Tracked, now: datetime) -> None:
        """Only a change to the run can help, and that brings a reconcile. The Event is repeated before it expires."""
        if tracked.overfull_at is None or now >= tracked.overfull_at + _REMINDER_PAUSE:
            tracked.overfull_at = now
            self._observer.record(events.overfull_event(tracked.run))
        self._requeue_at(Subject.RUN, tracked.run.key, tracked.overfull_at + _REMINDER_PAUSE)

    async def _is_still_a_holder(self, run: Run) -> bool:
        groups = {group.key for member in run.status.members.values() for group in groups_of(run.namespace, member)}
        # Someone else's final status may not name the group of a lock whose command goes on.
        for group in sorted(groups | groups_in_spec(run)):
            lease = await self._cluster.get_lease(group) if self._tracker.serves(group.namespace) else None
            if lease and lease.ledger and any(entry.uid == run.uid for entry in lease.ledger.holders):
                return True
        return False

    async def _perform(self, key: Key, effect: Effect, run: Run | None) -> None:
        match effect.action:
            case Action.OPEN_GATE:
                await self._cluster.open_gate(key, effect.uid, names.SCHEDULING_GATE)
            case Action.OPEN_JOB_GATE:
                await self._cluster.open_gate(key, effect.uid, names.CONCURRENCY_GATE)
            case Action.DELETE_POD:
                await self._cluster.delete_pod(key, effect.uid)
            case Action.ANNOTATE_POD if effect.annotation:
                await self._cluster.annotate_pod(key, effect.uid, *effect.annotation)
            case Action.HALT_POD:
                await self._cluster.halt_pod(key, effect.uid)
            case Action.DELETE_JOB:
                await self._cluster.delete_job(key)
                # Its groups wait for this, and Onelane's own Jobs are not watched.
                for lease in self._cache.leases.index[run.uid] if run else ():
                    self._enqueue(Subject.GROUP, lease.group)
            case Action.DETACH_JOB:
                await self._cluster.set_job_owners(key, [])
            case Action.ADOPT_JOB if run:
                await self._cluster.set_job_owners(key, [owner_reference(run)])
            case Action.FAIL_JOB if run:
                await self.fail_job(key, effect.uid, *events.why_job_fails(run))

    def _cache_own_write(self, tracked: Tracked, run: Run) -> Run:
        tracked.written_version = run.version
        self._cache.runs.put(run)
        return run


def effects_of(run: Run, pods: Mapping[str, Pod]) -> list[Effect]:
    kind = KINDS[run.kind]
    return [*kind.stop(run.status, pods.values()), *kind.let_in(run.status, pods.values())]


def raise_any(refusals: dict[Effect, Refused]) -> None:
    for error in refusals.values():
        raise error
