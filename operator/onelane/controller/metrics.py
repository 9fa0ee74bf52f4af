"""Prometheus metrics. No label grows with the names of runs, or of the groups that they compute."""

from datetime import datetime
from functools import partial

from cachetools import FIFOCache
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from onelane.api.ledger import State
from onelane.api.objects import Key, Run, groups_of
from onelane.api.spec import RetryReason
from onelane.api.status import Phase, Progress, Reason, RunStatus, failure_reason_of
from onelane.controller.group_metrics import GroupCollector
from onelane.controller.reconcile import Subject
from onelane.runs.events import newly_retried

_WAIT_BUCKETS = (1, 2.5, 5, 15, 60, 300, 900, 1800, 3600, 10800, 43200)
_HANDOVER_BUCKETS = (0.5, 1, 1.5, 2, 3, 5, 10, 30, 60, 300)
_REMEMBERED = 4000


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        gauge = partial(Gauge, registry=self.registry)
        counter = partial(Counter, registry=self.registry)
        histogram = partial(Histogram, registry=self.registry)
        self.leader = gauge("onelane_leader", "1 while this replica does the work.")
        self.members = gauge("onelane_members", "Members of all groups, by state.", ["state"])
        self.longest_wait = gauge(
            "onelane_longest_wait_seconds", "How long the longest-waiting member of any group has waited."
        )
        self.groups = GroupCollector()
        self.registry.register(self.groups)
        self.undeclared_wait = gauge(
            "onelane_undeclared_longest_unpaused_wait_seconds",
            "The longest wait that no pause explains, in the groups that no declaration or pattern covers.",
        )
        self.undeclared_paused = gauge(
            "onelane_undeclared_paused", "1 while a group is paused that no declaration or pattern covers."
        )
        self.overdue_pods = gauge(
            "onelane_overdue_pods", "Deleted pods that are past their grace period, and may keep a group held."
        )
        self.silent_locks = gauge(
            "onelane_silent_locks", "Locks that hold a group though their client has gone silent."
        )
        self.queue_depth = gauge("onelane_work_queue_depth", "Reconciles that wait for a worker.")
        self.errors = counter("onelane_reconcile_errors", "Reconciles that failed and are tried again.", ["reconciler"])
        outcome = ["phase", "failure_reason", "reason"]
        self._runs = counter("onelane_runs_finished", "Runs that have ended.", outcome)
        self._jobs = counter("onelane_jobs_finished", "Jobs and legs that have ended.", outcome)
        self._retries = counter("onelane_retries", "Attempts that ended and were followed by another.", ["reason"])
        self._wait = histogram("onelane_wait_seconds", "From joining a group to holding it.", buckets=_WAIT_BUCKETS)
        self._handover = histogram(
            "onelane_handover_seconds",
            "From a holder's end to the first step of the member that waited for its place.",
            buckets=_HANDOVER_BUCKETS,
        )
        self._freed_at: FIFOCache[Key, datetime] = FIFOCache(_REMEMBERED)
        # By run UID and job: when the place was freed that a member has been granted, until it starts.
        self._taking_over: FIFOCache[tuple[str, str | None], datetime] = FIFOCache(_REMEMBERED)
        # A series that appears with its first count hides that count from rate() and increase().
        for subject in Subject:
            self.errors.labels(subject)
        for cause in RetryReason:
            self._retries.labels(cause)
        self._jobs.labels(Phase.SKIPPED, "", "")
        for finished in (self._runs, self._jobs):
            finished.labels(Phase.SUCCEEDED, "", "")
            for reason in Reason:
                finished.labels(Phase.FAILED, failure_reason_of(reason), reason)

    def reset_gauges(self) -> None:
        """A standby reports zeros and no groups, so that a sum over the replicas is the leader's figure."""
        self.groups.figures = {}
        self.undeclared_wait.set(0)
        self.undeclared_paused.set(0)
        for state in (State.WAITING, State.HOLDING, State.STOPPING):
            self.members.labels(state).set(0)
        for gauge in (self.leader, self.longest_wait, self.overdue_pods, self.silent_locks, self.queue_depth):
            gauge.set(0)

    def record(self, run: Run, old: RunStatus) -> None:
        for _, ended in newly_retried(run.status, old):
            self._retries.labels(ended.reason).inc()
        before = old.members
        for key, member in run.status.members.items():
            self._record_member(run, key, member, before.get(key) or Progress())

    def _record_member(self, run: Run, job: str | None, new: Progress, old: Progress) -> None:
        if new.final and not old.final:
            finished = self._jobs if job else self._runs
            finished.labels(new.phase, new.failure_reason or "", new.reason or "").inc()
        if not (new.group and new.queued_at and new.granted_at):
            return
        groups, member = [each.key for each in groups_of(run.namespace, new)], (run.uid, job)
        if not old.granted_at:
            self._wait.observe((new.granted_at - new.queued_at).total_seconds())
            freed_at = max(filter(None, map(self._freed_at.get, groups)), default=None)
            if freed_at and new.queued_at < freed_at:
                self._taking_over[member] = freed_at
        if new.started_at and (freed_at := self._taking_over.pop(member, None)):
            self._handover.observe((new.started_at - freed_at).total_seconds())
        if new.finished_at and not old.finished_at:
            self._freed_at.update(dict.fromkeys(groups, new.finished_at))
