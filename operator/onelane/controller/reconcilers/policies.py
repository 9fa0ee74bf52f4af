"""Reads a group's policy live, for the decisions that the cache is not good enough for."""

from onelane.api.group import Policy
from onelane.api.objects import Key
from onelane.api.status import RunStatus, Stop
from onelane.controller.cache.cache import Cache
from onelane.controller.reconcile import Enqueue, Subject
from onelane.controller.tracker import Tracker
from onelane.groups import guests
from onelane.groups.policy import effective_policy
from onelane.kube.cluster import Cluster
from onelane.kube.errors import Refused
from onelane.runs.snapshot import Snapshot

_ASK_AGAIN = 5.0


async def refresh_policy(cluster: Cluster, cache: Cache, group: Key) -> Policy:
    known = {group.name, *(each.name for each in cache.groups.index[group])}
    objects = await cluster.get_declarations(group, sorted(known))
    for each in objects:
        cache.groups.put(each)
    return effective_policy(objects)


async def confirm_strangers(
    cluster: Cluster, tracker: Tracker, enqueue: Enqueue, snapshot: Snapshot, decided: RunStatus
) -> dict[Key, Stop]:
    """The groups in other namespaces that do not let this run in. One may have been declared a moment ago."""
    run, found = snapshot.run, {}
    memberships = (snapshot.membership(decided, key) for key, member in decided.members.items() if member.claim)
    suspected = {each.group: each.progress.group for each in memberships if each and each.seems_a_stranger}
    for group, title in suspected.items():
        if not tracker.serves(group.namespace):
            found[group] = guests.not_served(title, group.namespace, run.namespace)
            continue
        try:
            if guests.bars(await refresh_policy(cluster, tracker.cache, group), run.namespace):
                found[group] = guests.not_listed(title, group.namespace, run.namespace)
        except Refused:
            # The run waits on, and can still be canceled or time out.
            enqueue(Subject.RUN, run.key, _ASK_AGAIN)
    return found
