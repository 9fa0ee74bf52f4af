"""The five kinds that the operator caches. The cache may be out of date, and what is absent from it may well exist."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from cachetools import FIFOCache

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.ledger import NO_LEDGER, Ledger
from onelane.api.objects import Body, GroupName, GroupObject, Key, Lease, Object, Pod, Run, read_identity
from onelane.controller.cache.objects import ObjectCache, RunCache
from onelane.controller.cache.pacing import Pacer
from onelane.kube.kinds import GROUPS, JOBS, LEASES, PODS, RUNS, UNFINISHED, Kind

log = logging.getLogger(__name__)


@dataclass
class Source:
    kind: Kind
    selectors: dict[str, str]
    objects: ObjectCache[Any]
    read: Callable[[Body], Any]
    # How many events came from each namespace, and how many re-checks since the last one found that some were missed.
    delivered: Counter[str | None] = field(default_factory=Counter)
    misses: int = 0
    _unreadable: FIFOCache[str, int] = field(default_factory=lambda: FIFOCache(1000))

    def lacks(self, seen: Object) -> bool:
        return self.objects.is_newer(seen) and self._unreadable.get(seen.uid) != seen.version

    def drop(self, seen: Object) -> None:
        try:
            self.objects.drop(seen)
        except Exception:
            log.exception("Cannot forget %s %s", self.kind.plural, seen.name, extra={"namespace": seen.namespace})

    async def take_all(self, bodies: Iterable[Body]) -> None:
        pacer = Pacer()
        for body in bodies:
            self.take(body)
            await pacer.pause_if_due()

    def take(self, body: Body) -> None:
        """Stores an object if it is newer. One that cannot be handled is logged, and stops no other."""
        seen = read_identity(body)
        if not self.lacks(seen):
            return
        try:
            self.objects.put(self.read(body))
        except Exception:
            log.exception("Cannot handle %s %s", self.kind.plural, seen.name, extra={"namespace": seen.namespace})
            self._unreadable[seen.uid] = seen.version


class Cache:
    def __init__(self) -> None:
        self.runs = RunCache()
        self.pods: ObjectCache[Pod] = ObjectCache(lambda pod: [pod.run])
        self.leases: ObjectCache[Lease] = ObjectCache(_runs_and_lineages)
        self.groups: ObjectCache[GroupObject] = ObjectCache(_group_and_namespace)
        self.jobs: ObjectCache[BatchJob] = ObjectCache(lambda job: [job.stand_in])
        our_pods = {"labelSelector": names.RUN_UID_LABEL, "fieldSelector": UNFINISHED}
        # Runs come last, since what a new run asks for depends on the policies.
        self.sources = [
            Source(GROUPS, {}, self.groups, GroupObject.read),
            Source(LEASES, {"labelSelector": names.GROUP_LABEL}, self.leases, Lease.read),
            Source(PODS, our_pods, self.pods, Pod.read),
            Source(JOBS, {"labelSelector": names.CONCURRENCY_LABEL}, self.jobs, BatchJob.read),
            Source(RUNS, {"fieldSelector": UNFINISHED}, self.runs, Run.read),
        ]
        # False while runs may be missing that arrived before others that are known.
        self.in_order = False

    def copy_of_groups(self) -> "Cache":
        """It answers `ledger` and `objects_for` as this one does now, whatever becomes of this one."""
        copy = Cache()
        copy.leases.items, copy.groups.index = dict(self.leases.items), self.groups.index.copy()
        return copy

    def pods_of(self, run: Run) -> dict[str, Pod]:
        return {pod.uid: pod for pod in self.pods.index[run.key] if pod.run_uid == run.uid}

    def lease(self, group: Key) -> Lease | None:
        return self.leases.items.get(Key(group.namespace, names.lease_name(group.name)))

    def ledger(self, group: Key) -> Ledger:
        lease = self.lease(group)
        return lease.ledger if lease and lease.ledger else NO_LEDGER

    def objects_for(self, group: GroupName) -> list[GroupObject]:
        """Those that name the group, and those whose pattern matches it."""
        named, patterns = self.groups.index[group.key], self.groups.index[group.namespace]
        return named + [each for each in patterns if each.covers(group)] if patterns else named


def _group_and_namespace(item: GroupObject) -> list[Key | str]:
    return [item.group, item.namespace] if item.is_pattern else [item.group]


def _runs_and_lineages(lease: Lease) -> list[str]:
    ledger = lease.ledger or NO_LEDGER
    return [*(entry.uid for entry in ledger.entries), *(grant.lineage for grant in ledger.grants)]
