"""Reads the logs of a run's jobs, attempt by attempt, or those of the Job that it stands for."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.objects import Body, Run
from onelane.api.status import JobStatus, Phase
from onelane.client.attempt_logs import AttemptReader
from onelane.client.attempts import Attempt, attempts_of
from onelane.client.container_log import POLL_SECONDS
from onelane.client.find_jobs import jobs_named
from onelane.client.job_logs import JobLogReader
from onelane.client.log_output import Output
from onelane.client.states import state_of
from onelane.errors import CommandError
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace

MAX_TAIL = 1_000_000


@dataclass
class _Latest:
    run: Run
    # Whether no later state will come.
    is_last: bool = False

    def attempt(self, known: Attempt) -> Attempt:
        attempts = attempts_of(self.run, known.key) if known.key in self.run.status.jobs else []
        attempt = next((each for each in attempts if each.number == known.number and each.pod_name), None)
        return attempt if attempt and not self.is_last else replace(attempt or known, is_over=True)


@dataclass(frozen=True)
class LogReader:
    space: Namespace
    output: Output
    only: str | None = None
    tail: int | None = None
    # One node that does not answer must not hide the logs on the others, so its error is raised last.
    _failures: list[ApiError] = field(default_factory=list)

    async def read(self, body: Body) -> None:
        """What is there now, one job after another in the order in which they started."""
        run = Run.read(body)
        if run.kind is not Kind.RUN:
            await self._read_stand_in(body, follow=False)
            return
        jobs = self._jobs(run)
        if not any(job.has_made_pods or job.reused for job in jobs.values()):
            self._note_no_pod(run)
            return
        for key in sorted(jobs, key=lambda key: (jobs[key].first_started_at or run.created, names.job_order(key))):
            for attempt in attempts_of(run, key):
                await self._read_attempt(self.space, _Latest(run), attempt, follow=False, tail=self.tail)
            self._note_ending(run, key)
        self._raise_failure()

    async def follow(self, body: Body) -> None:
        """Jobs that run at once are printed as their lines come."""
        run = Run.read(body)
        try:
            if run.status.final:
                await self.read(body)
            elif run.kind is Kind.RUN:
                async with self.space.for_many_streams() as space:
                    await self._follow_jobs(space, body)
            else:
                await self._read_stand_in(body, follow=True)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _read_stand_in(self, body: Body, *, follow: bool) -> None:
        run = Run.read(body)
        if self.only:
            raise CommandError(f"{run.name} stands for a lock or an ordinary Job, so it has no job {self.only!r}")
        if run.kind is Kind.LOCK:
            self.output.note(_where_the_output_went(run))
            return
        reader = JobLogReader(self.space, self.output, self.tail)
        await (reader.follow(body) if follow else reader.read(run))

    async def _follow_jobs(self, space: Namespace, body: Body) -> None:
        latest, begun = _Latest(first := Run.read(body)), set()
        async with asyncio.TaskGroup() as readers, aclosing(space.follow_run(body)) as states:
            async for state in states:
                latest.run = run = Run.read(state)
                for key, job in (jobs := self._jobs(run)).items():
                    if (job.has_made_pods or job.reused) and key not in begun:
                        begun.add(key)
                        old = len(attempts_of(first, key)) if key in first.status.jobs else 0
                        readers.create_task(self._follow_job(space, latest, key, old))
                if run.status.final or (self.only and jobs and all(job.final for job in jobs.values())):
                    break
            latest.is_last = True
        if not begun:
            self._note_no_pod(latest.run)
        self._raise_failure()

    async def _follow_job(self, space: Namespace, latest: _Latest, key: str, old_attempts: int) -> None:
        done = 0
        while job := latest.run.status.jobs.get(key):
            if waiting := attempts_of(latest.run, key)[done:]:
                tail = self.tail if done < old_attempts else None
                await self._read_attempt(space, latest, waiting[0], follow=True, tail=tail)
                done += 1
            elif job.final or latest.is_last:
                self._note_ending(latest.run, key)
                return
            else:
                await asyncio.sleep(POLL_SECONDS)

    async def _read_attempt(
        self, space: Namespace, latest: _Latest, attempt: Attempt, *, follow: bool, tail: int | None
    ) -> None:
        if attempt.ending or (attempt.number or 1) > 1:
            self.output.note(f"{attempt.title}:")
        reader = AttemptReader(space, self.output, lambda: latest.run, lambda: latest.attempt(attempt), follow, tail)
        await reader.read()
        self._failures.extend(filter(None, [reader.failure]))
        # The pod ends a moment before the status says why.
        while follow and attempt.number and not latest.attempt(attempt).is_over:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        if ending := latest.attempt(attempt).ending:
            self.output.note(f"{attempt.title} {ending}")

    def _jobs(self, run: Run) -> dict[str, JobStatus]:
        jobs = {key: job for key, job in run.status.jobs.items() if self.only in (None, key, names.job_id_of(key))}
        if self.only and not jobs and not _may_come(run, self.only):
            # This raises, with the nearest name, unless the run has ended before the job was planned.
            jobs_named(run, self.only)
        return jobs

    def _note_no_pod(self, run: Run) -> None:
        whose = f"job {self.only}" if self.only else run.name
        own = (job.message for job in self._jobs(run).values() if self.only and job.message)
        self.output.note(
            f"{whose} has had no pod, so there are no logs. {next(own, run.status.message or '')}".rstrip()
        )

    def _note_ending(self, run: Run, key: str) -> None:
        job = run.status.jobs[key]
        if job.reused:
            earlier = (run.spec.get("rerunOf") or {}).get("name", "an earlier run")
            self.output.note(f"job {key} did not execute in this run: it was reused from {earlier}")
        elif not job.pod_uid and job.phase is not Phase.SKIPPED:
            whose = f"job {key}, attempt {job.attempt}" if job.is_retried else f"job {key}"
            self.output.note(f"{whose} has had no pod ({state_of(job)})")
        elif job.is_retried and job.final:
            ending = f"ended {job.reason}: {job.message}" if job.reason else "succeeded"
            self.output.note(f"job {key}, attempt {job.attempt} {ending}")

    def _raise_failure(self) -> None:
        if self._failures:
            raise self._failures[0]


def _may_come(run: Run, key: str) -> bool:
    """The legs of a matrix may not be known before its turn."""
    job_id = names.job_id_of(key)
    has_legs = any(names.is_leg(each) and names.job_id_of(each) == job_id for each in run.status.jobs)
    return job_id in (run.spec.get("jobs") or ()) and not (run.status.final or has_legs)


def _where_the_output_went(run: Run) -> str:
    terms = run.spec["lock"]
    if terms.get("byHand"):
        return f"{run.name} is a lock by hand. It guards no command, so there are no logs."
    where = f" on {terms['host']}" if terms.get("host") else ""
    return f"{run.name} is a lock, so there are no logs: its work prints wherever its client{where} does."
