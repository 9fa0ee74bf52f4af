"""Reads the logs of an ordinary Job: those of all its pods, and of all their containers."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, field

from onelane.api.objects import Body, Container, Pod, Run
from onelane.client.container_log import POLL_SECONDS, ContainerLog, LogFault, unseen_since
from onelane.client.log_output import Output, Source
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace
from onelane.kube.retry import Retry

# Each takes a connection, and the polls need one too.
_MAX_STREAMS = 50


@dataclass
class JobLogReader:
    space: Namespace
    output: Output
    tail: int | None = None
    _logs: dict[tuple[str, str], ContainerLog] = field(default_factory=dict)
    _is_over: bool = False
    _streams: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_MAX_STREAMS))

    async def read(self, run: Run) -> None:
        """What is there now, one pod after another in the order in which they were made."""
        vanished = dict(self._logs)
        for pod, container in await self._containers(run):
            vanished.pop((pod.uid, container.name), None)
            await self._copy(pod, container, follow=False)
        for log in vanished.values():
            await log.flush()
            if not log.ended_cleanly:
                self.output.note(f"{log.title}: the pod went before its log was read to the end")
        if self._logs and not any(log.cursor.mark for log in self._logs.values()):
            self.output.note(f"{run.name}: its pods have printed nothing, or their nodes have rotated that away")
        if not self._logs:
            gone = "the pods of its Job are gone, and their logs with them"
            cause = gone if run.status.started_at else "no pod of its Job has started, so there are no logs"
            self.output.note(f"{run.name}: {cause}. {run.status.message or ''}".rstrip())

    async def follow(self, body: Body) -> None:
        if not Run.read(body).status.granted_at:
            self.tail = None
        run = await self._until_its_turn(body)
        # By container, its state when its log was last opened, and the task that reads it.
        opened: dict[tuple[str, str], tuple[Container, asyncio.Task[None]]] = {}
        retry = Retry()
        async with asyncio.TaskGroup() as readers:
            while not run.status.final:
                try:
                    current = await self.space.get_run(run.name)
                    if current is None or current["metadata"]["uid"] != run.uid:
                        break
                    containers = await self._containers(run := Run.read(current))
                except ApiError as error:
                    await retry.wait(error)
                    continue
                retry.reset()
                for pod, container in containers:
                    self._log(pod, container, follow=True)
                    seen, reader = opened.get(key := (pod.uid, container.name), (None, None))
                    # A stream also ends when a proxy or the server closes it.
                    if reader is None or (reader.done() and (container.running or container != seen)):
                        opened[key] = container, readers.create_task(self._follow(pod, container))
                # What starts from now on is printed whole.
                self.tail = None
                await asyncio.sleep(0 if run.status.final else POLL_SECONDS)
            self._is_over = True
        await self.read(run)

    async def _until_its_turn(self, body: Body) -> Run:
        """A watch spares the server the polls, for a wait that may take hours."""
        async with aclosing(self.space.follow_run(body)) as states:
            async for body in states:
                if (status := Run.read(body).status).granted_at or status.final:
                    break
        return Run.read(body)

    async def _containers(self, run: Run) -> list[tuple[Pod, Container]]:
        pods = await self.space.pods_of_job(run.status.for_job) if run.status.for_job else []
        return [(pod, each) for pod in pods for each in pod.containers if each.has_log or each.restarted]

    async def _follow(self, pod: Pod, container: Container) -> None:
        retry, log = Retry(), self._log(pod, container, follow=True)
        async with self._streams:
            while True:
                mark = log.cursor.mark
                try:
                    return await self._copy(pod, container, follow=True)
                except ApiError as error:
                    if self._is_over:
                        # The last reading tries once more.
                        return None
                    if log.cursor.mark != mark:
                        retry.reset()
                    await retry.wait(error)

    def _log(self, pod: Pod, container: Container, *, follow: bool) -> ContainerLog:
        if (key := (pod.uid, container.name)) not in self._logs:
            self._logs[key] = ContainerLog(
                self.space,
                self.output,
                pod.name,
                Source(pod.name, container.name),
                title=f"pod {pod.name}, {container.name}",
                unseen_since=unseen_since(container.started, follow=follow),
                tail=self.tail,
                may_restart=True,
                is_over=lambda: self._is_over,
            )
        return self._logs[key]

    async def _copy(self, pod: Pod, container: Container, *, follow: bool) -> None:
        log = self._log(pod, container, follow=follow)
        # Under restartPolicy: OnFailure a retry is a restart, and the kubelet keeps the try before it for a while.
        # The pod's status tells of a restart later than the log does.
        may_have_restarted = container.restarted or (container.exit_code != 0 and not log.cursor.mark)
        wants_earlier_try = may_have_restarted and (log.tail is None or not container.has_log)
        for previous in [True, False] if wants_earlier_try else [False]:
            try:
                await log.copy(follow=follow and not previous, previous=previous)
            except LogFault as error:
                # Whoever follows comes back, at the latest for the last reading.
                if not (follow or log.ended_cleanly) and (container.restarted or not previous):
                    what = "the rest of " if log.cursor.mark else "an earlier try of " * previous
                    self.output.note(f"pod {pod.name}: the log of {what}{container.name} is gone ({error})")
            if previous or not follow:
                await log.flush()
