"""Which members a user asks a timeline for, and what to say when there are none."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from onelane.api import names
from onelane.api.fields import Json, quoted
from onelane.api.objects import GroupObject, Key
from onelane.cli.reports.timeline import Selection, Timeline, group_key_for, timeline_of
from onelane.cli.reports.timeline_excerpt import excerpt_of
from onelane.client.find_groups import near_names
from onelane.client.stored_runs import StoredRun


@dataclass(frozen=True)
class Query:
    # None for all.
    namespace: str | None
    group: str | None = None
    last: int = 0
    since: datetime | None = None

    def select(self, runs: Collection[StoredRun], groups: Collection[GroupObject]) -> Timeline:
        selection = self._selection(runs, groups)
        needed, omitted = excerpt_of(runs, groups, selection, self.last, self.since)
        drawn = timeline_of(needed, selection, self.last, groups, since=self.since, is_among_all=self.namespace is None)
        return Timeline(drawn.rows, drawn.omitted + omitted)

    def unknown_group(self, runs: Collection[StoredRun], groups: Collection[GroupObject] | None) -> str | None:
        """What to say of a group that nothing names or covers. `groups` are None if the user may not list them."""
        if self.group is None:
            return None
        objects = groups or ()
        titles = {each.title for each in objects} | {title for run in runs for title in _groups_named_by(run)}
        is_named = names.group_key(self.group) in map(names.group_key, titles)
        is_covered = any(each.is_pattern and names.matches(each.title, self.group) for each in objects)
        if is_named or is_covered or any(each.name == self.group for each in objects):
            return None
        near = near_names(self.group, sorted(titles | {each.name for each in objects if not each.automatic}))
        who = "no stored run" if groups is None else "no ConcurrencyGroup or stored run"
        guess = f"; did you mean {' or '.join(map(quoted, near))}?" if near else ""
        return f"{who} in {self._place} names the group {quoted(self.group)}{guess}"

    def nothing_found(self, period: str | None) -> str:
        """`period` is `since` as the user wrote it."""
        group = repr(self.group) if self.group else "a group"
        deed = f"has been in {group} since {period} ago" if self.since else f"has joined {group}"
        return f"No run or job in {self._place} {deed}."

    @property
    def _place(self) -> str:
        return f"the namespace {self.namespace}" if self.namespace else "any namespace"

    def _selection(self, runs: Collection[StoredRun], groups: Collection[GroupObject]) -> Selection:
        if self.group is None:
            return None
        if self.namespace:
            return group_key_for(self.group, list(groups), runs)
        # ConcurrencyGroups of one name may stand for a different group in each namespace.
        homes: dict[str, tuple[list[GroupObject], list[StoredRun]]] = defaultdict(lambda: ([], []))
        for each in groups:
            homes[each.namespace][0].append(each)
        for run in runs:
            for home in {name.namespace for name in run.groups}:
                homes[home][1].append(run)
        return {Key(home, group_key_for(self.group, *known)) for home, known in homes.items()}


def _groups_named_by(run: StoredRun) -> Iterator[str]:
    """Its spec counts too: a run that was just submitted, or a job that has yet to be due, has joined nothing."""
    yield from (name.title for name in run.groups)
    jobs = run.spec.get("jobs")
    for part in [run.spec, *(jobs.values() if isinstance(jobs, dict) else ())]:
        if isinstance(part, dict):
            yield from _literal_groups(part.get("concurrency"))


def _literal_groups(concurrency: Json) -> Iterator[str]:
    for each in concurrency if isinstance(concurrency, list) else [concurrency]:
        name = each.get("group") if isinstance(each, dict) else each
        if isinstance(name, str) and name.strip() and "${{" not in name:
            yield name.strip()
