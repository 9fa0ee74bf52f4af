"""Posts Kubernetes Events, one at a time and off the path of any decision. Namespaces take turns."""

import asyncio
import logging
import secrets
from collections import Counter
from dataclasses import dataclass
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


@dataclass(slots=True, eq=False)
class _Pending:
    """It keeps nothing of its subject alive, which may be a large run."""

    namespace: str
    name: str
    uid: str
    version_and_kind: tuple[str, str]
    reason: str
    message: str
    warning: bool
    time: datetime


class EventPoster:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._backlog: Turns[_Pending] = Turns()
        # By namespace.
        self._counts: Counter[str] = Counter()
        self._filled = asyncio.Event()

    def post(self, record: EventRecord) -> None:
        """Events are a courtesy, as everywhere in Kubernetes: past the backlog's size they are dropped."""
        about = record.subject
        if self._counts.total() < _MAX_BACKLOG or self._counts[about.namespace] < _SHARE_OF_A_FULL_BACKLOG:
            subject = about.namespace, about.name, about.uid, _KINDS[type(about)]
            event = _Pending(*subject, record.reason, record.message, record.warning, datetime.now(UTC))
            self._backlog.put(about.namespace, None, event)
            self._counts[about.namespace] += 1
            self._filled.set()

    async def run(self) -> None:
        while True:
            self._filled.clear()
            while event := self._backlog.take():
                self._counts -= Counter([event.namespace])
                try:
                    await self._connection.request("POST", EVENTS.path(event.namespace), _manifest(event))
                except ApiError as error:
                    log.debug("Cannot post an event: %s", error)
            await self._filled.wait()


def _manifest(event: _Pending) -> Body:
    time, (version, kind) = event.time.strftime("%Y-%m-%dT%H:%M:%SZ"), event.version_and_kind
    subject = {"namespace": event.namespace, "name": event.name, "uid": event.uid}
    return {
        "metadata": {"namespace": event.namespace, "name": f"{names.slug(event.name, 200)}.{secrets.token_hex(8)}"},
        "involvedObject": {"apiVersion": version, "kind": kind, **subject},
        "type": "Warning" if event.warning else "Normal",
        "reason": event.reason,
        "message": event.message,
        "source": {"component": "onelane"},
        "firstTimestamp": time,
        "lastTimestamp": time,
        "count": 1,
    }
