"""All that `why` speaks of, as far as the user's rights go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from onelane.api import names
from onelane.api.group import MemberRef
from onelane.api.objects import Key, Pod, Run
from onelane.api.status import JobStatus, Phase, Progress
from onelane.cli.reports.directory import Directory, is_of, run_of
from onelane.cli.reports.standing import Standing, standings_of
from onelane.client.states import is_waiting
from onelane.workload.result import has_final_phase, is_unconfirmed


class Unanswered(NamedTuple):
    """Something that a working operator answers within a second."""

    what: str
    # The namespace that the operator must watch for that.
    namespace: str
    since: datetime | None


class LastLines(NamedTuple):
    # For an ordinary Job, the job is the pod and the step is the container.
    job: str
    step: str
    lines: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Scene:
    """The groups, runs and pods around a run or a group."""

    namespace: str
    now: datetime
    directory: Directory
    # Those involved that still exist, and that the user may read.
    runs: Mapping[Key, Run]
    # A run is missing here if the user may not read its pods.
    pods: Mapping[Key, Sequence[Pod]] = field(default_factory=dict)
    unanswered: Sequence[Unanswered] = ()
    _members: dict[str, dict[str | None, list[Standing]]] = field(default_factory=dict, init=False)

    def members_of(self, run: Run) -> Mapping[str | None, list[Standing]]:
        """Always the same objects for one run, so that a chain can tell where it has been."""
        if run.uid not in self._members:
            self._members[run.uid] = standings_of(run, self.directory)
        return self._members[run.uid]

    def look_up(self, member: MemberRef) -> Run | None:
        run = self.runs.get(run_of(member))
        return run if run and is_of(run, member) else None

    def pod_of(self, run: Run, job: JobStatus) -> Pod | None:
        return next((pod for pod in self.pods.get(run.key, ()) if pod.uid == job.pod_uid), None)

    def live_pods(self, run: Run, job: str | None = None) -> list[Pod]:
        """Those that its status still waits for."""
        if run.status.for_job:
            return [pod for pod in self.pods.get(run.key, ()) if not (has_final_phase(pod) or run.status.final)]
        unfinished = (each for each in jobs_in(run, job).values() if not each.final)
        return [pod for each in unfinished if (pod := self.pod_of(run, each))]

    def stranded_pod(self, run: Run, job: str | None = None) -> Pod | None:
        """One whose node has gone quiet."""
        return next((pod for pod in self.live_pods(run, job) if pod.node and is_unconfirmed(pod, self.now)), None)


@dataclass(frozen=True, kw_only=True)
class Facts(Scene):
    run: Run
    # The id of a job or the key of a leg, if the question is about that alone.
    focus: str | None = None
    last_lines: LastLines | None = None
    # For a run that might be repeated, the others of its namespace that came later or have not ended.
    neighbours: Sequence[Run] = ()

    @cached_property
    def jobs(self) -> dict[str, JobStatus]:
        return jobs_in(self.run, self.focus)

    @property
    def subject(self) -> Progress:
        """For a matrix, a leg that has not ended, or else the one that fared worst."""
        if not (self.focus and self.jobs):
            return self.run.status
        order = [Phase.FAILED, Phase.SUCCEEDED, Phase.SKIPPED]
        return min(
            self.jobs.values(),
            key=lambda job: (job.final, not job.failed, job.phase in order and order.index(job.phase)),
        )

    @cached_property
    def sole_waiter(self) -> str | None:
        """The job whose wait for its groups is all that goes on."""
        active = [key for key, job in self.jobs.items() if job.queued_at and not job.final]
        is_plain = len(active) == 1 and not (self.run.status.stop or self.run.deleting)
        return active[0] if is_plain and is_waiting(self.jobs[active[0]]) else None

    @cached_property
    def members(self) -> dict[str | None, list[Standing]]:
        return {job: own for job, own in self.members_of(self.run).items() if job is None or job in self.jobs}

    @cached_property
    def standings(self) -> list[Standing]:
        return [each for standings in self.members.values() for each in standings]


def jobs_in(run: Run, job: str | None) -> dict[str, JobStatus]:
    """In order: one job, one leg, the legs of a matrix, or with None all."""
    keys = (key for key in run.status.jobs if job in (None, key, names.job_id_of(key)))
    return {key: run.status.jobs[key] for key in sorted(keys, key=names.job_order)}
