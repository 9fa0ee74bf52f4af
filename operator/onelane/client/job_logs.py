"""Reads the logs of an ordinary Job: those of all its pods, and of all their containers."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial

from onelane.api.objects import Body, Container, Pod, Run
from onelane.client.container_log import POLL_SECONDS, ContainerLog, LogGone
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace
from onelane.kube.retry import Retry

# Each takes a connection, and the polls need one too.
_MAX_STREAMS = 50


@dataclass
class JobLogReader:
    space: Namespace
    # Takes the pod, the container, the time and the line.
    write: Callable[[str, str, str, str], None]
    note: Callable[[str], None]
    _logs: dict[tuple[str, str], ContainerLog] = field(default_factory=dict)
    _streams: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_MAX_STREAMS))

    async def read(self, run: Run) -> None:
        """What is there now, one pod after another in the order in which they were made."""
        for pod, container in await self._containers(run):
            await self._copy(pod, container, Retry(), follow=False)
        if not self._logs:
            gone = "the pods of its Job are gone, and their logs with them"
            cause = gone if run.status.started_at else "no pod of its Job has started, so there are no logs"
            self.note(f"{run.name}: {cause}. {run.status.message or ''}".rstrip())

    async def follow(self, body: Body) -> None:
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
                    seen, reader = opened.get(key := (pod.uid, container.name), (None, None))
                    # A stream also ends when a proxy or the server closes it.
                    if reader is None or (reader.done() and (container.running or container != seen)):
                        opened[key] = container, readers.create_task(self._follow(pod, container))
                await asyncio.sleep(0 if run.status.final else POLL_SECONDS)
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
        retry = Retry()
        async with self._streams:
            while True:
                try:
                    return await self._copy(pod, container, retry, follow=True)
                except ApiError as error:
                    await retry.wait(error)

    async def _copy(self, pod: Pod, container: Container, retry: Retry, *, follow: bool) -> None:
        key, name = (pod.uid, container.name), container.name
        if is_new := key not in self._logs:
            self._logs[key] = ContainerLog(self.space, pod.name, name, partial(self.write, pod.name, name))
        log = self._logs[key]
        # Under restartPolicy: OnFailure a retry is a restart, and the kubelet keeps the try before it for a while.
        for previous in [True, False] if container.restarted else [False]:
            try:
                await log.copy(retry, follow=follow and not previous, previous=previous)
            except LogGone as error:
                if is_new and not log.last:
                    self.note(f"pod {pod.name}: the log of {'an earlier try of ' * previous}{name} is gone ({error})")
