"""The work queue. A request is held once, has one worker at a time, is retried with backoff, and is served fairly."""

import asyncio
import random
from collections.abc import Awaitable, Callable

from onelane.controller.reconcile import ReconcileRequest
from onelane.controller.shards import Shard

_FIRST_BACKOFF = 0.1
_LONGEST_BACKOFF = 15.0


class _Shards:
    """Shards that take turns."""

    def __init__(self) -> None:
        self._requests: dict[Shard, dict[ReconcileRequest, None]] = {}
        self._filled = asyncio.Event()

    def put(self, shard: Shard, request: ReconcileRequest) -> None:
        self._requests.setdefault(shard, {})[request] = None
        self._filled.set()

    def remove(self, shard: Shard, request: ReconcileRequest) -> None:
        del self._requests[shard][request]
        if not self._requests[shard]:
            del self._requests[shard]

    async def take(self) -> ReconcileRequest:
        while not self._requests:
            self._filled.clear()
            await self._filled.wait()
        shard = next(iter(self._requests))
        requests = self._requests[shard] = self._requests.pop(shard)
        request = next(iter(requests))
        self.remove(shard, request)
        return request


class WorkQueue:
    """Urgent shards have workers of their own, so they never wait for the others."""

    def __init__(self, shard_of: Callable[[ReconcileRequest], Shard]) -> None:
        self._shard_of = shard_of
        self._shards = {urgent: _Shards() for urgent in (True, False)}
        # A request that is wanted again while it is in hand gets its shard afterwards.
        self._wanted: dict[ReconcileRequest, Shard | None] = {}
        self._started_at: dict[ReconcileRequest, float] = {}
        self._timers: dict[ReconcileRequest, asyncio.TimerHandle] = {}
        self._failures: dict[ReconcileRequest, int] = {}
        self._loop = asyncio.get_running_loop()

    def __len__(self) -> int:
        return len(self._wanted)

    @property
    def longest_reconcile(self) -> float:
        """For how many seconds the slowest request in hand has been worked on."""
        now = self._loop.time()
        return now - min(self._started_at.values(), default=now)

    def add(self, request: ReconcileRequest, delay: float = 0) -> None:
        if request in self._wanted:
            if delay <= 0:
                self._change_shard(request)
            return
        if timer := self._timers.get(request):
            if delay > 0 and timer.when() <= self._loop.time() + delay:
                return
            self._timers.pop(request).cancel()
        if delay > 0:
            self._timers[request] = self._loop.call_later(delay, self.add, request)
            return
        self._wanted[request] = None
        if request not in self._started_at:
            self._enqueue(request)

    async def work(self, handle: Callable[[ReconcileRequest], Awaitable[bool]], *, urgent: bool) -> None:
        """One worker. `handle` returns False to have the request tried again."""
        while True:
            request = await self._shards[urgent].take()
            del self._wanted[request]
            self._started_at[request] = self._loop.time()
            succeeded = await handle(request)
            del self._started_at[request]
            if request in self._wanted:
                self._enqueue(request)
            if succeeded:
                self._failures.pop(request, None)
            else:
                failures = self._failures[request] = self._failures.get(request, 0) + 1
                backoff = min(_FIRST_BACKOFF * 2 ** min(failures, 10), _LONGEST_BACKOFF)
                self.add(request, backoff * random.uniform(0.5, 1))
            # A reconcile without I/O never yields, and a thousand of them would hold up the watches.
            await asyncio.sleep(0)

    def close(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()

    def _enqueue(self, request: ReconcileRequest) -> None:
        shard = self._wanted[request] = self._shard_of(request)
        self._shards[shard.urgent].put(shard, request)

    def _change_shard(self, request: ReconcileRequest) -> None:
        shard = self._wanted[request]
        if shard and shard.urgent != self._shard_of(request).urgent:
            self._shards[shard.urgent].remove(shard, request)
            self._enqueue(request)
