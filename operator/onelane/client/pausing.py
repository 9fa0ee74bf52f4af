"""Pauses and resumes a group, or all groups under a pattern."""

from collections.abc import Collection
from datetime import UTC, datetime

from onelane.api import names
from onelane.api.objects import GroupName, GroupObject
from onelane.api.on_call import Note, PauseNote, promotion_annotation
from onelane.client.find_groups import Group
from onelane.client.group_edits import edit_group, needing_the_right, still_needed, unfinished_uids, write_home
from onelane.groups.policy import effective_object, pausing_objects, promotions_of
from onelane.kube.namespace import Annotations, Namespace


async def set_paused(
    space: Namespace, objects: Collection[GroupObject], group: Group, note: Note, *, paused: bool
) -> Group:
    """Returns the group as it was before. `objects` are all of the namespace."""
    change = PauseNote(user=note.user, reason=note.reason, paused=paused, time=datetime.now(UTC))
    ruled = (each for each in groups_matching(group, objects) if is_ruled_by(each, group))
    promoting = [each for each in ruled if promotions_of(each.objects)]
    unfinished = await unfinished_uids(space, (item for each in (group, *promoting) for item in each.objects))

    async def end_promotions(current: Group, but: Collection[GroupObject] = ()) -> None:
        for each in current.own_objects:
            if each not in but and (changes := promotion_changes(each, current, unfinished)):
                await space.change_group(each, changes)

    async def write(current: Group) -> Group:
        def annotations(target: GroupObject | None) -> Annotations:
            changes = promotion_changes(target, current, unfinished) if target else {}
            return {**changes, names.PAUSE_ANNOTATION: change.encode()}

        if paused:
            # What was let through an earlier pause must not start in this one, not even for a moment.
            await end_promotions(current, but=[current.home] if current.home else [])
            await write_home(space, current, annotations(current.home), paused=True)
        elif pausing := own_pauses(current):
            await end_promotions(current, but=pausing)
            for each in pausing:
                await space.change_group(each, annotations(each), paused=False)
        if paused or own_pauses(current):
            for each in rivals(current):
                await space.change_group(each, annotations(each), paused=paused)
        return current

    with needing_the_right(f"{'pause' if paused else 'resume'} {group}", space.name):
        for each in promoting:
            # A group with a pause of its own stays paused when its pattern is resumed.
            if paused or (own_pauses(group) and not own_pauses(each)):
                await edit_group(space, each, end_promotions)
        return await edit_group(space, group, write)


def own_pauses(group: Group) -> list[GroupObject]:
    return [each for each in pausing_objects(group.objects) if each in group.own_objects]


def paused_titles(objects: Collection[GroupObject]) -> list[str]:
    """The groups and patterns with a pause of their own that counts. `objects` are all of the namespace."""

    def counts(each: GroupObject) -> bool:
        return each in own_pauses(
            Group.among(objects, GroupName(each.namespace, each.title), is_pattern=each.is_pattern)
        )

    return sorted({each.title for each in objects if each.policy.paused and counts(each)})


def duplicates(group: Group) -> list[GroupObject]:
    """Its declarations that do not count."""
    return [each for each in group.own_objects if each is not group.home and not each.automatic]


def rivals(group: Group) -> list[GroupObject]:
    """Until the operator has chosen among the declarations of one second, a write to one puts the next in force."""
    if group.home is None or group.home.status.conditions:
        return []
    return sorted((each for each in duplicates(group) if each.created == group.home.created), key=lambda e: e.version)


def pausing_pattern(group: Group) -> GroupObject | None:
    return next((each for each in pausing_objects(group.objects) if each not in group.own_objects), None)


def promotion_changes(target: GroupObject, group: Group, unfinished: Collection[str]) -> Annotations:
    """Leave to pass a pause holds for that pause alone. The promotions of runs that have left are removed."""
    needed = still_needed(target.promotions, group, unfinished)
    return {
        promotion_annotation(uid): each.model_copy(update={"through_pause": False}).encode() if uid in needed else None
        for uid, each in target.promotions.items()
        if each.through_pause or uid not in needed
    }


def groups_matching(pattern: Group, objects: Collection[GroupObject]) -> list[Group]:
    """Those that have an object. A group that is no pattern has none."""
    if not pattern.is_pattern:
        return []
    patterns = [each for each in objects if each.is_pattern]
    by_key: dict[str, list[GroupObject]] = {}
    for each in objects:
        if not each.is_pattern and names.matches(pattern.name.title, each.title):
            by_key.setdefault(each.group.name, []).append(each)
    return [Group.among([*own, *patterns], GroupName(own[0].namespace, own[0].title)) for own in by_key.values()]


def is_ruled_by(group: Group, pattern: Group) -> bool:
    return effective_object(group.objects) in pattern.objects
