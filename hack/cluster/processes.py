import os
import sys
from pathlib import Path


def is_running(pid):
    try:
        if sys.platform == "linux":
            # A zombie still takes signals, and a container's first process may never reap it.
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        os.kill(pid, 0)
    except (FileNotFoundError, ProcessLookupError):
        return False
    return True
