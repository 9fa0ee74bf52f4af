"""The commands for whoever is on call, on real pods."""

import pytest

from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.journal import one_after_another
from hack.harness.space import NEVER_SCHEDULED, script
from onelane.api.names import group_key
from onelane.kube.kinds import GROUPS
from tests.unit.cli.program import in_process

pytestmark = pytest.mark.usefixtures("operator")


@pytest.fixture
def onelane(monkeypatch, capsys, space, tmp_path):
    """As alice, who has the role onelane-edit beside a submitter's."""
    roles = ("ClusterRole", "onelane-edit"), ("ClusterRole", "onelane-submitter")
    grant(space, "Role", "alice", shipped_rules(*roles))
    return in_process(monkeypatch, capsys, "--kubeconfig", kubeconfig_of(space, "alice", tmp_path))


def paused_column(space, name):
    heading, row = space.kubectl("get", "concurrencygroups", name).stdout.splitlines()
    return row[heading.index("PAUSED") : heading.index("AGE")].strip()


def test_a_freeze_a_hotfix_and_a_resume_from_the_commands_alone(space, journal, submit, onelane):
    alice, group = f"system:serviceaccount:{space.namespace}:alice", group_key("prod-eu")
    space.declare("production", pattern="prod-*", queue="max")
    submit("holder", "prod-eu", hold=True)
    journal.wait_for("start holder")
    submit("feature", "prod-eu")
    space.wait_for_queue("feature")

    paused = onelane("pause", "prod-eu", "--reason", "release freeze")
    assert paused.out == "Paused the group 'prod-eu'. holder may finish, and nobody starts; 1 waiting.\n"
    assert space.event(group, "Paused")["message"] == f"Paused by {alice}: release freeze."
    status = space.status(group, kind=GROUPS)
    assert (status["lastChange"]["user"], status["lastChange"]["reason"]) == (alice, "release freeze")
    assert (status["ruledBy"], paused_column(space, group)) == ("production", "true")

    submit("hotfix", "prod-eu")
    assert f"is paused by {alice}: release freeze" in onelane("promote", "hotfix").err
    promoted = onelane("promote", "hotfix", "--through-pause", "--reason", "checkout is down")
    space.wait_for_queue("hotfix", "feature")
    assert "1 older run will now follow it: feature." in promoted.out
    space.wait(group, kind=GROUPS, promotions=lambda each: each[0].get("reason") == "checkout is down")
    journal.release()
    assert onelane("wait", "holder", "hotfix").out == "2 runs: 2 succeeded.\n"
    promotion = space.status("hotfix")["promotion"]
    assert (promotion["user"], promotion["reason"], promotion["throughPause"]) == (alice, "checkout is down", True)
    assert alice in space.event("hotfix", "Promoted")["message"]

    space.wait(group, kind=GROUPS, holder=None, waiting=1)
    assert onelane("wait", "feature", "--timeout", "100ms").code == 4
    assert (journal.started, paused_column(space, group)) == (["holder", "hotfix"], "true")

    assert onelane("resume", "prod-eu").out == "Resumed the group 'prod-eu'; 1 waiting.\n"
    assert onelane("wait", "feature").code == 0
    assert journal.lines == one_after_another("holder", "hotfix", "feature")
    assert space.event(group, "Resumed")["message"] == f"Resumed by {alice}."
    assert paused_column(space, group) == "false"
    assert list(space.get(group, GROUPS)["metadata"]["annotations"]) == ["onelane.dev/pause"]


def test_a_sweep_is_canceled_and_awaited_by_its_label(space, onelane):
    sweep, idle = {"labels": {"sweep": "a"}}, {"main": script("true", podTemplate=NEVER_SCHEDULED)}
    for name, metadata in {"first": sweep, "second": sweep, "other": None}.items():
        space.create(name, metadata, concurrency={"group": "gpu", "queue": "max"}, jobs=idle)
    space.wait_for_queue("second", "other")

    canceled = onelane("cancel", "-l", "sweep=a", "--reason", "wrong data")
    waited = onelane("wait", "-l", "sweep=a")

    assert [line.split()[1].rstrip(":.") for line in canceled.out.splitlines()] == ["second", "first"]
    assert (waited.code, waited.out) == (3, "2 runs: 2 canceled.\n")
    told = f"Canceled by system:serviceaccount:{space.namespace}:alice: wrong data."
    assert told in space.status("first")["message"]
    assert told in space.event("second", "CanceledByUser")["message"]
    space.wait("other", grantedAt=bool, stop=None)

    space.create("invalid", sweep, concurrency="${{ '' }}")
    assert onelane("wait", "-l", "sweep=a").code == 1
