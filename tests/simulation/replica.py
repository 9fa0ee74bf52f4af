"""One life of one operator: the real cache and reconcilers, behind a network that delays, repeats, loses and denies."""

import collections
import functools
import types
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from onelane.controller.cache.cache import Cache
from onelane.controller.evaluator import Evaluator
from onelane.controller.reconcile import Observer, ReconcileRequest, Subject
from onelane.controller.reconcilers.group import GroupReconciler
from onelane.controller.reconcilers.job import JobReconciler
from onelane.controller.reconcilers.run import RunReconciler
from onelane.controller.reconcilers.waits import WaitsReconciler
from onelane.controller.tracker import Tracker
from onelane.controller.triggers import Triggers
from onelane.kube.errors import ApiError, Refused, Unavailable
from onelane.runs.clocks import next_queue_deadline
from onelane.runs.snapshot import Limits
from tests.simulation.api_model import FINAL, NAMESPACES
from tests.simulation.fault_profile import MAX_START_SECONDS

# By the model's name for each kind, the cache's, in the order in which they are listed.
_CACHES = {"groups": "groups", "leases": "leases", "pods": "pods", "batch_jobs": "jobs", "runs": "runs"}
_QUICK_RETRIES, _LONGEST_BACKOFF = 5, 15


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
        for found in [(key, await self.get_run(key)) for key in keys]:
            yield found


@types.coroutine
def _off_loop(work):
    """Takes any time, as a thread does."""
    yield None
    return work()


class Replica:
    def __init__(self, timeline, api, faults):
        self._timeline, self._api, self._faults = timeline, api, faults
        self._alive = True
        self._frozen_until = 0.0
        self._wanted, self._busy, self._requeues, self._timers = set(), set(), {}, set()
        # By kind, when its last event arrives. Events of an earlier watch are lost.
        self._watches = {}
        # The namespaces that it watches no more, since they have refused it.
        self._left_out = set()
        self._failures = collections.Counter()
        self._now = functools.partial(timeline.now, timeline.dice.uniform(-faults.skew, faults.skew))
        cache = self._cache = Cache()
        limits = Limits(max_queued=timedelta(seconds=faults.max_queued), max_start=timedelta(seconds=MAX_START_SECONDS))
        # The runs here are all small, so it is the operator's limits that shrink.
        evaluator = Evaluator(_off_loop, **({"most_work": faults.most_work} if faults.most_work else {}))
        room = {"whole_bytes": faults.whole_bytes} if faults.whole_bytes else {}
        self._tracker = Tracker(cache, limits, self._now, evaluator, NAMESPACES, **room)
        Triggers(self._tracker, self._enqueue)
        parts = (_Link(api), self._tracker, self._enqueue, Observer(time=self._time))
        reconcilers = {Subject.RUN: RunReconciler, Subject.GROUP: GroupReconciler, Subject.JOB: JobReconciler}
        reconcilers[Subject.WAITS] = WaitsReconciler
        self._reconcilers = {subject: reconciler(*parts) for subject, reconciler in reconcilers.items()}
        api.role_listeners.append(lambda: self._later(timeline.dice.uniform(0, 3), self._list_again))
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
        self._cache.in_order, self._watches, self._left_out = False, {}, set()
        kinds = [kind for kind in _CACHES if kind != "batch_jobs" or self._faults.mixed]
        self._later(self._timeline.lag(0.01), self._list, self._watches, kinds)

    def freeze(self, seconds):
        self._frozen_until = self._timeline.seconds + seconds

    def go_deaf(self, seconds):
        """Its watches on runs and Leases stall together, and the others go on."""
        for kind in self._watches.keys() & {"runs", "leases"}:
            self._watches[kind] = max(self._watches[kind], self._timeline.seconds + seconds)

    def _serves(self, item):
        if item.namespace in self._api.locked_out:
            self._left_out.add(item.namespace)
        return item.namespace not in self._left_out

    def _list(self, watches, kinds):
        if watches is not self._watches:
            return
        if not kinds:
            self._cache.in_order = True
            for run in self._api.objects["runs"].values():
                if self._serves(run) and run.status.final and (run.guarded or not run.has_ended):
                    self._enqueue(Subject.RUN, run.key)
            return
        kind = kinds[0]
        cached = getattr(self._cache, _CACHES[kind])
        listed = [item for _, item in sorted(self._api.objects[kind].items()) if _is_watched(kind, item)]
        for item in filter(self._serves, listed):
            self._take(kind, item)
        for held in list(cached.items.values()):
            if self._serves(held) and held.uid not in {item.uid for item in listed}:
                cached.drop(replace(held, version=self._api.version))
        watches[kind] = 0.0
        if kind == "batch_jobs":
            self._api.jobs_listed_at = self._timeline.seconds
        self._later(self._timeline.lag(0.01), self._list, watches, kinds[1:])

    def _publish(self, kind, item, gone):
        if kind in self._watches and self._serves(item):
            self._watches[kind] = max(self._watches[kind], self._timeline.seconds + self._timeline.lag(0.005))
            self._timeline.at(self._watches[kind], self._act, self._deliver, (self._watches, kind, item, gone))

    def _deliver(self, watches, kind, item, gone):
        if watches is not self._watches:
            return
        if self._timeline.chance(self._faults.gap):
            self._list_again()
        elif gone or not _is_watched(kind, item):
            getattr(self._cache, _CACHES[kind]).drop(item)
        else:
            self._take(kind, item)

    def _take(self, kind, item):
        getattr(self._cache, _CACHES[kind]).put(item)

    def _time(self, run):
        """Like Kopf's timer, this sleeps towards one deadline."""
        if (deadline := next_queue_deadline(run.status)) and (run.uid, deadline) not in self._timers:
            self._timers.add((run.uid, deadline))
            self._later(max((deadline - self._now()).total_seconds(), 0) + 0.05, self._enqueue, Subject.RUN, run.key)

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
            failures = self._failures[request] = self._failures[request] + 1 if isinstance(outcome, ApiError) else 0
            if failures:
                doublings = min(max(failures - _QUICK_RETRIES, 0), 10)
                self._enqueue(*request, min(0.2 * 2**doublings, _LONGEST_BACKOFF))
        else:
            if call:
                self._send(request, running, call)
            else:
                self._later(self._timeline.lag(0.003), self._resume, request, running, None)

    # The network

    def _send(self, request, running, call):
        timeline, faults = self._timeline, self._faults
        if timeline.chance(faults.freeze):
            self.freeze(timeline.dice.uniform(0, 6))
        # An API server that has just started denies everything until it has read the roles.
        if timeline.chance(faults.denial) or _namespace_of(call) in self._api.locked_out:
            if call.func == self._api.get_run:
                self._api.unread.add(call.args[0])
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


def _namespace_of(call):
    target = call.args[0]
    return target["metadata"]["namespace"] if isinstance(target, dict) else getattr(target, "namespace", target)


def _is_watched(kind, item):
    if kind == "batch_jobs":
        return item.label is not None
    phase = item.status.phase if kind == "runs" else item.phase if kind == "pods" else None
    has_label = kind != "pods" or item.run_uid
    return has_label and phase not in FINAL
