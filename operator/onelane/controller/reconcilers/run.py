"""The run reconciler, which alone writes a run's status. It stores a decision first and acts on it second."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from functools import cached_property

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.objects import Key, Pod, Run
from onelane.api.status import RunStatus
from onelane.controller.reconcile import VERDICT_DELAY, Reconciler, Subject
from onelane.controller.reconcilers.actor import Actor, effects_of, raise_any
from onelane.controller.reconcilers.kills import read_kills
from onelane.controller.reconcilers.launcher import Launcher
from onelane.controller.reconcilers.loader import Loader
from onelane.controller.reconcilers.policies import confirm_strangers
from onelane.controller.reconcilers.prober import Prober
from onelane.controller.reconcilers.reader import Reader
from onelane.controller.reconcilers.stand_ins import StandIns
from onelane.controller.tracked import Tracked
from onelane.kube.errors import Conflict, NotFound, Refused
from onelane.runs import effects, events
from onelane.runs.decision import decide
from onelane.runs.effects import Action, orphan_effects
from onelane.runs.lifecycle import State, state_of
from onelane.runs.snapshot import Snapshot
from onelane.runs.stop_rules import stopped_for_not_starting

_WITHDRAW_AGAIN = 5.0
# No pod of a Job that is younger can have come and finished.
_SHORTEST_POD_LIFE = timedelta(seconds=1)


class RunReconciler(Reconciler):
    @cached_property
    def _launcher(self) -> Launcher:
        return self._part(Launcher)

    @cached_property
    def _loader(self) -> Loader:
        return self._part(Loader)

    @cached_property
    def _prober(self) -> Prober:
        return self._part(Prober)

    @cached_property
    def _reader(self) -> Reader:
        return self._part(Reader)

    @cached_property
    def _actor(self) -> Actor:
        return self._part(Actor)

    @cached_property
    def _stand_ins(self) -> StandIns:
        return self._part(StandIns)

    async def reconcile(self, key: Key) -> None:
        tracked = self._tracker.get(key)
        strangers = [pod for pod in self._cache.pods.index[key] if not tracked or pod.run_uid != tracked.run.uid]
        live = await self._cluster.get_run(key) if strangers or not tracked else None
        strangers = [pod for pod in strangers if not live or pod.run_uid != live.uid]
        orphans = [pod for pod in strangers if not await self._reader.is_recorded(pod)]
        leftovers = (each for pod in orphans for each in orphan_effects(pod))
        raise_any(await self._actor.attempt(key.namespace, leftovers, set()))

        run = tracked.run if tracked else live
        if run is None:
            return
        try:
            if tracked:
                with self._tracker.working_set.holding(tracked):
                    await self._advance_any(tracked)
            elif run.has_ended:
                pods = self._cache.pods_of(run)
                self._report_unguarded(run, run.status, {k: p for k, p in pods.items() if not p.deleting}, set())
                await self._actor.settle(run, pods, set())
            elif run.status.final:
                # Someone else's final phase has taken it out of the watch.
                self._cache.runs.readmit(run)
                self._cache.runs.put(run)
        except (Conflict, NotFound):
            self._cache.runs.refresh(run, await self._cluster.get_run(key))
            if (cached := self._tracker.get(key)) and cached.run.version == run.version:
                # Nothing was learned, so trying again at once would spin.
                raise
            self._enqueue(Subject.RUN, key)

    async def _advance_any(self, tracked: Tracked) -> None:
        was_unread = not tracked.previewed
        await self._loader.load(tracked)
        await self._prober.probe(tracked)
        if was_unread and tracked.requests and not tracked.run.status.phase:
            self._enqueue(Subject.RUN, tracked.run.key, VERDICT_DELAY)
        else:
            await (self._advance if tracked.run.kind is Kind.RUN else self._stand_ins.advance)(tracked)

    async def _decide(self, tracked: Tracked, snapshot: Snapshot) -> RunStatus:
        return await self._tracker.decide(tracked, decide, snapshot)

    async def _advance(self, tracked: Tracked) -> None:
        status = await self._decide(tracked, snapshot := await self._reader.snapshot(tracked))
        if strangers := await confirm_strangers(self._cluster, self._tracker, self._enqueue, snapshot, status):
            status = await self._decide(tracked, snapshot := replace(snapshot, turned_away=strangers))
        if stopped_for_not_starting(snapshot, status) or _assumes_no_stray(tracked, snapshot, status):
            # The cache may not have heard of a start.
            snapshot = replace(await self._reader.snapshot(tracked, live_pods=True), turned_away=strangers)
            status = await self._withdraw_protected_pods(tracked, snapshot, await self._decide(tracked, snapshot))
        if (run := await self._actor.store(tracked, snapshot, status)) is None:
            return
        pods = snapshot.pods
        self._announce_waits(tracked, run, snapshot)
        if not snapshot.damage:
            self._report_unguarded(run, snapshot.run.status, pods, tracked.unguarded)
        await self._observer.save_logs(run, pods.values())
        if status.final:
            await self._actor.settle(run, pods, tracked.done)
            return
        if effects.needs_finalizer(status) and not run.guarded and not run.deleting:
            # It must be there before a gate opens. Jobs need not wait for it, as their pods are born gated.
            await self._launcher.launch(tracked, run, pods)
            run = await self._actor.guard(tracked, run)

        self._actor.requeue(snapshot, run)
        self._reader.poll_unwatched_pods(run, pods)
        due = [each for each in effects_of(run, pods) if each not in tracked.done]
        refusals = await self._actor.act(tracked, run, due)
        gates = {each.uid: refusals.get(each) for each in due if each.action is Action.OPEN_GATE}
        self._launcher.note_gates(tracked, run, gates)
        await self._launcher.launch(tracked, run, pods)
        await read_kills(self._cluster, tracked, pods, self._enqueue)
        raise_any(refusals)

    async def _withdraw_protected_pods(self, tracked: Tracked, snapshot: Snapshot, status: RunStatus) -> RunStatus:
        """The one action before a write. The delete fails if the pod has found a node, and so may be starting."""
        undeleted = {}
        for attempt in stopped_for_not_starting(snapshot, status):
            if attempt.protection and attempt.pod and not attempt.pod.node:
                try:
                    await self._cluster.delete_unchanged_pod(attempt.pod)
                except (Conflict, NotFound, Refused) as error:
                    undeleted[attempt.pod.uid] = str(error)
                    self._enqueue(Subject.RUN, snapshot.run.key, _WITHDRAW_AGAIN)
        if not undeleted:
            return status
        return await self._decide(tracked, replace(snapshot, undeleted={**snapshot.undeleted, **undeleted}))

    def _announce_waits(self, tracked: Tracked, run: Run, snapshot: Snapshot) -> None:
        """Only a job that its group has put in line gets an Event, and one leg speaks for a matrix."""
        for key, job in run.status.jobs.items():
            is_new = state_of(job) is State.WAITING and names.job_id_of(key) not in tracked.announced
            if is_new and any(each.is_in_queue for each in snapshot.memberships(run.status, key)):
                tracked.announced |= {names.job_id_of(key)}
                self._observer.record(events.wait_event(run, key))

    def _report_unguarded(self, run: Run, known: RunStatus, pods: Mapping[str, Pod], reported: set[str]) -> None:
        for uid, event in events.unguarded_events(run, known, pods.values()).items():
            if uid not in reported:
                reported.add(uid)
                self._observer.record(event)


def _assumes_no_stray(tracked: Tracked, snapshot: Snapshot, decided: RunStatus) -> bool:
    """Whether a decision ends an attempt that has no pod, or picks a pod of a Job that may have had another."""
    creating = {key: job for key, job in snapshot.run.status.jobs.items() if state_of(job) is State.CREATING}
    fresh = {name for name, time in tracked.created_at.items() if snapshot.now < time + _SHORTEST_POD_LIFE}
    pairs = ((old, decided.jobs[key]) for key, old in creating.items() if key in decided.jobs)
    return any(
        new.job_name != old.job_name or (old.job_name not in fresh if new.pod_uid else new.final) for old, new in pairs
    )
