"""What the operator keeps about one unfinished run. All of it can be rebuilt from the cluster."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.fields import InvalidSpec
from onelane.api.ledger import Arrival, Grant, Kind
from onelane.api.objects import Body, Run
from onelane.api.on_call import NO_CANCEL_NOTES
from onelane.api.stand_in import StandInSpec
from onelane.api.status import JobStatus, RunStatus
from onelane.groups import commits
from onelane.groups.membership import Request
from onelane.plan.likely_groups import Likely
from onelane.plan.origin import Origin, origin_of
from onelane.plan.plan import Plan
from onelane.runs.effects import Effect
from onelane.runs.lifecycle import State, state_of
from onelane.workload.blockers import StartBlocker

# Python's bytes for a plan, for each value and object in its spec, and for each job and condition in a status.
_BYTES_PER_PLAN, _BYTES_PER_VALUE, _BYTES_PER_OBJECT, _BYTES_PER_STATUS = 5_500, 100, 400, 1_400
_NOTHING: frozenset[str] = frozenset()
# All that tells a run's kind. The spec of a Job's stand-in is short, and is kept.
_SPEC_STUBS: dict[Kind, Body] = {Kind.RUN: {}, Kind.LOCK: {"lock": {}}}


@dataclass(slots=True, eq=False)
class Tracked:
    run: Run
    first_version: int
    origin: Origin
    # As it was first seen. Unlike the spec, generateName can be edited.
    generate_name: str | None
    # The length of its spec as JSON, and an estimate of the memory that the spec takes once it is parsed.
    spec_length: int
    spec_footprint: int
    # False once it has been trimmed. No decision about a run reads a trimmed one.
    is_whole: bool = True
    # Whether its decisions take too long for the event loop.
    is_heavy: bool = False
    # One of these three is set once its spec has been read. The first two go when it is trimmed.
    plan: Plan | None = None
    stand_in: StandInSpec | None = None
    fault: InvalidSpec | None = None
    # Whether all that can be evaluated before its first job has been, and the API server has been shown its templates.
    previewed: bool = False
    probed: bool = False
    # Whether `damage` and `requests` are those of the status that it has now. If not, they are taken on trust.
    is_examined: bool = False
    # Whether the API server refused to show it when it was last needed whole.
    is_unreadable: bool = False
    requests: tuple[Request, ...] = ()
    # For a new run whose requests are not known yet.
    likely_groups: Collection[Likely] = ()
    # For each member with several groups, by its job's key, all its requests.
    lists: Mapping[str | None, list[Request]] | None = None
    # What shows that someone else wrote its status. The status that this process is writing needs no such check.
    damage: InvalidSpec | None = None
    writing: RunStatus | None = None
    # The version that this process last wrote, which needs no reconcile of its own.
    written_version: int = 0
    # The status that it last wrote, and when.
    written: tuple[RunStatus, datetime] | None = None
    # When an Event last said that it has no room for its status.
    overfull_at: datetime | None = None
    done: set[Effect] = field(default_factory=set)
    # By a Job's name.
    blockers: dict[str, StartBlocker] = field(default_factory=dict)
    next_probe: dict[str, datetime] = field(default_factory=dict)
    # When this process asked for a Job that did not exist yet.
    created_at: dict[str, datetime] = field(default_factory=dict)
    # By pod UID, what its events say of a kill, once they have been read.
    kills: dict[str, str | None] = field(default_factory=dict)
    events_error: str | None = None
    undeleted: dict[str, str] = field(default_factory=dict)
    # The UIDs of the pods that were reported for lacking the gate.
    unguarded: set[str] = field(default_factory=set)
    # The ids of the jobs whose wait needs no Event, as it has had one or began before this process saw the run.
    announced: frozenset[str] = _NOTHING
    # For a lock, when its heartbeat was seen to change.
    heard_at: datetime | None = None
    # For an ordinary Job: itself once it has finished, and how many of its pods are past their grace period.
    finished_job: BatchJob | None = None
    overdue_pods: int = 0

    @classmethod
    def of(cls, run: Run) -> Self:
        """It parses nothing, so that a list of any length is taken in quickly."""
        text, status = _text_of(run.spec), run.status
        footprint = len(text) + _BYTES_PER_VALUE * text.count(",") + _BYTES_PER_OBJECT * text.count("{")
        generate_name = f"{status.workflow or ''}-" if status.phase else run.generate_name
        tracked = cls(run, run.version, origin_of(run.spec, generate_name), generate_name, len(text), footprint)
        if waiting := [key for key, job in status.jobs.items() if state_of(job) is State.WAITING]:
            tracked.announced = frozenset(map(names.job_id_of, waiting))
        return tracked

    @property
    def footprint(self) -> int:
        """About the bytes that trimming it frees."""
        status = self.run.status
        marks = self.run.marks_size + _BYTES_PER_VALUE * len(self.run.canceled_jobs)
        return (
            _BYTES_PER_PLAN
            + self.spec_footprint
            + marks
            + _BYTES_PER_STATUS * (len(status.jobs) + len(status.conditions))
        )

    def trim(self) -> None:
        """Drops all that only a decision about this run reads. What is left of a waiter has one size for any spec."""
        status = self.run.status
        dropped: Body = {"message": None, "conditions": [], "overview": None, "jobs": _trimmed_jobs(status.jobs)}
        self.run = replace(
            self.run,
            spec=_SPEC_STUBS.get(self.run.kind, self.run.spec),
            status=status.model_copy(update=dropped),
            canceled_jobs=_NOTHING,
            cancel_notes=NO_CANCEL_NOTES,
        )
        self.is_whole, self.plan, self.stand_in, self.writing, self.written = False, None, None, None, None

    @property
    def is_ready(self) -> bool:
        """Whether a decision about it can be made."""
        return self.is_whole and self.is_examined and bool(self.plan or self.stand_in or self.fault)

    @property
    def needs_probe(self) -> bool:
        return not (self.probed or self.fault or self.run.status.phase) and self.run.kind is Kind.RUN

    @property
    def is_vetted(self) -> bool:
        """Whether a group may take it in."""
        return self.is_examined and not self.needs_probe

    @property
    def lineages(self) -> Collection[str]:
        """Those of its jobs that a newer commit can outdate."""
        return self.origin.lineages.values() if self.origin.commit else ()

    @property
    def holds_and_waits(self) -> bool:
        status = self.run.status
        # Anyone can write a grantedAt, but a job is launched only on the ledger's word.
        waits = (job.group and not (job.job_name or job.is_retried or job.final) for job in status.jobs.values())
        return status.granted_at is not None and any(waits)

    @property
    def is_busy(self) -> bool:
        """Whether any of its jobs is past the wait for its groups, and has not ended."""
        active = (job for job in self.run.status.jobs.values() if job.queued_at and not job.final)
        return any(state_of(job) is not State.WAITING for job in active)

    @property
    def part_in_waits(self) -> object:
        """All of the run that the search for deadlocks and for the reach of a pause reads."""
        return self.requests, self.is_busy, self.run.status.has_used_grant

    @property
    def born(self) -> Arrival:
        return Arrival(int(self.run.created.timestamp()), self.run.status.arrival or self.first_version)

    def is_outdated_by(self, grant: Grant) -> bool:
        return commits.outdates(grant, self.origin.commit, self.born)


def _trimmed_jobs(jobs: Mapping[str, JobStatus]) -> dict[str, JobStatus]:
    """Without those that have not begun. Legs that wait alike share one object."""
    trimmed, last = {}, None
    for key, job in jobs.items():
        if state_of(job) is not State.PENDING or job.pod_uid or job.group:
            bare = job.model_copy(update={"matrix": None, "message": None, "outputs": {}, "earlier_attempts": []})
            trimmed[key] = last = last if last is not None and bare == last else bare
    return trimmed


def _text_of(spec: Body) -> str:
    try:
        return json.dumps(spec)
    except RecursionError:
        # It could only just be parsed, and will be refused for its depth.
        return ""
