"""A status that someone else wrote or cut."""

import random
from dataclasses import replace

import pytest

from onelane.api.group import Policy
from onelane.api.ledger import State
from onelane.api.objects import Run
from onelane.api.status import Phase, Stop
from onelane.runs import integrity, own_pod
from onelane.runs.effects import Action
from tests.unit.runs.random_story import random_story
from tests.unit.runs.story import START, WORK, Story

FORGED = {
    "phase": list(Phase),
    "group": ["another"],
    "reason": ["StepFailed"],
    "stop": [Stop(reason="Superseded", message="")],
    "job_name": ["another"],
    "pod_uid": ["another"],
    "attempt": [0, 1, 2, 10**9],
    "reused": [True],
    **{name: [START] for name in ("queued_at", "granted_at", "started_at", "finished_at", "cleanup_deadline")},
    "retry_at": [START],
}


def overwrite(story, job=None, **fields):
    status = story.run.status.model_copy(deep=True)
    for name, value in fields.items():
        setattr(status.jobs[job] if job else status, name, value)
    story.run = replace(story.run, status=status)
    return story.decide()


def without(story, key):
    return {other: job for other, job in story.run.status.jobs.items() if other != key}


def test_nothing_that_the_operator_writes_is_taken_for_damage():
    for seed in range(150):
        for story in random_story(seed):
            assert story.run.status.final or integrity.find_damage(story.run, story.plan) is None, seed


def test_no_single_edit_crashes_a_decision_or_makes_unproven_work_green():
    for seed in range(250):
        dice = random.Random(seed)
        moment = dice.randrange(10)
        for count, story in enumerate(random_story(seed)):
            if count == moment and not story.run.status.final:
                job = dice.choice(list(story.run.status.members))
                model = type(story.run.status.members[job])
                name = dice.choice(list(model.model_fields))
                blank = model.model_fields[name].get_default(call_default_factory=True)
                status = overwrite(story, job, **{name: dice.choice([blank, *FORGED.get(name, [])])})
                assert status.has_ended or integrity.find_damage(story.run, story.plan) is None, seed
        if story.run.status.phase is Phase.SUCCEEDED:
            assert story.pods["first"].steps[0].exit_code == 0, seed


@pytest.mark.parametrize(
    ("edit", "field"),
    [
        (lambda story: overwrite(story, jobs=without(story, "ship")), "status.jobs.ship"),
        (lambda story: overwrite(story, jobs=without(story, "test[1]")), "status.jobs.test"),
        (lambda story: overwrite(story, "test[0]", matrix=None), "status.jobs.test"),
        (lambda story: overwrite(story, "ship", phase=Phase.SKIPPED, finished_at=START), "status.jobs.ship"),
        (lambda story: overwrite(story, "test[1]", phase=Phase.SKIPPED, finished_at=START), "status.jobs.test"),
        (lambda story: overwrite(story, "test[1]", phase=Phase.SUCCEEDED, finished_at=START), "status.jobs.test"),
        (lambda story: overwrite(story, "test[0]", job_name="of-another-run"), "status.jobs.test[0].jobName"),
        (lambda story: overwrite(story, "test[1]", matrix={"n": 1}), "status.jobs.test"),
        (lambda story: overwrite(story, "test[0]", paused_seconds=1e18), "status.jobs.test[0].pausedSeconds"),
        (lambda story: overwrite(story, queued_at=START.replace(year=9999)), "status.queuedAt"),
        (lambda story: overwrite(story, workflow="allowed"), "status.workflow"),
    ],
)
def test_success_needs_proof_for_every_planned_job(edit, field):
    legs = {"strategy": {"matrix": {"n": [1, 2]}, "maxParallel": 1}}
    status = edit(Story(jobs={"test": WORK | legs, "ship": WORK | {"needs": "test"}}))
    assert (status.failure_reason, status.message.partition(":")[0]) == ("Invalid", field)


def test_a_finished_run_that_can_be_read_only_in_part_keeps_its_result():
    stored = Story().pod(step={"exit_code": 0}).to_json()
    stored["jobs"]["main"]["phase"] = "Neutral"
    metadata = {"name": "run", "namespace": "ci", "uid": "uid", "resourceVersion": 1, "generation": 1}
    run = Run.read({"metadata": metadata | {"creationTimestamp": START.isoformat()}, "status": stored})
    assert (run.has_ended, run.status.phase) == (True, "Succeeded")


def test_outputs_that_were_cut_do_not_reach_the_next_job_as_blanks():
    story = Story(jobs={"main": WORK | {"outputs": {"tag": "v1"}}, "other": WORK})
    story.pod(step={"exit_code": 0})
    assert overwrite(story, "main", outputs={}).reason == "InvalidSpec"


def test_a_grant_that_the_ledger_does_not_show_starts_nothing_until_it_does():
    story = Story(concurrency="prod")
    story.verdict("prod", State.WAITING)
    assert overwrite(story, granted_at=START).jobs["main"].phase == "Pending"
    assert story.verdict("prod", State.HOLDING).jobs["main"].job_name


@pytest.mark.parametrize("protected", [True, False])
def test_a_pod_whose_record_was_cut_is_waited_for_and_stays_protected(protected):
    story = Story(jobs={"main": WORK | {"concurrency": "prod"}})
    story.policy = Policy(protected=protected)
    story.verdict("prod", State.HOLDING, "main")
    story.start()

    status = overwrite(story, jobs={})
    assert (status.final, status.jobs["main"].pod_uid) == (False, "main")
    assert [each.action for each in own_pod.stop(status, story.pods.values())] == [Action.DELETE_POD] * (not protected)
    assert story.pod(step={"exit_code": 0}).reason == "InvalidSpec"
