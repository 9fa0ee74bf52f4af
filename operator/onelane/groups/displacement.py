"""Whom a newcomer replaces or cancels under `queue: single`, unless one of them is newer than it is."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from onelane.api.ledger import Entry, MemberId, State, places_taken
from onelane.groups.line import seniority


class Contest(NamedTuple):
    # If this is set, the newcomer is the one to go.
    newer: Entry | None = None
    canceled: Sequence[Entry] = ()
    superseded: Sequence[Entry] = ()


def contest(
    entry: Entry, others: Sequence[Entry], limit: int, *, cancels: bool, next_up: Collection[MemberId]
) -> Contest:
    """`others` are the holders and the waiters. Those that are `next_up` wait only for their other groups' grants."""
    own = entry.places(limit)
    lacking = places_taken((each for each in others if each.state is State.HOLDING), limit) + own - limit
    # Whatever the policy, nobody displaces a member of another namespace, or is displaced by one.
    others = [each for each in others if each.namespace == entry.namespace and each.state is not State.STOPPING]
    # A newer member that is still joining may yet be refused elsewhere. If it is not, it has its own contest.
    others = [each for each in others if not (each.joining and is_newer(each, entry))]
    canceled: list[Entry] = []
    for holder in (each for each in others if cancels and each.occupies and not (each.work and each.work.firm)):
        if places_taken(canceled, limit) < min(lacking, own):
            canceled.append(holder)
    waiters = (each for each in others if not each.occupies and not each.promoted)
    superseded = [each for each in waiters if cancels or each.member not in next_up]
    newer = [each for each in canceled + superseded if is_newer(each, entry)]
    newer += (each for each in others if _is_same_job(each, entry) and each.born > entry.born)
    return Contest(max(newer, key=lambda each: each.born)) if newer else Contest(None, canceled, superseded)


def is_newer(one: Entry, other: Entry) -> bool:
    """Every group must order two members alike, or two that share two groups could each supersede the other."""
    if _is_same_job(one, other) and one.born != other.born:
        return one.born > other.born
    return seniority(one) > seniority(other)


def _is_same_job(one: Entry, other: Entry) -> bool:
    return one.lineage is not None and one.lineage == other.lineage
