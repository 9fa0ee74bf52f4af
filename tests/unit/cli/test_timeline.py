"""The timeline's pauses, matrix values, namespaces and choice of members."""

from dataclasses import replace

import pytest

from onelane.api.on_call import PauseNote, Promotion
from onelane.cli.reports.picture import IN_ASCII, draw
from onelane.cli.reports.timeline_query import Query
from tests.unit.cli.test_reports import at, member, picture, run, stored
from tests.unit.cli.test_reports_of_every_kind import AS_GUEST, group, job, lock, ref

PAUSED = {"pausedSince": at(10), "pauseStartedAt": at(10)}
RESUMED = {"pauseStartedAt": at(10), "pauseEndedAt": at(20)}


def bar(line):
    return "".join(dict.fromkeys(char for char in line if char in "░═▒█✓⊘"))


def sweep(*legs):
    jobs = {f"train[{index}]": member(0, **leg) for index, leg in enumerate(legs)}
    return run("sweep", member(0, group=None, jobs=jobs))


def drawn(query, runs, groups=()):
    return [line.plain for line in draw(query.select(stored(runs), groups), at(40), 110)]


@pytest.mark.parametrize("kind", [lambda status: run("old", status), lock, job])
@pytest.mark.parametrize(
    ("status", "marks", "state"),
    [
        (member(0, **PAUSED), "░═", "waiting, paused"),
        (member(0, pausedSince=at(10)), "░═", "waiting, paused"),
        (member(0, 20, 25, 30, **RESUMED), "░═▒█✓", "succeeded"),
        (member(0, finished=20, reason="CanceledByUser", **RESUMED), "░═⊘", "canceled by a user"),
        (member(0, 5, pausedSince=at(10)), "░▒", "starting"),
    ],
)
def test_a_pause_is_marked_on_the_wait_alone(kind, status, marks, state):
    _, _, row, _, legend = picture([kind(status)], 40)

    assert (bar(row), row.rpartition("  ")[2]) == (marks, state)
    assert ("═ paused" in legend) == ("═" in marks)
    assert (row + legend).translate(IN_ASCII).isascii()


def test_a_short_pause_shows_in_a_long_wait_and_counts_as_waited():
    row = picture([run("old", member(0, **RESUMED))], 7200)[2]

    assert (row.count("═"), row.split()[-3:]) == (1, ["2h", "-", "waiting"])


def test_legs_show_their_values_and_only_a_real_pause():
    subject = sweep({"matrix": {"lr": 0.1}, "pausedSince": at(0)}, {"matrix": {"lr": "\x1b[2J"}, **PAUSED})

    first, second = picture([subject], 40)[2:4]

    assert (first.split()[:2], bar(first)) == (["sweep/train[0]", "lr=0.1"], "░")
    assert (second.split()[1], bar(second)) == ("lr=\\x1b[2J", "░═")
    rows = Query("ci").select(stored([subject]), []).to_json()["members"]
    assert [(row["paused"], row["pauseStartedAt"]) for row in rows] == [(False, None), (True, "2026-01-05T10:00:10Z")]
    assert rows[0]["matrix"] == {"lr": 0.1}


def test_long_values_get_a_line_of_their_own():
    lines = picture([sweep({"matrix": {"a": "x" * 30, "b": "y" * 30}}, {"matrix": {"a": 1}})], 40)

    assert [lines[3], lines[5]] == [f"    a={'x' * 30}, b={'y' * 30}", "    a=1"]
    assert max(map(len, lines)) <= 80


def test_a_guest_is_paused_as_far_as_its_group_shows():
    lane = group([], [ref("theirs", namespace="team")], paused=True)
    noted = replace(lane, pause_note=PauseNote(paused=True, time=at(20)))
    let_through = replace(noted, promotions={"theirs": Promotion(run="theirs", order=1, time=at(0), throughPause=True)})

    by_hand, by_command, promoted = (drawn(Query("ci"), [], [each])[2] for each in (lane, noted, let_through))

    assert by_hand.endswith("waiting, paused")
    assert by_hand.count("═") == 1 < by_command.count("═")
    assert (bar(promoted), promoted.split()[-1]) == ("░", "waiting")


def test_among_all_namespaces_a_guest_is_drawn_once_and_one_without_a_run_too():
    lane = group([ref("gone", namespace="left")], [ref("same", namespace="ci")], home="shared")
    runs = [run("same", member(0, **AS_GUEST)), replace(run("same", member(1)), namespace="shared")]

    lines = drawn(Query(None), runs, [lane])

    titles = [line.strip().partition("  ")[0] for line in lines[1:-2]]
    assert titles == ["deploy (namespace shared)", "same (ci)", "gone (left)", "same"]


def test_an_objects_name_is_looked_up_in_each_namespace():
    lanes = [group([]), replace(group([], home="b"), title="other")]
    runs = [run("one", member(0))]
    runs += [replace(run(name, member(1, group=name)), namespace="b") for name in ("other", "deploy")]

    assert [row.run for row in Query(None, "lane").select(stored(runs), lanes).rows] == ["one", "other"]


def test_since_keeps_who_had_not_ended_and_last_counts_among_them():
    runs = [run(f"ended-{end}", member(0, 0, 0, end)) for end in (5, 20, 30)] + [run("waits", member(1))]

    recent, latest = (Query("ci", last=last, since=at(10)).select(stored(runs), []) for last in (0, 1))

    assert ([row.run for row in recent.rows], recent.omitted) == (["ended-20", "ended-30", "waits"], 0)
    assert ([row.run for row in latest.rows], latest.omitted) == (["ended-30", "waits"], 1)


@pytest.mark.parametrize("name", ["DEPLOY", "lane", "prod-*", "prod-eu", "joined", "not-yet", "listed"])
def test_a_group_is_known_by_an_object_a_pattern_a_status_or_a_spec(name):
    groups = [group([]), group([], group=None, pattern="prod-*")]
    runs = [run("a", member(0, group="joined")), run("b", {}, concurrency=["not-yet", {"group": "listed"}])]

    assert Query("ci", name).unknown_group(stored(runs), groups) is None
    assert Query("ci", "joind").unknown_group(stored(runs), groups).endswith("'joind'; did you mean 'joined'?")
