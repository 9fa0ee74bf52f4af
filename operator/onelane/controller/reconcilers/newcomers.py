"""Says which requests a group may take in now. It takes them in the order of their arrival, and only once vetted."""

from collections.abc import Iterable, Sequence

from onelane.api.group import Policy
from onelane.api.objects import GroupName, Key
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.reconcilers.departures import UNREADABLE_RECHECK
from onelane.controller.reconcilers.prober import Prober
from onelane.controller.tracked import Tracked
from onelane.groups import guests
from onelane.groups.membership import Request
from onelane.kube.errors import Refused


class Newcomers(Reconciler):
    def in_turn(self, group: GroupName, policy: Policy, arriving: list[Request]) -> list[Request] | None:
        """Of sorted requests, those that no earlier arrival may yet pass. None if the group must stand still."""
        arriving = self._before_unread(group, policy, self._before_jobs(group.key, policy, arriving))
        return self._up_to_unvetted(group.key, arriving)

    async def confirm(self, group: Key, newcomers: Sequence[Request], *, reads_runs: bool) -> list[Request] | None:
        """Those that still ask, as they do now. None if one of them must be vetted again first."""
        runs = list(dict.fromkeys(filter(None, (self._tracker.get(each.run, each.uid) for each in newcomers))))
        for each in runs:
            await self._part(Prober).probe(each)
        unreadable = await self._read_live(group, runs) if reads_runs else ()
        members = {request.member for request in newcomers if request.uid not in unreadable}
        confirmed = [request for request in self._tracker.requests(group) if request.member in members]
        unvetted = [each for each in self._runs_of(confirmed) if not each.is_vetted]
        for each in unvetted:
            self._wait_for(each, group)
        return None if unvetted else confirmed

    async def _read_live(self, group: Key, runs: list[Tracked]) -> set[str]:
        """A cached request may be that of a member which has come and gone, and would displace others twice.

        Returns the UIDs of the guests that cannot be read.
        """
        at_home = {each.run.key: each for each in runs if each.run.namespace == group.namespace}
        async for key, live in self._cluster.get_runs(list(at_home)):
            self._cache.runs.refresh(at_home[key].run, live)
        unreadable = set()
        for guest in [each.run for each in runs if each.run.namespace != group.namespace]:
            try:
                self._cache.runs.refresh(guest, await self._cluster.get_run(guest.key))
            except Refused:
                unreadable.add(guest.uid)
                self._enqueue(Subject.GROUP, group, UNREADABLE_RECHECK)
        return unreadable

    def _before_jobs(self, group: Key, policy: Policy, arriving: list[Request]) -> list[Request]:
        """Without those that came after a Job whose run is still being made."""
        for job in self._tracker.arrivals.awaited_by(group, self._clock()):
            if not guests.bars(policy, None if job.namespace == group.namespace else job.namespace):
                arriving = [request for request in arriving if request.granted or request.arrival < job.arrival]
                self._requeue_at(Subject.GROUP, group, job.until)
        return arriving

    def _before_unread(self, group: GroupName, policy: Policy, arriving: list[Request]) -> list[Request]:
        """Without those that came after a heavy run whose spec is still being read."""
        for each in self._tracker.may_yet_ask_for(group) if arriving else ():
            is_guest = each.run.namespace != group.namespace
            if is_guest and (each.is_unreadable or guests.bars(policy, each.run.namespace)):
                continue
            earlier = [one for one in arriving if one.granted or one.arrival <= each.born]
            if len(earlier) < len(arriving):
                arriving = earlier
                self._wait_for(each, group.key)
        return arriving

    def _up_to_unvetted(self, group: Key, arriving: list[Request]) -> list[Request] | None:
        vetted = []
        for request, tracked in zip(arriving, self._runs_of(arriving), strict=True):
            # A light run that is at hand is probed on the way.
            if tracked.is_vetted or (tracked.is_ready and not tracked.is_heavy):
                vetted.append(request)
                continue
            self._wait_for(tracked, group)
            if not (request.guest and tracked.is_unreadable):
                # One that says it executes may be a holder that the ledger has lost.
                return None if request.granted else vetted
        return vetted

    def _runs_of(self, requests: Iterable[Request]) -> list[Tracked]:
        return list(filter(None, (self._tracker.get(request.run) for request in requests)))

    def _wait_for(self, tracked: Tracked, group: Key) -> None:
        key = tracked.run.key
        is_first = key not in self._tracker.held_up
        self._tracker.held_up.setdefault(key, set()).add(group)
        # A heavy run is in its queue until it has a status, and one that could not be read is tried again anyway.
        if is_first and not (tracked.is_unreadable or (tracked.is_heavy and not tracked.run.status.phase)):
            self._enqueue(Subject.RUN, key)
