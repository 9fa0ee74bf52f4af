"""A queue that stands still is told from one that has a reason to wait."""

from tests.chaos import queues
from tests.chaos.queues import PATIENCE
from tests.chaos.verdict import Work

WAITING = {"queuedAt": "1"}
GRANTED = WAITING | {"grantedAt": "2"}


def test_a_run_and_its_job_each_wait_or_hold_by_their_own_status():
    def standing(run, job):
        work = Work("r", "x", {"a": "r", "b": "r", "c": "r.x"}, fails=False)
        return queues.standing([work], {"r": run | {"jobs": {"x": job}}})

    assert standing(WAITING, {}) == ({"r": {"a", "b"}}, set())
    assert standing(GRANTED, WAITING) == ({"r.x": {"c"}}, {"a", "b"})
    assert standing(GRANTED, GRANTED) == ({}, {"a", "b", "c"})
    assert standing(GRANTED, GRANTED | {"finishedAt": "3"}) == ({}, {"a", "b"})


def test_a_wait_needs_a_held_or_paused_group_at_the_end_of_its_chain():
    waiters = {"a": {"a"}, "ab": {"a", "b"}, "bc": {"b", "c"}, "d": {"d"}}
    assert queues.idle_waiters(waiters, busy={"c", "d"}) == set()
    assert queues.idle_waiters(waiters, busy={"c"}) == {"d"}
    assert queues.idle_waiters(waiters, busy={"d"}) == {"a", "ab", "bc"}


def test_a_waiter_is_stuck_once_it_has_been_idle_for_long_without_a_break():
    assert queues.stuck([(0, {"a"}), (PATIENCE, {"a"})]) == []
    assert queues.stuck([(0, {"a"}), (1, set()), (PATIENCE + 1, {"a"})]) == []
    assert queues.stuck([(0, {"a"}), (PATIENCE + 1, {"a", "b"}), (PATIENCE + 2, set())]) == ["a"]
