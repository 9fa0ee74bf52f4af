"""The operator's cache. It may be out of date, and what is absent from it may well exist."""

from onelane.api import names
from onelane.api.ledger import NO_LEDGER, Ledger
from onelane.api.objects import GroupObject, Key, Lease, Pod, Run
from onelane.controller.cache.objects import ObjectCache, RunCache
from onelane.controller.cache.sources import Source
from onelane.kube.kinds import GROUPS, LEASES, PODS, RUNS, UNFINISHED


class Cache:
    def __init__(self) -> None:
        self.runs = RunCache()
        self.pods: ObjectCache[Pod] = ObjectCache(lambda pod: [pod.run])
        self.leases: ObjectCache[Lease] = ObjectCache(_runs_and_lineages)
        self.groups: ObjectCache[GroupObject] = ObjectCache(lambda item: [item.group])
        our_pods = {"labelSelector": names.RUN_UID_LABEL, "fieldSelector": UNFINISHED}
        # Runs come last, since what a new run asks for depends on the policies.
        self.sources = [
            Source(GROUPS, {}, self.groups, GroupObject.read),
            Source(LEASES, {"labelSelector": names.GROUP_LABEL}, self.leases, Lease.read),
            Source(PODS, our_pods, self.pods, Pod.read),
            Source(RUNS, {"fieldSelector": UNFINISHED}, self.runs, Run.read),
        ]
        # False while runs may be missing that arrived before others that are known.
        self.in_order = False

    def pods_of(self, run: Run) -> dict[str, Pod]:
        return {pod.uid: pod for pod in self.pods.index[run.key] if pod.run_uid == run.uid}

    def lease(self, group: Key) -> Lease | None:
        return self.leases.items.get(Key(group.namespace, names.lease_name(group.name)))

    def ledger(self, group: Key) -> Ledger:
        lease = self.lease(group)
        return lease.ledger if lease and lease.ledger else NO_LEDGER


def _runs_and_lineages(lease: Lease) -> list[str]:
    ledger = lease.ledger or NO_LEDGER
    return [*(entry.uid for entry in ledger.entries), *(grant.lineage for grant in ledger.grants)]
