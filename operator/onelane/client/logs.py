"""Reads the logs of a run's steps from the pods that its status records."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

from onelane.api import names
from onelane.api.objects import Body, Container, Pod, Run
from onelane.api.status import JobStatus, Phase
from onelane.client.states import state_of
from onelane.errors import CommandError
from onelane.kube.errors import ApiError, NotFound, Refused
from onelane.kube.namespace import Namespace
from onelane.kube.retry import Retry
from onelane.workload.result import has_stopped

# A submitter may read pods, but not watch them.
_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class LogReader:
    space: Namespace
    # Takes the job, the step, the time and the line.
    write: Callable[[str, str, str, str], None]
    note: Callable[[str], None]
    only: str | None = None

    async def read(self, body: Body) -> None:
        """What is there now, one job after another in the order in which they started."""
        run = Run.read(body)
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
        run, begun = Run.read(body), set()
        if run.status.final:
            await self.read(body)
            return
        try:
            async with asyncio.TaskGroup() as readers, aclosing(self.space.follow_run(body)) as states:
                async for state in states:
                    jobs = self._jobs(run := Run.read(state))
                    for key, job in jobs.items():
                        if job.pod_uid and key not in begun:
                            begun.add(key)
                            readers.create_task(self._read_job(key, job, follow=True))
                    if run.status.final or (self.only and jobs and all(job.final for job in jobs.values())):
                        break
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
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
            while follow and pod and not _has_begun(pod.steps[index]) and not has_stopped(pod):
                await asyncio.sleep(_POLL_SECONDS)
                pod = await self._pod(job, patient=True)
            if pod is None or not _has_begun(pod.steps[index]):
                return
            pod = await self._read_step(key, job, pod, index, follow=follow)

    async def _read_step(self, key: str, job: JobStatus, pod: Pod, index: int, *, follow: bool) -> Pod | None:
        """A stream also ends when a proxy or the server closes it, so it is opened again while the step runs."""
        name, last, retry = pod.steps[index].name, "", Retry()
        while True:
            is_complete, resumed_after = not pod.steps[index].running, last
            try:
                async for raw in self.space.log_lines(pod.name, name, follow=follow, since=last):
                    time, _, line = raw.decode(errors="backslashreplace").partition(" ")
                    if not time[:4].isdigit():
                        # The kubelet sends its error in place of the log, once the container has been removed.
                        raise NotFound(f"{time} {line}")
                    # The server only resumes at whole seconds. These times have one width, so they compare as text.
                    if time > resumed_after:
                        last = max(last, time)
                        retry.reset()
                        self.write(key, name, time, line)
            except ApiError as error:
                if isinstance(error, NotFound) or (isinstance(error, Refused) and error.status == 400):
                    is_complete = True
                    if not last:
                        self.note(f"job {key}: the log of {name} is gone ({error})")
                elif follow:
                    is_complete = False
                    await retry.wait(error)
                else:
                    raise
            if is_complete or not follow:
                return pod
            await asyncio.sleep(_POLL_SECONDS)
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


def _has_begun(step: Container) -> bool:
    return step.running or step.started is not None
