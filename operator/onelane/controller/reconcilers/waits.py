"""Reads who waits for whom from the cached Leases, and has the runs looked at that a deadlock or a pause reaches."""

from dataclasses import replace

from onelane.api.ledger import Entry, Ledger, State
from onelane.api.objects import GroupName, Key, Run
from onelane.controller.reconcile import Reconciler, Subject
from onelane.controller.tracker import Findings
from onelane.groups import deadlock
from onelane.groups.waits import behind_a_pause
from onelane.runs import clocks


class WaitsReconciler(Reconciler):
    async def reconcile(self, _: Key) -> None:
        self._refresh()

    def catch_up(self, run: Run) -> None:
        """A queue clock must neither start nor run out on what was found before the last change."""
        deadline = clocks.next_queue_deadline(run.status)
        is_standing = any(member.paused_since for member in run.status.members.values())
        if self._tracker.findings.is_stale and (is_standing or (deadline and deadline <= self._clock())):
            self._refresh()

    async def confirm_deadlock(self, run: Run) -> deadlock.Deadlock | None:
        """The cycle in which the run, or one of its jobs, is the one to end, if live reads still show it."""
        suspected = self._tracker.findings.deadlocks.get(run.uid)
        if suspected is None or (run.status.stop and not suspected.victim.job):
            return None
        for group in sorted(suspected.groups):
            lease = await self._cluster.get_lease(group)
            if lease is None:
                return None
            self._cache.leases.put(lease)
        self._refresh()
        return self._tracker.findings.deadlocks.get(run.uid)

    def _refresh(self) -> None:
        ledgers, old = self._entangled_ledgers(), self._tracker.findings
        paused = {
            key for key, one in ledgers.items() if self._tracker.policy(GroupName(key.namespace, one.group)).paused
        }
        entries = {entry.member: entry for one in ledgers.values() for entry in one.entries}
        tracked = (self._tracker.get(_run_of(entry), entry.uid) for entry in entries.values())
        runs = {each.run.uid: each for each in tracked if each}
        started = {uid for uid, each in runs.items() if each.run.status.has_used_grant}
        behind: dict[str, set[str | None]] = {}
        for uid, job in behind_a_pause(ledgers, paused, {uid for uid, each in runs.items() if each.is_busy}):
            behind.setdefault(uid, set()).add(job)
        deadlocks = {each.victim.uid: each for each in deadlock.find(ledgers, paused, started)}
        reached = {uid: runs[uid].run.key for uid in sorted(behind.keys() | deadlocks.keys())}
        self._tracker.findings = new = Findings(behind, deadlocks, reached)
        for uid, run in (old.runs | reached).items():
            if old.about(uid) != new.about(uid) and self._tracker.get(run, uid):
                self._enqueue(Subject.RUN, run)

    def _entangled_ledgers(self) -> dict[Key, Ledger]:
        """Lists alone hold nobody up for good, so every chain passes through a run that holds while its job waits."""
        ledgers: dict[Key, Ledger] = {}
        frontier = [request.group_key for each in self._tracker.holding_and_waiting for request in each.requests]
        while frontier:
            if (group := frontier.pop()) in ledgers:
                continue
            ledger, entries = self._cache.ledger(group), []
            for entry in (each for each in ledger.entries if self._tracker.is_active(group, each)):
                requests = self._tracker.requests_of(group, entry) if entry.several else []
                frontier += (each.group_key for each in requests)
                is_given_back = entry.state is State.HOLDING and any(each.ticket > entry.ticket for each in requests)
                state = State.WAITING if is_given_back else entry.state
                entries.append(replace(entry, state=state, namespace=entry.namespace or group.namespace))
            ledgers[group] = replace(ledger, entries=tuple(entries))
        return ledgers


def _run_of(entry: Entry) -> Key:
    return Key(entry.namespace or "", entry.run)
