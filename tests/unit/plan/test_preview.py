"""What is refused before a run joins its group, and what must wait for the job's turn."""

import pytest

from onelane.plan.preview import preview_legs
from tests.unit.plan.builders import accept, job, refuse

BROKEN = "echo ${{ fromJSON(inputs.absent) }}"
FROM_A_JOB = {"matrix": "${{ fromJSON(needs.first.outputs.matrix) }}"}


def after(first=None, **second):
    return {"jobs": {"first": job(condition=first), "second": job(needs="first", **second)}}


@pytest.mark.parametrize(
    "spec",
    [
        after(run=BROKEN),
        after(run=BROKEN, condition="failure()"),
        after(run=BROKEN, strategy=FROM_A_JOB),
        after(first=False, run=BROKEN, condition="always()"),
    ],
)
def test_a_job_that_is_bound_to_fail_makes_the_run_invalid_at_once(spec):
    assert refuse(**spec).startswith("spec.jobs.second.steps[0].run: fromJSON was given empty text")


@pytest.mark.parametrize(
    "spec",
    [
        after(run=BROKEN, condition="inputs.absent"),
        after(run=BROKEN, condition="needs.first.outputs.go"),
        after(run=BROKEN, condition="env.GO", env={"GO": "${{ needs.first.outputs.go }}"}),
        after(first="inputs.absent", run=BROKEN),
        after(first="failure()", run=BROKEN),
        after(first="inputs.absent", concurrency="${{ inputs.absent }}"),
        after(first="inputs.absent", strategy={"matrix": "${{ fromJSON(inputs.absent) }}"}),
        after(condition="inputs.absent", env={"A": BROKEN}),
        after(steps=[{"run": BROKEN, "if": "env.GO", "env": {"GO": "${{ needs.first.outputs.go }}"}}]),
        after(steps=[{"command": ["ls"], "workingDir": "${{ needs.first.outputs.folder }}"}]),
        after(run="cat <<E\n${{ needs.first.outputs.x }}\nE", concurrency="${{ matrix.x }}", strategy=FROM_A_JOB),
    ],
)
def test_what_an_if_guards_or_another_job_gives_is_not_refused_early(spec):
    assert accept(**spec).order == ("first", "second")


def test_a_job_after_one_that_may_be_skipped_is_not_refused_early():
    jobs = after(condition="needs.first.outputs.go")["jobs"] | {"third": job(BROKEN, needs="second")}

    assert accept(jobs=jobs).order == ("first", "second", "third")


@pytest.mark.parametrize(
    "second",
    [{}, {"condition": "cancelled()"}, {"condition": "needs.first.outputs.go"}, {"strategy": FROM_A_JOB}],
)
def test_a_job_in_its_own_runs_group_is_found_before_the_run_joins(second):
    message = refuse(concurrency="Deploy", **after(concurrency=" ${{ 'deploy' }}", **second))

    assert message.startswith("spec.jobs.second.concurrency.group: 'deploy' is its own run's group")


def test_a_job_that_never_runs_may_name_its_runs_group():
    assert accept(concurrency="deploy", **after(concurrency="deploy", condition="inputs.absent")).concurrency


def test_legs_are_known_early_unless_another_job_gives_them():
    plan = accept(**after(strategy={"matrix": {"x": "${{ inputs.xs }}"}}), inputs={"xs": [1, 2]})

    assert preview_legs(plan, "first") == {"first": None}
    assert preview_legs(plan, "second") == {"second[0]": {"x": 1}, "second[1]": {"x": 2}}
    assert preview_legs(accept(**after(strategy=FROM_A_JOB)), "second") is None


def test_the_limits_on_legs_count_for_the_whole_run():
    def twice(values):
        return {
            "inputs": {"xs": values},
            "jobs": dict.fromkeys("ab", job(strategy={"matrix": {"x": "${{ inputs.xs }}"}})),
        }

    assert len(preview_legs(accept(**twice([0] * 128)), "b")) == 128
    assert "more than 256 jobs and legs" in refuse(**twice([0] * 129))
    assert "at most 128 KiB" in refuse(**twice(["x" * 70_000]))
