"""A job with `retry`, from one attempt to the next."""

from dataclasses import replace
from datetime import timedelta

import pytest

from onelane.api.group import Policy
from onelane.api.ledger import State
from onelane.api.spec import Retry
from onelane.api.status import CancelMode
from onelane.runs import clocks, effects, own_pod, retries
from onelane.runs.effects import Action
from onelane.runs.events import status_events
from tests.unit.plan.builders import accept, refuse, with_job
from tests.unit.runs.story import WORK, Story

ANY_END = {"limit": 2, "reasons": ["PodLost", "StepFailed", "JobTimeout"]}


def started(retry=2, **fields):
    story = Story(jobs={"main": WORK | {"retry": retry} | fields})
    story.start()
    return story


def holding(**policy):
    story = Story(jobs={"main": WORK | {"retry": 2, "concurrency": "gpu"}})
    story.policy = Policy(**policy)
    story.verdict("gpu", State.HOLDING, "main")
    story.start()
    return story


def evict(story, job="main"):
    """The step saves a checkpoint and exits 0, which is no success."""
    return story.finish(job, disruption="evicted").jobs[job]


def actions(story):
    return [(each.action, each.name) for each in own_pod.stop(story.run.status, story.pods.values())]


def test_each_attempt_has_a_job_of_its_own_and_knows_its_number():
    story, seen = started(), []
    for _ in range(2):
        seen.append(effects.job_manifest(story.run, story.plan, "main"))
        evict(story)
        story.decide(seconds=20)
        story.start()
    seen.append(effects.job_manifest(story.run, story.plan, "main"))
    status = story.finish()

    first = Story().run.status.jobs["main"].job_name
    assert [each["metadata"]["name"] for each in seen] == [first, f"{first}-2", f"{first}-3"]
    for number, manifest in enumerate(seen, 1):
        (step,) = manifest["spec"]["template"]["spec"]["containers"]
        assert {"name": "ONELANE_ATTEMPT", "value": str(number)} in step["env"]
    job = status.jobs["main"]
    assert (status.phase, job.attempt) == ("Succeeded", 3)
    assert [(each.attempt, each.reason) for each in job.earlier_attempts] == [(1, "PodLost"), (2, "PodLost")]


def test_a_job_without_retry_stores_and_sets_nothing_for_it():
    story = Story()
    story.start()
    assert "ONELANE_ATTEMPT" not in str(effects.job_manifest(story.run, story.plan, "main"))
    assert {"attempt", "retryAt", "earlierAttempts"}.isdisjoint(evict(story).to_json())


@pytest.mark.parametrize("limit", [0, 1, 20])
def test_the_limit_counts_the_attempts_after_the_first(limit):
    story = started(limit)
    for _ in range(limit):
        assert not evict(story).final
        story.decide(minutes=5)
        story.start()
    job = evict(story)
    assert (job.reason, job.attempt, story.run.status.phase) == ("PodLost", limit + 1, "Failed")


def time_out(story):
    story.decide(minutes=11)
    return story.finish(exit_code=143).jobs["main"]


@pytest.mark.parametrize("listed", ["PodLost", "StepFailed", "JobTimeout"])
@pytest.mark.parametrize(
    ("end", "reason"),
    [
        (evict, "PodLost"),
        (lambda story: story.finish(exit_code=1).jobs["main"], "StepFailed"),
        (time_out, "JobTimeout"),
    ],
)
def test_only_a_listed_reason_is_tried_again(listed, end, reason):
    job = end(started({"limit": 1, "reasons": [listed]}, timeout="10m"))
    assert (job.attempt, job.reason) == ((2, None) if listed == reason else (1, reason))


def test_a_job_that_cannot_start_is_not_tried_again():
    story = Story(jobs={"main": WORK | {"retry": ANY_END}})
    story.pod(step={"reason": "InvalidImageName"})
    del story.pods["main"]
    assert story.decide().reason == "StartFailed"


def test_the_delay_doubles_up_to_five_minutes():
    def delays(delay):
        return [retries.delay_after(Retry(limit=20, delay=delay), n).total_seconds() for n in (1, 2, 3, 6, 20)]

    assert delays("10s") == [10, 20, 40, 300, 300]
    assert delays("1h") == [3600] * 5
    assert delays("0") == [0] * 5


def test_the_next_attempt_waits_for_the_last_pod_and_then_for_the_delay():
    story = started()
    running = {"running": True, "started": story.now}
    story.pod(step=running, disruption="evicted", deletion_deadline=story.now + timedelta(hours=2))
    assert story.decide(hours=1).jobs["main"].attempt == 1

    assert evict(story).message.startswith("Attempt 2 of 3 follows after 10s, as attempt 1 ended PodLost: ")
    assert clocks.requeue_at(story.snapshot(), story.run.status) == story.now + timedelta(seconds=10)
    assert story.decide(seconds=9).jobs["main"].job_name is None
    assert story.decide(seconds=1).jobs["main"].job_name


def test_a_job_between_attempts_has_not_ended_for_its_group_or_its_finalizer():
    story = holding()
    evict(story)
    assert not own_pod.has_ended(story.run, "main")
    assert effects.needs_finalizer(story.run.status)
    assert story.run.status.phase == "Running"


def test_a_pause_stops_no_retry():
    story = holding()
    story.policy = Policy(paused=True)
    evict(story)
    assert story.decide(seconds=10).jobs["main"].job_name


@pytest.mark.parametrize("protected", [True, False])
@pytest.mark.parametrize(
    "act",
    [{"cancel": CancelMode.GRACEFUL}, {"cancel": CancelMode.FORCE}, {"canceled_jobs": {"main"}}, {"deleting": True}],
)
def test_a_cancel_or_a_deletion_ends_a_job_in_its_delay_at_once(act, protected):
    story = holding(protected=protected)
    evict(story)
    status = story.annotate(**act)
    assert (status.phase, status.jobs["main"].reason, status.jobs["main"].job_name) == (
        "Failed",
        "CanceledByUser",
        None,
    )


def test_a_canceled_attempt_is_never_tried_again():
    story = started(ANY_END)
    story.cancel()
    job = story.finish(exit_code=143).jobs["main"]
    assert (job.reason, job.attempt) == ("CanceledByUser", 1)


@pytest.mark.parametrize("protected", [True, False])
def test_protection_covers_the_delay(protected):
    story = Story(concurrency="pipeline", jobs={"main": WORK | {"retry": 1, "concurrency": "gpu"}})
    story.verdict("pipeline", State.HOLDING)
    story.verdict("gpu", State.HOLDING, "main")
    story.ledgers["gpu"] = replace(story.ledgers["gpu"], protected=protected)
    story.start()
    evict(story)
    story.verdict("pipeline", State.STOPPING, reason="CanceledInProgress", by="newer")
    job = story.decide(seconds=10).jobs["main"]
    assert (job.final, bool(job.job_name)) == (not protected, protected)


def test_a_protected_attempt_that_is_lost_in_a_deleted_run_is_the_last():
    story = holding(protected=True)
    assert story.annotate(deleting=True).jobs["main"].stop is None
    assert (evict(story).reason, story.run.status.final) == ("PodLost", True)


def test_each_attempt_has_the_whole_timeout_and_queue_limit():
    story = started(timeout="5h")
    story.decide(hours=4)
    evict(story)
    # The operator was down for longer than the limit.
    story.decide(hours=4)
    assert not story.decide(hours=2.9).final
    story.start()
    assert story.decide(hours=4.9).jobs["main"].stop is None
    evict(story)
    story.decide(seconds=20)
    assert story.decide(hours=3).jobs["main"].reason == "QueueTimeout"


@pytest.mark.parametrize("holder", [None, "main"])
def test_a_protected_holder_that_has_begun_has_no_queue_limit_in_a_later_attempt(holder):
    group = {"concurrency": "gpu"}
    story = Story(jobs={"main": WORK | {"retry": 1} | (group if holder else {})}, **({} if holder else group))
    story.policy = Policy(protected=True)
    story.verdict("gpu", State.HOLDING, holder)
    story.start()
    evict(story)
    story.decide(seconds=10)
    assert not story.decide(hours=4).final


def test_the_rest_of_the_run_sees_only_the_last_attempt():
    sweep = WORK | {"retry": {"limit": 1, "reasons": ["StepFailed"]}, "strategy": {"matrix": {"n": [1, 2]}}}
    story = Story(cancelOnFailure=True, jobs={"train": sweep, "other": WORK, "alarm": WORK | {"needs": "train"}})
    jobs = story.finish("train[0]", exit_code=1).jobs
    assert [job.phase for job in jobs.values()].count("Failed") == 0

    story.decide(seconds=10)
    jobs = story.finish("train[0]", exit_code=1).jobs
    assert [jobs[key].reason for key in ("train[0]", "train[1]", "other")] == ["StepFailed", *["SiblingFailed"] * 2]


def test_only_the_last_attempt_gives_outputs():
    outputs = {"steps": [{"id": "s", "run": "work"}], "outputs": {"loss": "${{ steps.s.outputs.loss }}"}}
    story = started(ANY_END, **outputs)
    assert story.finish(exit_code=1, message="loss=9").jobs["main"].outputs == {}
    story.decide(seconds=10)
    assert story.finish().jobs["main"].outputs == {"loss": ""}


def test_a_failed_attempt_keeps_its_job_and_a_lost_one_does_not():
    story = started(ANY_END)
    story.finish(exit_code=1)
    story.decide(seconds=10)
    lost = evict(story).earlier_attempts[-1]
    assert actions(story) == [(Action.DELETE_JOB, lost.job_name)]


def test_a_late_pod_of_an_earlier_attempt_is_deleted_and_never_recorded():
    story = started(ANY_END)
    story.finish(exit_code=1)
    story.pods["late"] = replace(story.pods["main"], name="late", uid="late", gated=True, node=None, containers=())
    assert story.decide(seconds=10).jobs["main"].pod_uid is None
    assert actions(story) == [(Action.DELETE_POD, "late")]
    assert not list(own_pod.let_in(story.run.status, story.pods.values()))


def test_a_job_whose_count_was_cut_in_its_delay_does_not_begin_again():
    story = started()
    evict(story)
    story.pods.clear()
    status = story.run.status.model_copy(deep=True)
    status.jobs["main"] = status.jobs["main"].model_copy(
        update={"attempt": None, "retry_at": None, "earlier_attempts": []}
    )
    status = story.annotate(status=status)
    assert (status.reason, status.jobs["main"].job_name) == ("InvalidSpec", None)


def test_a_retry_gives_one_event():
    story = started()
    before = story.run.status
    evict(story)
    delayed = story.run.status
    assert [each.reason for each in status_events(story.run, story.plan, before)] == ["Retrying"]
    story.decide(seconds=10)
    assert not list(status_events(story.run, story.plan, delayed))


@pytest.mark.parametrize(
    ("retry", "path"),
    [
        (-1, "retry"),
        (21, "retry"),
        (True, "retry"),
        (1.5, "retry"),
        ("3", "retry"),
        ({}, "retry.limit"),
        ({"limit": 21}, "retry.limit"),
        ({"limit": 1, "reasons": []}, "retry.reasons"),
        ({"limit": 1, "reasons": ["PodLost", "CanceledByUser"]}, "retry.reasons[1]"),
        ({"limit": 1, "delay": "soon"}, "retry.delay"),
        ({"limit": 1, "backoff": "1s"}, "retry.backoff"),
    ],
)
def test_a_bad_value_is_refused_with_its_path(retry, path):
    assert refuse(**with_job(retry=retry)).partition(": ")[0] == f"spec.jobs.a.{path}"


def test_a_number_is_short_for_a_block():
    short, long = (accept(**with_job(retry=each)) for each in (3, {"limit": 3, "reasons": ["PodLost"], "delay": "10s"}))
    assert short.spec == long.spec
