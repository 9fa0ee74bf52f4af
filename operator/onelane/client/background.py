"""A thread with the event loop on which the blocking API does its work.

The caller's own thread will not do: in a notebook it has a loop already, and a lock's heartbeats must go on while it
is busy.
"""

import asyncio
import os
import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from typing import TypeVar

from onelane.client import hints
from onelane.client.destination import Destination
from onelane.client.errors import InvalidRequest, public_errors
from onelane.kube.namespace import Namespace

_Result = TypeVar("_Result")


class Background:
    """Logs in at its first use, and ends when nothing refers to it any more."""

    def __init__(self, destination: Destination) -> None:
        self.destination = destination
        self._process = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._connection = AsyncExitStack()
        self._opening = asyncio.Lock()
        self._space: Namespace | None = None
        thread = threading.Thread(target=_serve, args=(self._loop, self._connection), name="onelane", daemon=True)
        thread.start()
        weakref.finalize(self, _stop, self._loop, thread, self._process)

    @property
    def is_inherited(self) -> bool:
        """A forked process has the object, but not its thread."""
        return os.getpid() != self._process

    def start(self, work: Callable[[Namespace], Awaitable[_Result]]) -> Future[_Result]:
        if self.is_inherited:
            raise InvalidRequest("this Client was made before the process forked; make a new one")
        return asyncio.run_coroutine_threadsafe(self._connected(work), self._loop)

    def call(self, work: Callable[[Namespace], Awaitable[_Result]]) -> _Result:
        """An interrupt cancels the work."""
        future = self.start(work)
        try:
            return future.result()
        finally:
            future.cancel()

    async def _connected(self, work: Callable[[Namespace], Awaitable[_Result]]) -> _Result:
        with public_errors(), hints.leading_to(self.destination):
            async with self._opening:
                self._space = self._space or await self._connection.enter_async_context(self.destination.open())
            return await work(self._space)


def _serve(loop: asyncio.AbstractEventLoop, connection: AsyncExitStack) -> None:
    # On its way out, a runner cancels the tasks that are left and closes the loop.
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()
        runner.run(connection.aclose())


def _stop(loop: asyncio.AbstractEventLoop, thread: threading.Thread, process: int) -> None:
    if os.getpid() == process:
        loop.call_soon_threadsafe(loop.stop)
        # The last reference may be dropped in that very thread, which cannot wait for itself.
        with suppress(RuntimeError):
            thread.join(1)
