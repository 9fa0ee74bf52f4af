"""Reads the logs of a run's steps from the pods that its status records, or those of the Job that it stands for."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.objects import Body, Pod, Run
from onelane.api.status import JobStatus, Phase
from onelane.client.container_log import POLL_SECONDS, ContainerLog, LogGone
from onelane.client.job_logs import JobLogReader
from onelane.client.states import state_of
from onelane.errors import CommandError
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace
from onelane.kube.retry import Retry
from onelane.workload.result import has_stopped


@dataclass(frozen=True)
class LogReader:
    space: Namespace
    # Takes the job, the step, the time and the line. For an ordinary Job, the first two are the pod and the container.
    write: Callable[[str, str, str, str], None]
    note: Callable[[str], None]
    only: str | None = None

    async def read(self, body: Body) -> None:
        """What is there now, one job after another in the order in which they started."""
        run = Run.read(body)
        if run.kind is not Kind.RUN:
            await self._read_stand_in(body, follow=False)
            return
        jobs = self._jobs(run)
        if not any(job.pod_uid for job in jobs.values()):
            self._note_no_pod(run)
            return
        for key in sorted(jobs, key=lambda key: (jobs[key].started_at or run.created, names.job_order(key))):
            if jobs[key].pod_uid:
                await self._read_job(key, jobs[key], follow=False)
            elif jobs[key].phase is not Phase.SKIPPED:
                self.note(f"job {key} has had no pod ({state_of(jobs[key])})")

    async def follow(self, body: Body) -> None:
        """Jobs that run at once are printed as their lines come."""
        run = Run.read(body)
        try:
            if run.status.final:
                await self.read(body)
            elif run.kind is Kind.RUN:
                await self._follow_jobs(body)
            else:
                await self._read_stand_in(body, follow=True)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _read_stand_in(self, body: Body, *, follow: bool) -> None:
        run = Run.read(body)
        if self.only:
            raise CommandError(f"{run.name} stands for a lock or an ordinary Job, so it has no job {self.only!r}")
        if run.kind is Kind.LOCK:
            self.note(_where_the_output_went(run))
            return
        reader = JobLogReader(self.space, self.write, self.note)
        await (reader.follow(body) if follow else reader.read(run))

    async def _follow_jobs(self, body: Body) -> None:
        run, begun = Run.read(body), set()
        async with asyncio.TaskGroup() as readers, aclosing(self.space.follow_run(body)) as states:
            async for state in states:
                jobs = self._jobs(run := Run.read(state))
                for key, job in jobs.items():
                    if job.pod_uid and key not in begun:
                        begun.add(key)
                        readers.create_task(self._read_job(key, job, follow=True))
                if run.status.final or (self.only and jobs and all(job.final for job in jobs.values())):
                    break
        if not begun:
            self._note_no_pod(run)

    def _jobs(self, run: Run) -> dict[str, JobStatus]:
        known = list(run.spec.get("jobs") or ())
        jobs = {key: job for key, job in run.status.jobs.items() if self.only in (None, key, names.job_id_of(key))}
        if self.only and not jobs and (run.status.final or names.job_id_of(self.only) not in known):
            raise CommandError(f"{run.name} has no job {self.only!r}; it has {', '.join(run.status.jobs or known)}")
        return jobs

    def _note_no_pod(self, run: Run) -> None:
        whose = f"job {self.only}" if self.only else run.name
        self.note(f"{whose} has had no pod, so there are no logs. {run.status.message or ''}".rstrip())

    async def _read_job(self, key: str, job: JobStatus, *, follow: bool) -> None:
        pod = await self._pod(job, patient=follow)
        if pod is None:
            self.note(f"job {key} ({state_of(job)}): its pod is gone, and its logs with it")
            return
        for index in range(len(pod.steps)):
            while follow and pod and not pod.steps[index].has_log and not has_stopped(pod):
                await asyncio.sleep(POLL_SECONDS)
                pod = await self._pod(job, patient=True)
            if pod is None or not pod.steps[index].has_log:
                return
            pod = await self._read_step(key, job, pod, index, follow=follow)

    async def _read_step(self, key: str, job: JobStatus, pod: Pod, index: int, *, follow: bool) -> Pod | None:
        """A stream also ends when a proxy or the server closes it, so it is opened again while the step runs."""
        name, retry = pod.steps[index].name, Retry()
        log = ContainerLog(self.space, pod.name, name, partial(self.write, key, name))
        while True:
            is_complete = not pod.steps[index].running
            try:
                await log.copy(retry, follow=follow)
            except LogGone as error:
                is_complete = True
                if not log.last:
                    self.note(f"job {key}: the log of {name} is gone ({error})")
            except ApiError as error:
                if not follow:
                    raise
                is_complete = False
                await retry.wait(error)
            if is_complete or not follow:
                return pod
            await asyncio.sleep(POLL_SECONDS)
            if (current := await self._pod(job, patient=True)) is None:
                return None
            pod = current

    async def _pod(self, job: JobStatus, *, patient: bool) -> Pod | None:
        retry = Retry()
        while True:
            try:
                return await self.space.get_pod(job.pod_name or "", job.pod_uid or "")
            except ApiError as error:
                if not patient:
                    raise
                await retry.wait(error)


def _where_the_output_went(run: Run) -> str:
    terms = run.spec["lock"]
    if terms.get("byHand"):
        return f"{run.name} is a lock by hand. It guards no command, so there are no logs."
    where = f" on {terms['host']}" if terms.get("host") else ""
    return f"{run.name} is a lock, so there are no logs: its work prints wherever its client{where} does."
