from datetime import UTC, datetime

import pytest

from onelane.api import names
from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.api.objects import Key, Lease, Run
from onelane.api.status import RunStatus
from onelane.controller.cache.cache import Cache
from onelane.controller.reconcile import ReconcileRequest, Subject
from onelane.controller.shards import shard_of
from onelane.controller.tracker import Tracker
from onelane.controller.triggers import Triggers
from onelane.runs.snapshot import Limits

NOW = datetime(2030, 1, 1, tzinfo=UTC)
GROUP = Key("ci", names.group_key("prod"))


def tracker_with(*runs, holder=None, **settings):
    tracker = Tracker(cache := Cache(), Limits(), lambda: NOW)
    Triggers(tracker, lambda *_: None)
    spec = {"image": "i", "concurrency": {"group": "prod", **settings}, "jobs": {"a": {"steps": [{"run": "true"}]}}}
    for name in runs:
        cache.runs.put(Run(namespace="ci", name=name, uid=name, version=1, created=NOW, spec=spec, status=RunStatus()))
    if holder:
        ledger = Ledger(1, "prod", (Entry(holder, holder, State.HOLDING, 0, Arrival(0, 1)),))
        cache.leases.put(Lease(namespace="ci", name=names.lease_name(GROUP.name), uid="l", version=1, ledger=ledger))
    return tracker


def test_a_holder_is_urgent_and_a_waiter_is_not():
    tracker = tracker_with("holder", "waiter", holder="holder")
    shards = [shard_of(tracker, ReconcileRequest(Subject.RUN, Key("ci", name))) for name in ("holder", "waiter")]
    assert shards == [(True, GROUP), (False, GROUP)]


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
    assert shard_of(tracker, ReconcileRequest(Subject.GROUP, GROUP)) == (urgent, GROUP)
    assert not shard_of(tracker, ReconcileRequest(Subject.GROUP_STATUS, GROUP)).urgent
