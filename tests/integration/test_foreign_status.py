"""A status that someone other than the operator wrote. No pod ever starts here."""

import json

import pytest

from hack.harness.space import NEVER_SCHEDULED, script
from onelane.kube.kinds import RUNS
from tests.support.samples import IN_LINE

THEN = "2030-01-01T00:00:00Z"


def overwrite(space, name, status):
    space.api.patch(RUNS.path(space.namespace, name, "status"), {"status": status})


def test_a_status_on_a_new_run_makes_it_invalid_and_never_green(start_operator, space):
    green = {"phase": "Succeeded", "finishedAt": THEN}
    forged = {
        "running": ({"phase": "Running"}, "status.queuedAt"),
        "green": ({"phase": "Succeeded"}, "status.finishedAt"),
        "other-job": (green | {"jobs": {"other": green}}, "status.finishedAt"),
        "granted": ({"grantedAt": THEN}, "status.phase"),
    }
    for name, (status, _) in forged.items():
        space.create(name, concurrency=IN_LINE)
        overwrite(space, name, status)
    start_operator()

    for name, (_, field) in forged.items():
        status = space.wait(name, reason=bool)
        assert (status["failureReason"], status["message"].partition(":")[0]) == ("Invalid", field)
        assert space.jobs(name) == []
    space.wait_for_no_leases()


@pytest.mark.parametrize("own_group", [False, True], ids=["a run", "a job"])
def test_a_waiter_whose_status_was_changed_never_starts_beside_the_holder(operator, space, own_group):
    def change(fields):
        return {"jobs": {"main": fields}} if own_group else fields

    changes = {"no-group": change({"group": None}), "no-job": {"jobs": None}, "granted": change({"grantedAt": THEN})}
    spec = {"jobs": {"main": script("true", concurrency=IN_LINE)}} if own_group else {"concurrency": IN_LINE}
    for name in ("holder", *changes):
        space.create(name, podTemplate=NEVER_SCHEDULED, **spec)
        space.wait(name, phase="Queued")
    for name in reversed(changes):
        overwrite(space, name, changes[name])

    assert space.endings("no-group", "no-job") == ["InvalidSpec"] * 2
    space.wait_for_queue("granted/main" if own_group else "granted")
    assert [name for name in changes if space.jobs(name)] == []
    space.cancel("holder")
    space.wait("granted", "main", podName=bool)


def test_what_changes_on_its_way_through_the_api_server_is_no_damage(operator, space):
    odd = {"region": "eu", "cluster": {"b": None, "a": [1.0, 0.1, 1e18, 2**63 - 1]}, "empty": {}, "nothing": None}
    legs = {"matrix": {"region": ["eu"], "include": "${{ fromJSON(inputs.include) }}"}}
    job = script("true", strategy=legs, concurrency="${{ github.workflow }}-${{ toJSON(matrix) }}")
    spec = {"inputs": {"include": json.dumps([odd])}, "podTemplate": NEVER_SCHEDULED, "jobs": {"main": job}}
    space.create("odd", {"generateName": "ship-"}, **spec)
    space.wait("odd", "main[0]", podName=bool)
    operator.kill()
    space.api.patch(RUNS.path(space.namespace, "odd"), {"metadata": {"generateName": None}})
    space.cancel("odd")
    operator.start()

    assert space.endings("odd") == ["CanceledByUser"]
