"""Gathers what a decision about a run rests on, and reads live whatever the cache is not good enough for."""

from collections.abc import Mapping
from dataclasses import replace

from onelane.api import names
from onelane.api.objects import Key, Pod, Run
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.reconcilers.kills import with_known_kills
from onelane.controller.reconcilers.loader import Loader
from onelane.controller.reconcilers.waits import WaitsReconciler
from onelane.controller.tracked import Tracked
from onelane.runs.integrity import find_forgotten_pod
from onelane.runs.snapshot import Snapshot
from onelane.workload import result

_POLL_PAUSE = 2.0


class Reader(Reconciler):
    async def snapshot(self, tracked: Tracked, *, live_pods: bool = False) -> Snapshot:
        await self._part(Loader).load(tracked)
        # The cache moves on during every await. The write is conditional on the version that was decided on.
        run, damage = tracked.run, tracked.damage
        waits = self._part(WaitsReconciler)
        deadlock = await waits.confirm_deadlock(run)
        pods = self._cache.pods_of(run)
        # A finalizer without a status is either on a copy of a run, or all that is left of a wiped one.
        may_be_wiped = run.guarded and not run.status.phase
        if live_pods or damage or may_be_wiped or find_forgotten_pod(run, tracked.plan, pods.values()):
            pods = {pod.uid: pod for pod in await self._cluster.get_pods_of(run.namespace, run.uid)}
            damage = damage or find_forgotten_pod(run, tracked.plan, pods.values())
        pods = with_known_kills(tracked, run, pods | await self._recorded_pods(run, pods), damaged=bool(damage))
        waits.catch_up(run)
        snapshot = self._tracker.snapshot(tracked)
        return replace(snapshot, run=run, damage=damage, pods=pods, deadlock=deadlock)

    async def is_recorded(self, pod: Pod) -> bool:
        """By any run, as someone may have edited what the pod says of its own. Only its name cannot change."""
        if (is_known := self._tracker.has_recorded(pod)) or pod.gated:
            return is_known
        unfinished = await self._cluster.get_unfinished_runs(pod.namespace)
        runs = self._cluster.get_runs([each.key for each in unfinished if names.may_name(each.name, pod.name)])
        return pod.uid in {job.pod_uid async for _, run in runs if run for job in run.status.jobs.values()}

    def poll_unwatched_pods(self, run: Run, pods: Mapping[str, Pod]) -> None:
        """No event may ever come for a recorded pod that the watch does not show, as when it has lost its label."""
        unwatched = {job.pod_uid for job in run.status.jobs.values() if not job.final} - self._cache.pods_of(run).keys()
        if any(pod.uid in unwatched and not result.has_final_phase(pod) for pod in pods.values()):
            self._enqueue(Subject.RUN, run.key, _POLL_PAUSE)

    async def _recorded_pods(self, run: Run, known: dict[str, Pod]) -> dict[str, Pod]:
        """Each is followed by its UID, whatever became of its labels, and is gone only if a live read misses it."""
        found = {}
        for job in run.status.jobs.values():
            if not (job.pod_uid and job.pod_name) or job.final:
                continue
            pod = known.get(job.pod_uid) or await self._cluster.get_pod(Key(run.namespace, job.pod_name))
            if pod and pod.uid == job.pod_uid:
                found[pod.uid] = replace(pod, run_uid=run.uid, run_name=run.name, job_name=job.job_name)
        return found
