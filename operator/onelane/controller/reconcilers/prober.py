"""Shows a new run's templates to the API server in a dry run. Only it knows which fields and values it takes."""

from functools import partial

from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.tracked import Tracked
from onelane.kube.errors import NotFound, Refused
from onelane.plan.probes import Probe, jobs_to_probe, probe_of, slip
from onelane.workload.blockers import is_slip


class Prober(Reconciler):
    async def probe(self, tracked: Tracked) -> None:
        """Comes before the run's first status, and before any group takes it in."""
        plan, key = tracked.plan, tracked.run.key
        if plan is None or not tracked.needs_probe:
            return
        for job_id in await self._compute(tracked, partial(jobs_to_probe, plan)):
            probe = await self._compute(tracked, partial(probe_of, plan, job_id))
            if complaint := await self._complaint(key.namespace, probe):
                # Meanwhile the run may have gone, or been accepted or found invalid by another reconcile.
                if self._tracker.get(key) is tracked and tracked.needs_probe:
                    self._tracker.invalidate(tracked, slip(plan, probe, complaint))
                    self._enqueue(Subject.RUN, key)
                break
        tracked.probed = True
        self._tracker.on_vetted(tracked)

    async def _complaint(self, namespace: str, probe: Probe) -> str | None:
        digest = namespace, probe.digest
        if (known := self._tracker.complaints.get(digest, "")) != "":
            return known
        complaint = None
        try:
            await self._cluster.try_job(namespace, probe.manifest)
        except NotFound:
            pass
        except Refused as error:
            complaint = str(error) if is_slip(error.status, str(error), error.causes, whole=probe.whole) else None
        self._tracker.complaints[digest] = complaint
        return complaint
