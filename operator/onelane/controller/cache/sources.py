"""A kind that is watched, and how its objects get into the cache."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from cachetools import FIFOCache

from onelane.api.objects import Body, Object, read_identity
from onelane.controller.cache.objects import ObjectCache
from onelane.kube.kinds import Kind

log = logging.getLogger(__name__)


@dataclass
class Source:
    kind: Kind
    selectors: dict[str, str]
    objects: ObjectCache[Any]
    read: Callable[[Body], Any]
    # How many events came from each namespace, and how many re-checks since the last one found that some were missed.
    delivered: Counter[str | None] = field(default_factory=Counter)
    misses: int = 0
    _unreadable: FIFOCache[str, int] = field(default_factory=lambda: FIFOCache(1000))

    def lacks(self, seen: Object) -> bool:
        return self.objects.is_newer(seen) and self._unreadable.get(seen.uid) != seen.version

    def take(self, body: Body) -> None:
        """Stores an object if it is newer. One that cannot be handled is logged, and stops no other."""
        seen = read_identity(body)
        if not self.lacks(seen):
            return
        try:
            self.objects.put(self.read(body))
        except Exception:
            log.exception("Cannot handle %s %s", self.kind.plural, seen.name, extra={"namespace": seen.namespace})
            self._unreadable[seen.uid] = seen.version
