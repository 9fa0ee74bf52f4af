"""The namespaces of a storm, and the groups that live in them."""

import collections
import itertools
import time
from dataclasses import dataclass

from hack.harness.space import new_space
from onelane.kube.kinds import GROUPS, RUNS
from tests.chaos.verdict import Limit

_PREFIX = "chaos-"
_COUNT = 3


@dataclass(frozen=True)
class Group:
    name: str
    # The number of the namespace that it lives in. The first is never deleted.
    home: int = 0
    is_shared: bool = False
    policy: dict | None = None

    @property
    def usual_limit(self):
        return (self.policy or {}).get("limit", 1)


_SORTS = [
    {"is_shared": True, "policy": {"protected": True}},
    {"is_shared": True, "policy": {"limit": 3}, "home": 1},
    {},
    {"is_shared": True, "policy": {}},
    {"policy": {"protected": True}},
    {"is_shared": True, "policy": {"queue": "max"}, "home": 1},
    {},
    {"policy": {"limit": 4}},
    {"is_shared": True, "policy": {"queue": "single"}},
    {},
]


class Namespaces:
    def __init__(self, cluster, group_count, journal):
        self.groups = [Group(f"group-{number}", **_SORTS[number % len(_SORTS)]) for number in range(group_count)]
        # By `key`, for every group that there has been, each limit that it has had.
        self.limits = collections.defaultdict(list)
        # By a group's name, a limit that it has for a while.
        self.edited_limits = {}
        # By `key`, how often the storm has deleted a group's object.
        self.deletions = collections.Counter()
        self._journal = journal
        self._cluster = cluster
        self._names = (f"{_PREFIX}{number}" for number in itertools.count())
        self._unlisted = set()
        self.spaces = [new_space(cluster, next(self._names)) for _ in range(_COUNT)]
        self.api = self.spaces[0].api
        self.declare()

    def key(self, group):
        return f"{self.spaces[group.home].namespace}/{group.name}"

    def declare(self):
        """Makes each declaration what it should be, also one that was deleted."""
        for group in self.groups:
            limit = self.edited_limits.get(group.name, group.usual_limit)
            self._record(self.limits[self.key(group)], limit)
            if group.policy is None:
                continue
            home = self.spaces[group.home]
            guests = sorted({space.namespace for space in self.spaces} - self._unlisted - {home.namespace})
            write = home.change_policy if home.get(group.name, GROUPS) else home.declare
            policy = group.policy | {"limit": limit} | ({"allowedNamespaces": guests} if group.is_shared else {})
            write(group.name, **policy)

    def unlist(self, *spaces):
        """Takes these off every group's list, and puts all others back."""
        self._unlisted = {space.namespace for space in spaces}
        self.declare()

    def replace(self, number):
        """Deletes a namespace with all that is in it. A new one takes its place without waiting for it to go."""
        self.api.request("DELETE", f"/api/v1/namespaces/{self.spaces[number].namespace}")
        self.spaces[number] = new_space(self._cluster, next(self._names))
        self.declare()

    def finish_deletions(self):
        """While the API server starts, Kubernetes can remove a namespace and overlook the custom objects in it.

        Nothing can write those until an administrator creates the namespace again.
        """
        inhabited = {item["metadata"]["namespace"] for kind in (RUNS, GROUPS) for item in self.items(kind)}
        existing = {each["metadata"]["name"] for each in self.api.items("/api/v1/namespaces")}
        for name in inhabited - existing:
            self.api.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
            self.api.request("DELETE", f"/api/v1/namespaces/{name}")

    def terminating(self):
        namespaces = self.api.items("/api/v1/namespaces")
        return [each["metadata"]["name"] for each in namespaces if each["status"]["phase"] == "Terminating"]

    def items(self, kind, **query):
        """From all of them, also those that are being deleted."""
        items = self.api.items(kind.path(None), **query)
        return [item for item in items if item["metadata"]["namespace"].startswith(_PREFIX)]

    def _record(self, history, places):
        if history and history[-1].places == places:
            return
        if history:
            history[-1] = history[-1]._replace(replaced_at=time.monotonic())
        history.append(Limit(places, len(self._journal.lines)))


def path_of(kind, item):
    return kind.path(item["metadata"]["namespace"], item["metadata"]["name"])
