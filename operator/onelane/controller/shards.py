"""Sorts requests into shards, so that neither a burst nor a heavy run holds up others. It only affects their turn."""

from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple

from onelane.api.ledger import NO_LEDGER, places_taken
from onelane.api.objects import Key
from onelane.controller.reconcile import ReconcileRequest, Subject
from onelane.controller.tracked import Tracked
from onelane.controller.tracker import Tracker


class Lane(Enum):
    """An urgent reconcile may start or stop a pod. The rest is the bookkeeping of those who wait or have lost."""

    URGENT = auto()
    ROUTINE = auto()
    HEAVY_URGENT = auto()
    HEAVY_ROUTINE = auto()


class Shard(NamedTuple):
    lane: Lane
    group: Hashable = None


def shard_of(tracker: Tracker, request: ReconcileRequest) -> Shard:
    subject, key = request
    if subject is not Subject.RUN:
        is_urgent = subject is Subject.GROUP and _may_change_hands(tracker, key)
        return Shard(Lane.URGENT if is_urgent else Lane.ROUTINE)
    tracked, has_pods = tracker.get(key), bool(tracker.cache.pods.index[key])
    if tracked is None:
        return Shard(Lane.URGENT if has_pods else Lane.ROUTINE)
    group = tracked.requests[0].group_key if tracked.requests else frozenset(tracked.likely_groups)
    if has_pods or _is_urgent(tracker, tracked):
        return Shard(Lane.HEAVY_URGENT if tracked.is_heavy else Lane.URGENT, group)
    return Shard(Lane.HEAVY_ROUTINE if tracked.is_heavy else Lane.ROUTINE, group)


def _is_urgent(tracker: Tracker, tracked: Tracked) -> bool:
    if not (tracked.is_examined or tracked.run.status.phase):
        # Its first reading may take seconds, which no holder should wait for.
        return False
    verdicts = (tracker.cache.ledger(each.group_key).by_member.get(each.member) for each in tracked.requests)
    return not tracked.requests or tracked.run.key in tracker.held_up or any(one and one.occupies for one in verdicts)


def _may_change_hands(tracker: Tracker, group: Key) -> bool:
    ledger = tracker.cache.ledger(group)
    if ledger is NO_LEDGER:
        # Several that arrived before one could be admitted are part of a burst, which must not crowd out a lone run.
        return len(tracker.requests(group)) <= 1
    active = (each for each in ledger.holders if tracker.is_active(group, each))
    has_room = places_taken(active, ledger.limit) < ledger.limit
    return has_room or tracker.has_canceler(group)
