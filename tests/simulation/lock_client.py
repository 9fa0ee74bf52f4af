"""The client of one lock: the real rules, behind a stale watch and a network that delays, repeats and loses."""

import itertools
from dataclasses import replace

from onelane.api.objects import Key
from onelane.api.stand_in import HEARTBEAT_INTERVAL, SILENCE_LIMIT
from onelane.client import lock_rules
from onelane.client.lock_rules import Step
from tests.simulation.fault_profile import Mishap
from tests.simulation.history import LockRecord, Spell, asks_in

_GAVE_UP = 1
# Long enough to be taken for silent, and for the next member to start if that freed anything.
_LONG = SILENCE_LIMIT.total_seconds() + 15


class LockClient:
    def __init__(self, timeline, api, faults, users, namespace):
        self._timeline, self._api = timeline, api
        dice = self._dice = timeline.dice
        is_ill_fated = Mishap.SILENCES in faults.mishaps and dice.random() < 0.5
        by_hand, groups = dice.random() < faults.by_hand, users.some_groups()
        # The operators' clocks may end it that much sooner.
        hold_for, self._margin = dice.choice([None, None, 6]) if by_hand else None, 2 * faults.skew
        terms = {"user": "someone", "byHand": by_hand} | ({"holdFor": f"{hold_for}s"} if hold_for else {})
        key = Key(namespace, f"lock{len(users.history.locks)}")
        self._view = self._first = api.add_run(key, {"lock": terms, **users.concurrency(groups, namespace)})
        identity = {**key._asdict(), "uid": self._view.uid, "created": timeline.seconds}
        asks = asks_in(self._view.spec, namespace)
        self._record = LockRecord(**identity, groups=asks, by_hand=by_hand, ill_fated=is_ill_fated)
        users.history.locks[self._view.uid] = self._record
        self._hold_for, self._nonce, self._beats = hold_for, f"nonce-{self._view.uid}", itertools.count()
        self._spell = self._accepted_at = None
        self._alive, self._accepting, self._releasing = True, False, False
        self._watch_at = self._cut_off_until = 0.0
        api.listeners.append(self._publish)
        self._later(HEARTBEAT_INTERVAL.total_seconds(), self._beat)
        self._fate = dice.choice([self._kill, self._cut_off]) if is_ill_fated else None
        if self._fate and dice.random() < 0.4:
            timeline.after(dice.uniform(0, dice.choice([0.1, 3])), self._meet_fate)
        if dice.random() < 0.1:
            self._later(dice.uniform(0, dice.choice([0.05, 2])), self._give_up)

    def _later(self, delay, action, *args):
        self._timeline.after(delay, self._act, action, args)

    def _act(self, action, args):
        if self._timeline.seconds < self._cut_off_until:
            self._timeline.at(self._cut_off_until, self._act, action, args)
        elif self._alive:
            action(*args)

    def _meet_fate(self):
        if fate := self._fate:
            self._fate = None
            fate()

    def _kill(self):
        """Its command lives on."""
        self._record.lost, self._alive = self._alive, False

    def _cut_off(self):
        self._cut_off_until = self._timeline.seconds + self._dice.choice([3, _LONG])

    # The API server

    def _publish(self, kind, item, gone):
        if kind != "runs" or item.uid != self._first.uid:
            return
        if self._record.by_hand and self._spell and (gone or item.deleting or item.cancel):
            self._end(0)
        self._watch_at = max(self._watch_at, self._timeline.seconds + self._timeline.lag(0.005))
        self._timeline.at(self._watch_at, self._act, self._see, (None if gone else item,))

    def _patch(self, signals, answered, version=None):
        """`answered` gets the run as it then is. After a lost answer that is a read, which the write may yet follow."""
        timeline = self._timeline

        def land():
            if (run := self._api.current("runs", self._first)) and self._holds(run, version):
                self._api.put("runs", run, client=replace(run.client, **signals))

        def ask(action):
            action()
            self._later(timeline.lag(0.01), answered, self._api.current("runs", self._first))

        if timeline.chance(0.15):
            timeline.after(self._dice.choice([0, 0.05, 5]) * self._dice.random(), land)
            timeline.after(timeline.lag(0.05), ask, lambda: None)
        else:
            timeline.after(timeline.lag(0.01), ask, land)

    def _holds(self, run, version):
        return version in (None, run.version)

    # The protocol

    def _next_step(self):
        return lock_rules.next_step(self._view, self._nonce)

    def _see(self, run):
        if self._view and (run is None or run.version >= self._view.version):
            self._view = run
        step = self._next_step()
        if self._releasing or self._accepting:
            return
        if step is Step.STOP:
            self._stop()
        elif step is Step.ACCEPT:
            self._accepting, self._accepted_at = True, self._accepted_at or self._timeline.seconds
            self._patch({"accepted": self._nonce}, self._hear_of_accept, self._view.version)
        elif step is Step.WORK and self._spell is None:
            self._start()

    def _hear_of_accept(self, run):
        self._accepting = False
        self._see(run)

    def _beat(self):
        self._patch({"heartbeat": str(next(self._beats))}, self._see)
        self._later(HEARTBEAT_INTERVAL.total_seconds(), self._beat)

    def _give_up(self):
        if self._spell is None:
            self._release(_GAVE_UP)

    def _release(self, code):
        def check(run):
            self._alive = bool(run) and not run.client.released
            self._later(0.1, self._patch, {"exit_code": code}, check)

        if not self._releasing:
            self._releasing = True
            self._patch({"exit_code": code}, check)

    # The work

    def _start(self):
        now, record = self._timeline.seconds, self._record
        self._spell = Spell(now)
        record.spells.append(self._spell)
        seconds = self._dice.choice([1, _LONG] if record.ill_fated else [0.1, 1, 3])
        if not record.by_hand:
            self._timeline.after(self._dice.uniform(0, 1), self._meet_fate)
            self._timeline.after(seconds, self._exit, int(self._dice.random() < 0.1))
            return
        # The client returns, and the person knows of any cancel and of the time that they asked for.
        self._alive, stored = False, self._api.current("runs", self._first)
        if stored is None or stored.deleting or stored.cancel:
            self._end(0)
        if self._hold_for:
            self._timeline.at(max(now, self._accepted_at + self._hold_for - self._margin), self._end, 0)
        else:
            self._timeline.after(seconds, self._unlock)

    def _unlock(self):
        self._end(0)
        self._alive = True
        self._release(0)

    def _stop(self):
        if self._spell is None:
            self._release(_GAVE_UP)
        elif self._spell.end is None and not self._spell.signalled:
            self._spell.signalled = self._spell.canceled = True
            self._timeline.after(self._dice.choice([0.01, 1.5]), self._exit, self._dice.choice([0, 143]))

    def _exit(self, code):
        if self._spell.end is None:
            self._end(code)
            self._later(0, self._release, code)

    def _end(self, code):
        if self._spell.end is None:
            self._spell.end, self._spell.exit_code = self._timeline.seconds, code
