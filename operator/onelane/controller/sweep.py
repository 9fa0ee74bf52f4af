"""Goes through the finished runs, which no watch sees: for TTLs, and for tidying that a crash cut short."""

import asyncio
import logging

from onelane.api.objects import Run
from onelane.controller.cache.resync import Resync
from onelane.controller.reconcile import Enqueue, Subject
from onelane.controller.reconcilers.actor import EXPIRY_HORIZON
from onelane.controller.tracker import Tracker
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError
from onelane.kube.kinds import RUNS
from onelane.runs.effects import expiry

log = logging.getLogger(__name__)

_RETRY_PAUSE = 10.0
# A page is held in memory whole, and one run can be a megabyte.
_PAGE_SIZE = "50"


async def sweep(connection: Connection, resync: Resync, tracker: Tracker, enqueue: Enqueue) -> None:
    while True:
        try:
            for namespace in resync.served:
                async for page in connection.pages(RUNS.path(namespace), {"limit": _PAGE_SIZE}):
                    for body in page["items"]:
                        _consider(Run.read(body), tracker, enqueue)
        except ApiError as error:
            log.warning("Cannot sweep the finished runs: %s", error)
            await asyncio.sleep(_RETRY_PAUSE)
        else:
            await asyncio.sleep(EXPIRY_HORIZON / 2)


def _consider(run: Run, tracker: Tracker, enqueue: Enqueue) -> None:
    if run.status.final and (run.guarded or not run.has_ended):
        enqueue(Subject.RUN, run.key)
    elif (when := expiry(run, tracker.limits)) and (left := (when - tracker.clock()).total_seconds()) <= EXPIRY_HORIZON:
        enqueue(Subject.RUN, run.key, max(left, 0))
