"""The run reconciler, which alone writes runs, Jobs and pods. It stores a decision first and acts on it second."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import cached_property

from onelane.api import names
from onelane.api.objects import Key, Pod, Run
from onelane.api.status import CancelMode, RunStatus
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.reconcilers.kills import read_kills
from onelane.controller.reconcilers.launcher import Launcher
from onelane.controller.reconcilers.prober import Prober
from onelane.controller.reconcilers.reader import Reader
from onelane.controller.tracker import Tracked
from onelane.kube.errors import Conflict, NotFound, Refused
from onelane.runs import clocks, effects, events
from onelane.runs.decision import decide
from onelane.runs.effects import Action, Effect, orphan_effects
from onelane.runs.lifecycle import State, state_of
from onelane.runs.snapshot import Snapshot
from onelane.runs.stop_rules import stopped_for_not_starting
from onelane.workload.manifest import owner_reference

# A sweep finds the finished runs that expire later than this.
EXPIRY_HORIZON = 3600.0
_ABANDON_RECHECK = 0.5
_WITHDRAW_AGAIN = 5.0
# No pod of a Job that is younger can have come and finished.
_SHORTEST_POD_LIFE = timedelta(seconds=1)
_QUARREL_PAUSE = timedelta(seconds=2)


class RunReconciler(Reconciler):
    @cached_property
    def _launcher(self) -> Launcher:
        return Launcher(self._cluster, self._tracker, self._enqueue, self._observer)

    @cached_property
    def _prober(self) -> Prober:
        return Prober(self._cluster, self._tracker, self._enqueue, self._observer)

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self._cluster, self._tracker, self._enqueue, self._observer)

    async def reconcile(self, key: Key) -> None:
        tracked = self._tracker.get(key)
        strangers = [pod for pod in self._cache.pods.index[key] if not tracked or pod.run_uid != tracked.run.uid]
        live = await self._cluster.get_run(key) if strangers or not tracked else None
        strangers = [pod for pod in strangers if not live or pod.run_uid != live.uid]
        orphans = [pod for pod in strangers if not await self._reader.is_recorded(pod)]
        leftovers = (each for pod in orphans for each in orphan_effects(pod))
        _raise_any(await self._attempt(key.namespace, leftovers, set()))

        run = tracked.run if tracked else live
        if run is None:
            return
        try:
            if tracked:
                await self._advance(tracked)
            elif run.has_ended:
                pods = self._cache.pods_of(run)
                self._report_unguarded(run, run.status, {k: p for k, p in pods.items() if not p.deleting}, set())
                await self._settle(run, pods, set())
            elif run.status.final:
                # Someone else's final phase has taken it out of the watch.
                self._cache.runs.readmit(run)
                self._cache.runs.put(run)
        except (Conflict, NotFound):
            self._cache.runs.refresh(run, await self._cluster.get_run(key))
            if (cached := self._tracker.get(key)) and cached.run is run:
                # Nothing was learned, so trying again at once would spin.
                raise
            self._enqueue(Subject.RUN, key)

    async def _advance(self, tracked: Tracked) -> None:
        await self._prober.probe(tracked)
        status = decide(snapshot := await self._reader.snapshot(tracked))
        if stopped_for_not_starting(snapshot, status) or _assumes_no_stray(tracked, snapshot, status):
            # The cache may not have heard of a start.
            status = decide(snapshot := await self._reader.snapshot(tracked, live_pods=True))
            status = await self._withdraw_protected_pods(snapshot, status)
        run, pods = snapshot.run, snapshot.pods
        if status != run.status:
            if tracked.written and tracked.written[0] == status and snapshot.now < tracked.written[1] + _QUARREL_PAUSE:
                # A second operator has heard other news of a Job, and the two would overwrite each other's message.
                self._requeue_at(Subject.RUN, run.key, tracked.written[1] + _QUARREL_PAUSE)
                return
            tracked.writing = status
            old, run = run.status, self._cache_own_write(tracked, await self._cluster.write_status(run, status))
            tracked.written = run.status, snapshot.now
            self._observer.changed(run, old)
            for event in events.status_events(run, tracked.plan, old):
                self._observer.record(event)
        if not snapshot.damage:
            self._report_unguarded(run, snapshot.run.status, pods, tracked.unguarded)
        if status.final:
            await self._settle(run, pods, tracked.done)
            return
        if effects.needs_finalizer(status) and not run.guarded and not run.deleting:
            # It must be there before a gate opens. Jobs need not wait for it, as their pods are born gated.
            await self._launcher.launch(tracked, run, pods)
            run = self._cache_own_write(tracked, await self._cluster.set_finalizer(run, present=True))

        self._requeue_at(Subject.RUN, run.key, clocks.requeue_at(snapshot, status))
        self._reader.poll_unwatched_pods(run, pods)
        deadline = clocks.next_queue_deadline(status)
        tracked.deadlines.add(deadline)
        if len(tracked.deadlines) > 1:
            self._requeue_at(Subject.RUN, run.key, deadline)
        due = [each for each in self._effects(status, pods) if each not in tracked.done]
        refusals = await self._attempt(run.namespace, due, tracked.done, run)
        gates = {each.uid: refusals.get(each) for each in due if each.action is Action.OPEN_GATE}
        self._launcher.note_gates(tracked, run, gates)
        for effect, error in refusals.items():
            if effect.action is Action.DELETE_POD and effect.uid not in tracked.undeleted:
                tracked.undeleted[effect.uid] = str(error)
                self._enqueue(Subject.RUN, run.key)
        await self._launcher.launch(tracked, run, pods)
        await read_kills(self._cluster, tracked, pods, self._enqueue)
        _raise_any(refusals)

    async def _withdraw_protected_pods(self, snapshot: Snapshot, status: RunStatus) -> RunStatus:
        """The one action before a write. The delete fails if the pod has found a node, and so may be starting."""
        undeleted = {}
        for attempt in stopped_for_not_starting(snapshot, status):
            if attempt.protection and attempt.pod and not attempt.pod.node:
                try:
                    await self._cluster.delete_unchanged_pod(attempt.pod)
                except (Conflict, NotFound, Refused) as error:
                    undeleted[attempt.pod.uid] = str(error)
                    self._enqueue(Subject.RUN, snapshot.run.key, _WITHDRAW_AGAIN)
        return decide(replace(snapshot, undeleted={**snapshot.undeleted, **undeleted})) if undeleted else status

    def _report_unguarded(self, run: Run, known: RunStatus, pods: Mapping[str, Pod], reported: set[str]) -> None:
        for uid, event in events.unguarded_events(run, known, pods.values()).items():
            if uid not in reported:
                reported.add(uid)
                self._observer.record(event)

    async def _settle(self, run: Run, pods: Mapping[str, Pod], done: set[Effect]) -> None:
        """Tidies up after a finished run. Its finalizer goes last, and so marks the work for after a crash."""
        abandoned = run.status.cancel is CancelMode.ABANDON
        due = [each for each in self._effects(run.status, pods) if run.guarded or each.action is not Action.ADOPT_JOB]
        _raise_any(await self._attempt(run.namespace, due, done, run))
        if run.guarded and abandoned and await self._is_still_a_holder(run):
            # Were the run to vanish first, its group would wait for the very pod that was abandoned.
            self._enqueue(Subject.RUN, run.key, _ABANDON_RECHECK)
            return
        if run.guarded:
            run = await self._cluster.set_finalizer(run, present=False)
        if expiry := effects.expiry(run, self._tracker.limits):
            left = (expiry - self._clock()).total_seconds()
            if left <= 0:
                await self._cluster.delete_run(run)
            elif left <= EXPIRY_HORIZON:
                self._requeue_at(Subject.RUN, run.key, expiry)

    async def _is_still_a_holder(self, run: Run) -> bool:
        for group in sorted({member.group for member in run.status.members.values() if member.group}):
            lease = await self._cluster.get_lease(Key(run.namespace, names.group_key(group)))
            if lease and lease.ledger and any(entry.uid == run.uid for entry in lease.ledger.holders):
                return True
        return False

    async def _attempt(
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

    async def _perform(self, key: Key, effect: Effect, run: Run | None) -> None:
        match effect.action:
            case Action.OPEN_GATE:
                await self._cluster.open_gate(key, effect.uid)
            case Action.DELETE_POD:
                await self._cluster.delete_pod(key, effect.uid)
            case Action.ANNOTATE_POD if effect.annotation:
                await self._cluster.annotate_pod(key, effect.uid, *effect.annotation)
            case Action.HALT_POD:
                await self._cluster.halt_pod(key, effect.uid)
            case Action.DELETE_JOB:
                await self._cluster.delete_job(key)
                # Its groups wait for this, and Jobs are not watched.
                for lease in self._cache.leases.index[run.uid] if run else ():
                    self._enqueue(Subject.GROUP, lease.group)
            case Action.DETACH_JOB:
                await self._cluster.set_job_owners(key, [])
            case Action.ADOPT_JOB:
                await self._cluster.set_job_owners(key, [owner_reference(run)] if run else [])

    def _effects(self, status: RunStatus, pods: Mapping[str, Pod]) -> list[Effect]:
        return [*self._kind.stop(status, pods.values()), *self._kind.let_in(status, pods.values())]

    def _cache_own_write(self, tracked: Tracked, run: Run) -> Run:
        tracked.written_version = run.version
        self._cache.runs.put(run)
        return run


def _assumes_no_stray(tracked: Tracked, snapshot: Snapshot, decided: RunStatus) -> bool:
    """Whether a decision ends a job that has no pod, or picks a pod of a Job that may have had another."""
    creating = (key for key, job in snapshot.run.status.jobs.items() if state_of(job) is State.CREATING)
    fresh = {key for key, time in tracked.created_at.items() if snapshot.now < time + _SHORTEST_POD_LIFE}
    jobs = {key: decided.jobs[key] for key in creating if key in decided.jobs}
    return any(key not in fresh if job.pod_uid else job.final for key, job in jobs.items())


def _raise_any(refusals: dict[Effect, Refused]) -> None:
    for error in refusals.values():
        raise error
