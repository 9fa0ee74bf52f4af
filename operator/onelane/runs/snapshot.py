"""Everything that one decision about a run reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from onelane.api.batch_job import BatchJob
from onelane.api.fields import InvalidSpec
from onelane.api.group import Policy
from onelane.api.ledger import Ledger
from onelane.api.objects import Key, Pod, Run, group_of
from onelane.api.stand_in import StandInSpec
from onelane.api.status import CancelMode, Progress, RunStatus, Stop
from onelane.groups.membership import Membership
from onelane.plan.plan import Plan
from onelane.workload.blockers import StartBlocker


@dataclass(frozen=True)
class Limits:
    """The operator's settings. For the first two, zero means no limit."""

    max_queued: timedelta = timedelta(hours=3)
    max_start: timedelta = timedelta(minutes=5)
    ttl_after_finished: timedelta | None = None


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    run: Run
    plan: Plan | None
    # Instead of a plan, for a lock or an ordinary Job.
    stand_in: StandInSpec | None = None
    # Why there is neither.
    fault: InvalidSpec | None = None
    first_version: int
    now: datetime
    limits: Limits
    # Both take a group, and may be out of date.
    policy: Callable[[Key], Policy]
    ledger: Callable[[Key], Ledger]
    # By job key, or None for the run itself: the name and namespace of the group whose ledger lists that member.
    listed_in: Callable[[], Mapping[str | None, tuple[str, str]]] = dict
    # By group, why the API server refuses to create its Lease.
    lease_refusal: Callable[[Key], str | None] = lambda _: None
    # The groups in other namespaces that a live read has shown to be closed to this one.
    turned_away: Mapping[Key, Stop] = field(default_factory=dict)
    # Whether someone who may edit a group that it holds has abandoned it there.
    abandoned: bool = False
    # The ordinary Job that it stands for.
    job: BatchJob | None = None
    # When this operator first saw the heartbeat that a lock has now.
    heard_at: datetime | None = None
    # Set if the stored status is not one that the operator can have written. `pods` is then a live list.
    damage: InvalidSpec | None = None
    # By UID. A recorded pod of an unfinished job is missing only if a live read did not find it.
    pods: Mapping[str, Pod] = field(default_factory=dict)
    # By a Job's name: what the API server or its events last said against it or its pod.
    blockers: Mapping[str, StartBlocker] = field(default_factory=dict)
    # By UID, why a pod could not be deleted.
    undeleted: Mapping[str, str] = field(default_factory=dict)
    # Why the events that a result waits for could not be read.
    events_error: str | None = None
    # The other runs in a confirmed cycle of which this one is the youngest.
    deadlocked_with: tuple[str, ...] = ()

    @cached_property
    def pods_by_job(self) -> Mapping[str | None, list[Pod]]:
        found: dict[str | None, list[Pod]] = {}
        for pod in self.pods.values():
            found.setdefault(pod.job_name, []).append(pod)
        return found

    @property
    def cancel(self) -> CancelMode | None:
        return CancelMode.ABANDON if self.abandoned else self.run.cancel

    def group_of(self, *members: Progress) -> Key | None:
        """That of the first of these members that has one."""
        return next((group_of(self.run.namespace, member) for member in members if member.group), None)

    def membership(self, status: RunStatus, key: str | None = None) -> Membership | None:
        """That of the job `key`, or of the run itself."""
        member = status.jobs[key] if key else status
        if (group := self.group_of(member)) is None:
            return None
        return Membership((self.run.uid, key), member, self.policy(group), self.ledger(group), self.run.namespace)
