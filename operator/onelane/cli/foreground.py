"""Lends the terminal to a command's process group, as a shell does. Only the foreground group may read from it."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


class Foreground:
    def __init__(self) -> None:
        self.is_lent = False
        self._tty: int | None = None
        with suppress(OSError):
            self._tty = os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)

    @property
    def exists(self) -> bool:
        return self._tty is not None

    @contextmanager
    def starting(self) -> Iterator[Callable[[], None] | None]:
        """Gives what the new process must call to begin in the foreground.

        In a pipeline it does not, since a pager or a prompt next to it may need the terminal. It then gets that when
        it first uses it.
        """
        self.is_lent = os.isatty(0) and os.isatty(1) and self._is_ours()
        try:
            yield self._claim if self.is_lent else None
        except OSError:
            self.take_back()
            raise
        # This program must be able to print from the background. Set any earlier, the command would inherit it.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)

    def lend(self, group: int) -> bool:
        """Fails for a job in the background, whose terminal is the shell's."""
        self.is_lent = self._is_ours() and self._give_to(group)
        return self.is_lent

    def take_back(self) -> None:
        if self.is_lent:
            self.is_lent = False
            self._claim()
            # The others in a pipeline were stopped if they used the terminal meanwhile.
            os.killpg(0, signal.SIGCONT)

    def suspend(self) -> None:
        """Stops the whole job as Ctrl-Z would, and returns when the shell resumes it."""
        self.take_back()
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.killpg(0, signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)

    def _is_ours(self) -> bool:
        with suppress(OSError):
            return self._tty is not None and os.tcgetpgrp(self._tty) == os.getpgrp()
        return False

    def _claim(self) -> None:
        self._give_to(os.getpgrp())

    def _give_to(self, group: int) -> bool:
        # Called from the background, tcsetpgrp would stop the caller with this signal.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
        try:
            if self._tty is not None:
                os.tcsetpgrp(self._tty, group)
        except OSError:
            return False
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return True
