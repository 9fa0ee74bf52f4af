"""From creating a run in a free group until its Job exists."""

import itertools
import statistics
import time

from hack.benchmarks.rig import Events, Row, ratio_row, rig, time_one_write
from hack.harness.space import NEVER_SCHEDULED, new_space
from onelane.api import names
from onelane.kube.kinds import JOBS

SAMPLES = 200
# Long enough for the work that follows a Job, so that one sample does not wait for the last.
_PAUSE = 0.15


class Probe:
    def __init__(self, space):
        self._space = space
        self._jobs = Events(space, JOBS)
        self._names = (f"probe-{time.time_ns()}-{number}" for number in itertools.count())

    def sample(self):
        name, asked = next(self._names), time.perf_counter()
        self._space.create(name, concurrency=name, podTemplate=NEVER_SCHEDULED)
        seconds = self._jobs.until(lambda job: job["metadata"]["labels"][names.RUN_LABEL] == name) - asked
        time.sleep(_PAUSE)
        self._space.delete(name)
        time.sleep(_PAUSE)
        return seconds

    def median(self, count):
        return statistics.median(self.sample() for _ in range(count))


def reaction(cluster):
    space = new_space(cluster)
    reactions, writes = [], []
    with rig(space):
        probe = Probe(space)
        for number in range(SAMPLES):
            reactions.append(probe.sample())
            writes.append(time_one_write(space, f"n{number}"))
    median, write = statistics.median(reactions), statistics.median(writes)
    yield ratio_row(f"Creation to Job, median of {SAMPLES}", median, "one API write", write, 15, "ms")
    slow = statistics.quantiles(reactions, n=100)[98]
    yield Row("Creation to Job, p99", f"{slow * 1000:.1f} ms = {slow / write:.2f} × one API write", "none", True)
