"""Reads all that `why` speaks of, as far as the user's rights go."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from onelane.api.objects import Key, Pod, Run
from onelane.cli.reports.standing import Standing, homes_of, runs_involved, standings_of
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace
from onelane.workload.result import has_final_phase, is_unconfirmed

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Facts:
    run: Run
    standings: Sequence[Standing]
    # The runs involved that still exist, and that the user may read.
    others: Mapping[Key, Run]
    # By run, a pod whose node has gone quiet.
    stranded: Mapping[Key, Pod]
    now: datetime


async def gather(space: Namespace, run: Run) -> Facts:
    groups = {home: await if_allowed(space.beside(home).groups()) for home in homes_of(run)}
    standings = standings_of(run, groups)
    reads = (if_allowed(space.beside(key.namespace).get_run(key.name)) for key in runs_involved(standings))
    others = {other.key: other for other in map(Run.read, filter(None, await asyncio.gather(*reads)))}
    now, stranded = datetime.now(UTC), {}
    for each in (others | {run.key: run}).values():
        if pod := await _stranded_pod(space.beside(each.namespace), each, now):
            stranded[each.key] = pod
    return Facts(run, standings, others, stranded, now)


async def if_allowed(read: Awaitable[_Answer]) -> _Answer | None:
    """The members of a shared group need no rights in each other's namespaces."""
    try:
        return await read
    except Refused:
        return None


async def _stranded_pod(space: Namespace, run: Run, now: datetime) -> Pod | None:
    if run.status.for_job and not run.status.final:
        listed = await if_allowed(space.pods_of_job(run.status.for_job))
        pods = [pod for pod in listed or () if pod.node and not has_final_phase(pod)]
    else:
        pods = await space.live_pods(run)
    return next((pod for pod in pods if is_unconfirmed(pod, now)), None)
