"""Members with several groups, weights and priorities, with real pods."""

import itertools

import pytest

from hack.harness.journal import one_after_another
from onelane.api.names import group_key
from onelane.kube.kinds import GROUPS

pytestmark = pytest.mark.usefixtures("operator")


def in_line(*groups, **settings):
    return [{"group": group, "queue": "max", **settings} for group in groups]


def test_ten_runs_that_each_need_two_of_five_groups_finish_across_a_restart(space, journal, submit, operator):
    pairs = list(itertools.combinations("abcde", 2))
    for index, pair in enumerate(pairs):
        submit("".join(pair), in_line(*(reversed(pair) if index % 2 else pair)), hold=True)
    journal.wait_for("start ab")
    operator.kill()
    journal.release()
    operator.start()

    assert space.endings(*map("".join, pairs)) == ["Succeeded"] * 10
    assert [journal.most_at_once(lambda who, group=group: group in who) for group in "abcde"] == [1] * 5
    assert (space.status("ac")["group"], space.status("ac")["groups"]) == ("c", ["c", "a"])
    space.wait_for_no_leases()


def test_a_trainer_that_waits_for_its_model_takes_no_gpu_and_holds_up_nobody(space, journal, submit):
    space.declare("gpus", limit=4, queue="max")
    submit("bert-1", [*in_line("gpus", weight=2), *in_line("bert")], hold=True)
    journal.wait_for("start bert-1")
    submit("bert-2", [*in_line("gpus", weight=2), *in_line("bert")])
    submit("llama", [*in_line("gpus", weight=2), *in_line("llama")])

    assert space.endings("llama") == ["Succeeded"]
    assert "start bert-2" not in journal.lines
    journal.release()
    assert space.endings("bert-1", "bert-2") == ["Succeeded"] * 2


def test_a_migration_is_alone_and_later_backups_do_not_pass_it(space, journal, submit):
    space.declare("db", limit=100, queue="max")
    submit("backup-1", "db", hold=True)
    journal.wait_for("start backup-1")
    submit("migration", in_line("db", weight="all"))
    submit("backup-2", "db")
    space.wait_for_queue("migration", "backup-2")
    journal.release()

    assert space.endings("backup-1", "migration", "backup-2") == ["Succeeded"] * 3
    assert journal.lines == one_after_another("backup-1", "migration", "backup-2")


def test_priority_orders_the_waiters_and_stops_no_holder(space, journal, submit):
    submit("holder", "prod", hold=True)
    journal.wait_for("start holder")
    for name, priority in {"low": -1, "plain": 0, "urgent": "${{ 10 }}"}.items():
        submit(name, in_line("prod", priority=priority))
    space.wait_for_queue("urgent", "plain", "low")
    journal.release()

    assert space.endings("low") == ["Succeeded"]
    assert journal.lines == one_after_another("holder", "urgent", "plain", "low")


def test_a_member_that_one_group_refuses_displaces_nobody_in_another(space, journal, submit):
    space.declare("locked", allowedWorkflows=["other"])
    submit("holder", "prod", hold=True)
    journal.wait_for("start holder")
    submit("waiter", "prod")
    space.wait_for_queue("waiter")
    submit("refused", [{"group": "prod", "cancelInProgress": True}, "locked"])

    assert space.endings("refused") == ["WorkflowNotAllowed"]
    journal.release()
    assert space.endings("holder", "waiter") == ["Succeeded"] * 2


def test_a_pause_in_one_group_makes_a_waiter_give_back_the_other(space, journal, submit):
    space.declare("b", queue="max")
    submit("holder", "b", hold=True)
    journal.wait_for("start holder")
    submit("both", in_line("a", "b"))
    space.wait(group_key("a"), kind=GROUPS, holder="both")
    submit("only-a", in_line("a"))
    space.change_policy("b", paused=True)

    assert space.endings("only-a") == ["Succeeded"]
    journal.release()
    space.change_policy("b", paused=False)
    assert space.endings("both") == ["Succeeded"]
    assert space.status("both")["ticket"] == 1


def test_a_cycle_through_a_list_ends_the_member_that_has_not_started(space, journal, submit):
    jobs = {"first": journal.job("first", hold=True), "second": journal.job("second", needs="first", concurrency="a")}
    submit("holder", "a", hold=True)
    space.create("nested", concurrency="b", jobs=jobs)
    journal.wait_for("start holder", "start first")
    submit("both", in_line("a", "b"))
    journal.release("holder")
    assert space.endings("holder") == ["Succeeded"]
    journal.release("first")

    assert space.endings("both", "nested") == ["Deadlock", "Succeeded"]


def test_a_pause_stops_the_clocks_behind_the_holder_that_it_holds_up(space, journal):
    space.declare("b", paused=True)
    space.create("nested", concurrency="a", jobs={"main": journal.job("nested", concurrency="b")})
    space.wait_for_queue("nested/main")
    space.create("behind", concurrency="a", maxQueuedDuration="10m", jobs={"main": journal.job("behind")})

    status = space.wait("behind", pausedSince=bool)
    assert "queueDeadline" not in status
    assert "behind a holder that waits for a paused group" in status["message"]
    space.change_policy("b", paused=False)
    assert space.endings("nested", "behind") == ["Succeeded"] * 2
    assert space.status("behind")["pausedSeconds"] > 0


def test_a_pattern_gives_each_matching_group_its_own_limit(space, journal, submit):
    space.declare("previews", pattern="Preview-*", limit=2, queue="max")
    space.declare("preview-main", queue="max")
    for name in ("7-a", "7-b", "7-c", "8-a", "main-a", "main-b"):
        submit(f"r{name}", f"preview-{name[:-2]}", hold=True)
    journal.wait_for("start r7-a", "start r7-b", "start r8-a", "start rmain-a")

    space.wait("preview-main", kind=GROUPS, waiting=1)
    space.wait(group_key("preview-7"), kind=GROUPS, waiting=1, ruledBy="previews")
    row = space.kubectl("get", "cg", group_key("preview-7"), "--no-headers").stdout.split()
    assert row[1:6] == ["preview-7", "r7-a", "+1", "1", "2"]
    space.change_policy("previews", limit=3)
    journal.wait_for("start r7-c")
    assert "start rmain-b" not in journal.lines
    journal.release()


def test_legs_that_one_group_holds_back_keep_nobody_out_of_another(space, journal, submit):
    space.declare("model", queue="max", maxPending=1)
    space.declare("gpus", queue="max", maxPending=1, limit=8)
    leg = journal.job("leg", hold=True, concurrency=["model", "gpus"], strategy={"matrix": {"n": list(range(100))}})
    space.create("sweep", jobs={"leg": leg})
    journal.wait_for("start leg")
    submit("plain", "gpus")

    assert space.endings("plain") == ["Succeeded"]
    space.cancel("sweep")
