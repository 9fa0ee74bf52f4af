"""What a lock stores for its groups, and what it says while it waits for them."""

import pytest

from onelane.api import names
from onelane.api.objects import GroupObject, Run
from onelane.client import Client, InvalidRequest
from onelane.client.lock_request import LockRequest
from onelane.client.waiting import describe

NOW = "2030-01-01T00:00:00Z"
METADATA = {"namespace": "ci", "uid": "u", "resourceVersion": "5", "generation": 1, "creationTimestamp": NOW}
FROM_THE_OPERATOR = "mine: It waits."


def stored(*groups, **settings):
    return LockRequest(groups=groups, **settings).body("ana", "beat")["spec"]["concurrency"]


def test_one_group_is_stored_as_a_block():
    assert stored("db") == {"group": "db"}


def test_each_of_several_groups_gets_every_setting():
    settings = {"queue": "none", "weight": 2, "priority": -1}
    assert stored("b", "a", queue="none", weight="2", priority="-1") == [{"group": name} | settings for name in "ba"]


@pytest.mark.parametrize(
    ("groups", "settings", "words"),
    [
        ([[]], {}, "group: a list takes 1 to 8 groups, not 0"),
        ([["db", "cache"], "DB"], {}, "group: 'DB' is listed twice"),
        (["db", 7], {}, "group: the name of a group is text"),
        ([{"db", "cache"}], {}, "group: the name of a group is text"),
        (["db"], {"weight": True}, "weight: must be a whole number"),
        (["db"], {"priority": 1.5}, "priority: must be a whole number"),
    ],
)
def test_a_bad_argument_is_named_before_any_cluster_is_asked(groups, settings, words):
    with pytest.raises(InvalidRequest, match=words):
        Client().lock(*groups, **settings)


def waiter(*groups, **claim):
    claims = [{"queue": "max", "cancelInProgress": False, **claim}] * len(groups)
    status = {"phase": "Queued", "message": "It waits.", "groups": groups, "claims": claims}
    return Run.read({"metadata": METADATA | {"name": "mine"}, "spec": {"lock": {}}, "status": status})


def pattern(text, **spec):
    return GroupObject.read({"metadata": METADATA | {"name": "pool"}, "spec": {"pattern": text, **spec}})


def automatic(group, *holders, **spec):
    metadata = METADATA | {"name": names.group_key(group), "labels": {names.AUTOMATIC_LABEL: "true"}}
    status = {"holders": [{"run": name, "since": NOW} for name in holders]}
    return GroupObject.read({"metadata": metadata, "spec": {"group": group, **spec}, "status": status})


def test_a_waiter_names_the_group_that_has_no_room_for_it():
    objects = [pattern("gpu-*", limit=2), automatic("gpu-a", "light"), automatic("db", "migration")]

    def line(**claim):
        return describe(waiter("gpu-a", "db", **claim), objects, is_settled=True)

    assert line() == "mine waits for the group 'db', which is held by migration."
    assert line(weight=2) == "mine waits for the group 'gpu-a', which is held by light."


@pytest.mark.parametrize("pause", [pattern("gpu-*", paused=True), automatic("gpu-a", paused=True)])
def test_no_holder_is_blamed_for_a_pause(pause):
    assert describe(waiter("db", "gpu-a"), [pause, automatic("db", "migration")], is_settled=True) == FROM_THE_OPERATOR
