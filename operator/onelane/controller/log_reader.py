"""Reads the end of each step's log from a pod that is about to go.

A deleted pod's logs go about a second after its container ends, but a stream that was open before gets every line.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime

from onelane.api.fields import brief
from onelane.api.objects import Pod
from onelane.api.saved_logs import MAX_BYTES, SavedStep
from onelane.controller.cache.cache import Cache
from onelane.kube.connection import Connection
from onelane.kube.errors import ApiError, Refused, Unavailable
from onelane.kube.kinds import PODS
from onelane.workload.log_tail import Tail, has_no_more_to_give, lines_to_ask_for, share_out

_POLL_PAUSE = 0.25
_LONGEST_PAUSE = 4.0
_TIME_TO_DRAIN = 20.0
_TIME_TO_SKIP = 2.0
# How long a pod's status may take to show that a step has ended.
_STATUS_LAG = 3.0
_PARALLEL_REQUESTS = 8
# A step that prints more is not read in full, but caught up with. The second is above what a skip asks for.
_FIRST_FLOOD, _NEXT_FLOOD = 4 * MAX_BYTES, 16 * MAX_BYTES
# A stream that has more to give after its pod has stopped was behind.
_LAST_WORDS = 4096
_OUTRUN = "the step printed faster than its log could be read"
_UNFINISHED = "its node did not send the rest in time"


class Channel:
    """What all readers share, so that they stay out of the reconcilers' way however many they are."""

    def __init__(self, connection: Connection, count_readers: Callable[[], int]) -> None:
        self.count_readers = count_readers
        # Each stream takes a connection, and the reconcilers must never wait for one.
        self.connection = connection.with_own_pool()
        # For all but streams.
        self.requests = asyncio.Semaphore(_PARALLEL_REQUESTS)
        self._turn = asyncio.Lock()

    async def take_turn(self) -> None:
        """Lets one chunk or new stream through in each round of the event loop."""
        async with self._turn:
            await asyncio.sleep(0)


class PodReader:
    def __init__(self, channel: Channel, cache: Cache, pod: Pod) -> None:
        self.pod = pod
        # Set once deleting the pod would lose nothing that can be had.
        self.opened = asyncio.Event()
        self._channel, self._cache = channel, cache
        self._steps: dict[str, SavedStep] = {}
        self._unopened = {step.name for step in pod.steps if step.has_log}
        self._over = asyncio.Event()
        # Steps that have ended are read one by one, so a pod takes few connections however many steps it has.
        self._one_by_one = asyncio.Lock()

    async def read(self) -> list[SavedStep]:
        """Returns when the steps have ended, or the pod is gone or given up."""
        self._note_opened("")
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as limit, asyncio.TaskGroup() as tasks:
                while True:
                    for step in reversed(self.pod.steps):
                        if step.has_log and step.name not in self._steps:
                            self._keep(SavedStep(step.name, fault=_UNFINISHED))
                            tasks.create_task(self._read_step(step.name))
                    if has_no_more_to_give(self.pod, datetime.now(UTC)):
                        break
                    await asyncio.sleep(_POLL_PAUSE)
                    if not await self._look_again():
                        break
                self._over.set()
                limit.reschedule(asyncio.get_running_loop().time() + _TIME_TO_DRAIN)
        return [self._steps[step.name] for step in self.pod.steps if step.name in self._steps]

    async def _look_again(self) -> bool:
        """False if the pod is gone."""
        pod = self._cache.pods.items.get(self.pod.key)
        if pod is None:
            try:
                async with self._channel.requests:
                    body = await self._channel.connection.get(PODS.path(*self.pod.key))
            except ApiError:
                return True
            pod = Pod.read(body) if body else None
        if pod is None or pod.uid != self.pod.uid:
            return False
        if pod.version >= self.pod.version:
            self.pod = pod
        return True

    async def _read_step(self, name: str) -> None:
        pause = _POLL_PAUSE
        while True:
            is_last_try, before = self._over.is_set(), self._steps[name]
            async with nullcontext() if self._is_running(name) else self._one_by_one:
                error = await self._read_once(name)
            self._note_opened(name)
            if error and not before.fault and not isinstance(error, Unavailable):
                # The stream before had ended with its step after all, and the log has gone since.
                self._keep(before)
                return
            if is_last_try or (isinstance(error, Refused) and error.status == 403):
                return
            if error:
                pause = _POLL_PAUSE if self._steps[name].text != before.text else min(2 * pause, _LONGEST_PAUSE)
                await self._rest(pause)
            elif not await self._outlives_its_stream(name):
                return

    async def _outlives_its_stream(self, name: str) -> bool:
        """A stream that breaks between the API server and the node ends like any other."""
        if self._is_running(name):
            await self._rest(_STATUS_LAG)
        return self._is_running(name) and not self._over.is_set()

    async def _read_once(self, name: str) -> ApiError | None:
        """Reads to the end of one stream, or of those that take its place in a flood."""
        stream = self._open(name, self._steps[name].text)
        fault: str | None = _UNFINISHED
        skip_at, skips, late = _FIRST_FLOOD, 0, 0
        try:
            await self._channel.take_turn()
            while size := await stream.advance():
                late += size if self._over.is_set() else 0
                if stream.tail.printed > skip_at:
                    await asyncio.sleep(_POLL_PAUSE if skips and not self._over.is_set() else 0)
                    stream, skips = await self._skip_ahead(name, stream), skips + 1
                    skip_at = stream.tail.printed + _NEXT_FLOOD
            # The first skip may only have passed over long lines from before the cancel.
            is_flood = skips > 1 or stream.tail.is_flood(stream.asked_for)
            # A stream ends with its file once the container has gone, also if the kubelet had begun another.
            fault = _OUTRUN if late > _LAST_WORDS and is_flood else None
        except ApiError as error:
            fault = str(error)
            return error
        finally:
            before, tail = self._steps[name], stream.tail
            # After a rotation, the kubelet has only the newest file to give.
            is_cut = skips > 0 or tail.may_lack_start(stream.asked_for) or not tail.text.startswith(before.text)
            self._keep(SavedStep(name, tail.text, is_cut, fault) if tail.text else replace(before, fault=fault))
            await stream.close()
        return None

    async def _skip_ahead(self, name: str, behind: "_Stream") -> "_Stream":
        """The old stream is let go only once a new one has text, as it may be the last way to a log that has gone."""
        spare = ahead = self._open(name, behind.tail.text)
        try:
            with suppress(ApiError, TimeoutError):
                async with asyncio.timeout(_TIME_TO_SKIP):
                    while not ahead.tail.text and await ahead.advance():
                        pass
                if ahead.tail.text:
                    spare = behind
        finally:
            await spare.close()
        return ahead if spare is behind else behind

    def _open(self, name: str, text_so_far: bytes) -> "_Stream":
        follow, lines = self._is_running(name), lines_to_ask_for(text_so_far, self._channel.count_readers())
        query = {"container": name, "timestamps": "true", "tailLines": str(lines), "follow": str(follow).lower()}
        on_open: Callable[[], None] | None = (lambda: self._note_opened(name)) if follow else None
        chunks = self._channel.connection.stream(PODS.path(*self.pod.key, "log"), query, on_open)
        return _Stream(self._channel, chunks, lines)

    def _is_running(self, name: str) -> bool:
        return any(step.name == name and step.running for step in self.pod.steps)

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._over.wait(), seconds)

    def _keep(self, step: SavedStep) -> None:
        steps = self._steps | {step.name: replace(step, fault=step.fault and brief(step.fault))}
        self._steps = {each.name: each for each in share_out(list(steps.values()))}

    def _note_opened(self, name: str) -> None:
        self._unopened.discard(name)
        if not self._unopened:
            self.opened.set()


class _Stream:
    def __init__(self, channel: Channel, chunks: AsyncGenerator[bytes], asked_for: int) -> None:
        self.tail = Tail()
        self.asked_for = asked_for
        self._channel, self._chunks = channel, chunks

    async def advance(self) -> int:
        """Takes in one chunk, and returns its size or 0 at the end. Raises the kubelet's error, if it ended so."""
        if self.tail.printed:
            await self._channel.take_turn()
        if chunk := await anext(self._chunks, b""):
            self.tail.add(chunk)
        elif error := self.tail.error:
            raise ApiError(error)
        return len(chunk)

    async def close(self) -> None:
        await self._chunks.aclose()
