"""Kopf is started anew after a failed watch, for months on end. The engine runs in this process, to count its tasks."""

import asyncio

from onelane.controller.engine import Engine
from onelane.controller.metrics import Metrics
from onelane.core.view import Limits
from onelane.kube.connection import Connection
from tests.cluster import wait_until
from tests.support.proxy import Proxy
from tests.support.space import NEVER_SCHEDULED

KINDS = 4


def test_no_task_outlives_a_restart_of_the_watches_and_the_loss_of_the_lead(api_server, space, tmp_path):
    def restart_with_a_waiter(proxy):
        wait_until(lambda: len(proxy.watchers) == KINDS, "all watches")
        for name in ("holder", "waiter"):
            space.create(name, concurrency="one", podTemplate=NEVER_SCHEDULED)
        space.wait_for_queue("waiter")
        proxy.fail_a_watch()
        wait_until(lambda: len(proxy.watchers) == 2 * KINDS, "all watches again")

    async def tasks_left(proxy):
        async with Connection.open(str(proxy.kubeconfig), None) as connection:
            engine = asyncio.create_task(Engine(connection, (space.namespace,), Limits(), Metrics()).run(lambda: None))
            await asyncio.to_thread(restart_with_a_waiter, proxy)
            engine.cancel()
            await asyncio.wait([engine])
            return [task.get_name() for task in asyncio.all_tasks() - {asyncio.current_task()}]

    with Proxy(api_server, tmp_path) as proxy:
        assert asyncio.run(tasks_left(proxy)) == []
