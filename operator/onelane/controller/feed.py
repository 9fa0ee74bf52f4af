"""Kopf's part: it feeds watch events into the store, and its timer wakes the runs that have queued too long."""

import asyncio
import dataclasses
import itertools
import logging
from collections.abc import Callable
from typing import Any, cast

import kopf

from onelane.api.objects import Body, Key, read_identity
from onelane.controller.resync import Resync
from onelane.controller.sources import Source
from onelane.controller.store import Store
from onelane.controller.tasks import Clock, Subject, Task, Wake
from onelane.core.run import next_queue_deadline
from onelane.kube.connection import Connection
from onelane.kube.kinds import RUNS

log = logging.getLogger(__name__)

_RESTART_PAUSE = 1.0
_TIMER_INTERVAL = 30.0
# The timer sleeps by the monotonic clock, and must not wake just short of the deadline.
_TIMER_MARGIN = 0.05


class _NoDiffBase(kopf.DiffBaseStorage):
    """No handler here uses Kopf's diffs, and making them would copy each object on every event."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}

    def fetch(self, **_: Any) -> None:
        return None

    def store(self, **_: Any) -> None:
        return None


class _EveryTask(frozenset[asyncio.Task[Any]]):
    """On its way out, Kopf cancels every task that it is not told to leave alone, the reconcilers' calls included."""

    def __contains__(self, task: object) -> bool:
        return True


async def end_leftovers() -> None:
    """Kopf leaves behind its wait for the stop flag and, if one watcher fails, the others and any timer they start.

    The watchers go first and alone: canceled together with their helpers, they never end.
    """
    for prefixes in ("watcher for ", ("runner of ", "stop-flag waiter")):
        # A watcher swallows a cancel that arrives between two of its streams.
        while tasks := [task for task in asyncio.all_tasks() if task.get_name().startswith(prefixes)]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=_RESTART_PAUSE)


@dataclasses.dataclass
class Feed:
    connection: Connection
    store: Store
    sources: list[Source]
    resync: Resync
    wake: Wake
    clock: Clock
    # Kopf installs signal handlers of its own as it starts.
    reclaim_signals: Callable[[], None]

    async def run(self) -> None:
        """Kopf gives up on some errors, such as a list that expires between two pages. They only cost a restart."""
        while True:
            try:
                self.resync.served_changed.clear()
                tasks = await kopf.spawn_tasks(
                    registry=self._registry(),
                    settings=self._settings(),
                    standalone=True,
                    clusterwide=None in self.resync.served,
                    namespaces=list(filter(None, self.resync.served)),
                    stop_flag=self.resync.served_changed,
                    # With an identity given, Kopf needs no name for a user that the image does not list.
                    identity=cast(Any, "onelane"),
                )
                await kopf.run_tasks(tasks, ignored=_EveryTask())
            except Exception as error:
                log.warning("The watches stopped, and start again: %r", error)
            finally:
                await end_leftovers()
            await asyncio.sleep(_RESTART_PAUSE)

    def _settings(self) -> kopf.OperatorSettings:
        settings = kopf.OperatorSettings()
        settings.process.ultimate_exiting_timeout = None
        settings.posting.enabled = False
        settings.scanning.disabled = True
        settings.persistence.diffbase_storage = _NoDiffBase()
        settings.queueing.idle_timeout = 0.1
        settings.queueing.exit_timeout = 0.2
        settings.background.cancellation_polling = 1
        settings.networking.request_timeout = 30
        settings.networking.connect_timeout = 5
        settings.networking.error_backoffs = (0.2, 0.5, 1, 1, 1, 1, 1, 1, *[2] * 30)
        settings.watching.server_timeout = 600
        settings.watching.chunk_size = 250
        for source in self.sources:
            resource = (source.kind.group, source.kind.version, source.kind.plural)
            if labels := source.selectors.get("labelSelector"):
                settings.watching.label_selectors[resource] = labels
            if fields := source.selectors.get("fieldSelector"):
                settings.watching.field_selectors[resource] = fields
        return settings

    def _registry(self) -> kopf.OperatorRegistry:
        registry = kopf.OperatorRegistry()
        self._register_activities(registry)
        for source in self.sources:
            self._register_watch(registry, source)
        self._register_queue_timer(registry)
        return registry

    def _register_activities(self, registry: kopf.OperatorRegistry) -> None:
        @kopf.on.startup(registry=registry)
        async def take_signals_back(**_: Any) -> None:
            asyncio.get_running_loop().call_soon(self.reclaim_signals)

        logins = itertools.count()

        @kopf.on.login(registry=registry, backoff=_RESTART_PAUSE)
        async def share_credentials(**_: Any) -> kopf.AiohttpSession:
            # Kopf asks again, and at once, each time that its credentials are refused.
            if next(logins):
                await asyncio.sleep(_RESTART_PAUSE)
                await self.connection.log_in_again(self.connection.login)
            login = self.connection.login
            return kopf.AiohttpSession(server=login.configuration.host, aiohttp_session=login.open_session())

    def _register_watch(self, registry: kopf.OperatorRegistry, source: Source) -> None:
        kind = source.kind

        @kopf.on.event(kind.group, kind.version, kind.plural, registry=registry, id=kind.plural)
        async def deliver(event: kopf.RawEvent, **_: Any) -> None:
            body = cast(Body, event["object"])
            if event["type"] is not None:
                self._deliver(source, body, gone=event["type"] == "DELETED")
            elif source.lacks(read_identity(body)):
                self.resync.report_gap()
            # Kopf keeps this very object for as long as a run has a timer, which only needs to know which run it is.
            identity = {name: body["metadata"][name] for name in ("namespace", "name", "uid", "resourceVersion")}
            body.update(metadata=identity, spec={}, status={})

    def _deliver(self, source: Source, body: Body, *, gone: bool) -> None:
        source.delivered[None if None in self.resync.served else body["metadata"]["namespace"]] += 1
        source.misses = 0
        if gone:
            source.drop(read_identity(body))
        else:
            source.take(body)

    def _register_queue_timer(self, registry: kopf.OperatorRegistry) -> None:
        """Deadlines come from the store, so the timer also ends when its run has left the watch."""

        def seconds_left(namespace: str | None, name: str, uid: str, **_: Any) -> float | None:
            tracked = self.store.tracked(Key(namespace or "", name), uid)
            deadline = next_queue_deadline(tracked.run.status) if tracked else None
            return (deadline - self.clock()).total_seconds() + _TIMER_MARGIN if deadline else None

        @kopf.timer(
            RUNS.group,
            RUNS.version,
            RUNS.plural,
            registry=registry,
            when=lambda **run: seconds_left(**run) is not None,
            initial_delay=lambda **run: seconds_left(**run) or 0.0,
            interval=_TIMER_INTERVAL,
        )
        async def queue_timeout(**run: Any) -> None:
            left = seconds_left(**run)
            if left is not None and left <= _TIMER_INTERVAL:
                self.wake(Task(Subject.RUN, Key(run["namespace"], run["name"])), max(left, 0))

        # Kopf would put a finalizer on each waiting run for the timer's sake: two more writes a run, racing with
        # the reconciler's, and a delete that hangs while the operator is down. It has no public switch for that.
        timers = registry._spawning._handlers
        timers[:] = [dataclasses.replace(timer, requires_finalizer=False) for timer in timers]
