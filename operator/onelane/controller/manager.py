"""Wires the cache, the watches and the reconcilers together, for as long as this process is in charge."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from onelane.api.ledger import State
from onelane.api.objects import Key, Run
from onelane.api.status import Progress, RunStatus
from onelane.controller.cache.cache import Cache
from onelane.controller.cache.resync import Resync
from onelane.controller.evaluator import Evaluator
from onelane.controller.events import EventPoster
from onelane.controller.group_metrics import survey_groups
from onelane.controller.log_saver import LogSaver
from onelane.controller.metrics import Metrics
from onelane.controller.queue_timers import QueueTimers
from onelane.controller.reconcile import Observer, ReconcileRequest, Subject
from onelane.controller.reconcilers.group import GroupReconciler
from onelane.controller.reconcilers.group_status import GroupStatusReconciler
from onelane.controller.reconcilers.job import JobReconciler
from onelane.controller.reconcilers.run import RunReconciler
from onelane.controller.reconcilers.waits import WaitsReconciler
from onelane.controller.shards import Lane, shard_of
from onelane.controller.sweep import sweep
from onelane.controller.threads import Threads
from onelane.controller.tracker import Tracker
from onelane.controller.triggers import Triggers
from onelane.controller.watches import Watches
from onelane.controller.workqueue import WorkQueue
from onelane.kube.cluster import Cluster
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError
from onelane.runs.lock import is_silent
from onelane.runs.snapshot import Limits
from onelane.workload.result import is_overdue

log = logging.getLogger(__name__)

# One namespace gets half of each. Routine lanes have few, as each call of theirs slows the urgent ones down, and heavy
# ones as each holds a large run in memory.
_WORKERS = {
    Subject.RUN: {Lane.URGENT: 16, Lane.ROUTINE: 6, Lane.HEAVY_URGENT: 6, Lane.HEAVY_ROUTINE: 2},
    Subject.GROUP: {Lane.URGENT: 8, Lane.ROUTINE: 2},
    Subject.GROUP_STATUS: {Lane.ROUTINE: 2},
    Subject.JOB: {Lane.ROUTINE: 4},
    Subject.WAITS: {Lane.ROUTINE: 1},
}
_THREADS = _WORKERS[Subject.RUN][Lane.HEAVY_URGENT] + _WORKERS[Subject.RUN][Lane.HEAVY_ROUTINE]
# Every call has a timeout, so only a bug makes a reconcile this slow.
_STUCK_RECONCILE = 900.0
_MISSES_OF_A_DEAD_WATCH = 3


def now() -> datetime:
    return datetime.now(UTC)


class Manager:
    def __init__(
        self,
        connection: Connection,
        namespaces: tuple[str, ...],
        limits: Limits,
        metrics: Metrics,
        *,
        saved_logs: bool = False,
    ) -> None:
        self.started = False
        self._connection = connection
        self._namespaces = namespaces
        self._metrics = metrics
        self._cache = Cache()
        self._threads = Threads(_THREADS)
        self._tracker = tracker = Tracker(self._cache, limits, now, Evaluator(self._threads.run), namespaces)
        Triggers(tracker, self._enqueue)
        self._queues = {subject: WorkQueue(partial(shard_of, tracker)) for subject in Subject}
        self._events = EventPoster(connection)
        self._log_saver = LogSaver(connection, self._cache, self._events.post) if saved_logs else None
        self._timers = QueueTimers(tracker, self._enqueue)
        observer = Observer(self._changed, self._events.post, time=self._timers.note)
        observer = observer._replace(save_logs=self._log_saver.save) if self._log_saver else observer
        parts = (Cluster(connection), tracker, self._enqueue, observer)
        self._reconcilers = {
            Subject.RUN: RunReconciler(*parts).reconcile,
            Subject.GROUP: GroupReconciler(*parts).reconcile,
            Subject.GROUP_STATUS: GroupStatusReconciler(*parts).reconcile,
            Subject.JOB: JobReconciler(*parts).reconcile,
            Subject.WAITS: WaitsReconciler(*parts).reconcile,
        }

    async def run(self, reclaim_signals: Callable[[], None]) -> None:
        """Runs until it is canceled. If any part dies, all stop, and the process with them."""
        resync = Resync(self._connection, self._cache, self._namespaces)
        watches = Watches(self._connection, self._tracker, resync, self._timers, reclaim_signals)
        try:
            await resync.start()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(watches.run())
                tasks.create_task(resync.run())
                await resync.has_listed_all.wait()
                for subject, lanes in _WORKERS.items():
                    for lane, workers in lanes.items():
                        handle = self._reconcile_first if lane is Lane.URGENT else self._reconcile
                        tasks.create_task(self._queues[subject].work(handle, lane, workers))
                tasks.create_task(self._events.run())
                tasks.create_task(sweep(self._connection, resync, self._tracker, self._enqueue))
                tasks.create_task(self._timers.run())
                self.started = True
                log.info("Watching %s", ", ".join(self._namespaces) or "all namespaces")
        finally:
            for queue in self._queues.values():
                queue.close()
            self._threads.close()
            if self._log_saver:
                await self._log_saver.close()

    def fault(self) -> str | None:
        """What a restart would mend. An API server that is down is no such thing."""
        for source in self._cache.sources:
            if source.misses >= _MISSES_OF_A_DEAD_WATCH:
                return f"the watch on {source.kind.plural} delivers nothing"
        if any(queue.longest_reconcile > _STUCK_RECONCILE for queue in self._queues.values()):
            return "a worker is stuck"
        return None

    def measure(self) -> None:
        moment, metrics = now(), self._metrics
        entries = [entry for lease in self._cache.leases.items.values() for entry in lease.entries]
        counts = Counter(entry.state for entry in entries)
        for state in (State.WAITING, State.HOLDING, State.STOPPING):
            metrics.members.labels(state).set(counts[state])
        waits = (moment.timestamp() - entry.since for entry in entries if entry.state is State.WAITING)
        metrics.longest_wait.set(max(waits, default=0))
        own_pods = sum(is_overdue(pod, moment) for pod in self._cache.pods.items.values())
        metrics.overdue_pods.set(own_pods + sum(tracked.overdue_pods for tracked in self._tracker))
        metrics.silent_locks.set(sum(is_silent(tracked.run.status) for tracked in self._tracker))
        metrics.queue_depth.set(sum(map(len, self._queues.values())))
        # Until the Leases are listed, every group would look idle.
        if self.started:
            survey = survey_groups(self._cache, moment)
            metrics.groups.figures = survey.declared
            metrics.undeclared_wait.set(survey.undeclared.longest_unpaused_wait_seconds)
            metrics.undeclared_paused.set(survey.undeclared.paused)

    def _changed(self, run: Run, old: RunStatus) -> None:
        self._metrics.record(run, old)
        before = old.members
        for job, new in run.status.members.items():
            if new.queued_at and new.phase != (before.get(job) or Progress()).phase:
                about = {"namespace": run.namespace, "run": run.name, "job": job, "reason": new.reason}
                log.info("%s", new.message, extra=about | {"group": new.group or run.status.group, "phase": new.phase})

    def _enqueue(self, subject: Subject, key: Key, after: float = 0) -> None:
        self._queues[subject].add(ReconcileRequest(subject, key), after)

    async def _reconcile_first(self, request: ReconcileRequest) -> bool:
        self._threads.give_way()
        return await self._reconcile(request)

    async def _reconcile(self, request: ReconcileRequest) -> bool:
        subject, key = request
        try:
            await self._reconcilers[subject](key)
        except Exception as error:
            self._metrics.errors.labels(subject).inc()
            about = {
                "namespace": key.namespace,
                "group" if subject is Subject.GROUP_STATUS else subject.value: key.name,
            }
            log.warning("Trying again: %s", error, extra=about, exc_info=not isinstance(error, ApiError))
            return False
        return True
