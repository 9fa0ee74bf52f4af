import pytest

from onelane.api import names
from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.api.objects import Key, Lease
from onelane.controller.reconcile import ReconcileRequest, Subject
from onelane.controller.shards import Lane, shard_of
from tests.unit.controller.tracking import WIDE, examine, new_run, new_tracker

GROUP = Key("ci", names.group_key("prod"))


def tracker_with(*runs, holder=None, jobs=None, **settings):
    tracker = new_tracker()
    for name in runs:
        tracker.cache.runs.put(new_run(name, concurrency={"group": "prod", **settings}, **(jobs or {})))
    if holder:
        ledger = Ledger(1, "prod", (Entry(holder, holder, State.HOLDING, 0, Arrival(0, 1)),))
        lease = Lease(namespace="ci", name=names.lease_name(GROUP.name), uid="l", version=1, ledger=ledger)
        tracker.cache.leases.put(lease)
    return tracker


def shards_of(tracker, *runs):
    return [shard_of(tracker, ReconcileRequest(Subject.RUN, Key("ci", name))) for name in runs]


def test_a_holder_is_urgent_and_a_waiter_is_not():
    tracker = tracker_with("holder", "waiter", holder="holder")
    assert shards_of(tracker, "holder", "waiter") == [(Lane.URGENT, GROUP), (Lane.ROUTINE, GROUP)]


def test_heavy_runs_have_lanes_of_their_own_and_a_holder_waits_for_no_first_reading():
    tracker = tracker_with("holder", "unread", holder="holder", jobs=WIDE)
    examine(tracker, tracker.get(Key("ci", "holder")))
    assert [each.lane for each in shards_of(tracker, "holder", "unread")] == [Lane.HEAVY_URGENT, Lane.HEAVY_ROUTINE]


@pytest.mark.parametrize(
    ("runs", "options", "urgent"),
    [
        pytest.param("a", {}, True, id="a lone run in a free group"),
        pytest.param("abc", {}, False, id="a burst in a free group"),
        pytest.param("ab", {"holder": "a"}, False, id="a waiter behind a holder at work"),
        pytest.param("b", {"holder": "a"}, True, id="a waiter behind a holder that has gone"),
        pytest.param("ab", {"holder": "a", "cancelInProgress": True}, True, id="a newcomer that cancels"),
    ],
)
def test_a_group_is_urgent_when_it_may_change_hands(runs, options, urgent):
    tracker = tracker_with(*runs, **options)
    assert shard_of(tracker, ReconcileRequest(Subject.GROUP, GROUP)).lane is (Lane.URGENT if urgent else Lane.ROUTINE)
    assert shard_of(tracker, ReconcileRequest(Subject.GROUP_STATUS, GROUP)).lane is Lane.ROUTINE
