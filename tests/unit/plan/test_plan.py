"""How groups come out, and what a job reads of the jobs before it."""

import pytest

from onelane.api.status import JobStatus, Phase, Reason, RunStatus, Stop, failure_reason_of
from onelane.runs.graph import Graph
from tests.unit.plan.builders import accept, job, refuse

PUSH = {"event_name": "push", "ref": "refs/heads/release/1"}
PULL = {"event_name": "pull_request", "ref": "refs/pull/7", "head_ref": "fix", "event": {"pull_request": {"number": 7}}}


@pytest.mark.parametrize(
    ("group", "on_push", "on_pull_request"),
    [
        ("train-${{ .inputs.model_type }}", "train-bert", "train-bert"),
        ("${{ github.workflow }}-${{ github.event.pull_request.number || github.ref }}", f"ci-{PUSH['ref']}", "ci-7"),
        ("${{ github.head_ref || github.run_id }}", "uid", "fix"),
    ],
)
def test_pasted_groups_come_out_as_on_github(group, on_push, on_pull_request):
    def joined(github):
        return accept("ci-", concurrency=group, github=github, inputs={"model_type": "bert"}).concurrency[0]

    assert (joined(PUSH).group, joined(PULL).group) == (on_push, on_pull_request)
    assert joined(PUSH).blanks == ()


@pytest.mark.parametrize("spelling", ["cancelInProgress", "cancel-in-progress", "cancel_in_progress"])
@pytest.mark.parametrize(
    ("setting", "cancels"),
    [
        (True, True),
        ("false", False),
        ("${{ github.event_name == 'push' }}", True),
        ("${{ !contains(github.ref, 'release/') }}", False),
        ("${{ inputs.text }}", False),
        ("${{ inputs.absent }}", False),
    ],
)
def test_cancel_in_progress_in_every_spelling(spelling, setting, cancels):
    plan = accept(concurrency={"group": "g", spelling: setting}, github=PUSH, inputs={"text": "false"})

    assert plan.concurrency[0].claim.cancel_in_progress is cancels


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (" ${{ inputs.absent }} ", "the group comes out empty"),
        ("g-${{ inputs }}", "gives an object or array"),
        ("${{ format('g-{0}', inputs.list) }}", "gives an object or array"),
        ("g-${{ env.LIST }}", "'inputs.list' gives an object or array"),
        ("${{ github.workflow }}-x", "the run has no identity"),
        ("${{ env.workflow }}-x", "the run has no identity"),
        ("x" * 1025, "more than 1024"),
        ({"group": "g", "queue": "max", "cancelInProgress": "${{ 1 == 1 }}"}, "cannot be true with queue: max"),
        ({"group": "g", "cancelInProgress": "${{ 'maybe' }}"}, "must give true or false, not 'maybe'"),
    ],
)
def test_a_block_that_comes_out_wrong_is_refused(block, cause):
    env = {"LIST": "${{ inputs.list }}", "WORKFLOW": "${{ github.workflow }}"}

    assert cause in refuse(concurrency=block, inputs={"list": [1]}, env=env)


@pytest.mark.parametrize("group", ["g-${{ github.ref }}", "${{ format('g-{0}', github.ref) }}", "g-${{ env.REF }}"])
def test_a_missing_property_inside_a_group_is_noticed(group):
    joined = accept(concurrency=group, env={"REF": "${{ github.ref }}"}).concurrency[0]

    assert joined.group == "g-"
    assert ["github.ref" in blank for blank in joined.blanks] == [True]


def test_the_workflow_is_the_specs_else_githubs_else_the_generated_names():
    assert accept("a-b-", workflow="own", github={"workflow": "theirs"}).workflow == "own"
    assert accept("a-b-", github={"workflow": "theirs"}).workflow == "theirs"
    assert accept("a-b-").workflow == "a-b"
    assert accept().workflow is None


def ended(ending, **fields):
    if ending in list(Phase):
        return JobStatus(phase=ending, **fields)
    return JobStatus(phase=Phase.FAILED, reason=ending, failure_reason=failure_reason_of(ending), **fields)


def graph_after(*legs, **run):
    """`first` has these legs, `second` has succeeded in spite of them, and `third` is due."""
    jobs = {
        "first": job(strategy={"matrix": {"x": [0] * len(legs)}}),
        "second": job(needs="first", condition="always()"),
        "third": job(needs="second"),
    }
    statuses = {f"first[{index}]": leg for index, leg in enumerate(legs)}
    statuses |= {"second": ended(Phase.SUCCEEDED), "third": JobStatus(phase=Phase.PENDING)}
    return Graph(accept(jobs=jobs), RunStatus(jobs=statuses, **run))


@pytest.mark.parametrize(
    ("endings", "result", "functions"),
    [
        ([Phase.SUCCEEDED, Phase.SKIPPED], "success", {"success"}),
        ([Phase.SKIPPED], "skipped", set()),
        ([Phase.SUCCEEDED, Reason.SUPERSEDED], "cancelled", {"cancelled"}),
        ([Reason.SIBLING_FAILED], "cancelled", set()),
        ([Reason.JOB_TIMEOUT], "failure", {"failure"}),
        ([Reason.STEP_FAILED, Reason.SIBLING_FAILED], "failure", {"failure"}),
    ],
)
def test_status_functions_look_at_all_ancestors(endings, result, functions):
    graph = graph_after(*map(ended, endings))

    assert graph.result("first") == result
    assert {name for name, holds in vars(graph.outcome("third", run_is_failing=False)).items() if holds} == functions


def test_a_canceled_run_is_canceled_for_every_job():
    graph = graph_after(ended(Phase.SUCCEEDED), stop=Stop(reason=Reason.CANCELED_BY_USER, message=""))

    assert vars(graph.outcome("third", run_is_failing=False)) == {"success": False, "failure": False, "cancelled": True}


def test_the_last_leg_with_a_value_gives_an_output():
    outputs = [{"a": "1", "b": "1", "c": ""}, {"a": "2", "b": "", "c": ""}]
    graph = graph_after(*(ended(Phase.SUCCEEDED, outputs=each) for each in outputs))

    assert graph.needs_scope("second").contexts["needs"]["first"]["outputs"] == {"a": "2", "b": "1", "c": ""}


def test_a_leg_reads_its_place_and_its_values():
    scope = graph_after(JobStatus(), JobStatus(matrix={"x": "y"})).job_scope("first[1]")
    text = "${{ github.job }} ${{ matrix.x }} ${{ join(strategy.*) }}"

    assert scope.text(text, "field") == "first y 1,2,true,2"
