"""What the readers of logs give to the command and to the Python API."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class Source(NamedTuple):
    """For an ordinary Job, the job is the pod and the step is the container."""

    job: str
    step: str
    # Only for a job with retry.
    attempt: int | None = None
    saved: bool = False


@dataclass(frozen=True)
class Output:
    # Takes the source, the time, the text, and whether the line goes on in the next. It may make the reader wait.
    write: Callable[[Source, str, str, bool], Awaitable[None]]
    note: Callable[[str], None]


@dataclass(frozen=True)
class LogLine:
    job: str
    step: str
    # For a saved line, when it was saved.
    time: datetime
    text: str
    attempt: int | None = None
    saved: bool = False
    # Whether the line is so long that it goes on in the step's next one.
    partial: bool = False

    def __str__(self) -> str:
        return f"[{self.job}/{self.step}] {self.text}"


def as_text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")
