"""Writes renewed tokens into a kubeconfig, and leaves the rest of it as it is."""

import io
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

import tenacity
from ruamel.yaml import YAML

from onelane.kube.kubeconfig import KubeconfigError, entries

_LOCK_SECONDS = 30


@asynccontextmanager
async def locked(file: Path) -> AsyncIterator[None]:
    """Holds the lock that kubectl takes to change a kubeconfig. Fails at once if the file cannot be written."""
    lock = file.with_name(f"{file.name}.lock")
    retrying = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception_type(FileExistsError),
        stop=tenacity.stop_after_delay(_LOCK_SECONDS),
        wait=tenacity.wait_fixed(0.05),
        reraise=True,
    )
    try:
        async for attempt in retrying:
            with attempt:
                file.open("r+b").close()
                lock.touch(exist_ok=False)
    except FileExistsError:
        raise KubeconfigError(f"cannot save renewed tokens: delete {lock} if no other command is running") from None
    except OSError as error:
        raise KubeconfigError(f"cannot save renewed tokens: {error.filename}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def save_tokens(file: Path, user: str, tokens: Mapping[str, str]) -> None:
    # In place, as kubectl does it: the file may be a link or a mount, and keeps its owner and mode.
    with file.open("r+b") as stream:
        changed = _with_tokens(stream.read(), user, tokens)
        stream.seek(0)
        stream.write(changed)
        stream.truncate()


def _with_tokens(original: bytes, user: str, tokens: Mapping[str, str]) -> bytes:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.allow_duplicate_keys = True
    # Long values stay on their lines.
    yaml.width = 1 << 20
    try:
        content, is_json = json.loads(original), True
    except ValueError:
        content, is_json = yaml.load(original), False
    entries(content, "user", user)[0]["user"]["auth-provider"]["config"].update(tokens)
    if is_json:
        return json.dumps(content, indent=2).encode() + b"\n"
    yaml.dump(content, written := io.BytesIO())
    return written.getvalue()
