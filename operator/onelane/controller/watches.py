"""Kopf's part: it feeds watch events into the cache, and its timer enqueues the runs that have queued too long."""

import asyncio
import dataclasses
import itertools
import logging
from collections.abc import Callable
from typing import Any, cast

import kopf

from onelane.api.objects import Body, Key, read_identity
from onelane.controller import kopf_internals
from onelane.controller.cache.cache import Source
from onelane.controller.cache.resync import Resync
from onelane.controller.reconcile import Enqueue, Subject
from onelane.controller.tracker import Tracker
from onelane.kube.connection import Connection
from onelane.kube.kinds import RUNS
from onelane.runs.clocks import next_queue_deadline

log = logging.getLogger(__name__)

_RESTART_PAUSE = 1.0
_TIMER_INTERVAL = 30.0
# The timer sleeps by the monotonic clock, and must not wake just short of the deadline.
_TIMER_MARGIN = 0.05


class _NoDiffBase(kopf.MultiDiffBaseStorage):
    """No handler here uses Kopf's diffs, and making them would copy each object on every event."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}


@dataclasses.dataclass
class Watches:
    connection: Connection
    tracker: Tracker
    resync: Resync
    enqueue: Enqueue
    reclaim_signals: Callable[[], None]

    async def run(self) -> None:
        """Kopf gives up on some errors, such as a list that expires between two pages. They only cost a restart."""
        while True:
            try:
                self.resync.served_changed.clear()
                await kopf_internals.run(
                    self._registry(),
                    self.reclaim_signals,
                    settings=self._settings(),
                    clusterwide=None in self.resync.served,
                    namespaces=list(filter(None, self.resync.served)),
                    stop_flag=self.resync.served_changed,
                )
            except Exception as error:
                log.warning("The watches stopped, and start again: %r", error)
            await asyncio.sleep(_RESTART_PAUSE)

    def _settings(self) -> kopf.OperatorSettings:
        settings = kopf.OperatorSettings()
        settings.process.ultimate_exiting_timeout = None
        settings.posting.enabled = False
        settings.scanning.disabled = True
        settings.persistence.diffbase_storage = _NoDiffBase([])
        settings.queueing.idle_timeout = 0.1
        settings.queueing.exit_timeout = 0.2
        settings.background.cancellation_polling = 1
        settings.networking.request_timeout = 30
        settings.networking.connect_timeout = 5
        settings.networking.error_backoffs = (0.2, 0.5, 1, 1, 1, 1, 1, 1, *[2] * 30)
        settings.watching.server_timeout = 600
        settings.watching.chunk_size = 250
        for source in self.tracker.cache.sources:
            resource = (source.kind.group, source.kind.version, source.kind.plural)
            if labels := source.selectors.get("labelSelector"):
                settings.watching.label_selectors[resource] = labels
            if fields := source.selectors.get("fieldSelector"):
                settings.watching.field_selectors[resource] = fields
        return settings

    def _registry(self) -> kopf.OperatorRegistry:
        registry = kopf.OperatorRegistry()
        self._register_login(registry)
        for source in self.tracker.cache.sources:
            self._register_watch(registry, source)
        self._register_queue_timer(registry)
        return registry

    def _register_login(self, registry: kopf.OperatorRegistry) -> None:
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
            kopf_internals.shrink(body)

    def _deliver(self, source: Source, body: Body, *, gone: bool) -> None:
        source.delivered[None if None in self.resync.served else body["metadata"]["namespace"]] += 1
        source.misses = 0
        if gone:
            source.objects.drop(read_identity(body))
        else:
            source.take(body)

    def _register_queue_timer(self, registry: kopf.OperatorRegistry) -> None:
        """Deadlines come from the cache, so the timer also ends when its run has left the watch."""

        def seconds_left(namespace: str | None, name: str, uid: str, **_: Any) -> float | None:
            tracked = self.tracker.get(Key(namespace or "", name), uid)
            deadline = next_queue_deadline(tracked.run.status) if tracked else None
            return (deadline - self.tracker.clock()).total_seconds() + _TIMER_MARGIN if deadline else None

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
                self.enqueue(Subject.RUN, Key(run["namespace"], run["name"]), max(left, 0))
