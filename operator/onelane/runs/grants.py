"""Copies what the groups have decided for a waiting member into the working copy of its status."""

from onelane.api.status import RunStatus
from onelane.groups import turns
from onelane.groups.membership import has_new_grant
from onelane.runs import lifecycle
from onelane.runs.lifecycle import State, state_of
from onelane.runs.snapshot import Snapshot


def take_turn(snapshot: Snapshot, status: RunStatus, key: str | None = None, *, may_start: bool = True) -> None:
    """The grant and the end of a ticket are writes to one object, so a member never starts on places it gave back."""
    member, memberships = status.jobs[key] if key else status, snapshot.memberships(status, key)
    if state_of(member) is not State.WAITING:
        return
    promoted = (each for each in memberships if each.verdict and each.verdict.promoted)
    promotions = [status.promotion, *(snapshot.promotions(each.group).get(snapshot.run.uid) for each in promoted)]
    status.promotion = max(filter(None, promotions), key=lambda each: each.time, default=None)
    footings = [each.footing for each in memberships]
    if turns.must_give_back(footings):
        lifecycle.give_back(member, turns.next_ticket(footings))
    elif may_start and has_new_grant(memberships):
        lifecycle.grant(member, snapshot.now)
