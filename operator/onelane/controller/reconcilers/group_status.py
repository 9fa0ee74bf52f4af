"""Mirrors a group's Lease in its ConcurrencyGroups' status. No decision waits for this."""

from contextlib import suppress

from onelane.api.ledger import NO_LEDGER, Ledger
from onelane.api.objects import GroupName, GroupObject, Key
from onelane.controller.group_events import group_events
from onelane.controller.reconcile import Reconciler, Subject
from onelane.groups.group_status import removal_time, status_of
from onelane.kube.errors import Conflict, NotFound, Refused


class GroupStatusReconciler(Reconciler):
    async def reconcile(self, group: Key) -> None:
        lease = self._cache.lease(group)
        ledger = lease.ledger if lease else NO_LEDGER
        objects = self._cache.groups.index[group]
        if not objects and ledger and ledger.entries:
            await self._create(group, ledger.group)
            objects = self._cache.groups.index[group]
        for each in objects:
            covering = objects if each.is_pattern else self._cache.objects_for(GroupName(each.namespace, each.title))
            # Whoever got in between has caused an event, and so another reconcile.
            with suppress(Conflict, NotFound):
                await self._show(each, covering, ledger)

    async def _create(self, group: Key, title: str) -> None:
        try:
            with suppress(Conflict, NotFound):
                self._cache.groups.put(await self._cluster.create_group(group, title))
        except Refused as error:
            if not error.is_namespace_terminating:
                raise

    async def _show(self, item: GroupObject, covering: list[GroupObject], ledger: Ledger | None) -> None:
        now = self._clock()
        status = status_of(item, covering, ledger, now)
        removal = removal_time(item, status)
        if removal and removal <= now:
            await self._cluster.delete_group(item)
            self._cache.groups.drop(item, for_good=True)
            return
        self._requeue_at(Subject.GROUP_STATUS, item.group, removal)
        if status != item.status:
            self._cache.groups.put(written := await self._cluster.write_group_status(item, status))
            for event in group_events(written, item.status):
                self._observer.record(event)
