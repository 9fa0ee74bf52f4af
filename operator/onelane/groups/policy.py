"""Which ConcurrencyGroup sets a group's policy, and what each of them shows in its status."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from onelane.api.fields import quoted
from onelane.api.group import MAX_MEMBERS, GroupStatus, MemberRef, Policy
from onelane.api.ledger import Entry, Ledger
from onelane.api.objects import GroupObject
from onelane.api.spec import QueueMode
from onelane.api.status import set_conditions

IDLE_LIFETIME = timedelta(minutes=10)
DEFAULT_POLICY = Policy()
# A default in place of a value that cannot be read could allow what that value forbids, so the group stands still.
UNREADABLE_POLICY = Policy.model_validate({"paused": True, "protected": True, "maxQueuedDuration": 0})


def effective_object(objects: Iterable[GroupObject]) -> GroupObject | None:
    """The oldest declaration, else the automatic object. Within one second, the one already in force stays so."""

    def seniority(group: GroupObject) -> tuple[bool, datetime, bool, int]:
        in_force = any(condition.reason != "Duplicate" for condition in group.status.conditions)
        return group.automatic, group.created, not in_force, group.version

    return min(objects, key=seniority, default=None)


def effective_policy(objects: Iterable[GroupObject]) -> Policy:
    group = effective_object(objects)
    return DEFAULT_POLICY if group is None else UNREADABLE_POLICY if group.unreadable else group.policy


def queue_mode(policy: Policy, asked: QueueMode) -> QueueMode:
    """Teams that share a group do different work, so none of it is stale for being older."""
    return policy.queue or (QueueMode.MAX if policy.allowed_namespaces and asked is QueueMode.SINGLE else asked)


def queue_capacity(policy: Policy) -> int:
    return min(policy.max_pending, MAX_MEMBERS - policy.limit)


def status_of(group: GroupObject, effective: GroupObject | None, ledger: Ledger | None, now: datetime) -> GroupStatus:
    """The status of one ConcurrencyGroup. `ledger` is None if the group's Lease cannot be read."""
    status = GroupStatus(group=group.title, observed_generation=group.generation)
    if effective and effective.uid != group.uid:
        reason = "Duplicate"
        message = f"{effective.name} already sets the policy of the group {quoted(group.title)}; delete one."
    elif ledger is None:
        reason, message = "UnreadableLease", "The group's Lease is damaged or from a later release, so nobody starts."
    else:
        reason, message = _state_of_policy(group)
        holders, waiters = ledger.holders, ledger.waiters
        status.holders, status.queue, status.waiting = _references(holders), _references(waiters), len(waiters)
        if holders:
            status.holder = holders[0].title + (f" +{len(holders) - 1}" if len(holders) > 1 else "")
        elif not waiters:
            status.idle_since = group.status.idle_since or now.replace(microsecond=0)
    ready = reason in ("InForce", "Paused")
    holds = {"Ready": ready, "Stalled": not ready}
    status.conditions = set_conditions(group.status.conditions, holds, reason, message, now)
    return status


def _state_of_policy(group: GroupObject) -> tuple[str, str]:
    if group.unreadable:
        return "InvalidSpec", f"{group.fault}, so nobody joins, starts or is canceled; mend it or upgrade Onelane."
    if group.fault:
        return "InvalidSpec", f"{group.fault}, so it is ignored; the rest of the policy is in force."
    return ("Paused", "Nobody starts.") if group.policy.paused else ("InForce", "Its policy is in force.")


def removal_time(group: GroupObject, effective: GroupObject | None, status: GroupStatus) -> datetime | None:
    """When the operator removes an object of its own."""
    if group.edited or not group.automatic:
        return None
    if effective and effective.uid != group.uid:
        return datetime.min.replace(tzinfo=UTC)
    return status.idle_since + IDLE_LIFETIME if status.idle_since else None


def _references(entries: list[Entry]) -> list[MemberRef]:
    return [
        MemberRef(
            run=each.run,
            job=each.job,
            since=datetime.fromtimestamp(each.since, UTC),
            namespace=each.namespace,
            uid=each.uid if each.namespace else None,
            kind=each.kind,
            about=each.work.about if each.work else None,
        )
        for each in entries
    ]
