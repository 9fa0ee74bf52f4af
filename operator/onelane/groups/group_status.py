"""What each ConcurrencyGroup shows in its status, and when the operator removes one of its own."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta

from onelane.api.fields import brief, format_duration, quoted
from onelane.api.group import GroupStatus, MemberRef, Policy
from onelane.api.ledger import Entry, Ledger
from onelane.api.objects import GroupObject
from onelane.api.status import set_conditions
from onelane.groups.policy import (
    DEFAULT_POLICY,
    DUPLICATE,
    effective_object,
    effective_policy,
    pausing_objects,
    promotions_of,
)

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
    in_force, is_duplicate = effective_policy(objects), _is_duplicate(group, effective, ledger)
    _show_policy(status, group, effective, in_force, is_duplicate=is_duplicate)
    if is_duplicate:
        reason, message = DUPLICATE, _describe_duplicate(group, effective, in_force)
    elif ledger is None:
        reason, message = "UnreadableLease", "The group's Lease is damaged or from a later release, so nobody starts."
    else:
        reason, message = _state_of_policy(group, effective, objects)
        if not group.is_pattern:
            _show_members(status, objects, ledger, group.status.idle_since or now.replace(microsecond=0))
    ready = reason in ("InForce", "Paused")
    holds = {"Ready": ready, "Stalled": not ready}
    status.conditions = set_conditions(group.status.conditions, holds, reason, message, now)
    return status


def removal_time(group: GroupObject, status: GroupStatus) -> datetime | None:
    if group.edited or not group.automatic or group.policy.paused:
        return None
    if any(condition.reason == DUPLICATE for condition in status.conditions):
        return datetime.min.replace(tzinfo=UTC)
    return status.idle_since + IDLE_LIFETIME if status.idle_since else None


def _is_duplicate(group: GroupObject, effective: GroupObject, ledger: Ledger | None) -> bool:
    """The automatic object has a use beside a declaration for as long as it carries a pause or a promotion."""
    is_promoting = ledger is not None and any(entry.uid in group.promotions for entry in ledger.entries)
    is_needed = group.automatic and (group.policy.paused or is_promoting)
    return effective.uid != group.uid and effective.group == group.group and not is_needed


def _show_policy(
    status: GroupStatus, group: GroupObject, effective: GroupObject, in_force: Policy, *, is_duplicate: bool
) -> None:
    """The columns fall back on the spec, so nothing is stored where that is right."""
    if effective.uid != group.uid:
        status.ruled_by = effective.name
    if status.ruled_by or effective.unreadable:
        status.limit = in_force.limit
    # A duplicate stores even what agrees, so that an edit of its spec never shows as if it counted.
    if is_duplicate or in_force.paused != group.policy.paused:
        status.paused = in_force.paused
    if is_duplicate or in_force.protected != group.policy.protected:
        status.protected = in_force.protected


def _describe_duplicate(group: GroupObject, effective: GroupObject, in_force: Policy) -> str:
    what = "pattern" if group.is_pattern else "group"
    cause = f"{effective.name} already sets the policy of the {what} {quoted(group.title)}, so this one does not count."
    ignored = ", ".join(_settings(group.policy, in_force))
    loss = f" Without effect: {ignored}." if ignored else ""
    return brief(f"{cause}{loss} Move what you need to that object, and delete this one.")


def _settings(policy: Policy, in_force: Policy) -> Iterator[str]:
    """The API server fills in a limit, so a default is left out where it holds anyway."""
    for name, field in Policy.model_fields.items():
        value = getattr(policy, name)
        is_moot = value == getattr(DEFAULT_POLICY, name) == getattr(in_force, name)
        if name in policy.model_fields_set - {"group", "pattern"} and not is_moot:
            text = format_duration(value) if isinstance(value, timedelta) else str(value).lower()
            yield str(field.alias) if isinstance(value, list) else f"{field.alias}: {text}"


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
