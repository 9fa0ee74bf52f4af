"""What each ConcurrencyGroup shows in its status, and when the operator removes one of its own."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from onelane.api.fields import quoted
from onelane.api.group import GroupStatus, MemberRef
from onelane.api.ledger import Entry, Ledger
from onelane.api.objects import GroupObject
from onelane.api.status import set_conditions
from onelane.groups.policy import effective_object, effective_policy, pausing_objects, promotions_of

IDLE_LIFETIME = timedelta(minutes=10)
_STAR_IS_LITERAL = " A * in group is an ordinary character; to cover many groups, use pattern instead."


def status_of(
    group: GroupObject, objects: Collection[GroupObject], ledger: Ledger | None, now: datetime
) -> GroupStatus:
    """`objects` are all that cover its group, itself too. `ledger` is None if the group's Lease cannot be read."""
    status = GroupStatus(group=group.title, observed_generation=group.generation, last_change=group.last_change)
    if group.pause_note and not group.last_change:
        status.outdated_change = group.pause_note.time
    effective = effective_object(objects) or group
    if _is_duplicate(group, effective, ledger):
        reason, what = "Duplicate", "pattern" if group.is_pattern else "group"
        message = f"{effective.name} already sets the policy of the {what} {quoted(group.title)}; delete one."
    elif ledger is None:
        reason, message = "UnreadableLease", "The group's Lease is damaged or from a later release, so nobody starts."
    else:
        reason, message = _state_of_policy(group, effective, objects)
        status.paused = effective_policy(objects).paused and not (group.policy.paused or effective.unreadable)
        if effective.uid != group.uid:
            status.ruled_by, status.limit = effective.name, effective.policy.limit
        if not group.is_pattern:
            _show_members(status, objects, ledger, group.status.idle_since or now.replace(microsecond=0))
    ready = reason in ("InForce", "Paused")
    holds = {"Ready": ready, "Stalled": not ready}
    status.conditions = set_conditions(group.status.conditions, holds, reason, message, now)
    return status


def removal_time(group: GroupObject, status: GroupStatus) -> datetime | None:
    if group.edited or not group.automatic or group.policy.paused:
        return None
    if any(condition.reason == "Duplicate" for condition in status.conditions):
        return datetime.min.replace(tzinfo=UTC)
    return status.idle_since + IDLE_LIFETIME if status.idle_since else None


def _is_duplicate(group: GroupObject, effective: GroupObject, ledger: Ledger | None) -> bool:
    """The automatic object has a use beside a declaration for as long as it carries a pause or a promotion."""
    is_promoting = ledger is not None and any(entry.uid in group.promotions for entry in ledger.entries)
    is_needed = group.automatic and (group.policy.paused or is_promoting)
    return effective.uid != group.uid and effective.group == group.group and not is_needed


def _show_members(status: GroupStatus, objects: Collection[GroupObject], ledger: Ledger, idle_since: datetime) -> None:
    holders, waiters = ledger.holders, ledger.waiters
    status.holders, status.queue, status.waiting = _references(holders), _references(waiters), len(waiters)
    present = {entry.uid for entry in (*holders, *waiters)}
    status.promotions = [promotion for uid, promotion in promotions_of(objects).items() if uid in present]
    if holders:
        status.holder = holders[0].title + (f" +{len(holders) - 1}" if len(holders) > 1 else "")
    elif not waiters:
        status.idle_since = idle_since


def _state_of_policy(group: GroupObject, effective: GroupObject, objects: Collection[GroupObject]) -> tuple[str, str]:
    fault = effective.fault if effective.uid == group.uid else f"In {effective.name}, {effective.fault}"
    if effective.unreadable:
        return "InvalidSpec", f"{fault}, so nobody joins, starts or is canceled; mend it or upgrade Onelane."
    if group.fault:
        return "InvalidSpec", f"{fault}, so it is ignored; the rest of the policy is in force."
    hint = _STAR_IS_LITERAL if "*" in group.title and not (group.is_pattern or group.automatic) else ""
    if pausing := pausing_objects(objects):
        notes = (f"{each.last_change.told('Paused')}. " for each in pausing if each.last_change)
        return "Paused", f"{next(notes, '')}Nobody starts.{hint}"
    whose = "Its policy" if effective.uid == group.uid else f"The policy of {effective.name}"
    return "InForce", f"{whose} is in force.{hint}"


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
            weight=each.weight,
            priority=each.priority,
            promoted=bool(each.promoted),
            several=each.several,
        )
        for each in entries
    ]
