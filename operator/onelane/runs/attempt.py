"""A job's current attempt: the one pod that may execute it, recorded once. Nothing here changes a status."""

from dataclasses import dataclass
from datetime import timedelta
from enum import Flag, auto

from onelane.api import names
from onelane.api.objects import Pod
from onelane.api.spec import Retry
from onelane.api.status import CancelMode, JobStatus, RunStatus, Stop
from onelane.groups.membership import Membership
from onelane.plan.plan import Plan
from onelane.runs.snapshot import Snapshot
from onelane.workload import result
from onelane.workload.blockers import StartBlocker, claim_in_doubt, pod_blocker
from onelane.workload.injectors import late_container


class Protection(Flag):
    """How far a holder of a protected group has come. The cancel annotation ends all protection."""

    NONE = 0
    # A recorded pod counts as started, because it can start at any moment without the operator knowing.
    WITH_POD = auto()
    # A step of the holder may have begun. While its first pod has no node, the API server can prove that none has.
    UNDER_WAY = auto()
    # It has a pod, and the group that protects it is not the one of its several that has canceled it.
    BY_ANOTHER_GROUP = auto()


@dataclass(frozen=True)
class Attempt:
    snapshot: Snapshot
    # A decision's working copy, which may still change.
    status: RunStatus
    key: str
    job: JobStatus

    @property
    def pod(self) -> Pod | None:
        return self.snapshot.pods.get(self.job.pod_uid or "")

    @property
    def candidate(self) -> Pod | None:
        """The pod to record. The Job controller may make more than one, and one that is past its gate comes first."""
        return min(self._viable_pods, key=lambda pod: (pod.gated, pod.name), default=None)

    @property
    def _viable_pods(self) -> list[Pod]:
        """Its Job's pods that can execute or may have. A deleted pod may still start if it has a node."""
        pods = self.snapshot.pods_by_job.get(self.job.job_name, [])
        return [pod for pod in pods if not pod.ownerless and (pod.node or not pod.deletion_deadline)]

    @property
    def twins(self) -> list[Pod]:
        """Its Job's other pods that are past the gate, which only admission can have stripped."""
        return [pod for pod in self._viable_pods if not pod.gated and self.job.pod_uid not in (None, pod.uid)]

    @property
    def awaits_twin(self) -> bool:
        """`abandon` gives up a twin as it does the recorded pod: only once it has outlasted its grace period."""
        left = [pod for pod in self.twins if not result.has_stopped(pod)]
        if self.status.cancel is CancelMode.ABANDON:
            return not all(result.is_overdue(pod, self.snapshot.now) for pod in left)
        return bool(left)

    @property
    def interference(self) -> Stop | None:
        """Set if someone else ended its pod, or let a second one past the gate."""
        for twin in self.twins:
            return result.lost(f"A second pod, {twin.name}, was born without its gate, so steps may have run twice")
        return result.interference(self.pod) if self.pod else None

    @property
    def own_memberships(self) -> list[Membership]:
        return self.snapshot.memberships(self.status, self.key)

    @property
    def memberships(self) -> list[Membership]:
        """Its own and its run's."""
        return [*self.own_memberships, *self.snapshot.memberships(self.status)]

    @property
    def has_protected_group(self) -> bool:
        return any(each.protected for each in self.memberships)

    @property
    def protection(self) -> Protection:
        if not self.job.has_made_pods or self.status.cancel or not self.has_protected_group:
            return Protection.NONE
        has_begun = self.job.first_started_at or any(
            each.protected and each.progress.started_at for each in self.memberships
        )
        may_have_begun = has_begun or (self.pod and self.pod.node) or self.job.pod_uid in self.snapshot.undeleted
        return Protection.WITH_POD | (Protection.UNDER_WAY if may_have_begun else Protection.NONE)

    @property
    def timeout(self) -> timedelta | None:
        return self.snapshot.plan.spec.jobs[names.job_id_of(self.key)].timeout if self.snapshot.plan else None

    @property
    def retry(self) -> Retry | None:
        return self.snapshot.plan.spec.jobs[names.job_id_of(self.key)].retry if self.snapshot.plan else None

    @property
    def blocker(self) -> StartBlocker | None:
        pod, reported = self.pod, self.snapshot.blockers.get(self.job.job_name or "")
        if pod is None:
            if self.job.job_name is None:
                return None
            return late_container(candidate) if (candidate := self.candidate) else reported
        if reported and claim_in_doubt(pod):
            return reported
        return pod_blocker(pod) or (None if pod.sandbox_ready or self.job.started_at else reported)

    @property
    def awaits_result(self) -> bool:
        """Whether its steps have ended, and it is not yet known if the kubelet killed them."""
        pod = self.pod
        if pod is None or self.job.stop or not result.has_stopped(pod) or self.interference:
            return False
        if result.awaits_reason(pod):
            return result.failure(pod) is not None or ends_in_command(self.snapshot.plan, self.key, pod)
        return pod.events_unread


def unfinished_attempts(snapshot: Snapshot, status: RunStatus) -> list[Attempt]:
    return [Attempt(snapshot, status, key, job) for key, job in status.jobs.items() if not job.final]


def ends_in_command(plan: Plan | None, key: str, pod: Pod) -> bool:
    """Only a `command` step can exit 0 when it is killed: the program around a `run` step exits 143."""
    steps = plan.spec.jobs[names.job_id_of(key)].steps if plan else []
    return any(step.command for index, step in enumerate(steps) if index == pod.steps[-1].step)
