"""Decides a run's next status. Its parts change a working copy, which only `decide` hands out."""

from datetime import datetime, timedelta

from onelane.api import names
from onelane.api.fields import brief
from onelane.api.status import CancelMode, Phase, RunStatus, set_conditions
from onelane.plan.concurrency import Groups
from onelane.plan.preview import preview_legs
from onelane.runs import clocks, grants, lifecycle, messages, outcome, stop_rules
from onelane.runs.attempt import Attempt, unfinished_attempts
from onelane.runs.graph import Graph
from onelane.runs.integrity import has_given_up
from onelane.runs.lifecycle import State, state_of
from onelane.runs.salvage import salvage
from onelane.runs.scheduler import Scheduler, reconsider
from onelane.runs.snapshot import Snapshot


def decide(snapshot: Snapshot) -> RunStatus:
    stored = snapshot.run.status
    if snapshot.run.has_ended:
        return stored
    if snapshot.damage:
        status = salvage(snapshot, snapshot.damage)
    else:
        status = stored.model_copy(update={"jobs": {key: job.model_copy() for key, job in stored.jobs.items()}})
    if state_of(status) is State.PENDING:
        _accept(snapshot, status)
    graph = Graph(snapshot.plan, status) if snapshot.plan and not has_given_up(status) else None

    # Pods are read before any new stop, so that finished work keeps its result.
    for attempt in unfinished_attempts(snapshot, status):
        if state_of(attempt.job) is State.CREATING and (pod := attempt.candidate) and not pod.gated:
            # Admission has stripped its gate. It executes unasked, so a stop must find it recorded and wait for it.
            lifecycle.record_pod(attempt.job, pod)
        if attempt.job.pod_uid:
            outcome.observe(attempt, graph)
    starts = filter(None, (job.first_started_at for job in status.jobs.values()))
    if status.started_at is None and (first := min(starts, default=None)):
        lifecycle.start(status, first)
    if not status.jobs or not all(job.final for job in status.jobs.values()):
        _advance_run(snapshot, status)
        _advance_jobs(snapshot, status, graph)
    _sum_up(snapshot, status)
    return status


def arrive(snapshot: Snapshot, status: RunStatus, groups: Groups, created: datetime) -> None:
    status.arrival = snapshot.first_version
    # creationTimestamp is rounded down, and a queue limit must never run out early.
    lifecycle.join(status, groups, min(snapshot.now, created + timedelta(seconds=1)))


def take_cancel(snapshot: Snapshot, status: RunStatus) -> None:
    """Removing or softening the annotation takes nothing back."""
    status.cancel = max(filter(None, [status.cancel, snapshot.cancel]), key=list(CancelMode).index, default=None)


def take_grant(snapshot: Snapshot, status: RunStatus, *, may_start: bool = True) -> None:
    if not (status.stop or status.cancel or snapshot.run.deleting):
        grants.take_turn(snapshot, status, may_start=may_start)


def set_run_conditions(snapshot: Snapshot, status: RunStatus) -> None:
    status.observed_generation = snapshot.run.generation
    green, red = status.phase is Phase.SUCCEEDED, status.phase is Phase.FAILED
    holds = {"Ready": green, "Reconciling": not status.final, "Stalled": red, "Finished": status.final}
    reason = status.reason or str(status.phase)
    status.conditions = set_conditions(status.conditions, holds, reason, status.message or "", snapshot.now)


def _accept(snapshot: Snapshot, status: RunStatus) -> None:
    plan = snapshot.plan
    arrive(snapshot, status, plan.concurrency if plan else (), snapshot.run.created)
    if plan:
        status.workflow = plan.workflow
        for job_id in plan.order:
            for key, values in (preview_legs(plan, job_id) or {job_id: None}).items():
                status.jobs[key] = lifecycle.pending_job(values)


def _advance_run(snapshot: Snapshot, status: RunStatus) -> None:
    take_cancel(snapshot, status)
    if status.stop:
        return
    take_grant(snapshot, status)
    clocks.tick_run(snapshot, status)
    if cause := stop_rules.for_run(snapshot, status):
        lifecycle.stop(status, cause, snapshot.now)


def _advance_jobs(snapshot: Snapshot, status: RunStatus, graph: Graph | None) -> None:
    if graph is None:
        _wind_down(snapshot, status)
    elif status.stop or all(each.holds for each in snapshot.memberships(status)):
        Scheduler(snapshot, graph).advance()
    else:
        # The cached ledger may lag behind the run's grant. That keeps a job from starting, but not from being canceled.
        for attempt in unfinished_attempts(snapshot, status):
            if attempt.job.queued_at and snapshot.run.cancels_job(attempt.key):
                reconsider(attempt, stop_rules.Siblings())
    for attempt in unfinished_attempts(snapshot, status):
        if attempt.job.queued_at:
            _launch(attempt)
            attempt.job.message = brief(messages.describe_job(attempt))
    clocks.tick_cleanup(snapshot, status)


def _wind_down(snapshot: Snapshot, status: RunStatus) -> None:
    """Ends what is left without reading the spec."""
    for attempt in unfinished_attempts(snapshot, status):
        if state_of(attempt.job) is State.PENDING:
            lifecycle.skip(attempt.job, "the run was canceled", snapshot.now)
        else:
            reconsider(attempt, stop_rules.Siblings())


def _launch(attempt: Attempt) -> None:
    """Lets a job that holds its groups have a Job, then records the pod that may pass the gate."""
    job, run, now = attempt.job, attempt.snapshot.run, attempt.snapshot.now
    if all(each.holds for each in attempt.memberships):
        is_due_again = state_of(job) is State.DELAYED and clocks.has_passed(job.retry_at, attempt.snapshot)
        if state_of(job) is State.GRANTED or is_due_again:
            number = job.attempt or (1 if attempt.retry else None)
            lifecycle.launch(job, names.job_name(run.name, run.uid, attempt.key), number, now)
        if state_of(job) is State.CREATING and (pod := attempt.candidate):
            lifecycle.record_pod(job, pod)
    if job.job_name and not job.stop:
        job.detached = job.detached or attempt.has_protected_group


def _sum_up(snapshot: Snapshot, status: RunStatus) -> None:
    """The run ends only when each of its jobs has, and is green only if none failed or was canceled."""
    if not all(job.final for job in status.jobs.values()):
        status.message = brief(messages.describe_run(snapshot, status))
    elif failure := outcome.failure_of(status):
        lifecycle.fail(status, failure, snapshot.now)
    else:
        lifecycle.succeed(status, messages.describe_success(status), snapshot.now)
    set_run_conditions(snapshot, status)
    messages.fit(snapshot.plan, status.jobs.values())
