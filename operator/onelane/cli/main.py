"""The entry points of `onelane`, `kubectl onelane` and kubectl's completion of it."""

import atexit
import gc
import io
import os
import shlex
import sys
from pathlib import Path

from onelane.cli.garbage import seldom_collected

with seldom_collected():
    from onelane.cli import app

# The collection at exit would search everything that was loaded, to free memory that goes anyway.
atexit.register(gc.freeze)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    app.run(as_plugin=Path(sys.argv[0]).name.startswith("kubectl-"))
    sys.exit(2)


def complete_for_kubectl() -> None:
    """kubectl calls `kubectl_complete-onelane` with the words so far, and reads one completion from each line."""
    words = ["onelane", *sys.argv[1:]]
    os.environ.update(_ONELANE_COMPLETE="complete_bash", COMP_WORDS=shlex.join(words), COMP_CWORD=str(len(words) - 1))
    app.build_app()(prog_name="onelane")
