"""A lock for blocking code."""

import asyncio
import logging
import threading
from collections.abc import Callable
from types import TracebackType
from typing import Self

from onelane.api.fields import printable
from onelane.client.background import Background
from onelane.client.errors import InvalidRequest, LockCanceled, LockNotReleased
from onelane.client.lock_request import LockRequest
from onelane.client.lock_session import LockSession
from onelane.client.nesting import refuse_nesting
from onelane.kube.namespace import Namespace

_log = logging.getLogger("onelane.client")
_INTERRUPTED = 130
# The locks that are held, each with the thread that took it. This also keeps them from the garbage collector.
_held: dict["Lock", threading.Thread] = {}


class Lock:
    """A place in one concurrency group or several, as `Client.lock` returns it. It can be held once."""

    def __init__(self, background: Background, request: LockRequest, on_cancel: Callable[[], object] | None) -> None:
        self._background, self._request, self._on_cancel = background, request, on_cancel
        self._session: LockSession | None = None
        self._relay: asyncio.Task[None] | None = None
        self._unused = threading.Lock()
        self._canceled = threading.Event()

    @property
    def name(self) -> str:
        """The name of its WorkflowRun. Empty until it has been asked for."""
        return self._session.name if self._session else ""

    @property
    def canceled(self) -> bool:
        """Whether the work was told to stop. The group stays held until the lock is released."""
        return self._canceled.is_set()

    def wait_canceled(self, timeout: float | None = None) -> bool:
        """Sleeps until the lock is canceled or `timeout` seconds have passed, and says whether it is canceled."""
        return self._canceled.wait(timeout)

    def check(self) -> None:
        """Raises LockCanceled if the work was told to stop."""
        if self._session and self._session.cancellation:
            raise LockCanceled(self._session.cancellation)

    def acquire(self) -> None:
        """Returns once it holds the group. If it raises, it has left the queue."""
        if not self._unused.acquire(blocking=False):
            raise InvalidRequest("a Lock can be held once; call Client.lock again")
        thread = threading.current_thread()
        around = [lock for lock, holder in _held.copy().items() if holder is thread]
        try:
            self._background.call(lambda space: self._acquire(space, around))
            _held[self] = thread
        except BaseException as error:
            self._release_after(error, 1)
            raise

    def release(self, exit_code: int = 0) -> None:
        """Frees the group, so all work under the lock must have ended. With a code above 0 its run ends as failed."""
        if not 0 <= exit_code <= 255:
            raise InvalidRequest("exit_code: it must be between 0 and 255")
        if self in _held:
            self._release(int(exit_code))

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self not in _held:
            return
        if error and (exit_code := _exit_code(error)):
            self._release_after(error, exit_code)
        else:
            self._release(0)
            self.check()

    async def _acquire(self, space: Namespace, around: list["Lock"]) -> None:
        outer = [lock._session.run for lock in around if lock._session and lock._session.run]
        await refuse_nesting(space, self._request.group_keys(space.name), outer)
        self._session = LockSession(space, self._background.destination, self._request, _note, _warn)
        await self._session.acquire()
        self._relay = asyncio.create_task(self._relay_cancel(self._session))

    async def _relay_cancel(self, session: LockSession) -> None:
        await session.canceled.wait()
        self._canceled.set()
        _warn(f"{session.cancellation} Its {self._request.stays_held} until it is released.")
        if self._on_cancel:
            # On the loop's thread, a slow callback would stop the heartbeats.
            threading.Thread(target=self._on_cancel, name="onelane-cancel", daemon=True).start()

    def _release(self, exit_code: int) -> None:
        async def release(_: Namespace) -> None:
            if self._relay:
                self._relay.cancel()
            if self._session:
                await self._session.release(exit_code)
                if self._session.cancellation:
                    self._canceled.set()

        _held.pop(self, None)
        # A forked child that leaves the block says nothing about the work of its parent.
        if self._session is None or self._background.is_inherited:
            return
        try:
            # An interrupt ends the wait for the release, and not the release.
            self._background.start(release).result()
        except KeyboardInterrupt:
            _warn(f"{self.name} may not have been released. {self._session.way_out}")
            raise

    def _release_after(self, error: BaseException, exit_code: int) -> None:
        """The error that is under way stays the one that the caller gets."""
        try:
            self._release(exit_code)
        except LockNotReleased as failure:
            _warn(str(failure))
            error.add_note(str(failure))


def _exit_code(error: BaseException) -> int:
    if isinstance(error, SystemExit) and isinstance(error.code, int | None):
        return (error.code or 0) % 256
    return _INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1


def _note(text: str) -> None:
    _log.info("%s", printable(text))


def _warn(text: str) -> None:
    _log.warning("%s", printable(text))
