"""Finds what the operator cannot have written in a status, which anyone with the right can overwrite or cut.

A grant is not checked here: a start asks the ledger itself, in `Membership.holds`.
"""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from pydantic.alias_generators import to_camel

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.ledger import Entry, Kind
from onelane.api.objects import Pod, Run
from onelane.api.spec import MAX_JOBS, MAX_RETRIES
from onelane.api.status import CancelMode, JobStatus, Phase, Progress, Reason, RunStatus
from onelane.plan.concurrency import Groups
from onelane.plan.plan import Plan
from onelane.plan.pod_template import choose_steps
from onelane.runs.graph import Graph
from onelane.runs.lifecycle import State, state_of
from onelane.workload import result

_CAUSE = "someone other than Onelane wrote or cut the status, so it cannot be trusted; check what ran, and run it again"


def find_damage(run: Run, plan: Plan | None) -> InvalidSpec | None:
    try:
        field = next(_suspect_fields(run, plan), None)
    except InvalidSpec:
        # The expression evaluated when the status was written, so what it reads has changed.
        field = "jobs"
    return InvalidSpec(f"status.{field}", _CAUSE) if field else None


def find_lost_list(run: Run, entries: Iterable[Entry]) -> InvalidSpec | None:
    """A stand-in has no plan to hold its status against, but its ledgers remember that it listed several groups."""
    has_one_group = run.status.group and not (run.status.groups or run.status.stop)
    return InvalidSpec("status.groups", _CAUSE) if has_one_group and any(each.several for each in entries) else None


def find_forgotten_pod(run: Run, plan: Plan | None, pods: Collection[Pod]) -> InvalidSpec | None:
    """A pod that is past its gate shows what the status must once have said."""
    jobs = {job.job_name: job for job in run.status.jobs.values() if job.job_name}

    earlier = earlier_pods(run.status, pods)

    def is_remembered(pod: Pod) -> bool:
        job = jobs.get(pod.job_name or "")
        if job is None:
            return pod in earlier
        # Admission can strip the gate of a late pod, and a reboot can bring a pod back. Both are deleted.
        is_stray = ((job.stop or job.pod_uid) and pod.uid != job.pod_uid) or result.restarted_step(pod)
        return bool(is_stray) or not job.final or result.has_stopped(pod) or run.status.cancel is CancelMode.ABANDON

    strays = {names.split_attempt(pod.job_name)[0] for pod in past_the_gate(pods) if not is_remembered(pod)}
    return InvalidSpec("status.jobs", _CAUSE) if strays and strays & keys_by_job_name(run, plan).keys() else None


def past_the_gate(pods: Iterable[Pod]) -> list[Pod]:
    """Without the copies that people make, which have no owner."""
    return [pod for pod in pods if not (pod.gated or pod.ownerless)]


def earlier_pods(status: RunStatus, pods: Iterable[Pod]) -> list[Pod]:
    """Those of attempts that another has followed."""
    earlier_jobs: set[str] = set()
    for job in status.jobs.values():
        if job.is_retried:
            first_name, _ = names.split_attempt(
                job.earlier_attempts[-1].job_name if job.earlier_attempts else job.job_name
            )
            numbers = range(1, min(job.attempt or 1, MAX_RETRIES + 1))
            earlier_jobs.update(names.attempt_name(first_name, number) for number in numbers)
    return [pod for pod in pods if pod.job_name in earlier_jobs]


def keys_by_job_name(run: Run, plan: Plan | None) -> dict[str, str]:
    """Every job and leg that the run may have had, by the name of its first attempt's Job."""
    keys = list(plan.spec.jobs if plan else run.status.jobs)
    for job_id in [job_id for job_id in keys if plan and plan.spec.jobs[job_id].strategy]:
        keys += (names.leg_key(job_id, index) for index in range(MAX_JOBS))
    return {names.job_name(run.name, run.uid, key): key for key in keys}


def has_given_up(status: RunStatus) -> bool:
    """Such a run starts nothing more, not even clean-up, so its jobs need not match its spec."""
    return status.stop is not None and status.stop.reason == Reason.INVALID_SPEC


def suspect_job_fields(run: Run, key: str) -> Iterator[str]:
    """Those that disagree with the job's other fields."""
    job = run.status.jobs[key]
    yield from _suspect_progress_fields(job, has_moved_on=job.job_name is not None or job.is_retried)
    first_name = names.job_name(run.name, run.uid, key) if job.job_name or job.attempt else ""
    if job.job_name and (job.job_name != names.attempt_name(first_name, job.attempt) or not job.queued_at):
        yield "jobName"
    if not _counts_its_attempts(job, first_name):
        yield "attempt"
    if job.reused and (job.phase is not Phase.SUCCEEDED or job.queued_at):
        yield "reused"
    has_passed = job.queued_at and job.phase in (Phase.SUCCEEDED, Phase.SKIPPED)
    needs_pod = job.pod_uid or job.pod_name or job.started_at or has_passed or (job.stop and not job.final)
    if needs_pod and not (job.pod_uid and job.pod_name and job.job_name):
        yield "podUid"


def _counts_its_attempts(job: JobStatus, first_name: str) -> bool:
    if job.attempt is None:
        return not (job.retry_at or job.earlier_attempts)
    kept = [(each.attempt, each.job_name) for each in job.earlier_attempts]
    numbers = range(max(job.attempt - len(kept), 1), job.attempt)
    if kept != [(number, names.attempt_name(first_name, number)) for number in numbers]:
        return False
    # A salvaged job has its Job and no history.
    has_begun = job.queued_at and (job.job_name or kept)
    return bool(has_begun) and 1 <= job.attempt <= MAX_RETRIES + 1 and bool(kept) == bool(job.retry_at)


def _suspect_fields(run: Run, plan: Plan | None) -> Iterator[str]:
    status = run.status
    if status.phase is None:
        if status.to_json().keys() - {"conditions", "message", "observedGeneration"}:
            yield "phase"
        return
    yield from _suspect_progress_fields(status, has_moved_on=any(job.queued_at for job in status.jobs.values()))
    if status.phase is Phase.PENDING or (status.cleanup_deadline and not status.stop):
        yield "phase"
    if (status.lock is not None, status.for_job is not None) != (run.kind is Kind.LOCK, run.kind is Kind.JOB):
        yield "lock" if status.lock or run.kind is Kind.LOCK else "forJob"
    if run.kind is not Kind.RUN:
        yield from _suspect_stand_in_fields(run)
        return
    if all(job.final for job in status.jobs.values()):
        yield "jobs"
    for key in status.jobs:
        yield from (f"jobs.{key}.{field}" for field in suspect_job_fields(run, key))
        if plan and names.job_id_of(key) not in plan.spec.jobs:
            yield f"jobs.{key}"
    if plan and not has_given_up(status):
        if not _asks_for(status, plan.concurrency):
            yield "group"
        if status.workflow != plan.workflow:
            yield "workflow"
        graph = Graph(plan, status)
        yield from (f"jobs.{job_id}" for job_id in plan.order if not _follows_plan(graph, job_id))


def _suspect_stand_in_fields(run: Run) -> Iterator[str]:
    status = run.status
    if status.final or status.jobs:
        yield "phase" if status.final else "jobs"
    if not (status.stop or (status.group and status.claim)):
        yield "group"
    if status.for_job and status.for_job.uid != (run.spec.get("forJob") or {}).get("uid"):
        yield "forJob"
    if status.for_job and status.for_job.outcome and not (status.stop or status.granted_at):
        yield "grantedAt"


def _suspect_progress_fields(member: Progress, *, has_moved_on: bool) -> Iterator[str]:
    if (member.final and not member.has_ended) or (member.finished_at and not member.final):
        yield "finishedAt"
    if (member.reason or member.failure_reason) and member.phase is not Phase.FAILED:
        yield "reason"
    # A deadline could not be added to these.
    if not 0 <= member.paused_seconds < 1e10:
        yield "pausedSeconds"
    yield from (to_camel(name) for name, time in member if isinstance(time, datetime) and time.year > 9000)
    is_list = len(member.groups) == len(member.claims) > 1 and member.asks[0] == (member.group, member.claim)
    if (member.groups or member.claims or member.ticket) and not is_list:
        yield "groups"
    if member.final:
        return
    if member.phase is None or (member.phase is Phase.PENDING) != (member.queued_at is None):
        yield "queuedAt"
    if (member.phase is Phase.RUNNING) != (member.started_at is not None):
        yield "startedAt"
    if member.phase is Phase.PENDING and (member.group or member.granted_at):
        yield "group"
    if member.group and not member.granted_at and (has_moved_on or member.started_at):
        yield "grantedAt"


def _asks_for(member: Progress, groups: Groups) -> bool:
    if not groups:
        return member.group is None
    # The first release could join a matrix's values in another order than they are stored in.
    stored = [(sorted(each.group), each.claim) for each in member.asks]
    return member.claim is not None and stored == [(sorted(each.group), each.claim) for each in groups]


def _follows_plan(graph: Graph, job_id: str) -> bool:
    legs = graph.legs[job_id]
    retry = graph.plan.spec.jobs[job_id].retry
    if not _has_every_leg(graph, job_id):
        return False
    if any((leg.attempt or 0) > (retry.limit + 1 if retry else 0) for leg in legs.values()):
        return False
    # One write grants and launches. A job that seems to be in between has lost its count, and would begin again.
    if retry and any(state_of(leg) is State.GRANTED for leg in legs.values()):
        return False
    if graph.is_due(job_id):
        return all(leg.phase in (Phase.PENDING, Phase.FAILED) or _is_proven(graph, key) for key, leg in legs.items())
    # The first release skipped the rest of an abandoned run out of turn.
    return all(leg.phase is Phase.PENDING or (graph.status.stop and not leg.queued_at) for leg in legs.values())


def _has_every_leg(graph: Graph, job_id: str) -> bool:
    plan, legs = graph.plan, graph.legs[job_id]
    if job_id in legs or not plan.spec.jobs[job_id].strategy:
        # A matrix that has not been expanded cannot have begun.
        return list(legs) == [job_id] and not (plan.spec.jobs[job_id].strategy and legs[job_id].queued_at)
    planned = plan.legs(job_id, graph.needs_scope(job_id) if graph.is_due(job_id) else plan.needs_scope(job_id, None))
    expected = {names.leg_key(job_id, index): values for index, values in enumerate(planned or ())}
    return bool(legs) and {key: leg.matrix or {} for key, leg in legs.items()} == expected


def _is_proven(graph: Graph, key: str) -> bool:
    """For a job that is under way, has succeeded or was skipped."""
    plan, job_id, job = graph.plan, names.job_id_of(key), graph.status.jobs[key]
    if job.reused:
        success = graph.earlier_success(key)
        return success is not None and success.outputs == job.outputs
    # A stop or a failure changes what an `if` gives, but such a run cannot end green anyway.
    may_be_green = not (graph.status.stop or any(each.phase is Phase.FAILED for each in graph.status.jobs.values()))
    if may_be_green and graph.wants(key, graph.outcome(job_id, run_is_failing=False)) == (job.phase is Phase.SKIPPED):
        return False
    if job.phase is Phase.SUCCEEDED:
        had_work = job.pod_uid or not choose_steps(plan.spec, job_id, graph.job_scope(key))
        return bool(had_work) and job.outputs.keys() == plan.spec.jobs[job_id].outputs.keys()
    return job.final or _asks_for(job, plan.job_concurrency(job_id, graph.job_scope(key)))
