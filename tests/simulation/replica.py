"""One life of one operator: the real cache and reconcilers, behind a network that delays, repeats, loses and denies."""

import functools
import types
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from onelane.controller.cache.cache import Cache
from onelane.controller.reconcile import Observer, ReconcileRequest, Subject
from onelane.controller.reconcilers.group import GroupReconciler
from onelane.controller.reconcilers.run import RunReconciler
from onelane.controller.tracker import Tracker
from onelane.controller.triggers import Triggers
from onelane.kube.errors import ApiError, Refused, Unavailable
from onelane.runs.clocks import next_queue_deadline
from onelane.runs.snapshot import Limits
from tests.simulation.fault_profile import MAX_START_SECONDS

_KINDS = ("groups", "leases", "pods", "runs")


class _Link:
    """Stands in for `Cluster`. Each call suspends the reconcile, so that anything can happen in between."""

    def __init__(self, api):
        self._api = api

    def __getattr__(self, name):
        method = getattr(self._api, name)

        @types.coroutine
        def call(*args, **options):
            return (yield functools.partial(method, *args, **options))

        setattr(self, name, call)
        return call

    async def get_runs(self, keys):
        return [await self.get_run(key) for key in keys]


class Replica:
    def __init__(self, timeline, api, faults):
        self._timeline, self._api, self._faults = timeline, api, faults
        self._alive = True
        self._frozen_until = 0.0
        self._wanted, self._busy, self._requeues, self._timers = set(), set(), {}, set()
        # By kind, when its last event arrives. Events of an earlier watch are lost.
        self._watches = {}
        self._now = functools.partial(timeline.now, timeline.dice.uniform(-faults.skew, faults.skew))
        cache = self._cache = Cache()
        limits = Limits(max_queued=timedelta(seconds=faults.max_queued), max_start=timedelta(seconds=MAX_START_SECONDS))
        self._tracker = Tracker(cache, limits, self._now)
        Triggers(self._tracker, self._enqueue)
        parts = (_Link(api), self._tracker, self._enqueue, Observer())
        self._reconcilers = {Subject.RUN: RunReconciler(*parts), Subject.GROUP: GroupReconciler(*parts)}
        api.listeners.append(self._publish)
        self._list_again()

    def _later(self, delay, action, *args):
        self._timeline.after(delay, self._act, action, args)

    def _act(self, action, args):
        if self._timeline.seconds < self._frozen_until:
            self._timeline.at(self._frozen_until, self._act, action, args)
        elif self._alive:
            action(*args)

    def _crash(self):
        self._alive = False
        self._api.listeners.remove(self._publish)
        parts = (self._timeline, self._api, self._faults)
        self._timeline.after(self._timeline.dice.uniform(0, 3), Replica, *parts)

    # Lists and watches

    def _list_again(self):
        self._cache.in_order, self._watches = False, {}
        self._later(self._timeline.lag(0.01), self._list, self._watches, _KINDS)

    def _list(self, watches, kinds):
        if watches is not self._watches:
            return
        if not kinds:
            self._cache.in_order = True
            for run in self._api.objects["runs"].values():
                if run.status.final and (run.guarded or not run.has_ended):
                    self._enqueue(Subject.RUN, run.key)
            return
        kind = kinds[0]
        cached = getattr(self._cache, kind)
        listed = [item for _, item in sorted(self._api.objects[kind].items()) if _is_watched(kind, item)]
        for item in listed:
            self._take(kind, item)
        for held in list(cached.items.values()):
            if held.uid not in {item.uid for item in listed}:
                cached.drop(replace(held, version=self._api.version))
        watches[kind] = 0.0
        self._later(self._timeline.lag(0.01), self._list, watches, kinds[1:])

    def _publish(self, kind, item, gone):
        if kind in self._watches:
            self._watches[kind] = max(self._watches[kind], self._timeline.seconds + self._timeline.lag(0.005))
            self._timeline.at(self._watches[kind], self._act, self._deliver, (self._watches, kind, item, gone))

    def _deliver(self, watches, kind, item, gone):
        if watches is not self._watches:
            return
        if self._timeline.chance(self._faults.gap):
            self._list_again()
        elif gone or not _is_watched(kind, item):
            getattr(self._cache, kind).drop(item)
        else:
            self._take(kind, item)

    def _take(self, kind, item):
        getattr(self._cache, kind).put(item)
        tracked = self._tracker.get(item.key, item.uid) if kind == "runs" else None
        # Like Kopf's timer, this starts with an event and sleeps towards the deadline that it saw then.
        if tracked and item.uid not in self._timers and (deadline := next_queue_deadline(tracked.run.status)):
            self._timers.add(item.uid)
            self._later(max((deadline - self._now()).total_seconds(), 0) + 0.05, self._enqueue, Subject.RUN, item.key)

    # The work queue

    def _enqueue(self, subject, key, delay=0):
        request = ReconcileRequest(subject, key)
        if request in self._wanted or request.subject is Subject.GROUP_STATUS:
            return
        if delay <= 0:
            self._requeues.pop(request, None)
            self._wanted.add(request)
            if request not in self._busy:
                self._later(self._timeline.lag(0.001), self._begin, request)
        elif (when := self._timeline.seconds + delay) < self._requeues.get(request, float("inf")):
            self._requeues[request] = when
            self._later(delay, self._requeue, request, when)

    def _requeue(self, request, when):
        if self._requeues.get(request) == when:
            self._enqueue(*request)

    def _begin(self, request):
        self._wanted.remove(request)
        self._busy.add(request)
        self._resume(request, self._reconcilers[request.subject].reconcile(request.key), None)

    def _resume(self, request, running, answer):
        try:
            call = running.throw(answer) if isinstance(answer, ApiError) else running.send(answer)
        except (StopIteration, ApiError) as outcome:
            self._busy.remove(request)
            if request in self._wanted:
                self._later(self._timeline.lag(0.001), self._begin, request)
            if isinstance(outcome, ApiError):
                self._enqueue(*request, 0.2)
        else:
            self._send(request, running, call)

    # The network

    def _send(self, request, running, call):
        timeline, faults = self._timeline, self._faults
        if timeline.chance(faults.freeze):
            self._frozen_until = timeline.seconds + timeline.dice.uniform(0, 6)
        if timeline.chance(faults.denial):
            # An API server that has just started denies everything until it has read the roles.
            self._later(timeline.lag(0.003), self._resume, request, running, Refused("forbidden", 403))
            return
        if timeline.chance(faults.timeout):
            # The caller gives up or tries again, and the first request may land at any later time.
            timeline.after(timeline.dice.choice([0, 0.05, 5]) * timeline.dice.random(), _land_unheard, call)
            if timeline.dice.random() < 0.5:
                self._later(timeline.lag(0.01), self._resume, request, running, Unavailable("no answer in time"))
                return
        timeline.after(timeline.lag(0.003), self._land, request, running, call)

    def _land(self, request, running, call):
        """A request lands even if its sender has crashed meanwhile."""
        version = self._api.version
        try:
            answer = call()
        except ApiError as error:
            answer = error
        if self._alive and self._api.version != version and self._timeline.chance(self._faults.crash):
            self._crash()
        self._later(self._timeline.lag(0.003), self._resume, request, running, answer)


def _land_unheard(call):
    with suppress(ApiError):
        call()


def _is_watched(kind, item):
    phase = item.status.phase if kind == "runs" else item.phase if kind == "pods" else None
    has_label = kind != "pods" or item.run_uid
    return has_label and phase not in ("Succeeded", "Failed")
