"""Queues and their clocks. No pod ever starts here, so the first member holds its group for good."""

import json
from datetime import datetime, timedelta

import pytest

from hack.harness.space import NEVER_SCHEDULED
from onelane.api import names
from onelane.kube.kinds import GROUPS, JOBS, LEASES, RUNS
from tests.support.samples import IN_LINE

IN_LINE_FOR_PROD = IN_LINE | {"group": "prod"}


@pytest.fixture
def enqueue(space):
    def enqueue(name, concurrency=IN_LINE_FOR_PROD, **spec):
        return space.create(name, concurrency=concurrency, podTemplate=NEVER_SCHEDULED, **spec)

    return enqueue


def between(status, first, second):
    return datetime.fromisoformat(status[second]) - datetime.fromisoformat(status[first])


def test_a_run_that_waits_too_long_times_out_and_leaves_the_queue(operator, space, enqueue):
    enqueue("holder")
    enqueue("impatient", maxQueuedDuration="2s")
    enqueue("patient", maxQueuedDuration="100h")

    status = space.finished("impatient")
    assert (status["phase"], status["failureReason"], status["reason"]) == ("Failed", "Canceled", "QueueTimeout")
    assert between(status, "queuedAt", "finishedAt") >= timedelta(seconds=2)
    assert space.event("impatient", "QueueTimeout")["type"] == "Warning"
    space.wait_for_queue("patient")
    assert between(space.status("patient"), "queuedAt", "queueDeadline") == timedelta(hours=3)
    assert "finalizers" not in space.get("patient")["metadata"]


def test_a_restart_does_not_reset_the_queue_clock(start_operator, space, enqueue):
    operator = start_operator("--max-queued-duration", "0")
    enqueue("holder")
    enqueue("waiter", maxQueuedDuration="5s")
    before = space.wait("waiter", phase="Queued")
    operator.kill()
    operator.start()

    after = space.finished("waiter")
    assert (after["reason"], after["queuedAt"]) == ("QueueTimeout", before["queuedAt"])
    assert "queueDeadline" not in space.status("holder")


def test_a_shortened_limit_reaches_those_who_already_wait(operator, space, enqueue):
    space.declare("prod", maxQueuedDuration="0", paused=True)
    enqueue("waiter")
    space.wait("waiter", pausedSince=bool)
    space.change_policy("prod", maxQueuedDuration="1h", paused=False)
    resumed = space.wait("waiter", queueDeadline=bool)
    assert resumed["pausedSeconds"] > 0
    space.change_policy("prod", maxQueuedDuration="2s")

    assert space.endings("waiter") == ["QueueTimeout"]


def test_policy_turns_away_strangers_and_those_past_max_pending(operator, space, enqueue):
    space.declare("production", group="PROD", queue="max", maxPending=1, allowedWorkflows=["ship"])
    for name, workflow in {"holder": "ship", "stranger": "lint", "waiter": "ship", "extra": "ship"}.items():
        enqueue(name, {"group": "prod", "cancelInProgress": True}, workflow=workflow)

    assert space.endings("stranger", "extra") == ["WorkflowNotAllowed", "QueueFull"]
    assert space.status("stranger")["failureReason"] == "Invalid"
    shown = space.wait("production", kind=GROUPS, holder="holder", waiting=1)
    assert [member["run"] for member in shown["queue"]] == ["waiter"]
    assert [group["metadata"]["name"] for group in space.groups()] == ["production"]


def test_a_declaration_replaces_the_automatic_group_and_the_older_of_two_counts(operator, space, enqueue):
    enqueue("first")
    enqueue("second")
    space.wait(names.group_key("prod"), kind=GROUPS, holder="first", waiting=1)

    space.declare("prod", limit=2)
    space.wait("prod", kind=GROUPS, holder="first +1")
    space.wait_until_gone(names.group_key("prod"), GROUPS)
    space.declare("again", group="Prod", limit=5)
    conditions = space.wait("again", kind=GROUPS, conditions=bool)["conditions"]
    assert {(c["type"], c["status"], c["reason"]) for c in conditions} == {
        ("Ready", "False", "Duplicate"),
        ("Stalled", "True", "Duplicate"),
    }

    enqueue("third")
    space.wait_for_queue("third")
    space.delete("prod", GROUPS)
    space.wait("again", kind=GROUPS, holder="first +2")


def test_an_idle_automatic_group_goes_unless_someone_edited_it(operator, space, enqueue):
    for name in ("edited", "untouched"):
        enqueue(name, name)
        space.wait(names.group_key(name), kind=GROUPS, holder=name)
        space.cancel(name)
        space.wait(names.group_key(name), kind=GROUPS, idleSince=bool)
    space.change_policy(names.group_key("edited"), limit=2)
    for name in ("edited", "untouched"):
        long_ago = {"status": {"idleSince": "2020-01-01T00:00:00Z"}}
        space.api.patch(GROUPS.path(space.namespace, names.group_key(name), "status"), long_ago)

    space.wait_until_gone(names.group_key("untouched"), GROUPS)
    space.wait(names.group_key("edited"), kind=GROUPS, observedGeneration=2)


def test_displacing_unrelated_work_warns_both_runs(operator, space, enqueue):
    canceling = {"group": "ci-${{ inputs.missing }}${{ github.base_ref }}", "cancelInProgress": True}
    enqueue("release", canceling, workflow="ci", github={"ref": "refs/heads/main"})
    space.wait("release", "main", podName=bool)
    enqueue("feature", canceling, workflow="ci", github={"ref": "refs/heads/try", "base_ref": ""})

    for name in ("release", "feature"):
        warning = space.event(name, "GroupCollision")
        assert warning["type"] == "Warning"
        assert "'ci-'" in warning["message"]
        assert "github.ref ('refs/heads/try' and 'refs/heads/main')" in warning["message"]
    assert "inputs.missing, github.base_ref is missing or empty" in space.event("feature", "BlankInGroup")["message"]
    assert space.endings("release") == ["CanceledInProgress"]


@pytest.mark.slow
def test_a_burst_larger_than_a_batch_leaves_only_the_newest(start_operator, space, enqueue):
    runs = [f"run-{number}" for number in range(260)]
    for name in runs:
        enqueue(name, {"group": "prod", "cancelInProgress": True})
    start_operator()

    space.wait(runs[-1], "main", podName=bool)
    assert set(space.endings(*runs[:-1])) == {"CanceledInProgress", "Superseded"}
    assert [run["metadata"]["name"] for run in space.runs() if "jobName" in json.dumps(run["status"])] == runs[-1:]


def test_a_ttl_deletes_finished_runs_but_none_that_gitops_would_run_again(start_operator, space):
    operator = start_operator("--ttl-after-finished", "1s")
    skipped = {"jobs": {"main": {"if": False, "steps": [{"run": "true"}]}}}
    tracked = {"argocd.argoproj.io/tracking-id": "app:onelane.dev/WorkflowRun:ci/tracked"}
    space.create("tracked", {"annotations": tracked}, **skipped)
    space.create("kept", ttlAfterFinished="2h", **skipped)
    space.create("hook", {"annotations": tracked | {"argocd.argoproj.io/hook": "PreSync"}}, **skipped)
    space.wait_until_gone("hook")
    space.create("across-a-restart", ttlAfterFinished="3s", **skipped)
    space.finished("across-a-restart")
    operator.kill()
    operator.start()

    space.wait_until_gone("across-a-restart")
    assert [run["metadata"]["name"] for run in space.runs()] == ["kept", "tracked"]


def test_a_saved_copy_of_a_finished_run_is_a_new_run(operator, space):
    space.create("original", jobs={"main": {"if": False, "steps": [{"run": "true"}]}})
    space.finished("original")
    saved = space.get("original")
    saved["metadata"] = {"name": "copy"}
    space.api.request("POST", RUNS.path(space.namespace), saved)

    assert space.finished("copy")["arrival"] > saved["status"]["arrival"]


def test_a_label_on_the_automatic_group_does_not_outrank_a_declaration(operator, space, enqueue):
    enqueue("holder")
    space.wait(names.group_key("prod"), kind=GROUPS, holder="holder")
    space.kubectl("label", "concurrencygroup", names.group_key("prod"), "team=billing")
    space.declare("prod", queue="none")
    enqueue("newcomer")

    assert space.endings("newcomer") == ["QueueFull"]


def test_a_lease_that_lost_its_label_gets_it_back(operator, space, enqueue):
    enqueue("holder")
    space.wait("holder", grantedAt=bool)
    operator.kill()
    space.kubectl("label", "lease", names.lease_name(names.group_key("prod")), f"{names.GROUP_LABEL}-")
    operator.start()
    enqueue("waiter")

    space.wait_for_queue("waiter")
    assert [lease["spec"]["holderIdentity"] for lease in space.leases()] == ["holder"]


def test_a_lease_that_only_a_foreign_finalizer_keeps_grants_nothing(operator, space, enqueue):
    space.declare("prod", limit=2)
    enqueue("holder")
    space.wait("holder", grantedAt=bool)
    operator.kill()
    lease = LEASES.path(space.namespace, names.lease_name(names.group_key("prod")))
    space.api.patch(lease, {"metadata": {"finalizers": ["example.com/keep"]}})
    space.api.request("DELETE", lease)
    enqueue("next")
    operator.start()

    assert "grantedAt" not in space.wait("next", phase="Queued")
    assert [each["spec"]["holderIdentity"] for each in space.leases()] == ["holder"]
    space.api.patch(lease, {"metadata": {"finalizers": None}})
    space.wait("next", grantedAt=bool)


def test_a_pod_that_lost_its_owner_can_still_be_canceled(operator, space, enqueue):
    enqueue("orphaned")
    job = space.wait("orphaned", "main", podName=bool)["jobName"]
    space.delete(job, JOBS, "Orphan")
    space.wait_until_gone(job, JOBS)
    space.cancel("orphaned")

    assert space.endings("orphaned") == ["CanceledByUser"]
