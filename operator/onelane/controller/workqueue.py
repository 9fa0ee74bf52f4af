"""The work queue. A request is held once, has one worker at a time, is retried with backoff, and is served fairly."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable, Callable

from onelane.controller.reconcile import ReconcileRequest
from onelane.controller.shards import Lane, Shard
from onelane.controller.turns import Turns

Handler = Callable[[ReconcileRequest], Awaitable[bool]]

_FIRST_BACKOFF = 0.1
_LONGEST_BACKOFF = 15.0


class _Line:
    """The requests of one lane."""

    def __init__(self) -> None:
        self.turns: Turns[ReconcileRequest] = Turns()
        # By namespace.
        self.in_hand: Counter[str] = Counter()
        self.changed = asyncio.Event()

    async def take(self, workers: int) -> ReconcileRequest:
        """No namespace gets more than half the workers, so one whose calls hang leaves enough for the others."""

        def may_go(namespace: str) -> bool:
            return self.in_hand[namespace] < workers / 2

        while self.in_hand.total() >= workers or (request := self.turns.take(may_go)) is None:
            self.changed.clear()
            await self.changed.wait()
        self.in_hand[request.key.namespace] += 1
        return request

    def give_back(self, request: ReconcileRequest) -> None:
        self.in_hand -= Counter([request.key.namespace])
        self.changed.set()


class WorkQueue:
    """Each lane has workers of its own, so it never waits for another."""

    def __init__(self, shard_of: Callable[[ReconcileRequest], Shard]) -> None:
        self._shard_of = shard_of
        self._lines = {lane: _Line() for lane in Lane}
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
            self._enqueue(request, self._shard_of(request))

    async def work(self, handle: Handler, lane: Lane, workers: int) -> None:
        """`handle` returns False to have the request tried again."""
        async with asyncio.TaskGroup() as tasks:
            while True:
                request = await self._lines[lane].take(workers)
                self._wanted[request], self._started_at[request] = None, self._loop.time()
                tasks.create_task(self._work_on(request, handle, self._lines[lane]))

    def close(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()

    async def _work_on(self, request: ReconcileRequest, handle: Handler, line: _Line) -> None:
        del self._wanted[request]
        succeeded = await handle(request)
        del self._started_at[request]
        line.give_back(request)
        if request in self._wanted:
            self._enqueue(request, self._shard_of(request))
        if succeeded:
            self._failures.pop(request, None)
        else:
            failures = self._failures[request] = self._failures.get(request, 0) + 1
            backoff = min(_FIRST_BACKOFF * 2 ** min(failures, 10), _LONGEST_BACKOFF)
            self.add(request, backoff * random.uniform(0.5, 1))

    def _enqueue(self, request: ReconcileRequest, shard: Shard) -> None:
        self._wanted[request] = shard
        self._lines[shard.lane].turns.put(request.key.namespace, shard.group, request)
        self._lines[shard.lane].changed.set()

    def _change_shard(self, request: ReconcileRequest) -> None:
        if (old := self._wanted[request]) and old.lane is not (new := self._shard_of(request)).lane:
            self._lines[old.lane].turns.remove(request.key.namespace, old.group, request)
            self._enqueue(request, new)
