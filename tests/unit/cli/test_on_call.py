"""What the commands for whoever is on call decide without a cluster."""

from datetime import UTC, datetime

import pytest

from onelane.api.group import MemberRef
from onelane.api.names import AUTOMATIC_LABEL, group_key
from onelane.api.objects import GroupName, GroupObject, Key, Run
from onelane.cli.on_call_words import pause_notes
from onelane.client.errors import InvalidRequest
from onelane.client.find_groups import find_group, near_names
from onelane.client.promoting import Waiter, choose_group, older_waiters

NOW = "2030-01-01T00:00:00Z"
CLAIM = {"queue": "max", "cancelInProgress": False}


def body(name, labels=None, **parts):
    identity = {"name": name, "namespace": "ci", "uid": name, "resourceVersion": 1, "generation": 1}
    return {"metadata": identity | {"creationTimestamp": NOW, "labels": labels}, **parts}


OBJECTS = [
    GroupObject.read(body("policy", spec={"group": "Production"})),
    GroupObject.read(body("preview", spec={"pattern": "preview-*"})),
    GroupObject.read(body("db", spec={"group": "database"})),
    *(
        GroupObject.read(body(group_key(title), {AUTOMATIC_LABEL: "true"}, spec={"group": title}))
        for title in ("preview-1", "db")
    ),
]


@pytest.mark.parametrize(
    ("text", "meant", "home"),
    [
        ("production", "the group 'Production'", "policy"),
        ("policy", "the group 'Production'", "policy"),
        ("db", "the group 'db'", group_key("db")),
        ("preview-1", "the group 'preview-1'", group_key("preview-1")),
        ("preview-2", "the group 'preview-2'", None),
        ("Preview-*", "the pattern 'preview-*'", "preview"),
        ("preview", "the pattern 'preview-*'", "preview"),
    ],
)
def test_a_groups_own_name_goes_before_that_of_an_object(text, meant, home):
    group = find_group(OBJECTS, "ci", text)
    assert (str(group), group.home and group.home.name) == (meant, home)


def test_near_names_are_typos_and_short_forms():
    known = ["Production", "staging", "prod"]
    assert (near_names("prod", known), near_names("stagign", known)) == (["Production"], ["staging"])


@pytest.mark.parametrize(("text", "hint"), [("cache", "pass -n shared"), ("test-*", "* is an ordinary character")])
def test_a_pause_that_stops_nothing_says_what_may_be_meant(text, hint):
    (note,) = pause_notes(find_group(OBJECTS, "ci", text), OBJECTS, [GroupName("shared", "cache")])
    assert hint in note


def test_a_name_that_runs_have_used_is_not_taken_for_a_typo():
    group = find_group(OBJECTS, "ci", "preview-2")
    assert [len(list(pause_notes(group, OBJECTS, named))) for named in ([], [group.name])] == [1, 0]


def waiting_for(*groups):
    claims = [CLAIM | {"namespace": group.rpartition("/")[0] or None} for group in groups]
    titles = [group.rpartition("/")[2] for group in groups]
    return {"phase": "Queued", "queuedAt": NOW, "group": titles[0], "groups": titles, "claims": claims}


HOLDING = waiting_for("a") | {"phase": "Running", "grantedAt": NOW, "startedAt": NOW}


@pytest.mark.parametrize(
    ("status", "title", "home", "chosen"),
    [
        (waiting_for("shared/db"), None, None, ("shared", "db")),
        (waiting_for("a", "b"), "B", None, ("ci", "b")),
        (waiting_for("db", "shared/db"), "db", "shared", ("shared", "db")),
        (HOLDING | {"jobs": {"x[0]": waiting_for("b"), "x[1]": waiting_for("b")}}, None, None, ("ci", "b")),
    ],
)
def test_the_group_of_a_promotion(status, title, home, chosen):
    assert choose_group(Run.read(body("run", status=status)), title, home) == chosen


@pytest.mark.parametrize(
    ("status", "title", "complaint"),
    [
        ({}, None, "has not seen run"),
        (HOLDING, None, "waits for no group: running"),
        ({"phase": "Succeeded"}, None, "has already ended"),
        (waiting_for("a", "b"), None, "'a', 'b'; name one with --group$"),
        (HOLDING | {"jobs": {"x": waiting_for("b"), "y": waiting_for("c")}}, "a", "waits only for 'b', 'c'"),
        (waiting_for("db", "shared/db"), "db", "name one with --group-namespace"),
    ],
)
def test_what_cannot_be_promoted(status, title, complaint):
    with pytest.raises(InvalidRequest, match=complaint):
        choose_group(Run.read(body("run", status=status)), title, None)


def test_older_waiters_are_named_once_wherever_they_stand():
    places = [("urgent", 9), ("old", 1), ("old", 1), ("twin", 5), ("me", 5), ("later", 5), ("low", 0)]
    queue = [MemberRef(run=run, since=datetime.fromtimestamp(since, UTC)) for run, since in places]
    waiter = Waiter(Key("ci", "me"), "uid", GroupName("ci", "prod"))
    assert [run.name for run in older_waiters(queue, waiter)] == ["old", "twin", "low"]


@pytest.mark.parametrize("reason", [{"promoted": True}, {"priority": 1}])
def test_a_waiter_that_was_moved_up_still_names_those_of_its_own_second(reason):
    at = [datetime.fromtimestamp(second, UTC) for second in (5, 6)]
    queue = [
        MemberRef(run="me", since=at[0], **reason),
        MemberRef(run="twin", since=at[0]),
        MemberRef(run="later", since=at[1]),
    ]
    waiter = Waiter(Key("ci", "me"), "uid", GroupName("ci", "prod"))
    assert [run.name for run in older_waiters(queue, waiter)] == ["twin"]


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["pause", " ", "--reason", "x"], "GROUP: the group's name is empty"),
        (["pause", "prod", "--reason", " "], "--reason is empty"),
        (["resume", "prod", "--reason", "x" * 301], "--reason: it has 301 characters"),
        (["promote", "run", "--from", "team-a"], "--from needs --group"),
        (["cancel"], "name at least one RUN"),
        (["cancel", "run", "-l", "a=b"], "not both"),
        (["cancel", "-l", "a=b", "--abandon", "--group", "db"], "does not go with -l"),
        (["wait", "-l", ""], "the selector is empty"),
        (["wait", "run", "--timeout", "soon"], "not a duration"),
        (["rerun", "run", "--timeout", "1m"], "needs --wait"),
    ],
)
def test_bad_input_is_refused_before_any_cluster_is_asked(onelane, args, complaint):
    result = onelane(*args)
    assert result.code == 2
    assert complaint in result.err
