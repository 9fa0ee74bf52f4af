"""Runs as a list brings them. Of thousands, most are only counted or searched, which needs none of them parsed."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from onelane.api.objects import Body, GroupName, Key, Run
from onelane.api.status import FINAL_PHASES
from onelane.kube.namespace import Namespace


class StoredMember(NamedTuple):
    """A run or job that has named a group."""

    groups: list[GroupName]
    has_joined: bool
    # None until it has ended.
    end: datetime | None


class StoredRun:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.key = Key(body["metadata"]["namespace"], body["metadata"]["name"])
        self.spec: Body = body.get("spec") or {}
        self._status: Body = body.get("status") or {}

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def created(self) -> datetime:
        return datetime.fromisoformat(self._body["metadata"]["creationTimestamp"])

    @property
    def is_final(self) -> bool:
        return self._status.get("phase") in FINAL_PHASES

    @cached_property
    def members(self) -> list[StoredMember]:
        return list(_members_in(self._status, self.key.namespace))

    @property
    def groups(self) -> list[GroupName]:
        """A run still knows a group whose automatic object has been removed."""
        return [name for member in self.members for name in member.groups]

    @cached_property
    def parsed(self) -> Run:
        return Run.read(self._body)


async def stored_runs(space: Namespace) -> list[StoredRun]:
    return [StoredRun(body) for body in (await space.run_list())["items"]]


def _members_in(status: Body, namespace: str) -> Iterator[StoredMember]:
    for member in (status, *(status.get("jobs") or {}).values()):
        if groups := _groups_of(member, namespace):
            joined = _time(member.get("queuedAt"))
            end = (_time(member.get("finishedAt")) or joined) if member.get("phase") in FINAL_PHASES else None
            yield StoredMember(groups, joined is not None, end)


def _groups_of(member: Body, namespace: str) -> list[GroupName]:
    """As Progress.asks reads them."""
    if titles := member.get("groups"):
        asks = zip(titles, member.get("claims") or (), strict=False)
        return [GroupName(claim.get("namespace") or namespace, title) for title, claim in asks]
    if title := member.get("group"):
        return [GroupName((member.get("claim") or {}).get("namespace") or namespace, title)]
    return []


def _time(text: str | None) -> datetime | None:
    """The API server also takes a lower-case t and z. A time that cannot be read is absent, as in a parsed run."""
    try:
        return datetime.fromisoformat(text.upper()) if text else None
    except ValueError:
        return None
