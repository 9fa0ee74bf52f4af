"""Finds the lock by hand that a user means, and ends it."""

from contextlib import suppress
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.ledger import Kind
from onelane.api.objects import GroupName, Key, Run, groups_of
from onelane.api.stand_in import signal
from onelane.client.errors import InvalidRequest
from onelane.client.find import find_run
from onelane.client.waiting import name_members, showing_members
from onelane.errors import CommandError
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace
from onelane.runs.lock import is_by_hand


class Found(NamedTuple):
    lock: Run
    # Whoever names only the group may mean someone else's lock.
    by_group: bool


async def find_lock(space: Namespace, reference: str, group_namespace: str | None) -> Found:
    """By its name, or else by the group that it holds."""
    named = None
    if group_namespace is None:
        with suppress(CommandError):
            named = Run.read(await find_run(space, reference))
    if named and is_by_hand(named) and not named.status.final:
        return Found(named, by_group=False)

    group = GroupName(group_namespace or space.name, reference)
    locks = [run for run in await space.unfinished_runs() if is_by_hand(run) and _holds(run, group.key)]
    if len(locks) > 1:
        choice = ", ".join(lock.name for lock in locks)
        raise InvalidRequest(f"several locks by hand hold the group {quoted(reference)}; name one of {choice}")
    if locks:
        return Found(locks[0], by_group=True)
    if named and is_by_hand(named):
        return Found(named, by_group=False)
    raise InvalidRequest(_not_by_hand(named) if named else await _no_lock_on(space, group))


async def unlock(space: Namespace, lock: Run) -> None:
    await space.annotate_run(lock, {names.RELEASED_ANNOTATION: signal(lock.uid, 0)})


def _holds(lock: Run, group: Key) -> bool:
    is_named = any(each.key == group for each in groups_of(lock.namespace, lock.status))
    return is_named and bool(lock.client.accepted) and not lock.client.released


def _not_by_hand(run: Run) -> str:
    what = {
        Kind.LOCK: "guards a command or code",
        Kind.JOB: "stands for a Job",
        Kind.RUN: "is a run of jobs",
    }
    return f"{run.name} {what[run.kind]}, and unlock ends only a lock by hand; onelane cancel stops it"


async def _no_lock_on(space: Namespace, name: GroupName) -> str:
    group, title = None, name.title
    with suppress(Refused):
        group = showing_members(await space.beside(name.namespace).groups(), name)
    if group and group.status.holders:
        return (
            f"the group {quoted(title)} is held by {name_members(group.status.holders)}, and unlock ends only a lock "
            f"by hand of the namespace {space.name}; onelane cancel stops any other holder"
        )
    return f"the namespace {space.name} has no lock named {quoted(title)}, and no lock by hand on a group of that name"
