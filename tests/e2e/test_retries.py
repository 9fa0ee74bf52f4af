"""Retries on real pods, judged by what the steps wrote and by what the commands then say."""

import json
import re

import pytest

from hack.cluster import wait_until
from hack.harness.journal import one_after_another
from hack.harness.space import ending
from onelane.kube.kinds import PODS
from tests.support.samples import EXAMPLES
from tests.unit.cli.program import in_process

IN_LINE = {"group": "gpu", "queue": "max"}
TRAINING = EXAMPLES / "training"


@pytest.fixture
def onelane(monkeypatch, capsys, space):
    return in_process(monkeypatch, capsys, "--kubeconfig", space.cluster.kubeconfig, "-n", space.namespace)


@pytest.fixture
def checkpoints(space, journal):
    """The test cluster provisions no volumes, so the examples' claim gets the journal's folder."""
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
    spec |= {"hostPath": {"path": f"{space.cluster.shared_dir_on_node}/{journal.folder.name}"}}
    spec |= {"claimRef": {"name": "checkpoints", "namespace": space.namespace}}
    volume = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": space.namespace}, "spec": spec}
    space.kubectl("create", "-f-", input=json.dumps(volume))
    space.kubectl("apply", "-f", TRAINING / "setup.yaml")
    yield journal.folder
    space.kubectl("delete", "persistentvolume", space.namespace, "--wait=false")


def evict(space, pod):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    space.api.request("POST", PODS.path(space.namespace, pod, "eviction"), eviction)


def numbered(journal, **settings):
    """A job whose attempts write in the journal as try-1, try-2 and so on."""
    job = journal.job("try", **settings)
    job["steps"][0]["run"] = "WHO=try-$ONELANE_ATTEMPT" + job["steps"][0]["run"]
    return job


def replaced(text, old, new):
    assert text.count(old) == 1
    return text.replace(old, new)


def test_the_trainer_is_evicted_twice_and_resumes_while_a_waiter_stays_behind(operator, space, checkpoints, onelane):
    # The first attempt stays in its third epoch and the second in its fifth, however long the eviction takes.
    stall = 'while [ "$ONELANE_ATTEMPT-$epoch" = 1-2 ] || [ "$ONELANE_ATTEMPT-$epoch" = 2-4 ]; do sleep 0.2; done'
    example = (TRAINING / "trainer.yaml").read_text()
    quick = replaced(replaced(example, "sleep 1 ", f"{stall} "), "delay: 10s", "delay: 1s")
    quick = replaced(
        quick, 'echo "trained for $epoch epochs"', 'echo "trained for $epoch epochs" | tee /checkpoints/log'
    )
    run = space.kubectl("create", "-f-", "-o", "jsonpath={.metadata.name}", input=quick).stdout
    space.wait(run, "train", grantedAt=bool)
    job = {"steps": [{"run": "cat /checkpoints/log"}]}
    volumes = [{"name": "checkpoints", "persistentVolumeClaim": {"claimName": "checkpoints"}}]
    job |= {"podTemplate": {"spec": {"volumes": volumes}}}
    job |= {"stepTemplate": {"volumeMounts": [{"name": "checkpoints", "mountPath": "/checkpoints"}]}}
    space.create("waiter", concurrency={"group": "train-resnet", "queue": "max"}, jobs={"main": job})
    space.wait_for_queue("waiter")

    for attempt, epoch in [(1, 2), (2, 4)]:
        pod = space.wait(run, "train", attempt=attempt, phase="Running")["podName"]
        wait_until(lambda last=f"\nepoch {epoch}\n": last in space.logs(run, "train", "step-1-train"), "the epoch")
        evict(space, pod)

    assert space.endings(run, "waiter") == ["Succeeded", "Succeeded"]
    assert space.logs("waiter") == "trained for 60 epochs\n"
    assert space.status("waiter")["grantedAt"] >= space.status(run, "train")["finishedAt"]

    why = onelane("why", run).out
    assert re.findall(r"Attempt (\d) of job train ended PodLost .*evict", why, re.IGNORECASE) == ["1", "2"]
    assert "Attempt 3 of job train succeeded." in why
    assert re.findall(r"attempt (\d) .*✗.* lost its pod", onelane("timeline").out) == ["1", "2"]
    logs = onelane("logs", run).out
    assert re.findall(r"attempt \d starts after epoch \d+|saved epoch \d\b|trained for \d+ epochs", logs) == [
        "attempt 1 starts after epoch 0",
        "saved epoch 2",
        "attempt 2 starts after epoch 2",
        "saved epoch 4",
        "attempt 3 starts after epoch 4",
        "trained for 60 epochs",
    ]
    assert re.findall(r"(?<!saved )(?<!after )epoch (\d+)$", logs, re.MULTILINE) == [str(n) for n in range(1, 61)]


@pytest.mark.slow
def test_the_count_of_attempts_survives_a_killed_operator(start_operator, space, journal, submit):
    operator = start_operator()
    retry = {"limit": 2, "reasons": ["StepFailed"], "delay": "1s"}
    space.create("flaky", jobs={"main": numbered(journal, hold=True, exit_code=7, retry=retry, concurrency=IN_LINE)})
    journal.wait_for("start try-1")
    submit("waiter", IN_LINE)
    space.wait_for_queue("waiter")

    # Once while an attempt ends unseen, and once just after the next has been decided.
    operator.kill()
    journal.release("try-1")
    journal.wait_for("end try-1")
    operator = start_operator()
    journal.release("try-2")
    space.wait("flaky", "main", attempt=3)
    operator.kill()
    start_operator()
    journal.release()

    assert space.endings("flaky", "waiter") == ["StepFailed", "Succeeded"]
    assert journal.lines == one_after_another("try-1", "try-2", "try-3", "waiter")
    earlier = space.status("flaky", "main")["earlierAttempts"]
    assert [(each["attempt"], each["exitCode"]) for each in earlier] == [(1, 7), (2, 7)]


def test_a_cancel_in_the_delay_ends_the_job_and_frees_its_group(operator, space, journal, submit, onelane):
    retry = {"limit": 1, "reasons": ["StepFailed"], "delay": "1h"}
    space.create("flaky", jobs={"main": numbered(journal, exit_code=1, retry=retry, concurrency=IN_LINE)})
    space.wait("flaky", "main", attempt=2)
    submit("waiter", IN_LINE)
    space.wait_for_queue("waiter")

    assert "Job main: attempt 2 starts in 5" in onelane("why", "flaky").out
    assert "It keeps its place for attempt 2 of job main" in onelane("why", "waiter").out
    assert re.search(r"flaky/main .*↻.* retrying", onelane("timeline").out)
    assert onelane("cancel", "flaky").code == 0

    assert space.endings("flaky", "waiter") == ["CanceledByUser", "Succeeded"]
    assert journal.lines == one_after_another("try-1", "waiter")
    assert "Attempt 2 of job main never started" in onelane("why", "flaky").out


@pytest.mark.slow
def test_only_the_listed_reasons_are_retried_and_each_attempt_has_the_whole_timeout(operator, space, journal):
    retry = {"limit": 1, "reasons": ["JobTimeout"], "delay": "1s"}
    hangs = numbered(journal, hold=True, timeout="3s", retry=retry)
    space.create("mixed", jobs={"hangs": hangs, "fails": journal.job("fails", exit_code=1, retry=3)})

    jobs = space.finished("mixed")["jobs"]

    assert {key: (ending(job), job["attempt"]) for key, job in jobs.items()} == {
        "hangs": ("JobTimeout", 2),
        "fails": ("StepFailed", 1),
    }
    tries = [line for line in journal.lines if "try" in line]
    assert tries == [f"{what} try-{number}" for number in (1, 2) for what in ("start", "signal", "end")]
