"""Which ConcurrencyGroup sets a group's policy. Each function takes all the objects that cover one group."""

from collections.abc import Collection, Iterable
from datetime import datetime

from onelane.api.group import MAX_MEMBERS, Policy
from onelane.api.objects import GroupObject, Key
from onelane.api.on_call import Promotions
from onelane.api.spec import QueueMode

# The reason in the condition of a declaration that is not in force.
DUPLICATE = "Duplicate"
DEFAULT_POLICY = Policy()
# A default in place of a value that cannot be read could allow what that value forbids, so the group stands still.
UNREADABLE_POLICY = Policy.model_validate({"paused": True, "protected": True, "maxQueuedDuration": 0})


def effective_object(objects: Iterable[GroupObject]) -> GroupObject | None:
    """The oldest declaration by name, else the longest pattern, else the automatic object."""

    def seniority(group: GroupObject) -> tuple[bool, bool, int, datetime, Key, bool, int]:
        # Within one second, the one of two duplicates that is already in force stays so.
        in_force = any(condition.reason != DUPLICATE for condition in group.status.conditions)
        length = len(group.title) if group.is_pattern else 0
        return group.automatic, group.is_pattern, -length, group.created, group.group, not in_force, group.version

    return min(objects, key=seniority, default=None)


def effective_policy(objects: Collection[GroupObject]) -> Policy:
    # Each decision asks many times, and nearly always for a group with one object or none.
    group = effective_object(objects) if len(objects) > 1 else next(iter(objects), None)
    if group is None or group.unreadable:
        return UNREADABLE_POLICY if group else DEFAULT_POLICY
    if len(objects) > 1 and not group.policy.paused and pausing_objects(objects):
        return group.policy.model_copy(update={"paused": True})
    return group.policy


def pausing_objects(objects: Collection[GroupObject]) -> list[GroupObject]:
    """The automatic object can pause a group whose policy another object sets."""
    effective = effective_object(objects)
    return [each for each in objects if each.policy.paused and (each.automatic or each is effective)]


def promotions_of(objects: Iterable[GroupObject]) -> Promotions:
    found = (item for each in objects if not each.is_pattern for item in each.promotions.items())
    return dict(sorted(found, key=lambda item: item[1].order))


def queue_mode(policy: Policy, asked: QueueMode) -> QueueMode:
    """Teams that share a group do different work, so none of it is stale for being older."""
    return policy.queue or (QueueMode.MAX if policy.allowed_namespaces and asked is QueueMode.SINGLE else asked)


def queue_capacity(policy: Policy) -> int:
    return min(policy.max_pending, MAX_MEMBERS - policy.limit)
