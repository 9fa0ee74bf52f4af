"""Gathers what a decision about a run rests on, and reads live whatever the cache is not good enough for."""

from dataclasses import replace

from onelane.api.objects import Key, Pod, Run
from onelane.controller.reconcile import Reconciler
from onelane.controller.reconcilers.deadlocks import confirm_deadlock
from onelane.controller.reconcilers.kills import with_known_kills
from onelane.controller.tracker import Tracked
from onelane.runs.integrity import find_forgotten_pod
from onelane.runs.snapshot import Snapshot


class Reader(Reconciler):
    async def snapshot(self, tracked: Tracked, *, live_pods: bool = False) -> Snapshot:
        # The cache moves on during every await. The write is conditional on the version that was decided on.
        run, damage = tracked.run, tracked.damage
        deadlocked_with = await confirm_deadlock(self._cluster, self._tracker, run)
        pods = self._cache.pods_of(run)
        # A finalizer without a status is either on a copy of a run, or all that is left of a wiped one.
        may_be_wiped = run.guarded and not run.status.phase
        if live_pods or damage or may_be_wiped or find_forgotten_pod(run, tracked.plan, pods.values()):
            pods = {pod.uid: pod for pod in await self._cluster.get_pods_of(run.namespace, run.uid)}
            damage = damage or find_forgotten_pod(run, tracked.plan, pods.values())
        pods = with_known_kills(tracked, run, pods | await self._missing_pods(run, pods), damaged=bool(damage))
        snapshot = self._tracker.snapshot(tracked)
        return replace(snapshot, run=run, damage=damage, pods=pods, deadlocked_with=deadlocked_with)

    async def _missing_pods(self, run: Run, known: dict[str, Pod]) -> dict[str, Pod]:
        """A recorded pod counts as gone only if a live read does not find it."""
        found = {}
        for job in run.status.jobs.values():
            if job.pod_uid and job.pod_name and not job.final and job.pod_uid not in known:
                pod = await self._cluster.get_pod(Key(run.namespace, job.pod_name))
                if pod and pod.uid == job.pod_uid:
                    found[pod.uid] = pod
        return found
