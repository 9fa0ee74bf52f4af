"""The states of a run and of a job, and the only code that changes a phase, stop, grant, pod or end."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import Json, brief
from onelane.api.objects import Pod
from onelane.api.status import EarlierAttempt, JobStatus, Phase, Progress, RunStatus, Stop, failure_reason_of
from onelane.plan.concurrency import EvaluatedConcurrency


class State(StrEnum):
    PENDING = "Pending"
    WAITING = "Waiting"
    # It holds its groups, or needs none.
    GRANTED = "Granted"
    # Its Job may be created, and no pod is recorded yet.
    CREATING = "Creating"
    STARTING = "Starting"
    RUNNING = "Running"
    # An attempt has ended, and the next has no Job yet. It keeps its groups.
    DELAYED = "Delayed"
    STOPPING = "Stopping"
    CLEANING_UP = "CleaningUp"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    SKIPPED = "Skipped"


class Wake(StrEnum):
    """What gets a state looked at again. Any change to the run itself does too."""

    RUN = "the run's creation"
    JOBS = "the run's jobs"
    LEASE = "its group's Lease or policy"
    POD = "its pod"
    POLL = "polling its Job and Events"
    QUEUE_LIMIT = "the queue limit"
    START_LIMIT = "the limit for a start fault"
    TIMEOUT = "its timeout"
    RETRY_DELAY = "the end of the delay"
    GRACE_PERIOD = "the end of the grace period"
    CLEANUP_LIMIT = "the limit for clean-up"


class Row(NamedTuple):
    wakes: tuple[Wake, ...]
    # By event, the next state.
    moves: dict[str, State]


_JOIN = {"join": State.WAITING, "join no group": State.GRANTED}
_STOP, _FAIL, _SUCCEED = {"stop": State.STOPPING}, {"fail": State.FAILED}, {"succeed": State.SUCCEEDED}
_TAKE_TURN = {"grant": State.GRANTED, "give back": State.WAITING}
_RETRY = {"retry": State.DELAYED}
_END = _STOP | _FAIL | _SUCCEED
_UNTIL_IT_STARTS = (Wake.POD, Wake.POLL, Wake.START_LIMIT, Wake.QUEUE_LIMIT)

# Only `retry` leads back, and it begins an attempt with a higher number. Within one, a recorded pod and a stop are
# never taken back; a grant never is, and a final state has no row. A pod is recorded only after the grant and before
# any stop, and no attempt that was stopped can succeed. Only a member without its grant gives groups back.
TRANSITIONS: dict[type[Progress], dict[State, Row]] = {
    RunStatus: {
        State.PENDING: Row((Wake.RUN,), _JOIN),
        State.WAITING: Row((Wake.LEASE, Wake.QUEUE_LIMIT), _TAKE_TURN | _STOP),
        State.GRANTED: Row((Wake.JOBS, Wake.LEASE, Wake.QUEUE_LIMIT), {"start": State.RUNNING} | _END),
        State.RUNNING: Row((Wake.JOBS, Wake.LEASE), _END),
        State.STOPPING: Row((Wake.JOBS,), {"start": State.STOPPING, "clean up": State.CLEANING_UP} | _FAIL),
        State.CLEANING_UP: Row((Wake.JOBS, Wake.CLEANUP_LIMIT), {"start": State.CLEANING_UP} | _FAIL),
    },
    JobStatus: {
        State.PENDING: Row((Wake.JOBS,), _JOIN | {"skip": State.SKIPPED} | _END),
        State.WAITING: Row((Wake.LEASE, Wake.QUEUE_LIMIT), _TAKE_TURN | _STOP),
        State.GRANTED: Row((Wake.LEASE, Wake.QUEUE_LIMIT), {"launch": State.CREATING} | _STOP),
        State.CREATING: Row((Wake.LEASE, *_UNTIL_IT_STARTS), {"record pod": State.STARTING} | _STOP | _RETRY),
        State.STARTING: Row((Wake.LEASE, *_UNTIL_IT_STARTS), {"start": State.RUNNING} | _END | _RETRY),
        State.RUNNING: Row((Wake.LEASE, Wake.POD, Wake.START_LIMIT, Wake.TIMEOUT), _END | _RETRY),
        State.STOPPING: Row((Wake.POD, Wake.GRACE_PERIOD), {"start": State.STOPPING} | _FAIL | _RETRY),
        State.DELAYED: Row((Wake.LEASE, Wake.RETRY_DELAY), {"launch": State.CREATING} | _STOP),
    },
}
_OF_ONE_ATTEMPT = (
    "job_name",
    "pod_name",
    "pod_uid",
    "started_at",
    "stop",
    "exit_code",
    "blocked_since",
    "queue_deadline",
    "paused_since",
)


class IllegalTransition(Exception):
    pass


def state_of(member: Progress) -> State:
    if member.final:
        return State(str(member.phase))
    if member.stop:
        return State.CLEANING_UP if isinstance(member, RunStatus) and member.cleanup_deadline else State.STOPPING
    if member.phase in (None, Phase.PENDING):
        return State.PENDING
    if member.started_at:
        return State.RUNNING
    if isinstance(member, JobStatus) and member.job_name:
        return State.STARTING if member.pod_uid else State.CREATING
    if isinstance(member, JobStatus) and member.retry_at:
        return State.DELAYED
    return State.WAITING if member.group and not member.granted_at else State.GRANTED


def wakes(member: Progress) -> tuple[Wake, ...]:
    return () if member.final else TRANSITIONS[type(member)][state_of(member)].wakes


def _move(member: Progress, event: str, **fields: object) -> None:
    before = state_of(member)
    expected = None if member.final else TRANSITIONS[type(member)][before].moves.get(event)
    if state_of(member.model_copy(update=fields)) is not expected:
        raise IllegalTransition(f"a {type(member).__name__} cannot {event} when it is {before}")
    for name, value in fields.items():
        setattr(member, name, value)


def pending_job(matrix: dict[str, Json] | None) -> JobStatus:
    return JobStatus(phase=Phase.PENDING, matrix=matrix)


def join(member: Progress, groups: Sequence[EvaluatedConcurrency], since: datetime) -> None:
    request: dict[str, object] = {"group": groups[0].group, "claim": groups[0].claim} if groups else {}
    if len(groups) > 1:
        request |= {"groups": [each.group for each in groups], "claims": [each.claim for each in groups]}
    _move(member, "join" if request else "join no group", phase=Phase.QUEUED, queued_at=since, **request)


def grant(member: Progress, now: datetime) -> None:
    _move(member, "grant", granted_at=now, **_end_of_pause(member, now))


def enter_pause(member: Progress, since: datetime) -> None:
    """Only the wait for a group counts, so that a later pause does not replace the one that held that wait up."""
    if state_of(member) is State.WAITING and not member.held_by_pause_since:
        member.pause_started_at, member.pause_ended_at = since, None


def leave_pause(member: Progress, now: datetime) -> None:
    for name, value in _end_of_pause(member, now).items():
        setattr(member, name, value)


def _end_of_pause(member: Progress, now: datetime) -> dict[str, datetime]:
    since = member.held_by_pause_since
    return {"pause_started_at": since, "pause_ended_at": max(now, since)} if since else {}


def give_back(member: Progress, ticket: int) -> None:
    _move(member, "give back", ticket=ticket)


def launch(job: JobStatus, first_job_name: str, attempt: int | None, now: datetime) -> None:
    # A later attempt's queue clock counts from here, so an operator that was down has used none of its time.
    job_name = names.attempt_name(first_job_name, attempt)
    _move(job, "launch", job_name=job_name, attempt=attempt, retry_at=job.retry_at and now)


def retry(job: JobStatus, ended: EarlierAttempt, retry_at: datetime) -> None:
    blank = dict.fromkeys(_OF_ONE_ATTEMPT) | {"paused_seconds": 0}
    earlier = [*job.earlier_attempts, ended]
    _move(
        job,
        "retry",
        phase=Phase.QUEUED,
        attempt=ended.attempt + 1,
        retry_at=retry_at,
        earlier_attempts=earlier,
        **blank,
    )


def record_pod(job: JobStatus, pod: Pod) -> None:
    _move(job, "record pod", pod_name=pod.name, pod_uid=pod.uid, blocked_since=None)


def start(member: Progress, when: datetime) -> None:
    _move(member, "start", phase=Phase.RUNNING, started_at=when, queue_deadline=None, paused_since=None)


def stop(member: Progress, cause: Stop, now: datetime) -> None:
    _move(member, "stop", stop=cause, queue_deadline=None, paused_since=None, **_end_of_pause(member, now))
    # Without a recorded pod nothing can ever execute, so such a job ends at once.
    if isinstance(member, JobStatus) and member.pod_uid is None:
        fail(member, cause, now)


def reword_stop(member: Progress, message: str) -> None:
    member.stop = member.stop and member.stop.model_copy(update={"message": message})


def clean_up(status: RunStatus, deadline: datetime) -> None:
    _move(status, "clean up", cleanup_deadline=deadline)


def succeed(member: Progress, message: str, now: datetime) -> None:
    _end(member, "succeed", now, phase=Phase.SUCCEEDED, message=message)


def reuse(job: JobStatus, outputs: dict[str, str], earlier_run: str, now: datetime) -> None:
    message = f"Not executed again, as it had succeeded in {earlier_run}."
    _end(job, "succeed", now, phase=Phase.SUCCEEDED, message=message, outputs=outputs, reused=True)


def skip(job: JobStatus, why: str, now: datetime) -> None:
    _end(job, "skip", now, phase=Phase.SKIPPED, message=brief(f"Skipped, as {why}."))


def fail(member: Progress, cause: Stop, now: datetime) -> None:
    why = {"failure_reason": failure_reason_of(cause.reason), "reason": cause.reason, "message": brief(cause.message)}
    _end(member, "fail", now, phase=Phase.FAILED, canceled_by=cause.canceled_by, **why)


def _end(member: Progress, event: str, now: datetime, **fields: object) -> None:
    _move(
        member, event, finished_at=now, queue_deadline=None, paused_since=None, **_end_of_pause(member, now), **fields
    )
