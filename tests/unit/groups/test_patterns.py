"""Which of several objects rules a group, and what each shows."""

from dataclasses import replace

import pytest

from onelane.api import names
from onelane.api.ledger import NO_LEDGER
from onelane.api.objects import GroupName, GroupObject
from onelane.api.on_call import PauseNote
from onelane.groups.group_status import removal_time, status_of
from onelane.groups.policy import UNREADABLE_POLICY, effective_object, effective_policy
from tests.unit.groups.test_policy import declaration
from tests.unit.runs.story import START

GROUP = "Preview-7"
PREVIEWS = declaration({"pattern": "preview-*", "limit": 3}, name="previews", day=3)


def automatic(annotations=None, status=None, **spec):
    metadata = {"name": names.group_key(GROUP), "namespace": "ci", "uid": "auto", "resourceVersion": 1, "generation": 1}
    metadata |= {"creationTimestamp": "2030-01-01T00:00:00Z", "labels": {names.AUTOMATIC_LABEL: "true"}}
    body = {"metadata": metadata | {"annotations": annotations}, "spec": {"group": GROUP, **spec}, "status": status}
    return GroupObject.read(body)


@pytest.mark.parametrize(
    ("pattern", "group", "matches"),
    [
        ("PREVIEW-*", " preview-a/b\nc", True),
        ("*-prod", "eu-prod-2", False),
        ("a*b*c", "abc", True),
        ("straße-*", "STRASSE-1", True),
        ("pr-?", "pr-1", False),
        ("pr-[12]*", "pr-1", False),
        ("pr-[12]*", "pr-[12]", True),
        ("*a" * 200 + "b", "a" * 1000, False),
    ],
)
def test_the_star_is_the_only_wildcard(pattern, group, matches):
    assert declaration({"pattern": pattern}).covers(GroupName("ci", group)) is matches
    assert not declaration({"pattern": pattern}).covers(GroupName("other", group))


def test_a_name_wins_over_a_pattern_and_a_longer_pattern_over_a_shorter():
    ranked = [declaration({"group": GROUP}, day=4), PREVIEWS, declaration({"pattern": "*"}, name="all"), automatic()]
    assert [effective_object(ranked[index:][::-1]) for index in range(4)] == ranked


def test_an_edit_does_not_change_which_of_two_patterns_of_one_second_counts():
    rivals = [declaration({"pattern": text}, name=text) for text in ("preview-*", "*review-7")]
    winner = effective_object(rivals)
    assert effective_object([replace(each, version=9) if each is winner else each for each in rivals]).uid == winner.uid


def test_a_star_in_a_name_is_literal_and_points_to_pattern():
    literal = declaration({"group": "preview-*"})
    assert not literal.covers(GroupName("ci", GROUP))
    assert literal.group != PREVIEWS.group
    assert "use pattern" in status_of(literal, [literal], NO_LEDGER, START).conditions[0].message


@pytest.mark.parametrize("other", [{"group": "a"}, {"allowedNamespaces": ["team"]}])
def test_a_pattern_with_a_name_or_with_guests_never_fails_open(other):
    assert effective_policy([declaration({"pattern": "a*", **other})]) is UNREADABLE_POLICY


@pytest.mark.parametrize("ruler", [PREVIEWS, declaration({"group": GROUP, "limit": 3}, day=3)])
def test_a_pause_on_the_automatic_object_leaves_the_policy_in_force(ruler):
    objects = [paused := automatic(paused=True), ruler]
    assert effective_policy(objects) == ruler.policy.model_copy(update={"paused": True})
    status = status_of(paused, objects, NO_LEDGER, START)
    assert (status.conditions[0].reason, status.ruled_by, status.limit) == ("Paused", ruler.name, 3)
    assert removal_time(paused, status) is None


def test_the_automatic_object_shows_the_members_under_a_pattern_and_goes_when_idle():
    status = status_of(automatic(), [automatic(), PREVIEWS], NO_LEDGER, START)
    assert (status.waiting, status.conditions[0].reason) == (0, "InForce")
    assert removal_time(automatic(), status) > START


def test_a_later_pause_by_hand_is_not_blamed_on_whoever_paused_before():
    note = {names.PAUSE_ANNOTATION: PauseNote(user="ops", reason="freeze", paused=True, time=START).encode()}
    status, messages = None, []
    for paused in (True, False, True):
        group = automatic(note, status and status.to_json(), paused=paused)
        status = status_of(group, [group], NO_LEDGER, START)
        messages.append(status.conditions[0].message)
    assert messages == ["Paused by ops: freeze. Nobody starts.", "Its policy is in force.", "Nobody starts."]


@pytest.mark.parametrize("text", ["", "yes", "[]", '{"run": "a", "order": 0}', '{"paused": true, "time": "noon"}'])
def test_an_annotation_that_cannot_be_read_counts_as_absent(text):
    group = automatic({names.PAUSE_ANNOTATION: text, f"{names.PROMOTE_ANNOTATION}.uid": text})
    assert group == replace(automatic(), promotions={})
