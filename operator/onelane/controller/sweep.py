"""Goes through the finished runs, which no watch sees: for TTLs, and for tidying that a crash cut short."""

import asyncio
import logging
from collections.abc import AsyncIterator
from itertools import product

from onelane.api.objects import Body, Run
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
_FINISHED = ("status.phase=Succeeded", "status.phase=Failed")


async def sweep(connection: Connection, resync: Resync, tracker: Tracker, enqueue: Enqueue) -> None:
    while True:
        try:
            for namespace, selector in product(resync.served, _FINISHED):
                await _go_through(connection.pages(RUNS.path(namespace), {"fieldSelector": selector}), tracker, enqueue)
        except ApiError as error:
            log.warning("Cannot sweep the finished runs: %s", error)
            await asyncio.sleep(_RETRY_PAUSE)
        else:
            await asyncio.sleep(EXPIRY_HORIZON / 2)


async def _go_through(pages: AsyncIterator[Body], tracker: Tracker, enqueue: Enqueue) -> None:
    """A function of its own, so that the last page is gone while the sweep sleeps."""
    async for run in (Run.read(body) async for page in pages for body in page["items"] or ()):
        when = expiry(run, tracker.limits)
        if run.guarded or not run.has_ended:
            enqueue(Subject.RUN, run.key)
        elif when and (left := (when - tracker.clock()).total_seconds()) <= EXPIRY_HORIZON:
            enqueue(Subject.RUN, run.key, max(left, 0))
