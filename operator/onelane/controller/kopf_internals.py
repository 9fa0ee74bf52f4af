"""All that leans on what Kopf does not document. This module is why Kopf is pinned to one minor version."""

import asyncio
import dataclasses
from collections.abc import Callable
from typing import Any, cast

import kopf

from onelane.api.objects import Body


class _EveryTask(frozenset[asyncio.Task[Any]]):
    """On its way out, Kopf cancels every task that it is not told to leave alone, the reconcilers' calls included."""

    def __contains__(self, task: object) -> bool:
        return True


async def run(registry: kopf.OperatorRegistry, reclaim_signals: Callable[[], None], **options: Any) -> None:
    """Runs Kopf as a guest in this process, until it stops or fails."""

    @kopf.on.startup(registry=registry)
    async def take_signals_back(**_: Any) -> None:
        # Kopf installs signal handlers of its own as it starts.
        asyncio.get_running_loop().call_soon(reclaim_signals)

    # Kopf would put a finalizer on each waiting run for the timer's sake: two more writes a run, racing with
    # the reconciler's, and a delete that hangs while the operator is down. It has no public switch for that.
    timers = registry._spawning._handlers
    timers[:] = [dataclasses.replace(timer, requires_finalizer=False) for timer in timers]
    try:
        # With an identity given, Kopf needs no name for a user that the image does not list.
        tasks = await kopf.spawn_tasks(registry=registry, standalone=True, identity=cast(Any, "onelane"), **options)
        await kopf.run_tasks(tasks, ignored=_EveryTask())
    finally:
        await end_leftovers()


async def end_leftovers() -> None:
    """Kopf leaves behind its wait for the stop flag and, if one watcher fails, the others and any timer they start.

    The watchers go first and alone: canceled together with their helpers, they never end.
    """
    for prefixes in ("watcher for ", ("runner of ", "stop-flag waiter")):
        # A watcher swallows a cancel that arrives between two of its streams.
        while tasks := [task for task in asyncio.all_tasks() if task.get_name().startswith(prefixes)]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=1)


def shrink(body: Body) -> None:
    """Kopf keeps an event's very object for as long as its run has a timer, which only needs to know which run."""
    identity = {name: body["metadata"][name] for name in ("namespace", "name", "uid", "resourceVersion")}
    body.update(metadata=identity, spec={}, status={})
