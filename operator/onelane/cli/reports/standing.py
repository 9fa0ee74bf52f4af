"""Gathers where a run, or one of its jobs, stands in each of its groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from onelane.api.fields import Json, quoted
from onelane.api.group import MemberRef
from onelane.api.ledger import places
from onelane.api.objects import GroupName, Key, Run
from onelane.api.on_call import Promotion
from onelane.api.spec import QueueMode
from onelane.api.status import Claim, Progress
from onelane.cli.reports import endings, origin, sweeps, words
from onelane.cli.reports.directory import Directory, GroupView, is_of
from onelane.client.states import is_waiting, state_of
from onelane.groups import turns
from onelane.groups.policy import queue_mode

MAX_HOLDERS = 3


@dataclass(frozen=True, eq=False)
class Standing:
    run: Run
    job: str | None
    member: Progress
    # The group's position in the member's list.
    index: int
    claim: Claim
    view: GroupView
    # The member's standings in all its groups, this one too.
    peers: Sequence["Standing"] = field(repr=False)

    @property
    def group(self) -> str:
        return self.view.name.title

    @property
    def home(self) -> str:
        return self.view.name.namespace

    @property
    def title(self) -> str:
        return self.view.title_from(self.run.namespace)

    @property
    def is_one_of_several(self) -> bool:
        return len(self.peers) > 1

    @cached_property
    def derivation(self) -> tuple[str, dict[str, Json]] | None:
        return origin.derivation(self.run, self.job, self.index)

    @cached_property
    def is_held_back(self) -> bool:
        return sweeps.is_held_back(self.run, self.job, self.claim, self.view)

    @property
    def state(self) -> str:
        return sweeps.HELD_BACK if any(each.is_held_back for each in self.peers) else state_of(self.member)

    @property
    def queue(self) -> QueueMode | None:
        """None where the policy, which can override the member's own, cannot be seen."""
        return queue_mode(self.view.policy, self.claim.queue) if self.view.is_visible else None

    @property
    def places(self) -> int:
        return places(self.claim.weight, self.view.policy.limit)

    @cached_property
    def holders(self) -> list[MemberRef]:
        """The others. Who is there now says nothing about a member that has ended."""
        return [] if self.member.final else [each for each in self.view.holders if not self._is_own(each)]

    @property
    def ahead(self) -> list[MemberRef]:
        return [] if self.member.final else self.view.queue[: self._position]

    @property
    def behind(self) -> list[MemberRef]:
        return [] if self.member.final else [ref for ref in self.view.queue[self._position :] if not self._is_own(ref)]

    @cached_property
    def is_held(self) -> bool:
        """A member that waits for one of its groups may hold another."""
        if is_waiting(self.member):
            return self.is_one_of_several and any(map(self._is_own, self.view.holders))
        return bool(self.member.granted_at) and not self.member.final

    @property
    def promotion(self) -> Promotion | None:
        return self.view.promotions.get(self.run.uid)

    @property
    def is_paused(self) -> bool:
        return bool(self.view.pausing) and not (self.promotion and self.promotion.through_pause)

    @cached_property
    def waits_for(self) -> "Standing | None":
        """The other group on whose account this one passes the member over."""
        if self.is_held or not is_waiting(self.member) or self in (obstacles := obstacles_of(self.peers)):
            return None
        return next(iter(obstacles), None)

    @property
    def is_plain(self) -> bool:
        """Whether the member takes one place, and all wait in the order of their arrival."""
        is_own_plain = (self.claim.weight, self.claim.priority, self.promotion) == (1, 0, None)
        are_plain = not any(each.priority or each.promoted or each.several for each in self.ahead)
        return is_own_plain and are_plain and not (self.is_one_of_several or self.has_weights)

    @property
    def has_weights(self) -> bool:
        return self.claim.weight != 1 or any(each.weight != 1 for each in (*self.holders, *self.ahead))

    @cached_property
    def is_shared(self) -> bool:
        return self.view.is_shared or self.run.namespace != self.home

    @property
    def has_refused(self) -> bool:
        return endings.refusing_group(self.run, self.member) == self.index

    @property
    def canceled_by(self) -> str | None:
        if self.index != (endings.refusing_group(self.run, self.member) or 0):
            return None
        return self.member.canceled_by or (self.member.stop.canceled_by if self.member.stop else None)

    @property
    def rival(self) -> Key | None:
        """Nobody displaces a member of another namespace."""
        return Key(self.run.namespace, self.canceled_by) if self.canceled_by else None

    @cached_property
    def _position(self) -> int:
        # One that the group does not list yet will be admitted at the back.
        back = len(self.view.queue) if is_waiting(self.member) and not self.is_held else 0
        return next((index for index, ref in enumerate(self.view.queue) if self._is_own(ref)), back)

    def _is_own(self, ref: MemberRef) -> bool:
        return ref.job == self.job and is_of(self.run, ref)


def obstacles_of(standings: Sequence[Standing]) -> list[Standing]:
    """Of all the groups of one waiter, those that it waits for now. Any that cannot be seen may be among them."""
    if closed := [each for each in standings if each.is_paused or each.is_held_back]:
        return closed
    lacking = {each.view.name.key: each for each in standings if each.view.is_visible and not each.is_held}
    order = turns.in_order(turns.Footing(key, each.view.policy.limit, False, None) for key, each in lacking.items())
    first = [lacking[each.group] for each in order[:1]]
    hidden = [each for each in standings if not each.view.is_visible]
    # A group that has room would have granted it, unless a hidden one comes before it.
    has_room = all(each.places <= each.view.free and not each.ahead for each in first)
    return hidden if hidden and has_room else first + hidden


def groups_title(member: Progress) -> str:
    """All that it has named."""
    homes = (f" of the namespace {ask.claim.namespace}" if ask.claim.namespace else "" for ask in member.asks)
    titles = [quoted(ask.group) + home for ask, home in zip(member.asks, homes, strict=True)]
    return f"the group{'s' * (len(titles) > 1)} {words.series(titles)}"


def homes_of(run: Run) -> set[str]:
    """The namespaces that its groups live in."""
    return {ask.claim.namespace or run.namespace for member in run.status.members.values() for ask in member.asks}


def standings_of(run: Run, directory: Directory) -> dict[str | None, list[Standing]]:
    """By job, for each member that has named a group. The run's own come first."""
    found: dict[str | None, list[Standing]] = {}
    for job, member in words.members_of(run.status):
        for index, ask in enumerate(member.asks):
            peers, view = found.setdefault(job, []), directory.view(GroupName.of(run.namespace, ask))
            peers.append(Standing(run, job, member, index, ask.claim, view, peers))
    return found
