"""The reconciler of labelled Jobs. It sees to it that each has a run to stand for it, or else fails."""

from contextlib import suppress

from onelane.api.batch_job import BatchJob
from onelane.api.objects import Key
from onelane.api.status import Reason
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.reconcilers.actor import Actor
from onelane.kube.errors import Conflict, NotFound, Refused
from onelane.runs import events
from onelane.runs.ordinary_job import stands_for
from onelane.workload.manifest import build_stand_in


class JobReconciler(Reconciler):
    async def reconcile(self, key: Key) -> None:
        job = self._cache.jobs.items.get(key)
        if job is None or not job.wants_turn:
            return
        if (tracked := self._tracker.get(job.stand_in)) and stands_for(tracked.run, job):
            return
        run = await self._cluster.get_run(job.stand_in)
        actor = self._part(Actor)
        if run is None:
            await self._create_stand_in(job, actor)
        elif not stands_for(run, job):
            message = f"The run {run.name} has taken the name of the one that should stand for this Job."
            await actor.fail_job(key, job.uid, Reason.INVALID_SPEC, message)
        elif run.has_ended:
            # Nobody would ever open its gate, as when a GitOps tool has put its deadline back.
            await actor.fail_job(key, job.uid, *events.why_job_fails(run))

    async def _create_stand_in(self, job: BatchJob, actor: Actor) -> None:
        # The cached Job may have finished since, and its run have expired.
        live = await self._cluster.get_batch_job(job.key)
        if live is None or live.uid != job.uid or not live.wants_turn:
            return
        try:
            with suppress(Conflict, NotFound):
                await self._cluster.create_run(build_stand_in(live))
        except Refused as error:
            if error.is_namespace_terminating:
                return
            for group in self._tracker.arrivals.give_up(job):
                self._enqueue(Subject.GROUP, group)
            message = f"It waits, because the run that stands for it cannot be created: {error}"
            actor.warn_once(job, "CannotJoin", message)
            raise
