"""Finds the lock by hand that a user means, and ends it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.ledger import Kind
from onelane.api.objects import GroupName, Key, Run, groups_of
from onelane.api.stand_in import signal
from onelane.client import hints
from onelane.client.errors import InvalidRequest
from onelane.client.find import look_up_run
from onelane.client.find_groups import Group
from onelane.client.group_members import why_command
from onelane.client.references import RunOrJob, find_subject
from onelane.client.spellings import reference_to
from onelane.client.waiting import name_members
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace
from onelane.runs.lock import is_by_hand


class Found(NamedTuple):
    lock: Run
    # Whoever names only the group may mean someone else's lock.
    by_group: bool


async def find_lock(space: Namespace, reference: str, group_namespace: str | None) -> Found:
    """By its name, or else by the group that it holds."""
    body = await look_up_run(space, reference) if group_namespace is None else None
    named = Run.read(body) if body else None
    if named and is_by_hand(named) and not named.status.final:
        return Found(named, by_group=False)

    name, unfinished = GroupName(group_namespace or space.name, reference), await space.unfinished_runs()
    if lock := _lock_on(name, unfinished):
        return Found(lock, by_group=True)
    if group_namespace is not None:
        raise InvalidRequest(_no_lock_on(await _group_abroad(space, name), space.name))

    subject = RunOrJob(body, None) if body else await find_subject(space, reference)
    if isinstance(subject, RunOrJob):
        if is_by_hand(run := Run.read(subject.body)):
            return Found(run, by_group=False)
        raise InvalidRequest(_not_by_hand(run, subject.job))
    if lock := _lock_on(subject.name, unfinished):
        return Found(lock, by_group=True)
    raise InvalidRequest(_no_lock_on(subject, space.name))


async def unlock(space: Namespace, lock: Run) -> None:
    await space.annotate_run(lock, {names.RELEASED_ANNOTATION: signal(lock.uid, 0)})


def _lock_on(group: GroupName, runs: Iterable[Run]) -> Run | None:
    locks = [run for run in runs if is_by_hand(run) and _holds(run, group.key)]
    if len(locks) > 1:
        choice = ", ".join(lock.name for lock in locks)
        raise InvalidRequest(f"several locks by hand hold the group {quoted(group.title)}; name one of {choice}")
    return next(iter(locks), None)


def _holds(lock: Run, group: Key) -> bool:
    is_named = any(each.key == group for each in groups_of(lock.namespace, lock.status))
    return is_named and bool(lock.client.accepted) and not lock.client.released


def _not_by_hand(run: Run, job: str | None) -> str:
    what = {
        Kind.LOCK: "guards a command or code",
        Kind.JOB: "stands for a Job",
        Kind.RUN: "is a run of jobs",
    }
    refusal = f"{run.name} {what[run.kind]}, and unlock ends only a lock by hand"
    if run.status.final:
        return f"{refusal}; it has already ended"
    cancel = hints.onelane("cancel", reference_to(run.name, job), namespace=run.namespace)
    return f"{refusal}; to stop it, which interrupts its work even in a protected group: {cancel}"


async def _group_abroad(space: Namespace, name: GroupName) -> Group:
    with suppress(Refused):
        return Group.among(await space.beside(name.namespace).groups(), name)
    return Group(name, [])


def _no_lock_on(group: Group, namespace: str) -> str:
    if holders := group.status.holders:
        return (
            f"{group} is held by {name_members(holders)}, and unlock ends only a lock by hand of the namespace "
            f"{namespace}; to see what the holder is doing: {why_command(group)}"
        )
    title = quoted(group.name.title)
    return f"the namespace {namespace} has no lock named {title}, and no lock by hand on a group of that name"
