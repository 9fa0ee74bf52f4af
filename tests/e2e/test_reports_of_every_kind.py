"""why, timeline, logs and cancel for ordinary Jobs, locks and guests, with the submitter's rights alone."""

import json
import shlex

import pytest

from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.ordinary_jobs import create_job, job_ending
from hack.harness.space import IMAGE, NEVER_SCHEDULED, script
from onelane.api import names
from onelane.kube.kinds import GROUPS, JOBS
from tests.e2e.test_cli import onelane, plugin, submitter
from tests.e2e.test_guests import team
from tests.unit.cli.program import in_process

__all__ = ["onelane", "plugin", "submitter", "team"]

FAILS_ONCE = "if [ -e /journal/tried ]; then echo second; else touch /journal/tried; echo first; exit 1; fi"


def test_a_job_is_explained_followed_and_canceled_by_its_own_name(operator, space, journal, onelane, plugin):
    assert "if it has the label onelane.dev/concurrency, is not suspended" in onelane("why", "job/migrate").err
    lock = onelane("lock", "db", "--reason", "reindex").out.strip()
    first = create_job(space, "migrate", "db")
    space.wait_for_queue(first)
    assert onelane("cancel", "job.batch/migrate").out == f"Canceling {first}: the Job migrate fails without starting.\n"
    assert job_ending(space, "migrate") == "Failed"
    space.finished(first)
    # Its run stays, so the next Job of that name has a predecessor.
    space.delete("migrate", JOBS, "Orphan")
    space.wait_until_gone("migrate", JOBS)

    prepare = {"initContainers": [{"name": "prepare", "image": IMAGE, "command": ["echo", "ready"]}]}
    second = create_job(
        space,
        "migrate",
        "db",
        journal.script(FAILS_ONCE),
        pod=prepare,
        backoffLimitPerIndex=0,
        backoffLimit=9,
        completionMode="Indexed",
        completions=2,
        parallelism=1,
    )
    space.wait_for_queue(second)
    following = plugin("logs", "jobs/migrate", "-f")
    headline, *details, advice = onelane("why", "job/migrate").out.splitlines()
    assert headline.startswith(f"{second} has been waiting for the group 'db'")
    assert any(line.startswith(f"The lock {lock} (locked by ") and ": reindex) has held" in line for line in details)
    assert f"kubectl onelane unlock {lock}" in advice
    assert "is a lock by hand" in onelane("logs", lock, "-f").err
    assert "the group is freed at once" in onelane("cancel", lock).out

    code, followed = following.result()
    logged = [json.loads(line) for line in onelane("logs", "job/migrate", "-o", "json").out.splitlines()]
    steps = [(each["step"], each["line"]) for each in logged]
    assert steps == [("prepare", "ready"), ("main", "first"), ("prepare", "ready"), ("main", "second")]
    assert (code, sorted(followed)) == (0, sorted("[{job}/{step}] {line}".format(**each) for each in logged))
    assert f"kubectl onelane logs {second}" in onelane("why", "job/migrate").out
    assert onelane("rerun", "job/migrate").code == 2
    members = json.loads(onelane("timeline", "db", "-o", "json").out)["members"]
    assert {each["run"]: each["kind"] for each in members} == {lock: "lock", first: "job", second: "job"}


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["Never", "OnFailure"])
def test_the_logs_of_a_job_include_its_retries(operator, space, journal, onelane, plugin, policy):
    work = journal.script(f"{FAILS_ONCE}; until [ -e /journal/release-all ]; do sleep 0.2; done")
    space.wait(create_job(space, "retried", "db", work, pod={"restartPolicy": policy}, backoffLimit=3), group="db")
    following = plugin("logs", "job/retried", "-f")
    following.wait_for("second")

    so_far = onelane("logs", "job/retried").out.splitlines()
    journal.release()

    assert [line.split()[1] for line in so_far] == ["first", "second"]
    assert following.result() == (0, so_far)


def test_a_guest_and_its_host_see_and_free_a_group_without_rights_in_each_other_s_namespace(
    space, team, start_operator, onelane, plugin, monkeypatch, capsys, tmp_path
):
    start_operator("-n", team.namespace)
    rules = shipped_rules(("ClusterRole", "onelane-submitter"))
    grant(team, "Role", "guest", rules)
    grant(
        space,
        "Role",
        "editor",
        [*rules, {"apiGroups": [names.API_GROUP], "resources": [GROUPS.plural], "verbs": ["patch"]}],
    )
    guest = in_process(monkeypatch, capsys, "--kubeconfig", kubeconfig_of(team, "guest", tmp_path))
    editor = in_process(monkeypatch, capsys, "--kubeconfig", kubeconfig_of(space, "editor", tmp_path))
    admin = in_process(monkeypatch, capsys, "--kubeconfig", space.cluster.kubeconfig, "-n", team.namespace)
    space.declare("db", allowedNamespaces=[team.namespace])
    space.kubectl("annotate", "concurrencygroup", "db", f"{names.ABANDON_ANNOTATION}=long-gone")
    watch = plugin("timeline", "--watch")
    watch.wait_for("No run or job")
    shared, idle = {"group": "db", "namespace": space.namespace}, {"main": script("true", podTemplate=NEVER_SCHEDULED)}
    holder = team.create("same", concurrency=shared, jobs=idle, workflow="theirs")["metadata"]
    space.wait("db", kind=GROUPS, holder=f"same ({team.namespace})")
    space.create("same", concurrency="db", jobs=idle, workflow="ours")
    space.wait_for_queue("same")
    team.create("last", concurrency=shared, jobs=idle)
    space.wait_for_queue("same", "last")
    team.wait("last", message=lambda words: "held by" in words)

    watch.wait_for(f"last ({team.namespace})")
    assert f"which is held by same ({team.namespace})" in guest("why", "last").out
    assert f"behind same (namespace {space.namespace}; waiting" in admin("why", "last").out
    assert f"db (namespace {space.namespace})" in guest("timeline").out
    *details, advice = onelane("why", "same").out.splitlines()
    assert any(line.startswith(f"same of the namespace {team.namespace} has held it") for line in details)
    abandon = advice.partition("kubectl onelane ")[2].partition(" --kubeconfig")[0].split()
    assert "forbidden" in onelane(*abandon).err
    assert "only waits" in editor("cancel", "last", "--abandon", "--group", "db").err
    assert "does not hold" in editor("cancel", "same", "--abandon", "--group", "db", "--from", "elsewhere").err

    assert editor(*abandon).out.startswith(f"Abandoning same of the namespace {team.namespace}")
    assert space.get("db", GROUPS)["metadata"]["annotations"][names.ABANDON_ANNOTATION] == f"long-gone,{holder['uid']}"
    assert team.endings("same") == ["CanceledByUser"]
    space.wait("db", kind=GROUPS, holder="same")
    assert "drop --group" in editor("cancel", "same", "--abandon", "--group", "db").err


def test_why_follows_the_chain_to_a_pause_and_its_advice_ends_the_wait(operator, space, onelane, monkeypatch, capsys):
    admin = in_process(monkeypatch, capsys, "--kubeconfig", space.cluster.kubeconfig, "-n", space.namespace)
    space.declare("stages", pattern="prod-*", queue="max")
    admin("pause", "prod-eu", "--reason", "release freeze")
    idle = script("true", podTemplate=NEVER_SCHEDULED)
    space.create("ship", concurrency="release", jobs={"deploy": idle | {"concurrency": "prod-eu"}})
    space.wait(names.group_key("prod-eu"), kind=GROUPS, waiting=1)
    space.create("both", concurrency=["release", "db"], jobs={"main": idle})
    space.wait(names.group_key("db"), kind=GROUPS, holder="both")
    space.create("last", concurrency="db", jobs={"main": idle})
    space.wait("last", pausedSince=bool)

    *_, first, second, clock, _, advice = onelane("why", "last").out.splitlines()

    assert first == "The group 'db' is held by both, which also needs the group 'release'."
    assert second.startswith("The group 'release' is held by ship, whose job deploy waits for the group 'prod-eu'")
    assert second.endswith(" ago: release freeze.")
    assert clock == "Its queue clock is stopped while that pause holds it up."
    groups = json.loads(onelane("why", "both", "-o", "json").out)["groups"]
    assert [(each["held"], each["chainEnd"]) for each in groups] == [(False, "pause"), (True, None)]
    assert "prod-eu (pattern prod-*, limit 1)" in onelane("timeline", "stages").out
    admin(*shlex.split(advice.partition("kubectl onelane ")[2].partition(" --kubeconfig")[0]))
    space.wait("ship", "deploy", grantedAt=bool)
