"""Posts Kubernetes Events, one at a time and off the path of any decision."""

import asyncio
import logging
import secrets
from datetime import UTC, datetime

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.objects import Body, GroupObject, Run
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError
from onelane.kube.kinds import EVENTS
from onelane.runs.events import EventRecord

log = logging.getLogger(__name__)

_MAX_BACKLOG = 5000
_KINDS: dict[type, tuple[str, str]] = {
    Run: (names.API_VERSION, "WorkflowRun"),
    GroupObject: (names.API_VERSION, "ConcurrencyGroup"),
    BatchJob: ("batch/v1", "Job"),
}


class EventPoster:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._backlog: asyncio.Queue[Body] = asyncio.Queue(_MAX_BACKLOG)

    def post(self, record: EventRecord) -> None:
        """Events are a courtesy, as everywhere in Kubernetes: past the backlog's size they are dropped."""
        if self._backlog.full():
            return
        about, now = record.subject, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        version, kind = _KINDS[type(about)]
        subject = {"namespace": about.namespace, "name": about.name, "uid": about.uid}
        name = f"{names.slug(about.name, 200)}.{secrets.token_hex(8)}"
        self._backlog.put_nowait(
            {
                "metadata": {"namespace": about.namespace, "name": name},
                "involvedObject": {"apiVersion": version, "kind": kind, **subject},
                "type": "Warning" if record.warning else "Normal",
                "reason": record.reason,
                "message": record.message,
                "source": {"component": "onelane"},
                "firstTimestamp": now,
                "lastTimestamp": now,
                "count": 1,
            }
        )

    async def run(self) -> None:
        while True:
            event = await self._backlog.get()
            try:
                await self._connection.request("POST", EVENTS.path(event["metadata"]["namespace"]), event)
            except ApiError as error:
                log.debug("Cannot post an event: %s", error)
