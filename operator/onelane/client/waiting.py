"""Tells the user of a lock that waits whom it waits for."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from onelane.api.fields import quoted
from onelane.api.group import MemberRef, Policy
from onelane.api.ledger import places
from onelane.api.objects import GroupName, GroupObject, Key, Run, groups_of
from onelane.api.status import Ask
from onelane.client import hints
from onelane.groups.policy import effective_object, effective_policy
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace

# The pauses between looks, in seconds. A lock on a free group is granted before the first, and so says nothing.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 16
# By the look after this pause, an operator that is running has answered, and the group's status is written.
_SETTLED = 2
_NAMED = 3


async def report(space: Namespace, current: Callable[[], Run], note: Callable[[str], None]) -> None:
    """Runs until it is canceled. It only informs: the grant itself comes by a watch."""
    pause, said = _FIRST_PAUSE, None
    while True:
        await asyncio.sleep(pause)
        run, objects = current(), list[GroupObject]()
        homes = {each.namespace for each in groups_of(run.namespace, run.status) if not run.status.granted_at}
        for home in homes:
            # A guest may have no rights where the group lives.
            with suppress(ApiError):
                objects += await space.beside(home).groups()
        line = describe(run, objects, is_settled=pause >= _SETTLED)
        if line and line != said:
            why = hints.onelane("why", run.name, namespace=run.namespace)
            note(line if said or not run.status.phase else f"{line} For more, run: {why}")
            said = line
        pause = min(2 * pause, _LONGEST_PAUSE)


def showing_members(objects: Iterable[GroupObject], group: GroupName) -> GroupObject | None:
    """The one whose status lists the group's holders and queue, which a pattern's never does."""
    return effective_object(each for each in objects if each.covers(group) and not each.is_pattern)


def describe(run: Run, objects: Collection[GroupObject], *, is_settled: bool) -> str | None:
    if run.status.phase is None:
        return f"{run.name} is waiting, but {no_operator(run.namespace)}" if is_settled else None
    if run.status.granted_at or run.status.final:
        return None
    obstacles = (_obstacle(run, ask, objects) for ask in run.status.asks)
    is_paused = any(_policy(each, objects).paused for each in groups_of(run.namespace, run.status))
    if not is_paused and (obstacle := next(filter(None, obstacles), None)):
        return obstacle
    return f"{run.name}: {run.status.message}" if is_settled else None


def _obstacle(run: Run, ask: Ask, objects: Collection[GroupObject]) -> str | None:
    name = GroupName.of(run.namespace, ask)
    group, limit = showing_members(objects, name), _policy(name, objects).limit
    if not (group and group.status.holders) or any(_is(run, group, each) for each in group.status.holders):
        return None
    holders, queue = group.status.holders, group.status.queue
    ahead = next((place for place, each in enumerate(queue) if _is(run, group, each)), len(queue))
    weights = [ask.claim.weight, *(each.weight for each in (*holders, *queue[:ahead]))]
    if sum(places(weight, limit) for weight in weights) <= limit:
        return None
    line = f"{run.name} waits for the group {quoted(ask.group)}, which is held by {name_members(holders)}"
    return line + (f", with {ahead} more ahead in the queue." if ahead else ".")


def _policy(group: GroupName, objects: Iterable[GroupObject]) -> Policy:
    return effective_policy([each for each in objects if each.covers(group)])


def name_members(members: list[MemberRef]) -> str:
    def title(member: MemberRef) -> str:
        details = ", ".join(filter(None, [member.namespace and f"namespace {member.namespace}", member.about]))
        return "/".join(filter(None, [member.run, member.job])) + (f" ({details})" if details else "")

    more = f" and {len(members) - _NAMED} more" if len(members) > _NAMED else ""
    return ", ".join(map(title, members[:_NAMED])) + more


def no_operator(namespace: str) -> str:
    return f"no operator has answered; is Onelane running, and does it watch the namespace {namespace}?"


def _is(run: Run, group: GroupObject, member: MemberRef) -> bool:
    return Key(member.namespace or group.namespace, member.run) == run.key
