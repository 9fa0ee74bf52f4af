"""What pause, resume and promote say."""

from collections.abc import Collection, Iterator, Sequence

from onelane.api.fields import quoted
from onelane.api.objects import GroupName, GroupObject
from onelane.cli.reports import words
from onelane.client import hints
from onelane.client.find_groups import Group, near_names
from onelane.client.pausing import groups_matching, is_ruled_by, own_pauses
from onelane.client.promoting import Waiter, older_waiters
from onelane.groups.policy import pausing_objects

_MOST_NAMES = 10


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {rest} more" if rest > 0 else "")


def is_paused(objects: Collection[GroupObject]) -> str:
    """As in "is paused by alice: release freeze", to follow a group's name."""
    note = next(filter(None, (each.last_change for each in pausing_objects(objects))), None)
    return note.told("is paused") if note else "is paused"


def after_pause(group: Group) -> str:
    if group.is_pattern:
        return f"Paused every group under {group}. Holders finish, and nobody starts."
    if not group.is_in_use:
        return f"Paused {group}, which is NOT IN USE in the namespace {group.name.namespace}: nobody holds it or waits."
    holders = listed(list(dict.fromkeys(each.run for each in group.status.holders)))
    finishing = f"{holders} may finish" if holders else "Nobody holds it"
    return f"Paused {group}. {finishing}, and nobody starts; {len(group.status.queue)} waiting."


def pause_notes(group: Group, objects: Collection[GroupObject], named: Collection[GroupName]) -> Iterator[str]:
    """`named` are the groups that the namespace's runs have named."""
    title = group.name.title
    if pauses := own_pauses(group):
        earlier = pauses[0].last_change
        yield earlier.told("this replaces an earlier pause") if earlier else "it was paused already"
    if exempt := [quoted(each.name.title) for each in groups_matching(group, objects) if not is_ruled_by(each, group)]:
        yield f"a declaration or a longer pattern wins, so this does not pause {listed(exempt)}"
    if group.is_in_use or any(each.key == group.name.key for each in named):
        return
    abroad = {each.namespace for each in named if each.key.name == group.name.key.name} - {group.name.namespace}
    for home in sorted(abroad):
        yield f"runs here join a group of that name in the namespace {home}; to pause that one, pass -n {home}"
    if "*" in title:
        yield "no ConcurrencyGroup has that pattern, so the * is an ordinary character here"
    if near := near_names(title, [*(each.title for each in objects), *(each.title for each in named)]):
        undo = hints.onelane("resume", group.argument)
        yield f"did you mean {' or '.join(map(quoted, near))}? If so, pause that, and undo this pause: {undo}"


def after_resume(group: Group) -> str:
    return f"Resumed {group}" + ("." if group.is_pattern else f"; {len(group.status.queue)} waiting.")


def after_promotion(waiter: Waiter, group: Group, *, through_pause: bool) -> Iterator[str]:
    place = "" if waiter.group.namespace == waiter.run.namespace else f" of the namespace {waiter.group.namespace}"
    yield f"Promoted {waiter.run.name} to the front of {group}{place}."
    if through_pause:
        yield "It may start although the group is paused, which it stays for the rest."
    if older := older_waiters(group.status.queue, waiter):
        names = [run.name + ("" if run.namespace == waiter.run.namespace else f" of {run.namespace}") for run in older]
        yield f"{words.count(len(older), 'older run')} will now follow it: {listed(names)}."
