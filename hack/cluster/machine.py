"""What this machine can run. Each `lack_` function returns None, or words that say what is missing."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import tools
from .commands import run

UNSHARE = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "--net", "--uts")
# The node gets empty ones of its own.
HIDDEN_FOLDERS = ("/run", "/var/lib", "/var/log")


@functools.cache
def docker_answers():
    try:
        result = run("docker", "version", "--format", "{{.Server.Version}}", check=False, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return result.returncode == 0


def lack_for_native_control_plane():
    return None if sys.platform == "linux" else f"it takes Linux, not {sys.platform}"


@functools.cache
def lack_for_native_node():
    if lack := lack_for_native_control_plane():
        return lack
    if os.geteuid() != 0:
        return "running pods takes root"
    if missing := [name for name in ("unshare", "nsenter", "apt-get", "dpkg-deb") if not shutil.which(name)]:
        return f"running pods takes {', '.join(missing)}, as on Debian or Ubuntu"
    if (trial := run(*UNSHARE, "true", check=False)).returncode != 0:
        return f"running pods takes the right to make namespaces ({trial.stderr.strip()})"
    if not any(os.access(path, os.W_OK) for path in Path("/sys/fs/cgroup").glob("**/cgroup.procs")):
        return "running pods takes a writable /sys/fs/cgroup"
    if any(tools.CHECKOUT.is_relative_to(folder) for folder in HIDDEN_FOLDERS):
        return f"the checkout must lie outside {', '.join(HIDDEN_FOLDERS)}"
    return None
