"""A timeline that parses only some runs must be the one that parsing all would give."""

import random
from pathlib import Path

import pytest
import yaml

from onelane.api.objects import groups_of
from onelane.cli.reports.timeline import group_key_for, timeline_of
from onelane.cli.reports.timeline_excerpt import excerpt_of
from onelane.cli.reports.timeline_query import Query
from onelane.client.stored_runs import StoredRun
from tests.unit.cli.test_reports import at, member, run, stored
from tests.unit.cli.test_reports_of_every_kind import AS_GUEST, group, ref

TITLES = ["deploy", "DEPLOY", "prod-eu", "prod-us"]
CLAIM = {"queue": "max", "cancelInProgress": False}
GROUPS = [group([]), group([], group=None, pattern="prod-*")]


def any_member(chance, **more):
    # So few moments make ties.
    joined = chance.randrange(5)
    times = chance.choice([[joined], *[[joined, joined, joined, joined + chance.randrange(8)]] * 5])
    titles = chance.sample(TITLES[1:], 2)
    several = {"group": titles[0], "groups": titles, "claims": [CLAIM, CLAIM | {"namespace": "shared"}]}
    asks = chance.choice([{"group": None}, several, *({"group": title} for title in TITLES)])
    return member(*times, **asks, **more) | chance.choice([{}, {}, {}, {"queuedAt": None}, {"finishedAt": None}])


def any_run(chance, name):
    jobs = {f"job-{number}": any_member(chance) for number in range(chance.randrange(3))}
    return run(name, {key: value for key, value in any_member(chance, jobs=jobs).items() if value})


@pytest.mark.parametrize("name", [None, "deploy", "lane", "prod-*", "prod-eu"])
def test_the_timeline_is_that_of_all_runs(name):
    chance = random.Random(name or "")
    for _ in range(40):
        runs = [any_run(chance, f"run-{number}") for number in range(12)]
        last, since = chance.choice([0, 1, 3, 40]), chance.choice([None, at(6)])
        key = name and group_key_for(name, GROUPS, stored(runs))

        excerpted = Query("ci", name, last, since).select(stored(runs), GROUPS)

        assert excerpted.to_json() == timeline_of(runs, key, last, GROUPS, since=since).to_json()


def test_only_the_runs_that_are_drawn_are_parsed():
    runs = [run(f"ended-{end}", member(0, 0, 0, end)) for end in (30, 5, 20, 10)] + [run("waits", member(1))]

    needed, omitted = excerpt_of(stored(runs), [], None, 2, None)

    assert ([each.name for each in needed], omitted) == (["ended-30", "ended-20", "waits"], 2)


def test_a_guest_that_has_ended_is_not_drawn_as_holding_while_its_group_still_lists_it():
    lane = group([ref("early", namespace="ci")], home="shared")
    runs = [run(name, member(0, 0, 0, end, **AS_GUEST)) for name, end in [("early", 5), ("late", 10)]]

    assert [row.run for row in Query(None, last=1).select(stored(runs), [lane]).rows] == ["late"]


def test_what_releases_have_stored_reads_the_same_unparsed():
    def runs_in(value):
        if isinstance(value, dict) and value.get("kind") == "WorkflowRun" and "metadata" in value:
            yield StoredRun(value)
        elif isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from runs_in(each)

    files = (Path(__file__).parents[1] / "stored").glob("format-1*.yaml")
    runs = [each for file in files for each in runs_in(list(yaml.load_all(file.read_text(), yaml.CSafeLoader)))]

    assert any(each.is_final for each in runs)
    for each in runs:
        members = [member for member in each.parsed.status.members.values() if member.asks]
        assert each.members == [
            (groups_of(each.key.namespace, member), bool(member.queued_at), member.finished_at) for member in members
        ]
