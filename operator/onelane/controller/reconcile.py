"""How a reconcile is asked for, and what every reconciler works with."""

from collections.abc import Awaitable, Callable, Collection
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeVar

from onelane.api.objects import Key, Pod, Run
from onelane.api.status import RunStatus
from onelane.controller.tracker import Tracker
from onelane.kube.cluster import Cluster
from onelane.runs.events import EventRecord

_Part = TypeVar("_Part", bound="Reconciler")


class Subject(StrEnum):
    """The values are metric labels."""

    RUN = "run"
    GROUP = "group"
    GROUP_STATUS = "display"
    JOB = "job"
    WAITS = "waits"


# The one key of the subject WAITS.
ALL_GROUPS = Key("", "")
# A new run's first reconcile waits this long for its group's verdict, so that one status write can carry both.
VERDICT_DELAY = 1.0


class ReconcileRequest(NamedTuple):
    subject: Subject
    key: Key


class Enqueue(Protocol):
    """The earliest request wins and replaces the others, so each reconcile asks again for its own next one."""

    def __call__(self, subject: Subject, key: Key, after: float = 0) -> None: ...


async def _save_no_logs(run: Run, pods: Collection[Pod]) -> None:
    pass


class Observer(NamedTuple):
    """Hears of what was stored. No decision depends on it."""

    changed: Callable[[Run, RunStatus], None] = lambda run, old: None
    record: Callable[[EventRecord], None] = lambda event: None
    # Returns once the run's pods may be deleted.
    save_logs: Callable[[Run, Collection[Pod]], Awaitable[None]] = _save_no_logs
    # Sees to it that the run is reconciled at its queue deadline.
    time: Callable[[Run], None] = lambda run: None


class Reconciler:
    def __init__(self, cluster: Cluster, tracker: Tracker, enqueue: Enqueue, observer: Observer) -> None:
        self._cluster, self._tracker, self._enqueue, self._observer = cluster, tracker, enqueue, observer
        self._cache, self._clock, self._compute = tracker.cache, tracker.clock, tracker.evaluator.compute

    def _part(self, kind: type[_Part]) -> _Part:
        """Another reconciler that does a part of this one's work."""
        return kind(self._cluster, self._tracker, self._enqueue, self._observer)

    def _requeue_at(self, subject: Subject, key: Key, when: datetime | None) -> None:
        if when:
            self._enqueue(subject, key, max((when - self._clock()).total_seconds(), 0) + 0.001)
