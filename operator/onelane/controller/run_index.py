"""The unfinished runs, indexed by what they ask of their groups. All of it can be rebuilt from the cluster."""

from collections.abc import Collection, Iterator

from onelane.api import names
from onelane.api.ledger import Entry, Grant
from onelane.api.objects import GroupName, Key, Pod, run_of
from onelane.controller.cache.objects import Index
from onelane.controller.tracked import Tracked
from onelane.groups.membership import Request
from onelane.plan.likely_groups import Likely
from onelane.runs.member_kind import KINDS


class RunIndex:
    def __init__(self) -> None:
        self._tracked: dict[Key, Tracked] = {}
        self._requesters: Index[Tracked] = Index(lambda tracked: [each.group_key for each in tracked.requests])
        self._cancelers: Index[Tracked] = Index(
            lambda tracked: [each.group_key for each in tracked.requests if each.claim.cancel_in_progress]
        )
        self._by_lineage: Index[Tracked] = Index(lambda tracked: tracked.lineages)
        self._unread: Index[Tracked] = Index(lambda tracked: [each.namespace for each in tracked.likely_groups])
        self._holding_and_waiting: dict[Key, Tracked] = {}

    def __iter__(self) -> Iterator[Tracked]:
        return iter(self._tracked.values())

    @property
    def holding_and_waiting(self) -> Collection[Tracked]:
        """The runs that hold their groups while a job of theirs waits for another."""
        return self._holding_and_waiting.values()

    def get(self, key: Key, uid: str | None = None) -> Tracked | None:
        found = self._tracked.get(key)
        return found if found and uid in (None, found.run.uid) else None

    def of(self, group: Key, entry: Entry) -> Tracked | None:
        return self.get(run_of(group, entry), entry.uid)

    def has_recorded(self, pod: Pod) -> bool:
        """Goes by the UID alone, as anyone can change what else ties a pod to its run."""
        runs = (each.run for key, each in self._tracked.items() if key.namespace == pod.namespace)
        return any(job.pod_uid == pod.uid for run in runs for job in run.status.jobs.values())

    def is_active(self, group: Key, entry: Entry) -> bool:
        tracked = self.of(group, entry)
        return tracked is not None and not KINDS[entry.kind].has_ended(tracked.run, entry.job)

    def requests(self, group: Key) -> list[Request]:
        return [each for tracked in self._requesters[group] for each in tracked.requests if each.group_key == group]

    def has_canceler(self, group: Key) -> bool:
        return bool(self._cancelers[group])

    def requests_of(self, group: Key, entry: Entry) -> list[Request]:
        """All that a member with several groups has made."""
        return _list_of(self.of(group, entry), entry.job)

    def requests_beside(self, request: Request) -> list[Request]:
        """The same, from one of them."""
        return _list_of(self.get(request.run, request.uid), request.job)

    def may_yet_ask_for(self, group: GroupName) -> Iterator[Tracked]:
        """The new runs whose specs are still to be read."""
        folded, unread = names.fold(group.title), (*self._unread[group.namespace], *self._unread[None])
        return (each for each in unread if any(one.fits(group.namespace, folded) for one in each.likely_groups))

    def has_older_run(self, namespace: str, grant: Grant) -> bool:
        same_job = self._by_lineage[grant.lineage]
        return any(each.run.namespace == namespace and each.is_outdated_by(grant) for each in same_job)

    def _add(self, tracked: Tracked) -> None:
        self._tracked[tracked.run.key] = tracked
        self._by_lineage.update(None, tracked)

    def _remove(self, tracked: Tracked) -> None:
        self._requesters.update(tracked, None)
        self._cancelers.update(tracked, None)
        self._by_lineage.update(tracked, None)
        self._set_likely_groups(tracked, ())
        self._holding_and_waiting.pop(tracked.run.key, None)
        del self._tracked[tracked.run.key]

    def _note_waits(self, tracked: Tracked) -> None:
        if tracked.holds_and_waits:
            self._holding_and_waiting[tracked.run.key] = tracked
        else:
            self._holding_and_waiting.pop(tracked.run.key, None)

    def _set_requests(self, tracked: Tracked, requests: tuple[Request, ...]) -> None:
        if requests != tracked.requests:
            self._requesters.update(tracked, None)
            self._cancelers.update(tracked, None)
            tracked.requests, tracked.lists = requests, _lists(requests)
            self._requesters.update(None, tracked)
            self._cancelers.update(None, tracked)

    def _set_likely_groups(self, tracked: Tracked, likely: Collection[Likely]) -> None:
        if likely or tracked.likely_groups:
            self._unread.update(tracked, None)
            tracked.likely_groups = likely
            self._unread.update(None, tracked)


def _lists(requests: tuple[Request, ...]) -> dict[str | None, list[Request]] | None:
    lists: dict[str | None, list[Request]] = {}
    for request in (each for each in requests if each.several):
        lists.setdefault(request.job, []).append(request)
    return lists or None


def _list_of(tracked: Tracked | None, job: str | None) -> list[Request]:
    return tracked.lists.get(job, []) if tracked and tracked.lists else []
