"""The rows of a timeline: one for each run or job that has joined a group."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.objects import GroupObject, Run
from onelane.api.status import Progress
from onelane.cli.reports import words

_FIELDS = {"phase", "failure_reason", "reason", "canceled_by", "queued_at", "granted_at", "started_at", "finished_at"}


@dataclass(frozen=True)
class Row:
    run: str
    job: str | None
    group: str
    since: datetime
    member: Progress

    @property
    def title(self) -> str:
        return words.member_title(self.run, self.job)

    def stages(self, now: datetime) -> list[tuple[words.Mark, datetime, datetime]]:
        """Waiting, starting and running, as far as it got. They never run backwards, whatever the clocks did."""
        member = self.member
        starts = [(words.WAITING, self.since), (words.STARTING, member.granted_at), (words.RUNNING, member.started_at)]
        stages, end = [], max(member.finished_at or now, self.since)
        for mark, start in reversed(starts):
            if start:
                start = max(min(start, end), self.since)
                stages.append((mark, start, end))
                end = start
        return stages[::-1]

    def to_json(self) -> dict[str, Json]:
        times = self.member.model_dump(mode="json", by_alias=True, include=_FIELDS)
        return {"group": self.group, "run": self.run, "job": self.job, **times}


@dataclass(frozen=True)
class Timeline:
    # In the order in which they arrived.
    rows: list[Row]
    omitted: int = 0

    def without_oldest(self, count: int) -> "Timeline":
        """Only members that have ended are left out."""
        ended = sorted((row for row in self.rows if row.member.final), key=lambda r: r.member.finished_at or r.since)
        gone = {id(row) for row in ended[: max(count, 0)]}
        return Timeline([row for row in self.rows if id(row) not in gone], self.omitted + len(gone))

    def to_json(self) -> dict[str, Json]:
        return {"members": [row.to_json() for row in self.rows], "omitted": self.omitted}


def group_key_for(name: str, groups: Iterable[GroupObject], runs: Iterable[Run]) -> str:
    """A user may name a group by what runs call it, or by the name of its ConcurrencyGroup."""
    key = names.group_key(name)
    if timeline_of(runs, key).rows:
        return key
    return next((group.group.name for group in groups if group.name == name), key)


def timeline_of(runs: Iterable[Run], group_key: str | None = None, last: int = 0) -> Timeline:
    """With `last`, only so many of the members that have ended."""
    rows = []
    for run in sorted(runs, key=lambda run: (run.created, run.status.arrival or 0)):
        for job, member in words.members_of(run.status):
            if member.group and member.queued_at and group_key in (None, names.group_key(member.group)):
                rows.append(Row(run.name, job, member.group, member.queued_at, member))
    timeline = Timeline(sorted(rows, key=lambda row: row.since))
    return timeline.without_oldest(sum(row.member.final for row in rows) - last) if last else timeline
