"""Saves the last logs of a pod that is about to go. No decision reads them, and nothing waits long for them."""

import asyncio
import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cachetools import FIFOCache

from onelane.api.fields import brief
from onelane.api.objects import Pod, Run
from onelane.api.status import RunStatus
from onelane.controller.cache.cache import Cache
from onelane.controller.log_reader import Channel, PodReader
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError, Conflict
from onelane.kube.kinds import CONFIG_MAPS
from onelane.runs.events import EventRecord
from onelane.runs.own_pod import logs_at_risk
from onelane.workload.manifest import build_saved_logs

log = logging.getLogger(__name__)

# A cancel is delayed by a second at most.
_TIME_TO_OPEN = 0.8
# With the buffers that each takes, this bounds the memory.
_MAX_PODS = 300


class _Saving(NamedTuple):
    run: Run
    key: str
    reader: PodReader
    open_by: float


class LogSaver:
    def __init__(self, connection: Connection, cache: Cache, record: Callable[[EventRecord], None]) -> None:
        self._channel = Channel(connection, lambda: len(self._under_way))
        self._cache, self._record = cache, record
        self._begun: FIFOCache[str, bool] = FIFOCache(4000)
        self._under_way: dict[asyncio.Task[None], _Saving] = {}

    async def close(self) -> None:
        """The next operator begins again with each pod that is still there."""
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)
        await self._channel.connection.close()

    async def save(self, run: Run, pods: Collection[Pod]) -> None:
        """Returns once the logs at risk are being read. They are stored when their steps have ended."""
        due = [(key, pod) for key, pod in logs_at_risk(run.status, pods) if pod.uid not in self._begun]
        if run.deleting or not due:
            return
        # A large run is not held in memory for as long as its pods take to stop.
        run = replace(run, spec={}, status=RunStatus())
        open_by = asyncio.get_running_loop().time() + _TIME_TO_OPEN
        readers = [reader for key, pod in due if (reader := self._begin(run, key, pod, open_by))]
        # Waiting does nothing for a pod that has been deleted already.
        await self._wait_until_open([reader for reader in readers if not reader.pod.deletion_deadline])

    def _begin(self, run: Run, key: str, pod: Pod, open_by: float) -> PodReader | None:
        self._begun[pod.uid] = True
        if len(self._under_way) >= _MAX_PODS:
            self._warn(run, pod, f"those of {_MAX_PODS} other pods were being saved")
            return None
        saving = _Saving(run, key, PodReader(self._channel, self._cache, pod), open_by)
        task = asyncio.create_task(self._save(saving))
        self._under_way[task] = saving
        task.add_done_callback(self._under_way.pop)
        return saving.reader

    async def _wait_until_open(self, readers: list[PodReader]) -> None:
        """A node that does not answer is waited for once, or its runs would hold up one worker after another."""
        unopened = [each for each in self._under_way.values() if not each.reader.opened.is_set()]
        # The oldest of each node comes last, and so counts.
        open_by = {each.reader.pod.node: each.open_by for each in reversed(unopened)}
        clock = asyncio.get_running_loop().time
        for reader, deadline in [(each, open_by[each.pod.node]) for each in readers]:
            if (left := deadline - clock()) > 0 and not reader.opened.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(reader.opened.wait(), left)

    async def _save(self, saving: _Saving) -> None:
        run, key, reader, _ = saving
        try:
            if steps := await reader.read():
                async with self._channel.requests:
                    body = build_saved_logs(run, key, reader.pod.job_name or "", steps)
                    await self._channel.connection.request("POST", CONFIG_MAPS.path(run.namespace), body)
        except Conflict:
            # Another operator has saved them, or the name is someone else's. Only those who may read it can tell.
            pass
        except ApiError as error:
            self._warn(run, reader.pod, str(error))
        except Exception:
            log.exception("Cannot save logs", extra={"namespace": run.namespace, "run": run.name, "job": key})
            self._warn(run, reader.pod, "the operator failed, and its log says how")

    def _warn(self, run: Run, pod: Pod, cause: str) -> None:
        message = brief(f"The logs of pod {pod.name} were not saved: {cause}")
        self._record(EventRecord(run, "LogsNotSaved", message, warning=True))
