"""A small run's reaction while another namespace brings the costliest runs that are valid."""

import time
from concurrent.futures import ThreadPoolExecutor

from hack.benchmarks.reaction import Probe
from hack.benchmarks.rig import PATIENCE, Events, Row, ratio_row, rig
from hack.harness.space import NEVER_SCHEDULED, new_space
from onelane.kube.kinds import RUNS

_RUNS = 15
_IN_LINE = {"concurrency": {"group": "wide", "queue": "max"}, "podTemplate": NEVER_SCHEDULED}
_STEP = "echo ${{ matrix.a }} ${{ format('{0}-{1}', matrix.b, inputs.tag) }} step NUMBER"
WIDE = _IN_LINE | {
    "inputs": {"tag": "v1"},
    "jobs": {
        "main": {
            "strategy": {"matrix": {"a": list(range(16)), "b": list(range(16))}},
            "steps": [{"run": _STEP.replace("NUMBER", str(number))} for number in range(60)],
        }
    },
}
# A short spec that spends most of the work that a run may cost.
_SEARCHES = " || ".join(f"contains(inputs.list.*.x, 'no{number}')" for number in range(40))
COSTLY = _IN_LINE | {
    "inputs": {"list": [{"x": 1}] * 600},
    "jobs": {"main": {"steps": [{"run": "true", "env": {"FOUND": "${{ " + _SEARCHES + " }}"}}] * 20}},
}


def _all_under_way(legs):
    """Each run has its status, and the first a pod for each leg."""
    accepted, started = set(), set()

    def is_so(run):
        name, status = run["metadata"]["name"], run["status"]
        assert status.get("phase") != "Failed", status["message"]
        accepted.update([name] if "phase" in status else [])
        started.update([name] if sum("podName" in job for job in status.get("jobs", {}).values()) == legs else [])
        return len(accepted) == _RUNS and bool(started)

    return is_so


def _beside(cluster, title, spec, legs):
    busy, quiet = new_space(cluster), new_space(cluster)
    flags = ("-n", quiet.namespace, "--leader-elect", "--leader-elect-namespace", quiet.namespace)
    with rig(busy, *flags) as bench, ThreadPoolExecutor(2) as threads:
        probe, events = Probe(quiet), Events(busy, RUNS)
        usual, began, reactions = probe.median(20), time.perf_counter(), []
        created = threads.submit(lambda: [busy.create(f"run-{number}", **spec) for number in range(_RUNS)])
        under_way = threads.submit(events.until, _all_under_way(legs))
        while not under_way.done():
            reactions.append(probe.sample())
        created.result()
        seconds, kept = under_way.result(PATIENCE) - began, "Lost the lead" not in bench.operator.log
        peak = bench.peak_mebibytes()
    measure = f"A small run beside {_RUNS} {title}, slowest of {len(reactions)}"
    yield ratio_row(measure, max(reactions), "its usual", usual, 15, "ms")
    measured = f"{seconds:.0f} s, in {peak:.0f} MiB; the lead was {'kept' if kept else 'lost'}"
    yield Row(f"Those {_RUNS} are accepted, and the first has its pods", measured, "the lead is kept", kept)


def costly_runs(cluster):
    yield from _beside(cluster, "runs of costly expressions", COSTLY, 1)


def wide_runs(cluster):
    yield from _beside(cluster, "matrices of 16 × 16 × 60 steps", WIDE, 256)
