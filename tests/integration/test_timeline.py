"""`onelane timeline` against a real API server. No pod executes."""

import json
import re
import shlex

import pytest

from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.ordinary_jobs import create_job
from hack.harness.space import NEVER_SCHEDULED, new_space, script
from onelane.kube.kinds import GROUPS, RUNS
from tests.e2e.test_cli import plugin, submitter
from tests.unit.cli.program import in_process

__all__ = ["plugin", "submitter"]

IDLE = script("true", podTemplate=NEVER_SCHEDULED)
LONG_AGO = "2020-01-01T00:00:00Z"
SUBMITTING = ("ClusterRole", "onelane-submitter")


@pytest.fixture
def admin(monkeypatch, capsys):
    return in_process(monkeypatch, capsys)


@pytest.fixture
def onelane(monkeypatch, capsys, space):
    return in_process(monkeypatch, capsys, "-n", space.namespace)


@pytest.fixture
def other(space):
    made = new_space(space.cluster)
    yield made
    space.cluster.kubectl("delete", "namespace", made.namespace, "--wait=false")


@pytest.fixture
def submitter_everywhere(space, tmp_path):
    grant(space, "ClusterRole", space.namespace, shipped_rules(SUBMITTING))
    yield kubeconfig_of(space, space.namespace, tmp_path)
    space.kubectl("delete", "clusterrole,clusterrolebinding", space.namespace)


def stored(space, name, group, ended=None, **status):
    uid = space.create(name)["metadata"]["uid"]
    status |= {"phase": "Succeeded" if ended else "Queued", "group": group, "queuedAt": LONG_AGO, "finishedAt": ended}
    space.api.patch(RUNS.path(space.namespace, name, "status"), {"status": status})
    return uid


def members(result):
    return json.loads(result.out)["members"]


def line_of(result, title):
    return next(line for line in result.out.splitlines() if line.startswith(f"  {title} "))


def test_a_pause_is_marked_for_every_kind_of_member_also_once_it_is_over(operator, space, onelane):
    space.declare("prod", queue="max", paused=True)
    space.create("ship", concurrency="release", jobs={"deploy": IDLE | {"concurrency": "prod"}})
    space.wait_for_queue("ship/deploy")
    space.create("behind", concurrency="release", jobs={"main": IDLE})
    space.create("quitter", concurrency="prod")
    space.api.request(
        "POST",
        RUNS.path(space.namespace),
        {
            "apiVersion": space.get("ship")["apiVersion"],
            "kind": "WorkflowRun",
            "metadata": {"name": "locker"},
            "spec": {"concurrency": "prod", "lock": {"byHand": True}},
        },
    )
    migrate = create_job(space, "migrate", "prod")
    legs = IDLE | {"concurrency": {"group": "gpus", "queue": "max"}, "strategy": {"matrix": {"lr": [1, 2]}}}
    space.create("sweep", jobs={"fit": legs})
    for name in ("behind", "quitter", "locker", migrate):
        space.wait(name, pausedSince=bool)
    space.wait("sweep", "fit[1]", pausedSince=bool)
    held_up = ["ship/deploy", "behind", "quitter", "locker", migrate]

    during = onelane("timeline")
    assert all(re.search("═.* waiting, paused$", line_of(during, title)) for title in held_up)
    assert re.search("░ .* waiting$", line_of(during, "sweep/fit[1] lr=2"))

    space.cancel("quitter")
    space.finished("quitter")
    space.change_policy("prod", paused=False)
    space.wait("ship", "deploy", grantedAt=bool)
    for name in ("behind", "locker", migrate):
        space.wait(name, pausedSince=None)

    after, rows = onelane("timeline"), members(onelane("timeline", "-o", "json"))
    assert all("═" in line_of(after, title) for title in held_up if title != "quitter")
    assert ", paused" not in after.out
    once_paused = {row["run"] for row in rows if row["pauseStartedAt"] and row["pauseEndedAt"] and not row["paused"]}
    assert once_paused == {"ship", "behind", "quitter", "locker", migrate}
    assert [row["matrix"] for row in rows if row["run"] == "sweep"] == [{"lr": 1}, {"lr": 2}]


def test_all_namespaces_keeps_namesakes_apart_and_draws_a_guest_once(space, other, admin, submitter):
    group = space.namespace
    claim = {"queue": "max", "cancelInProgress": False, "namespace": space.namespace}
    stored(space, "same", group)
    stored(other, "same", group)
    guest = {"run": "guest", "namespace": other.namespace, "uid": stored(other, "guest", group, claim=claim)}
    space.declare(group)
    space.api.patch(GROUPS.path(space.namespace, group, "status"), {"status": {"queue": [guest | {"since": LONG_AGO}]}})

    rows = members(admin("timeline", group, "-A", "-o", "json"))

    here, there = space.namespace, other.namespace
    found = sorted((row["run"], row["namespace"], row["groupNamespace"]) for row in rows)
    assert found == sorted([("same", here, here), ("same", there, there), ("guest", there, here)])
    picture = admin("timeline", group, "--all-namespaces").out
    assert all(words in picture for words in (f"(namespace {here})", f"(namespace {there})", f"guest ({there})"))
    refused = admin("timeline", "-A", "--kubeconfig", submitter)
    assert (refused.code, refused.err.count("\n")) == (2, 1)
    assert "-A needs the right to list workflowruns in all namespaces" in refused.err


def test_a_watch_of_all_namespaces_waits_for_a_group_that_is_not_known_yet(space, other, plugin):
    watch = plugin("timeline", space.namespace, "-A", "--watch", "--kubeconfig", space.cluster.kubeconfig)
    watch.wait_for("No run or job in any namespace")
    assert watch.text.startswith("note: no ConcurrencyGroup or stored run in any namespace names the group")

    stored(other, "late", space.namespace)

    watch.wait_for(f"(namespace {other.namespace})\n  late ")


@pytest.mark.parametrize("prefix", ["it's $HOME ", "-"])
def test_the_hint_shows_all_that_were_asked_for_when_it_is_pasted(space, admin, prefix):
    group = prefix + space.namespace
    for name, ended in {"ancient": LONG_AGO, "first": "2999-01-01T00:00:00Z", "second": "2999-01-02T00:00:00Z"}.items():
        stored(space, name, group, ended)
    stored(space, "unrelated", "another")

    for scope in (["-n", space.namespace], ["-A"]):
        last_line = admin("timeline", *scope, "--since", "1h", "--last", "1", "--", group).out.splitlines()[-1]
        hint = re.fullmatch(r"1 more ended earlier; onelane (.*) shows all\.", last_line)[1]
        assert re.findall(r"^  (\w+) ", admin(*shlex.split(hint)).out, re.MULTILINE) == ["first", "second"]


def test_since_lifts_the_default_of_last(space, onelane):
    for number in range(41):
        stored(space, f"run-{number}", "prod", LONG_AGO)

    assert len(members(onelane("timeline", "-o", "json"))) == 40
    assert len(members(onelane("timeline", "--since", "800000h", "-o", "json"))) == 41
    assert "has been in 'prod' since 1h ago" in onelane("timeline", "prod", "--since", "1h").out
    assert onelane("timeline", "--since", "yesterday").code == 2


def test_a_mistyped_group_gets_the_nearest_name_and_an_idle_one_no_error(space, onelane):
    space.declare("production")
    space.declare("previews", pattern="preview-*")
    stored(space, "old", "staging", LONG_AGO)

    for typo, meant in {"prodution": "production", "stagign": "staging"}.items():
        result = onelane("timeline", typo)
        assert (result.code, result.out) == (2, "")
        assert f"did you mean '{meant}'?" in result.err
    for idle in ("production", "preview-7", "previews"):
        result = onelane("timeline", idle)
        assert (result.code, result.err) == (0, "")


def test_a_mistyped_namespace_gets_the_nearest_name_as_far_as_the_rights_go(
    space, admin, submitter, submitter_everywhere
):
    typo, guess = f"{space.namespace}x", f"did you mean {space.namespace}?"

    proven = admin("timeline", "-n", typo)
    refused = admin("timeline", "-n", typo, "--kubeconfig", submitter)
    unproven = admin("timeline", "-n", typo, "--kubeconfig", submitter_everywhere)

    assert (proven.code, proven.err) == (2, f"error: there is no namespace {typo}; {guess}\n")
    assert [(each.code, guess in each.err) for each in (refused, unproven)] == [(2, True), (0, True)]
    for kubeconfig in (space.cluster.kubeconfig, submitter, submitter_everywhere):
        empty = admin("timeline", "-n", space.namespace, "--kubeconfig", kubeconfig)
        assert (empty.code, empty.err) == (0, "")
