"""A run for blocking code."""

import asyncio
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from onelane.api.fields import InvalidSpec, check_seconds, printable
from onelane.api.objects import Body, Run
from onelane.api.status import CancelMode, Phase, RunStatus
from onelane.client import runs
from onelane.client.background import Background
from onelane.client.errors import InvalidRequest, RunFailed, RunNotFound, WaitTimeout
from onelane.client.log_backlog import Backlog
from onelane.client.log_output import LogLine, Output
from onelane.client.logs import MAX_TAIL, LogReader
from onelane.client.notes import check_reason, signed
from onelane.kube.namespace import Namespace

_log = logging.getLogger("onelane.client")


@dataclass(frozen=True)
class Result:
    """How a run ended. Exactly one of succeeded, failed and canceled is true."""

    name: str
    status: RunStatus

    @classmethod
    def of(cls, body: Body) -> Self:
        run = Run.read(body)
        return cls(run.name, run.status)

    @property
    def succeeded(self) -> bool:
        return self.status.phase is Phase.SUCCEEDED

    @property
    def failed(self) -> bool:
        return self.status.failed

    @property
    def canceled(self) -> bool:
        """Also if it was superseded, turned away, too long in the queue, or deleted before it ended."""
        return not (self.succeeded or self.failed)

    @property
    def outputs(self) -> dict[str, dict[str, str]]:
        """By job, and then by name."""
        return {key: job.outputs for key, job in self.status.jobs.items()}

    def __str__(self) -> str:
        if not self.status.final:
            return f"{self.name} was deleted before it ended."
        if self.succeeded:
            return f"{self.name} succeeded."
        ending = "failed" if self.failed else "was canceled"
        return f"{self.name} {ending} ({self.status.reason}). {self.status.message}"

    def __repr__(self) -> str:
        return f"<Result: {printable(str(self))}>"


class WorkflowRun:
    """One run, as `Client.submit` and `Client.get` return it. A later run of the same name is never taken for it."""

    def __init__(self, background: Background, body: Body) -> None:
        self._background, self._body = background, body
        self.name: str = body["metadata"]["name"]
        self.namespace: str = body["metadata"]["namespace"]

    def __repr__(self) -> str:
        return f"<WorkflowRun {self.namespace}/{self.name}>"

    def status(self) -> RunStatus:
        """Its status as it is now."""
        return Run.read(self._background.call(self._read)).status

    def wait(self, timeout: float | None = None, *, check: bool = False) -> Result:
        """Waits for its end, for at most `timeout` seconds. With `check`, any end but success raises RunFailed."""
        try:
            check_seconds(timeout, "timeout")
        except InvalidSpec as error:
            raise InvalidRequest(str(error)) from None

        async def until_ended(space: Namespace) -> Body:
            # A watch from the last known version still shows how a run ended that has since been deleted.
            body = await self._get(space) or self._body
            try:
                async with asyncio.timeout(timeout):
                    return await runs.until_ended(space.beside(self.namespace), body)
            except TimeoutError:
                raise WaitTimeout(f"{self.name} has not ended within {timeout} s, and goes on") from None

        self._body = self._background.call(until_ended)
        result = Result.of(self._body)
        if check and not result.succeeded:
            raise RunFailed(str(result))
        return result

    def cancel(
        self, *, force: bool = False, abandon: bool = False, job: str | None = None, reason: str | None = None
    ) -> None:
        """Asks it, or one job or leg, to stop, and does not wait for that. What has ended is left alone."""
        if job is not None and (force or abandon):
            raise InvalidRequest("job: force and abandon are for a whole run, so they cannot go with it")
        check_reason(reason, "reason")
        mode = CancelMode.ABANDON if abandon else CancelMode.FORCE if force else CancelMode.GRACEFUL

        async def cancel(space: Namespace) -> None:
            if body := await self._get(space):
                run, note = Run.read(body), await signed(space, reason)
                if job is None:
                    await runs.cancel_run(space, run, mode, note)
                else:
                    await runs.cancel_job(space, run, job, note)

        self._background.call(cancel)

    def logs(self, *, follow: bool = False, job: str | None = None, tail: int | None = None) -> Iterator[LogLine]:
        """The lines that its steps have printed, or the last `tail` of each. With `follow`, until the run has ended."""
        if tail is not None and not (isinstance(tail, int) and 0 <= tail <= MAX_TAIL):
            raise InvalidRequest(f"tail: must be a whole number from 0 to {MAX_TAIL}, not {tail!r}")
        backlog = Backlog()
        output = Output(backlog.write, lambda text: _log.warning(printable(text)))

        async def read(space: Namespace) -> None:
            reader = LogReader(space.beside(self.namespace), output, job, tail)
            await (reader.follow if follow else reader.read)(await self._read(space))

        reading = self._background.start(read)
        reading.add_done_callback(lambda _: backlog.close())
        try:
            yield from backlog
            reading.result()
        finally:
            reading.cancel()

    async def _get(self, space: Namespace) -> Body | None:
        body = await space.beside(self.namespace).get_run(self.name)
        return body if body and body["metadata"]["uid"] == self._body["metadata"]["uid"] else None

    async def _read(self, space: Namespace) -> Body:
        if body := await self._get(space):
            return body
        raise RunNotFound(f"the run {self.name} has been deleted")
