"""What a ConcurrencyGroup's policy does to real work."""

import pytest

from hack.harness.journal import one_after_another
from hack.harness.space import IMAGE, NEVER_SCHEDULED
from onelane.kube.kinds import GROUPS
from tests.support.samples import CANCELING

pytestmark = pytest.mark.usefixtures("operator")

CANCELING_PROD = CANCELING | {"group": "prod"}


def test_a_careless_lint_job_cannot_stop_a_protected_deploy(space, journal):
    space.declare("prod", protected=True)
    branch = {"group": "branch", "cancelInProgress": True}
    jobs = {"deploy": journal.job("deploy", hold=True, concurrency="prod"), "notes": journal.job("notes", hold=True)}
    space.create("ship", concurrency=branch, jobs=jobs)
    journal.wait_for("start deploy", "start notes")

    space.create("names-the-group", jobs={"lint": journal.job("lint-1", concurrency=CANCELING_PROD)})
    space.create("cancels-the-run", concurrency=branch, jobs={"lint": journal.job("lint-2")})
    assert space.finished("ship", "notes")["reason"] == "CanceledInProgress"
    space.wait_for_queue("names-the-group/lint")
    journal.release()

    assert space.endings("ship", "names-the-group", "cancels-the-run") == ["CanceledInProgress", *["Succeeded"] * 2]
    assert space.status("ship", "deploy")["phase"] == "Succeeded"
    assert "signal deploy" not in journal.lines
    assert journal.lines.index("end deploy") < min(map(journal.lines.index, ["start lint-1", "start lint-2"]))


@pytest.mark.parametrize("propagation", ["Background", "Foreground"])
def test_a_protected_holder_outlives_the_deletion_of_its_run(space, journal, submit, propagation):
    space.declare("prod", protected=True)
    submit("apply", "prod", hold=True)
    journal.wait_for("start apply")
    space.delete("apply", propagation=propagation)
    # The garbage collector has done all that it would once it has taken its own finalizer off.
    space.wait_for_finalizers("apply", "onelane.dev/wait-for-pods")
    submit("next", "prod")
    space.wait_for_queue("next")
    assert "deletionTimestamp" not in space.pods("apply")[0]["metadata"]
    journal.release()

    assert space.endings("next") == ["Succeeded"]
    assert journal.lines == one_after_another("apply", "next")
    space.wait_until_gone("apply")
    space.wait_for_no_pods("apply")


def test_the_cancel_annotation_stops_even_a_protected_holder(space, journal, submit):
    space.declare("prod", protected=True)
    submit("apply", "prod", hold=True)
    journal.wait_for("start apply")
    space.cancel("apply")

    assert space.endings("apply") == ["CanceledByUser"]
    assert journal.lines == ["start apply", "signal apply", "end apply"]


def test_the_queue_limit_ends_a_protected_holder_only_while_its_pod_has_no_node(space, journal):
    space.declare("prod", protected=True, limit=2)
    slow = journal.job("slow")
    # An init container keeps the step from starting until both limits have passed.
    command = ["sh", "-c", "until [ -e /journal/release-all ]; do sleep 0.2; done"]
    init = {"name": "wait", "image": IMAGE, "command": command, **slow["stepTemplate"]}
    slow["podTemplate"]["spec"]["initContainers"] = [init]
    space.create("slow", concurrency="prod", maxQueuedDuration="8s", jobs={"main": slow})
    space.wait("slow", "main", podName=bool, queueDeadline=None)
    space.create("no-node", concurrency="prod", maxQueuedDuration="8s", podTemplate=NEVER_SCHEDULED)

    assert space.endings("no-node") == ["QueueTimeout"]
    journal.release()
    assert space.endings("slow") == ["Succeeded"]


def test_raising_the_limit_admits_waiters_and_lowering_it_stops_nobody(space, journal, submit):
    space.declare("gpus", limit=2, queue="max")
    for name in "abcd":
        submit(name, {"group": "gpus", "cancelInProgress": True}, hold=True)
    journal.wait_for("start a", "start b")
    space.wait_for_queue("c", "d")

    space.change_policy("gpus", limit=3)
    journal.wait_for("start c")
    space.change_policy("gpus", limit=1)
    for name in "ab":
        journal.release(name)
    assert space.endings("a", "b") == ["Succeeded"] * 2
    space.wait("gpus", kind=GROUPS, holder="c", waiting=1)
    journal.release()

    assert space.endings("c", "d") == ["Succeeded"] * 2
    assert journal.lines[-3:] == ["end c", "start d", "end d"]


def test_a_paused_group_lets_its_holder_finish_and_starts_nobody(space, journal, submit):
    space.declare("prod")
    submit("holder", "prod", hold=True)
    journal.wait_for("start holder")
    space.change_policy("prod", paused=True)
    submit("waiter", CANCELING_PROD)
    space.wait("waiter", message=lambda text: "paused" in text)
    journal.release()

    assert space.endings("holder") == ["Succeeded"]
    space.wait("prod", kind=GROUPS, waiting=1, holders=None)
    assert space.jobs("waiter") == []
    space.change_policy("prod", paused=False)
    assert space.endings("waiter") == ["Succeeded"]
    assert journal.lines == one_after_another("holder", "waiter")
