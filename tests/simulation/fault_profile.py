"""What sets one schedule apart. Rare races need several alike things at once, which an even mix hardly gives."""

import random
from dataclasses import dataclass, field, replace
from enum import StrEnum

from tests.simulation.api_model import HOME, TEAM

MAX_START_SECONDS = 20


class Family(StrEnum):
    # Only runs, in one namespace.
    RUNS = "runs"
    # With ordinary Jobs, locks and guests.
    MIXED = "mixed"
    # With retries, sweeps and cancels of single jobs.
    LONG = "long"
    # With lists of groups, weights, priorities, patterns and promotions, for all of these.
    LISTS = "lists"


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


class Mishap(StrEnum):
    """What may befall a mixed schedule."""

    HOOKS = "hooks"
    IMPOSTORS = "impostors"
    # A malformed annotation, an edited label, a suspension, or a deleted pod.
    JOB_EDITS = "job edits"
    JOB_DELETIONS = "job deletions"
    STRIPPED_RUNS = "stripped runs"
    LOST_NODES = "lost nodes"
    RUN_QUOTAS = "run quotas"
    # Admission refuses every change to an ordinary Job for a while.
    FROZEN_JOBS = "frozen jobs"
    SILENCES = "silences"
    ROLLBACKS = "rollbacks"
    GUEST_LISTS = "guest lists"
    LOCKOUTS = "lockouts"
    DELETED_NAMESPACES = "deleted namespaces"


_FAMILIES = (Family.RUNS, Family.MIXED, Family.RUNS, Family.MIXED, Family.LONG, Family.LISTS, Family.LISTS)
# Of each 20 seeds with only runs, these go for a race that the others hardly ever hit.
_CYCLE = 20
_HUNTS = {0: "leases", 10: "leases", 1: "queue limits", 2: "abandons", 3: "statuses", 4: "commits"}
_HUNTS |= {5: "strays", 6: "rivals"}
_ONLY_THE_SECOND = (0, 1, 0, 0)
# And each of these is sure to have one trouble.
_HUNTS |= {11 + number: trouble for number, trouble in enumerate(Trouble)}
# Likewise of each 20 mixed seeds.
_RACES = ("late pods", "closings", "orphans", "accepts", "holders", "displacements", "order", "forged grants")
_RACES += ("deadlocks",)
_SURE_MISHAPS = (Mishap.HOOKS, Mishap.IMPOSTORS, Mishap.STRIPPED_RUNS, Mishap.SILENCES, Mishap.ROLLBACKS)
_MIXED_HUNTS = dict(enumerate((*_RACES, *_SURE_MISHAPS, Mishap.LOCKOUTS, Mishap.GUEST_LISTS)))
# And of each 20 with long jobs.
_LONG_RACES = ("retries", "delays", "delays", "protected retries", "paused retries", "stray attempts", "late attempts")
_LONG_RACES += ("rival attempts", "forged attempts", "sweeps", "calm sweeps", "job cancels")
_LONG_TROUBLES = (Trouble.REBOOTS, Trouble.LABELS, Trouble.SUSPENSIONS, Trouble.EVICTIONS)
_LONG_HUNTS = (*_LONG_RACES, *(f"retries and {each}" for each in _LONG_TROUBLES), *["long", "long mix"] * 2)
# And of each 20 with lists.
_LIST_RACES = ("crossings", "limit edits", "tickets", "forged tickets", "weights", "ranks", "refusals", "rival lists")
_LIST_RACES += ("pause chains", "list deadlocks", "freezes", "list leases", "list sweeps")
_LIST_HUNTS = (*_LIST_RACES, *["lists"] * 3, *["calm lists"] * 2, *["list mix"] * 2)
_CALM = dict.fromkeys(("stall", "crash", "freeze", "timeout", "denial", "gap", "max_queued", "declared"), 0)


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
    # Limits so low that runs count as heavy, and that few or none are kept whole.
    most_work: int | None = None
    whole_bytes: int | None = None
    # The fewest members that arrive, of at most five.
    crowd: int = 2
    mixed: bool = False
    # The weights of runs, Jobs and locks, and of the two groups for a Job or a lock.
    kinds: tuple[int, ...] = (1, 1, 1)
    groups: tuple[int, ...] = (4, 1)
    # The chance that a member is of another namespace than the first group, and that a lock is by hand.
    guests: float = 0
    by_hand: float = 0.25
    mishaps: frozenset[Mishap] = frozenset()
    # What every policy says.
    policy: dict = field(default_factory=dict)
    # The chance that a job has `retry`, that a run has timeouts, and that it is a sweep.
    retries: float = 0
    timeouts: float = 0.05
    sweeps: float = 0
    # The chance that an attempt fails by itself, and that its pod is taken away.
    failing: float = 0.1
    preemptions: float = 0
    # The chance that a run has one job or leg canceled, and that someone acts in the delay before an attempt.
    job_cancels: float = 0
    meddling: float = 0
    # The chance that a member lists several groups, of how many, and the limits that these may have.
    lists: float = 0
    group_count: int = 2
    limits: tuple[int, ...] = (1, 1, 2, 3, 4)
    # The chance that a block has a weight, and that it has a priority.
    weights: float = 0
    priorities: float = 0
    # How often a limit is edited, a group paused and a run promoted.
    limit_edits: int = 0
    pauses: int = 0
    promotions: int = 0
    # The chance that a grant is followed at once by a short pause or an edit of a limit, and by a forged ticket.
    upsets: float = 0
    forgeries: float = 0

    @property
    def is_calm(self):
        """Whether the operators hear of everything at once, so that they can be held to the clock."""
        return not (self.stall or self.crash or self.freeze or self.timeout or self.denial or self.gap or self.skew)


def family_of(seed):
    return _FAMILIES[seed % len(_FAMILIES)]


def _number_in_family(seed):
    rounds, place = divmod(seed, len(_FAMILIES))
    return rounds * _FAMILIES.count(family_of(seed)) + _FAMILIES[:place].count(family_of(seed))


def dice_for(seed):
    return random.Random(_number_in_family(seed))


def hunt_of(seed):
    place = _number_in_family(seed) % _CYCLE
    if family_of(seed) is Family.LONG:
        return _LONG_HUNTS[place]
    if family_of(seed) is Family.LISTS:
        return _LIST_HUNTS[place]
    return _MIXED_HUNTS.get(place, "mix") if family_of(seed) is Family.MIXED else _HUNTS.get(place)


def seeds_for(hunt):
    return [seed for seed in range(70_000) if hunt_of(seed) == hunt]


def fault_profile_for(seed, dice):
    def up_to(worst):
        return dice.choice([0, 0.2, 1]) * worst

    cramped = random.Random(f"cramped {seed}")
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
        hunt=hunt_of(seed),
        most_work=cramped.choice([None, None, 1, 3000]),
        whole_bytes=cramped.choice([None, None, 1, 50_000]),
    )
    if family_of(seed) is Family.MIXED:
        return _mixed(faults, dice)
    if family_of(seed) is Family.LONG:
        return _long(faults, dice)
    if family_of(seed) is Family.LISTS:
        return _lists(faults, dice)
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
            return replace(faults, operators=2, spread=0.1, skew=2, **late_jobs, **_CALM)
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


def _mixed(faults, dice):
    faults = replace(faults, mixed=True)
    if faults.hunt not in _RACES:
        guests = dice.choice([0, 0.5, 0.5])
        troubles = frozenset(each for each in Trouble if dice.random() < 0.04)
        mishaps = frozenset(each for each in Mishap if each == faults.hunt or dice.random() < 0.15)
        faults = replace(faults, guests=guests, declared=0.9 if guests else 0.5, troubles=troubles, mishaps=mishaps)
    # Most races do harm only if someone waits for the same group.
    queue = {"spread": 0.1, "crowd": 4, "claims": _ONLY_THE_SECOND, "groups": (1, 0)}
    queue |= {"levels": (1, 0, 0, 0), "shapes": (1, 0, 0, 0, 0)}
    quick = {"starting": 0.005, "scheduling": 0.005, "declared": 0, "max_queued": 0}
    calm = queue | _CALM | quick | {"operators": 2}
    policy = {"allowedNamespaces": [HOME, TEAM], "allowedWorkflows": None, "paused": False, "limit": 1, "queue": None}
    policy |= {"maxPending": 100, "maxQueuedDuration": None}
    shared = queue | {"guests": 0.5, "declared": 1, "max_queued": 0, "policy": policy}
    match faults.hunt:
        case "late pods":
            # A pod has to come just after its Job's turn has ended, while one operator has not heard of that.
            return replace(faults, **calm, kinds=(0, 1, 0), making=0.15)
        case "closings":
            # One operator has to end a turn for a newcomer while the other lets in a pod that has just come.
            newcomers = {"claims": (0, 0, 1, 0), "spread": 6, "crowd": 2}
            return replace(faults, **calm | newcomers, kinds=(0, 1, 0), making=0.25)
        case "orphans":
            # Nothing but the operator deletes the pods of a Job that was deleted without them.
            return replace(faults, **calm, kinds=(0, 3, 1))
        case "accepts":
            # A client has to accept a grant that the operator has just taken back.
            return replace(faults, **calm, kinds=(0, 0, 1), by_hand=0.1)
        case "holders":
            mishaps = frozenset(dice.choice([(), [Mishap.FROZEN_JOBS]]))
            return replace(faults, **queue | quick, kinds=(0, 1, 1), by_hand=0.1, mishaps=mishaps, stall=0.05)
        case "displacements":
            single = policy | {"queue": "single", "protected": False}
            cancels = {"claims": (1, 0, 2, 0), "spread": 2, "policy": single}
            return replace(faults, **shared | cancels, kinds=(1, 1, 2), by_hand=0.7)
        case "order":
            # A run has to come while the run for an older Job is still being made.
            return replace(faults, **queue | _CALM | {"spread": 0.05}, kinds=(2, 1, 1), skew=0)
        case "forged grants":
            return replace(faults, **queue | quick, kinds=(0, 3, 1))
        case "deadlocks":
            return replace(faults, **shared | {"levels": (0, 0, 1, 1), "crowd": 2}, kinds=(6, 1, 1))
        case Mishap.HOOKS:
            # A hook has to be turned away, and replaced before a late request reaches it.
            return replace(faults, kinds=(0, 3, 1), claims=(1, 1, 2, 2), timeout=0.1, spread=0.1)
        case Mishap.IMPOSTORS | Mishap.STRIPPED_RUNS:
            return replace(faults, **queue, kinds=(1, 4, 1))
        case Mishap.SILENCES | Mishap.ROLLBACKS:
            return replace(faults, **queue | quick, kinds=(1, 1, 3), guests=0)
        case Mishap.GUEST_LISTS:
            return replace(faults, **shared)
        case Mishap.LOCKOUTS:
            # A guest with a second job has something left to start when it can be read again.
            return replace(faults, **shared | {"shapes": (1, 1, 0, 1, 0)}, kinds=(2, 1, 1))
    return faults


def _long(faults, dice):
    faults = replace(faults, retries=0.8, timeouts=0.25, failing=0.3, preemptions=dice.choice([0.2, 0.6]))
    mix = {"sweeps": 0.2, "job_cancels": 0.2, "meddling": 0.2}
    calm = _CALM | {"skew": 0}
    policy = {"allowedWorkflows": None, "paused": False, "queue": None, "maxQueuedDuration": None}
    # Nobody can slip in between two attempts unless someone waits.
    queue = {"spread": 0.1, "claims": _ONLY_THE_SECOND, "retries": 1, "preemptions": 0.6, "max_queued": 0}
    queue |= {"policy": policy | {"maxPending": 100}, "stall": dice.choice([0, 0.01, 0.05])}
    sweeps = {"sweeps": 0.7, "levels": (0, 4, 1, 0), "claims": _ONLY_THE_SECOND, "declared": 1, "crowd": 1}
    sweeps |= {"retries": 0.3, "timeouts": 0, "failing": 0.1, "preemptions": 0.1, "job_cancels": 0.3}
    short_queue = policy | {"maxPending": dice.choice([1, 2])}
    match faults.hunt:
        case "long":
            return replace(faults, **mix, troubles=frozenset(each for each in Trouble if dice.random() < 0.15))
        case "long mix":
            return replace(_mixed(faults, dice), **mix, kinds=(3, 1, 1))
        case "retries":
            return replace(faults, **queue)
        case "delays":
            return replace(faults, retries=1, preemptions=0.6, meddling=0.7)
        case "protected retries":
            # A sibling that fails, a newcomer or a delete has to come between two attempts.
            protected = {"declared": 1, "policy": policy | {"protected": True, "limit": 2}}
            return replace(faults, **protected, shapes=(1, 0, 3, 0, 3), preemptions=0.6, meddling=0.5)
        case "paused retries":
            return replace(faults, **queue | calm, meddling=1)
        case "stray attempts":
            # An attempt's Job has to make a second pod, without a gate, in the delay before the next.
            return replace(faults, **queue | {"preemptions": 0.2}, failing=0.7, starting=0.02, timeouts=0)
        case "late attempts":
            # The queue limit has to be shorter than the attempts and delays so far.
            return replace(faults, **queue | calm | {"max_queued": 2, "spread": 6, "timeouts": 0.5})
        case "rival attempts":
            slow = {"stall": 0.15, "timeout": 0.1, "freeze": 0.1, "crash": 0.05, "skew": 2}
            return replace(faults, **queue | slow, operators=2)
        case "forged attempts":
            return replace(faults, **queue, meddling=0.8)
        case "sweeps":
            return replace(faults, **sweeps, policy=short_queue)
        case "calm sweeps":
            return replace(faults, **calm | sweeps | {"max_queued": 2}, policy=short_queue)
        case "job cancels":
            return replace(faults, sweeps=0.3, shapes=(1, 1, 1, 1, 1), job_cancels=1)
    trouble = Trouble(faults.hunt.removeprefix("retries and "))
    return replace(faults, **queue | {"preemptions": 0.1}, troubles=frozenset([trouble]), steps=(1, 1, 2, 2, 1))


def _lists(faults, dice):
    deeds = {name: dice.choice([0, 0, 1, 3]) for name in ("limit_edits", "pauses", "promotions")}
    blocks = {"lists": 0.7, "group_count": dice.choice([2, 3, 3, 4]), "weights": 0.3, "priorities": 0.3}
    members = {"mixed": True, "kinds": (3, 1, 1), "claims": dice.choice([(3, 3, 3, 1), (1, 8, 1, 0)]), "declared": 0.7}
    members |= {"retries": 0.15, "preemptions": 0.05, "sweeps": 0.03, "job_cancels": 0.05, "meddling": 0.2}
    chances = {"guests": dice.choice([0, 0, 0.4]), "upsets": dice.choice([0, 0.1]), "forgeries": 0.01}
    faults = replace(faults, **deeds | blocks | members | chances, spread=dice.choice([0.1, 0.1, 2, 4]))
    calm = {name: 0 for name in (*_CALM, "skew") if name != "declared"}
    # Everyone is let in and waits for as long as it takes, so that nothing hides a queue that is stuck.
    policy = {"allowedWorkflows": None, "paused": False, "queue": None, "maxQueuedDuration": None, "maxPending": 100}
    queue = {"spread": 0.1, "crowd": 4, "claims": _ONLY_THE_SECOND, "max_queued": 0, "policy": policy, "guests": 0}
    queue |= {"levels": (2, 1, 0, 0), "shapes": (1, 0, 0, 0, 0), "sweeps": 0, "declared": 1, "forgeries": 0}
    undisturbed = queue | {"limit_edits": 0, "pauses": 0, "promotions": 0, "upsets": 0}
    both_levels = {"levels": (1, 0, 1, 1), "kinds": (6, 1, 1), "lists": 0.4, "group_count": dice.choice([2, 3])}
    sometimes_calm = dice.choice([calm, {}])
    match faults.hunt:
        case "calm lists":
            return replace(faults, **calm)
        case "list mix":
            troubles = frozenset(each for each in Trouble if dice.random() < 0.06)
            mishaps = frozenset(each for each in Mishap if dice.random() < 0.15)
            return replace(faults, troubles=troubles, mishaps=mishaps, kinds=(1, 1, 1))
        case "crossings":
            return replace(faults, **undisturbed | sometimes_calm | {"lists": 1, "promotions": 2}, priorities=0.6)
        case "limit edits":
            return replace(faults, **queue | sometimes_calm | {"limit_edits": 5}, lists=0.9, limits=(1, 2))
        case "tickets":
            # One operator has to start a member while the other gives back its places.
            upset = {"upsets": 0.8, "lists": 0.8, "priorities": 0.7, "stall": dice.choice([0.01, 0.05]), "spread": 1}
            return replace(faults, **queue | upset, operators=2, group_count=2, limits=(1, 1, 2))
        case "forged tickets":
            return replace(faults, **queue | {"forgeries": 0.4}, kinds=(1, 1, 1), group_count=2, limits=(1, 1, 2))
        case "weights":
            pools = {"weights": 0.6, "limits": (1, 2, 3, 3, 4), "lists": 0.4, "group_count": 2, "crowd": 5}
            return replace(faults, **undisturbed | sometimes_calm | pools | {"limit_edits": dice.choice([0, 2])})
        case "ranks":
            ranks = {"priorities": 0.7, "promotions": 3, "lists": 0.3, "group_count": 2, "limits": (1, 1, 2)}
            return replace(faults, **undisturbed | sometimes_calm | ranks)
        case "refusals":
            # A newcomer has to cancel a holder in one group, and find no room in another.
            short = {"claims": (2, 1, 3, 3), "spread": 2, "policy": policy | {"maxPending": dice.choice([0, 1])}}
            return replace(faults, **undisturbed | short, group_count=2, limits=(1, 1, 2))
        case "rival lists":
            rivals = {"claims": (2, 0, 1, 0), "levels": (1, 2, 0, 0), "shapes": (1, 2, 1, 0, 0)}
            return replace(faults, **undisturbed | rivals, lists=1, group_count=2, limits=(1, 1, 2))
        case "pause chains":
            # A pause has to outlast the queue limit, and catch a job whose run holds another group.
            paused = {"max_queued": 2, "pauses": 1, "spread": 1, "limits": (1, 1, 1, 2)}
            return replace(faults, **undisturbed | calm | both_levels | paused)
        case "list deadlocks":
            shared = {"guests": faults.guests, "policy": policy | {"allowedNamespaces": [HOME, TEAM]}}
            return replace(faults, **queue | sometimes_calm | both_levels | shared, limits=(1, 1, 2, 3))
        case "freezes":
            return replace(faults, **queue | sometimes_calm | {"pauses": 3, "promotions": 3, "declared": 0.4})
        case "list leases":
            return replace(faults, **queue | {"levels": (1, 1, 0, 0)}, operators=2, stall=0.01)
        case "list sweeps":
            sweeps = {"sweeps": 0.5, "levels": (1, 4, 1, 0), "crowd": 1, "policy": policy | {"maxPending": 1}}
            return replace(faults, **queue | sometimes_calm | sweeps)
    return faults
