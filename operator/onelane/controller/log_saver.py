"""Saves the end of the logs of a pod that is about to go. No decision reads them, and nothing waits for them for long.

A deleted pod's logs go about a second after its container ends, but a stream that was open before gets every line.
"""

import asyncio
import logging
from collections.abc import Callable, Collection
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import UTC, datetime

from cachetools import FIFOCache

from onelane.api.fields import brief
from onelane.api.objects import Container, Pod, Run
from onelane.api.saved_logs import SavedStep
from onelane.controller.cache.cache import Cache
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError, Conflict
from onelane.kube.kinds import CONFIG_MAPS, PODS
from onelane.runs.events import EventRecord
from onelane.runs.own_pod import logs_at_risk
from onelane.workload import result
from onelane.workload.log_tail import Tail, share_out
from onelane.workload.manifest import build_saved_logs

log = logging.getLogger(__name__)

# A cancel is delayed by a second at most.
_TIME_TO_OPEN = 0.8
_TIME_TO_DRAIN = 10.0
_POLL_PAUSE = 0.25
_MAX_PODS = 300
_PARALLEL_READS = 16
# Enough to fill the allowance with lines of five characters.
_FIRST_LINES = 12_000
# A step that prints more than this is not read in full, but caught up with.
_FLOOD_BYTES = 2 * 1024 * 1024


class LogSaver:
    def __init__(self, connection: Connection, cache: Cache, record: Callable[[EventRecord], None]) -> None:
        # Each stream takes a connection, and the reconcilers must never wait for one.
        self._connection = connection.with_own_pool()
        self._cache, self._record = cache, record
        self._begun: FIFOCache[str, bool] = FIFOCache(4000)
        self._tasks: set[asyncio.Task[None]] = set()
        self._reads = asyncio.Semaphore(_PARALLEL_READS)

    async def close(self) -> None:
        """The next operator begins again with each pod that is still there."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._connection.close()

    async def save(self, run: Run, pods: Collection[Pod]) -> None:
        """Returns once the logs at risk are being read. They are stored when their steps have ended."""
        due = (
            [] if run.deleting else [each for each in logs_at_risk(run.status, pods) if each[1].uid not in self._begun]
        )
        readers = []
        for key, pod in due:
            self._begun[pod.uid] = True
            if len(self._tasks) >= _MAX_PODS:
                self._warn(run, pod, f"those of {_MAX_PODS} other pods were being saved")
                continue
            readers.append(reader := _PodReader(self._connection, self._cache, self._reads, pod))
            self._tasks.add(task := asyncio.create_task(self._save(run, key, reader)))
            task.add_done_callback(self._tasks.discard)
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIME_TO_OPEN):
                for reader in readers:
                    await reader.opened.wait()

    async def _save(self, run: Run, key: str, reader: "_PodReader") -> None:
        pod = reader.pod
        try:
            if steps := await reader.read():
                body = build_saved_logs(run, key, pod.job_name or "", steps)
                await self._connection.request("POST", CONFIG_MAPS.path(run.namespace), body)
        except Conflict:
            # Another operator has saved them.
            pass
        except ApiError as error:
            self._warn(run, pod, str(error))
        except Exception:
            log.exception("Cannot save logs", extra={"namespace": run.namespace, "run": run.name, "job": key})

    def _warn(self, run: Run, pod: Pod, cause: str) -> None:
        message = brief(f"The logs of pod {pod.name} were not saved: {cause}")
        self._record(EventRecord(run, "LogsNotSaved", message, warning=True))


class _PodReader:
    def __init__(self, connection: Connection, cache: Cache, reads: asyncio.Semaphore, pod: Pod) -> None:
        self.pod = pod
        self.opened = asyncio.Event()
        self._connection, self._cache, self._reads = connection, cache, reads
        self._steps: dict[str, SavedStep] = {}
        self._unopened = {step.name for step in pod.steps if step.has_log}

    async def read(self) -> list[SavedStep]:
        readers: dict[str, asyncio.Task[None]] = {}
        try:
            while True:
                for step in self.pod.steps:
                    if step.has_log and step.name not in readers:
                        readers[step.name] = asyncio.create_task(self._read_step(step))
                self._note_opened("")
                if result.has_stopped(self.pod) or result.is_overdue(self.pod, datetime.now(UTC)):
                    break
                await asyncio.sleep(_POLL_PAUSE)
                if not await self._look_again():
                    break
            if readers:
                await asyncio.wait(readers.values(), timeout=_TIME_TO_DRAIN)
        finally:
            for reader in readers.values():
                reader.cancel()
            await asyncio.gather(*readers.values(), return_exceptions=True)
        return [self._steps[step.name] for step in self.pod.steps if step.name in self._steps]

    async def _look_again(self) -> bool:
        """False if the pod is gone."""
        pod = self._cache.pods.items.get(self.pod.key)
        try:
            if pod is None and (body := await self._connection.get(PODS.path(*self.pod.key))):
                pod = Pod.read(body)
        except ApiError:
            return True
        if pod and pod.uid == self.pod.uid:
            self.pod = pod
        return self.pod is pod

    async def _read_step(self, step: Container) -> None:
        self._keep(SavedStep(step.name, fault="its node did not answer in time"))
        if step.running:
            await self._read_to_the_end(step)
        else:
            async with self._reads:
                await self._read_to_the_end(step)
        self._note_opened(step.name)

    async def _read_to_the_end(self, step: Container) -> None:
        lines = _FIRST_LINES
        while await self._read_once(step, lines):
            # The kubelet counts a long line as one for each 16 KiB.
            lines = self._steps[step.name].text.count(b"\n") + 8
            await asyncio.sleep(_POLL_PAUSE)

    async def _read_once(self, step: Container, lines: int) -> bool:
        """True if it gave up on a flood."""
        query = {
            "container": step.name,
            "timestamps": "true",
            "tailLines": str(lines),
            "follow": str(step.running).lower(),
        }
        on_open = (lambda: self._note_opened(step.name)) if step.running else None
        tail = Tail()
        fault: str | None = "its node did not answer in time"
        try:
            async with aclosing(self._connection.stream(PODS.path(*self.pod.key, "log"), query, on_open)) as chunks:
                async for chunk in chunks:
                    tail.add(chunk)
                    if tail.received > _FLOOD_BYTES:
                        return True
            fault = tail.error
        except ApiError as error:
            fault = str(error)
        finally:
            before = self._steps[step.name]
            is_cut = tail.lines >= lines or bool(before.text)
            self._keep(SavedStep(step.name, tail.text, is_cut, fault) if tail.text else replace(before, fault=fault))
        return False

    def _keep(self, step: SavedStep) -> None:
        steps = self._steps | {step.name: replace(step, fault=step.fault and brief(step.fault))}
        self._steps = {each.name: each for each in share_out(list(steps.values()))}

    def _note_opened(self, name: str) -> None:
        self._unopened.discard(name)
        if not self._unopened:
            self.opened.set()
