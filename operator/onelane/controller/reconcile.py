"""How a reconcile is asked for, and who hears of what it did."""

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol

from onelane.api.objects import Key, Run
from onelane.api.status import RunStatus
from onelane.runs.events import EventRecord

Clock = Callable[[], datetime]


class Subject(StrEnum):
    """The values are metric labels."""

    RUN = "run"
    GROUP = "group"
    GROUP_STATUS = "display"


class ReconcileRequest(NamedTuple):
    subject: Subject
    key: Key


class Enqueue(Protocol):
    """The earliest request wins and replaces the others, so each reconcile asks again for its own next one."""

    def __call__(self, subject: Subject, key: Key, after: float = 0) -> None: ...


class Observer(Protocol):
    """Hears of what was stored. Nothing depends on it."""

    def changed(self, run: Run, old: RunStatus) -> None: ...

    def record(self, event: EventRecord) -> None: ...
