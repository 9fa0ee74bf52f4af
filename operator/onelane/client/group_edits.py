"""Writes to ConcurrencyGroups, which the operator keeps writing to as well."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import tenacity

from onelane.api.objects import GroupObject
from onelane.api.on_call import Promotions
from onelane.client.errors import ClusterError
from onelane.client.find_groups import Group
from onelane.kube.errors import Conflict, NotFound, Refused
from onelane.kube.namespace import Annotations, Namespace

_ATTEMPTS = 12
_Result = TypeVar("_Result")


async def edit_group(space: Namespace, group: Group, edit: Callable[[Group], Awaitable[_Result]]) -> _Result:
    """Calls `edit` with the group as it is now, and again whenever another write gets in between."""
    # To list every group each time could take longer than a busy group stays unchanged.
    known = sorted({group.name.key.name, *(each.name for each in group.objects)})

    async def attempt() -> _Result:
        return await edit(Group.among(await space.groups_named(known), group.name, is_pattern=group.is_pattern))

    retrying = tenacity.AsyncRetrying(
        # The operator removes an automatic object that has been idle.
        retry=tenacity.retry_if_exception_type((Conflict, NotFound)),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=tenacity.wait_random_exponential(multiplier=0.02, max=0.5),
        reraise=True,
    )
    return await retrying(attempt)


async def write_home(space: Namespace, group: Group, annotations: Annotations, *, paused: bool | None = None) -> None:
    if group.home:
        await space.change_group(group.home, annotations, paused=paused)
    else:
        await space.create_group(group.name, annotations, paused=bool(paused))


@contextmanager
def needing_the_right(deed: str, namespace: str) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        if error.status != 403 or error.is_over_quota or error.is_namespace_terminating:
            raise
        raise ClusterError(
            f"to {deed} takes the right to edit ConcurrencyGroups in the namespace {namespace}, "
            f"which the role onelane-edit gives and onelane-submitter does not: {error}"
        ) from None


async def unfinished_uids(space: Namespace, objects: Iterable[GroupObject]) -> set[str]:
    """What `still_needed` takes. Without promotions nothing needs to be read."""
    with suppress(Refused):
        if any(each.promotions for each in objects):
            return {run.uid for run in await space.unfinished_runs()}
    return set()


def still_needed(promotions: Promotions, group: Group, unfinished: Collection[str]) -> Promotions:
    """A run may be missing from the status for a moment, or between two of its jobs. A guest is known only from it."""
    guests = {member.uid for member in (*group.status.holders, *group.status.queue)}
    listed = {member.run for member in (*group.status.holders, *group.status.queue) if not member.uid}
    return {uid: each for uid, each in promotions.items() if uid in unfinished or uid in guests or each.run in listed}
