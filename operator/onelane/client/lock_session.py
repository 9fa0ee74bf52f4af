"""One lock's side of the protocol with the operator, from the creation of its run to the release."""

import asyncio
import itertools
import secrets
from collections.abc import Callable, Coroutine
from contextlib import aclosing, suppress
from datetime import timedelta

from onelane.api import names
from onelane.api.fields import SHORTEST_DURATION, format_duration, the_groups
from onelane.api.objects import Body, Run
from onelane.api.stand_in import HEARTBEAT_INTERVAL, signal
from onelane.api.status import Reason
from onelane.client import hints, lock_rules, waiting
from onelane.client.destination import Destination
from onelane.client.errors import ClusterError, InvalidRequest, LockNotAcquired, LockNotReleased, LockTimeout
from onelane.client.lock_request import LockRequest
from onelane.client.lock_rules import Step
from onelane.client.runs import create_or_find
from onelane.kube.errors import ApiError, Conflict, NotFound, Refused, Unavailable
from onelane.kube.namespace import Namespace
from onelane.kube.retry import Retry

# For a request that is worth a try, but that nobody should wait long for.
_BRIEFLY = 5
_TO_REACH = 10


class LockSession:
    """Whoever calls `acquire` must also call `release`, even if that failed or was interrupted."""

    def __init__(
        self,
        space: Namespace,
        destination: Destination,
        request: LockRequest,
        note: Callable[[str], None],
        warn: Callable[[str], None],
    ) -> None:
        self._space, self._request, self._note, self._warn = space, request, note, warn
        self._destination = destination
        self._nonce = secrets.token_hex(8)
        self._beats = (f"{self._nonce}/{count}" for count in itertools.count())
        self._helpers: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._watch_error: ApiError | None = None
        self._is_gone = self._may_be_accepted = self._holds = False
        # Set once the run may exist.
        self.name = ""
        # The newest version that was seen.
        self.run: Run | None = None
        # Why the work must stop, once it must.
        self.cancellation: str | None = None
        self.canceled = asyncio.Event()

    async def acquire(self) -> Run:
        """Returns once the work may start."""
        limit, began = self._request.timeout, asyncio.get_running_loop().time()
        try:
            # A short limit must not make a cluster that is merely far away look unreachable.
            async with asyncio.timeout(limit and max(limit, _TO_REACH)) as clock:
                body = await self._create()
                clock.reschedule(limit and began + limit)
                self._keep(self._watch(body))
                self._keep(self._beat())
                reporter = self._keep(waiting.report(self._space, lambda: self._current, self._note))
                await self._accept()
        except TimeoutError:
            raise self._timed_out() from None
        reporter.cancel()
        self._holds = True
        return self._current

    async def release(self, exit_code: int) -> None:
        """Promises that nothing executes under the lock, or ever will.

        Whoever gives up passes a code above 0: the lock may have been accepted meanwhile, and must not show success.
        """
        self.detach()
        if not self._may_be_accepted:
            # Without this write it ends too, once its silence is noticed.
            with suppress(ApiError, TimeoutError):
                async with asyncio.timeout(_BRIEFLY):
                    await self._withdraw(exit_code)
            return
        retry, has_warned = Retry(), False
        try:
            while True:
                try:
                    await self._write_release(exit_code)
                    break
                except ApiError as error:
                    if not has_warned:
                        self._warn(f"cannot release {self.name} yet ({error}); trying again. {self.way_out}")
                    has_warned = True
                    await retry.wait(error)
        except ApiError as error:
            raise LockNotReleased(f"{self.name} was NOT released ({error}). {self.way_out}") from None
        if self._holds and lock_rules.was_canceled(None if self._is_gone else self.run):
            self._cancel()

    def detach(self) -> None:
        """Stops the watch and the heartbeats, and leaves the run as it is."""
        for task in self._helpers:
            task.cancel()

    async def refresh(self) -> None:
        """For a process that was suspended, and may have missed a cancel."""
        with suppress(ApiError, TimeoutError):
            async with asyncio.timeout(_BRIEFLY):
                await self._read()

    def command(self, verb: str) -> str:
        # The caller's own thread asks too, when it is interrupted.
        with hints.leading_to(self._destination):
            return hints.onelane(verb, self.name, namespace=self._space.name)

    @property
    def way_out(self) -> str:
        command = self.command("unlock") if self._request.by_hand else f"{self.command('cancel')} --abandon"
        stay = "stays" if len(self._request.groups) == 1 else "stay"
        return f"Its work has ended, but {the_groups(self._request.groups)} {stay} held until you run: {command}"

    @property
    def _current(self) -> Run:
        assert self.run is not None
        return self.run

    @property
    def _step(self) -> Step:
        return lock_rules.next_step(None if self._is_gone else self.run, self._nonce)

    async def _create(self) -> Body:
        body = self._request.body(await self._space.user(), next(self._beats))
        self.name = body["metadata"]["name"]
        body, _ = await create_or_find(self._space, body)
        if not self._is_own(body):
            raise InvalidRequest(f"a run {self.name} exists already, and a lock needs a name that is unused")
        self._see(body)
        return body

    def _is_own(self, body: Body) -> bool:
        """A create whose answer was lost meets its own run when it is sent again."""
        return Run.read(body).client.heartbeat.startswith(f"{self._nonce}/")

    async def _accept(self) -> None:
        retry = Retry()
        while (step := self._step) is not Step.WORK:
            self._changed.clear()
            if step is Step.STOP:
                raise self._refusal()
            if step is Step.ACCEPT:
                try:
                    await self._write_acceptance()
                except ApiError as error:
                    await retry.wait(error)
            elif self._watch_error:
                raise self._watch_error
            else:
                await self._changed.wait()

    async def _write_acceptance(self) -> None:
        run = self._current
        self._may_be_accepted = True
        accepted = {names.ACCEPTED_ANNOTATION: signal(run.uid, self._nonce)}
        try:
            self._see(await self._space.annotate_run(run, accepted, if_unchanged=True))
        except (Conflict, NotFound, Unavailable):
            # Even a conflict may be with this very write, if it was sent twice. The run shows whether it is stored.
            await self._read()
            if self._current.version == run.version and not self._is_gone:
                raise

    async def _withdraw(self, exit_code: int) -> None:
        if self.run is None and self.name and (body := await self._space.get_run(self.name)) and self._is_own(body):
            self._see(body)
        if self.run:
            await self._write_release(exit_code)

    async def _write_release(self, exit_code: int) -> None:
        run = self._current
        if not self._is_gone and lock_rules.may_release(run, self._nonce):
            # Not judged as news, since the release itself would read as a reason to stop.
            body = await self._annotate({names.RELEASED_ANNOTATION: signal(run.uid, exit_code)})
            self.run, self._is_gone = Run.read(body) if body else run, body is None

    async def _annotate(self, annotations: dict[str, str]) -> Body | None:
        """None if the run has gone."""
        try:
            return await self._space.annotate_run(self._current, annotations)
        except (Conflict, NotFound, Refused):
            # The server has several ways to say that another run has taken the name.
            if await self._get():
                raise
            return None

    async def _get(self) -> Body | None:
        body = await self._space.get_run(self.name)
        return body if body and body["metadata"]["uid"] == self._current.uid else None

    async def _read(self) -> None:
        self._see(await self._get())

    def _see(self, body: Body | None) -> None:
        """Answers and the watch's events overtake each other, so only a newer version counts."""
        if body is None:
            self._is_gone = True
        elif (run := Run.read(body)).version > (self.run.version if self.run else -1):
            self.run = run
        self._changed.set()
        if self._holds and self._step is Step.STOP:
            self._cancel()

    def _cancel(self) -> None:
        self.cancellation = self.cancellation or f"the lock {self.name} was canceled. {self._cause()[1]}"
        self.canceled.set()

    async def _watch(self, start: Body) -> None:
        """A waiter gives up on a cluster that stays away. A holder never does."""
        while True:
            try:
                async with aclosing(self._space.follow_run(start)) as states:
                    async for start in states:
                        self._see(start)
                self._see(None)
                return
            except ApiError as error:
                self._watch_error = error
                self._changed.set()
                await asyncio.sleep(1)

    async def _beat(self) -> None:
        """Each answer shows the run, so a cancel is also seen through a watch that died unnoticed."""
        interval, is_cut_off = HEARTBEAT_INTERVAL.total_seconds(), False
        while not self._is_gone:
            await asyncio.sleep(1 if is_cut_off else interval)
            try:
                async with asyncio.timeout(interval):
                    self._see(await self._annotate({names.HEARTBEAT_ANNOTATION: next(self._beats)}))
            except (ApiError, TimeoutError) as error:
                if not is_cut_off:
                    outlook = f"; the work goes on and the {self._request.stays_held}" if self._holds else ""
                    self._warn(f"{self.name} has lost touch ({str(error) or 'no answer in time'}){outlook}")
                is_cut_off = True
            else:
                if is_cut_off:
                    self._warn(f"{self.name} is in touch with the cluster again")
                is_cut_off = False

    def _keep(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._helpers.add(task := asyncio.create_task(work))
        return task

    def _cause(self) -> tuple[str | None, str]:
        run = self._current
        if stop := run.status.stop:
            return stop.reason, stop.message
        if run.status.final:
            return run.status.reason, run.status.message or ""
        if run.cancel or run.status.cancel:
            return Reason.CANCELED_BY_USER, "Someone canceled it."
        if self._is_gone or run.deleting:
            return Reason.CANCELED_BY_USER, "Its run was deleted."
        return Reason.CANCELED_BY_USER, "Someone else released or accepted it."

    def _refusal(self) -> LockNotAcquired:
        reason, message = self._cause()
        groups = the_groups(self._request.groups)
        return LockNotAcquired(f"{self.name} did not get {groups} ({reason}). {message}", reason)

    def _timed_out(self) -> Exception:
        if self.run is None:
            return ClusterError("the cluster did not answer in time")
        limit = format_duration(max(timedelta(seconds=self._request.timeout or 0), SHORTEST_DURATION))
        cause = "" if self.run.status.phase else f": {waiting.no_operator(self._space.name)}"
        message = f"{self.name} did not get {the_groups(self._request.groups)} within {limit}{cause}"
        return LockTimeout(message, Reason.QUEUE_TIMEOUT)
