"""Gathers where a run, or one of its jobs, stands in its group."""

from collections.abc import Sequence
from dataclasses import dataclass

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.group import GroupStatus, MemberRef, Policy
from onelane.api.objects import GroupObject, Run
from onelane.api.spec import QueueMode
from onelane.api.status import Progress
from onelane.cli.reports import origin, words
from onelane.client.states import is_waiting
from onelane.groups.policy import effective_object


@dataclass(frozen=True)
class Standing:
    job: str | None
    member: Progress
    group: str
    derivation: tuple[str, dict[str, Json]] | None
    # The ConcurrencyGroup in force. An idle group's may be gone, and a new group's not there yet.
    declaration: GroupObject | None
    holders: list[MemberRef]
    ahead: list[MemberRef]
    behind: list[MemberRef]

    @property
    def policy(self) -> Policy:
        return self.declaration.policy if self.declaration else Policy()

    @property
    def queue(self) -> QueueMode:
        return self.policy.queue or (self.member.claim.queue if self.member.claim else QueueMode.SINGLE)

    @property
    def canceled_by(self) -> str | None:
        return self.member.canceled_by or (self.member.stop.canceled_by if self.member.stop else None)

    def to_json(self) -> dict[str, Json]:
        template, values = self.derivation or (None, {})
        lists = {"holders": self.holders, "ahead": self.ahead, "behind": self.behind}
        return {
            "job": self.job,
            "group": self.group,
            "template": template,
            "values": values,
            "waiting": is_waiting(self.member),
            **{name: [member.to_json() for member in members] for name, members in lists.items()},
            **self.member.model_dump(mode="json", by_alias=True, include={"queue_deadline"}),
            "canceledBy": self.canceled_by,
        }


def standings_of(run: Run, groups: Sequence[GroupObject]) -> list[Standing]:
    """The run's own comes first."""
    members = words.members_of(run.status)
    return [_standing(run, job, member, member.group, groups) for job, member in members if member.group]


def runs_involved(standings: Sequence[Standing]) -> set[str]:
    """The other runs that an explanation speaks of."""
    holders = {holder.run for standing in standings for holder in standing.holders[:3]}
    return holders | {standing.canceled_by for standing in standings if standing.canceled_by}


def _standing(run: Run, job: str | None, member: Progress, group: str, groups: Sequence[GroupObject]) -> Standing:
    declaration = effective_object(each for each in groups if each.group.name == names.group_key(group))
    # Who is there now says nothing about a member that has ended.
    status = declaration.status if declaration and not member.final else GroupStatus()
    others = [ref for ref in status.queue if (ref.run, ref.job) != (run.name, job)]
    # One that the group does not list yet will be admitted at the back.
    back = len(others) if is_waiting(member) else 0
    place = next((i for i, ref in enumerate(status.queue) if (ref.run, ref.job) == (run.name, job)), back)
    holders = [ref for ref in status.holders if (ref.run, ref.job) != (run.name, job)]
    ahead, behind = others[:place], others[place:]
    return Standing(job, member, group, origin.derivation(run, job), declaration, holders, ahead, behind)
