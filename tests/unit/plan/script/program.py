"""A program for the supervisor's tests. It says what happens to it.

Its argument is a number of workers to start before it waits for SIGTERM, or `clean-up`, which expects no signal.
"""

import os
import signal
import sys

TERM = {signal.SIGTERM}


def say(text):
    os.write(1, f"{text}\n".encode())


def let_the_supervisor_look_around():
    """An orphan gets SIGTERM only from a scan of all processes, so its end proves that one has been made."""
    orphan_ended, held_by_orphan = os.pipe()
    if os.fork() == 0:
        if os.fork() == 0:
            signal.sigwait(TERM)
        os._exit(0)
    os.close(held_by_orphan)
    os.read(orphan_ended, 1)


signal.pthread_sigmask(signal.SIG_BLOCK, TERM)
if sys.argv[1] == "clean-up":
    let_the_supervisor_look_around()
    say("interrupted" if signal.sigpending() else "cleaned up")
    sys.exit()
for _ in range(int(sys.argv[1])):
    if os.fork() == 0:
        signal.sigwait(TERM)
        say("worker stopped")
        os._exit(0)
say("ready")
signal.sigwait(TERM)
let_the_supervisor_look_around()
let_the_supervisor_look_around()
say("signalled twice" if signal.sigpending() else "saved")
