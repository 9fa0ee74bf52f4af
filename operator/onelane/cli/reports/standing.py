"""Gathers where a run, or one of its jobs, stands in its group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from onelane.api.fields import Json, quoted
from onelane.api.group import GroupStatus, MemberRef, Policy
from onelane.api.objects import GroupObject, Key, Run, group_of
from onelane.api.spec import QueueMode
from onelane.api.status import Progress
from onelane.cli.reports import origin, sweeps, words
from onelane.client.states import is_waiting, state_of
from onelane.groups.policy import effective_object, queue_mode

MAX_HOLDERS = 3
# By namespace, its ConcurrencyGroups, or None if the user may not read them.
Groups = Mapping[str, Sequence[GroupObject] | None]


@dataclass(frozen=True)
class Standing:
    run: Key
    job: str | None
    member: Progress
    group: str
    # The namespace that the group lives in, and whether the user may read its ConcurrencyGroups.
    home: str
    is_visible: bool
    derivation: tuple[str, dict[str, Json]] | None
    # The ConcurrencyGroup in force. An idle group's may be gone, and a new group's not there yet.
    declaration: GroupObject | None
    # Each of these has its namespace, also where that is the group's.
    holders: list[MemberRef]
    ahead: list[MemberRef]
    behind: list[MemberRef]
    is_held_back: bool

    @property
    def state(self) -> str:
        return sweeps.HELD_BACK if self.is_held_back else state_of(self.member)

    @property
    def policy(self) -> Policy:
        return self.declaration.policy if self.declaration else Policy()

    @property
    def asked(self) -> QueueMode:
        return self.member.claim.queue if self.member.claim else QueueMode.SINGLE

    @property
    def queue(self) -> QueueMode | None:
        """None where the policy, which can override the member's own, cannot be seen."""
        return queue_mode(self.policy, self.asked) if self.is_visible else None

    @property
    def is_shared(self) -> bool:
        """A holder finishes even after its namespace was taken off the list."""
        present = {self.run.namespace, *(each.namespace for each in (*self.holders, *self.ahead, *self.behind))}
        return bool(self.policy.allowed_namespaces) or present != {self.home}

    @property
    def canceled_by(self) -> str | None:
        return self.member.canceled_by or (self.member.stop.canceled_by if self.member.stop else None)

    @property
    def rival(self) -> Key | None:
        """Nobody displaces a member of another namespace."""
        return Key(self.run.namespace, self.canceled_by) if self.canceled_by else None

    def run_of(self, member: MemberRef) -> Key:
        return Key(member.namespace or self.home, member.run)

    def look_up(self, member: MemberRef, others: Mapping[Key, Run]) -> Run | None:
        """A guest's namespace may have been made anew, with another run of that name."""
        run = others.get(self.run_of(member))
        return run if run and member.uid in (None, run.uid) else None

    def to_json(self) -> dict[str, Json]:
        template, values = self.derivation or (None, {})
        lists = {"holders": self.holders, "ahead": self.ahead, "behind": self.behind}
        return {
            "job": self.job,
            "group": self.group,
            "namespace": self.home,
            "visible": self.is_visible,
            "queue": self.queue and str(self.queue),
            "template": template,
            "values": values,
            "waiting": is_waiting(self.member),
            "heldBack": self.is_held_back,
            **{name: [each.to_json() | {"kind": str(each.kind)} for each in refs] for name, refs in lists.items()},
            **self.member.model_dump(mode="json", by_alias=True, include={"queue_deadline"}),
            "canceledBy": self.canceled_by,
        }


def group_title(member: Progress) -> str:
    home = member.claim and member.claim.namespace
    return f"the group {quoted(member.group)}" + (f" of the namespace {home}" if home else "")


def homes_of(run: Run) -> set[str]:
    """The namespaces that its groups live in."""
    return {group_of(run.namespace, member).namespace for member in run.status.members.values() if member.group}


def standings_of(run: Run, groups: Groups) -> list[Standing]:
    """The run's own comes first."""
    members = words.members_of(run.status)
    return [_standing(run, job, member, member.group, groups) for job, member in members if member.group]


def runs_involved(standings: Sequence[Standing]) -> set[Key]:
    """The other runs that an explanation speaks of."""
    holders = {standing.run_of(holder) for standing in standings for holder in standing.holders[:MAX_HOLDERS]}
    return holders | {standing.rival for standing in standings if standing.rival}


def _standing(run: Run, job: str | None, member: Progress, group: str, groups: Groups) -> Standing:
    key = group_of(run.namespace, member)
    objects = groups.get(key.namespace)
    declaration = effective_object(each for each in objects or () if each.group == key)
    # Who is there now says nothing about a member that has ended.
    status = declaration.status if declaration and not member.final else GroupStatus()

    def is_own(ref: MemberRef) -> bool:
        is_namesake = (ref.namespace or key.namespace, ref.run, ref.job) == (*run.key, job)
        return is_namesake and ref.uid in (None, run.uid)

    def others(refs: Sequence[MemberRef]) -> list[MemberRef]:
        return [ref.model_copy(update={"namespace": ref.namespace or key.namespace}) for ref in refs if not is_own(ref)]

    queue = others(status.queue)
    # One that the group does not list yet will be admitted at the back.
    back = len(queue) if is_waiting(member) else 0
    place = next((index for index, ref in enumerate(status.queue) if is_own(ref)), back)
    return Standing(
        run=run.key,
        job=job,
        member=member,
        group=group,
        home=key.namespace,
        is_visible=objects is not None,
        derivation=origin.derivation(run, job),
        declaration=declaration,
        holders=others(status.holders),
        ahead=queue[:place],
        behind=queue[place:],
        is_held_back=sweeps.is_held_back(run, job, declaration),
    )
