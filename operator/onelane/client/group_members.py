"""Finds who holds a group or waits for it, for a command that takes a run and was given a group."""

from collections.abc import Sequence
from typing import NamedTuple

from onelane.api.fields import quoted
from onelane.api.group import MemberRef
from onelane.client import hints, not_found
from onelane.client.errors import InvalidRequest, RunNotFound
from onelane.client.find_groups import Group
from onelane.client.pausing import groups_matching
from onelane.client.references import RunOrJob, find_subject
from onelane.client.spellings import Reading, reference_to
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace

_MOST_NAMED = 10


class Members(NamedTuple):
    """Each with its namespace only if that is not the command's."""

    holders: list[Reading]
    waiters: list[Reading]

    @classmethod
    def of(cls, groups: Sequence[Group], namespace: str) -> "Members":
        def seen_from_here(member: MemberRef, group: Group) -> Reading:
            home = member.namespace or group.name.namespace
            return Reading(member.run, member.job, None if home == namespace else home)

        holders = (seen_from_here(each, group) for group in groups for each in group.status.holders)
        waiters = (seen_from_here(each, group) for group in groups for each in group.status.queue)
        return cls(list(dict.fromkeys(holders)), list(dict.fromkeys(waiters)))

    def __str__(self) -> str:
        held = f"it is held by {_listed(self.holders)}" if self.holders else "nobody holds it"
        if not self.waiters:
            return f"{held}, and nobody waits"
        return f"{held}, and {_listed(self.waiters)} {'wait' if self.waiters[1:] else 'waits'}"


async def find_run_or_job(space: Namespace, text: str, command: str) -> RunOrJob:
    """Refuses a group, and says which names would do."""
    subject = await find_subject(space, text)
    if isinstance(subject, RunOrJob):
        return subject
    members = await _members(space, subject)
    _require_any(members, subject, text, space.name)
    raise InvalidRequest(f"{command} takes a run, not {subject}; {members}. {_to_see_more(subject)}")


async def find_only_holder(space: Namespace, group: Group, text: str) -> tuple[RunOrJob, str]:
    """And its name, as a command takes it."""
    members = await _members(space, group)
    _require_any(members, group, text, space.name)
    if not members.holders:
        raise InvalidRequest(f"{group} has no holder to choose: {members}. {_to_see_more(group)}")
    first = members.holders[0]
    if members.holders[1:]:
        example = hints.onelane("logs", reference_to(first.run, first.job), namespace=first.namespace)
        raise InvalidRequest(f"{group} is held by {_listed(members.holders)}; name one, as in: {example}")
    try:
        body = await space.beside(first.namespace or space.name).get_run(first.run)
    except Refused:
        if first.namespace is None:
            raise
        raise RunNotFound(f"{group} is held by {_title(first)}, but {not_found.unreadable_guest(first)}") from None
    if body is None:
        raise RunNotFound(f"{group} is held by {_title(first)}, whose run is gone. {_to_see_more(group)}")
    return RunOrJob(body, first.job), _title(first)


async def _members(space: Namespace, group: Group) -> Members:
    return Members.of(groups_matching(group, await space.groups()) if group.is_pattern else [group], space.name)


def _require_any(members: Members, group: Group, text: str, namespace: str) -> None:
    """Under a pattern, a slip in a run's name is a group too, so the run is what is said to be missing."""
    if not (members.holders or members.waiters):
        raise RunNotFound(
            f"there is no run {quoted(text)} in the namespace {namespace}, and nobody holds {group} or waits for it; "
            f"to list the runs: {hints.kubectl('get', 'workflowruns')}"
        )


def _to_see_more(group: Group) -> str:
    return f"For more, run: {why_command(group)}"


def why_command(group: Group) -> str:
    """A run may have the group's name, so the group's object is named."""
    name = f"cg/{group.home.name if group.home else group.name.title}"
    return hints.onelane("why", name, namespace=group.name.namespace)


def _title(member: Reading) -> str:
    return reference_to(member.run, member.job) + (f" ({member.namespace})" if member.namespace else "")


def _listed(members: Sequence[Reading]) -> str:
    rest = len(members) - _MOST_NAMED
    return ", ".join(map(_title, members[:_MOST_NAMED])) + (f" and {rest} more" if rest > 0 else "")
