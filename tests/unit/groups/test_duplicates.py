"""What an object shows when its spec is not the policy in force, and the Events that say so."""

from dataclasses import replace

import pytest

from onelane.api import names
from onelane.api.ledger import NO_LEDGER
from onelane.api.on_call import PauseNote
from onelane.client.pausing import paused_titles
from onelane.controller.group_events import group_events
from onelane.groups.group_status import status_of
from tests.unit.groups.test_patterns import GROUP, automatic
from tests.unit.groups.test_policy import declaration
from tests.unit.runs.story import START

STRICT = {"limit": 3, "paused": True, "protected": True}


def shown(group, *others, ledger=NO_LEDGER):
    return replace(group, status=status_of(group, [group, *others], ledger, START))


def stored_policy(group):
    return {key: value for key, value in group.status.to_json().items() if key in (*STRICT, "ruledBy")}


def events(group, *others, ledger=NO_LEDGER):
    return [(each.reason, each.warning) for each in group_events(shown(group, *others, ledger=ledger), group.status)]


def pair(first, second, key="group"):
    return declaration({key: GROUP, **first}, name="first"), declaration({key: GROUP, **second}, name="second", day=2)


def test_an_object_that_sets_its_own_policy_stores_no_copy_of_it():
    assert stored_policy(shown(declaration(STRICT))) == stored_policy(shown(automatic())) == {}


@pytest.mark.parametrize("key", ["group", "pattern"])
@pytest.mark.parametrize("ledger", [NO_LEDGER, None])
def test_a_duplicate_shows_the_policy_in_force(key, ledger):
    first, second = pair({}, STRICT, key)
    lax = {"limit": 1, "paused": False, "protected": False}
    assert stored_policy(shown(second, first, ledger=ledger)) == lax | {"ruledBy": "first"}
    first, second = pair(STRICT, {}, key)
    assert stored_policy(shown(second, first, ledger=ledger)) == STRICT | {"ruledBy": "first"}


@pytest.mark.parametrize("ledger", [NO_LEDGER, None])
def test_an_automatic_object_shows_the_policy_of_its_pattern(ledger):
    pattern = declaration({"pattern": "preview-*", **STRICT})
    assert stored_policy(shown(automatic(), pattern, ledger=ledger)) == STRICT | {"ruledBy": "policy"}


def test_a_pause_on_the_automatic_object_shows_on_every_declaration():
    first, second = pair({}, {})
    assert shown(first, second, automatic(paused=True)).status.paused
    assert shown(second, first, automatic(paused=True)).status.paused


def test_a_policy_that_cannot_be_read_shows_that_the_group_stands_still():
    assert stored_policy(shown(declaration({"limit": 3, "queue": "later"}))) == STRICT | {"limit": 1}


@pytest.mark.parametrize(
    ("first", "second", "settings"),
    [
        ({}, {"limit": 1, "paused": True}, "paused: true"),
        ({"limit": 2, "paused": True}, {"limit": 1, "paused": False}, "limit: 1, paused: false"),
        ({}, {"queue": "max", "maxQueuedDuration": "90m"}, "queue: max, maxQueuedDuration: 1h30m"),
        ({}, {"allowedWorkflows": ["ship"]}, "allowedWorkflows"),
    ],
)
def test_a_duplicate_names_its_settings_that_have_no_effect(first, second, settings):
    first, second = pair(first, second)
    assert f"Without effect: {settings}. " in shown(second, first).status.conditions[0].message


@pytest.mark.parametrize(
    ("objects", "ledger", "reason"),
    [
        (pair({}, {})[::-1], NO_LEDGER, "Duplicate"),
        ([declaration({"queue": "later"})], NO_LEDGER, "InvalidSpec"),
        ([automatic()], None, "UnreadableLease"),
        ([replace(automatic(), edited=True), declaration({"group": GROUP})], NO_LEDGER, "Duplicate"),
    ],
)
def test_an_object_that_stops_counting_gets_one_warning(objects, ledger, reason):
    group, *others = objects
    assert events(group, *others, ledger=ledger) == [(reason, True)]
    assert events(replace(shown(group, *others, ledger=ledger), generation=2), *others, ledger=ledger) == []


@pytest.mark.parametrize("ruler", [{"group": GROUP}, {"pattern": "*", "queue": "later"}])
def test_an_automatic_object_that_is_to_be_removed_gets_no_warning(ruler):
    assert events(automatic(), declaration(ruler)) == []


def test_the_pause_of_a_duplicate_is_neither_announced_nor_listed():
    note = {names.PAUSE_ANNOTATION: PauseNote(user="ops", paused=True, time=START).encode()}
    assert events(paused := automatic(note, paused=True)) == [("Paused", False)]
    first, second = pair({}, {"paused": True})
    assert events(replace(second, pause_note=paused.pause_note), first) == [("Duplicate", True)]
    assert (paused_titles([first, second]), paused_titles([second])) == ([], [GROUP])
