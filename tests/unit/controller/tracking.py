"""A tracker that is fed by hand."""

import itertools
from dataclasses import replace
from datetime import UTC, datetime

from onelane.api.objects import Run
from onelane.api.status import RunStatus
from onelane.controller.cache.cache import Cache
from onelane.controller.evaluator import Evaluator
from onelane.controller.tracker import Tracker
from onelane.controller.triggers import Triggers
from onelane.runs.decision import decide
from onelane.runs.snapshot import Limits

NOW = datetime(2030, 1, 1, tzinfo=UTC)
WIDE = {"jobs": {"a": {"strategy": {"matrix": {"n": list(range(256))}}, "steps": [{"run": "echo ${{ matrix.n }}"}]}}}
_versions = itertools.count(1)


def new_tracker(clock=lambda: NOW, **options):
    tracker = Tracker(Cache(), Limits(), clock, Evaluator(off_loop=None), **options)
    Triggers(tracker, lambda *_: None)
    return tracker


def new_run(name, namespace="ci", **spec):
    spec = {"image": "i", "jobs": {"a": {"steps": [{"run": "true"}]}}, **spec}
    identity = {"namespace": namespace, "name": name, "uid": name, "version": next(_versions)}
    return Run(**identity, created=NOW, spec=spec, status=RunStatus())


def examine(tracker, tracked):
    """As the run's reconcile does first."""
    snapshot = tracker.snapshot(tracked)
    tracker.take_examination(tracked, snapshot, tracker.examiner(tracked)(snapshot))


def accepted(run):
    """With its first status."""
    tracker = new_tracker()
    tracker.cache.runs.put(run)
    examine(tracker, tracked := tracker.get(run.key))
    return replace(run, version=next(_versions), status=decide(tracker.snapshot(tracked)))
