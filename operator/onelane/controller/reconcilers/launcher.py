"""Creates the Jobs that a stored status allows, and asks the cluster why one is slow to start.

These Jobs are not watched: one matters only until its pod is recorded, and what refuses a pod shows only in events.
"""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial

from onelane.api import names
from onelane.api.objects import Key, Pod, Run
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.tracked import Tracked
from onelane.kube.errors import ApiError, Refused
from onelane.runs import effects
from onelane.runs.effects import Action, Effect
from onelane.runs.integrity import earlier_pods, past_the_gate
from onelane.runs.lifecycle import Wake, wakes
from onelane.workload import blockers
from onelane.workload.blockers import Severity, StartBlocker
from onelane.workload.result import has_stopped

_SHORTEST_PAUSE = timedelta(seconds=2)
_LONGEST_PAUSE = timedelta(seconds=30)
# A large matrix then gives its worker back, and hears of a cancel.
_JOBS_PER_TURN = 32


class Launcher(Reconciler):
    async def launch(self, tracked: Tracked, run: Run, pods: Mapping[str, Pod]) -> None:
        probes = 0
        for key, job in run.status.jobs.items():
            name, pod = job.job_name or "", pods.get(job.pod_uid or "")
            is_unexplained = pod and (blockers.claim_in_doubt(pod) or (pod.node and not pod.sandbox_ready))
            if pod and not (pod.gated or is_unexplained):
                # What was heard earlier is over, and no probe would replace it.
                self._note(tracked, name, None)
            if not (Wake.POLL in wakes(job) and (job.pod_uid is None or is_unexplained)):
                continue
            now, due = self._clock(), tracked.next_probe.get(name)
            if due is None or due <= now:
                if (probes := probes + 1) > _JOBS_PER_TURN:
                    self._enqueue(Subject.RUN, run.key)
                    continue
                self._note(tracked, name, await self._probe(tracked, run, key, pod))
                waited = now - (job.retry_at or job.granted_at or job.queued_at or now)
                due = tracked.next_probe[name] = now + min(max(waited / 4, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            self._enqueue(Subject.RUN, run.key, (due - now).total_seconds())

    def note_gates(self, tracked: Tracked, run: Run, outcomes: Mapping[str, Refused | None]) -> None:
        """`outcomes` are those of opening gates, by the pod's UID."""
        for job in run.status.jobs.values():
            if job.job_name and job.pod_uid and job.pod_uid in outcomes:
                error = outcomes[job.pod_uid]
                self._note(tracked, job.job_name, StartBlocker(Severity.FAULT, str(error)) if error else None)

    def _note(self, tracked: Tracked, job_name: str, blocker: StartBlocker | None) -> None:
        if blocker != tracked.blockers.pop(job_name, None):
            self._enqueue(Subject.RUN, tracked.run.key)
        if blocker:
            tracked.blockers[job_name] = blocker

    async def _probe(self, tracked: Tracked, run: Run, key: str, pod: Pod | None) -> StartBlocker | None:
        job = run.status.jobs[key]
        if pod and (claim := blockers.claim_in_doubt(pod)):
            return blockers.claim_blocker(pod, exists=await self._has_claim(Key(run.namespace, claim)))
        if pod:
            return await self._read_events(run.namespace, pod.uid)
        is_first = job.job_name not in tracked.next_probe
        state = None if is_first else await self._cluster.get_job(Key(run.namespace, job.job_name or ""))
        if state is None:
            return await self._create(tracked, run, key)
        if state.finished:
            return StartBlocker(Severity.LOST, f"Job {job.job_name} lost its pod before any step started")
        if state.suspended:
            return blockers.suspension(job.job_name or "")
        return await self._read_events(run.namespace, state.uid)

    async def _create(self, tracked: Tracked, run: Run, key: str) -> StartBlocker | None:
        assert tracked.plan is not None
        job = run.status.jobs[key]
        if job.earlier_attempts and (blocker := await self._outwait(tracked, run, job.earlier_attempts[-1].job_name)):
            return blocker
        manifest = await self._compute(tracked, partial(effects.job_manifest, run, tracked.plan, key))
        now = self._clock()
        try:
            if await self._cluster.create_job(manifest):
                tracked.created_at[manifest["metadata"]["name"]] = now
                if job.detached:
                    tracked.done.add(Effect(Action.DETACH_JOB, manifest["metadata"]["name"]))
        except Refused as error:
            return blockers.creation_blocker(error.status, str(error))
        return None

    async def _outwait(self, tracked: Tracked, run: Run, last_job: str) -> StartBlocker | None:
        """The last attempt's Job may yet make a pod, which executes at once if admission strips its gate."""
        if (state := await self._cluster.get_job(Key(run.namespace, last_job))) and not state.finished:
            # A slow request may have made it anew after it was deleted.
            tracked.done.discard(Effect(Action.DELETE_JOB, last_job))
            return StartBlocker(Severity.DELAY, f"Job {last_job} of the attempt before has not finished")
        selector = names.pods_selector(run.uid)
        pods = await self._cluster.get_pods(run.namespace, selector, unfinished=True)
        for pod in earlier_pods(run.status, past_the_gate(pods)):
            if names.split_attempt(pod.job_name)[0] == names.split_attempt(last_job)[0] and not has_stopped(pod):
                return StartBlocker(Severity.DELAY, f"pod {pod.name} of an earlier attempt has not stopped")
        return None

    async def _has_claim(self, key: Key) -> bool:
        try:
            return await self._cluster.has_claim(key)
        except Refused:
            # Without the right to look, the scheduler's word stands.
            return False

    async def _read_events(self, namespace: str, uid: str) -> StartBlocker | None:
        try:
            return blockers.events_blocker(await self._cluster.get_events(namespace, uid))
        except ApiError as error:
            return blockers.unreadable_events(str(error))
