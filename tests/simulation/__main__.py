"""`make simulate`: plays many schedules on all cores, or tells the story of one."""

import argparse
import collections
import itertools
import multiprocessing
import sys
from contextlib import nullcontext

from onelane.api.ledger import Kind
from onelane.runs.lifecycle import state_of
from tests.simulation.fault_profile import Family, family_of
from tests.simulation.safeguards import SAFEGUARDS, without
from tests.simulation.schedule import RETRIED, judge, play, violations


def _describe(job):
    words = (state_of(job), job.attempt and f"attempt {job.attempt}", job.reason or job.pod_name)
    return " ".join(filter(None, words))


def _describe_entry(entry):
    words = (entry.title, entry.state, entry.joining and "joining", entry.ticket and f"ticket {entry.ticket}")
    return " ".join(filter(None, (*words, entry.reason, entry.by)))


def narrate(seconds, kind, item, gone):
    match kind:
        case "runs":
            jobs = {key: _describe(job) for key, job in item.status.jobs.items()}
            about = f"{item.status.phase} {item.status.reason or ''} {jobs}" if jobs else item.spec
            if item.status.stands_in:
                about = f"{state_of(item.status)} {item.status.message} {item.client if item.status.lock else ''}"
            about = f"{about} {item.finalizers} deleting={item.deleting} cancel={item.cancel}"
            about += "".join(f" ticket={each.ticket}" for each in item.status.members.values() if each.ticket)
            about += "".join(f" cancel-job={each}" for each in sorted(item.canceled_jobs))
        case "leases":
            about = f"{item.ledger.group} {[_describe_entry(each) for each in item.entries]} deleting={item.deleting}"
        case "pods":
            steps = ["running" if step.running else f"{step.exit_code} {step.reason}".strip() for step in item.steps]
            about = f"{item.phase} gated={item.gated} {steps} deleted={bool(item.deletion_deadline)}"
            about += f" sandbox={item.sandbox_ready} run={item.run_name}/{item.run_uid} owned={not item.ownerless}"
        case "jobs":
            about = f"owned={item.owned} finished={item.finished} suspended={item.suspended}"
        case "batch_jobs":
            about = f"{item.label} {item.annotation} pods={item.counts} suspended={item.suspended} doomed={item.doomed}"
            about += f" complete={item.complete} failed={item.failure and item.failure[0]} {item.finalizers}"
        case "job_pods":
            about = f"{item.phase} gated={item.awaits_turn} node={item.node} deleted={bool(item.deletion_deadline)}"
            about += f" owner={item.owner_uid}"
        case _:
            about = f"{item.policy.to_json()} abandoned={item.abandoned}"
            about += "".join(f" {uid}: {each.story}" for uid, each in item.promotions.items())
    print(f"{seconds:8.3f} {kind:10} {item.namespace}/{item.name} {item.uid} {'GONE' if gone else about}")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--schedules", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--family", type=Family, choices=Family, help="play only the seeds of this family")
    parser.add_argument("--without", choices=SAFEGUARDS, help="take this safeguard away")
    parser.add_argument("--tell", type=int, metavar="SEED", help="print every write of this one schedule")
    options = parser.parse_args()

    endings, found = collections.Counter(), collections.Counter()
    with without(options.without) if options.without else nullcontext():
        if options.tell is not None:
            findings = violations(play(options.tell, narrate))
            print(*findings, sep="\n")
            return bool(findings)
        wanted = (seed for seed in itertools.count(options.first_seed) if options.family in (None, family_of(seed)))
        seeds = itertools.islice(wanted, options.schedules)
        with multiprocessing.get_context("fork").Pool() as pool:
            for seed, findings, tally in pool.imap(judge, seeds, chunksize=50):
                endings += tally
                for check, finding in dict(findings).items():
                    found[check] += 1
                    if found[check] <= 5:
                        print(f"seed {seed}: {check}: {finding}", flush=True)
    retried = {reason: count for (kind, reason), count in endings.most_common() if kind == RETRIED}
    print(f"{options.schedules} schedules, {endings.total() - sum(retried.values())} runs")
    for kind in Kind:
        of_kind = {ending: count for (each, ending), count in endings.most_common() if each == kind}
        print(f"{sum(of_kind.values())} of the kind {kind}: {of_kind}")
    print(f"{sum(retried.values())} attempts were retried: {retried}")
    print(f"Violations: {dict(found) or 'none'}")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
