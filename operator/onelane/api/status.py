"""The status of a WorkflowRun. It is the operator's whole memory of the run."""

from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import Field

from onelane.api.fields import InvalidSpec, JsonObject, Model, brief
from onelane.api.on_call import Promotion
from onelane.api.spec import QueueMode, Weight


class Phase(StrEnum):
    PENDING = "Pending"
    QUEUED = "Queued"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    SKIPPED = "Skipped"


FINAL_PHASES = frozenset({Phase.SUCCEEDED, Phase.FAILED, Phase.SKIPPED})


class FailureReason(StrEnum):
    CANCELED = "Canceled"
    JOB_FAILED = "JobFailed"
    TIMEOUT = "Timeout"
    INVALID = "Invalid"


class Reason(StrEnum):
    SUPERSEDED = "Superseded"
    CANCELED_IN_PROGRESS = "CanceledInProgress"
    QUEUE_TIMEOUT = "QueueTimeout"
    QUEUE_FULL = "QueueFull"
    CANCELED_BY_USER = "CanceledByUser"
    DEADLOCK = "Deadlock"
    SIBLING_FAILED = "SiblingFailed"
    STEP_FAILED = "StepFailed"
    START_FAILED = "StartFailed"
    POD_LOST = "PodLost"
    JOB_TIMEOUT = "JobTimeout"
    INVALID_SPEC = "InvalidSpec"
    WORKFLOW_NOT_ALLOWED = "WorkflowNotAllowed"
    NAMESPACE_NOT_ALLOWED = "NamespaceNotAllowed"
    CLIENT_LOST = "ClientLost"


_FAILURES: dict[str, FailureReason] = {
    Reason.STEP_FAILED: FailureReason.JOB_FAILED,
    Reason.START_FAILED: FailureReason.JOB_FAILED,
    Reason.POD_LOST: FailureReason.JOB_FAILED,
    Reason.JOB_TIMEOUT: FailureReason.TIMEOUT,
    Reason.INVALID_SPEC: FailureReason.INVALID,
    Reason.WORKFLOW_NOT_ALLOWED: FailureReason.INVALID,
    Reason.NAMESPACE_NOT_ALLOWED: FailureReason.INVALID,
}


def failure_reason_of(reason: str) -> FailureReason:
    return _FAILURES.get(reason, FailureReason.CANCELED)


class CancelMode(StrEnum):
    """The values of the cancel annotation, from mild to harsh."""

    GRACEFUL = "true"
    FORCE = "force"
    ABANDON = "abandon"


class Condition(Model):
    type: str
    """What the condition is about."""
    status: Literal["True", "False"]
    """Whether it holds."""
    reason: str
    """Why, in one word."""
    message: str
    """Why, in one sentence."""
    last_transition_time: datetime
    """When the status last changed."""


def set_conditions(
    old: list[Condition], holds: dict[str, bool], reason: str, message: str, now: datetime
) -> list[Condition]:
    since = {(condition.type, condition.status): condition.last_transition_time for condition in old}
    result = []
    for kind, value in holds.items():
        state: Literal["True", "False"] = "True" if value else "False"
        changed = since.get((kind, state)) or now.replace(microsecond=0)
        result.append(Condition(type=kind, status=state, reason=reason, message=message, last_transition_time=changed))
    return result


class Claim(Model):
    queue: QueueMode
    """The evaluated queue setting."""
    cancel_in_progress: bool
    """The evaluated cancelInProgress setting."""
    namespace: str | None = None
    """Where the group lives, unless that is the run's own namespace."""
    weight: Weight = 1
    """The evaluated weight."""
    priority: int = Field(0, json_schema_extra={"format": "int64"})
    """The evaluated priority."""


# It displaces nobody, and so can stand in for a claim that was lost.
MODEST_CLAIM = Claim(queue=QueueMode.MAX, cancel_in_progress=False)


class Ask(NamedTuple):
    """One of a member's groups, by its name, and what the member asks of it."""

    group: str
    claim: Claim


class Stop(Model):
    reason: str
    """The reason that it will end with."""
    message: str
    """The message that it will end with."""
    canceled_by: str | None = None
    """The run that caused the stop."""
    group_index: int = 0
    """Of several groups, the position in groups of the one that refused or canceled it."""
    through_list: bool = False
    """For a deadlock, whether a member with several groups was part of the cycle."""

    @classmethod
    def invalid(cls, error: InvalidSpec) -> "Stop":
        return cls(reason=Reason.INVALID_SPEC, message=brief(f"{error}."))


# Pydantic would deep-copy a plain [] or {} for each status, and so the defaults below are factories.
class Progress(Model):
    """What runs and jobs have in common."""

    phase: Phase | None = None
    """Queued until a step has started, Running, then Succeeded or Failed. A job can also be Pending or Skipped."""
    failure_reason: FailureReason | None = None
    """The kind of failure."""
    reason: str | None = None
    """The precise cause of a failure, such as Superseded, CanceledInProgress, QueueTimeout or StepFailed."""
    message: str | None = None
    """What happened, and what to do about it."""
    canceled_by: str | None = None
    """The name of the run that superseded or canceled this one."""
    group: str | None = None
    """The evaluated name of its concurrency group, or of the first that it lists."""
    claim: Claim | None = None
    """What it asks of that group."""
    groups: list[str] = Field(default_factory=list)
    """The names of all its groups, if it lists several."""
    claims: list[Claim] = Field(default_factory=list)
    """What it asks of each of these, in the same order."""
    ticket: int = Field(0, ge=0)
    """Goes up when it gives back the groups that it holds before it has all. A grant counts only for this ticket."""
    queued_at: datetime | None = None
    """When it began to wait."""
    granted_at: datetime | None = None
    """When it learned that it holds its groups."""
    started_at: datetime | None = None
    """When its first step started."""
    finished_at: datetime | None = None
    """When it ended."""
    queue_deadline: datetime | None = None
    """When it ends QueueTimeout unless it has started. Absent without a limit, and while its queue clock stands."""
    paused_since: datetime | None = None
    """When its queue clock stopped, for a pause or while another leg of its matrix holds the group."""
    paused_seconds: float = 0
    """How long earlier pauses kept its queue clock stopped."""
    pause_started_at: datetime | None = None
    """When a pause last began to hold up its wait for a group, directly or through a holder that waits."""
    pause_ended_at: datetime | None = None
    """When that pause, or the wait, ended. Absent while both last."""
    stop: Stop | None = None
    """Why it was told to stop. This is recorded before any pod is deleted."""

    @property
    def asks(self) -> list[Ask]:
        if self.groups:
            return list(map(Ask, self.groups, self.claims))
        return [Ask(self.group, self.claim or MODEST_CLAIM)] if self.group else []

    @property
    def held_by_pause_since(self) -> datetime | None:
        """Only while it waits for a group, and a pause holds it up."""
        if self.granted_at or not (self.group and self.paused_since):
            return None
        if self.pause_started_at and not self.pause_ended_at:
            return self.pause_started_at
        # An earlier release stored only the clock. That of a leg also stands for a sibling, and so proves no pause.
        return None if isinstance(self, JobStatus) and self.matrix is not None else self.paused_since

    @property
    def final(self) -> bool:
        return self.phase in FINAL_PHASES

    @property
    def has_ended(self) -> bool:
        """Final, with all that the operator writes along with that. A phase alone may be someone else's."""
        is_explained = self.phase is not Phase.FAILED or bool(self.reason and self.failure_reason)
        return self.final and self.finished_at is not None and is_explained

    @property
    def has_made_pods(self) -> bool:
        return False

    @property
    def has_used_grant(self) -> bool:
        return self.has_made_pods

    @property
    def failed(self) -> bool:
        """A real failure, which a cancellation is not."""
        return self.failure_reason not in (None, FailureReason.CANCELED)


class EarlierAttempt(Model):
    attempt: int
    """Its number, from 1."""
    job_name: str
    """The name of its Kubernetes Job."""
    pod_name: str | None = None
    """The name of its pod, if it had one."""
    reason: str
    """Why it ended: PodLost, StepFailed or JobTimeout."""
    message: str
    """What happened."""
    exit_code: int | None = None
    """The exit code of the last step that ended."""
    started_at: datetime | None = None
    """When its first step started."""
    finished_at: datetime
    """When it ended."""


class JobStatus(Progress):
    matrix: JsonObject | None = None
    """This leg's matrix values."""
    job_name: str | None = None
    """The name of the current attempt's Kubernetes Job, set once it may start."""
    pod_name: str | None = None
    """The name of the one pod that may execute that attempt."""
    pod_uid: str | None = None
    """That pod's UID. It is recorded once, before the pod may be scheduled."""
    detached: bool = False
    """Whether its Job gets an owner only at its end, so that deleting the run cannot take a protected holder along."""
    blocked_since: datetime | None = None
    """Since when a fault has kept its pod or a step from starting."""
    exit_code: int | None = None
    """The exit code of the last step that ended."""
    tolerated_failures: int = 0
    """How many steps of a job that succeeded have failed under continueOnError. Its message names them."""
    outputs: dict[str, str] = Field(default_factory=dict)
    """The job's evaluated outputs."""
    attempt: int | None = None
    """The number of the current attempt, from 1. Only for a job with retry."""
    retry_at: datetime | None = None
    """When the delay before the current attempt ends, or ended."""
    earlier_attempts: list[EarlierAttempt] = Field(default_factory=list)
    """The attempts before it. A run that nears the size that Kubernetes can store keeps only the latest."""
    reused: bool = False
    """Whether it succeeded in the run of spec.rerunOf, and so did not execute in this one."""

    @property
    def has_ended(self) -> bool:
        return super().has_ended and (self.phase is Phase.FAILED or self.pod_uid is None or self.exit_code == 0)

    @property
    def has_made_pods(self) -> bool:
        return self.pod_uid is not None or self.is_retried

    @property
    def is_retried(self) -> bool:
        return (self.attempt or 1) > 1

    @property
    def first_started_at(self) -> datetime | None:
        return next(filter(None, [*(each.started_at for each in self.earlier_attempts), self.started_at]), None)


class JobOutcome(StrEnum):
    COMPLETE = "Complete"
    FAILED = "Failed"
    DELETED = "Deleted"


class ForJobStatus(Model):
    name: str
    """The Job's name."""
    uid: str
    """The Job's UID."""
    selector: str
    """Selects the Job's pods, also after the Job has gone."""
    deadline: datetime | None = None
    """When the Job's own activeDeadlineSeconds run out."""
    between_pods: bool = False
    """Whether the Job has started, and now has no pod although it has not finished."""
    outcome: JobOutcome | None = None
    """How the Job ended, unless Onelane stopped it. After this or a stop, no more of its pods pass the gate."""


class LockStatus(Model):
    silent_since: datetime | None = None
    """When its holder's client was last heard, once that is too long ago."""
    last_heartbeat: str | None = None
    """What that client last wrote."""


class Overview(Model):
    group: str | None = None
    """For a run without a group of its own, that of a job: one that waits, else one that holds. At its end, any."""
    turn: str | None = None
    """Waiting while the run or a job of it waits for a group, else Holding while one holds a group."""
    since: datetime | None = None
    """Since when it has waited or held. Without a group, when it started."""
    jobs: str | None = None
    """How many of its jobs and legs have ended, as in 2/3."""
    duration: str | None = None
    """Once it has ended, the time from its first step to its end."""


class RunStatus(Progress):
    workflow: str | None = None
    """The workflow's identity."""
    arrival: int | None = Field(None, json_schema_extra={"format": "int64"})
    """The first resourceVersion that the operator saw. It orders the runs that were created in one second."""
    arrived_at: datetime | None = None
    """When the work that it stands for arrived. That, and not the run's creation, then orders it."""
    for_job: ForJobStatus | None = None
    """The ordinary Job that it stands for, once the operator has checked that."""
    lock: LockStatus | None = None
    """Set for a lock."""
    cancel: CancelMode | None = None
    """The harshest value that the cancel annotation has had."""
    promotion: Promotion | None = None
    """Who last moved it to the front of a queue, and why."""
    cleanup_deadline: datetime | None = None
    """When the clean-up jobs of a canceled run are stopped."""
    overview: Overview | None = None
    """The columns of kubectl get."""
    jobs: dict[str, JobStatus] = Field(default_factory=dict, json_schema_extra={"x-kubernetes-map-type": "atomic"})
    """Each job by its id, and each matrix leg as <id>[<index>]."""
    conditions: list[Condition] = Field(default_factory=list)
    """Ready, Reconciling and Stalled as kstatus reads them, and Finished for kubectl wait."""
    observed_generation: int = -1
    """The generation that this status describes, or -1 before the operator has seen the run."""

    @property
    def members(self) -> dict[str | None, Progress]:
        """All that can join a group: the run itself, under None, and its jobs."""
        return dict([(None, self), *self.jobs.items()])

    @property
    def has_ended(self) -> bool:
        if not (super().has_ended and all(job.has_ended for job in self.jobs.values())):
            return False
        is_finished = any((each.type, each.status) == ("Finished", "True") for each in self.conditions)
        return is_finished and (self.phase is Phase.FAILED or bool(self.jobs) or self.stands_in)

    @property
    def stands_in(self) -> bool:
        return self.for_job is not None or self.lock is not None

    @property
    def has_made_pods(self) -> bool:
        return any(job.has_made_pods for job in self.jobs.values())

    @property
    def has_used_grant(self) -> bool:
        return self.has_made_pods or (self.stands_in and self.started_at is not None)
