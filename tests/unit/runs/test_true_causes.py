"""A status says what really stopped, skipped or spared a job."""

import pytest

from onelane.api.group import Policy
from onelane.api.ledger import State
from onelane.api.status import CancelMode
from tests.unit.runs.story import WORK, Story


def cleaning_up():
    story = Story(concurrency="deploy", jobs={"main": WORK | {"if": "always()"}})
    story.verdict("deploy", State.HOLDING)
    story.start()
    assert story.verdict("deploy", State.STOPPING, reason="CanceledInProgress", by="new").jobs["main"].stop is None
    return story


def test_a_forced_cancel_and_not_the_newcomer_is_what_stops_a_clean_up_job():
    story = cleaning_up()
    story.cancel(CancelMode.FORCE)

    status = story.finish(exit_code=143)

    assert (status.reason, status.canceled_by) == ("CanceledInProgress", "new")
    assert (status.jobs["main"].reason, status.jobs["main"].canceled_by) == ("CanceledByUser", None)
    assert status.message.endswith("not what stopped job main: Canceled with the annotation onelane.dev/cancel=force.")


def test_a_clean_up_job_that_runs_out_of_time_says_so():
    story = cleaning_up()
    story.decide(minutes=6)

    status = story.finish(exit_code=143)

    assert status.jobs["main"].message.startswith("Its 5m for clean-up were over.")
    assert status.message == status.stop.message


def test_a_protected_job_says_that_it_outlives_the_deletion_of_its_run():
    story = Story(concurrency="deploy")
    story.policy = Policy(protected=True)
    story.verdict("deploy", State.HOLDING)

    assert "protected" not in story.start().message
    assert story.annotate(deleting=True).message.endswith("protected, and so finishes although its run was deleted.")


@pytest.mark.parametrize(
    ("condition", "values"),
    [
        ("env.STAGE == 'prod'", ", where env.STAGE is 'dev'"),
        ("failure() && inputs.n > 1", ", where failure() is false, and inputs.n is 2"),
        ("inputs.list[inputs.n]", ', where inputs.list is ["a"], and inputs.n is 2'),
        ("inputs['it''s']", ", where inputs.it's is not set"),
        ("${{ inputs['${{'] }}", ""),
    ],
)
def test_a_skipped_job_tells_what_its_if_has_read(condition, values):
    job = WORK | {"if": condition, "env": {"STAGE": "dev"}}
    status = Story(inputs={"n": 2, "list": ["a"]}, jobs={"main": job}).run.status

    assert (
        status.jobs["main"].message
        == f"Skipped, as its if is false: {condition.removeprefix('${{ ').removesuffix(' }}')}{values}."
    )


@pytest.mark.parametrize(("written", "count"), [("a=1\n\nONELANE_EXIT_CODE=3\n", 1), ("a=ONELANE_EXIT_CODE=3\n", 0)])
def test_a_tolerated_failure_is_counted(written, count):
    story = Story()
    story.start()

    status = story.finish(message=written)

    assert (status.phase, status.jobs["main"].tolerated_failures) == ("Succeeded", count)
    assert ("step-1 exited with code 3" in status.jobs["main"].message) == bool(count)
