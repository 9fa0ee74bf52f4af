"""Everything that one decision about a run reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from onelane.api.fields import InvalidSpec
from onelane.api.group import Policy
from onelane.api.ledger import Ledger
from onelane.api.objects import Pod, Run
from onelane.api.status import RunStatus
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
    # Why there is no plan.
    fault: InvalidSpec | None = None
    first_version: int
    now: datetime
    limits: Limits
    # Both take a group's name, and may be out of date.
    policy: Callable[[str], Policy]
    ledger: Callable[[str], Ledger]
    # By job key, or None for the run itself: the group whose ledger lists that member.
    listed_in: Callable[[], Mapping[str | None, str]] = dict
    # By a group's name, why the API server refuses to create its Lease.
    lease_refusal: Callable[[str], str | None] = lambda _: None
    # Set if the stored status is not one that the operator can have written. `pods` is then a live list.
    damage: InvalidSpec | None = None
    # By UID. A recorded pod of an unfinished job is missing only if a live read did not find it.
    pods: Mapping[str, Pod] = field(default_factory=dict)
    # By job key: what the API server or its events last said against a Job or pod.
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

    def membership(self, status: RunStatus, key: str | None = None) -> Membership | None:
        """That of the job `key`, or of the run itself."""
        member = status.jobs[key] if key else status
        if member.group is None:
            return None
        return Membership((self.run.uid, key), member, self.policy(member.group), self.ledger(member.group))
