"""Finds the group or pattern that a user means, and a member in a group's status."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from onelane.api import names
from onelane.api.fields import has_surrogate, printable, quoted
from onelane.api.group import GroupStatus, MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import GroupName, GroupObject
from onelane.client.errors import InvalidRequest
from onelane.client.find import name_in
from onelane.client.spellings import Reading, is_job_reference, readings
from onelane.groups.policy import effective_object


@dataclass(frozen=True)
class Group:
    """A group or a pattern, with the ConcurrencyGroups that bear on it."""

    name: GroupName
    objects: list[GroupObject]
    is_pattern: bool = False

    @classmethod
    def among(cls, objects: Iterable[GroupObject], name: GroupName, *, is_pattern: bool = False) -> "Group":
        if is_pattern:
            return cls(name, [each for each in objects if _has_pattern(each, name.title)], is_pattern)
        return cls(name, [each for each in objects if each.covers(name)])

    def __str__(self) -> str:
        return f"the {'pattern' if self.is_pattern else 'group'} {quoted(self.name.title)}"

    @property
    def argument(self) -> str:
        """For a suggested command. Its object's name stands in where its own would not survive being pasted."""
        title = self.name.title
        is_safe = printable(title) == title and not title.startswith("-")
        return title if is_safe else self.home.name if self.home else self.name.key.name

    @property
    def own_objects(self) -> list[GroupObject]:
        """Without the patterns that a group only falls under."""
        return [each for each in self.objects if each.is_pattern == self.is_pattern]

    @property
    def home(self) -> GroupObject | None:
        """The object that shows its members, and that a change is written to."""
        return effective_object(self.own_objects)

    @property
    def status(self) -> GroupStatus:
        return self.home.status if self.home else GroupStatus()

    @property
    def is_declared(self) -> bool:
        return any(not each.automatic for each in self.own_objects)

    @property
    def is_in_use(self) -> bool:
        return self.is_declared or bool(self.status.holders or self.status.queue)


def check_group_name(text: str, argument: str) -> str:
    if not text.strip():
        raise InvalidRequest(f"{argument}: the group's name is empty")
    if len(text.strip()) > names.MAX_GROUP_LENGTH:
        raise InvalidRequest(f"{argument}: a group's name has at most {names.MAX_GROUP_LENGTH} characters")
    if has_surrogate(text):
        raise InvalidRequest(f"{argument}: this is not text in your locale's encoding; use a UTF-8 locale")
    return text.strip()


def find_group(objects: Collection[GroupObject], namespace: str, text: str) -> Group:
    """By what members call it, by a pattern's text, or else by the name of a ConcurrencyGroup."""
    name = GroupName(namespace, text)
    group, pattern = Group.among(objects, name), Group.among(objects, name, is_pattern=True)
    meant = pattern.home if pattern.home and not group.is_declared else group.home
    named = next((each for each in objects if each.name == text), None)
    if meant := meant or named:
        return Group.among(objects, GroupName(namespace, meant.title), is_pattern=meant.is_pattern)
    return group


def near_names(title: str, others: Iterable[str]) -> list[str]:
    folded = {other.casefold(): other for other in others if names.group_key(other) != names.group_key(title)}
    wanted = title.casefold()
    overlapping = sorted(other for other in folded if wanted in other or other in wanted)
    near = dict.fromkeys([*difflib.get_close_matches(wanted, folded), *overlapping])
    return [folded[other] for other in near][:3]


def members_named(members: Iterable[MemberRef], reference: str, namespace: str | None, home: str) -> list[MemberRef]:
    """One for each run, though several of its jobs may be members. `home` is the group's namespace."""
    reading = next(iter(readings(reference)), Reading(reference))
    name = name_in(reading.run)

    def is_meant(member: MemberRef) -> bool:
        is_its_job = member.kind is Kind.JOB and member.about == f"Job {name}"
        is_named = is_its_job if is_job_reference(reading.run) else member.run == name
        is_that_job = reading.job in (None, member.job, names.job_id_of(member.job or ""))
        return is_named and is_that_job and {namespace, reading.namespace} <= {None, member.namespace or home}

    return list({(each.namespace, each.run): each for each in filter(is_meant, members)}.values())


def _has_pattern(group: GroupObject, text: str) -> bool:
    return group.is_pattern and names.group_key(group.title) == names.group_key(text)
