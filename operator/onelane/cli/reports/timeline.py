"""The rows of a timeline: one for each run, job, ordinary Job or lock that has joined a group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.ledger import Kind
from onelane.api.objects import GroupObject, Key, Run, group_of
from onelane.api.status import JobStatus, Phase, Progress
from onelane.cli.reports import attempts, stand_ins, sweeps, words
from onelane.client.states import state_of
from onelane.groups.policy import effective_object

_FIELDS = {"phase", "failure_reason", "reason", "canceled_by", "queued_at", "granted_at", "started_at", "finished_at"}
_KINDS = {Kind.JOB: "Job", Kind.LOCK: "lock"}


@dataclass(frozen=True)
class Row:
    run: str
    job: str | None
    group: str
    since: datetime
    member: Progress
    # The run's namespace, and the group's.
    namespace: str
    home: str
    kind: Kind
    about: str | None
    # A member from another namespace. Its group only tells since when it has waited, or held.
    is_guest: bool = False
    is_held_back: bool = False
    # The jobs whose attempts are shown here: the member itself or, for a run, all its jobs.
    jobs: Mapping[str, JobStatus] = field(default_factory=dict)
    # How many jobs its run took over from an earlier one. They joined no group, and so have no rows.
    reused: int = 0

    @property
    def group_key(self) -> Key:
        return Key(self.home, names.group_key(self.group))

    @property
    def heading(self) -> str:
        return self.group if self.is_guest or self.home == self.namespace else f"{self.group} (namespace {self.home})"

    @property
    def title(self) -> str:
        known = ", ".join(filter(None, [_KINDS.get(self.kind), self.namespace if self.is_guest else None]))
        return words.member_title(self.run, self.job) + (f" ({known})" if known else "")

    @property
    def state(self) -> str:
        if self.is_held_back:
            return sweeps.HELD_BACK
        return "holding" if self.is_guest and self.member.granted_at else state_of(self.member)

    def stages(self, now: datetime) -> list[tuple[words.Mark, datetime, datetime]]:
        """Waiting, starting and running, as far as it got. They never run backwards, whatever the clocks did."""
        member = self.member
        if self.is_guest and member.granted_at:
            return [(words.RUNNING, self.since, max(now, self.since))]
        starts = [(words.WAITING, self.since), (words.STARTING, member.granted_at)]
        for each in member.earlier_attempts if isinstance(member, JobStatus) else ():
            starts += [(words.RUNNING, each.started_at), (words.RETRYING, each.finished_at)]
        starts.append((words.RUNNING, member.started_at))
        stages, end = [], max(member.finished_at or now, self.since)
        for mark, start in reversed(starts):
            if start:
                start = max(min(start, end), self.since)
                stages.append((mark, start, end))
                end = start
        return stages[::-1]

    def to_json(self) -> dict[str, Json]:
        times = self.member.model_dump(mode="json", by_alias=True, include=_FIELDS)
        more = {"namespace": self.namespace, "groupNamespace": self.home, "kind": str(self.kind), "about": self.about}
        tries: dict[str, Json] = {
            "heldBack": self.is_held_back,
            "attempt": self.member.attempt if isinstance(self.member, JobStatus) else None,
            "earlierAttempts": [each.to_json() for each in attempts.earlier(self.jobs)],
        }
        return {"group": self.group, "run": self.run, "job": self.job, **times, **more, **tries}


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


def group_key_for(name: str, groups: Sequence[GroupObject], runs: Iterable[Run]) -> str:
    """A user may name a group by what runs call it, or by the name of its ConcurrencyGroup."""
    key = names.group_key(name)
    if timeline_of(runs, key, groups=groups).rows:
        return key
    return next((group.group.name for group in groups if group.name == name), key)


def timeline_of(
    runs: Iterable[Run], group_key: str | None = None, last: int = 0, groups: Iterable[GroupObject] = ()
) -> Timeline:
    """With `last`, only so many of the members that have ended. `groups` add the guests that they have now."""
    ordered = sorted(runs, key=lambda run: (run.status.arrived_at or run.created, run.status.arrival or 0))
    by_group: dict[Key, list[GroupObject]] = {}
    for group in groups:
        by_group.setdefault(group.group, []).append(group)
    in_force = {key: effective_object(objects) for key, objects in by_group.items()}
    everyone = chain(*(_rows_of(run, in_force) for run in ordered), *map(_guests_of, chain(*by_group.values())))
    rows = [row for row in everyone if group_key in (None, row.group_key.name)]
    timeline = Timeline(sorted(rows, key=lambda row: row.since))
    return timeline.without_oldest(sum(row.member.final for row in rows) - last) if last else timeline


def _rows_of(run: Run, groups: Mapping[Key, GroupObject | None]) -> Iterator[Row]:
    jobs = run.status.jobs
    reused = sum(job.reused for job in jobs.values())
    for job, member in words.members_of(run.status):
        if member.group and member.queued_at:
            group = group_of(run.namespace, member)
            yield Row(
                run=run.name,
                job=job,
                group=member.group,
                since=member.queued_at,
                member=member,
                namespace=run.namespace,
                home=group.namespace,
                kind=run.kind,
                about=stand_ins.about(run),
                is_held_back=sweeps.is_held_back(run, job, groups.get(group)),
                jobs={job: jobs[job]} if job else jobs,
                reused=reused,
            )


def _guests_of(group: GroupObject) -> Iterator[Row]:
    holding = ((ref, Progress(group=group.title, granted_at=ref.since)) for ref in group.status.holders)
    waiting = (
        (ref, Progress(group=group.title, phase=Phase.QUEUED, queued_at=ref.since)) for ref in group.status.queue
    )
    for ref, member in chain(holding, waiting):
        if ref.namespace:
            where = ref.namespace, group.namespace
            yield Row(ref.run, ref.job, group.title, ref.since, member, *where, ref.kind, ref.about, is_guest=True)
