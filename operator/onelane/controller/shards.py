"""Sorts requests into shards, so that a burst in some groups holds up no other. This only affects how soon they run."""

from typing import NamedTuple

from onelane.api.ledger import NO_LEDGER, places_taken
from onelane.api.objects import Key
from onelane.controller.reconcile import ReconcileRequest, Subject
from onelane.controller.tracker import Tracker


class Shard(NamedTuple):
    # Whether the reconcile may start or stop a pod. The rest is the bookkeeping of those who wait or have lost.
    urgent: bool
    group: Key


def shard_of(tracker: Tracker, request: ReconcileRequest) -> Shard:
    subject, key = request
    if subject in (Subject.JOB, Subject.WAITS):
        return Shard(False, Key(key.namespace, ""))
    if subject is not Subject.RUN:
        return Shard(subject is Subject.GROUP and _may_change_hands(tracker, key), key)
    tracked, has_pods = tracker.get(key), bool(tracker.cache.pods.index[key])
    if not (tracked and tracked.requests):
        return Shard(has_pods or tracked is not None, Key(key.namespace, ""))
    verdicts = (tracker.cache.ledger(each.group_key).by_member.get(each.member) for each in tracked.requests)
    return Shard(has_pods or any(each and each.occupies for each in verdicts), tracked.requests[0].group_key)


def _may_change_hands(tracker: Tracker, group: Key) -> bool:
    ledger, requests = tracker.cache.ledger(group), tracker.requests(group)
    if ledger is NO_LEDGER:
        # Several that arrived before one could be admitted are part of a burst, which must not crowd out a lone run.
        return len(requests) <= 1
    active = (each for each in ledger.holders if tracker.is_active(group, each))
    has_room = places_taken(active, ledger.limit) < ledger.limit
    return has_room or any(request.claim.cancel_in_progress for request in requests)
