"""Finds the entries that may leave a ledger. A holder's leaves only on the proof that its kind asks for."""

from collections.abc import Sequence
from contextlib import suppress

from onelane.api.ledger import Entry, Ledger, MemberId, State
from onelane.api.objects import Key, Pod, Run, run_of
from onelane.api.status import CancelMode
from onelane.controller.reconcile import Reconciler, Subject
from onelane.kube.errors import Conflict, NotFound, Refused
from onelane.runs.effects import Action, Effect
from onelane.runs.member_kind import KINDS
from onelane.workload.result import is_overdue

RECHECK = 2.0
UNREADABLE_RECHECK = 10.0


class Departures(Reconciler):
    async def confirm(self, group: Key, ledger: Ledger) -> set[MemberId]:
        """For a waiter a cached end is as good as a live one, since it is irreversible. The rest are read live."""
        ended, doubtful = set(), []
        for entry in ledger.entries:
            tracked = self._tracker.of(group, entry)
            if self._tracker.is_active(group, entry) and not self._tracker.is_abandoned(group, entry):
                continue
            if (tracked or entry.uid in self._cache.runs.finished) and not entry.occupies:
                ended.add(entry.member)
            else:
                doubtful.append(entry)
        at_home: dict[Key, list[Entry]] = {}
        for entry in (each for each in doubtful if not each.namespace):
            at_home.setdefault(run_of(group, entry), []).append(entry)
        async for key, live in self._cluster.get_runs(list(at_home)):
            ended |= {entry.member for entry in at_home[key] if await self._has_left(group, entry, live)}
        return ended | await self.confirm_guests(group, [entry for entry in doubtful if entry.namespace])

    async def confirm_guests(self, group: Key, guests: Sequence[Entry]) -> set[MemberId]:
        """A guest's namespace may no longer let the operator in. A waiter then leaves, and joins again if it can."""
        ended = set()
        for entry in guests:
            try:
                has_left = await self._has_left(group, entry, await self._cluster.get_run(run_of(group, entry)))
            except Refused:
                has_left = not entry.occupies or self._tracker.is_abandoned(group, entry)
                self._enqueue(Subject.GROUP, group, UNREADABLE_RECHECK)
            if has_left:
                ended.add(entry.member)
        return ended

    async def unreadable_namespaces(self, group: Key, runs: Sequence[Key]) -> set[str]:
        """Reads one run of each guest's namespace. No event tells when rights come or go, so it looks again later."""
        unreadable = set()
        for run in {each.namespace: each for each in runs if each.namespace != group.namespace}.values():
            self._enqueue(Subject.GROUP, group, UNREADABLE_RECHECK)
            try:
                await self._cluster.get_run(run)
            except Refused:
                unreadable.add(run.namespace)
        return unreadable

    async def confirm_given_back(self, group: Key, ledger: Ledger) -> set[MemberId]:
        """The holders whose tickets have ended. Anyone can write a ticket, so their work must not have been let in."""
        found = set()
        for entry in (each for each in ledger.entries if each.several and each.state is State.HOLDING):
            if any(request.ticket > entry.ticket for request in self._tracker.requests_of(group, entry)):
                with suppress(Refused):
                    found |= {entry.member} if await self._has_given_back(run_of(group, entry), entry) else set()
                if entry.member not in found:
                    self._enqueue(Subject.GROUP, group, UNREADABLE_RECHECK)
        return found

    async def _has_given_back(self, key: Key, entry: Entry) -> bool:
        run = await self._cluster.get_run(key)
        member = run.status.members.get(entry.job) if run and run.uid == entry.uid else None
        if not (run and member and member.ticket > entry.ticket):
            return False
        if member.granted_at or member.has_used_grant or run.client.accepted:
            return False
        pods = await self._unfinished_pods(key, entry)
        return KINDS[entry.kind].has_stopped(entry, [pod for pod in pods if not pod.awaits_turn], run_is_gone=False)

    async def _has_left(self, group: Key, entry: Entry, live: Run | None) -> bool:
        run = live if live and live.uid == entry.uid else None
        if run:
            self._cache.runs.refresh(run, run)
        if self._tracker.is_abandoned(group, entry) and (run is None or run.has_ended):
            return True
        if run and not KINDS[entry.kind].has_ended(run, entry.job):
            if run.has_ended or not self._tracker.serves(run.namespace):
                # No watch shows this run.
                self._enqueue(Subject.GROUP, group, RECHECK)
            return not (entry.occupies or self._tracker.serves(run.namespace))
        if await self._has_left_nothing(run_of(group, entry), entry, run):
            return True
        self._enqueue(Subject.RUN, run_of(group, entry))
        self._enqueue(Subject.GROUP, group, RECHECK)
        return False

    async def _has_left_nothing(self, key: Key, entry: Entry, ended: Run | None) -> bool:
        """A delete can beat the finalizer. A gated pod of a run that is gone may yet be let in by a slow operator."""
        if not entry.occupies:
            return True
        kind = KINDS[entry.kind]
        # The Jobs come first: once they can make no more pods, the list of pods is whole.
        for name in kind.jobs_to_outwait(ended, entry.job) if ended else ():
            if (job := await self._cluster.get_job(Key(key.namespace, name))) and not job.finished:
                if tracked := self._tracker.get(key, entry.uid):
                    # A slow request may have made it anew after it was deleted.
                    tracked.done.discard(Effect(Action.DELETE_JOB, name))
                return False
        pods = await self._unfinished_pods(key, entry)
        # The annotation counts too: a late pod can outlive its run, whose final status takes in no more cancels.
        if ended and CancelMode.ABANDON in (ended.cancel, ended.status.cancel):
            pods = [pod for pod in pods if not is_overdue(pod, self._clock())]
        withdrawn = kind.to_withdraw(entry, pods)
        try:
            for pod in withdrawn:
                await self._cluster.delete_unchanged_pod(pod)
        except (Conflict, NotFound, Refused):
            return False
        return kind.has_stopped(entry, [pod for pod in pods if pod not in withdrawn], run_is_gone=ended is None)

    async def _unfinished_pods(self, key: Key, entry: Entry) -> list[Pod]:
        selector = KINDS[entry.kind].selector(entry)
        return await self._cluster.get_pods(key.namespace, selector, unfinished=True) if selector else []
