"""An operator with a long past and a long queue."""

import statistics
import time

from hack import cluster as clusters
from hack.benchmarks.burst import canceling, create_at_once, settling
from hack.benchmarks.reaction import Probe
from hack.benchmarks.rig import Events, Row, ratio_row, rig
from hack.harness.space import new_space
from onelane.kube.kinds import RUNS

_ROUNDS = 20
_RUNS_PER_ROUND = 500
_SAMPLES = 50
_IDLE_SECONDS = 60


def _hundred_per_group(number, _count):
    return {"group": f"line-{number % 10}", "queue": "max"}


def _come_and_go(bench, events, round_number):
    prefix = f"burst-{round_number}"
    is_settled = settling(_RUNS_PER_ROUND, canceling)
    create_at_once(bench.space, prefix, _RUNS_PER_ROUND, canceling)
    events.until(lambda run: run["metadata"]["name"].startswith(f"{prefix}-") and is_settled(run))
    bench.wait_for_quiet()
    return bench.mebibytes()


def _reactions_beside_an_empty_cluster(space):
    """By turns, as a machine's speed drifts over the minutes that it takes to store the runs."""
    with clusters.start(node=False) as other, rig(new_space(other)) as empty:
        probes = Probe(space), Probe(empty.space)
        pairs = [[probe.sample() for probe in probes] for _ in range(_SAMPLES)]
    return map(statistics.median, zip(*pairs, strict=True))


def history(cluster):
    space = new_space(cluster)
    with rig(space) as bench:
        events = Events(space, RUNS)
        memory = [_come_and_go(bench, events, number) for number in range(_ROUNDS)]
        full, empty = _reactions_beside_an_empty_cluster(space)
        yield ratio_row("Creation to Job with 10,000 finished runs", full, "an empty cluster", empty, 1.3, "ms")
        # The caches that remember what has gone are bounded, and full after 4,000 runs.
        half, end = memory[_ROUNDS // 2 - 1], memory[-1]
        measured = f"{memory[0]:.0f} MiB after 500, {half:.0f} after 5,000, {end:.0f} after 10,000"
        yield Row("Memory as runs come and go", measured, "flat: under 2% in the second half", end < 1.02 * half)
        create_at_once(space, "line", 1010, _hundred_per_group)
        bench.wait_for_quiet()
        grown = bench.mebibytes()

    with rig(space, "--leader-elect", "--leader-elect-namespace", space.namespace, counted=True) as bench:
        # Its first lists of so many runs take the API server seconds, in which the operator only seems idle.
        bench.wait_for_quiet(15)
        cpu, writes = bench.cpu_seconds(), len(bench.writes())
        time.sleep(_IDLE_SECONDS)
        share = (bench.cpu_seconds() - cpu) / _IDLE_SECONDS
        others = [path for _, path in bench.writes()[writes:] if not path.endswith("/leases/onelane-leader")]
        restarted = bench.mebibytes()
    waiting = sum(group["status"].get("waiting", 0) for group in space.groups())
    measured = f"{grown:.0f} MiB; {restarted:.0f} MiB after a restart"
    yield Row(
        f"Memory with 10,000 finished and {waiting:,} waiting", measured, "≤ 130 MiB", max(grown, restarted) <= 130
    )
    measured = f"{len(others)} writes besides the election; {share:.1%} of a core"
    yield Row(f"Idle for a minute with {waiting:,} waiting", measured, "0; under 3%", not others and share < 0.03)
