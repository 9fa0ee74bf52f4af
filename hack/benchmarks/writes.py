"""How many writes the operator makes, with real pods."""

import statistics

from hack.benchmarks.rig import Row, rig
from hack.harness.journal import Journal
from hack.harness.space import new_space

_REPEATS = 5


def uncontended(cluster):
    space = new_space(cluster)
    journal, counts = Journal(cluster, space.namespace), []
    with rig(space, counted=True) as bench:
        for number in range(_REPEATS):
            before, name = len(bench.writes()), f"n{number}"
            space.create(name, concurrency=name, jobs={"main": journal.job(name, seconds=2)})
            space.finished(name)
            bench.wait_for_quiet()
            counts.append(len(bench.writes()) - before)
    yield Row(f"Writes for an uncontended run, most of {_REPEATS}", str(max(counts)), "≤ 20", max(counts) <= 20)


def _writes_per_handover(cluster, waiting):
    space = new_space(cluster)
    journal, counts = Journal(cluster, space.namespace), []

    def submit(number):
        job = journal.job(f"n{number}", hold=True)
        space.create(f"n{number}", concurrency={"group": "one", "queue": "max"}, jobs={"main": job})

    with rig(space, counted=True) as bench:
        for number in range(waiting):
            submit(number)
        space.wait("n0", phase="Running")
        for number in range(_REPEATS):
            submit(number + waiting)
            bench.wait_for_quiet()
            before = len(bench.writes())
            journal.release(f"n{number}")
            space.wait(f"n{number + 1}", phase="Running")
            bench.wait_for_quiet()
            counts.append(len(bench.writes()) - before)
    journal.release()
    return statistics.median(counts)


def per_handover(cluster):
    many, one = (_writes_per_handover(cluster, waiting) for waiting in (100, 1))
    measured = f"{many} with 100 waiting, {one} with 1"
    yield Row(f"Writes per hand-over, median of {_REPEATS}", measured, "the same", many == one)
