"""Runs a command in a process group of its own, and knows when all of that group has ended."""

import asyncio
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

from onelane.cli.foreground import Foreground

_PR_SET_CHILD_SUBREAPER = 36
# No signal tells of the end of a process that is not a child.
_POLL_SECONDS = 0.1
_LINGER_SECONDS = 2
_WANTS_TERMINAL = {signal.SIGTTIN, signal.SIGTTOU}


class ProcessGroup:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        if sys.platform == "linux":
            # Orphans then come to this process. A container's first process may never reap them, and a zombie
            # would keep the group alive.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        # Were this inherited as ignored, the command's exit code would be lost.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        self._terminal = Foreground()
        with self._terminal.starting() as take_terminal:
            # Descriptors that were passed in, as for <(...), are the command's. Python's own close by themselves.
            self._leader = subprocess.Popen(
                command, env=environment, process_group=0, close_fds=False, preexec_fn=take_terminal
            )
        self._id = self._leader.pid

    def interrupt(self, number: int) -> None:
        self._send(number)
        # A stopped process acts on no signal.
        self._send(signal.SIGCONT)

    async def wait(self, note: Callable[[str], None], before_resuming: Callable[[], Awaitable[None]]) -> int:
        """The command's exit code as a shell gives it, once no process of its group is left."""
        loop, changed = asyncio.get_running_loop(), asyncio.Event()
        loop.add_signal_handler(signal.SIGCHLD, changed.set)
        loop.add_signal_handler(signal.SIGTTIN, self._terminal.take_back)
        for number in (signal.SIGTSTP, signal.SIGCONT, signal.SIGWINCH):
            loop.add_signal_handler(number, self._pass_on, number)
        say_at = None
        while True:
            changed.clear()
            stops = self._reap()
            if self._leader.returncode is not None:
                if not self._is_alive():
                    break
                say_at = say_at or time.monotonic() + _LINGER_SECONDS
                if time.monotonic() >= say_at:
                    say_at = float("inf")
                    note(f"the command has ended, but the lock holds until its process group {self._id} is empty")
            if stops:
                await self._follow_stop(stops, before_resuming)
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS if say_at else None):
                    await changed.wait()
        self._terminal.take_back()
        for number in (signal.SIGTTIN, signal.SIGTSTP, signal.SIGCONT, signal.SIGWINCH):
            loop.remove_signal_handler(number)
        return self._leader.returncode if self._leader.returncode >= 0 else 128 - self._leader.returncode

    def _pass_on(self, number: int) -> None:
        # With a terminal, the command is resumed only after the lock has been checked.
        if number != signal.SIGCONT or not self._terminal.exists:
            self._send(number)

    def _reap(self) -> set[int]:
        """Returns the signals that have stopped processes of the group."""
        stops = set()
        # The command is asked for by its own id as well, since it may have joined another group.
        for target in (-self._id, self._id):
            with suppress(ChildProcessError):
                while (found := os.waitpid(target, os.WNOHANG | os.WUNTRACED))[0]:
                    process, status = found
                    if os.WIFSTOPPED(status):
                        stops.add(os.WSTOPSIG(status))
                    elif process == self._id:
                        self._leader.returncode = os.waitstatus_to_exitcode(status)
        return stops

    async def _follow_stop(self, stops: set[int], before_resuming: Callable[[], Awaitable[None]]) -> None:
        """The shell sees only this program, so that must stop and go on with the command."""
        terminal = self._terminal
        if not terminal.exists or (stops == {signal.SIGSTOP} and not terminal.is_lent):
            return
        if not (stops <= _WANTS_TERMINAL and terminal.lend(self._id)):
            wants_terminal = terminal.is_lent or bool(stops & _WANTS_TERMINAL)
            terminal.suspend()
            await before_resuming()
            if wants_terminal and not terminal.lend(self._id):
                # A job that no shell controls any more cannot be suspended, and would spin here.
                await asyncio.sleep(1)
        self._send(signal.SIGCONT)

    def _send(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._id, number)

    def _is_alive(self) -> bool:
        try:
            os.killpg(self._id, 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            # It has processes of another user, as after sudo.
            pass
        return True
