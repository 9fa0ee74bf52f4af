"""Kopf is started anew after a failed watch, for months on end. The manager runs here, to count its tasks."""

import asyncio
from contextlib import suppress

from hack.harness.proxy import Proxy
from hack.harness.space import NEVER_SCHEDULED
from onelane.controller.kopf_internals import end_leftovers
from onelane.controller.manager import Manager
from onelane.controller.metrics import Metrics
from onelane.kube.connection import Connection
from onelane.runs.snapshot import Limits


def test_no_task_outlives_a_restart_of_the_watches_and_the_loss_of_the_lead(api_server, space, tmp_path):
    def restart_with_a_waiter(proxy):
        proxy.wait_for_watches()
        for name in ("holder", "waiter"):
            space.create(name, concurrency="one", podTemplate=NEVER_SCHEDULED)
        space.wait_for_queue("waiter")
        proxy.fail_a_watch()
        proxy.wait_for_watches(times=2)

    async def tasks_left(proxy):
        async with Connection.open(str(proxy.kubeconfig), None) as connection:
            manager = asyncio.create_task(
                Manager(connection, (space.namespace,), Limits(), Metrics()).run(lambda: None)
            )
            await asyncio.to_thread(restart_with_a_waiter, proxy)
            manager.cancel()
            await asyncio.wait([manager])
            return [task.get_name() for task in asyncio.all_tasks() - {asyncio.current_task()}]

    with Proxy(api_server, tmp_path) as proxy:
        assert asyncio.run(tasks_left(proxy)) == []


def test_a_watcher_that_swallows_its_cancel_gets_another():
    async def watch():
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        await asyncio.Event().wait()

    async def is_ended():
        watcher = asyncio.create_task(watch(), name="watcher for pods")
        await asyncio.sleep(0)
        await asyncio.wait([asyncio.create_task(end_leftovers())], timeout=60)
        return watcher.cancelled()

    assert asyncio.run(is_ended())
