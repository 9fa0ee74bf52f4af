"""The threads that evaluate heavy runs. Python runs one at a time, so they give way to everyone else's hand-overs."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from onelane.expressions import allowance

# About 4 ms of work, in a Budget's characters. With the pause after each, a heavy run keeps a quarter of its speed.
_SLICE, _PAUSE = 16 * 1024, 0.012
# The steps of one hand-over follow each other within this time.
_RIGHT_OF_WAY = 0.06


class Threads:
    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, "evaluator")
        self._slow_until = 0.0
        self._is_closed = False

    async def run(self, work: Callable[[], Any]) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._pool, self._in_slices, work)

    def give_way(self) -> None:
        self._slow_until = time.monotonic() + _RIGHT_OF_WAY

    def close(self) -> None:
        self._is_closed = True
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _in_slices(self, work: Callable[[], Any]) -> Any:
        with allowance(_SLICE, renew=self._pause):
            return work()

    def _pause(self) -> bool:
        if time.monotonic() < self._slow_until:
            time.sleep(_PAUSE)
        return not self._is_closed
