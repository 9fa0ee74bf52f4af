"""Many runs at once."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from hack.benchmarks.reaction import Probe
from hack.benchmarks.rig import Events, ratio_row, rig
from hack.harness.space import NEVER_SCHEDULED, new_space
from onelane.kube.kinds import RUNS

_CLIENTS = 8


def canceling(_number, _count):
    return {"group": "one", "cancelInProgress": True}


def queueing(number, count):
    return {"group": f"group-{number % (count // 10)}", "queue": "max"}


def create_at_once(space, prefix, count, concurrency):
    def create(number):
        space.create(f"{prefix}-{number}", concurrency=concurrency(number, count), podTemplate=NEVER_SCHEDULED)

    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(create, range(count)))


def settling(count, concurrency):
    """Settled: each run has its status, each group's holder has its pod, and all that were displaced have ended."""
    holders, waiters = (1, 0) if concurrency is canceling else (count // 10, count - count // 10)
    runs = {"ended": set(), "holds": set(), "waits": set()}

    def is_settled(run):
        name, status = run["metadata"]["name"], run["status"]
        if name.startswith("burst-") and "phase" in status:
            has_pod = "podName" in status["jobs"]["main"] and "stop" not in status
            for each in runs.values():
                each.discard(name)
            runs["ended" if status["phase"] == "Failed" else "holds" if has_pod else "waits"].add(name)
        return [len(each) for each in runs.values()] == [count - holders - waiters, holders, waiters]

    return is_settled


@dataclass(frozen=True)
class Burst:
    creating: float
    settling: float
    cpu_seconds: float
    usual_reaction: float
    reactions: list[float]


def _burst(cluster, count, concurrency, *, probed=False):
    space = new_space(cluster)
    with rig(space) as bench, ThreadPoolExecutor(2) as threads:
        probe, events = Probe(space), Events(space, RUNS)
        usual = probe.median(20 if probed else 2)
        bench.wait_for_quiet()
        cpu, began = bench.cpu_seconds(), time.perf_counter()
        created = threads.submit(lambda: (create_at_once(space, "burst", count, concurrency), time.perf_counter())[1])
        settled = threads.submit(events.until, settling(count, concurrency))
        reactions = []
        while probed and not settled.done():
            reactions.append(probe.sample())
        times = (created.result() - began, settled.result() - began)
        bench.wait_for_quiet()
        return Burst(*times, bench.cpu_seconds() - cpu, usual, reactions)


def bursts(cluster):
    for title, concurrency in {"one canceling group": canceling, "100 `queue: max` groups": queueing}.items():
        small, large = _burst(cluster, 100, concurrency), _burst(cluster, 1000, concurrency)
        measure = f"1,000 runs into {title}"
        yield ratio_row(f"{measure}: settled", large.settling, "creating them", large.creating, 8)
        yield ratio_row(f"{measure}: operator CPU", large.cpu_seconds, "100 runs", small.cpu_seconds, 12)
        probed = _burst(cluster, 1000, concurrency, probed=True)
        measure = f"A quiet group meanwhile, median of {len(probed.reactions)} (slowest: {max(probed.reactions):.1f} s)"
        yield ratio_row(measure, statistics.median(probed.reactions), "its usual", probed.usual_reaction, 10, "ms")
