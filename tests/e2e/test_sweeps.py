"""Matrices that are larger than their group's queue."""

import json
import re

import pytest

from hack.cluster import wait_until
from hack.harness.space import ending, script
from tests.support.samples import EXAMPLES
from tests.unit.cli.program import in_process

TRAINING = EXAMPLES / "training"
POOL = {"group": "gpus", "queue": "max"}


@pytest.fixture
def onelane(monkeypatch, capsys, space):
    return in_process(monkeypatch, capsys, "--kubeconfig", space.cluster.kubeconfig, "-n", space.namespace)


def test_the_sweep_outgrows_its_queue_finishes_whole_and_picks_the_best_leg(operator, space, onelane):
    space.kubectl("apply", "-f", TRAINING / "setup.yaml")
    # The pause keeps the queue full for as long as the commands look at it.
    space.change_policy("gpus", paused=True)
    run = space.kubectl("create", "-f", TRAINING / "sweep.yaml", "-o", "jsonpath={.metadata.name}").stdout
    space.wait_for_queue(f"{run}/train[0]", f"{run}/train[1]")
    space.wait(run, "train[5]", queuedAt=bool)

    assert "Job train has 6 legs: 4 held back, 2 waiting." in onelane("why", run).out
    assert re.findall(r"train\[(\d)] .* held back", onelane("timeline", "gpus").out) == list("2345")
    space.change_policy("gpus", paused=False)

    status = space.finished(run)
    assert [ending(job) for job in (status, *status["jobs"].values())] == ["Succeeded"] * 8
    assert status["jobs"]["best"]["outputs"] == {"depth": "8"}
    assert "the best depth is 8, with a loss of 3" in onelane("logs", run, "--job", "best").out


@pytest.mark.slow
def test_a_rerun_of_a_failed_leg_reuses_the_others_and_says_so(operator, space, journal, onelane):
    work = 'echo "start $N" >> /journal/log; echo "n=$N" >> "$GITHUB_OUTPUT"; [ "$N-${{ github.run_attempt }}" != 2-1 ]'
    train = journal.script(work, env={"N": "${{ matrix.n }}"}, outputs={"n": "${{ steps.fit.outputs.n }}"})
    train["steps"][0]["id"] = "fit"
    train |= {"concurrency": POOL, "strategy": {"matrix": {"n": [1, 2, 3]}, "failFast": False}}
    space.create(
        "sweep", jobs={"train": train, "all": script("echo ${{ join(legs.train.*.outputs.n) }}", needs="train")}
    )
    assert space.endings("sweep") == ["StepFailed"]
    assert "rerun --failed" in onelane("why", "sweep").out

    waited = onelane("rerun", "sweep", "--failed", "--wait", "-o", "json")

    again = json.loads(waited.out)["metadata"]["name"]
    assert (waited.code, journal.started, space.logs(again, "all")) == (0, ["1", "2", "3", "2"], "1,2,3\n")
    assert f"{again}/train[0]: Not executed again" in waited.err
    assert "Reused from sweep, and not executed again: train[0], train[2]." in onelane("why", again).out
    assert f"{again} reused 2 jobs" in onelane("timeline").out


@pytest.mark.slow
def test_110_legs_outlast_the_default_queue_and_its_time_limit(operator, space, journal):
    space.declare("gpus", limit=4, maxQueuedDuration="60s")
    train = journal.job("${{ matrix.n }}", hold=True, concurrency=POOL, strategy={"matrix": {"n": list(range(110))}})
    space.create("sweep", jobs={"train": train})
    space.wait("sweep", "train[109]", message=lambda message: "held back" in message)
    # A stranger has no sibling to wait for, so its end shows that the queue's limit has passed for the legs too.
    space.declare("other", maxQueuedDuration="60s")
    space.create("holder", concurrency="other", jobs={"main": journal.job("holder", hold=True)})
    journal.wait_for("start holder")
    space.create("stranger", concurrency="other")
    assert space.endings("stranger") == ["QueueTimeout"]
    journal.release()

    wait_until(lambda: space.status("sweep").get("finishedAt"), "the sweep's end", timeout=900)

    assert [ending(leg) for leg in space.status("sweep")["jobs"].values()] == ["Succeeded"] * 110
    assert sorted(int(who) for who in journal.started if who.isdigit()) == list(range(110))
    assert journal.most_at_once(str.isdigit) == 4
