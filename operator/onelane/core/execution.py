"""Follows a job that may start: records its one pod, reads that pod, and decides when the job has ended."""

from datetime import timedelta

from onelane.api import names
from onelane.api.fields import InvalidSpec, format_duration, stored_size
from onelane.api.objects import Pod
from onelane.api.spec import MAX_OUTPUT_BYTES
from onelane.api.status import CancelMode, JobStatus, Phase, Reason, RunStatus, Stop
from onelane.core import progress, room
from onelane.core.graph import Graph
from onelane.core.plan import Plan
from onelane.core.view import View
from onelane.workload import result
from onelane.workload.obstacles import Obstacle, Severity, pod_obstacle
from onelane.workload.outputs import job_outputs

# How long past its grace period a deleted pod may take before its node is suspected.
NODE_PATIENCE = timedelta(seconds=10)


def observe(view: View, status: RunStatus, graph: Graph | None, key: str) -> None:
    """Reads the recorded pod. This comes before any new stop, so that finished work keeps its result."""
    job = status.jobs[key]
    pod = view.pods.get(job.pod_uid or "")
    if pod is None:
        progress.end(job, view.now, job.stop or result.lost(f"Pod {job.pod_name} is gone without a result"))
        return
    _note_start(view, job, pod)
    cause = job.stop or result.interference(pod)
    if awaits_result(view, job, key):
        job.queue_deadline = status.queue_deadline = None
        return
    if not result.has_stopped(pod):
        job.stop = cause
        return
    job.exit_code = result.last_exit_code(pod)
    cause = cause or result.failure(pod)
    if graph:
        cause = collect_outputs(graph, key, pod, cause)
    progress.end(job, view.now, cause, note="All steps succeeded.")


def awaits_result(view: View, job: JobStatus, key: str) -> bool:
    """Whether the job's steps have ended, and it is not yet known if the kubelet killed them."""
    pod = view.pods.get(job.pod_uid or "")
    if pod is None or job.stop or not result.has_stopped(pod) or result.interference(pod):
        return False
    if result.awaits_reason(pod):
        return result.failure(pod) is not None or _ends_in_command(view.valid_plan, key, pod)
    return pod.events_unread


def needs_events(plan: Plan | None, key: str, pod: Pod) -> bool:
    return result.may_hide_a_kill(pod) and _ends_in_command(plan, key, pod)


def _ends_in_command(plan: Plan | None, key: str, pod: Pod) -> bool:
    """Only a `command` step can exit 0 when it is killed: the program around a `run` step exits 143."""
    steps = plan.spec.jobs[names.job_id_of(key)].steps if plan else []
    return any(step.command for index, step in enumerate(steps) if index == pod.steps[-1].step)


def collect_outputs(graph: Graph, key: str, pod: Pod | None, cause: Stop | None) -> Stop | None:
    """Stores a job's outputs and returns its cause of failure, which unreadable outputs can become."""
    job_id = names.job_id_of(key)
    spec, path = graph.plan.spec.jobs[job_id], f"spec.jobs.{job_id}"
    if not spec.outputs:
        return cause
    try:
        outputs = job_outputs(spec, path, graph.job_scope(key), pod)
        stored = sum(stored_size(job.outputs) for job in graph.status.jobs.values())
        if stored + stored_size(outputs) > MAX_OUTPUT_BYTES:
            raise InvalidSpec(f"{path}.outputs", "the run's outputs add up to more than 128 KiB; use a volume")
        room.check(graph.plan, graph.status.jobs.values(), f"{path}.outputs", adding=outputs)
    except InvalidSpec as error:
        return cause or progress.invalid(error)
    graph.status.jobs[key].outputs = outputs
    return cause


def own_stop(view: View, status: RunStatus, key: str) -> Stop | None:
    """The stop that a job's own clocks and faults call for. No protection holds these off."""
    job = status.jobs[key]
    timeout = timeout_of(view, key)
    if job.started_at and timeout and view.now >= job.started_at + timeout:
        message = f"It ran for longer than its timeout of {format_duration(timeout)}; raise that if it needs more."
        return Stop(reason=Reason.JOB_TIMEOUT, message=message)
    obstacle = obstacle_of(view, job, key)
    if stop := _weigh(view, job, obstacle):
        return stop
    if job.started_at:
        return None
    paused = progress.is_held_by_pause(view, job)
    late = progress.run_queue_clock(view, job, job.group or status.group, paused=paused)
    return with_last_words(late, obstacle) if late else None


def with_last_words(stop: Stop, obstacle: Obstacle | None) -> Stop:
    if obstacle is None:
        return stop
    return Stop(
        reason=stop.reason, message=progress.brief(f"{stop.message[:-1]} (the cluster said: {obstacle.words}).")
    )


def stop_job(view: View, job: JobStatus, cause: Stop) -> None:
    """Without a recorded pod nothing can ever execute, so the job ends at once."""
    job.stop, job.queue_deadline = cause, None
    if job.pod_uid is None:
        progress.end(job, view.now, cause)


def dispatch(view: View, status: RunStatus, key: str) -> None:
    """Lets a job that holds its groups have a Job, then records the pod that may pass the gate."""
    job = status.jobs[key]
    if job.stop:
        if status.cancel is CancelMode.ABANDON:
            progress.end(job, view.now, _with_warning(job.stop, job))
            status.stop = status.stop and _with_warning(status.stop, job)
            return
    elif progress.may_proceed(job):
        job.job_name = job.job_name or names.job_name(view.run.name, view.run.uid, key)
        job.detached = job.detached or view.protects(job.group) or view.protects(status.group)
        if job.pod_uid is None and (pod := candidate(view, job)):
            job.pod_name, job.pod_uid, job.blocked_since = pod.name, pod.uid, None
    job.message = progress.brief(_describe(view, status, key))


def candidate(view: View, job: JobStatus) -> Pod | None:
    pods = (pod for pod in view.pods.values() if pod.job_name == job.job_name)
    return min(
        (pod for pod in pods if not (pod.deletion_deadline or pod.ownerless)), key=lambda pod: pod.name, default=None
    )


def timeout_of(view: View, key: str) -> timedelta | None:
    return view.valid_plan.spec.jobs[names.job_id_of(key)].timeout if view.valid_plan else None


def obstacle_of(view: View, job: JobStatus, key: str) -> Obstacle | None:
    pod = view.pods.get(job.pod_uid or "")
    if pod is None:
        return None if job.job_name is None or candidate(view, job) else view.obstacles.get(key)
    return pod_obstacle(pod) or (None if pod.sandbox_ready or job.started_at else view.obstacles.get(key))


def _with_warning(stop: Stop, abandoned: JobStatus) -> Stop:
    message = progress.brief(f"{stop.message} Pod {abandoned.pod_name} was abandoned, and may still be running.")
    return stop.model_copy(update={"message": message})


def _note_start(view: View, job: JobStatus, pod: Pod) -> None:
    if any(step.running for step in pod.steps):
        job.blocked_since = None
    started = next((step.started for step in pod.steps if step.started), None)
    if started and job.started_at is None:
        # The kubelet rounds down to seconds and has its own clock; a timeout must not fire early for either.
        earliest = job.granted_at or job.queued_at or started
        job.started_at = max(earliest, min(view.now, started + timedelta(seconds=1)))
        job.phase, job.queue_deadline = Phase.RUNNING, None


def _weigh(view: View, job: JobStatus, obstacle: Obstacle | None) -> Stop | None:
    if obstacle is None or obstacle.severity is Severity.DELAY:
        return None
    if obstacle.severity is Severity.LOST:
        return result.lost(obstacle.words)
    # A failing pull flickers between states, so the clock only starts again once a step runs.
    job.blocked_since = job.blocked_since or view.now
    patience = view.limits.max_start
    if obstacle.severity is Severity.FATAL or (patience and view.now >= job.blocked_since + patience):
        return Stop(reason=Reason.START_FAILED, message=progress.brief(f"It could not start: {obstacle.words}"))
    return None


def _describe(view: View, status: RunStatus, key: str) -> str:
    job = status.jobs[key]
    pod = view.pods.get(job.pod_uid or "")
    if pod and (pod.node_silent or (pod.deletion_deadline and view.now >= pod.deletion_deadline + NODE_PATIENCE)):
        return (
            f"Node {pod.node} has not confirmed that pod {pod.name} stopped, so its groups stay held; once you know "
            f"it is down, run: kubectl annotate --overwrite -n {pod.namespace} workflowrun {view.run.name} "
            f"{names.CANCEL_ANNOTATION}=abandon"
        )
    if job.stop:
        return f"Waiting for pod {job.pod_name} to stop ({job.stop.reason})."
    if awaits_result(view, job, key):
        ended = "Its steps have ended, and Kubernetes has yet to say if it killed them"
        # Abandoning frees every group of the run, so it is safe only when nothing else can execute.
        way_out = f"; should that last, run: kubectl onelane cancel -n {view.run.namespace} {view.run.name} --abandon"
        return ended + ("." if _may_execute(view, status) else way_out)
    if job.job_name is None:
        return progress.waiting_message(view, job)
    if obstacle := obstacle_of(view, job, key):
        return f"Waiting to start: {obstacle.words}"
    return f"Running in pod {job.pod_name}." if job.started_at else "Waiting for its pod to start."


def _may_execute(view: View, status: RunStatus) -> bool:
    return any(job.job_name and not job.final and not awaits_result(view, job, key) for key, job in status.jobs.items())
