"""Matrices in a pool, the legs context, canceling one job, and reusing what succeeded before."""

import json
from dataclasses import replace

import pytest

from onelane.api.group import Policy
from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.api.objects import Run
from onelane.api.status import Phase, RunStatus
from onelane.controller.examination import read_run
from onelane.groups import queue
from onelane.groups.membership import requests_of
from onelane.plan.origin import origin_of
from onelane.runs import own_pod
from tests.unit.plan.builders import job, refuse
from tests.unit.runs.story import WORK, Story

POOL = {"concurrency": {"group": "pool", "queue": "max"}}
GIVES_LOSS = {"steps": [{"id": "s", "run": "work"}], "outputs": {"loss": "${{ steps.s.outputs.loss }}"}}


def matrix(count, **strategy):
    return {"strategy": {"matrix": {"n": list(range(count))}, **strategy}}


def phases(status):
    return {key: job.reason or job.phase for key, job in status.jobs.items()}


def pool_decides(story):
    ledger = story.ledgers.get("pool") or Ledger(1, "pool")
    asking = requests_of(story.run, origin_of(story.run.spec, None), story.run.status)
    story.ledgers["pool"] = queue.decide(
        ledger,
        story.policy,
        newcomers=[each for each in asking if each.member not in ledger.by_member],
        ended=[each.member for each in ledger.entries if each.uid == "uid" and own_pod.has_ended(story.run, each.job)],
        terminating=False,
        now=story.now,
        has_older_run=lambda _: False,
    ).ledger
    return story.decide()


def test_a_sweep_that_is_larger_than_the_queue_and_longer_than_its_limit_finishes_whole_and_in_order():
    story = Story(jobs={"train": WORK | POOL | matrix(12)})
    story.policy = Policy(limit=2, maxPending=3, maxQueuedDuration="1h")
    assert "held back" in pool_decides(story).jobs["train[11]"].message

    for index in range(12):
        holders = [each.job for each in story.ledgers["pool"].holders]
        assert holders == [f"train[{n}]" for n in range(index, min(index + 2, 12))]
        assert len(story.ledgers["pool"].waiters) <= 3
        for key in holders:
            story.start(key)
        story.decide(hours=2)
        story.finish(holders[0])
        pool_decides(story)
    assert story.run.status.phase == "Succeeded"


def test_the_clock_of_a_leg_runs_while_only_others_hold_the_pool():
    story = Story(jobs={"train": WORK | POOL | matrix(3)})
    story.policy = Policy(maxPending=1, maxQueuedDuration="1h")
    story.ledgers["pool"] = Ledger(1, "pool", (Entry("other", "other", State.HOLDING, 0, Arrival(0, 1)),))
    assert not pool_decides(story).jobs["train[2]"].final
    assert set(phases(story.decide(hours=1)).values()) == {"QueueTimeout"}


def test_a_sweep_that_has_begun_outlasts_a_queue_that_others_have_filled():
    story = Story(jobs={"train": WORK | POOL | matrix(2, maxParallel=1)})
    story.policy = Policy(maxPending=1)
    pool_decides(story)
    story.finish("train[0]")
    others = [
        Entry(name, name, state, 0, Arrival(0, 1)) for name, state in [("a", State.HOLDING), ("b", State.WAITING)]
    ]
    story.ledgers["pool"] = Ledger(1, "pool", tuple(others))
    assert "held back" in pool_decides(story).jobs["train[1]"].message

    story.ledgers["pool"] = Ledger(1, "pool")
    assert pool_decides(story).jobs["train[1]"].job_name


def test_a_job_reads_each_leg_of_the_matrix_that_it_needs():
    best = {"needs": "train", "if": "always()", "outputs": {"all": "${{ toJSON(legs.train) }}"}}
    best["outputs"]["last"] = "${{ needs.train.outputs.loss }}"
    train = GIVES_LOSS | matrix(12, failFast=False) | {"if": "matrix.n < 2 || matrix.n > 9"}
    story = Story(jobs={"train": train, "best": WORK | best})
    story.finish("train[10]", message="loss=0.1")
    story.finish("train[1]", exit_code=1)
    story.finish("train[0]", message="loss=0.5")
    story.annotate(canceled_jobs={"train[11]"})

    outputs = story.finish("best").jobs["best"].outputs
    legs = json.loads(outputs["all"])
    assert [leg["matrix"] for leg in legs] == [{"n": n} for n in range(12)]
    assert [leg["result"] for leg in legs] == ["success", "failure", *["skipped"] * 8, "success", "cancelled"]
    assert (legs[0]["outputs"], legs[10]["outputs"], outputs["last"]) == ({"loss": "0.5"}, {"loss": "0.1"}, "0.1")


@pytest.mark.parametrize(("needs", "cause"), [([], "needs"), (["a"], "has no matrix")])
def test_legs_are_only_those_of_a_matrix_in_needs(needs, cause):
    message = refuse(jobs={"a": job(), "b": job("echo ${{ toJSON(legs.a) }}", needs=needs)})
    assert message.startswith("spec.jobs.b.steps[0].run: ")
    assert cause in message


def test_one_canceled_leg_stops_no_other_and_the_run_is_not_green():
    story = Story(cancelOnFailure=True, jobs={"train": WORK | matrix(3, maxParallel=2)})
    story.start("train[0]")
    assert not story.annotate(canceled_jobs={"train[0]"}).jobs["train[0]"].final
    for key in story.run.status.jobs:
        status = story.finish(key)
    assert list(phases(status).values()) == ["CanceledByUser", "Succeeded", "Succeeded"]
    assert (status.phase, status.failure_reason) == ("Failed", "Canceled")


@pytest.mark.parametrize(
    ("condition", "why"),
    [
        ({}, "an earlier job did not succeed"),
        ({"if": "cancelled()"}, "its if is false: cancelled(), where cancelled() is false"),
    ],
)
def test_a_job_after_a_failed_leg_blames_its_if_only_if_it_has_one(condition, why):
    story = Story(jobs={"train": WORK | matrix(1), "best": WORK | {"needs": "train"} | condition})
    assert story.finish("train[0]", exit_code=1).jobs["best"].message == f"Skipped, as {why}."


def test_a_job_that_is_canceled_before_its_turn_never_joins_its_group():
    story = Story(jobs={"first": WORK, "train": WORK | POOL | matrix(2) | {"needs": "first"}})
    story.annotate(canceled_jobs={"train"})
    status = story.finish("first")
    assert [(each.reason, each.group) for each in status.jobs.values()][1:] == [("CanceledByUser", None)] * 2


@pytest.mark.parametrize(
    ("annotations", "canceled"),
    [
        ({"onelane.dev/cancel-job": "a, b[1]"}, {"a", "b[1]"}),
        ({"onelane.dev/cancel-job.x": "a", "onelane.dev/cancel-job.y": "b"}, {"a", "b"}),
        ({"onelane.dev/cancel-jobs": "a"}, set()),
    ],
)
def test_the_annotations_that_cancel_a_job_add_up(annotations, canceled):
    metadata = {"name": "run", "namespace": "ci", "uid": "uid", "resourceVersion": 1, "generation": 1}
    run = Run.read({"metadata": metadata | {"creationTimestamp": "2030-01-01T00:00:00Z", "annotations": annotations}})
    assert run.canceled_jobs == canceled


def rerun(succeeded, **jobs):
    return Story(jobs=jobs, rerunOf={"name": "old", "runId": "old-uid", "runAttempt": 2, "succeeded": succeeded})


def test_what_succeeded_is_reused_unless_it_follows_a_job_that_executes():
    says = {
        "outputs": {"seen": "${{ github.run_id }} ${{ github.run_attempt }} ${{ join(legs.train.*.outputs.loss) }}"}
    }
    story = rerun(
        {"data": {}, "train[0]": {"matrix": {"n": 0}, "outputs": {"loss": "1"}}, "report": {"outputs": {"seen": ""}}},
        data=WORK,
        train=GIVES_LOSS | matrix(2) | {"needs": "data"},
        report=WORK | says | {"needs": "train", "if": "always()"},
    )
    assert [key for key, each in story.run.status.jobs.items() if each.reused] == ["data", "train[0]"]
    story.finish("train[1]", message="loss=2")
    status = story.finish("report")
    assert (status.phase, status.jobs["report"].outputs) == ("Succeeded", {"seen": "old-uid 2 1,2"})


def test_a_leg_whose_values_have_changed_executes():
    assert rerun({"train[0]": {"matrix": {"n": 7}}}, train=WORK | matrix(1)).run.status.jobs["train[0]"].job_name


@pytest.mark.parametrize(
    ("succeeded", "path"), [({"b": {}}, "b"), ({"a[0]": {}}, "a[0]"), ({"a": {"outputs": {"x": ""}}}, "a.outputs")]
)
def test_an_earlier_success_must_fit_the_spec(succeeded, path):
    message = refuse(rerunOf={"name": "old", "runId": "id", "runAttempt": 2, "succeeded": succeeded})
    assert message.startswith(f"spec.rerunOf.succeeded.{path}: ")


def test_a_status_cannot_claim_a_success_that_the_spec_does_not_list():
    story = rerun({"a": {}}, a=WORK, b=WORK | {"needs": "c"}, c=WORK)
    status = story.run.status.model_copy(deep=True)
    status.jobs["c"] = status.jobs["a"].model_copy()
    assert story.annotate(status=status).reason == "InvalidSpec"


def test_a_run_that_began_with_no_run_attempt_goes_on_without_one():
    story = Story(concurrency="try-${{ github.run_attempt }}")
    assert story.run.status.group == "try-1"
    story.plan = replace(story.plan, from_first_release=True)
    status = story.annotate(status=RunStatus())
    assert (status.phase, status.group) == (Phase.QUEUED, "try-")

    found = read_run(story.run, generate_name=None)
    assert (found.damage, found.plan.concurrency[0].group) == (None, "try-")
