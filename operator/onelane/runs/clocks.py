"""A run's deadlines. The `tick` functions bring the stored ones up to date, and the stop rules then read them."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from onelane.api import names
from onelane.api.objects import GroupName
from onelane.api.status import JobStatus, Progress, RunStatus
from onelane.runs import lifecycle
from onelane.runs.attempt import Attempt, Protection, unfinished_attempts
from onelane.runs.lifecycle import State, Wake, state_of
from onelane.runs.snapshot import Snapshot
from onelane.workload import result
from onelane.workload.blockers import Severity

CLEANUP_TIME = timedelta(minutes=5)


def has_passed(deadline: datetime | None, snapshot: Snapshot) -> bool:
    return deadline is not None and snapshot.now >= deadline


def queue_limit(snapshot: Snapshot, groups: Sequence[GroupName]) -> timedelta:
    """The shortest that applies. Zero means none."""
    declared = [snapshot.policy(group).max_queued_duration for group in groups] or [None]
    spec = snapshot.plan.spec if snapshot.plan else snapshot.stand_in
    own = spec.max_queued_duration if spec else None
    limits = (snapshot.limits.max_queued if each is None else each for each in declared)
    return min(filter(None, [*limits, own]), default=timedelta())


def loses_time_to_pause(snapshot: Snapshot, status: RunStatus, key: str | None = None) -> bool:
    """Directly, or through a holder that waits for a paused group."""
    memberships = snapshot.memberships(status, key)
    return any(each.is_held_by_pause for each in memberships) or is_behind_a_pause(snapshot, status, key)


def is_behind_a_pause(snapshot: Snapshot, status: RunStatus, key: str | None) -> bool:
    if not snapshot.behind_a_pause or state_of(status.jobs[key] if key else status) is not State.WAITING:
        return False
    # A leg that is held back has no entry, and shares the fate of the legs ahead of it.
    ahead = key and any(names.job_id_of(each or "") == names.job_id_of(key) for each in snapshot.behind_a_pause)
    is_held_back = ahead and any(each.is_held_back for each in snapshot.memberships(status, key))
    return key in snapshot.behind_a_pause or bool(is_held_back)


def timeout_at(attempt: Attempt) -> datetime | None:
    return attempt.job.started_at + attempt.timeout if attempt.job.started_at and attempt.timeout else None


def start_limit_at(attempt: Attempt) -> datetime | None:
    since, limit = attempt.job.blocked_since, attempt.snapshot.limits.max_start
    return since + limit if since and limit else None


def _next_overdue_at(attempt: Attempt) -> datetime | None:
    times = (result.overdue_at(pod) for pod in (attempt.pod, *attempt.twins) if pod)
    return min((time for time in times if time and time > attempt.snapshot.now), default=None)


_TIMERS: dict[Wake, Callable[[Attempt], datetime | None]] = {
    Wake.TIMEOUT: timeout_at,
    Wake.START_LIMIT: start_limit_at,
    Wake.RETRY_DELAY: lambda attempt: attempt.job.retry_at,
    Wake.GRACE_PERIOD: _next_overdue_at,
}


def requeue_at(snapshot: Snapshot, status: RunStatus) -> datetime | None:
    """The next time at which the decision changes by itself. The queue limit is left to Kopf's timer."""
    times = [status.cleanup_deadline] if Wake.CLEANUP_LIMIT in lifecycle.wakes(status) else []
    for attempt in unfinished_attempts(snapshot, status):
        times += [_TIMERS[wake](attempt) for wake in lifecycle.wakes(attempt.job) if wake in _TIMERS]
    return min((time for time in times if time and time > snapshot.now), default=None)


def next_queue_deadline(status: RunStatus) -> datetime | None:
    members = (member for member in status.members.values() if Wake.QUEUE_LIMIT in lifecycle.wakes(member))
    return min(filter(None, (member.queue_deadline for member in members)), default=None)


def tick_run(snapshot: Snapshot, status: RunStatus) -> None:
    """A run without a group has no clock of its own: its jobs' clocks, under their groups' limits, count for it."""
    if status.group is None or status.started_at:
        return
    attempts = unfinished_attempts(snapshot, status)
    is_under_way = any(Protection.UNDER_WAY in one.protection for one in attempts)
    # Each attempt has a queue limit of its own.
    if (
        is_under_way
        or all(one.awaits_result for one in attempts)
        or any(job.is_retried for job in status.jobs.values())
    ):
        status.queue_deadline = None
        return
    paused = any(loses_time_to_pause(snapshot, status, key) for key in status.members)
    tick_queue(snapshot, status, snapshot.groups_of(status), paused=paused)


def tick_job(attempt: Attempt) -> None:
    snapshot, job, blocker = attempt.snapshot, attempt.job, attempt.blocker
    if attempt.awaits_result:
        job.queue_deadline = None
        return
    if blocker and blocker.severity in (Severity.FAULT, Severity.FATAL):
        # A failing pull flickers between states, so the clock only starts again once a step runs.
        job.blocked_since = job.blocked_since or snapshot.now
    if Protection.UNDER_WAY in attempt.protection:
        job.queue_deadline = None
    elif Wake.QUEUE_LIMIT in lifecycle.wakes(job):
        paused = loses_time_to_pause(snapshot, attempt.status, attempt.key)
        for_sibling = any(each.waits_for_sibling for each in attempt.own_memberships)
        tick_queue(snapshot, job, snapshot.groups_of(job, attempt.status), paused=paused, for_sibling=for_sibling)


def tick_cleanup(snapshot: Snapshot, status: RunStatus) -> None:
    """Clean-up gets its full time after the canceled jobs' grace periods, and after a protected holder's end."""
    if state_of(status) is State.STOPPING:
        active = [attempt for attempt in unfinished_attempts(snapshot, status) if attempt.job.queued_at]
        if active and not any(each.job.stop or each.protection or each.awaits_result for each in active):
            lifecycle.clean_up(status, snapshot.now + CLEANUP_TIME)


def tick_queue(
    snapshot: Snapshot, member: Progress, groups: Sequence[GroupName], *, paused: bool, for_sibling: bool = False
) -> None:
    """The clock also stands while a leg waits for a sibling, but that is not recorded as a pause."""
    assert member.queued_at is not None
    # A run that arrived while the operator was down has been paused all along.
    stopped_at = member.queued_at if snapshot.run.status.phase is None else snapshot.now
    if paused:
        lifecycle.enter_pause(member, stopped_at)
    else:
        lifecycle.leave_pause(member, snapshot.now)
    stands = paused or for_sibling
    if stands and member.paused_since is None:
        member.paused_since = stopped_at
    elif not stands and member.paused_since is not None:
        member.paused_seconds += max((snapshot.now - member.paused_since).total_seconds(), 0)
        member.paused_since = None
    limit = None if stands else queue_limit(snapshot, groups)
    since = (isinstance(member, JobStatus) and member.retry_at) or member.queued_at
    member.queue_deadline = since + limit + timedelta(seconds=member.paused_seconds) if limit else None
