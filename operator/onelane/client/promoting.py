"""Moves a waiter to the front of a group's queue."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from datetime import UTC, datetime
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.group import MemberRef
from onelane.api.objects import Body, GroupName, Key, Run, groups_of
from onelane.api.on_call import Note, Promotion, promotion_annotation
from onelane.api.status import Progress
from onelane.client.errors import InvalidRequest
from onelane.client.find_groups import Group, find_group, members_named
from onelane.client.find_jobs import jobs_named
from onelane.client.group_edits import edit_group, needing_the_right, still_needed, unfinished_uids, write_home
from onelane.client.group_members import find_run_or_job
from onelane.client.states import is_waiting, state_of
from onelane.groups.policy import effective_policy, promotions_of
from onelane.kube.namespace import Namespace

# A script promotes a run right after it has submitted it.
_SECONDS_FOR_THE_OPERATOR = 10


class Waiter(NamedTuple):
    run: Key
    uid: str
    group: GroupName
    # What else the run waits for, as far as that can be seen.
    other_groups: Sequence[GroupName] = ()
    # The job that was named, if any. A promotion is for all jobs of the run.
    job: str | None = None


async def find_waiter(space: Namespace, reference: str, group: str | None, home: str | None) -> Waiter:
    body, job = await find_run_or_job(space, reference, "promote")
    run = await _once_seen(space.beside(body["metadata"]["namespace"]), body)
    chosen = choose_group(run, group, home, job)
    return Waiter(run.key, run.uid, chosen, [each for each in awaited_groups(run, job) if each != chosen], job)


async def find_waiting_guest(space: Namespace, reference: str, group_name: str, guest: str) -> Waiter:
    """From the group's status, for someone who has no rights where the guest lives."""
    group = find_group(await space.groups(), space.name, group_name)
    for member in members_named(group.status.queue, reference, guest, space.name):
        if member.uid:
            return Waiter(Key(guest, member.run), member.uid, group.name)
        raise InvalidRequest(f"{reference} is no guest, as it lives in the group's own namespace; drop --from")
    raise InvalidRequest(f"{reference} of {guest} does not wait for {group} of the namespace {space.name}")


async def promote_waiter(space: Namespace, waiter: Waiter, note: Note, *, through_pause: bool) -> Group:
    """Returns the group as it was before."""
    home = space.beside(waiter.group.namespace)

    async def write(group: Group) -> Group:
        stored = promotions_of(group.objects)
        needed = still_needed(stored, group, unfinished)
        promotion = Promotion(
            user=note.user,
            reason=note.reason,
            run=waiter.run.name,
            order=max((each.order for each in needed.values()), default=0) + 1,
            time=datetime.now(UTC),
            # Otherwise it would pass a later pause that is made by an edit of the object.
            through_pause=through_pause and effective_policy(group.objects).paused,
        )
        pruned = {promotion_annotation(uid): None for uid in stored if uid not in needed}
        await write_home(home, group, {**pruned, promotion_annotation(waiter.uid): promotion.encode()})
        return group

    with needing_the_right(f"promote a run in the group {quoted(waiter.group.title)}", home.name):
        found = Group.among(await home.groups(), waiter.group)
        unfinished = await unfinished_uids(home, found.objects)
        return await edit_group(home, found, write)


def awaited_groups(run: Run, job: str | None = None) -> list[GroupName]:
    """A job also waits for what its whole run waits for."""
    members = [run.status, *jobs_named(run, job).values()] if job else run.status.members.values()
    waiting = (member for member in members if is_waiting(member) and not run.status.final)
    return list({group.key: group for member in waiting for group in groups_of(run.namespace, member)}.values())


def choose_group(run: Run, title: str | None, home: str | None, job: str | None = None) -> GroupName:
    if run.status.phase is None:
        raise InvalidRequest(f"the operator has not seen {run.name}; is it running, and does it watch {run.namespace}?")
    who = f"{run.name}/{job}" if job else run.name
    if not (awaited := awaited_groups(run, job)):
        members: list[Progress] = [*jobs_named(run, job).values()] if job and not run.status.final else [run.status]
        cause = "has already ended" if all(each.final for each in members) else "waits for no group"
        states = ", ".join(sorted(set(map(state_of, members))))
        raise InvalidRequest(f"only a waiter can be promoted, and {who} {cause}: {states}")
    meant = [
        each
        for each in awaited
        if (title is None or each.key.name == names.group_key(title)) and home in (None, each.namespace)
    ]
    if len(meant) == 1:
        return meant[0]
    listed = ", ".join(
        quoted(each.title) + ("" if each.namespace == run.namespace else f" of {each.namespace}") for each in awaited
    )
    if not meant:
        raise InvalidRequest(f"{'--group' if title else '--group-namespace'}: {who} waits only for {listed}")
    raise InvalidRequest(f"{who} waits for {listed}; name one with {'--group-namespace' if title else '--group'}")


def older_waiters(queue: Sequence[MemberRef], waiter: Waiter) -> list[Key]:
    """The runs that began to wait before it did. Within one second, the queue's order tells.

    A promotion or a priority hides that order, and then it is safer to name a run too many.
    """
    places = []
    for index, member in enumerate(queue):
        run = Key(member.namespace or waiter.group.namespace, member.run)
        is_moved_up = run == waiter.run and (member.promoted or any(each.priority < member.priority for each in queue))
        places.append((run, (member.since, len(queue) if is_moved_up else index)))
    own = min((place for run, place in places if run == waiter.run), default=None)
    return list(dict.fromkeys(run for run, place in places if own is None or place < own))


async def _once_seen(space: Namespace, body: Body) -> Run:
    run = Run.read(body)
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_FOR_THE_OPERATOR), aclosing(space.follow_run(body)) as states:
            async for state in states:
                if (run := Run.read(state)).status.phase:
                    break
    return run
