"""Shows a new run's templates to the API server in a dry run. Only it knows which fields and values it takes."""

import json

from onelane.api import names
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.tracker import Tracked
from onelane.kube.errors import NotFound, Refused
from onelane.plan.probes import Probe, probes, slip
from onelane.workload.blockers import is_slip


class Prober(Reconciler):
    async def probe(self, tracked: Tracked) -> None:
        """Comes before the run's first status, and before any group takes it in."""
        plan, key = tracked.plan, tracked.run.key
        if tracked.probed or plan is None or tracked.run.status.phase:
            return
        for probe in probes(plan):
            if complaint := await self._complaint(key.namespace, probe):
                # Meanwhile the run may have gone, or been accepted or found invalid by another reconcile.
                if self._tracker.get(key) is tracked and tracked.plan and not tracked.run.status.phase:
                    self._tracker.invalidate(tracked, slip(plan, probe, complaint))
                    self._enqueue(Subject.RUN, key)
                break
        tracked.probed = True

    async def _complaint(self, namespace: str, probe: Probe) -> str | None:
        digest = names.digest(json.dumps([namespace, probe.manifest, probe.whole]), 32)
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
