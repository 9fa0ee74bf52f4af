"""Posts Kubernetes Events, one at a time and off the path of any decision. Namespaces take turns."""

import asyncio
import json
import logging
import secrets
from collections import Counter
from datetime import UTC, datetime

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.objects import Body, GroupObject, Run
from onelane.controller.turns import Turns
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError
from onelane.kube.kinds import EVENTS
from onelane.runs.events import EventRecord

log = logging.getLogger(__name__)

_MAX_BACKLOG, _SHARE_OF_A_FULL_BACKLOG = 5000, 20
_KINDS: dict[type, tuple[str, str]] = {
    Run: (names.API_VERSION, "WorkflowRun"),
    GroupObject: (names.API_VERSION, "ConcurrencyGroup"),
    BatchJob: ("batch/v1", "Job"),
}


class EventPoster:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # The Events as JSON, and by namespace how many there are.
        self._backlog: Turns[str] = Turns()
        self._counts: Counter[str] = Counter()
        self._filled = asyncio.Event()

    def post(self, record: EventRecord) -> None:
        """Events are a courtesy, as everywhere in Kubernetes: past the backlog's size they are dropped."""
        namespace = record.subject.namespace
        if self._counts.total() < _MAX_BACKLOG or self._counts[namespace] < _SHARE_OF_A_FULL_BACKLOG:
            self._backlog.put(namespace, None, json.dumps(_event(record)))
            self._counts[namespace] += 1
            self._filled.set()

    async def run(self) -> None:
        while True:
            self._filled.clear()
            while text := self._backlog.take():
                event = json.loads(text)
                self._counts -= Counter([namespace := event["metadata"]["namespace"]])
                try:
                    await self._connection.request("POST", EVENTS.path(namespace), event)
                except ApiError as error:
                    log.debug("Cannot post an event: %s", error)
            await self._filled.wait()


def _event(record: EventRecord) -> Body:
    about, now = record.subject, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    version, kind = _KINDS[type(about)]
    subject = {"namespace": about.namespace, "name": about.name, "uid": about.uid}
    return {
        "metadata": {"namespace": about.namespace, "name": f"{names.slug(about.name, 200)}.{secrets.token_hex(8)}"},
        "involvedObject": {"apiVersion": version, "kind": kind, **subject},
        "type": "Warning" if record.warning else "Normal",
        "reason": record.reason,
        "message": record.message,
        "source": {"component": "onelane"},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }
