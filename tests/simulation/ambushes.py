"""The worst moment to end the turn of a Job or a lock is just after its grant, which hardly any random time hits."""

from onelane.api.status import CancelMode
from tests.simulation.job_controller import ORPHAN

# By then every watch that has not stalled has shown the grant.
_HEARD = 0.012


class Ambushes:
    def __init__(self, timeline, api, faults, users, owners, replicas):
        self._timeline, self._dice = timeline, timeline.dice
        self._users, self._owners, self._replicas = users, owners, replicas
        self._granted = set()
        self._ambush = {
            "late pods": self._cancel_unheard,
            "closings": self._displace_unheard,
            "orphans": self._orphan,
            "accepts": self._cancel_before_the_accept,
            "holders": self._stop_the_work,
        }.get(faults.hunt)
        if self._ambush:
            api.listeners.append(self._react)

    def _react(self, kind, item, gone):
        if kind == "leases" and self._ambush == self._displace_unheard and any(e.reason for e in item.ledger.holders):
            # The other operator is about to list the pods, and then to close the run.
            self._timeline.after(self._dice.uniform(0.004, 0.012), self._replicas[1].freeze, 0.3)
        if kind == "runs" and item.status.granted_at and item.uid not in self._granted:
            self._granted.add(item.uid)
            if self._timeline.chance(0.5):
                self._ambush(item)

    def _cancel_unheard(self, run):
        self._timeline.after(_HEARD, self._replicas[0].go_deaf, 2)
        self._timeline.after(_HEARD, self._users.annotate, run, CancelMode.FORCE)

    def _displace_unheard(self, _):
        self._timeline.after(_HEARD, self._replicas[0].go_deaf, 2)
        self._timeline.after(_HEARD, self._users.arrive)

    def _orphan(self, run):
        self._timeline.hiccup()
        if "forJob" in run.spec:
            job = self._users.history.behind(run)
            self._timeline.after(self._dice.uniform(_HEARD, 0.05), self._owners.delete, job, ORPHAN)

    def _cancel_before_the_accept(self, run):
        self._timeline.hiccup()
        self._timeline.after(self._dice.uniform(0, 0.03), self._users.annotate, run, CancelMode.FORCE)

    def _stop_the_work(self, run):
        delay = self._dice.uniform(0.03, 0.15)
        if self._dice.random() < 0.5:
            self._timeline.after(delay, self._users.annotate, run, CancelMode.GRACEFUL)
        else:
            self._timeline.after(delay, self._users.delete, run)
