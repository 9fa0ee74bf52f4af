"""Tells the user of a lock that waits whom it waits for."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from onelane.api.fields import quoted
from onelane.api.group import MemberRef
from onelane.api.objects import GroupObject, Key, Run, group_of
from onelane.groups.policy import effective_object
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace

# The pauses between looks, in seconds. A lock on a free group is granted before the first, and so says nothing.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 16
# By the look after this pause, an operator that is running has answered, and the group's status is written.
_SETTLED = 2
_NAMED = 3


async def report(space: Namespace, current: Callable[[], Run], note: Callable[[str], None], flags: str) -> None:
    """Runs until it is canceled. It only informs: the grant itself comes by a watch."""
    pause, said = _FIRST_PAUSE, None
    while True:
        await asyncio.sleep(pause)
        run, group = current(), None
        if run.status.group and not run.status.granted_at:
            # A guest may have no rights where the group lives.
            with suppress(ApiError):
                group = await find_group(space, group_of(run.namespace, run.status))
        line = describe(run, group, is_settled=pause >= _SETTLED)
        if line and line != said:
            note(line if said or not run.status.phase else f"{line} For more, run: onelane why {run.name}{flags}")
            said = line
        pause = min(2 * pause, _LONGEST_PAUSE)


async def find_group(space: Namespace, key: Key) -> GroupObject | None:
    return effective_object(each for each in await space.beside(key.namespace).groups() if each.group == key)


def describe(run: Run, group: GroupObject | None, *, is_settled: bool) -> str | None:
    if run.status.phase is None:
        return f"{run.name} is waiting, but {no_operator(run.namespace)}" if is_settled else None
    if run.status.granted_at or run.status.final:
        return None
    holders = group.status.holders if group and not group.policy.paused else []
    if not (group and holders) or any(_is(run, group, each) for each in holders):
        return f"{run.name}: {run.status.message}" if is_settled else None
    queue = group.status.queue
    ahead = next((place for place, each in enumerate(queue) if _is(run, group, each)), len(queue))
    line = f"{run.name} waits for the group {quoted(run.status.group)}, which is held by {name_members(holders)}"
    return line + (f", with {ahead} more ahead in the queue." if ahead else ".")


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
