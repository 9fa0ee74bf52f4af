"""What people meant and what really executed, known without reading any status. A group is its namespace and title."""

from dataclasses import dataclass, field

from onelane.api import names
from onelane.api.group import Policy
from onelane.api.objects import Key
from onelane.api.on_call import Promotion
from onelane.api.status import RunStatus

# By group, the block that was written for it.
Asks = dict[Key, dict]


def asks_in(spec, namespace):
    """Of a run, a job or a lock."""
    written = spec.get("concurrency", [])
    blocks = written if isinstance(written, list) else [written]
    return {Key(block.get("namespace", namespace), block["group"]): block for block in blocks}


def places_of(block, limit):
    weight = block.get("weight", 1)
    return limit if weight == "all" else min(weight, limit)


@dataclass
class Spell:
    """A time in which one pod of an ordinary Job, or the work under a lock, really executed."""

    start: float
    end: float | None = None
    exit_code: int | None = None
    signalled: bool = False
    # Whether Onelane was the cause of that signal.
    canceled: bool = False


@dataclass(kw_only=True)
class Member:
    namespace: str
    name: str
    uid: str
    created: float
    groups: Asks
    # Whether a person, or a timeout of its own, may have stopped its work.
    disturbed: bool = False
    # A lock's client is dead, or the node of an ordinary Job's pod is off, so nobody will ever report its end.
    lost: bool = False
    # False for an ordinary Job that has never had the label, and so is none of Onelane's business.
    labelled: bool = True

    @property
    def key(self):
        return Key(self.namespace, self.name)


@dataclass(kw_only=True)
class Submission(Member):
    """A run with jobs."""

    # By the name of its first attempt's Job, each job's own groups, and its key in the status.
    job_groups: dict[str, Asks]
    job_keys: dict[str, str]
    spec: dict
    rerun: bool
    # How many steps each of its jobs has, and the name of its pod template, if any.
    steps: int
    template: str | None
    # Whether a job was canceled before the run had a status.
    edited_early: bool = False

    def job_spec(self, key):
        return self.spec["jobs"][names.job_id_of(key)]

    def retry_of(self, key):
        return self.job_spec(key).get("retry", {"limit": 0, "reasons": [], "delay": "0s"})

    def own_groups(self, key):
        return self.job_groups.get(names.job_name(self.name, self.uid, key), {}) if key else self.groups

    def groups_of(self, key):
        """The run's and the job's own."""
        return [*self.groups, *self.own_groups(key)]


@dataclass(kw_only=True)
class Outsider(Member):
    """Work that a stand-in stands for."""

    spells: list[Spell] = field(default_factory=list)
    # What an edit made of a Job's label before any status had recorded it. The operator may have read either.
    other_group: Key | None = None

    @property
    def is_executing(self):
        return any(spell.end is None for spell in self.spells)

    @property
    def successes(self):
        """A Job counts a pod that exits 0 when its owner deletes it. That is the Job's own word, and not Onelane's."""
        return sum(spell.exit_code == 0 and not spell.canceled for spell in self.spells)

    @property
    def lasting_spells(self):
        """Without that of a person who was told of a lock just after they had canceled it."""
        return [spell for spell in self.spells if spell.start != spell.end]


@dataclass(kw_only=True)
class JobRecord(Outsider):
    """It has no groups if it has no label or a malformed annotation."""

    completions: int
    # Whether it became Complete, and whether a status ever recorded it.
    complete: bool = False
    recorded: bool = False
    # Whether someone stripped, replaced or pre-empted the run that stood for it.
    run_taken: bool = False

    @property
    def has_done_its_work(self):
        return self.complete and self.successes >= self.completions

    @property
    def stand_in(self):
        return Key(self.namespace, names.stand_in_name(self.name, self.uid))


@dataclass(kw_only=True)
class LockRecord(Outsider):
    by_hand: bool
    # Whether its client is going to be killed or cut off. To abandon it while it works would be a false word.
    ill_fated: bool

    @property
    def has_done_its_work(self):
        return self.successes > 0


@dataclass
class History:
    # By the UID of the run, or of the ordinary Job.
    submissions: dict[str, Submission] = field(default_factory=dict)
    locks: dict[str, LockRecord] = field(default_factory=dict)
    jobs: dict[str, JobRecord] = field(default_factory=dict)
    # By run UID, the status that a person or an earlier release wrote.
    overwritten: dict[str, RunStatus] = field(default_factory=dict)
    # By group, each policy with the time that it came into force.
    policies: dict[Key, list[tuple[float, Policy]]] = field(default_factory=dict)
    # By group and run UID, each promotion with its time.
    promotions: dict[tuple[Key, str], list[tuple[float, Promotion]]] = field(default_factory=dict)
    # The namespaces that have refused the operator for a while, or were deleted.
    troubled: set[str] = field(default_factory=set)
    # Who was found waiting with nobody in the way.
    stalls: list[str] = field(default_factory=list)

    @property
    def outsiders(self):
        return [*self.jobs.values(), *self.locks.values()]

    def behind(self, run):
        """The work that a run has or stands for. A run that only claims to stand for a Job has none."""
        if "forJob" not in run.spec:
            return self.submissions.get(run.uid) or self.locks.get(run.uid)
        job = self.jobs[run.spec["forJob"]["uid"]]
        return job if run.key == job.stand_in and len(run.spec) == 1 else None

    def policies_between(self, group, start=0.0, end=float("inf")):
        return _in_force(self.policies.get(group, [(0.0, Policy())]), start, end)

    def promotions_between(self, group, uid, start, end):
        """None stands for the time before the first."""
        return _in_force([(0.0, None), *self.promotions.get((group, uid), ())], start, end)

    def is_paused_for(self, group, uid, start, end):
        """All that time."""
        is_let_through = any(each and each.through_pause for each in self.promotions_between(group, uid, start, end))
        return not is_let_through and all(policy.paused for policy in self.policies_between(group, start, end))


def _in_force(changes, start, end):
    first = [value for since, value in changes if since <= start][-1]
    return [first, *(value for since, value in changes if start < since <= end)]
