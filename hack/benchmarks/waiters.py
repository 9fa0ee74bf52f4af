"""What waiting runs cost: ten thousand small ones, and sixty that are as large as a spec may be."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from hack.benchmarks.burst import create_at_once
from hack.benchmarks.rig import MEMORY_LIMIT, PATIENCE, Events, Row, ratio_row, rig
from hack.cluster import wait_until
from hack.harness import release
from hack.harness.space import NEVER_SCHEDULED, is_unfinished, new_space
from onelane.api import names
from onelane.kube.kinds import JOBS, RUNS

_GROUPS, _WAITERS = 200, 10_000
_LARGE_RUNS = 60
# 450 KiB of small values, which take many times that once they are parsed.
_LARGE_INPUTS = {"samples": [{"id": number, "tags": ["a"]} for number in range(18_150)]}
_COSTED_GROUPS, _COSTED_WAITERS, _ROUNDS = 200, 2000, 5


def in_groups(count):
    return lambda number, _count: {"group": f"line-{number % count}", "queue": "max"}


def _await_waiters(bench, count):
    def all_wait():
        return sum(group.get("status", {}).get("waiting", 0) for group in bench.space.groups()) == count

    wait_until(all_wait, f"{count} waiters", timeout=PATIENCE, interval=5)
    bench.wait_for_quiet(3)


def _memory_row(title, before, after):
    measured = f"{before:.0f} MiB; {after:.0f} MiB after a restart"
    return Row(f"Peak memory with {title}", measured, f"≤ {MEMORY_LIMIT} MiB", max(before, after) <= MEMORY_LIMIT)


def _peak_after_a_restart(space):
    with rig(space) as bench:
        # Long enough for the sweep, and for a re-check of the cache.
        bench.wait_for_quiet(15)
        return bench.peak_mebibytes()


def _bare_list(space):
    began = time.perf_counter()
    assert len(space.api.items(RUNS.path(space.namespace))) >= _WAITERS
    return time.perf_counter() - began


def _start_to_first_job(space, name):
    jobs, began = Events(space, JOBS), time.perf_counter()
    with rig(space, settled=False):
        space.create(name, concurrency=name, podTemplate=NEVER_SCHEDULED)
        return jobs.until(lambda job: job["metadata"]["labels"][names.RUN_LABEL] == name) - began


def waiters(cluster):
    space = new_space(cluster)
    with rig(space) as bench:
        create_at_once(space, "line", _WAITERS + _GROUPS, in_groups(_GROUPS))
        _await_waiters(bench, _WAITERS)
        before = bench.peak_mebibytes()
    yield _memory_row(f"{_WAITERS:,} small runs waiting in {_GROUPS} groups", before, _peak_after_a_restart(space))
    pairs = [(_start_to_first_job(space, f"new-{number}"), _bare_list(space)) for number in range(3)]
    start, listing = map(statistics.median, zip(*pairs, strict=True))
    yield ratio_row("A restart with those: time to a new run's Job, median of 3", start, "a bare list", listing, 4)


def large_runs(cluster):
    space, line = new_space(cluster), {"concurrency": {"group": "line", "queue": "max"}, "podTemplate": NEVER_SCHEDULED}
    large = [f"large-{number}" for number in range(_LARGE_RUNS)]
    with rig(space) as bench, ThreadPoolExecutor(4) as clients:
        space.create("holder", **line)
        space.wait("holder", "main", podName=bool)
        list(clients.map(lambda name: space.create(name, inputs=_LARGE_INPUTS, **line) and None, large))
        _await_waiters(bench, _LARGE_RUNS)
        before = bench.peak_mebibytes()
    yield _memory_row(f"{_LARGE_RUNS} waiting runs of 450 KiB", before, _peak_after_a_restart(space))
    with rig(space) as bench:
        for name in large:
            space.cancel(name)
        _await_waiters(bench, 0)
        before = bench.peak_mebibytes()
    assert not any(is_unfinished(space.get(name)) for name in large)
    yield _memory_row(f"those {_LARGE_RUNS} canceled and finished", before, _peak_after_a_restart(space))


def waiter_cost(cluster):
    """The two take turns, so that both meet the same machine."""
    ours, theirs = (version.operator_options(cluster) for version in (release.CHECKED_OUT, release.install()))
    with rig(new_space(cluster), **ours) as new, rig(new_space(cluster), **theirs) as old:
        spent = {new: 0, old: 0}
        for bench in spent:
            create_at_once(bench.space, "holder", _COSTED_GROUPS, in_groups(_COSTED_GROUPS))
            _await_waiters(bench, 0)
        for number in range(_ROUNDS):
            for bench in spent:
                cpu = bench.cpu_seconds()
                create_at_once(bench.space, f"round-{number}", _COSTED_WAITERS, in_groups(_COSTED_GROUPS))
                _await_waiters(bench, _COSTED_WAITERS * (number + 1))
                spent[bench] += (bench.cpu_seconds() - cpu) / (_COSTED_WAITERS * _ROUNDS)
    yield ratio_row("The operator's CPU for a run that waits", spent[new], "the last release's", spent[old], 0.6, "ms")
