"""Looks for cycles in the cached Leases, and confirms them with live reads before a run is ended for one."""

from dataclasses import replace

from onelane.api.objects import Run
from onelane.controller.tracker import Tracker
from onelane.groups import deadlock
from onelane.kube.cluster import Cluster


def holds_and_waits(run: Run) -> bool:
    status = run.status
    waits = any(job.group and not (job.has_made_pods or job.final) for job in status.jobs.values())
    return waits and status.granted_at is not None and status.stop is None


def suspected_deadlocks(tracker: Tracker) -> list[deadlock.Deadlock]:
    """Their entries all have a namespace, since a cycle may pass through several."""
    ledgers = {}
    for lease in tracker.cache.leases.items.values():
        if lease.ledger and any(entry.job for entry in lease.ledger.waiters):
            active = (entry for entry in lease.entries if tracker.is_active(lease.group, entry))
            entries = tuple(replace(entry, namespace=entry.namespace or lease.namespace) for entry in active)
            ledgers[lease.group] = replace(lease.ledger, entries=entries)
    return deadlock.find(ledgers)


async def confirm_deadlock(cluster: Cluster, tracker: Tracker, run: Run) -> tuple[str, ...]:
    """The other runs in a cycle of which `run` is the youngest, if there is one."""

    def suspicion() -> deadlock.Deadlock | None:
        return next((one for one in suspected_deadlocks(tracker) if one.youngest.uid == run.uid), None)

    if not holds_and_waits(run) or not (suspected := suspicion()):
        return ()
    for group in sorted(suspected.groups):
        lease = await cluster.get_lease(group)
        if lease is None:
            return ()
        tracker.cache.leases.put(lease)
    confirmed = suspicion()
    return confirmed.others if confirmed else ()
