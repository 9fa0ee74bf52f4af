"""All that is known once a schedule has been played."""

import collections
import itertools
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from onelane.api.ledger import NO_LEDGER, Ledger
from onelane.api.objects import Key, Lease, Run
from onelane.api.status import RunStatus
from tests.simulation.api_model import ApiModel
from tests.simulation.excuses import is_unstoppable
from tests.simulation.fault_profile import FaultProfile
from tests.simulation.history import History, Member
from tests.simulation.kubelet import Kubelet

FOREVER = float("inf")


@dataclass
class Writes:
    # By UID, each run as it was created, with the time.
    runs: dict[str, tuple[float, Run]] = field(default_factory=dict)
    # By run UID, every status that an operator stored, with its time.
    statuses: dict[str, list[tuple[float, RunStatus]]] = field(default_factory=dict)
    # By run UID, each write that changed its status, as the time and the run before and after.
    decisions: dict[str, list[tuple[float, Run, Run]]] = field(default_factory=dict)
    latest: dict[str, Run] = field(default_factory=dict)
    # By Lease UID, every version with its time.
    leases: dict[str, list[tuple[float, Lease]]] = field(default_factory=dict)

    def note(self, seconds, kind, item, overwritten):
        if kind == "runs":
            self.runs.setdefault(item.uid, (seconds, item))
            # The operator answers only for the statuses that it wrote.
            if item.status is not overwritten.get(item.uid):
                self.statuses.setdefault(item.uid, []).append((seconds, item.status))
                if (before := self.latest.get(item.uid, item)).status is not item.status:
                    self.decisions.setdefault(item.uid, []).append((seconds, before, item))
            self.latest[item.uid] = item
        elif kind == "leases":
            self.leases.setdefault(item.uid, []).append((seconds, item))


class Tenure(NamedTuple):
    """From a member's first start to its last end, so that the time between two attempts is its own too."""

    run: Member
    # The name of its first Job, unless the whole run is the member.
    job: str | None
    # What it asks of the group.
    block: dict
    start: float
    end: float


class LedgerWrite(NamedTuple):
    group: Key
    # It was decided between these two times.
    since: float
    time: float
    old: Ledger
    new: Ledger

    @property
    def granted(self):
        return [entry for entry in self.new.holders if entry.member not in {each.member for each in self.old.holders}]


@dataclass(frozen=True)
class Aftermath:
    faults: FaultProfile
    history: History
    writes: Writes
    api: ApiModel
    # By the name of one of Onelane's own pods, and by the UID of an ordinary Job's.
    kubelets: dict[str, Kubelet]
    nodes: dict
    came_to_rest: bool

    @property
    def statuses(self):
        return self.writes.statuses

    @cached_property
    def members(self):
        """The UIDs of the runs that any ledger has listed."""
        return {entry.uid for versions in self.writes.leases.values() for _, each in versions for entry in each.entries}

    @cached_property
    def all_executions(self):
        return [execution for kubelet in self.kubelets.values() for execution in kubelet.executions]

    @cached_property
    def executions(self):
        """Those that the operator could have prevented. `unchecked_stray` judges the rest."""
        return [execution for execution in self.all_executions if not is_unstoppable(execution.origin)]

    @cached_property
    def launches(self):
        """By the name of a Job, when a status first allowed it."""
        statuses = (each for versions in self.statuses.values() for each in reversed(versions))
        return {job.job_name: time for time, status in statuses for job in status.jobs.values() if job.job_name}

    def recorded_pods(self, origin):
        """By UID, when a status first recorded each pod of that Job."""
        jobs = ((time, job) for time, status in reversed(self.statuses[origin.run_uid]) for job in status.jobs.values())
        return {job.pod_uid: time for time, job in jobs if job.job_name == origin.job_name and job.pod_uid}

    def last_status(self, uid):
        return self.statuses[uid][-1][1]

    def stand_ins(self, work):
        """The UIDs of the runs that have stood for a Job or a lock."""
        return [uid for uid, (_, run) in self.writes.runs.items() if self.history.behind(run) is work]

    def groups_of(self, work):
        """A Job whose label was edited before the operator read it is in the group that the edit names."""
        read = {self.last_status(uid).group for uid in self.stand_ins(work)}
        return {work.other_group: {}} if work.other_group and work.other_group.name in read else work.groups

    def work_of(self, uid):
        return self.history.behind(self.writes.runs[uid][1])

    def asks_of(self, member):
        (uid, key), work = member, self.work_of(member[0])
        if uid in self.history.submissions:
            return work.own_groups(key)
        return self.groups_of(work) if work else {}

    @cached_property
    def ledger_writes(self):
        """In the order of time."""
        return sorted(
            (
                LedgerWrite(
                    Key(lease.namespace, lease.ledger.group),
                    since,
                    time,
                    old.ledger if old else NO_LEDGER,
                    lease.ledger,
                )
                for versions in self.writes.leases.values()
                for (since, old), (time, lease) in itertools.pairwise([(0.0, None), *versions])
            ),
            key=lambda write: write.time,
        )

    @cached_property
    def tenures(self) -> dict[Key, list[Tenure]]:
        members, by_group = collections.defaultdict(list), collections.defaultdict(list)
        for execution in self.executions:
            members[execution.run_uid, None].append(execution)
            members[execution.run_uid, execution.job].append(execution)
        for (uid, job), executions in members.items():
            run = self.history.submissions[uid]
            for group, block in (run.job_groups[job] if job else run.groups).items():
                by_group[group].append(Tenure(run, job, block, *_span(executions)))
        for work in self.history.outsiders:
            spells = work.lasting_spells
            # Each run that has stood for a Job takes a turn of its own, and so does each ticket that someone forges.
            uids = self.stand_ins(work)
            forged = (self.history.overwritten[uid] for uid in uids if uid in self.history.overwritten)
            has_turns = len(uids) > 1 or any(each.ticket or self.last_status(uids[0]).ticket for each in forged)
            turns = [[each] for each in spells] if has_turns else [spells]
            for group, block in self.groups_of(work).items():
                by_group[group] += [Tenure(work, None, block, *_span(turn)) for turn in turns if turn]
        return dict(by_group)


def _span(executions):
    return min(each.start for each in executions), max(each.end or FOREVER for each in executions)
