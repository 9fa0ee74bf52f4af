"""Commands take the names that Onelane prints, and their hints work when pasted, with the submitter's rights."""

import json
import re
import subprocess

import pytest

from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.space import NEVER_SCHEDULED, Space, script
from onelane.api.names import group_key
from onelane.api.objects import Run
from onelane.client import Client, RunNotFound
from onelane.kube.kinds import GROUPS, RUNS
from tests.unit.cli.program import in_process

NOW = "2030-01-01T00:00:00Z"
JOBS = {"train": script("true", strategy={"matrix": {"n": [1, 2]}}), "deploy": script("true")}


def acting_as(space, account, rules):
    grant(space, "Role", account, rules)
    context = space.kubectl("config", "current-context").stdout.strip()
    place = ("-n", space.namespace, "--context", context, "--kubeconfig", str(space.cluster.kubeconfig))
    return [*place, "--as", f"system:serviceaccount:{space.namespace}:{account}"]


@pytest.fixture
def flags(space):
    return acting_as(space, "submitter", shipped_rules(("ClusterRole", "onelane-submitter")))


@pytest.fixture
def onelane(monkeypatch, capsys, flags):
    return in_process(monkeypatch, capsys, *flags)


@pytest.fixture
def admin(monkeypatch, capsys, space):
    return in_process(monkeypatch, capsys, "-n", space.namespace)


@pytest.fixture
def paste(space, tmp_path):
    """Runs the command that a message ends with, in a shell whose own login may do nothing."""
    env = space.cluster.env | {"KUBECONFIG": str(kubeconfig_of(space, "default", tmp_path))}

    def run(result, flags):
        (command,) = re.findall(r": ((?:onelane|kubectl) .*)$", result.err, re.MULTILINE)
        assert command.endswith(" ".join(flags))
        return subprocess.run(["sh", "-c", command], env=env, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def canceled(space, name):
    run = Run.read(space.get(name))
    return run.cancel or set(run.canceled_jobs)


def show(space, group, holders=(), queue=()):
    members = {"holders": holders, "queue": queue}
    status = {key: [each | {"since": NOW} for each in value] for key, value in members.items()}
    space.api.patch(GROUPS.path(space.namespace, group, "status"), {"status": status})


def test_a_jobs_name_cancels_that_job_and_never_the_run(onelane, space):
    for name in ("run", "other", "job", "wr", "cg"):
        space.create(name, jobs=JOBS)
    space.declare("prod")
    show(space, "prod", [{"run": "run", "job": "deploy"}], [{"run": "other"}])

    for words, complaint in [
        (["run/deploy", "--force"], "is one job"),
        (["run/deploy", "run/trian"], "did you mean train?"),
        (["run", "other", "--job", "run/deploy"], "names no job of other"),
        (["run", "--job", "other/deploy"], "names no job of run"),
        (["--job", "wr/run"], "names all of run"),
        (["run/deploy", "--abandon", "--group", "prod"], "acts on a whole run"),
        (["PROD"], "it is held by run/deploy, and other waits"),
    ]:
        refused = onelane("cancel", *words)
        assert (refused.code, complaint in refused.err) == (2, True), refused.err
    assert (canceled(space, "run"), canceled(space, "other")) == (set(), set())

    for words in (["run", "--job", "run/train[0]"], ["--job", "run/train[1]"], ["run/deploy"]):
        assert onelane("cancel", *words).code == 0
    assert canceled(space, "run") == {"train[0]", "train[1]", "deploy"}
    assert onelane("cancel", "job/deploy", "wr/deploy", "cg/deploy", "wr/other").code == 0
    assert [canceled(space, name) for name in ("job", "wr", "cg", "other")] == [{"deploy"}] * 3 + ["true"]


def test_a_group_is_known_by_its_object_or_by_a_run_that_joined_it(onelane, space, monkeypatch, capsys):
    space.create("ship", jobs=JOBS)
    status = {"phase": "Succeeded", "group": "ship/Old One", "claim": {"queue": "max", "cancelInProgress": False}}
    space.api.patch(RUNS.path(space.namespace, "ship", "status"), {"status": status})
    space.declare("ship")
    space.declare("previews", pattern="ship/*")
    space.declare("one", group="ship/Pr 1")
    show(space, "one", [{"run": "backup", "namespace": "default"}])

    assert "already ended" in onelane("cancel", "ship").out
    assert "nobody holds the group 'ship'" in onelane("cancel", "cg/ship").err
    assert "nobody holds the group 'ship/Old One'" in onelane("cancel", "SHIP/old one").err
    assert "did you mean deploy?" in onelane("logs", "ship/depoly").err
    for name in ("ship/pr 1", "one", "ship/*", "concurrencygroup/previews"):
        assert "held by backup (default), but you may not read" in onelane("logs", name).err

    space.delete("previews", GROUPS)
    assert "nobody holds the group 'ship/Old One'" in onelane("cancel", "SHIP/old one").err
    rules = [{"apiGroups": ["", "onelane.dev"], "resources": ["pods", "workflowruns"], "verbs": ["get", "list"]}]
    reader = in_process(monkeypatch, capsys, *acting_as(space, "reader", rules))
    assert "did you mean ship?" in reader("logs", "shp").err
    assert "is a group, and you may not read" in reader("logs", "ship/old one").err


def test_a_guest_is_taken_as_the_holder_column_prints_it(admin, space, start_operator):
    team = Space(space.cluster, f"{space.namespace}-team")
    space.cluster.create_namespace(team.namespace)
    start_operator("-n", team.namespace)
    space.declare("db", allowedNamespaces=[team.namespace])
    job = script("true", concurrency={"group": "db", "namespace": space.namespace, "queue": "max"})
    for each, name in [(team, "backup"), (space, "backup"), (space, "urgent")]:
        each.create(name, jobs={"dump": job, "free": script("true")}, podTemplate=NEVER_SCHEDULED)
        each.wait(name, "dump", group="db")
    holder = space.wait("db", kind=GROUPS, waiting=2)["holder"]

    assert "urgent/free waits for no group" in admin("promote", "urgent/free").err
    assert admin("promote", "urgent/dump").code == 0
    space.wait_for_queue("urgent/dump", "backup/dump")
    assert f"is held by {holder}, so these are its logs" in admin("logs", "db").err
    assert admin("cancel", holder).code == 0
    assert (canceled(team, "backup"), canceled(space, "backup")) == ({"dump"}, set())
    space.cluster.kubectl("delete", "namespace", team.namespace, "--wait=false")


def test_hints_about_runs_work_when_pasted(onelane, space, flags, paste, tmp_path):
    file = tmp_path / "run.json"
    file.write_text(json.dumps({"jobs": {"main": script("true")}}))
    submit = ("submit", file, "--image", "busybox", "--name", "once", "--label")
    onelane(*submit, "sweep=a")
    assert paste(onelane(*submit, "sweep=b"), flags).returncode == 0
    assert space.get("once")["metadata"]["labels"]["sweep"] == "b"
    assert "once" in paste(onelane("logs", "typo"), flags).stdout

    space.create("run", jobs=JOBS)
    # Unquoted, the leg's key would be a pattern that matches this file.
    (tmp_path / "run").mkdir()
    (tmp_path / "run/train0").touch()
    assert paste(onelane("unlock", "run/train[0]"), flags).returncode == 0
    assert canceled(space, "run") == {"train[0]"}

    space.declare("prod", group="Prod $HOME")
    show(space, "prod", [{"run": "run", "job": "train[0]"}, {"run": "once"}])
    assert "job train[0] has had no pod" in paste(onelane("logs", "prod $home"), flags).stderr
    assert onelane("rerun", "run/deploy").err.endswith("write run\n")

    with pytest.raises(RunNotFound, match=f"kubectl get workflowruns -n {space.namespace}$"):
        Client(space.namespace).get("typo")


def test_a_refused_group_points_to_its_explanation(onelane, space, flags, paste):
    space.create("prod")
    space.declare("prod", group="Prod $HOME")
    show(space, "prod", [{"run": "prod"}])

    assert "Prod $HOME" in paste(onelane("cancel", "prod $home"), flags).stdout


def test_hints_about_locks_and_pauses_work_when_pasted(onelane, admin, operator, space, flags, paste):
    first = onelane("lock", "Prod DB")
    assert paste(first, flags).stdout == f"Unlocked {first.out.strip()}.\n"
    second = onelane("lock", "Prod DB").out.strip()
    space.wait(group_key("prod db"), kind=GROUPS, holder=second)
    assert paste(onelane("unlock", f"cg/{group_key('prod db')}"), flags).stdout == f"Unlocked {second}.\n"

    space.create("run", jobs=JOBS)
    space.cancel("run")
    assert "1 canceled" in paste(onelane("wait", "run/deploy"), flags).stdout

    editor = ["-n", space.namespace, "--kubeconfig", str(space.cluster.kubeconfig)]
    typo = admin(*editor[2:], "pause", "Prod's DB", "--reason", "freeze")
    assert paste(typo, editor).returncode == 0
    assert not any(each["spec"].get("paused") for each in space.groups())
