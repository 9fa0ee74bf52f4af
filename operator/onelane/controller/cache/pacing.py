"""Objects that are at hand already come without a wait, and would keep the event loop to themselves."""

import asyncio
import time

_LONGEST_STRETCH = 0.005


class Pacer:
    def __init__(self) -> None:
        self._pause_at = 0.0

    async def pause_if_due(self) -> None:
        if time.monotonic() > self._pause_at:
            await asyncio.sleep(0)
            self._pause_at = time.monotonic() + _LONGEST_STRETCH
