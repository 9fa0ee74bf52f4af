"""One round of chaos, from the first run to the verdict."""

import collections
import random
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from hack.cluster import wait_until
from hack.harness.journal import Journal
from hack.harness.operator import Operator
from hack.harness.space import ending, is_unfinished, new_space
from onelane.kube.kinds import PODS
from tests.chaos import verdict, workload
from tests.chaos.faults import Faults

_NAMESPACE = "chaos"
_SECONDS_PER_RUN = 0.9
_RUNS_PER_FAULT = 2
_RUNS_PER_RESTART = 100
_MOST_UNFINISHED = 30
_PATIENCE = 300


@dataclass(frozen=True)
class Report:
    endings: collections.Counter
    faults: collections.Counter
    started: int
    # How many pods executed that were born without the gate, and those of them that the verdict leaves out.
    ungated: int
    excused: list[str]
    # By kind of violation, the cases.
    violations: dict[str, list[str]]


def storm(cluster, *, runs, groups, seed, logs):
    """Both operators work at once, without leader election, which is the harder case."""
    dice, policies = random.Random(seed), workload.policies(groups)
    space, journal = new_space(cluster, _NAMESPACE), Journal(cluster, _NAMESPACE)
    for name, policy in policies.items():
        if policy:
            space.declare(name, **policy)

    work, hits, deck = [], collections.Counter(), []
    with ExitStack() as stack:
        # No queue limit, which would end a run that is stuck, and so hide it.
        flags = ("-n", _NAMESPACE, "--max-queued-duration", "0")
        operators = [stack.enter_context(Operator(cluster, logs / f"operator-{n}.log", *flags)) for n in (1, 2)]
        faults = Faults(space, operators, policies, dice, journal)

        def has_room():
            faults.relent(until=time.monotonic())
            return len(_unfinished(space)) < _MOST_UNFINISHED

        for number in range(runs):
            # On a slow machine the runs would pile up, and most faults would hit ones that only wait.
            with suppress(TimeoutError):
                wait_until(has_room, "room", timeout=30, interval=0.5)
            spec, its_work = workload.some_run(f"run-{number}", list(policies), dice, journal)
            space.create(f"run-{number}", **spec)
            work += its_work
            time.sleep(dice.uniform(0, 2 * _SECONDS_PER_RUN))
            if number % _RUNS_PER_RESTART == min(runs, _RUNS_PER_RESTART) // 2:
                hits[faults.restart_api_server.__name__] += faults.restart_api_server()
            elif number % _RUNS_PER_FAULT:
                deck = deck or dice.sample(faults.deck(), len(faults.deck()))
                fault = deck.pop()
                hits[fault.__name__] += bool(fault())
        faults.relent(until=float("inf"))
        with suppress(TimeoutError):
            wait_until(lambda: not any(_leftovers(space).values()), "the calm", timeout=_PATIENCE, interval=1)

    statuses = {run["metadata"]["name"]: run["status"] for run in space.runs()}
    limits = {name: (policy or {}).get("limit", 1) for name, policy in policies.items()}
    (logs / "journal.log").write_text("".join(f"{line}\n" for line in journal.lines))
    every_note = verdict.with_reboots(verdict.read(journal.lines), faults.reboots)
    excused = verdict.ungated_replacements(every_note, faults.tampered)
    notes = [note for note in every_note if note.pod not in excused]
    violations = {
        "overlap": list(verdict.overlaps(notes, work, limits)),
        "double start": verdict.double_starts(notes),
        "false green": list(verdict.false_greens(notes, work, statuses)),
        **_leftovers(space),
        "operator crash": [str(each.log_file) for each in operators if each.has_crashed],
    }
    endings = collections.Counter(ending({"phase": "unseen"} | status) for status in statuses.values())
    endings["deleted"] = runs - len(statuses)
    ungated = {note.pod for note in every_note if not note.gated}
    return Report(endings, hits, len({note.who for note in notes}), len(ungated), sorted(excused), violations)


def _unfinished(space):
    return [run for run in space.runs() if is_unfinished(run)]


def _leftovers(space):
    # Whatever their labels.
    pods = space.api.items(PODS.path(space.namespace))
    return {
        "stuck run": _unsettled(space),
        "leaked Lease": [lease["metadata"]["name"] for lease in space.leases()],
        "unfinished pod": [pod["metadata"]["name"] for pod in pods if is_unfinished(pod)],
    }


def _unsettled(space):
    return [
        f"{run['metadata']['name']}: {run['status'].get('message')}"
        for run in space.runs()
        if is_unfinished(run) or run["metadata"].get("finalizers")
    ]
