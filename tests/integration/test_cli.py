"""The commands against a real API server, with no operator."""

import asyncio
import json
import subprocess

import pytest

import hack.cluster
from hack.harness.accounts import kubeconfig_of
from hack.harness.space import manifest, script
from onelane.api.names import ACCEPTED_ANNOTATION, CANCEL_ANNOTATION
from onelane.api.objects import Run
from onelane.kube.connection import Connection
from onelane.kube.kinds import RUNS
from onelane.kube.namespace import Namespace
from tests.support.samples import SHIP, TRAIN
from tests.unit.cli.program import in_process


@pytest.fixture
def onelane(monkeypatch, capsys, space):
    return in_process(monkeypatch, capsys, "-n", space.namespace)


def test_a_named_submit_is_safe_to_repeat(onelane, space):
    named = ("submit", *TRAIN, "--name", "once")

    assert onelane(*named).out == "workflowrun.onelane.dev/once created\n"
    assert onelane(*named).out == "workflowrun.onelane.dev/once unchanged\n"
    changed = onelane(*named, "-i", "epochs=9")
    assert changed.code == 2
    assert "exists with another spec" in changed.err
    assert [run["spec"]["inputs"]["epochs"] for run in space.runs()] == [3]


def test_kubectl_applies_a_dry_run_as_the_run_that_submit_makes(onelane, space):
    for flags in [(*TRAIN, "-i", "model_type=on"), (SHIP, "--var", "a=1e3", "--var", "b=0o17")]:
        submitted = json.loads(onelane("submit", *flags, "-o", "json").out)
        applied = space.kubectl("apply", "-f", "-", "-o", "json", input=onelane("submit", *flags, "--dry-run").out)
        assert json.loads(applied.stdout)["spec"] == submitted["spec"]


def test_a_cancel_is_never_softened_and_never_copied(onelane, space):
    reference = onelane("submit", *TRAIN, "-o", "name").out.strip()

    for flags, mode in [([], "true"), (["--force"], "force"), ([], "force"), (["--abandon"], "abandon")]:
        assert onelane("cancel", reference, *flags).code == 0
        assert space.runs()[0]["metadata"]["annotations"][CANCEL_ANNOTATION] == mode

    (original,) = space.runs()
    copy = json.loads(onelane("rerun", reference, "-o", "json").out)
    assert copy["spec"] == original["spec"]
    assert "annotations" not in copy["metadata"]
    assert copy["metadata"]["labels"] == {"onelane.dev/rerun": original["metadata"]["name"]}


def test_cancels_of_single_jobs_add_up_and_one_wrong_name_cancels_nothing(onelane, space):
    longest = "j" * 100
    space.create("run", jobs={"fit": script("true", strategy={"matrix": {"n": [1, 2]}}), longest: script("true")})

    for flags in [("--job", "fit[0]", "--job", "fit[2]"), ("--job", "fit[0]", "--force")]:
        assert onelane("cancel", "run", *flags).code == 2
    for key in ("fit[1]", longest, "fit[1]"):
        assert onelane("cancel", "run", "--job", key).code == 0

    run = Run.read(space.get("run"))
    assert (run.canceled_jobs, run.cancel) == ({"fit[1]", longest}, None)


def test_a_rerun_keeps_the_labels_of_submit_and_can_change_an_input(onelane, space):
    onelane("submit", *TRAIN, "--name", "first", "--label", "sweep=a")
    assert "/first sweep=b -n" in onelane("submit", *TRAIN, "--name", "first", "--label", "sweep=b").err

    assert "takes no -i" in onelane("rerun", "first", "--failed", "-i", "epochs=9").err
    copy = json.loads(onelane("rerun", "first", "-i", "epochs=9", "-o", "json").out)

    assert (copy["spec"]["inputs"]["epochs"], copy["metadata"]["labels"]["sweep"]) == (9, "a")
    assert len(space.runs()) == 2


def test_a_held_lock_that_an_earlier_release_ended_can_be_abandoned(onelane, space):
    lock = manifest("held") | {"spec": {"lock": {}, "concurrency": "db"}}
    uid = space.api.request("POST", RUNS.path(space.namespace), lock)["metadata"]["uid"]
    space.kubectl("annotate", "workflowrun", "held", f"{ACCEPTED_ANNOTATION}={uid}/nonce")
    now = "2030-01-01T00:00:00Z"
    finished = {"type": "Finished", "status": "True", "reason": "InvalidSpec", "message": "", "lastTransitionTime": now}
    status = {"phase": "Failed", "failureReason": "Invalid", "reason": "InvalidSpec", "finishedAt": now}
    space.api.patch(RUNS.path(space.namespace, "held", "status"), {"status": status | {"conditions": [finished]}})

    assert "already ended" in onelane("cancel", "held").out
    assert onelane("cancel", "held", "--abandon").code == 0
    assert space.get("held")["metadata"]["annotations"][CANCEL_ANNOTATION] == "abandon"
    assert "already ended" in onelane("cancel", "held", "--abandon").out


@pytest.mark.parametrize("command", ["why", "logs", "cancel", "rerun"])
def test_a_run_that_does_not_exist_gets_one_line(onelane, space, command):
    result = onelane(command, "typo")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert f"there is no run typo in the namespace {space.namespace}" in result.err


def test_a_denied_request_gets_one_line(onelane, space, tmp_path):
    without_rights = kubeconfig_of(space, "default", tmp_path)

    for args in [("submit", *TRAIN), ("timeline", "--watch"), ("why", "run")]:
        result = onelane(*args, "--kubeconfig", without_rights)
        assert (result.code, result.err.count("\n")) == (2, 1)
        assert "is forbidden" in result.err


def test_kubectl_completes_the_names_of_runs(space):
    space.create("train-1")
    space.create("ship-1")

    argv = ["kubectl", "__complete", "onelane", "why", "-n", space.namespace, "tr"]
    offered = subprocess.run(argv, env=space.cluster.env, capture_output=True, text=True, check=True).stdout

    assert [line for line in offered.splitlines() if not line.startswith(":")] == ["train-1"]


def test_following_a_run_outlasts_an_expired_watch_and_ends_with_its_deletion(space):
    created = space.create("run")
    # The server's history starts with its own start, long after this version.
    stale = created | {"metadata": created["metadata"] | {"resourceVersion": "1"}}

    async def follow():
        seen = []
        async with Connection.open(str(space.cluster.kubeconfig), None) as connection:
            async for body in Namespace(connection, space.namespace).follow_run(stale):
                seen.append(body["metadata"])
                if len(seen) == 2:
                    space.delete("run")
                    space.create("run")
        return seen

    seen = asyncio.run(asyncio.wait_for(follow(), 120))

    assert seen[1]["resourceVersion"] == created["metadata"]["resourceVersion"]
    assert [metadata["uid"] for metadata in seen] == [created["metadata"]["uid"]] * 3


def test_missing_crds_get_one_line(api_server, monkeypatch, capsys):
    with hack.cluster.start(node=False, crds=False) as bare:
        onelane = in_process(monkeypatch, capsys, "--kubeconfig", bare.kubeconfig)
        for args in [("submit", *TRAIN), ("timeline",), ("why", "run")]:
            result = onelane(*args)
            assert (result.code, result.err.count("\n")) == (2, 1)
            assert "install Onelane's CRDs" in result.err
