"""Advances a run that stands for a lock or an ordinary Job. The order of its reads is what keeps a Job's gate safe."""

from dataclasses import replace
from functools import cached_property

from onelane.api.batch_job import BatchJob
from onelane.api.objects import Key, Run
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.reconcilers.actor import Actor, effects_of, raise_any
from onelane.controller.reconcilers.policies import confirm_strangers
from onelane.controller.reconcilers.waits import WaitsReconciler
from onelane.controller.tracked import Tracked
from onelane.kube.errors import Refused
from onelane.runs import events, ordinary_job
from onelane.runs.effects import Action, Effect
from onelane.runs.member_kind import KINDS
from onelane.runs.snapshot import Snapshot
from onelane.workload.blockers import Severity, StartBlocker

_UNWATCHED_POLL = 2.0


class StandIns(Reconciler):
    @cached_property
    def _actor(self) -> Actor:
        return self._part(Actor)

    async def advance(self, tracked: Tracked) -> None:
        if _lacks_finalizer(tracked.run) and self._has_its_turn(tracked.run):
            await self._actor.guard(tracked, tracked.run)
        snapshot, decide = await self._read(tracked), KINDS[tracked.run.kind].decide
        status = decide(snapshot)
        if strangers := await confirm_strangers(self._cluster, self._tracker, self._enqueue, snapshot, status):
            status = decide(snapshot := replace(snapshot, turned_away=strangers))
        if (run := await self._actor.store(tracked, snapshot, status)) is None:
            return
        if snapshot.job and run.status.for_job and not snapshot.run.status.phase:
            for event in events.arrival_events(run, snapshot.job):
                self._observer.record(event)
        if status.final:
            await self._actor.settle(run, {}, tracked.done)
            return
        if _lacks_finalizer(run):
            self._enqueue(Subject.RUN, run.key)
        tracked.overdue_pods = len(ordinary_job.overdue_pods(snapshot, status))
        self._actor.requeue(snapshot, run)
        # The next list shows what is still to do, and a Job can have any number of pods.
        tracked.done = {each for each in tracked.done if each.action is Action.FAIL_JOB}
        due = effects_of(run, snapshot.pods)
        if any(each.action is Action.OPEN_JOB_GATE for each in due) and not await self._may_open(snapshot, run):
            return
        refusals = await self._actor.act(tracked, run, [each for each in due if each.action is Action.FAIL_JOB])
        due = [each for each in due if each.action is not Action.FAIL_JOB]
        for error in refusals.values():
            due = self._spare_working_pods(tracked, snapshot, due, error)
        refusals |= await self._actor.act(tracked, run, due)
        self._note_gates(tracked, {each: str(error) for each, error in refusals.items()})
        if any(each.action is Action.DELETE_POD and each not in refusals for each in due):
            self._enqueue(Subject.RUN, run.key)
        raise_any(refusals)

    def _has_its_turn(self, run: Run) -> bool:
        """Until then its version orders it among the runs of its second, and any write would send it to the back."""
        entries = (entry for lease in self._cache.leases.index[run.uid] for entry in lease.entries)
        return run.status.phase is not None or any(entry.uid == run.uid and entry.occupies for entry in entries)

    async def _read(self, tracked: Tracked) -> Snapshot:
        """The run comes first: only pods that are listed after it was closed can prove its end."""
        waits = self._part(WaitsReconciler)
        deadlock = await waits.confirm_deadlock(tracked.run)
        waits.catch_up(tracked.run)
        snapshot = replace(self._tracker.snapshot(tracked), deadlock=deadlock)
        run = snapshot.run
        if (job := await self._job_of(tracked, run)) and not run.status.phase:
            snapshot = replace(snapshot, first_version=self._tracker.arrivals.first_version(job))
        snapshot = replace(snapshot, job=job)
        if run.status.for_job and ordinary_job.needs_pods(snapshot):
            # Until it has started, a pod that has already finished tells when that was.
            selector, unfinished = run.status.for_job.selector, run.status.started_at is not None
            pods = await self._cluster.get_pods(run.namespace, selector, unfinished=unfinished)
            snapshot = replace(snapshot, pods={pod.uid: pod for pod in pods})
        return replace(snapshot, now=self._clock())

    async def _job_of(self, tracked: Tracked, run: Run) -> BatchJob | None:
        named = tracked.stand_in and tracked.stand_in.for_job
        if not named or (ordinary_job.is_closed(run.status) and not tracked.damage):
            return None
        key = Key(run.namespace, named.name)
        # Helm deletes a hook as soon as it has finished, so its result may be left only here.
        known = tracked.finished_job or self._cache.jobs.items.get(key)
        if known and known.uid == named.uid and run.status.phase and not run.deleting:
            return known
        live = await self._cluster.get_batch_job(key)
        if live is None or live.uid != named.uid:
            return tracked.finished_job
        if live.label is None:
            self._enqueue(Subject.RUN, run.key, _UNWATCHED_POLL)
        return live

    async def _may_open(self, snapshot: Snapshot, run: Run) -> bool:
        """Whether the run was open after its pods were listed. A conditional write shows that as a live read does."""
        live = run if run is not snapshot.run else await self._cluster.get_run(run.key)
        if live is None or live.version != run.version:
            self._cache.runs.refresh(run, live)
            return False
        # Anyone can write a grantedAt, so the ledger must agree.
        memberships = snapshot.memberships(run.status)
        return run.guarded and bool(memberships) and all(each.is_in_ledger_as_holder for each in memberships)

    def _spare_working_pods(
        self, tracked: Tracked, snapshot: Snapshot, due: list[Effect], error: Refused
    ) -> list[Effect]:
        """While the Job cannot be failed, a pod that catches the signal and exits 0 would complete it."""
        spared = [each for each in due if not snapshot.pods[each.uid].awaits_turn]
        for effect in [each for each in spared if each.uid not in tracked.undeleted]:
            tracked.undeleted[effect.uid] = f"its Job must be failed first, which is refused: {error}"
            self._enqueue(Subject.RUN, tracked.run.key)
        return [each for each in due if each not in spared]

    def _note_gates(self, tracked: Tracked, refusals: dict[Effect, str]) -> None:
        refused = (words for effect, words in refusals.items() if effect.action is Action.OPEN_JOB_GATE)
        blockers = {"gate": StartBlocker(Severity.FAULT, words)} if (words := next(refused, None)) else {}
        if blockers.keys() != tracked.blockers.keys():
            self._enqueue(Subject.RUN, tracked.run.key)
        tracked.blockers = blockers


def _lacks_finalizer(run: Run) -> bool:
    return not (run.guarded or run.deleting)
