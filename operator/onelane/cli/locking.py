"""What `onelane lock` does between its flags and its exit code: wait, run the command, release."""

import asyncio
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from onelane.api.fields import the_groups
from onelane.api.objects import Run
from onelane.cli import terminal
from onelane.cli.process_group import ProcessGroup
from onelane.cli.reports.progress import EXIT_CANCELED
from onelane.cli.target import Target
from onelane.cli.watchdog import watching_the_operator
from onelane.client.errors import LockNotAcquired, LockNotReleased
from onelane.client.lock_request import LockRequest
from onelane.client.lock_session import LockSession
from onelane.client.nesting import environment_under, refuse_nesting
from onelane.kube.namespace import Namespace

# As in a shell.
CANNOT_EXECUTE, NOT_FOUND = 126, 127
# Each of these would end this program, and leave the group held.
_FATAL = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM)
# How long a release may still take after a signal. A second Ctrl-C is seldom meant for it.
_LAST_SECONDS = 3


class _Signals:
    """Gives each signal to whoever is in charge when it is handled, so that none is lost between two stages."""

    def __init__(self) -> None:
        self.handler: Callable[[signal.Signals], object] = lambda _: None
        for number in _FATAL:
            # What nohup or a shell has set to be ignored stays so, also for the command.
            if signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, lambda each: self.handler(each), number)


async def hold(space: Namespace, target: Target, request: LockRequest, command: Sequence[str] | None) -> int:
    """Returns the exit code."""
    await refuse_nesting(space, request.group_keys(space.name))
    session, signals = LockSession(space, target, request, _note, _note), _Signals()
    try:
        # The session itself tells of an operator that has never answered.
        async with watching_the_operator(space, lambda: [run.key] if (run := session.run) and run.status.phase else []):
            lock = await _acquire(session, signals)
        if lock and command is None:
            session.detach()
            print(lock.name, flush=True)
            until = f"for {request.hold_for}, or until" if request.hold_for else "until"
            held = "the group is" if len(request.groups) == 1 else f"{the_groups(request.groups)} are"
            _note(f"{held} held {until} you run: {session.command('unlock')}")
            return 0
        child = _start(command, lock) if lock and command else EXIT_CANCELED
    except BaseException:
        await _release(session, signals, EXIT_CANCELED)
        raise
    # From here on, a fault must not release the lock, as the command may be running.
    code = child if isinstance(child, int) else await _supervise(session, signals, child)
    was_told = session.canceled.is_set()
    await _release(session, signals, code)
    if session.cancellation and not was_told:
        _note(session.cancellation)
    return EXIT_CANCELED if session.cancellation else code


async def _acquire(session: LockSession, signals: _Signals) -> Run | None:
    acquiring = asyncio.create_task(session.acquire())
    received: list[signal.Signals] = []

    def give_up(number: signal.Signals) -> None:
        received.append(number)
        acquiring.cancel()

    signals.handler = give_up
    await asyncio.wait([acquiring])
    if received:
        _complain(f"{received[0].name} ended the wait for the group; nothing was started")
        return None
    try:
        lock = acquiring.result()
    except LockNotAcquired as error:
        _complain(error)
        return None
    if session.cancellation:
        _complain(session.cancellation)
        return None
    return lock


def _start(command: Sequence[str], lock: Run) -> ProcessGroup | int:
    try:
        return ProcessGroup(command, environment_under(lock))
    except OSError as error:
        _complain(f"cannot run {command[0][:200]!r}: {(error.strerror or str(error)).lower()}")
        return NOT_FOUND if isinstance(error, FileNotFoundError) else CANNOT_EXECUTE


async def _supervise(session: LockSession, signals: _Signals, child: ProcessGroup) -> int:
    async def stop_on_cancel() -> None:
        await session.canceled.wait()
        child.interrupt(signal.SIGTERM)
        _note(f"{session.cancellation} The command was sent SIGTERM, and the group stays held until it has ended.")

    async def before_resuming() -> None:
        await session.refresh()
        if session.cancellation:
            await stopper

    signals.handler = child.interrupt
    stopper = asyncio.create_task(stop_on_cancel())
    code = await child.wait(_note, before_resuming)
    stopper.cancel()
    return code


async def _release(session: LockSession, signals: _Signals, exit_code: int) -> None:
    """A failure leaves the exit code alone, since 2 would say that the command never ran."""
    releasing = asyncio.create_task(session.release(exit_code))
    signals.handler = lambda _: asyncio.get_running_loop().call_later(_LAST_SECONDS, releasing.cancel)
    await asyncio.wait([releasing])
    try:
        releasing.result()
    except LockNotReleased as error:
        _complain(error)
    except asyncio.CancelledError:
        _complain(f"{session.name} was NOT released, as this was interrupted. {session.way_out}")


def _tell(write: Callable[[str], None], message: object) -> None:
    # A terminal that has hung up or a closed pipe must not end the watch over the command. Rich exits on the latter.
    with suppress(OSError, SystemExit):
        write(str(message))


_note, _complain = partial(_tell, terminal.note), partial(_tell, terminal.complain)
