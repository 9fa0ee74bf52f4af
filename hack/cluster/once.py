"""Making something once, however many processes ask for it at the same time."""

import contextlib
import fcntl
import shutil


@contextlib.contextmanager
def locked(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def make_once(folder, recipe, make):
    """Calls `make(folder)` on an empty folder, unless it already holds the finished result of the text `recipe`."""
    stamp = folder.with_name(f"{folder.name}.done")
    with locked(folder.with_name(f"{folder.name}.lock")):
        if not (folder.exists() and stamp.exists() and stamp.read_text() == recipe):
            stamp.unlink(missing_ok=True)
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir()
            make(folder)
            stamp.write_text(recipe)
    return folder
