"""The commands for whoever is on call, on real pods."""

import pytest

from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.space import NEVER_SCHEDULED, script
from onelane.api.names import group_key
from onelane.api.objects import GroupObject
from onelane.kube.kinds import GROUPS
from tests.support.samples import EXAMPLES
from tests.unit.cli.program import in_process

pytestmark = pytest.mark.usefixtures("operator")
FREEZE = EXAMPLES / "release-freeze"
IDLE = {"main": script("true", podTemplate=NEVER_SCHEDULED)}


@pytest.fixture
def onelane(monkeypatch, capsys, space, tmp_path):
    """As alice, who has the role onelane-edit beside a submitter's."""
    roles = ("ClusterRole", "onelane-edit"), ("ClusterRole", "onelane-submitter")
    grant(space, "Role", "alice", shipped_rules(*roles))
    return in_process(monkeypatch, capsys, "--kubeconfig", kubeconfig_of(space, "alice", tmp_path))


def paused_column(space, name):
    heading, row = space.kubectl("get", "concurrencygroups", name).stdout.splitlines()
    return row[heading.index("PAUSED") : heading.index("AGE")].strip()


def test_a_freeze_a_hotfix_and_a_resume_from_the_commands_alone(space, onelane):
    alice = f"system:serviceaccount:{space.namespace}:alice"
    space.kubectl("apply", "-f", FREEZE / "group.yaml")

    assert onelane("pause", "storefront", "--reason", "holiday freeze").code == 0
    assert space.event("storefront", "Paused")["message"] == f"Paused by {alice}: holiday freeze."
    change = space.status("storefront", kind=GROUPS)["lastChange"]
    assert (change["user"], change["reason"], paused_column(space, "storefront")) == (alice, "holiday freeze", "true")

    onelane("submit", FREEZE / "release.yaml", "--name", "feature")
    space.wait_for_queue("feature")
    hotfix = onelane("submit", FREEZE / "release.yaml", "-i", "version=1.9.1", "--name", "hotfix", "-o", "name").out
    assert f"is paused by {alice}: holiday freeze" in onelane("promote", hotfix.strip()).err
    promoted = onelane("promote", "hotfix", "--through-pause", "--reason", "checkout is down")
    assert "1 older run will now follow it: feature." in promoted.out
    assert onelane("wait", "hotfix").out == "1 run: 1 succeeded.\n"
    promotion = space.status("hotfix")["promotion"]
    assert (promotion["user"], promotion["reason"], promotion["throughPause"]) == (alice, "checkout is down", True)
    assert alice in space.event("hotfix", "Promoted")["message"]

    space.wait("storefront", kind=GROUPS, holder=None, waiting=1)
    assert onelane("wait", "feature", "--timeout", "100ms").code == 4
    assert (space.pods("feature"), paused_column(space, "storefront")) == ([], "true")

    assert onelane("resume", "storefront").out == "Resumed the group 'storefront'; 1 waiting.\n"
    assert onelane("wait", "feature", "hotfix").code == 0
    assert [space.logs(run, "deploy").strip() for run in ("hotfix", "feature")] == ["releasing 1.9.1", "releasing 2.0"]
    assert space.event("storefront", "Resumed")["message"] == f"Resumed by {alice}."
    assert paused_column(space, "storefront") == "false"
    assert not GroupObject.read(space.get("storefront", GROUPS)).promotions


def test_a_pause_under_a_pattern_keeps_its_policy_and_spares_its_other_groups(space, onelane):
    space.declare("previews", pattern="preview-*", limit=2)
    onelane("pause", "preview-1", "--reason", "debugging")
    for name in ("preview-1", "preview-2"):
        space.create(name, concurrency=name, jobs=IDLE)

    space.wait("preview-2", grantedAt=bool)
    space.wait("preview-1", grantedAt=None, pausedSince=bool)
    space.wait(group_key("preview-1"), kind=GROUPS, ruledBy="previews", limit=2, waiting=1)
    assert paused_column(space, group_key("preview-1")) == "true"
    onelane("resume", "preview-1")
    space.wait("preview-1", grantedAt=bool)


def test_a_sweep_is_canceled_and_awaited_by_its_label(space, onelane):
    sweep = {"labels": {"sweep": "a"}}
    for name, metadata in {"first": sweep, "second": sweep, "other": None}.items():
        space.create(name, metadata, concurrency={"group": "gpu", "queue": "max"}, jobs=IDLE)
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
