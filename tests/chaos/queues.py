"""Finds queues that stand still during the storm. By its end, a later fault may have shaken them loose."""

import collections

# Longer than the faults can keep both operators from their work.
PATIENCE = 60


def standing(work, statuses):
    """By member that waits, its groups; and the groups of those that were granted. `statuses` are by run."""
    waiters, held = collections.defaultdict(set), set()
    for each in work:
        run = statuses.get(each.run, {})
        for group, member in each.members.items():
            status = run if member == each.run else run.get("jobs", {}).get(each.job, {})
            if "finishedAt" in status:
                continue
            if "grantedAt" in status:
                held.add(group)
            elif "queuedAt" in status:
                waiters[member].add(group)
    return dict(waiters), held


def idle_waiters(waiters, busy):
    """Those that no held or paused group keeps waiting, not even through a waiter that has some of its groups."""
    idle, busy = dict(waiters), set(busy)
    while excused := [member for member, groups in idle.items() if groups & busy]:
        busy.update(*map(idle.pop, excused))
    return set(idle)


def stuck(sightings):
    """`sightings` are times, each with the waiters that were idle then."""
    since, found = {}, set()
    for moment, idle in sightings:
        since = {member: since.get(member, moment) for member in idle}
        found |= {member for member, first in since.items() if moment - first > PATIENCE}
    return sorted(found)
