"""Makes a run ready for a decision: whole, with its spec read and its status examined."""

from onelane.controller.reconcile import Reconciler
from onelane.controller.tracked import Tracked
from onelane.kube.errors import Conflict, Refused

# A run that is edited all the time must give its worker back.
_TRIES = 3


class Loader(Reconciler):
    async def load(self, tracked: Tracked) -> None:
        """For a run that the working set holds. The run can change during each wait, but not after the last."""
        for _ in range(_TRIES):
            if tracked.is_ready:
                return
            if tracked.is_whole:
                snapshot = self._tracker.snapshot(tracked)
                found = await self._tracker.decide(tracked, self._tracker.examiner(tracked), snapshot)
                self._tracker.take_examination(tracked, snapshot, found)
            else:
                await self._read_again(tracked)
        if not tracked.is_ready:
            raise Conflict(f"{tracked.run.name} changes faster than it can be read")

    async def _read_again(self, tracked: Tracked) -> None:
        try:
            live = await self._cluster.get_run(tracked.run.key)
        except Refused:
            tracked.is_unreadable = True
            self._tracker.on_vetted(tracked)
            raise
        if live and live.version == tracked.run.version:
            self._tracker.restore(tracked, live)
        else:
            self._cache.runs.refresh(tracked.run, live)
        if not tracked.is_whole:
            raise Conflict(f"{tracked.run.name} has ended or gone")
