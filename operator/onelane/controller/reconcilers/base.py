"""What every reconciler works with."""

from datetime import datetime

from onelane.api.objects import Key
from onelane.controller.reconcile import Enqueue, Observer, Subject
from onelane.controller.tracker import Tracker
from onelane.kube.cluster import Cluster


class Reconciler:
    def __init__(self, cluster: Cluster, tracker: Tracker, enqueue: Enqueue, observer: Observer) -> None:
        self._cluster, self._tracker, self._enqueue, self._observer = cluster, tracker, enqueue, observer
        self._cache, self._clock, self._kind = tracker.cache, tracker.clock, tracker.kind

    def _requeue_at(self, subject: Subject, key: Key, when: datetime | None) -> None:
        if when:
            self._enqueue(subject, key, max((when - self._clock()).total_seconds(), 0) + 0.001)
