"""Runs that are valid, and as wide, large or odd as the API server lets them be."""

import asyncio
import json

from hack.cluster import wait_until
from hack.harness.space import NEVER_SCHEDULED, manifest, new_space
from onelane.kube.connection import JSON, Connection
from onelane.kube.kinds import EVENTS, RUNS

IN_LINE = {"concurrency": {"group": "line", "queue": "max"}, "podTemplate": NEVER_SCHEDULED}
STEPS = [{"run": "echo ${{ matrix.n }}"}] * 30
WIDE = {"main": {"strategy": {"matrix": {"n": list(range(256))}, "maxParallel": 1}, "steps": STEPS}}
# Three of these are more than the operator keeps whole.
LARGE = {"list": [{}] * 25_000}


def test_a_wide_run_keeps_its_turn_while_it_is_read_and_holds_up_no_other_group(space, start_operator):
    other = new_space(space.cluster)
    operator = start_operator("-n", other.namespace, env={"KUBECONFIG": str(space.cluster.kubeconfig)})
    operator.freeze()
    space.create("wide", jobs=WIDE, **IN_LINE)
    space.create("later", **IN_LINE)
    space.create("beside", concurrency="another", podTemplate=NEVER_SCHEDULED)
    other.create("elsewhere", **IN_LINE)
    operator.thaw()

    granted = space.wait("wide", grantedAt=bool)["grantedAt"]
    assert "grantedAt" not in space.wait("later", phase="Queued")
    assert space.wait("beside", grantedAt=bool)["grantedAt"] < granted
    assert other.wait("elsewhere", grantedAt=bool)["grantedAt"] < granted


def test_large_waiters_that_were_trimmed_start_in_their_order_with_their_inputs(space, operator):
    runs = [f"large-{number}" for number in range(4)]
    for name in runs:
        space.create(name, inputs=LARGE | {"me": name}, env={"ME": "${{ inputs.me }}"}, **IN_LINE)
    space.wait(runs[-1], phase="Queued")

    for name in runs:
        pod = space.wait(name, "main", podName=bool)["podName"]
        assert (
            f'"value":"{name}"'
            in space.kubectl("get", "--raw", f"/api/v1/namespaces/{space.namespace}/pods/{pod}").stdout
        )
        space.cancel(name)


def test_a_run_with_no_room_for_its_status_gets_one_event_and_goes_on_once_there_is_room(space, operator):
    def warnings():
        return space.api.items(EVENTS.path(space.namespace), fieldSelector="reason=TooLarge")

    space.create("overfull", {"annotations": {"note": "<" * 262_000}}, **IN_LINE)
    assert "shorten or remove them" in wait_until(warnings, "the Event")[0]["message"]
    space.create("next", **IN_LINE)
    space.wait("next", grantedAt=bool)

    space.api.patch(RUNS.path(space.namespace, "overfull"), {"metadata": {"annotations": None}})
    assert space.finished("overfull")["reason"] == "InvalidSpec"
    assert len(warnings()) == 1


def test_a_value_that_is_nested_thousands_deep_ends_its_run_and_stops_no_other(space, start_operator):
    def create(name):
        text = json.dumps(manifest(name, inputs={"deep": "HERE"})).replace('"HERE"', "[" * 9000 + "]" * 9000)
        assert space.api.open("POST", RUNS.path(space.namespace), text, {"Content-Type": JSON}).status == 201

    def reasons():
        return space.kubectl("get", "workflowruns", "-o", "jsonpath={.items[*].status.reason}").stdout.split()

    create("listed")
    start_operator()
    create("watched")
    space.create("next", **IN_LINE)
    space.wait("next", grantedAt=bool)
    wait_until(lambda: reasons() == ["InvalidSpec"] * 2, "both to end")


def test_a_page_is_limited_by_its_bytes(space):
    runs = [f"run-{number}" for number in range(8)]
    for name in runs:
        space.create(name, inputs={"text": "x" * 500_000})

    async def read():
        async with Connection.open(str(space.cluster.kubeconfig)) as api:
            return [page["items"] async for page in api.pages(RUNS.path(space.namespace))]

    pages = asyncio.run(read())
    assert [run["metadata"]["name"] for page in pages for run in page] == runs
    assert max(map(len, pages)) <= 4
