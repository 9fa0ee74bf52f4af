"""Reads the facts for `why` from the cluster, one step of the chain at a time. A submitter's rights are enough."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from onelane.api.ledger import Kind
from onelane.api.objects import Body, GroupName, GroupObject, Key, Pod, Run
from onelane.api.status import Phase
from onelane.cli.garbage import seldom_collected
from onelane.cli.reports.directory import Directory, GroupView, run_of
from onelane.cli.reports.standing import MAX_HOLDERS, homes_of
from onelane.cli.reports.why import chain, line, repeats
from onelane.cli.reports.why.facts import Facts, Scene
from onelane.cli.reports.why.last_lines import read_last_lines
from onelane.cli.reports.why.unanswered import Stamps, find_unanswered
from onelane.client.states import is_waiting
from onelane.client.stored_runs import stored_runs
from onelane.kube.errors import if_allowed
from onelane.kube.namespace import Namespace

_MAX_RUNS = 100
# An operator that works answers within this many further looks.
_LOOKS, _SECONDS_BETWEEN_LOOKS = 6, 0.5
_Scene = TypeVar("_Scene", bound=Scene)


async def gather(space: Namespace, body: Body, focus: str | None = None) -> Facts:
    """`space` is the run's namespace."""
    facts = await gather_present(space, body, focus)
    run, last_lines = facts.run, await read_last_lines(space, facts)
    if run.status.phase is not Phase.FAILED or run.kind is Kind.LOCK:
        return replace(facts, last_lines=last_lines)
    neighbours, scene = await gather_for_repeat(space, run)
    return replace(facts, last_lines=last_lines, neighbours=neighbours, directory=scene.directory)


async def gather_present(space: Namespace, body: Body, focus: str | None = None) -> Facts:
    """Without what only a failure calls for."""

    async def look(body: Body) -> Facts:
        run = Run.read(body)
        facts = Facts(namespace=space.name, now=_now(), directory=Directory(()), runs={}, run=run, focus=focus)
        return await _read_around(space, facts, [body], runs_involved, _groups_awaited)

    async def look_again() -> Facts:
        fresh = await space.get_run(facts.run.name)
        if fresh is None or fresh["metadata"]["uid"] != facts.run.uid:
            return replace(facts, unanswered=())
        return await look(fresh)

    facts = await look(body)
    if facts.run.status.final:
        return replace(facts, unanswered=())
    return await _confirmed(facts, look_again) if facts.run.status.phase else facts


async def gather_group(space: Namespace, name: GroupName) -> Scene:
    def members(scene: Scene) -> list[Key]:
        view = scene.directory.view(name)
        return [run_of(each) for each in (*view.holders[:MAX_HOLDERS], *view.queue[:1])]

    async def look() -> Scene:
        scene = Scene(namespace=space.name, now=_now(), directory=Directory(()), runs={})
        return await _read_around(space, scene, [], members, lambda scene: [scene.directory.view(name)])

    return await _confirmed(await look(), look)


async def gather_for_repeat(space: Namespace, run: Run) -> tuple[list[Run], Scene]:
    """The runs that a repeat of this one could meet, and the groups that it would join."""
    with seldom_collected():
        stored = await if_allowed(stored_runs(space)) or []
        recent = [each.parsed for each in stored if run.rerun or each.created >= run.created or not each.is_final]
    homes = {space.name, *homes_of(run), *(ask.claim.namespace or space.name for ask in repeats.asks_of(run))}
    directory = _directory({home: await if_allowed(space.beside(home).groups()) for home in homes})
    return recent, Scene(namespace=space.name, now=_now(), directory=directory, runs={})


def runs_involved(facts: Facts) -> list[Key]:
    """Those that an explanation needs, as far as the runs that have been read show. The most needed come first."""
    own = facts.standings
    rivals = [each.rival for each in own if each.rival]
    holders = [holder for each in own for holder in each.holders[:MAX_HOLDERS]]
    holders += (holder for each in own for holder in chain.holders_reached(each, facts))
    waiters = [waiter for each in own for waiter in line.waiters_to_read(each)]
    return list(dict.fromkeys([*rivals, *map(run_of, holders), *map(run_of, waiters)]))


async def _read_around(
    space: Namespace,
    scene: _Scene,
    bodies: Iterable[Body],
    involved: Callable[[_Scene], list[Key]],
    views: Callable[[_Scene], Collection[GroupView]],
) -> _Scene:
    groups: dict[str, list[GroupObject] | None] = {}
    runs: dict[Key, Run] = {}
    stamps: dict[Key, Stamps] = {}
    asked: set[Key] = set()
    while True:
        for body in bodies:
            run = Run.read(body)
            runs[run.key], stamps[run.key] = run, Stamps.read(body)
        homes = {home for each in runs.values() for home in homes_of(each)} if runs else {space.name}
        for home in homes - groups.keys():
            groups[home] = await if_allowed(space.beside(home).groups())
        scene = replace(scene, directory=_directory(groups), runs=runs)
        wanted = [key for key in involved(scene) if key not in asked and key not in runs][: _MAX_RUNS - len(asked)]
        if not wanted:
            break
        asked.update(wanted)
        reads = (if_allowed(space.beside(key.namespace).get_run(key.name)) for key in wanted)
        bodies = list(filter(None, await asyncio.gather(*reads)))
    listed = await asyncio.gather(*(if_allowed(_pods(space.beside(run.namespace), run)) for run in runs.values()))
    scene = replace(
        scene, now=_now(), pods={key: pods for key, pods in zip(runs, listed, strict=True) if pods is not None}
    )
    return replace(scene, unanswered=find_unanswered(scene, views(scene), stamps))


async def _confirmed(first: _Scene, look_again: Callable[[], Awaitable[_Scene]]) -> _Scene:
    """Keeps only what stays unanswered through every look. That needs no clock to agree with the cluster's."""
    scene = first
    for _ in range(_LOOKS):
        if not scene.unanswered:
            break
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        suspected, scene = {each.what for each in scene.unanswered}, await look_again()
        kept = (each._replace(since=each.since or first.now) for each in scene.unanswered if each.what in suspected)
        scene = replace(scene, unanswered=list(kept))
    return scene


async def _pods(space: Namespace, run: Run) -> list[Pod]:
    if run.status.for_job:
        return await space.pods_of_job(run.status.for_job)
    return await space.pods_of_run(run) if any(job.job_name for job in run.status.jobs.values()) else []


def _groups_awaited(facts: Facts) -> set[GroupView]:
    members = (own for run in facts.runs.values() for own in facts.members_of(run).values())
    return {each.view for own in members for each in own if is_waiting(each.member)}


def _directory(groups: dict[str, list[GroupObject] | None]) -> Directory:
    visible = {home: objects for home, objects in groups.items() if objects is not None}
    return Directory((each for objects in visible.values() for each in objects), visible)


def _now() -> datetime:
    return datetime.now(UTC)
