"""One round of chaos, from the first run to the verdict."""

import collections
import json
import random
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from hack.cluster import wait_until
from hack.harness.journal import Journal
from hack.harness.operator import Operator
from hack.harness.space import ending, is_unfinished
from onelane.api import names
from onelane.kube.kinds import JOBS, LEASES, PODS, RUNS, UNFINISHED
from tests.chaos import queues, verdict
from tests.chaos.faults import Faults
from tests.chaos.locks import Locks
from tests.chaos.namespaces import Namespaces
from tests.chaos.on_call import OnCall
from tests.chaos.results import Results, member_name
from tests.chaos.workload import Workload

_SECONDS_PER_RUN = 0.9
_RUNS_PER_FAULT = 2
_RUNS_PER_RESTART = 100
_RUNS_PER_DEED = 10
_MOST_UNFINISHED = 30
_PATIENCE = 300


@dataclass(frozen=True)
class Report:
    endings: collections.Counter
    faults: collections.Counter
    # By kind of member, how many jobs or commands executed.
    started: collections.Counter
    # For lists, weights and priorities, how many of those had one.
    claims: dict[str, collections.Counter]
    # How many pauses, promotions and edits of limits there were.
    deeds: collections.Counter
    # How many starts were beside another member of a group, and how many members gave back their places.
    crowds: int
    gave_back: int
    # How many attempts executed after a job's first, and by reason, those that the statuses list as retried.
    later_attempts: int
    retried: collections.Counter
    # How many locks were abandoned after their clients had been killed.
    abandoned: int
    # How many pods executed that were born without the gate, and those of them that the verdict leaves out.
    ungated: int
    excused: list[str]
    # By kind of violation, the cases.
    violations: dict[str, list[str]]


def storm(cluster, *, runs, groups, seed, logs):
    """`runs` counts members of every kind. Both operators work at once, with no election: the harder case."""
    journal = Journal(cluster, "chaos")
    namespaces = Namespaces(cluster, groups, journal)
    results, hits, deck, sightings = Results(namespaces), collections.Counter(), [], []
    # What a fault finds to choose from depends on timing, and must not change the members.
    dice, dice_for_faults = random.Random(seed), random.Random(f"faults {seed}")
    with ExitStack() as stack:
        # No queue limit, which would end a run that is stuck, and so hide it.
        flags = ("--max-queued-duration", "0")
        operators = [stack.enter_context(Operator(cluster, logs / f"operator-{n}.log", *flags)) for n in (1, 2)]
        locks = stack.enter_context(Locks(journal, logs))
        workload = Workload(namespaces, locks, dice, journal)
        faults = Faults(namespaces, operators, locks, results, dice_for_faults, journal)
        on_call = OnCall(cluster, namespaces, random.Random(f"on call {seed}"), faults.end_after, logs / "on-call.log")
        # Even a short storm plays every fault.
        fault_count = max(runs // _RUNS_PER_FAULT, len(faults.deck()))

        def look_at_queues():
            """Returns the unfinished runs by member, and the members that wait."""
            unfinished = {member_name(run): run for run in namespaces.items(RUNS, fieldSelector=UNFINISHED)}
            waiters, held = queues.standing(workload.work, {name: run["status"] for name, run in unfinished.items()})
            sightings.append((time.monotonic(), queues.idle_waiters(waiters, held | on_call.paused)))
            return unfinished, waiters

        def has_room():
            faults.relent(until=time.monotonic())
            unfinished, _ = look_at_queues()
            return len(unfinished) < _MOST_UNFINISHED

        def is_calm():
            faults.relent(until=float("inf"))
            look_at_queues()
            return not any(_leftovers(namespaces, locks).values())

        played = rested = due_rest = 0
        for number in range(runs):
            # On a slow machine the runs would pile up, and most faults would hit ones that only wait.
            with suppress(TimeoutError):
                wait_until(has_room, "room", timeout=30, interval=0.5)
            workload.add(number)
            while played < (number + 1) * fault_count / runs:
                deck = deck or faults.deck()
                fault, played = deck.pop(), played + 1
                hits[fault.__name__] += bool(fault())
            on_call.catch_up(number // _RUNS_PER_DEED + 1, *look_at_queues())
            # The commands' time comes out of the rest between members, so they make the storm no longer.
            due_rest += dice.uniform(0, 2 * _SECONDS_PER_RUN)
            rest = max(0, due_rest - rested - on_call.seconds_spent)
            time.sleep(rest)
            rested += rest
            if number % _RUNS_PER_RESTART == min(runs, _RUNS_PER_RESTART) // 2:
                hits[faults.restart_api_server.__name__] += faults.restart_api_server()
        with suppress(TimeoutError):
            wait_until(is_calm, "the calm", timeout=_PATIENCE, interval=1)
        leftovers = _leftovers(namespaces, locks)

    results.gather(finished_only=False)
    work, statuses = workload.work, results.statuses
    also_green = results.complete_jobs | {client.name for client in locks.clients if client.process.returncode == 0}
    (logs / "journal.log").write_text("".join(f"{line}\n" for line in journal.lines))
    (logs / "statuses.log").write_text(json.dumps(statuses, indent=1))
    every_note = verdict.with_reboots(verdict.read(journal.lines), faults.reboots)
    excused = verdict.ungated_replacements(every_note, faults.tampered)
    notes = [note for note in every_note if note.pod not in excused]
    violations = {
        "overlap": list(verdict.overlaps(notes, work, namespaces.limits)),
        "overlap of attempts": list(verdict.overlapping_attempts(notes)),
        "double start": verdict.double_starts(notes, work),
        "wrong retry": list(verdict.wrong_retries(notes, work, statuses)),
        "missed retry": list(verdict.missed_retries(work, statuses, results.deleted_runs)),
        "false green": list(verdict.false_greens(notes, work, statuses, also_green, faults.deleted_pods)),
        "stranger let in": verdict.trespasses(notes, work),
        "deadlock between lists": list(verdict.needless_deadlocks(work, statuses)),
        "stuck queue": queues.stuck(sightings),
        **leftovers,
        "operator crash": [str(each.log_file) for each in operators if each.has_crashed],
        "client crash": locks.crashed(),
        "failed command": on_call.failures,
    }
    endings = collections.Counter(ending({"phase": "unseen"} | status) for status in statuses.values())
    endings["deleted"] = runs - len(statuses)
    executed = {note.who for note in notes}

    def started(has_trait=bool):
        return collections.Counter(each.kind for each in work if each.who in executed and has_trait(each))

    ungated = {note.pod for note in every_note if note.born == "ungated"}
    jobs = [job for status in statuses.values() for job in status.get("jobs", {}).values()]
    return Report(
        endings=endings,
        faults=hits,
        started=started(),
        claims={
            "a list": started(lambda each: each.has_list),
            "a weight": started(lambda each: each.weights),
            "a priority": started(lambda each: each.has_priority),
        },
        deeds=on_call.deeds,
        crowds=len(list(verdict.crowds(notes, work))),
        gave_back=sum("ticket" in each for each in (*statuses.values(), *jobs)),
        later_attempts=len({(note.who, note.attempt) for note in notes if note.attempt > 1}),
        retried=collections.Counter(earlier["reason"] for job in jobs for earlier in job.get("earlierAttempts", [])),
        abandoned=len(locks.abandoned),
        ungated=len(ungated),
        excused=sorted(excused),
        violations=violations,
    )


def _leftovers(namespaces, locks):
    def names_of(kind, is_left=bool, **query):
        return [item["metadata"]["name"] for item in namespaces.items(kind, **query) if is_left(item)]

    def is_undecided(job):
        return not {"Complete", "Failed"} & {each["type"] for each in job["status"].get("conditions", [])}

    return {
        "stuck run": [
            f"{run['metadata']['name']}: {run['status'].get('message')}"
            for run in namespaces.items(RUNS)
            if is_unfinished(run) or run["metadata"].get("finalizers")
        ],
        "stuck Job": [name for name in names_of(JOBS, is_undecided) if name.startswith("job-")],
        "stuck client": [client.name for client in locks.living()],
        "stuck namespace": namespaces.terminating(),
        "leaked Lease": names_of(LEASES, labelSelector=names.GROUP_LABEL),
        # Whatever their labels.
        "unfinished pod": names_of(PODS, is_unfinished),
    }
