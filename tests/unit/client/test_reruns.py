"""What a rerun takes over, and what the operator's decisions then make of it."""

from dataclasses import replace

import pytest

from onelane.api.status import Phase
from onelane.client.errors import InvalidRequest
from onelane.client.reruns import spec_for_failed, spec_with_inputs
from onelane.errors import CommandError
from tests.unit.runs.story import WORK, Story

SWEEP = {
    "prepare": WORK | {"outputs": {"data": "${{ github.run_id }}/${{ github.run_attempt }}"}},
    "fit": WORK | {"needs": "prepare", "strategy": {"matrix": {"rate": [1, 2, 3]}, "failFast": False}},
    "report": WORK | {"needs": "fit", "if": "always()"},
}


def finish(story, key, code=0):
    story.pod(key, step={"exit_code": code, "started": story.now}, phase="Failed" if code else "Succeeded")


def play(story, *failing):
    """Takes the run to its end, and returns the jobs that executed."""
    executed = []
    while due := [key for key, job in story.run.status.jobs.items() if job.job_name and not job.final]:
        assert due[0] not in executed
        finish(story, due[0], int(due[0] in failing))
        executed.append(due[0])
    return executed


def again(story):
    return Story(**spec_for_failed(story.run))


def test_each_rerun_executes_only_what_is_left_and_what_follows_it():
    first = Story(jobs=SWEEP)
    play(first, "fit[0]", "fit[2]")

    second = again(first)
    assert play(second, "fit[2]") == ["fit[0]", "fit[2]", "report"]
    second.run = replace(second.run, uid="another")
    third = again(second)

    assert play(third) == ["fit[2]", "report"]
    assert third.run.status.phase is Phase.SUCCEEDED
    assert third.run.status.jobs["prepare"].outputs == {"data": "uid/1"}
    assert (third.plan.spec.rerun_of.run_id, third.plan.spec.rerun_of.run_attempt) == ("uid", 3)


def test_a_clean_up_after_a_cancel_is_not_taken_for_the_end_of_the_work():
    first = Story(jobs={"a": WORK, "b": WORK | {"needs": "a"}, "tidy": WORK | {"needs": "b", "if": "always()"}})
    first.start("a")
    first.cancel()
    finish(first, "a", 143)
    assert play(first) == ["tidy"]

    assert play(again(first)) == ["a", "b", "tidy"]


def test_a_rerun_that_is_canceled_in_the_queue_loses_no_result():
    first = Story(jobs=SWEEP)
    play(first, "fit[1]")
    second = Story(**spec_for_failed(first.run), concurrency="busy")
    second.cancel()

    assert spec_for_failed(second.run)["rerunOf"]["succeeded"].keys() == {"prepare", "fit[0]", "fit[2]"}


@pytest.mark.parametrize(("stated", "following"), [("4", 5), (4, 5), ("0", 2), ("many", 2), ("²", 2)])
def test_the_count_goes_on_from_a_stated_run_attempt(stated, following):
    story = Story(github={"run_attempt": stated})
    play(story, "main")

    assert spec_for_failed(story.run)["rerunOf"]["runAttempt"] == following


def test_a_run_must_have_ended_with_work_left():
    story = Story(jobs={"main": WORK, "never": WORK | {"if": "false"}})
    with pytest.raises(InvalidRequest, match="has not ended"):
        spec_for_failed(story.run)

    play(story)
    with pytest.raises(InvalidRequest, match="nothing to rerun"):
        spec_for_failed(story.run)


def test_nothing_is_taken_from_a_status_that_was_damaged():
    story = Story(jobs=SWEEP)
    finish(story, "prepare")
    del story.run.status.jobs["fit[1]"]
    assert story.decide().has_ended
    assert story.run.status.jobs["prepare"].phase is Phase.SUCCEEDED

    with pytest.raises(InvalidRequest, match="none of its results count"):
        spec_for_failed(story.run)


def test_results_that_do_not_fit_beside_the_spec_are_refused_before_a_run_is_made():
    jobs = {"a": WORK | {"outputs": {"x": "${{ vars.result }}"}}, "b": WORK}
    story = Story(jobs=jobs, vars={"result": "x" * 10_000, "padding": "x" * 510_000})
    play(story, "b")

    with pytest.raises(InvalidRequest, match=r"without --failed: spec: it is larger than 512 KiB"):
        spec_for_failed(story.run)


def changed(**given):
    run = Story(
        inputs={"epochs": 3, "dry": True, "model": "a", "rates": [1]},
        github={"ref": "main", "event": {"inputs": {"epochs": "3"}}},
        concurrency="${{ inputs.model }}${{ inputs.suffix }}",
    ).run
    return spec_with_inputs(run, run.spec, given)


def test_a_changed_input_keeps_its_type_and_its_copy_in_the_event():
    spec = changed(EPOCHS="20", dry="false", model="7", rates="[0.1, 2]", suffix="b")

    assert spec["inputs"] == {"epochs": 20, "dry": False, "model": "7", "rates": [0.1, 2], "suffix": "b"}
    assert spec["github"] == {"ref": "main", "event": {"inputs": {"epochs": "20"}}}


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"epoch": "1"}, "no such input; did you mean epochs"),
        ({"epochs": "many"}, "-i epochs: must be a number"),
        ({"rates": "0.1"}, "-i rates: must be a list"),
        ({"rates": "[NaN]"}, "-i rates: must be a list"),
        ({"model": ""}, "spec.concurrency.group: the group comes out empty"),
    ],
)
def test_a_wrong_input_is_refused(given, error):
    with pytest.raises(CommandError, match=error):
        changed(**given)
