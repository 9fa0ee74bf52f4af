"""Finds what the operator has saved of an attempt's logs, or why there is nothing."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from onelane.api import names, saved_logs
from onelane.api.objects import Body, Run
from onelane.api.saved_logs import SavedStep
from onelane.client.attempts import Attempt
from onelane.client.container_log import POLL_SECONDS
from onelane.client.log_cursor import overlap
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace

# A job's end does not wait for its logs to be stored.
_WAIT = timedelta(seconds=5)
_LONGEST_SAVE = timedelta(minutes=1)


class Saved(NamedTuple):
    steps: list[SavedStep]
    time: str = ""
    # Why there are no steps.
    cause: str = ""


async def find_saved(space: Namespace, run: Run, attempt: Attempt, *, wait: bool) -> Saved:
    name, now = names.saved_logs_name(attempt.job_name), datetime.now(UTC)
    ended = min(attempt.finished_at or (run.created if attempt.is_over else now), now)
    try:
        body = await space.get_config_map(name)
        while not body and wait and datetime.now(UTC) < ended + _WAIT:
            await asyncio.sleep(POLL_SECONDS)
            body = await space.get_config_map(name)
    except Refused:
        return Saved([], cause=f"Saving is off, or you lack the right to get the ConfigMap {name}.")
    if body:
        return _read(body, run)
    for message in await space.event_messages(run, "LogsNotSaved"):
        # A pod's name is that of its Job and one more word.
        if any(word.rpartition("-")[0] == attempt.job_name or word == attempt.pod_name for word in message.split()):
            return Saved([], cause=f"{message.rstrip('.')}.")
    cause = (
        "Nothing was saved: saving is off, or the pod was removed by force, after a success, or with no operator up."
    )
    return Saved([], cause=cause + " If a save is still under way, try again." * (now < ended + _LONGEST_SAVE))


def _read(body: Body, run: Run) -> Saved:
    metadata = body["metadata"]
    if not any(owner["uid"] == run.uid for owner in metadata.get("ownerReferences") or ()):
        return Saved([], cause=f"Nothing was saved: the name {metadata['name']} is taken by another ConfigMap.")
    try:
        return Saved(saved_logs.decode(body), metadata["creationTimestamp"], "Nothing more was saved.")
    except ValueError:
        return Saved([], cause=f"What was saved in the ConfigMap {metadata['name']} cannot be read.")


def after(ending: bytes, step: SavedStep, *, likely_whole: bool) -> bytes:
    """What was saved beyond a log that was read up to `ending`."""
    known = overlap(ending, step.text)
    if known and known >= min(len(ending), len(step.text)):
        return step.text[known:]
    # With so little in common, the saved copy may as well be the one that stops short.
    return b"" if likely_whole or step.fault else step.text[known:]


def last_lines(text: bytes, count: int | None) -> list[bytes]:
    lines = text.removesuffix(b"\n").split(b"\n") if text else []
    return lines if count is None else lines[max(len(lines) - count, 0) :]
