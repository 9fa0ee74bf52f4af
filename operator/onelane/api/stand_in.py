"""A stand-in: a WorkflowRun without jobs, which takes a place in a group for a lock or for an ordinary Job."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from pydantic import Field

from onelane.api import names
from onelane.api.fields import Duration, Input
from onelane.api.spec import ConcurrencySetting

HEARTBEAT_INTERVAL = timedelta(seconds=10)
# A client whose heartbeat has not changed for this long has gone, or is cut off.
SILENCE_LIMIT = timedelta(seconds=35)
MAX_LOCK_TEXT = 300


class Lock(Input):
    user: str | None = Field(None, max_length=MAX_LOCK_TEXT)
    """Who took the lock, as kubectl auth whoami names them. The client writes it, so it is no audit."""
    host: str | None = Field(None, max_length=MAX_LOCK_TEXT)
    """The machine that its client runs on."""
    reason: str | None = Field(None, max_length=MAX_LOCK_TEXT)
    """Why it was taken."""
    by_hand: bool = False
    """It guards no command. It outlives its client, and no newcomer cancels it."""
    hold_for: Duration | None = None
    """How long a lock by hand is held. Default: until it is unlocked."""


class JobRef(Input):
    name: str = Field(min_length=1, max_length=253)
    """The name of a Job in the run's namespace."""
    uid: str = Field(min_length=1, max_length=63)
    """That Job's UID."""


class StandInSpec(Input):
    """The fields without a description are those of any run."""

    lock: Lock | None = None
    """Makes the run a lock on its concurrency group, instead of jobs. onelane lock writes it."""
    for_job: JobRef | None = None
    """The labelled Job that the run stands for, instead of jobs. The operator writes it."""
    concurrency: ConcurrencySetting | None = None
    workflow: str | None = None
    max_queued_duration: Duration | None = None
    ttl_after_finished: Duration | None = None


@dataclass(frozen=True, slots=True)
class ClientSignals:
    """What a lock's client has said. It writes annotations, since a submitter may not write a status."""

    # The nonce of the client that has accepted the grant.
    accepted: str | None = None
    # Set once the client has promised that nothing of its work executes, or ever will.
    exit_code: int | None = None
    # Any text. Only its changes count, so the client's clock does not matter.
    heartbeat: str = ""

    @property
    def released(self) -> bool:
        return self.exit_code is not None

    @classmethod
    def read(cls, uid: str, annotations: Mapping[str, str]) -> Self:
        def own(name: str) -> str | None:
            signer, _, value = annotations.get(name, "").partition("/")
            return value if signer == uid and value else None

        code = own(names.RELEASED_ANNOTATION)
        exit_code = None if code is None else int(code) if code.isascii() and code.isdigit() and len(code) < 4 else 1
        return cls(own(names.ACCEPTED_ANNOTATION), exit_code, annotations.get(names.HEARTBEAT_ANNOTATION, "")[:100])


NO_SIGNALS = ClientSignals()


def signal(uid: str, value: str | int) -> str:
    """The value of the accepted or released annotation. The run's UID makes it void on a copy of the run."""
    return f"{uid}/{value}"
