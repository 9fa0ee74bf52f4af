"""The rows of a timeline: one for each run, job, ordinary Job or lock, in each group that it has joined."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from onelane.api import names
from onelane.api.fields import Json, quoted
from onelane.api.ledger import Kind
from onelane.api.objects import GroupObject, Key, Run
from onelane.api.spec import Weight
from onelane.api.status import JobStatus, Phase, Progress
from onelane.cli.reports import attempts, endings, stand_ins, sweeps, words
from onelane.cli.reports.directory import Directory, GroupView, is_of, run_of
from onelane.cli.reports.standing import Standing, standings_of
from onelane.cli.reports.timeline_pauses import Pause, pause_of, pause_of_guest
from onelane.client.states import is_waiting, state_of
from onelane.client.stored_runs import StoredRun

_FIELDS = {"phase", "failure_reason", "reason", "canceled_by", "queued_at", "granted_at", "started_at", "finished_at"}
_KINDS = {Kind.JOB: "Job", Kind.LOCK: "lock"}
# All groups, those with one key wherever they live, or exactly these.
Selection = str | Set[Key] | None


@dataclass(frozen=True)
class Row:
    run: str
    job: str | None
    view: GroupView
    since: datetime
    member: Progress
    # The run's.
    namespace: str
    kind: Kind
    about: str | None
    weight: Weight
    priority: int
    # A member from another namespace. Its group only tells since when it has waited, or held.
    is_guest: bool = False
    is_held_back: bool = False
    # What the member's other groups have to do with its state here.
    elsewhere: str = ""
    # The jobs whose attempts are shown here: the member itself or, for a run, all its jobs.
    jobs: Mapping[str, JobStatus] = field(default_factory=dict)
    # How many jobs its run took over from an earlier one. They joined no group, and so have no rows.
    reused: int = 0
    # The last one that held up its wait.
    pause: Pause | None = None
    # Whether the picture is of all namespaces, so that none goes without saying.
    is_among_all: bool = False

    @property
    def group_key(self) -> Key:
        return self.view.name.key

    @property
    def title(self) -> str:
        weight = None if self.weight == 1 else f"weight {self.weight}"
        is_foreign = self.is_guest or (self.is_among_all and self.namespace != self.view.name.namespace)
        known = ", ".join(filter(None, [_KINDS.get(self.kind), self.namespace if is_foreign else None, weight]))
        return words.member_title(self.run, self.job) + (f" ({known})" if known else "")

    @property
    def is_paused(self) -> bool:
        return self.pause is not None and self.pause.end is None

    @property
    def state(self) -> str:
        if self.is_guest and self.member.granted_at:
            return "holding"
        state = sweeps.HELD_BACK if self.is_held_back else state_of(self.member) + self.elsewhere
        return f"{state}, paused" if self.is_paused else state

    def had_ended_by(self, time: datetime) -> bool:
        return self.member.final and (self.member.finished_at or self.since) <= time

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
        home, group = self.view.name
        more = {"namespace": self.namespace, "groupNamespace": home, "kind": str(self.kind), "about": self.about}
        tries: dict[str, Json] = {
            "heldBack": self.is_held_back,
            "matrix": self.member.matrix if isinstance(self.member, JobStatus) else None,
            "attempt": self.member.attempt if isinstance(self.member, JobStatus) else None,
            "earlierAttempts": [each.to_json() for each in attempts.earlier(self.jobs)],
        }
        claim: dict[str, Json] = {
            "weight": self.weight,
            "priority": self.priority,
            "groups": [ask.group for ask in self.member.asks],
            "pattern": self.view.pattern.title if self.view.pattern else None,
        }
        pause = {"paused": self.is_paused, **(self.pause or Pause(None, None)).to_json()}
        return {"group": group, "run": self.run, "job": self.job, **times, **more, **tries, **claim, **pause}


def heading_of(rows: Sequence[Row]) -> str:
    """For the rows of one group. The limit is today's, and is told only beside weights or a pattern."""
    first, view = rows[0], rows[0].view
    is_away = not first.is_guest and view.name.namespace != first.namespace
    known = [f"namespace {view.name.namespace}"] if is_away or first.is_among_all else []
    if view.pattern:
        known.append(f"pattern {view.pattern.title}")
    if view.declaration and (view.pattern or any(row.weight != 1 for row in rows)):
        known.append(f"limit {view.policy.limit}")
    return view.name.title + (f" ({', '.join(known)})" if known else "")


@dataclass(frozen=True)
class Timeline:
    # In the order in which they arrived.
    rows: list[Row]
    omitted: int = 0

    def without_oldest(self, count: int) -> "Timeline":
        """Only members that have ended are left out, each with all its rows."""
        gone = set(self.ended[: max(count, 0)])
        return Timeline([row for row in self.rows if id(row.member) not in gone], self.omitted + len(gone))

    @property
    def ended(self) -> list[int]:
        """The identities of the members that have ended, in that order."""
        rows = sorted((row for row in self.rows if row.member.final), key=lambda r: r.member.finished_at or r.since)
        return list(dict.fromkeys(id(row.member) for row in rows))

    def to_json(self) -> dict[str, Json]:
        return {"members": [row.to_json() for row in self.rows], "omitted": self.omitted}


def is_selected(view: GroupView, selection: Selection) -> bool:
    if selection is None:
        return True
    keys = [view.name.key, *([view.pattern.group] if view.pattern else [])]
    return any(key.name == selection if isinstance(selection, str) else key in selection for key in keys)


def group_key_for(name: str, groups: Sequence[GroupObject], runs: Iterable[StoredRun]) -> str:
    """A user may name a group by what runs call it, or by its ConcurrencyGroup. A pattern stands for its groups."""
    key, directory = names.group_key(name), Directory(groups)
    joined = (each for run in runs for member in run.members if member.has_joined for each in member.groups)
    if any(is_selected(directory.view(each), key) for each in joined) or timeline_of([], key, groups=groups).rows:
        return key
    patterns = (group for group in groups if group.is_pattern and names.group_key(group.title) == key)
    return next((each.group.name for each in chain((each for each in groups if each.name == name), patterns)), key)


def timeline_of(
    runs: Iterable[Run],
    group_key: Selection = None,
    last: int = 0,
    groups: Iterable[GroupObject] = (),
    *,
    since: datetime | None = None,
    is_among_all: bool = False,
) -> Timeline:
    """Of the members that ended after `since`, only the `last`. `groups` add the guests that they have now."""
    ordered = sorted(runs, key=lambda run: (run.status.arrived_at or run.created, run.status.arrival or 0))
    directory = Directory(groups := list(groups), {each.namespace for each in groups})
    by_key = {run.key: run for run in ordered}
    everyone = chain(
        *(_rows_of(run, directory, is_among_all) for run in ordered),
        *(_guests_of(view, by_key, is_among_all) for view in directory.views()),
    )
    rows = (row for row in everyone if is_selected(row.view, group_key) and not (since and row.had_ended_by(since)))
    timeline = Timeline(sorted(rows, key=lambda row: row.since))
    return timeline.without_oldest(len(timeline.ended) - last) if last else timeline


def _rows_of(run: Run, directory: Directory, is_among_all: bool) -> Iterator[Row]:
    jobs = run.status.jobs
    reused = sum(job.reused for job in jobs.values())
    for each in chain(*standings_of(run, directory).values()):
        if each.member.queued_at:
            yield Row(
                run=run.name,
                job=each.job,
                view=each.view,
                since=each.member.queued_at,
                member=each.member,
                namespace=run.namespace,
                kind=run.kind,
                about=stand_ins.about(run),
                weight=each.claim.weight,
                priority=each.claim.priority,
                is_held_back=each.is_held_back,
                elsewhere=_elsewhere(each) if each.is_one_of_several else "",
                jobs={each.job: jobs[each.job]} if each.job else jobs,
                reused=reused,
                pause=pause_of(each.member),
                is_among_all=is_among_all,
            )


def _elsewhere(standing: Standing) -> str:
    if is_waiting(standing.member) and standing.is_held:
        return ", holds this group"
    if standing.waits_for:
        return f" for {quoted(standing.waits_for.group)}"
    index = endings.refusing_group(standing.run, standing.member)
    return "" if index is None or index == standing.index else f" in {quoted(standing.peers[index].group)}"


def _guests_of(view: GroupView, runs: Mapping[Key, Run], is_among_all: bool) -> Iterator[Row]:
    """Without those whose own run is among `runs`, and tells more."""
    home, title = view.name
    holding = ((ref, Progress(group=title, granted_at=ref.since)) for ref in view.holders)
    waiting = ((ref, Progress(group=title, phase=Phase.QUEUED, queued_at=ref.since)) for ref in view.queue)
    for ref, member in chain(holding, waiting):
        own = runs.get(run_of(ref))
        if ref.namespace and ref.namespace != home and not (own and is_of(own, ref)):
            pause = None if member.granted_at else pause_of_guest(ref, view)
            known = ref.namespace, ref.kind, ref.about, ref.weight, ref.priority
            yield Row(
                ref.run, ref.job, view, ref.since, member, *known, is_guest=True, pause=pause, is_among_all=is_among_all
            )
