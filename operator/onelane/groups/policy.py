"""Which ConcurrencyGroup sets a group's policy, and what each of them shows in its status."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from onelane.api.group import GroupStatus, MemberRef, Policy
from onelane.api.ledger import Entry, Ledger
from onelane.api.objects import GroupObject
from onelane.api.status import set_conditions
from onelane.api.text import quoted

IDLE_LIFETIME = timedelta(minutes=10)
DEFAULT_POLICY = Policy()


def effective_object(objects: Iterable[GroupObject]) -> GroupObject | None:
    """The oldest declaration, else the automatic object. Within one second, the one already in force stays so."""

    def seniority(group: GroupObject) -> tuple[bool, datetime, bool, int]:
        in_force = any(c.type == "Ready" and c.status == "True" for c in group.status.conditions)
        return group.automatic, group.created, not in_force, group.version

    return min((group for group in objects if not group.fault), key=seniority, default=None)


def effective_policy(objects: Iterable[GroupObject]) -> Policy:
    return group.policy if (group := effective_object(objects)) else DEFAULT_POLICY


def status_of(group: GroupObject, effective: GroupObject | None, ledger: Ledger | None, now: datetime) -> GroupStatus:
    """The status of one ConcurrencyGroup. `ledger` is None if the group's Lease cannot be read."""
    status = GroupStatus(group=group.title, observed_generation=group.generation)
    if group.fault:
        reason, message = "InvalidSpec", f"{group.fault}."
    elif effective and effective.uid != group.uid:
        reason = "Duplicate"
        message = f"{effective.name} already sets the policy of the group {quoted(group.title)}; delete one."
    elif ledger is None:
        reason, message = "UnreadableLease", "The group's Lease is damaged or from a later release, so nobody starts."
    else:
        reason, message = (
            ("Paused", "Nobody starts.") if group.policy.paused else ("InForce", "Its policy is in force.")
        )
        holders, waiters = ledger.holders, ledger.waiters
        status.holders, status.queue = [_reference(e) for e in holders], [_reference(e) for e in waiters]
        status.waiting = len(waiters)
        if holders:
            status.holder = holders[0].title + (f" +{len(holders) - 1}" if len(holders) > 1 else "")
        elif not waiters:
            status.idle_since = group.status.idle_since or now.replace(microsecond=0)
    ready = reason in ("InForce", "Paused")
    status.conditions = set_conditions(
        group.status.conditions, {"Ready": ready, "Stalled": not ready}, reason, message, now
    )
    return status


def removal_time(group: GroupObject, effective: GroupObject | None, status: GroupStatus) -> datetime | None:
    """When the operator removes an object of its own."""
    if group.edited or not group.automatic:
        return None
    if effective and effective.uid != group.uid:
        return datetime.min.replace(tzinfo=UTC)
    return status.idle_since + IDLE_LIFETIME if status.idle_since else None


def _reference(entry: Entry) -> MemberRef:
    return MemberRef(run=entry.run, job=entry.job, since=datetime.fromtimestamp(entry.since, UTC))
