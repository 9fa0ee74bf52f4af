"""Reads a group's policy live, for the decisions that the cache is not good enough for."""

from onelane.api.objects import GroupName, GroupObject, Key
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


async def refresh_objects(
    cluster: Cluster, cache: Cache, group: GroupName, *neighbours: GroupName
) -> list[GroupObject]:
    """The ConcurrencyGroups that cover the group. The same read refreshes those of `neighbours` in its namespace."""
    groups = (group, *neighbours)
    known = {name for one in groups for name in (one.key.name, *(each.name for each in cache.objects_for(one)))}
    objects = await cluster.get_declarations(group.namespace, sorted(known))
    for each in (each for each in objects if any(map(each.covers, groups))):
        cache.groups.put(each)
    return [each for each in objects if each.covers(group)]


async def confirm_strangers(
    cluster: Cluster, tracker: Tracker, enqueue: Enqueue, snapshot: Snapshot, decided: RunStatus
) -> dict[Key, Stop]:
    """The groups in other namespaces that do not let this run in. One may have been declared a moment ago."""
    run, found = snapshot.run, {}
    abroad = (key for key, member in decided.members.items() if any(ask.claim.namespace for ask in member.asks))
    memberships = (each for key in abroad for each in snapshot.memberships(decided, key))
    for group, name in {each.group: each.name for each in memberships if each.seems_a_stranger}.items():
        if not tracker.serves(group.namespace):
            found[group] = guests.not_served(name.title, group.namespace, run.namespace)
            continue
        try:
            if guests.bars(effective_policy(await refresh_objects(cluster, tracker.cache, name)), run.namespace):
                found[group] = guests.not_listed(name.title, group.namespace, run.namespace)
        except Refused:
            # The run waits on, and can still be canceled or time out.
            enqueue(Subject.RUN, run.key, _ASK_AGAIN)
    return found
