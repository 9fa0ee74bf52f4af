"""Reads the last lines of the step that failed."""

import asyncio
from contextlib import aclosing, suppress

from onelane.api.objects import Body, Container, Pod
from onelane.cli.reports.why import work
from onelane.cli.reports.why.facts import Facts, LastLines
from onelane.cli.terminal import log_text
from onelane.client.log_output import Output, Source, as_text
from onelane.client.logs import LogReader
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace
from onelane.runs.outcome import job_to_blame

_SHOWN = 5
# Some of them may be blank.
_READ = 20
_WIDEST = 200
_MOST_BYTES = 64 * 1024
# The rest of the answer must not wait for a node that is down.
_SECONDS = 5


async def read_last_lines(space: Namespace, facts: Facts) -> LastLines | None:
    with suppress(ApiError, TimeoutError):
        async with asyncio.timeout(_SECONDS):
            return await _read(space, facts)
    return None


async def _read(space: Namespace, facts: Facts) -> LastLines | None:
    run = facts.run
    if run.status.for_job:
        is_failing = run.status.failed or any(each.is_failing for each in work.activities(run, facts))
        pods = reversed(facts.pods.get(run.key, ()) if is_failing else ())
        found = next(((pod, each) for pod in pods if (each := _failed_container(pod))), None)
        return await _from_pod(space, found[0].name, *found) if found else None
    failed = [key for key, job in facts.jobs.items() if job.failed and job.pod_uid]
    key = blamed if (blamed := job_to_blame(run.status)) in failed else next(iter(failed), None)
    if key is None:
        return None
    if pod := facts.pod_of(run, facts.jobs[key]):
        container = _failed_container(pod)
        return await _from_pod(space, key, pod, container) if container else None
    body = await space.get_run(run.name)
    if body is None or body["metadata"]["uid"] != run.uid:
        return None
    return await _from_saved(space, key, facts.jobs[key].attempt, body)


def _failed_container(pod: Pod) -> Container | None:
    """A sidecar is killed at the end of each pod."""
    failed = [each for each in pod.containers if each.failed and each.has_log and not each.native_sidecar]
    return min(failed, key=lambda each: each.step is None and not each.is_init, default=None)


async def _from_pod(space: Namespace, job: str, pod: Pod, container: Container) -> LastLines:
    end = b""
    async with aclosing(space.log(pod.name, container.name, follow=False, previous=False, since="", tail=_READ)) as log:
        async for chunk in log:
            end = (end + chunk)[-_MOST_BYTES:]
    # Each line starts with its time.
    return LastLines(job, container.name, _shown([line.partition(" ")[2] for line in as_text(end).split("\n")]))


async def _from_saved(space: Namespace, key: str, attempt: int | None, body: Body) -> LastLines | None:
    steps: dict[str, list[str]] = {}

    async def keep(source: Source, _time: str, line: str, _is_partial: bool) -> None:
        if source.attempt == attempt:
            steps.setdefault(source.step, []).append(line)

    await LogReader(space, Output(keep, lambda _: None), key, _READ).read(body)
    return next((LastLines(key, step, _shown(steps[step])) for step in reversed(steps)), None)


def _shown(lines: list[str]) -> list[str]:
    """Of a line that a progress bar has rewritten, the last state."""
    texts = (log_text(line.rstrip().rpartition("\r")[2], colored=False).expandtabs() for line in lines)
    return [text if len(text) <= _WIDEST else f"{text[: _WIDEST - 1]}…" for text in texts if text.strip()][-_SHOWN:]
