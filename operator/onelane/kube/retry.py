"""How long a command that is already waiting goes on trying when the cluster fails it."""

import asyncio
import time

from onelane.kube.errors import ApiError, Refused, Unavailable

_OUTAGE_SECONDS = 120
# An API server that has just started denies everything until it has read the roles.
_DENIAL_SECONDS = 15


class Retry:
    def __init__(self) -> None:
        self._since: dict[type[ApiError], float] = {}

    def reset(self) -> None:
        self._since.clear()

    async def wait(self, error: ApiError) -> None:
        """Pauses before the next try, or raises an error that will not pass."""
        is_denial = isinstance(error, Refused) and error.status == 403
        limit = _DENIAL_SECONDS if is_denial else _OUTAGE_SECONDS if isinstance(error, Unavailable) else 0
        now = time.monotonic()
        if now - self._since.setdefault(type(error), now) >= limit:
            raise error
        await asyncio.sleep(1)
