"""The part of a wait that a pause held up."""

from datetime import datetime
from typing import NamedTuple

from pydantic_core import to_jsonable_python

from onelane.api.fields import Json
from onelane.api.group import MemberRef
from onelane.api.status import Progress
from onelane.cli.reports.directory import GroupView


class Pause(NamedTuple):
    # None where nothing records it.
    start: datetime | None
    # None while it lasts.
    end: datetime | None

    def within(self, first: datetime, last: datetime) -> tuple[datetime, datetime]:
        """Of a pause without a known start, only the present is certain."""
        start = max(min(self.start or last, last), first)
        return start, max(min(self.end or last, last), start)

    def to_json(self) -> dict[str, Json]:
        return {"pauseStartedAt": to_jsonable_python(self.start), "pauseEndedAt": to_jsonable_python(self.end)}


def pause_of(member: Progress) -> Pause | None:
    if since := member.held_by_pause_since:
        return Pause(since, None)
    return Pause(member.pause_started_at, member.pause_ended_at) if member.pause_ended_at else None


def pause_of_guest(waiter: MemberRef, view: GroupView) -> Pause | None:
    """A group shows only its own present pause, and when that began only if `onelane pause` made it."""
    promotion = view.promotion_of(waiter)
    if not view.pausing or (promotion and promotion.through_pause):
        return None
    start = min((each.last_change.time for each in view.pausing if each.last_change), default=None)
    return Pause(start and max(start, waiter.since), None)
