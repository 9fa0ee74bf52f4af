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
from onelane.controller.queue_timers import QueueTimers, TimerChange
from onelane.controller.tracker import Tracker
from onelane.kube.connection import Connection
from onelane.kube.kinds import RUNS

log = logging.getLogger(__name__)

_RESTART_PAUSE = 1.0
_TIMER_INTERVAL = 30.0


class _NoDiffBase(kopf.MultiDiffBaseStorage):
    """No handler here uses Kopf's diffs, and making them would copy each object on every event."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}


def _never(**_: Any) -> bool:
    return False


@dataclasses.dataclass
class Watches:
    connection: Connection
    tracker: Tracker
    resync: Resync
    timers: QueueTimers
    reclaim_signals: Callable[[], None]

    async def run(self) -> None:
        """Kopf gives up on some errors, such as a watch that is refused. They only cost a restart."""
        while True:
            try:
                self.resync.served_changed.clear()
                self.timers.start_over()
                await kopf_internals.run(
                    self._registry(),
                    self.reclaim_signals,
                    self,
                    settings=self._settings(),
                    clusterwide=None in self.resync.served,
                    namespaces=list(filter(None, self.resync.served)),
                    stop_flag=self.resync.served_changed,
                )
            except Exception as error:
                log.warning("The watches stopped, and start again: %r", error)
            await asyncio.sleep(_RESTART_PAUSE)

    async def version_to_watch_from(self, plural: str, namespace: str | None) -> int:
        return await self.resync.version_to_watch_from(plural, namespace)

    def take(self, plural: str, event: kopf.RawEvent) -> None:
        source = next(each for each in self.tracker.cache.sources if each.kind.plural == plural)
        body = cast(Body, event["object"])
        self.resync.note_event(source, body["metadata"]["namespace"])
        if event["type"] == "DELETED":
            source.drop(read_identity(body))
        else:
            source.take(body)

    async def next_timer_change(self, plural: str, namespace: str | None) -> TimerChange:
        return await (self.timers.changes[namespace].get() if plural == RUNS.plural else asyncio.Future[TimerChange]())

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
        @kopf.on.event(source.kind.group, source.kind.version, source.kind.plural, registry=registry, when=_never)
        async def watched(**_: Any) -> None:
            """Kopf watches the kinds that have a handler. Their events come to `take`."""

    def _register_queue_timer(self, registry: kopf.OperatorRegistry) -> None:
        def seconds_left(namespace: str | None, name: str, uid: str, **_: Any) -> float:
            return self.timers.seconds_left(Key(namespace or "", name), uid)

        @kopf.timer(
            RUNS.group,
            RUNS.version,
            RUNS.plural,
            registry=registry,
            initial_delay=seconds_left,
            interval=_TIMER_INTERVAL,
        )
        async def queue_timeout(namespace: str | None, name: str, uid: str, **_: Any) -> None:
            self.timers.ring(Key(namespace or "", name), uid)
