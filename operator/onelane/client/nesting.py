"""Keeps a lock from waiting for one that it runs under, which would never end."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from onelane.api.fields import quoted
from onelane.api.objects import GroupName, Key, Run, groups_of
from onelane.client.errors import InvalidRequest
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace

RUN_VARIABLE = "ONELANE_RUN"
# Every lock that the process runs under, as NAMESPACE/NAME/UID, with spaces between.
_LOCKS_VARIABLE = "ONELANE_LOCKS"


def environment_under(lock: Run) -> dict[str, str]:
    marks = [*os.environ.get(_LOCKS_VARIABLE, "").split(), _mark(lock)]
    return {**os.environ, RUN_VARIABLE: lock.name, _LOCKS_VARIABLE: " ".join(marks)}


async def refuse_nesting(space: Namespace, groups: Collection[Key], around: Iterable[Run] = ()) -> None:
    """The cluster is asked, since a variable outlives its lock, and the lock may be in another cluster."""
    for mark in [*os.environ.get(_LOCKS_VARIABLE, "").split(), *map(_mark, around)]:
        namespace, name, *_ = *mark.split("/"), ""
        with suppress(Refused):
            body = await space.beside(namespace).get_run(name) if namespace and name else None
            if body and _mark(outer := Run.read(body)) == mark and (shared := _held_among(outer, groups)):
                raise InvalidRequest(
                    f"this already runs under the lock {outer.name} on the group {quoted(shared.title)}, "
                    "and would wait for itself; drop one of the two locks"
                )


def _mark(lock: Run) -> str:
    return f"{lock.namespace}/{lock.name}/{lock.uid}"


def _held_among(lock: Run, groups: Collection[Key]) -> GroupName | None:
    if lock.status.final or lock.client.released:
        return None
    return next((each for each in groups_of(lock.namespace, lock.status) if each.key in groups), None)
