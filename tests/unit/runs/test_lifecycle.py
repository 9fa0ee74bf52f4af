"""The table of transitions, and that nothing goes past it."""

import ast
import graphlib
import pkgutil
import re
from pathlib import Path

import pytest

import onelane
from hack.cluster.tools import CHECKOUT
from onelane.api.status import JobStatus, RunStatus, Stop
from onelane.runs import lifecycle, stop_rules
from onelane.runs.attempt import unfinished_attempts
from onelane.runs.lifecycle import TRANSITIONS, IllegalTransition, State, state_of
from tests.unit.runs.random_story import random_story
from tests.unit.runs.story import START, Story

FINAL = {State.SUCCEEDED, State.FAILED, State.SKIPPED}
CAUSE = Stop(reason="CanceledByUser", message="")
ITS_OWN = {"phase", "stop", "granted_at", "job_name", "pod_name", "pod_uid", "started_at", "finished_at", "reason"}


@pytest.mark.parametrize("model", [RunStatus, JobStatus])
def test_every_unfinished_state_is_woken_and_only_a_retry_leads_back(model):
    rows = TRANSITIONS[model]
    following = {
        state: {to for event, to in row.moves.items() if event != "retry"} - {state} for state, row in rows.items()
    }

    assert set(graphlib.TopologicalSorter(following).static_order()) - set(rows) <= FINAL
    assert all(row.wakes and following[state] for state, row in rows.items())
    assert FINAL.isdisjoint(rows)


def test_an_illegal_transition_is_an_error_and_changes_nothing():
    story = Story(concurrency="prod")
    running, stopping = Story(), Story()
    running.start()
    stopping.start()
    moves = [
        (story.run.status, lambda run: lifecycle.start(run, START)),
        (story.run.status.jobs["main"], lambda job: lifecycle.launch(job, "job", None, START)),
        (running.run.status.jobs["main"], lambda job: lifecycle.record_pod(job, running.pods["main"])),
        (stopping.cancel().jobs["main"], lambda job: lifecycle.succeed(job, "", START)),
        (stopping.run.status, lambda run: lifecycle.stop(run, CAUSE, START)),
        (Story().pod(step={"exit_code": 0}), lambda run: lifecycle.fail(run, CAUSE, START)),
    ]
    for member, move in moves:
        before = member.model_copy()
        with pytest.raises(IllegalTransition):
            move(member)
        assert member == before


def test_asking_for_a_stop_changes_nothing_in_any_state():
    seen = set()
    for seed in range(100):
        for story in random_story(seed):
            status, snapshot = story.run.status, story.snapshot()
            before = status.to_json()
            stop_rules.for_run(snapshot, status)
            for attempt in unfinished_attempts(snapshot, status):
                stop_rules.for_job(attempt, stop_rules.Siblings())
            assert status.to_json() == before
            seen |= set(map(state_of, status.members.values()))
    assert seen == set(State)


def test_no_other_module_assigns_a_field_of_the_lifecycle():
    assignments = [
        f"{file.name}:{node.lineno}"
        for file in Path(onelane.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr in ITS_OWN
        # A status has no methods that change it, so `self` is something else, such as an exception.
        if ast.unparse(node.value) != "self" or file.name == "status.py"
    ]
    assert {each.partition(":")[0] for each in assignments} == {"lifecycle.py"}, assignments


def test_the_manual_names_only_code_that_exists():
    pages = "".join((CHECKOUT / "docs" / page).read_text() for page in ("architecture.md", "internals.md"))
    named = re.findall(r"`((?:api|controller|groups|plan|runs|workload)\.[\w.]+)`", pages)
    assert named
    for name in named:
        assert pkgutil.resolve_name(f"onelane.{name}")
