"""Everything that one decision about a run reads."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from onelane.api.batch_job import BatchJob
from onelane.api.fields import InvalidSpec
from onelane.api.group import Policy
from onelane.api.ledger import Ledger
from onelane.api.objects import GroupName, Key, Pod, Run, groups_of
from onelane.api.on_call import NO_PROMOTIONS, Note, Promotions
from onelane.api.stand_in import StandInSpec
from onelane.api.status import CancelMode, Progress, RunStatus, Stop
from onelane.groups.deadlock import Deadlock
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
    # These three take a group, and may be out of date.
    policy: Callable[[GroupName], Policy]
    ledger: Callable[[Key], Ledger]
    promotions: Callable[[Key], Promotions] = lambda _: NO_PROMOTIONS
    # By job key, or None for the run itself: the groups whose ledgers list that member.
    listed_in: Callable[[], Mapping[str | None, list[GroupName]]] = dict
    # By the same keys, the members that wait behind a holder which itself waits for a paused group.
    behind_a_pause: Collection[str | None] = ()
    # By group, why the API server refuses to create its Lease.
    lease_refusal: Callable[[Key], StartBlocker | None] = lambda _: None
    # The groups in other namespaces that a live read has shown to be closed to this one.
    turned_away: Mapping[Key, Stop] = field(default_factory=dict)
    # Whether someone who may edit a group that it holds has abandoned it there.
    abandoned: bool = False
    abandon_note: Note | None = None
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
    # A confirmed cycle in which this run, or one of its jobs, is the one to end.
    deadlock: Deadlock | None = None

    @cached_property
    def pods_by_job(self) -> Mapping[str | None, list[Pod]]:
        found: dict[str | None, list[Pod]] = {}
        for pod in self.pods.values():
            found.setdefault(pod.job_name, []).append(pod)
        return found

    @property
    def cancel(self) -> CancelMode | None:
        return CancelMode.ABANDON if self.abandoned else self.run.cancel

    def groups_of(self, *members: Progress) -> list[GroupName]:
        """Those of the first of these members that has any."""
        return next((groups_of(self.run.namespace, member) for member in members if member.group), [])

    def memberships(self, status: RunStatus, key: str | None = None) -> list[Membership]:
        """Those of the job `key`, or of the run itself, in the order written."""
        member, namespace = status.jobs[key] if key else status, self.run.namespace
        if not member.group:
            return []
        asked = ((GroupName.of(namespace, ask), ask.claim) for ask in member.asks)
        return [
            Membership((self.run.uid, key), member, name, claim, self.policy(name), self.ledger(name.key), namespace)
            for name, claim in asked
        ]
