"""What Jobs without the label cost the operator, beside a twin that serves an empty namespace meanwhile."""

import operator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from hack.benchmarks.rig import Row, rig
from hack.harness.ordinary_jobs import labelled_job
from hack.harness.space import new_space
from onelane.kube.kinds import JOBS

JOB_COUNT = 5000
_CLIENTS = 8


class Usage(NamedTuple):
    requests: int
    mebibytes: float
    cpu_seconds: float

    @classmethod
    def of(cls, bench):
        bench.wait_for_quiet(3)
        return cls(len(bench.requests()), bench.mebibytes(), bench.cpu_seconds())

    def since(self, earlier):
        return Usage(*map(operator.sub, self, earlier))

    def __str__(self):
        return f"{self.requests} requests, {self.mebibytes:.1f} MiB, {self.cpu_seconds:.2f} s of CPU"


# Two idle operators can differ by one periodic check of their five watches. For each of 5,000 Jobs, the rest
# is 200 bytes and 0.1 ms, so even an operator that read each Job only to drop it would miss.
_NOISE = Usage(requests=5, mebibytes=1, cpu_seconds=0.5)


def _row(measure, ours, twin):
    holds = all(map(operator.le, ours.since(twin), _NOISE))
    return Row(measure, f"{ours}; without the Jobs, {twin}", f"the same, within {_NOISE}", holds)


def _create_jobs(space, count):
    """Suspended, so that the cluster makes no pods for them."""

    def create(number):
        body = labelled_job("", None, gate=False, suspend=True) | {"metadata": {"name": f"n{number}"}}
        space.api.request("POST", JOBS.path(space.namespace), body)

    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(create, range(count)))


def unlabelled_jobs(cluster, count=JOB_COUNT):
    crowded, empty = new_space(cluster), new_space(cluster)
    with rig(crowded, counted=True) as ours, rig(empty, counted=True) as twin:
        before = {each: Usage.of(each) for each in (ours, twin)}
        _create_jobs(crowded, count)
        added = [Usage.of(each).since(usage) for each, usage in before.items()]
    yield _row(f"Added while {count:,} Jobs without the label are created", *added)

    starts = []
    for space in (crowded, empty):
        with rig(space, counted=True) as bench:
            starts.append(Usage.of(bench))
    yield _row(f"A start among those {count:,} Jobs", *starts)
