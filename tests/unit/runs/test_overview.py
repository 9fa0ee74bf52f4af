"""The columns of a run."""

from datetime import timedelta

import pytest

from onelane.api.status import RunStatus
from onelane.runs.overview import overview_of
from tests.unit.runs.story import START


def at(seconds):
    return START + timedelta(seconds=seconds)


def waiting(group, since=1):
    return {"phase": "Queued", "group": group, "queuedAt": at(since)}


def holding(group):
    return waiting(group) | {"phase": "Running", "grantedAt": at(2), "startedAt": at(3)}


def ended(group=None, end=93):
    return holding(group) | {"phase": "Succeeded", "finishedAt": at(end)}


RUNNING = {"phase": "Running", "startedAt": at(3)}
PENDING = {"phase": "Pending"}


def overview(run, **jobs):
    return overview_of(RunStatus.model_validate(run | {"jobs": jobs}))


@pytest.mark.parametrize(
    ("run", "jobs", "expected"),
    [
        (RUNNING, {"a": RUNNING}, (None, None, at(3), "0/1")),
        (waiting("prod"), {"a": PENDING}, (None, "Waiting", at(1), "0/1")),
        (holding("prod"), {"a": ended(), "b": RUNNING}, (None, "Holding", at(2), "1/2")),
        (holding("prod"), {}, (None, "Holding", at(2), None)),
        (RUNNING, {"a": ended(), "b": waiting("db", 5)}, ("db", "Waiting", at(5), "1/2")),
        (RUNNING, {"a": holding("db")}, ("db", "Holding", at(2), "0/1")),
        (RUNNING, {"a": holding("db"), "b": waiting("gpu", 5)}, ("gpu", "Waiting", at(5), "0/2")),
        (holding("prod"), {"a": waiting("db", 5)}, (None, "Waiting for db", at(5), "0/1")),
        (RUNNING, {"a": ended("db"), "b": RUNNING}, (None, None, at(3), "1/2")),
        (RUNNING, {"a[10]": waiting("late"), "a[2]": waiting("early")}, ("early", "Waiting", at(1), "0/2")),
        (ended(), {"a": ended("db"), "b": ended()}, ("db", None, None, "2/2")),
    ],
)
def test_a_wait_is_shown_before_a_hold(run, jobs, expected):
    shown = overview(run, **jobs)
    assert (shown.group, shown.turn, shown.since, shown.jobs) == expected


def test_a_member_that_is_stopping_still_holds():
    stop = {"stop": {"reason": "CanceledByUser", "message": "Canceled."}}
    assert overview(RUNNING | stop, a=holding("db") | stop).turn == "Holding"


@pytest.mark.parametrize(
    ("run", "duration"),
    [(RUNNING, None), (ended(), "1m30s"), (ended(end=3.2), "0s"), (ended() | {"startedAt": None}, None)],
)
def test_the_duration_is_from_the_first_step_to_the_end(run, duration):
    assert overview(run).duration == duration


def test_a_long_name_is_cut():
    assert overview(RUNNING, a=waiting("g" * 1000)).group == "g" * 100 + "…"
