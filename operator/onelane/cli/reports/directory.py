"""What the ConcurrencyGroups show of each group. Its policy, members and pause may each be on another object."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from onelane.api.fields import quoted
from onelane.api.group import MemberRef, Policy
from onelane.api.ledger import places
from onelane.api.objects import GroupName, GroupObject, Key, Run
from onelane.api.on_call import Promotion
from onelane.groups.policy import effective_object, pausing_objects, promotions_of


@dataclass(frozen=True, eq=False)
class GroupView:
    name: GroupName
    # All that cover it. An idle group's own may be gone, and a new group's not there yet.
    objects: Sequence[GroupObject]
    # Whether the user may read the ConcurrencyGroups where it lives.
    is_visible: bool

    @cached_property
    def declaration(self) -> GroupObject | None:
        return effective_object(self.objects)

    @property
    def pattern(self) -> GroupObject | None:
        return self.declaration if self.declaration and self.declaration.is_pattern else None

    @cached_property
    def own_object(self) -> GroupObject | None:
        """The one that lists its members, which a pattern never does."""
        return effective_object(each for each in self.objects if not each.is_pattern)

    @cached_property
    def policy(self) -> Policy:
        """As it is written. `pausing` tells whether the group is paused."""
        return self.declaration.policy if self.declaration else Policy()

    @cached_property
    def pausing(self) -> list[GroupObject]:
        """A pattern comes first, as resuming the one group would not end its pause."""
        return sorted(pausing_objects(self.objects), key=lambda each: (not each.is_pattern, each.automatic))

    @cached_property
    def holders(self) -> list[MemberRef]:
        return self._with_namespace(self.own_object.status.holders if self.own_object else ())

    @cached_property
    def queue(self) -> list[MemberRef]:
        return self._with_namespace(self.own_object.status.queue if self.own_object else ())

    @cached_property
    def taken(self) -> int:
        return sum(map(self.places_of, self.holders))

    @property
    def free(self) -> int:
        """A limit may have been lowered below what is taken."""
        return max(self.policy.limit - self.taken, 0)

    @cached_property
    def promotions(self) -> Mapping[str, Promotion]:
        return promotions_of(self.objects)

    @property
    def is_shared(self) -> bool:
        """A holder finishes even after its namespace was taken off the list."""
        has_guest = any(each.namespace != self.name.namespace for each in (*self.holders, *self.queue))
        return bool(self.policy.allowed_namespaces) or has_guest

    @property
    def has_unreadable_lease(self) -> bool:
        conditions = self.own_object.status.conditions if self.own_object else ()
        return any(each.reason == "UnreadableLease" for each in conditions)

    def places_of(self, member: MemberRef) -> int:
        return places(member.weight, self.policy.limit)

    def promotion_of(self, member: MemberRef) -> Promotion | None:
        """Only a guest is listed with its UID."""
        if member.uid or not member.promoted:
            return self.promotions.get(member.uid or "")
        guests = {each.uid for each in (*self.holders, *self.queue)}
        namesakes = [each for uid, each in self.promotions.items() if each.run == member.run and uid not in guests]
        return namesakes[-1] if namesakes else None

    def title_from(self, namespace: str) -> str:
        home = self.name.namespace
        return f"the group {quoted(self.name.title)}" + ("" if home == namespace else f" of the namespace {home}")

    def _with_namespace(self, members: Iterable[MemberRef]) -> list[MemberRef]:
        return [each.model_copy(update={"namespace": each.namespace or self.name.namespace}) for each in members]


class Directory:
    def __init__(self, objects: Iterable[GroupObject], visible: Iterable[str] = ()) -> None:
        """`visible` are the namespaces whose ConcurrencyGroups have been read, even if there are none."""
        self._visible = set(visible)
        self._named: dict[Key, list[GroupObject]] = defaultdict(list)
        self._patterns: list[GroupObject] = []
        self._views: dict[GroupName, GroupView] = {}
        for each in objects:
            (self._patterns if each.is_pattern else self._named[each.group]).append(each)

    def view(self, name: GroupName) -> GroupView:
        if name not in self._views:
            covering = [*self._named.get(name.key, ()), *(each for each in self._patterns if each.covers(name))]
            self._views[name] = GroupView(name, covering, name.namespace in self._visible)
        return self._views[name]

    def views(self) -> list[GroupView]:
        """One for each group that has an object of its own."""
        return [self.view(GroupName(first.namespace, first.title)) for first, *_ in self._named.values()]


def run_of(member: MemberRef) -> Key:
    """For a member as a view lists it, which always has its namespace."""
    return Key(member.namespace or "", member.run)


def is_of(run: Run, member: MemberRef) -> bool:
    """A guest's namespace may have been made anew, with another run of that name."""
    return (member.namespace, member.run) == (run.namespace, run.name) and member.uid in (None, run.uid)
