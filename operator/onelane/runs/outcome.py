"""Notes what a recorded pod has done, and how its job and its run end once nothing can execute."""

from datetime import timedelta

from onelane.api import names
from onelane.api.fields import InvalidSpec, brief, stored_size
from onelane.api.objects import Pod
from onelane.api.spec import MAX_OUTPUT_BYTES
from onelane.api.status import Phase, Reason, RunStatus, Stop
from onelane.plan import status_size
from onelane.runs import lifecycle, retries
from onelane.runs.attempt import Attempt
from onelane.runs.graph import Graph
from onelane.workload import result
from onelane.workload.outputs import job_outputs, tolerated_failures


def observe(attempt: Attempt, graph: Graph | None) -> None:
    job, pod, now = attempt.job, attempt.pod, attempt.snapshot.now
    if attempt.awaits_twin:
        return
    if pod is None:
        cause = job.stop or result.lost(f"Pod {job.pod_name} is gone without a result")
        if retries.is_due(attempt, cause):
            retries.begin_next(attempt, cause)
        else:
            lifecycle.fail(job, cause, now)
        return
    if any(step.running for step in pod.steps):
        job.blocked_since = None
    if job.started_at is None and (started := next((step.started for step in pod.steps if step.started), None)):
        # The kubelet rounds down to seconds and has its own clock; a timeout must not fire early for either.
        earliest = job.retry_at or job.granted_at or job.queued_at or started
        lifecycle.start(job, max(earliest, min(now, started + timedelta(seconds=1))))
    if result.has_stopped(pod) and not attempt.awaits_result:
        job.exit_code = result.last_exit_code(pod)
        failure = job.stop or attempt.interference or result.failure(pod)
        if failure and retries.is_due(attempt, failure):
            retries.begin_next(attempt, failure)
        else:
            tolerated = tolerated_failures(pod)
            conclude(attempt, graph, failure, _describe_success(tolerated))
            job.tolerated_failures = len(tolerated) if job.phase is Phase.SUCCEEDED else 0


def _describe_success(tolerated: dict[str, str]) -> str:
    if not tolerated:
        return "All steps succeeded."
    exits = ", ".join(f"{name} exited with code {code}" for name, code in tolerated.items())
    return brief(f"It succeeded, as continueOnError tolerates that {exits}.")


def conclude(attempt: Attempt, graph: Graph | None, failure: Stop | None, success: str) -> None:
    """Stores a job's outputs and ends it. Outputs that cannot be read are a failure too."""
    try:
        attempt.job.outputs = _outputs(graph, attempt.key, attempt.pod) if graph else {}
    except InvalidSpec as error:
        failure = failure or Stop.invalid(error)
    if failure:
        lifecycle.fail(attempt.job, failure, attempt.snapshot.now)
    else:
        lifecycle.succeed(attempt.job, success, attempt.snapshot.now)


def reuse(attempt: Attempt, graph: Graph) -> None:
    """Gives a job the success that it had in an earlier run, if that still counts."""
    earlier, now = graph.plan.spec.rerun_of, attempt.snapshot.now
    if earlier and (success := graph.earlier_success(attempt.key)):
        try:
            _check_size(graph, success.outputs, f"spec.rerunOf.succeeded.{attempt.key}.outputs")
            lifecycle.reuse(attempt.job, success.outputs, earlier.name, now)
        except InvalidSpec as error:
            lifecycle.fail(attempt.job, Stop.invalid(error), now)


def abandon_if_overdue(attempt: Attempt) -> None:
    """A pod that is within its grace period may be healthy and still at work, so not even `abandon` gives it up."""
    job, status, pod, now = attempt.job, attempt.status, attempt.pod, attempt.snapshot.now
    if job.final or attempt.awaits_twin or not (job.stop and status.stop and pod):
        return
    if result.has_stopped(pod):
        lifecycle.fail(job, job.stop, now)
    elif result.is_overdue(pod, now):
        warning = f" Pod {pod.name} was abandoned, and may still be running."
        lifecycle.fail(job, job.stop.model_copy(update={"message": job.stop.message + warning}), now)
        lifecycle.reword_stop(status, brief(status.stop.message + warning))


def job_to_blame(status: RunStatus) -> str | None:
    """A real failure comes first, then the run's own stop, then a job that was canceled."""
    red = {key: job for key, job in status.jobs.items() if job.phase is Phase.FAILED}
    if status.stop:
        red = {key: job for key, job in red.items() if job.failed and job.reason != status.stop.reason}
    return min(red, key=lambda key: (not red[key].failed, red[key].finished_at, names.job_order(key)), default=None)


def job_stopped_apart(status: RunStatus) -> str | None:
    """In a run that no user stopped, a job that a user has cut short, as a protected one that went on."""
    if status.stop is None or status.stop.reason == Reason.CANCELED_BY_USER:
        return None
    stops = {key: job.stop.reason for key, job in status.jobs.items() if job.stop and job.pod_uid}
    return min((key for key in stops if stops[key] == Reason.CANCELED_BY_USER), key=names.job_order, default=None)


def failure_of(status: RunStatus) -> Stop | None:
    """Why a run whose jobs have all ended is not green."""
    if (key := job_to_blame(status)) is None:
        if status.stop and (key := job_stopped_apart(status)):
            apart = f"That is not what stopped job {key}: {status.jobs[key].message}"
            return status.stop.model_copy(update={"message": f"{status.stop.message} {apart}"})
        return status.stop
    job = status.jobs[key]
    return Stop(reason=job.reason or "", message=f"Job {key}: {job.message}", canceled_by=job.canceled_by)


def _outputs(graph: Graph, key: str, pod: Pod | None) -> dict[str, str]:
    job_id = names.job_id_of(key)
    spec, path = graph.plan.spec.jobs[job_id], f"spec.jobs.{job_id}"
    if not spec.outputs:
        return {}
    outputs = job_outputs(spec, path, graph.job_scope(key), pod)
    _check_size(graph, outputs, f"{path}.outputs")
    return outputs


def _check_size(graph: Graph, outputs: dict[str, str], path: str) -> None:
    jobs = graph.status.jobs.values()
    if outputs and sum(stored_size(job.outputs) for job in jobs) + stored_size(outputs) > MAX_OUTPUT_BYTES:
        raise InvalidSpec(path, "the run's outputs add up to more than 128 KiB; use a volume")
    status_size.check(graph.plan, jobs, path, adding=outputs)
