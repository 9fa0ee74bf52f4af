"""In a storm of arrivals, one write of a Lease takes in all the waiters of some seconds. Their order stays the same."""

from collections.abc import Callable
from datetime import datetime

from cachetools import TTLCache

from onelane.api.objects import Lease

# So many writes of Leases within so many seconds are a storm.
STORM_WRITES, STORM_SECONDS = 50, 5.0
PAUSE = 15.0
_MOST_VERSIONS = 10_000


class StormBrake:
    def __init__(self, clock: Callable[[], datetime]) -> None:
        def seconds() -> float:
            return clock().timestamp()

        # Both hold the versions that this process has written.
        self._latest: TTLCache[int, None] = TTLCache(STORM_WRITES, STORM_SECONDS, timer=seconds)
        self._resting: TTLCache[int, None] = TTLCache(_MOST_VERSIONS, PAUSE, timer=seconds)

    def note_write(self, lease: Lease) -> None:
        self._latest[lease.version] = self._resting[lease.version] = None

    def puts_off(self, lease: Lease | None) -> bool:
        """Ask only for a write that would do no more than lengthen the line."""
        return lease is not None and len(self._latest) >= STORM_WRITES and lease.version in self._resting
