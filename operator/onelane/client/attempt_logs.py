"""Reads the logs of one attempt: from its pod, and from what was saved where the pod no longer has them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar

from onelane.api.objects import Container, Pod, Run
from onelane.api.saved_logs import SavedStep
from onelane.client.attempts import Attempt
from onelane.client.container_log import POLL_SECONDS, ContainerLog, LogFault, NodeSilent, unseen_since
from onelane.client.log_output import Output, Source, as_text
from onelane.client.saved_logs import Saved, after, find_saved, last_lines
from onelane.client.states import state_of
from onelane.kube.errors import ApiError, Refused, Unavailable
from onelane.kube.namespace import Namespace
from onelane.kube.retry import Retry
from onelane.workload.result import has_stopped

# For a step that has ended. A log is also missing for a moment while it is rotated.
_TRIES = 3
_Result = TypeVar("_Result")


@dataclass
class AttemptReader:
    space: Namespace
    output: Output
    # These two give the latest that is known.
    run: Callable[[], Run]
    attempt: Callable[[], Attempt]
    follow: bool
    # For the steps that have begun by now.
    tail: int | None = None
    # What kept the cluster from giving a log that it may still have.
    failure: ApiError | None = None
    _pod: Pod | None = None
    _logs: dict[str, ContainerLog] = field(default_factory=dict)
    # The steps of which all has been written, or said why not.
    _done: set[str] = field(default_factory=set)
    _saved: Saved | None = None
    _has_noted_saved: bool = False

    async def read(self) -> None:
        await self._look()
        steps = self._pod.steps if self._pod else []
        tails = {step.name: self.tail if step.has_log else None for step in steps}
        for index, name in enumerate(tails):
            if not (step := await self._once_begun(index)):
                break
            await self._read_step(index, step, tails[name])
        if self._pod is None and not (tails and self._done == tails.keys()):
            await self._read_all_saved(tails)
        elif not self._logs:
            self._note_not_started()
        else:
            self._note_empty_logs()

    async def _once_begun(self, index: int) -> Container | None:
        is_over = False
        while self._pod and not self._pod.steps[index].has_log:
            if not self.follow or is_over or has_stopped(self._pod):
                return None
            await asyncio.sleep(POLL_SECONDS)
            is_over = self.attempt().is_over
            await self._look()
        return self._pod.steps[index] if self._pod else None

    async def _read_step(self, index: int, step: Container, tail: int | None) -> None:
        attempt = self.attempt()
        log = self._logs[step.name] = ContainerLog(
            self.space,
            self.output,
            attempt.pod_name or "",
            Source(attempt.key, step.name, attempt.number),
            title=f"{attempt.title}, {step.name}",
            unseen_since=unseen_since(step.started, follow=self.follow),
            tail=tail,
            is_over=lambda: self.attempt().is_over,
        )
        fault = await self._copy(log, index)
        await log.flush()
        if self._pod is None:
            return
        self._done.add(step.name)
        if fault is None:
            return
        saved = await self._find_saved(wait=self._pod.deletion_deadline is not None)
        if kept := next((each for each in saved.steps if each.name == step.name), None):
            await self._write_saved(kept, saved.time, tail)
        elif not log.ended_cleanly:
            what = "the rest of the log" if log.cursor.mark else "the log"
            if isinstance(fault, ApiError):
                self.failure = fault
                self.output.note(f"{attempt.title}: {what} of {step.name} cannot be read ({fault})")
            else:
                self.output.note(f"{attempt.title}: {what} of {step.name} is gone ({fault})")

    async def _copy(self, log: ContainerLog, index: int) -> Exception | None:
        """A stream also ends when a proxy, the server or the kubelet gives up, so only the pod says that a step has."""
        faults, denials = 0, Retry()
        while self._pod:
            goes_on = self.follow and self._pod.steps[index].running and not self.attempt().is_over
            mark = log.cursor.mark
            try:
                await log.copy(follow=goes_on)
            except (LogFault, Unavailable) as fault:
                faults = faults + 1 if log.cursor.mark == mark or not goes_on else 1
                if isinstance(fault, NodeSilent) or (faults >= _TRIES and not goes_on):
                    return fault
                if faults == _TRIES and not (log.ended_cleanly and self._pod.deletion_deadline):
                    self.output.note(f"{log.title}: trying again, as its log breaks off ({fault})")
            except Refused as denial:
                if not self.follow:
                    raise
                await denials.wait(denial)
            else:
                if not goes_on:
                    return None
                faults = 0
                denials.reset()
            await asyncio.sleep(POLL_SECONDS)
            await self._look()
            if goes_on and self._pod and not self._pod.steps[index].running:
                faults = 0
        return None

    async def _read_all_saved(self, tails: Mapping[str, int | None]) -> None:
        attempt = self.attempt()
        saved = await self._find_saved(wait=attempt.may_have_started or bool(self._logs))
        for step in saved.steps:
            if step.name not in self._done:
                await self._write_saved(step, saved.time, tails.get(step.name, self.tail))
        if saved.steps:
            return
        if not self._logs and not self.attempt().may_have_started:
            self._note_not_started()
        elif not self._logs:
            state = "" if attempt.ending else f" ({state_of(self.run().status.jobs[attempt.key])})"
            self.output.note(f"{attempt.title}{state}: its pod is gone, and its logs with it. {saved.cause}")
        elif not all(log.ended_cleanly for name, log in self._logs.items() if name not in self._done):
            self.output.note(f"{attempt.title}: its pod is gone, and the rest of its logs with it. {saved.cause}")

    async def _write_saved(self, step: SavedStep, time: str, tail: int | None) -> None:
        """All that has not come from the pod already."""
        attempt, log = self.attempt(), self._logs.get(step.name)
        title, text, lacks_start = f"{attempt.title}, {step.name}", step.text, step.cut
        if log and log.cursor.mark:
            text, tail = after(log.cursor.ending, step, likely_whole=log.ended_cleanly), None
            lacks_start = lacks_start and text == step.text
        lines = last_lines(text, tail)
        if not self._has_noted_saved and (lines or not self._logs):
            self._has_noted_saved = True
            gone = "its pod no longer gives its logs" if self._pod else "its pod is gone"
            self.output.note(f"{attempt.title}: {gone}, so this is what was saved")
        if lacks_start and (tail is None or len(last_lines(text, None)) <= tail):
            self.output.note(f"{title}: earlier output is missing, as only the last {len(step.text)} bytes were saved")
        for line in lines:
            await self.output.write(Source(attempt.key, step.name, attempt.number, True), time, as_text(line), False)
        if step.fault and not (log and log.ended_cleanly):
            what = "its last lines may be missing" if step.text else "nothing could be saved"
            self.output.note(f"{title}: {what} ({step.fault})")

    def _note_not_started(self) -> None:
        attempt = self.attempt()
        why = "" if attempt.ending else self.run().status.jobs[attempt.key].message or ""
        state = "no step started" if attempt.is_over else "no step has started yet"
        self.output.note(f"{attempt.title}: {state}, so there are no logs. {why}".rstrip())

    def _note_empty_logs(self) -> None:
        attempt, steps = self.attempt(), self._pod.steps if self._pod else []
        ends = [*(step.started for step in steps[1:]), None]
        for step, end in zip(steps, ends, strict=False):
            log = self._logs.get(step.name)
            if log and log.ended_cleanly and log.may_have_been_emptied(end or attempt.finished_at or datetime.now(UTC)):
                self.output.note(f"{log.title}: it has printed nothing, or its node has rotated that away")
            elif log and log.ended_cleanly and log.unseen_since and not any(e.cursor.mark for e in self._logs.values()):
                self.output.note(f"{log.title}: its log is empty")

    async def _look(self) -> None:
        attempt = self.attempt()
        if name := attempt.pod_name:
            self._pod = await self._patiently(lambda: self.space.get_pod(name, attempt.pod_uid))

    async def _find_saved(self, *, wait: bool) -> Saved:
        if not (self._saved and self._saved.steps):
            self._saved = await self._patiently(lambda: find_saved(self.space, self.run(), self.attempt(), wait=wait))
        return self._saved

    async def _patiently(self, ask: Callable[[], Awaitable[_Result]]) -> _Result:
        retry = Retry()
        while True:
            try:
                return await ask()
            except ApiError as error:
                if not self.follow:
                    raise
                await retry.wait(error)
