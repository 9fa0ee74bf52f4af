"""Takes a cluster down when its owner ends: `python -m hack.cluster.watchdog STATE PID`.

A killed owner runs no clean-up of its own, and a signal to its process group does not reach this one.
"""

import os
import sys
import time

from .lifecycle import attach
from .processes import is_running

if __name__ == "__main__":
    cluster, owner = attach(sys.argv[1]), int(sys.argv[2])
    if os.fork() == 0:
        while cluster.state.exists() and is_running(owner):
            time.sleep(0.25)
        cluster.down()
