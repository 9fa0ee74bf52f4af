"""`make chaos`: runs, ordinary Jobs and locks on a throwaway cluster under random faults, judged by what executed."""

import argparse
import sys

from hack import cluster as clusters
from hack.cluster.tools import CHECKOUT
from tests.chaos.storm import storm


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--runs", type=int, default=300, help="members: of five, one is a Job and one a lock")
    parser.add_argument("--groups", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="fixes the runs and the faults, though not their timing")
    options = parser.parse_args()
    logs = CHECKOUT / ".tools/chaos"
    logs.mkdir(parents=True, exist_ok=True)
    for earlier in logs.glob("*.log"):
        earlier.unlink()

    print(f"{options.runs} members in {options.groups} groups, a second or more each. The logs go to {logs}.")
    try:
        with clusters.start() as cluster:
            report = storm(cluster, logs=logs, **vars(options))
    except clusters.ClusterUnavailable as lack:
        return str(lack)
    print(f"Faults that hit: {dict(report.faults.most_common())}")
    print(f"Endings: {dict(report.endings.most_common())}")
    print(f"Work that executed, by kind of member: {dict(report.started.most_common())}")
    for claim, kinds in report.claims.items():
        print(f"Of that, with {claim}: {dict(kinds.most_common())}")
    print(f"Done on call: {dict(report.deeds.most_common())}")
    print(f"Starts beside another member of a group: {report.crowds}")
    print(f"Members that gave back their places: {report.gave_back}")
    print(f"Attempts that were retried: {dict(report.retried.most_common())}")
    print(f"Attempts that executed after a job's first: {report.later_attempts}")
    print(f"Locks that were abandoned after a killed client: {report.abandoned}")
    print(f"Pods that executed without a gate: {report.ungated}, with these replacements excused: {report.excused}")
    for kind, cases in report.violations.items():
        print(f"{kind}: {len(cases)}", *cases, sep="\n  ")
    return any(report.violations.values())


if __name__ == "__main__":
    sys.exit(main())
