"""pause, resume, promote, cancel and wait against a real API server, with no operator."""

import asyncio

import pytest

from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from onelane.api.names import group_key
from onelane.api.objects import GroupObject, Run
from onelane.api.on_call import Note
from onelane.client.find_groups import find_group
from onelane.client.group_edits import edit_group, write_home
from onelane.kube.connection import Connection
from onelane.kube.kinds import GROUPS, RUNS
from onelane.kube.namespace import Namespace
from tests.support.samples import TRAIN
from tests.unit.cli.program import in_process

NOW = "2030-01-01T00:00:00Z"


@pytest.fixture
def onelane(monkeypatch, capsys, space):
    return in_process(monkeypatch, capsys, "-n", space.namespace)


def group(space, name):
    return GroupObject.read(space.get(name, GROUPS))


def waiter(space, name):
    uid = space.create(name, concurrency="prod")["metadata"]["uid"]
    status = {"phase": "Queued", "group": "prod", "queuedAt": NOW}
    space.api.patch(RUNS.path(space.namespace, name, "status"), {"status": status})
    return uid


def connected(space, work):
    async def run():
        async with Connection.open(str(space.cluster.kubeconfig), None) as connection:
            return await work(Namespace(connection, space.namespace))

    return asyncio.run(asyncio.wait_for(run(), 120))


def test_a_pause_keeps_the_policy_and_a_typo_is_pointed_out(onelane, space):
    space.declare("policy", group="Production", limit=3)

    assert onelane("pause", "production", "--reason", "freeze").err == ""
    typo = onelane("pause", "prodution", "--reason", "freeze")

    declared, made = group(space, "policy"), group(space, group_key("prodution"))
    assert (declared.policy.paused, declared.policy.limit, declared.last_change.reason) == (True, 3, "freeze")
    assert "NOT IN USE" in typo.out
    assert "did you mean 'Production'?" in typo.err
    assert (made.policy.paused, made.automatic, made.edited) == (True, True, False)
    assert onelane("resume", "prodution").code == 0
    made = group(space, made.name)
    assert (made.policy.paused, made.automatic, made.edited) == (False, True, False)
    assert (result := onelane("resume", "prd")).code == 2
    assert "paused there: 'Production'" in result.err


def test_resume_clears_every_pause_by_name_but_not_that_of_a_pattern(onelane, space):
    onelane("pause", "prod", "--reason", "before it was declared")
    space.declare("prod", paused=True)
    space.declare("all", pattern="pr*")

    assert "does not pause 'prod'" in onelane("pause", "pr*", "--reason", "upgrade").err
    assert onelane("resume", "prod").code == 0
    refused = onelane("resume", "preview")

    assert (refused.code, refused.out) == (2, "")
    assert "its pattern 'pr*' is paused by" in refused.err
    assert [each["metadata"]["name"] for each in space.groups() if each["spec"].get("paused")] == ["all"]
    assert onelane("resume", "all").out == "Resumed the pattern 'pr*'.\n"


@pytest.mark.parametrize("paused", ["prod", "pr*"])
def test_a_promotion_passes_only_the_pause_that_it_was_made_in(onelane, space, paused):
    space.declare("all", pattern="pr*")
    first, second = waiter(space, "first"), waiter(space, "second")
    onelane("pause", paused, "--reason", "freeze")

    def promotions():
        return {
            uid: (each.order, each.through_pause) for uid, each in group(space, group_key("prod")).promotions.items()
        }

    onelane("promote", "first", "--through-pause")
    onelane("promote", "second", "--through-pause")
    assert promotions() == {first: (1, True), second: (2, True)}
    space.delete("first")
    onelane("pause", paused, "--reason", "nothing at all now")
    assert promotions() == {second: (2, False)}
    onelane("promote", "second", "--through-pause")
    onelane("resume", paused)
    assert promotions() == {second: (3, False)}


def test_a_write_that_loses_to_another_is_made_again(space):
    space.declare("prod")
    seen = []

    async def pause(namespace):
        async def write(current):
            seen.append(current.home.policy.limit)
            space.change_policy("prod", limit=2)
            await write_home(namespace, current, {}, paused=True)

        await edit_group(namespace, find_group(await namespace.groups(), space.namespace, "prod"), write)

    connected(space, pause)
    assert (seen, group(space, "prod").policy.paused) == ([1, 2], True)


def test_a_submitter_may_neither_pause_nor_resume_nor_promote(onelane, space, tmp_path):
    grant(space, "Role", "submitter", shipped_rules(("ClusterRole", "onelane-submitter")))
    submitter = kubeconfig_of(space, "submitter", tmp_path)
    space.declare("prod", paused=True)
    waiter(space, "run")

    for args in [("pause", "new", "--reason", "x"), ("resume", "prod"), ("promote", "run")]:
        result = onelane(*args, "--kubeconfig", submitter)
        assert (result.code, result.out) == (2, "")
        assert f"takes the right to edit ConcurrencyGroups in the namespace {space.namespace}" in result.err


def test_a_guest_is_promoted_and_abandoned_where_its_group_lives(onelane, space):
    space.declare("policy", group="db", allowedNamespaces=["team-a"])
    holder, queued = ({"run": name, "uid": name, "namespace": "team-a", "since": NOW} for name in ("old", "new"))
    status = {"holders": [holder | {"several": True}], "queue": [queued]}
    space.api.patch(GROUPS.path(space.namespace, "policy", "status"), {"status": status})

    assert onelane("promote", "new", "--group", "db", "--from", "team-a").code == 0
    assert onelane("cancel", "old", "--abandon", "--group", "db", "--reason", "team is gone").code == 0

    assert (list(group(space, "policy").promotions), group(space, "policy").abandoned) == (["new"], ("old",))
    assert space.get("policy", GROUPS)["metadata"]["annotations"]["onelane.dev/cancel-reason.old"] == "team is gone"


def test_one_bad_run_stops_no_other_cancel_and_nobody_inherits_a_reason(onelane, space):
    space.create("a")
    space.create("b")

    def note(name, job=None):
        return Run.read(space.get(name)).cancel_notes[job]

    result = onelane("cancel", "a", "typo", "b", "--reason", "wrong data")
    assert (result.code, result.out, result.err.count("\n")) == (2, "Canceling a.\nCanceling b.\n", 1)
    onelane("cancel", "a", "--force")
    onelane("cancel", "b", "--force", "--as", "bob", "--as-group", "system:masters")
    onelane("cancel", "a", "--job", "main", "--reason", "slow")

    assert (note("a").reason, note("a", "main").reason, note("b")) == ("wrong data", "slow", Note(user="bob"))


def test_a_bad_selector_cancels_nothing_and_two_narrow_each_other(onelane, space):
    space.create("a", {"labels": {"sweep": "1", "team": "x"}})
    space.create("b", {"labels": {"sweep": "2", "team": "x"}})

    assert [onelane("cancel", "-l", selector).code for selector in ("", " ", ",", "a b", "sweep=")] == [2] * 5
    assert onelane("cancel", "-l", "sweep=1", "-l", "team=x").out == "Canceling a.\n"
    assert Run.read(space.get("b")).cancel is None


def test_a_timeout_exits_4_and_leaves_the_runs_alone(onelane, space):
    limit = ("--timeout", "10ms")
    assert onelane("submit", *TRAIN, "--name", "a", "--wait", *limit).code == 4
    assert onelane("rerun", "a", "--name", "b", "--wait", *limit).code == 4
    result = onelane("wait", "a", "b", "a", *limit)

    assert (result.code, result.out) == (4, "2 runs: 2 not ended.\n")
    assert [Run.read(each).cancel for each in space.runs()] == [None, None]


def test_one_watch_follows_several_runs_to_their_deletion(space):
    starts = [space.create(name) for name in ("a", "b")]
    space.create("other")
    for name in ("other", "b", "a"):
        space.delete(name)

    async def follow(namespace):
        return [(body["metadata"]["name"], is_gone) async for body, is_gone in namespace.follow_each(starts)]

    assert connected(space, follow) == [("b", True), ("a", True)]
