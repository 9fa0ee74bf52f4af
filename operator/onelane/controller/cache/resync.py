"""Lists what is watched: at start, after a gap in a watch, and now and then. Kopf never reports a delete in a gap."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from onelane.api.objects import Object
from onelane.controller.cache.cache import Cache, Source
from onelane.kube.connection import METADATA_ONLY, Connection
from onelane.kube.errors import ApiError, Expired, NotInstalled, Refused, Unavailable

log = logging.getLogger(__name__)

_SHORTEST_INTERVAL = 10.0
# With many objects the re-checks come less often, so that they stay a small share of a core.
_SECONDS_PER_OBJECT = 0.03
_DELIVERY_TIME = 2.0
_RETRY_PAUSE = 1.0
_TRIES_AT_START = 3


class Resync:
    def __init__(self, connection: Connection, cache: Cache, namespaces: tuple[str, ...]) -> None:
        self._connection = connection
        self._cache = cache
        self._namespaces: tuple[str | None, ...] = namespaces or (None,)
        self._gap = asyncio.Event()
        # By a kind's plural and a namespace, the version of the last list, until a watch has started from it.
        self._listed_at: dict[tuple[str, str | None], int] = {}
        self._listed = asyncio.Condition()
        # What the list that is under way has yet to reach.
        self._to_list: set[tuple[str, str | None]] = set()
        self.has_listed_all = asyncio.Event()
        # The namespaces that may be listed, or None for all. One that is deleted takes the operator's Role along.
        self.served: tuple[str | None, ...] = self._namespaces
        self.served_changed = asyncio.Event()

    def report_gap(self) -> None:
        """A list comes in the order of names, not of arrival, so nobody is admitted until all of it is in."""
        self._cache.in_order = False
        self._gap.set()

    def note_event(self, source: Source, namespace: str) -> None:
        watched = None if None in self.served else namespace
        source.delivered[watched] += 1
        source.misses = 0
        # That watch is past the last list, and must not go back to it.
        self._listed_at.pop((source.kind.plural, watched), None)

    async def version_to_watch_from(self, plural: str, namespace: str | None) -> int:
        """A watch that starts there misses nothing. A new one, or one that has broken for good, needs a new list."""
        if (plural, namespace) not in self._listed_at.keys() | self._to_list:
            self.report_gap()
        async with self._listed:
            await self._listed.wait_for(lambda: (plural, namespace) in self._listed_at)
        return self._listed_at.pop((plural, namespace))

    async def start(self) -> None:
        """Missing CRDs or rights end the operator with their cause."""
        for attempt in itertools.count():
            try:
                await self._in_each_namespace(self._try_lists)
                return
            except (NotInstalled, Refused):
                # CRDs and Roles that were applied a moment ago are not in force yet.
                if attempt >= _TRIES_AT_START:
                    raise
                await asyncio.sleep(_RETRY_PAUSE)
            except (Unavailable, Expired) as error:
                log.warning("Cannot list yet: %s", error)
                await asyncio.sleep(_RETRY_PAUSE)

    async def run(self) -> None:
        # Watches that start long after their lists would each catch up alone, and so out of order.
        with suppress(TimeoutError):
            async with asyncio.timeout(_SHORTEST_INTERVAL):
                await self._gap.wait()
        while True:
            cached = sum(len(source.objects.items) for source in self._cache.sources)
            interval = max(_SHORTEST_INTERVAL, cached * _SECONDS_PER_OBJECT)
            with suppress(TimeoutError):
                async with asyncio.timeout(interval if self._cache.in_order else _RETRY_PAUSE):
                    await self._gap.wait()
            try:
                await (self._recheck_all() if self._cache.in_order else self._list_all())
            except ApiError as error:
                log.warning("Cannot re-check the cache: %s", error)

    async def _try_lists(self, namespace: str | None) -> None:
        for source in self._cache.sources:
            path = source.kind.path(namespace)
            await self._connection.request("GET", path, query={"limit": "1"}, headers={"Accept": METADATA_ONLY})

    async def _list_all(self) -> None:
        self._gap.clear()
        self._to_list = {(source.kind.plural, each) for source in self._cache.sources for each in self._namespaces}
        try:
            await self._in_each_namespace(self._list)
        finally:
            self._to_list = set()
        self._cache.in_order = not self._gap.is_set()
        self.has_listed_all.set()

    async def _list(self, namespace: str | None) -> None:
        for source in self._cache.sources:
            listed: set[str] = set()
            version = 0
            async for page in self._connection.pages(source.kind.path(namespace), source.selectors):
                version = int(page["metadata"]["resourceVersion"])
                listed.update(body["metadata"]["uid"] for body in page["items"] or ())
                await source.take_all(page["items"] or ())
            _drop_unlisted(source, namespace, listed, version)
            async with self._listed:
                self._listed_at[source.kind.plural, namespace] = version
                self._to_list.discard((source.kind.plural, namespace))
                self._listed.notify_all()

    async def _recheck_all(self) -> None:
        """Compares versions with the API server's own cache, which costs neither side much."""
        unheard: list[tuple[Source, str | None, list[Object], int]] = []

        async def recheck(namespace: str | None) -> None:
            for source in self._cache.sources:
                listed, version = await self._connection.cached_identities(
                    source.kind.path(namespace), source.selectors
                )
                if lacking := [seen for seen in listed if source.lacks(seen)]:
                    unheard.append((source, namespace, lacking, source.delivered[namespace]))
                _drop_unlisted(source, namespace, {seen.uid for seen in listed}, version)

        await self._in_each_namespace(recheck)
        if unheard:
            # Most are events on their way. Only what a watch has not delivered a while later is a gap.
            await asyncio.sleep(_DELIVERY_TIME)
        for source, namespace, lacking, delivered in unheard:
            if source.delivered[namespace] == delivered and any(map(source.lacks, lacking)):
                source.misses += 1
                self.report_gap()

    async def _in_each_namespace(self, action: Callable[[str | None], Awaitable[None]]) -> None:
        """A namespace that refuses the operator stops no other."""
        refusals = {}
        for namespace in self._namespaces:
            try:
                await action(namespace)
            except Refused as error:
                refusals[namespace] = error
        served = tuple(namespace for namespace in self._namespaces if namespace not in refusals)
        if not served:
            raise refusals[self._namespaces[0]]
        for namespace in refusals.keys() & set(self.served):
            log.warning("Leaving out a namespace for now: %s", refusals[namespace], extra={"namespace": namespace})
        if served != self.served:
            self.served = served
            self.served_changed.set()


def _drop_unlisted(source: Source, namespace: str | None, listed: set[str], version: int) -> None:
    for item in list(source.objects.items.values()):
        if namespace in (None, item.namespace) and item.uid not in listed and item.version <= version:
            source.objects.drop(replace(item, version=version))
