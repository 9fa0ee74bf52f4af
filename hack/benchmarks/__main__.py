"""`make bench`: prints each measure beside its baseline and its target, as a Markdown table."""

import argparse
import os
import platform
import sys

from hack import cluster as clusters
from hack.benchmarks.burst import bursts
from hack.benchmarks.bystanders import unlabelled_jobs
from hack.benchmarks.cancels import cancel, saved_cancel
from hack.benchmarks.crowd import canceled_sweep
from hack.benchmarks.handover import handover, job_handover, list_handover
from hack.benchmarks.history import history
from hack.benchmarks.listing import listing
from hack.benchmarks.locks import lock_handover
from hack.benchmarks.reaction import reaction
from hack.benchmarks.tenants import costly_runs, wide_runs
from hack.benchmarks.waiters import large_runs, waiter_cost, waiters
from hack.benchmarks.writes import per_handover, uncontended

WITH_PODS = (handover, job_handover, list_handover, cancel, saved_cancel, canceled_sweep, uncontended, per_handover)
CONTROL_PLANE_ALONE = (reaction, lock_handover, bursts, history, unlabelled_jobs)
CONTROL_PLANE_ALONE += (wide_runs, costly_runs, waiters, large_runs, waiter_cost, listing)
MEASURES = {measure.__name__: measure for measure in WITH_PODS + CONTROL_PLANE_ALONE}


def main():
    parser = argparse.ArgumentParser(prog="python -m hack.benchmarks", description=__doc__)
    parser.add_argument("--only", choices=MEASURES, action="append", help="repeatable; default: all")
    chosen = parser.parse_args().only or MEASURES

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| measure | measured | target | holds |\n| --- | --- | --- | --- |", flush=True)
    missed = False
    try:
        for measure in map(MEASURES.get, chosen):
            # A cluster for each, so that none pays for what another left behind.
            with clusters.start(node=measure in WITH_PODS) as cluster:
                for row in measure(cluster):
                    missed |= not row.holds
                    print(f"| {row.measure} | {row.measured} | {row.target} | {'yes' if row.holds else 'NO'} |")
                    sys.stdout.flush()
    except clusters.ClusterUnavailable as lack:
        return str(lack)
    return missed


if __name__ == "__main__":
    sys.exit(main())
