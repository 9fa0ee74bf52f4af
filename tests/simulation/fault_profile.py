"""What sets one schedule apart. Rare races need several alike things at once, which an even mix hardly gives."""

from dataclasses import dataclass, replace
from enum import StrEnum

MAX_START_SECONDS = 20


class Trouble(StrEnum):
    EVICTIONS = "evictions"
    REBOOTS = "reboots"
    MEMORY = "memory"
    # A sidecar that crashes, a claim that is missing, or a misspelled field.
    TEMPLATES = "templates"
    LABELS = "labels"
    GATES = "gates"
    SUSPENSIONS = "suspensions"
    QUOTAS = "quotas"


# Of each 20 seeds, these go for a race that the others hardly ever hit.
_CYCLE = 20
_HUNTS = {0: "leases", 10: "leases", 1: "queue limits", 2: "abandons", 3: "statuses", 4: "commits"}
_HUNTS |= {5: "strays", 6: "rivals"}
_ONLY_THE_SECOND = (0, 1, 0, 0)
# And each of these is sure to have one trouble.
_HUNTS |= {11 + number: trouble for number, trouble in enumerate(Trouble)}


@dataclass(frozen=True)
class FaultProfile:
    operators: int
    # The chance for each message, write, call or event.
    stall: float
    crash: float
    freeze: float
    timeout: float
    denial: float
    gap: float
    # In seconds: how far a clock may be off, the operator's queue limit, and over how long the runs arrive.
    skew: float
    max_queued: float
    spread: float
    # The weights of the job graphs, levels of group and concurrency settings in users.py.
    shapes: tuple[int, ...]
    levels: tuple[int, ...]
    claims: tuple[int, ...] = (3, 3, 3, 1)
    # The weights of the lists of steps in users.py.
    steps: tuple[int, ...] = (12, 1, 1, 1, 1)
    troubles: frozenset[Trouble] = frozenset()
    # The chance that a group starts out with a policy.
    declared: float = 0.5
    # Whether runs state a ref and a sha.
    commits: bool = False
    # The usual seconds from a Job to its pod, from that pod's open gate to its node, and from there to its step.
    making: float = 0.02
    scheduling: float = 0.02
    starting: float = 0.2
    hunt: str | None = None


def seeds_for(hunt):
    return [seed for seed in range(20_000) if _HUNTS.get(seed % _CYCLE) == hunt]


def fault_profile_for(seed, dice):
    def up_to(worst):
        return dice.choice([0, 0.2, 1]) * worst

    faults = FaultProfile(
        # Two operators race. One alone has nobody to cover for a wake-up that it loses.
        operators=dice.choice([1, 2, 2]),
        stall=dice.choice([0, 0.01, 0.05, 0.15]),
        crash=up_to(0.1),
        freeze=up_to(0.03),
        timeout=up_to(0.1),
        denial=up_to(0.05),
        gap=up_to(0.03),
        skew=up_to(2),
        # Mostly none, as a limit would end a run that is stuck, and so hide it.
        max_queued=dice.choice([0] * 7 + [3]),
        spread=dice.choice([0.1, 2, 6]),
        shapes=dice.choice([(8, 1, 1, 1, 1), (8, 1, 1, 1, 1), (1, 1, 1, 1, 1)]),
        levels=dice.choice([(2, 1, 1, 1), (2, 1, 1, 1), (1, 0, 0, 0), (0, 0, 1, 1)]),
        commits=dice.random() < 0.2,
        hunt=_HUNTS.get(seed % _CYCLE),
    )
    if faults.hunt is None or faults.hunt in list(Trouble):
        troubles = frozenset(each for each in Trouble if each == faults.hunt or dice.random() < 0.07)
        faults = replace(faults, troubles=troubles)
    match faults.hunt:
        case Trouble.REBOOTS | Trouble.MEMORY:
            return replace(faults, steps=(1, 1, 2, 2, 1))
        case Trouble.LABELS | Trouble.GATES:
            # A holder has to be stopped while someone waits.
            return replace(faults, claims=(1, 2, 4, 0), spread=dice.choice([0.1, 2]))
        case "leases":
            # A new Lease cannot work out again the order of jobs that joined late, by clocks that disagree.
            late_jobs = {"shapes": (*_ONLY_THE_SECOND, 0), "levels": _ONLY_THE_SECOND, "claims": _ONLY_THE_SECOND}
            calm = dict.fromkeys(("stall", "crash", "freeze", "timeout", "denial", "gap", "max_queued", "declared"), 0)
            return replace(faults, operators=2, spread=0.1, skew=2, **late_jobs, **calm)
        case "queue limits":
            # The limit has to run out just as a pod finds its node.
            limit = dice.uniform(0.1, 0.5)
            return replace(faults, declared=1, max_queued=limit, scheduling=limit, starting=0.005, spread=6, skew=0)
        case "abandons" | "statuses":
            # Someone has to be waiting.
            return replace(faults, spread=0.1, claims=_ONLY_THE_SECOND, declared=0)
        case "strays":
            # An ungated pod has to come just after its job was canceled, and start before the operator deletes it.
            quick = {"making": 0.06, "scheduling": 0.005, "starting": 0.005, "spread": 0.1, "declared": 0}
            return replace(faults, claims=_ONLY_THE_SECOND, stall=0.15, max_queued=0, **quick)
        case "rivals":
            # Two operators have to decide on one group at once, each knowing of other jobs that joined late.
            jobs = {"shapes": (0, 1, 1, 0, 0), "levels": _ONLY_THE_SECOND, "claims": _ONLY_THE_SECOND}
            slow = {"stall": 0.15, "timeout": 0.1, "freeze": 0.1, "skew": 2}
            calm = dict.fromkeys(("crash", "denial", "gap", "max_queued", "declared"), 0)
            return replace(faults, operators=2, spread=0.1, steps=(1, 0, 0, 0, 0), **jobs, **slow, **calm)
        case "commits":
            # An old commit reaches its group late only if its tests are slow.
            return replace(faults, commits=True, shapes=(1, 6, 1, 1, 1), levels=(0, 6, 1, 1), claims=(6, 1, 2, 0))
    return faults
