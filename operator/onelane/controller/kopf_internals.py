"""All that leans on what Kopf does not document. This module is why Kopf is pinned to one minor version."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, Protocol, cast

import kopf
from kopf._cogs.clients import api, fetching, watching

from onelane.api.objects import Body
from onelane.controller.cache.pacing import Pacer
from onelane.controller.queue_timers import TimerChange
from onelane.kube.answers import parse

_infinite_watch = watching.infinite_watch


class _EveryTask(frozenset[asyncio.Task[Any]]):
    """On its way out, Kopf cancels every task that it is not told to leave alone, the reconcilers' calls included."""

    def __contains__(self, task: object) -> bool:
        return True


class Feed(Protocol):
    async def version_to_watch_from(self, plural: str, namespace: str | None) -> int: ...

    def take(self, plural: str, event: kopf.RawEvent) -> None: ...

    async def next_timer_change(self, plural: str, namespace: str | None) -> TimerChange: ...


async def run(registry: kopf.OperatorRegistry, reclaim_signals: Callable[[], None], feed: Feed, **options: Any) -> None:
    """Runs Kopf as a guest in this process, until it stops or fails."""

    @kopf.on.startup(registry=registry)
    async def take_signals_back(**_: Any) -> None:
        # Kopf installs signal handlers of its own as it starts.
        asyncio.get_running_loop().call_soon(reclaim_signals)

    # Kopf would put a finalizer on each waiting run for the timer's sake: two more writes a run, racing with
    # the reconciler's, and a delete that hangs while the operator is down. It has no public switch for that.
    timers = registry._spawning._handlers
    timers[:] = [dataclasses.replace(timer, requires_finalizer=False) for timer in timers]
    fetching.fetch_objs, watching.infinite_watch = partial(_list_nothing, feed), partial(_watch, feed)
    vars(api)["json"] = SimpleNamespace(loads=parse)
    try:
        # With an identity given, Kopf needs no name for a user that the image does not list.
        tasks = await kopf.spawn_tasks(registry=registry, standalone=True, identity=cast(Any, "onelane"), **options)
        await kopf.run_tasks(tasks, ignored=_EveryTask())
    finally:
        await end_leftovers()


async def _list_nothing(feed: Feed, *, resource: kopf.Resource, namespace: str | None, **_: Any) -> AsyncIterator[Any]:
    """Kopf would list all that the operator has just listed, in pages of any size."""
    yield [], str(await feed.version_to_watch_from(resource.plural, namespace))


async def _watch(feed: Feed, *, resource: kopf.Resource, namespace: Any, **options: Any) -> AsyncIterator[Any]:
    """Kopf's way from an event to a handler costs a task and half a millisecond, so only its timer's events take it."""
    events = _infinite_watch(resource=resource, namespace=namespace, **options)
    feeding = asyncio.create_task(_pass_on(events, partial(feed.take, resource.plural)), name="watcher for the feed")
    try:
        while True:
            change = asyncio.create_task(feed.next_timer_change(resource.plural, namespace), name="runner of changes")
            await asyncio.wait([feeding, change], return_when=asyncio.FIRST_COMPLETED)
            if feeding.done():
                feeding.result()
                return
            yield _timer_event(change.result())
    finally:
        feeding.cancel()


async def _pass_on(events: AsyncIterator[Any], take: Callable[[kopf.RawEvent], None]) -> None:
    pacer = Pacer()
    async for event in events:
        if not isinstance(event, watching.Bookmark) and event["type"] != "BOOKMARK":
            take(event)
        await pacer.pause_if_due()


def _timer_event(change: TimerChange) -> Body:
    """Kopf starts a timer at an object's first event, and forgets both when it hears of a deletion."""
    metadata = {"namespace": change.run.namespace, "name": change.run.name, "uid": change.uid}
    if change.starts:
        return {"type": "ADDED", "object": {"metadata": metadata}}
    return {"type": "DELETED", "object": {"metadata": metadata | {"deletionTimestamp": "now"}}}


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
