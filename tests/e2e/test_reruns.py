"""Canceling one leg and running only what failed, with a submitter's rights."""

import json

import pytest

from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.space import ending, manifest, script
from tests.unit.cli.program import in_process

# The second leg hangs in the first run, and the third fails until the third run.
FIT = """
case "$LEG/$TRY" in 1/1) sleep 600 ;; 2/[12]) exit 1 ;; esac
echo "made=$TRY@$ID" >> "$GITHUB_OUTPUT"
"""
SWEEP = {
    "fit": {
        "strategy": {"matrix": {"leg": [0, 1, 2], "options": [{"rate": 1.0, "decay": None}]}, "failFast": False},
        "env": {"LEG": "${{ matrix.leg }}", "TRY": "${{ github.run_attempt }}", "ID": "${{ github.run_id }}"},
        "steps": [{"id": "fit", "run": FIT}],
        "outputs": {"made": "${{ steps.fit.outputs.made }}"},
    },
    "pick": script("true", needs="fit", outputs={"all": "${{ join(legs.fit.*.outputs.made, ' ') }}"}),
}


@pytest.fixture
def onelane(monkeypatch, capsys, space, tmp_path):
    grant(space, "Role", "submitter", shipped_rules(("ClusterRole", "onelane-submitter")))
    return in_process(monkeypatch, capsys, "--kubeconfig", kubeconfig_of(space, "submitter", tmp_path))


def test_a_sweep_with_a_canceled_and_a_failed_leg_is_completed_by_two_reruns(operator, space, onelane):
    uid = space.create("first", jobs=SWEEP)["metadata"]["uid"]
    space.wait("first", "fit[1]", phase="Running")
    assert "has not ended" in onelane("rerun", "first", "--failed").err

    assert onelane("cancel", "first", "--job", "fit[1]").out == "Canceling fit[1] of first: its steps get SIGTERM.\n"
    jobs = space.finished("first")["jobs"]
    assert [ending(jobs[key]) for key in sorted(jobs)] == ["Succeeded", "CanceledByUser", "StepFailed", "Skipped"]
    assert onelane("cancel", "first", "--job", "fit[0]").out == "fit[0] of first has already ended: succeeded.\n"

    assert onelane("rerun", "first", "--failed", "--name", "second").code == 0
    space.delete("first")
    assert space.endings("second") == ["StepFailed"]
    assert onelane("rerun", "second", "--failed", "--name", "third", "--wait").code == 0

    assert space.status("third", "pick")["outputs"] == {"all": f"1@{uid} 2@{uid} 3@{uid}"}
    assert len(space.jobs("third")) == 2
    assert "nothing to rerun" in onelane("rerun", "third", "--failed").err
    assert json.loads(onelane("rerun", "third", "-o", "json").out)["spec"] == manifest("", jobs=SWEEP)["spec"]


def test_an_applied_run_with_a_bad_retry_ends_before_it_joins(operator, space):
    faults = {"retry": -1, "retry.limit": {"limit": 21}, "retry.delay": {"limit": 1, "delay": "soon"}}
    for index, (path, retry) in enumerate(faults.items()):
        run = manifest(f"bad-{index}", concurrency="gpu", jobs={"fit": script("true", retry=retry)})
        space.kubectl("apply", "-f", "-", input=json.dumps(run))

        status = space.finished(f"bad-{index}")
        assert (status["reason"], status.get("group")) == ("InvalidSpec", None)
        assert status["message"].startswith(f"spec.jobs.fit.{path}: ")

    run = manifest("unknown-reason", jobs={"fit": script("true", retry={"limit": 1, "reasons": ["Preempted"]})})
    refused = space.kubectl("apply", "-f", "-", input=json.dumps(run), check=False)
    assert "spec.jobs.fit.retry.reasons[0]: Unsupported value" in refused.stderr
