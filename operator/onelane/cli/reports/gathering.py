"""Reads the facts for `why` from the cluster, one step of the chain at a time."""

import asyncio
from collections.abc import Awaitable
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from onelane.api.objects import GroupObject, Key, Pod, Run
from onelane.cli.reports import chain, line
from onelane.cli.reports.directory import Directory, run_of
from onelane.cli.reports.facts import Facts
from onelane.cli.reports.standing import MAX_HOLDERS, homes_of
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace
from onelane.workload.result import has_final_phase, is_unconfirmed

_MAX_RUNS = 100
_Answer = TypeVar("_Answer")


async def gather(space: Namespace, run: Run) -> Facts:
    groups: dict[str, list[GroupObject] | None] = {}
    runs, asked = {run.key: run}, {run.key}
    while True:
        for home in {home for each in runs.values() for home in homes_of(each)} - groups.keys():
            groups[home] = await if_allowed(space.beside(home).groups())
        visible = {home: objects for home, objects in groups.items() if objects is not None}
        directory = Directory((each for objects in visible.values() for each in objects), visible)
        facts = Facts(run, directory, runs, {}, datetime.now(UTC))
        wanted = [key for key in runs_involved(facts) if key not in asked][: _MAX_RUNS - len(asked)]
        if not wanted:
            break
        asked.update(wanted)
        bodies = await asyncio.gather(*(if_allowed(space.beside(key.namespace).get_run(key.name)) for key in wanted))
        runs |= {other.key: other for other in map(Run.read, filter(None, bodies))}
    pods = await asyncio.gather(*(_stranded_pod(space.beside(key.namespace), runs[key], facts.now) for key in runs))
    return replace(facts, stranded={key: pod for key, pod in zip(runs, pods, strict=True) if pod})


def runs_involved(facts: Facts) -> list[Key]:
    """Those that an explanation needs, as far as the runs that have been read show. The most needed come first."""
    own = facts.standings
    rivals = [each.rival for each in own if each.rival]
    holders = [holder for each in own for holder in each.holders[:MAX_HOLDERS]]
    holders += (holder for each in own for holder in chain.holders_reached(each, facts))
    waiters = [waiter for each in own for waiter in line.waiters_to_read(each)]
    return list(dict.fromkeys([*rivals, *map(run_of, holders), *map(run_of, waiters)]))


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
