"""What kubectl, pause and resume say of a ConcurrencyGroup that does not count."""

import pytest

from hack.harness.space import NEVER_SCHEDULED, script
from onelane.api import names
from onelane.api.objects import GroupObject
from onelane.groups.policy import effective_policy
from onelane.kube.kinds import GROUPS, LEASES
from tests.support.tables import cells, events_about, table
from tests.unit.cli.program import in_process

IDLE = {"main": script("true", podTemplate=NEVER_SCHEDULED)}
STRICT = {"limit": 3, "paused": True, "protected": True}


@pytest.fixture
def onelane(monkeypatch, capsys, space):
    return in_process(monkeypatch, capsys, "-n", space.namespace)


def policies(space):
    return cells(table(space, "concurrencygroups", "-o", "wide"), "LIMIT", "PAUSED", "PROTECTED", "STATE", "RULED-BY")


def wait_for_state(space, name, reason):
    space.wait(name, kind=GROUPS, conditions=lambda conditions: conditions[0]["reason"] == reason)


def test_a_paused_duplicate_pauses_nothing_until_the_first_is_deleted(operator, space, onelane):
    space.declare("prod")
    space.declare("again", group="prod", **STRICT)
    space.create("deploy", concurrency="prod", jobs=IDLE)
    space.wait("prod", kind=GROUPS, holder="deploy")
    warning = space.event("again", "Duplicate")
    assert warning["type"] == "Warning"
    assert "Without effect: limit: 3, protected: true, paused: true." in warning["message"]
    heading = list(table(space, "concurrencygroups")["again"])
    assert heading == ["NAME", "GROUP", "HOLDER", "WAITING", "LIMIT", "PAUSED", "AGE", "STATE"]
    assert policies(space) == {
        "prod": ("1", "", "", "InForce", ""),
        "again": ("1", "false", "false", "Duplicate", "prod"),
    }

    resumed = onelane("resume", "prod")
    assert "is not paused" in resumed.out
    assert "paused in this namespace" not in resumed.err
    assert "again says paused: true, but it is a duplicate" in resumed.err

    space.delete("prod", GROUPS)
    wait_for_state(space, "again", "Paused")
    assert policies(space) == {"again": ("3", "true", "true", "Paused", "")}
    assert onelane("resume", "prod").out.startswith("Resumed")


def test_a_pause_by_the_name_of_a_duplicate_goes_to_the_object_that_counts(operator, space, onelane):
    space.declare("prod", limit=2, protected=True)
    space.declare("again", group="prod")
    wait_for_state(space, "prod", "InForce")

    assert "its duplicate again takes over and the pause ends" in onelane("pause", "again", "--reason", "freeze").err

    space.wait("again", kind=GROUPS, paused=True)
    wait_for_state(space, "prod", "Paused")
    assert policies(space) == {
        "prod": ("2", "true", "true", "Paused", ""),
        "again": ("2", "true", "true", "Duplicate", "prod"),
    }
    assert onelane("resume", "again").out.startswith("Resumed")
    space.wait("again", kind=GROUPS, paused=False)


def test_a_pause_counts_though_the_operator_has_not_yet_chosen_between_two_declarations(space, onelane):
    def is_paused():
        return effective_policy([GroupObject.read(each) for each in space.groups()]).paused

    space.declare("prod")
    space.declare("again", group="prod")

    assert onelane("pause", "prod", "--reason", "freeze").code == 0
    assert is_paused()
    assert onelane("resume", "prod").code == 0
    assert not is_paused()


def test_under_two_patterns_every_object_shows_the_older(operator, space):
    space.declare("previews", pattern="preview-*", **STRICT)
    space.declare("again", pattern="preview-*")
    space.create("deploy", concurrency="preview-1", jobs=IDLE)
    space.wait(automatic := names.group_key("preview-1"), kind=GROUPS, waiting=1)
    wait_for_state(space, "again", "Duplicate")
    assert policies(space) == {
        "previews": ("3", "true", "true", "Paused", ""),
        "again": ("3", "true", "true", "Duplicate", "previews"),
        automatic: ("3", "true", "true", "Paused", "previews"),
    }

    space.delete("previews", GROUPS)
    space.wait(automatic, kind=GROUPS, holder="deploy")
    wait_for_state(space, "again", "InForce")
    assert policies(space) == {"again": ("1", "", "", "InForce", ""), automatic: ("1", "", "", "InForce", "again")}


def test_each_warning_comes_once_and_none_for_a_replaced_automatic_object(start_operator, space):
    operator = start_operator()
    space.create("deploy", concurrency="prod", jobs=IDLE)
    space.wait(automatic := names.group_key("prod"), kind=GROUPS, holder="deploy")
    space.declare("prod")
    space.wait_until_gone(automatic, GROUPS)
    space.declare("again", group="prod")
    space.event("again", "Duplicate")

    operator.kill()
    space.change_policy("again", paused=True)
    assert policies(space)["again"][1] == "false"
    start_operator()
    space.wait("again", kind=GROUPS, observedGeneration=2)
    damage = {"metadata": {"annotations": {names.LEDGER_ANNOTATION: "damaged"}}}
    space.api.patch(LEASES.path(space.namespace, names.LEASE_PREFIX + automatic), damage)

    # Events are posted in order, so any earlier one is there by now.
    space.event("prod", "UnreadableLease")
    warnings = events_about(space, type="Warning", **{"involvedObject.kind": "ConcurrencyGroup"})
    assert warnings == ["again", "prod"]
