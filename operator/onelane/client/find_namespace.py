"""Tells a mistyped namespace from an empty one, which the API server lists alike."""

import difflib
from collections.abc import Iterable
from contextlib import suppress

from onelane.client.errors import InvalidRequest
from onelane.kube.errors import NotInstalled, Refused
from onelane.kube.kinds import GROUPS, NAMESPACES, RUNS
from onelane.kube.namespace import Namespace

# Stricter than for a namespace that is known to be missing, as this one may be meant.
_DOUBTFUL_LIKENESS = 0.8


async def check_namespace(space: Namespace) -> str | None:
    """Raises InvalidRequest if the user's rights show that the namespace does not exist.

    Where they cannot tell, returns a remark if the name is close to a known one. It only reads, but may list the whole
    cluster, so call it once a command has found nothing or was refused.
    """
    exists = listed = None
    with suppress(Refused):
        exists = await space.exists()
    if exists:
        return None
    with suppress(Refused):
        listed = await space.namespaces_in(NAMESPACES)
    known = await _namespaces_in_use(space) if listed is None else listed
    if exists is False or (listed is not None and space.name not in listed):
        guess = _guess(space.name, known - {space.name})
        raise InvalidRequest(f"there is no namespace {space.name}" + (f"; {guess}" if guess else ""))
    guess = None if space.name in known else _guess(space.name, known, _DOUBTFUL_LIKENESS)
    return guess and f"your rights do not show whether the namespace {space.name} exists; {guess}"


async def _namespaces_in_use(space: Namespace) -> set[str]:
    known = {space.default_name}
    for kind in (GROUPS, RUNS):
        with suppress(Refused, NotInstalled):
            known |= await space.namespaces_in(kind)
    return known


def _guess(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    nearest = difflib.get_close_matches(name, sorted(known), n=1, cutoff=likeness)
    return f"did you mean {nearest[0]}?" if nearest else None
