"""Words and marks for how a run or job is doing."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from onelane.api import names
from onelane.api.fields import format_duration
from onelane.api.on_call import Note, Promotion
from onelane.api.status import FailureReason, Phase, Progress, RunStatus
from onelane.client.states import is_delayed, is_waiting

MAX_LISTED = 5
_Item = TypeVar("_Item")


class Mark(NamedTuple):
    symbol: str
    style: str


WAITING = Mark("░", "yellow")
STARTING = Mark("▒", "cyan")
RUNNING = Mark("█", "cyan")
RETRYING = Mark("↻", "yellow")
SUCCEEDED = Mark("✓", "green")
FAILED = Mark("✗", "red")
CANCELED = Mark("⊘", "magenta")
IDLE = Mark("·", "dim")


def mark_of(member: Progress) -> Mark:
    marks = {Phase.QUEUED: STARTING, Phase.RUNNING: RUNNING, Phase.SUCCEEDED: SUCCEEDED, Phase.FAILED: FAILED}
    if member.failure_reason is FailureReason.CANCELED:
        return CANCELED
    if is_delayed(member):
        return RETRYING
    return WAITING if is_waiting(member) else marks.get(member.phase or Phase.PENDING, IDLE)


def members_of(status: RunStatus) -> list[tuple[str | None, Progress]]:
    """In the order in which they are shown: the run itself, under None, and then its jobs."""
    return sorted(status.members.items(), key=lambda item: names.job_order(item[0] or ""))


def member_title(run: str, job: str | None) -> str:
    return f"{run}/{job}" if job else run


def subject(job: str | None) -> str:
    return f"Job {job}" if job else "It"


def series(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def first_few(items: Sequence[_Item], title: Callable[[_Item], str] = str, most: int = MAX_LISTED) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(title, items[:most])) + more


def deed(note: Note, what: str, time: datetime, now: datetime) -> str:
    """As in "It was paused 5m ago by alice: release freeze."."""
    return note.told(f"{what} {span(time, now)} ago") + "."


def promoted(promotion: Promotion, now: datetime) -> str:
    what = "It was promoted through the pause" if promotion.through_pause else "It was promoted"
    return deed(promotion, what, promotion.time, now)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def span(start: datetime, end: datetime) -> str:
    return duration(end - start)


def duration(time: timedelta) -> str:
    """In at most two units. The clocks of a cluster and its user differ, so it is never negative."""
    seconds = max(round(time.total_seconds()), 0)
    unit = 3600 if seconds >= 86400 else 60 if seconds >= 3600 else 1
    return format_duration(timedelta(seconds=seconds - seconds % unit)) if seconds else "0s"
