"""What plain `kubectl get workflowruns` and the Events show of each kind of member."""

import re

import pytest

from hack.harness.ordinary_jobs import create_job
from hack.harness.space import script
from onelane.client import Client
from tests.support.tables import cells, events_about, table

pytestmark = pytest.mark.usefixtures("operator")
SPAN = re.compile(r"([0-9]+[ms])+")


def turns(rows):
    return cells(rows, "GROUP", "PHASE", "TURN", "JOBS")


def test_with_groups_on_jobs_a_holder_and_its_waiters_read_differently(space, journal):
    def ship(name):
        deploy = journal.job(name, hold=True, needs="build", concurrency={"group": "prod", "queue": "max"})
        space.create(name, jobs={"build": script("true"), "deploy": deploy})

    ship("first")
    space.wait("first", "deploy", phase="Running")
    for name in ("second", "third"):
        ship(name)
    said = [space.event(name, "JobQueued")["message"] for name in ("second", "third")]

    rows = table(space, "workflowruns")
    assert turns(rows) == {
        "first": ("prod", "Running", "Holding", "1/2"),
        "second": ("prod", "Running", "Waiting", "1/2"),
        "third": ("prod", "Running", "Waiting", "1/2"),
    }
    assert all(SPAN.fullmatch(row["SINCE"]) and not row["DURATION"] for row in rows.values())
    assert said[0].startswith("Job deploy waits for the group 'prod'; ")
    assert not any("group" in run["status"] for run in space.runs())
    assert space.kubectl("get", "wr", "--field-selector=status.group=prod").stdout == ""

    space.cancel("third")
    journal.release()
    assert space.endings("first", "second", "third") == ["Succeeded", "Succeeded", "CanceledByUser"]
    rows = table(space, "workflowruns")
    assert set(cells(rows, "GROUP", "TURN", "SINCE", "JOBS").values()) == {("prod", "", "", "2/2")}
    assert all(SPAN.fullmatch(row["DURATION"]) for row in rows.values())
    # Events are posted in order, so any earlier one is there by now.
    space.event("second", "Succeeded")
    assert events_about(space, reason="JobQueued") == ["second", "third"]


def test_a_lock_an_ordinary_job_and_a_run_show_their_turns(space, journal):
    with Client(namespace=space.namespace).lock("db", name="lock"):
        job = create_job(space, "migrate", "db", journal.job("migrate", hold=True))
        space.wait_for_queue(job)
        space.create("run", concurrency={"group": "db", "queue": "max"})
        space.create(
            "nested", concurrency="app", jobs={"main": script("true", concurrency={"group": "db", "queue": "max"})}
        )
        space.event("nested", "JobQueued")
        for name, phase in (("lock", "Running"), (job, "Queued"), ("run", "Queued")):
            space.wait(name, phase=phase)
        assert turns(table(space, "workflowruns")) == {
            "lock": ("db", "Running", "Holding", ""),
            job: ("db", "Queued", "Waiting", ""),
            "run": ("db", "Queued", "Waiting", "0/1"),
            "nested": ("app", "Queued", "Waiting for db", "0/1"),
        }

    space.wait(job, phase="Running")
    space.finished("lock")
    rows = table(space, "workflowruns")
    assert (turns(rows)["lock"], turns(rows)[job]) == (("db", "Succeeded", "", ""), ("db", "Running", "Holding", ""))
    assert SPAN.fullmatch(rows["lock"]["DURATION"])
    assert SPAN.fullmatch(rows[job]["SINCE"])
    assert events_about(space, reason="JobQueued") == ["nested"]
