"""What taking in a run costs, in work on the event loop and in memory."""

from dataclasses import replace

import pytest

from onelane.api.objects import GroupName
from tests.unit.controller.tracking import WIDE, accepted, examine, new_run, new_tracker

PROD = GroupName("ci", "prod")
SEARCH = " || ".join(f"contains(inputs.list.*.x, 'no{number}')" for number in range(10))
COSTLY = {"inputs": {"list": [{"x": 1}] * 300}, "env": {"FOUND": "${{ " + SEARCH + " }}"}}
WORDY = {"jobs": {"a": {"if": "false && (" + " || ".join(["inputs.a"] * 500) + ")", "steps": [{"run": "true"}]}}}
LARGE = {"inputs": {"text": "x" * 450_000}, "github": {"ref": "r" * 50_000, "sha": "1"}}


def taken_in(tracker, run):
    tracker.cache.runs.put(run)
    return tracker.get(run.key)


def test_a_small_run_asks_for_its_group_at_once():
    tracker = new_tracker()
    tracked = taken_in(tracker, new_run("small", concurrency="prod"))
    assert (tracked.is_heavy, [each.uid for each in tracker.requests(PROD.key)]) == (False, ["small"])


@pytest.mark.parametrize("spec", [WIDE, COSTLY, WORDY, LARGE], ids=["wide", "costly", "wordy", "large"])
def test_a_heavy_run_is_left_to_its_reconcile_and_only_its_own_group_waits_for_that(spec):
    tracker = new_tracker()
    tracked = taken_in(tracker, new_run("heavy", concurrency="prod", **spec))
    assert (tracked.is_heavy, tracked.plan, tracker.requests(PROD.key)) == (True, None, [])
    asked = [PROD, GroupName("ci", "other"), GroupName("elsewhere", "prod")]
    assert [list(tracker.may_yet_ask_for(each)) for each in asked] == [[tracked], [], []]

    examine(tracker, tracked)
    assert ([each.uid for each in tracker.requests(PROD.key)], list(tracker.may_yet_ask_for(PROD))) == (["heavy"], [])


def test_a_run_that_is_found_in_mid_life_is_not_vetted_until_its_status_has_been_examined():
    run, tracker = accepted(new_run("forged", concurrency="prod")), new_tracker()
    tracked = taken_in(tracker, replace(run, status=run.status.model_copy(update={"workflow": "w", "jobs": {}})))
    assert (tracked.is_vetted, len(tracked.requests)) == (False, 1)

    examine(tracker, tracked)
    assert (tracked.damage.field, tracked.requests) == ("status.jobs", ())


def test_a_trimmed_waiter_has_one_size_for_any_spec():
    def size_of(**spec):
        tracker = new_tracker(whole_bytes=0)
        tracked = taken_in(tracker, accepted(new_run("waiter", concurrency="prod", **spec)))
        assert tracker.cache.runs.items[tracked.run.key] is tracked.run
        assert len(tracker.requests(PROD.key)) == 1
        return len(repr(tracked))

    assert max(size_of(**WIDE), size_of(**LARGE)) < size_of() + 400


def test_the_waiting_legs_of_a_trimmed_matrix_share_their_status():
    run = accepted(new_run("sweep", jobs={"a": WIDE["jobs"]["a"] | {"concurrency": {"group": "prod", "queue": "max"}}}))
    tracked = taken_in(new_tracker(whole_bytes=0), run)
    assert (len(tracked.requests), len(set(map(id, tracked.run.status.jobs.values())))) == (256, 1)


def test_those_with_a_status_are_trimmed_first_then_the_latest_new_ones_and_never_one_in_hand():
    inputs = {"inputs": {"text": "x" * 1_000_000}}
    tracker = new_tracker(whole_bytes=3_500_000)
    held, waiter = (
        taken_in(tracker, replace(accepted(new_run(name)), spec=new_run(name, **inputs).spec)) for name in "hw"
    )
    with tracker.working_set.holding(held):
        first, second, third = (taken_in(tracker, new_run(name, **inputs)) for name in "abc")
        assert [each.is_whole for each in (held, waiter, first, second, third)] == [True, False, True, True, False]
