"""Says which runs have Kopf's timer, which wakes them at their queue deadline. Most never come near it."""

import asyncio
from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from onelane.api.objects import Key, Run
from onelane.controller.reconcile import Enqueue, Subject
from onelane.controller.tracker import Tracker
from onelane.runs.clocks import next_queue_deadline

# A timer is started this long before its deadline, which is looked for twice as often.
_LEAD = timedelta(seconds=40)
# The timer sleeps by the monotonic clock, and must not wake just short of the deadline.
_MARGIN = 0.05


class TimerChange(NamedTuple):
    run: Key
    uid: str
    starts: bool


class QueueTimers:
    def __init__(self, tracker: Tracker, enqueue: Enqueue) -> None:
        self._tracker, self._enqueue = tracker, enqueue
        # By a run's key and UID, the deadline that its timer sleeps towards.
        self._deadlines: dict[tuple[Key, str], datetime] = {}
        # By the namespace of the watch that passes them on to Kopf, or None if one watch serves all.
        self.changes: dict[str | None, asyncio.Queue[TimerChange]] = defaultdict(asyncio.Queue)

    def note(self, run: Run) -> None:
        deadline = next_queue_deadline(run.status)
        self._set(run.key, run.uid, deadline if deadline and deadline <= self._tracker.clock() + _LEAD else None)

    def start_over(self) -> None:
        """For a Kopf that starts, and so has no timers."""
        self._deadlines.clear()
        self.changes.clear()
        self._review()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_LEAD.total_seconds() / 2)
            self._review()

    def seconds_left(self, run: Key, uid: str) -> float:
        deadline = self._deadlines.get((run, uid))
        return max((deadline - self._tracker.clock()).total_seconds() + _MARGIN, 0) if deadline else 0

    def ring(self, run: Key, uid: str) -> None:
        self._enqueue(Subject.RUN, run, self.seconds_left(run, uid))

    def _review(self) -> None:
        for key, uid in [each for each in self._deadlines if not self._tracker.get(*each)]:
            self._set(key, uid, None)
        for tracked in self._tracker:
            self.note(tracked.run)

    def _set(self, run: Key, uid: str, deadline: datetime | None) -> None:
        """A timer cannot be told of another deadline, so it is replaced."""
        if deadline == self._deadlines.get((run, uid)):
            return
        changes = self.changes[run.namespace if self._tracker.namespaces else None]
        if self._deadlines.pop((run, uid), None):
            changes.put_nowait(TimerChange(run, uid, starts=False))
        if deadline:
            self._deadlines[run, uid] = deadline
            changes.put_nowait(TimerChange(run, uid, starts=True))
