"""A run stays within what etcd stores, whatever its jobs have to say."""

from dataclasses import replace

import pytest

from onelane.api.fields import InvalidSpec, stored_size
from onelane.api.status import JobStatus, Stop
from onelane.plan import status_size
from onelane.plan.validate import validate
from onelane.runs import messages
from tests.support.large_runs import fullest_job, fullest_retry
from tests.unit.plan.builders import accept, refuse
from tests.unit.runs.story import WORK, Story

WIDE = {"strategy": {"matrix": {"n": list(range(256))}}}
BALLAST = {"text": "x" * 500_000}
TOO_LARGE = "more than Kubernetes can store"


def test_a_job_with_every_field_set_fits_its_reserve():
    key, job = fullest_job(255)
    messages.fit(None, [job])
    retried = job.model_copy(update=fullest_retry())

    measured_apart = {"matrix", "outputs", "groups", "claims", "ticket"}
    until_the_end = {"queueDeadline", "pausedSince"}
    fields = {field.alias for field in JobStatus.model_fields.values()}
    assert set(retried.to_json()) == fields - measured_apart - until_the_end
    clock = dict.fromkeys(["queue_deadline", "paused_since"], job.queued_at)
    unfinished = job.model_copy(update=clock | dict.fromkeys(["finished_at", "reason", "failure_reason"]))
    assert stored_size(unfinished.to_json()) <= stored_size(job.to_json())
    assert stored_size(retried.to_json()) - stored_size(job.to_json()) <= status_size.RETRY_RESERVE
    assert stored_size(retried.earlier_attempts[0].to_json()) < status_size.ATTEMPT_RECORD
    assert stored_size({key: job.to_json() | {"matrix": {}, "outputs": {}}}) <= status_size.JOB_RESERVE


@pytest.mark.parametrize("letter", ["x", "é", "😀", "<", "\u2028", '"'])
def test_messages_lose_words_only_when_room_is_short(letter):
    def fitted(count, **spec):
        jobs = [JobStatus(message=letter * 800, stop=Stop(reason="", message=letter * 800)) for _ in range(count)]
        messages.fit(accept(**spec), jobs)
        return jobs[0]

    assert fitted(40, inputs=BALLAST).message == letter * 800
    cut = fitted(256, inputs=BALLAST)
    assert cut.message == cut.stop.message == letter * (len(cut.message) - 1) + "…"
    assert 2 * 256 * stored_size(cut.message) < 1536 * 1024 - 256 * (1024 + 1500) - len(BALLAST["text"])


def test_cut_messages_cause_no_second_write():
    story = Story(inputs=BALLAST, jobs={"main": WORK | WIDE | {"concurrency": "<" * 100 + "${{ matrix.n }}"}})

    first = story.run.status
    assert first.jobs["main[0]"].message.endswith("…")
    assert story.decide() == first


def test_a_run_that_cannot_fit_from_the_start_is_refused():
    with pytest.raises(InvalidSpec, match=TOO_LARGE):
        validate({"image": "i", "jobs": {"main": WORK | WIDE}}, generate_name=None, run_id="uid", marks_size=1_200_000)


def test_a_workflows_name_has_a_limit_as_every_waiter_keeps_it():
    assert accept(workflow="w" * 4096).workflow
    assert refuse(github={"workflow": "w" * 4097}).startswith("spec.workflow: the workflow has more than 4096")


def test_a_job_whose_group_no_longer_fits_is_invalid():
    legs = {"strategy": {"matrix": {"n": list(range(256)), "text": ["x" * 400]}}}
    story = Story(inputs=BALLAST, jobs={"main": WORK | legs | {"concurrency": "g" * 1000 + "${{ matrix.n }}"}})

    jobs = story.run.status.jobs
    assert jobs["main[0]"].group
    refused = next(job for job in jobs.values() if job.reason == "InvalidSpec")
    assert refused.message.startswith("spec.jobs.main.concurrency.group: the run's spec")


def test_outputs_that_no_longer_fit_fail_their_job():
    legs = {"strategy": {"matrix": {"n": list(range(256))}}, "outputs": {"o": "x" * 12_000}}
    story = Story(jobs={"main": WORK | legs})
    story.plan = replace(story.plan, size=story.plan.size + 782_000)

    assert story.pod("main[0]", step={"exit_code": 0}).jobs["main[0]"].phase == "Succeeded"
    assert TOO_LARGE in story.pod("main[1]", step={"exit_code": 0}).message
