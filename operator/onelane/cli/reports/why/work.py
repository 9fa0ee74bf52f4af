"""What a run's work is doing now, as its pods show it. A status only knows that a pod runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.objects import Container, Pod, Run
from onelane.api.status import JobStatus
from onelane.cli.reports import origin, stand_ins, words
from onelane.cli.reports.why.facts import Scene, jobs_in
from onelane.client.states import is_delayed, is_waiting
from onelane.workload.blockers import pod_blocker
from onelane.workload.result import has_stopped

# A Job that has made no pod by then is refused one, as by a quota. Only Events tell of that.
_TIME_FOR_A_POD = timedelta(seconds=15)


@dataclass(frozen=True)
class Activity:
    # The key of a job, or None for the pod of an ordinary Job.
    job: str | None
    pod: Pod | None
    # What follows the job's name in a sentence.
    doing: str
    # The container that is running.
    step: str | None = None
    cannot_start: bool = False
    is_failing: bool = False
    is_stopping: bool = False

    @property
    def title(self) -> str:
        return f"pod {self.pod.name}" if self.pod and self.job is None else f"job {self.job}"

    def told(self, who: str) -> str:
        return f"{who}{self.doing.rstrip('.')}."


def activities(run: Run, scene: Scene, job: str | None = None) -> list[Activity]:
    """One for each job or pod that holds its groups and has not ended. Those in trouble come first."""
    if run.kind is Kind.JOB:
        found = _of_ordinary_job(run, scene)
    else:
        timeouts = timeouts_of(run)
        jobs = ((key, each) for key, each in jobs_in(run, job).items() if _is_at_work(each))
        found = [_of_job(key, each, scene.pod_of(run, each), timeouts.get(key), scene.now) for key, each in jobs]
    return sorted(found, key=lambda each: (not (each.cannot_start or each.is_failing), each.is_stopping))


def timeouts_of(run: Run) -> dict[str, datetime]:
    """By key, when each job that has started runs out of time."""
    started = {key: job.started_at for key, job in run.status.jobs.items() if job.started_at and not job.final}
    plan = origin.plan_of(run) if started else None
    limits = {job_id: job.timeout for job_id, job in plan.spec.jobs.items()} if plan else {}
    own = {key: start + limit for key, start in started.items() if (limit := limits.get(names.job_id_of(key)))}
    if deadline := run.status.cleanup_deadline:
        own |= {key: min(own.get(key, deadline), deadline) for key in started.keys() - protected_jobs(run)}
    return own


def last_end(pods: Iterable[Pod]) -> datetime | None:
    return max((each.finished for pod in pods for each in pod.containers if each.finished), default=None)


def protected_jobs(run: Run, job: str | None = None) -> list[str]:
    """Those that only a user's cancel or their timeout can stop. Only the Job of such a one is detached."""
    jobs = {} if run.status.cancel else jobs_in(run, job)
    return [key for key, each in jobs.items() if each.detached and each.has_made_pods and not (each.final or each.stop)]


def cleanup_jobs(run: Run) -> list[str]:
    """In a run that was told to stop, the jobs that go on, or that may yet start."""
    plan = origin.plan_of(run)
    left = {key: job for key, job in jobs_in(run, None).items() if not (job.final or job.stop)}
    may_start = {job_id for job_id in plan.order if plan.condition(job_id).uses_status} if plan else set()
    return [key for key, job in left.items() if job.queued_at or names.job_id_of(key) in may_start]


def interrupted_by_cancel(run: Run, scene: Scene, job: str | None = None) -> str | None:
    """What a cancel would cut short, or None if nothing has started."""
    if run.kind is Kind.LOCK:
        return "the work under the lock" if stand_ins.is_held(run) else None
    if run.kind is Kind.JOB:
        return f"the Job {stand_ins.job_of(run)}" if run.status.started_at else None
    steps = {each.job: each.step for each in activities(run, scene, job)}
    begun = [key for key, each in jobs_in(run, job).items() if each.first_started_at and not each.final]
    if begun:
        return words.first_few(begun, lambda key: f"{steps[key]} of job {key}" if steps.get(key) else f"job {key}")
    return "the run" if job is None and run.status.started_at else None


def _is_at_work(job: JobStatus) -> bool:
    return bool(job.queued_at and job.message) and not (job.final or is_waiting(job) or is_delayed(job))


def _of_job(key: str, job: JobStatus, pod: Pod | None, timeout: datetime | None, now: datetime) -> Activity:
    blocker = pod_blocker(pod) if pod else None
    if job.stop:
        doing = f": {job.message}"
        if pod and pod.deletion_deadline and pod.deletion_deadline > now:
            left = words.span(now, pod.deletion_deadline)
            doing = f" is stopping, and has {left} of its grace period left. {job.stop.message}"
        return Activity(key, pod, doing, is_stopping=True)
    if not job.started_at:
        limit = f" It gives up in {words.span(now, job.queue_deadline)}." if job.queue_deadline else ""
        lacks_pod = not job.pod_uid and now > (job.retry_at or job.granted_at or job.queued_at or now) + _TIME_FOR_A_POD
        is_blocked = bool(job.blocked_since or blocker or lacks_pod)
        return Activity(key, pod, f": {(job.message or '').rstrip('.')}.{limit}", cannot_start=is_blocked)
    if pod and has_stopped(pod):
        return Activity(key, pod, f" has no step left to run. Its status says: {job.message}")
    limit = _time_left(timeout, now)
    step = next((each for each in pod.steps if each.exit_code is None), None) if pod else None
    if not (pod and step):
        doing = f" has run for {words.span(job.started_at, now)}, and {limit}. {job.message}"
        return Activity(key, pod, doing, cannot_start=job.blocked_since is not None)
    spent = words.span((step.started if step.running else last_end([pod])) or job.started_at, now)
    if step.running:
        return Activity(key, pod, f" has been in {_title(step, pod)} for {spent}, and {limit}", step.name)
    doing = f" has waited {spent} to start {_title(step, pod)}, and {limit}"
    return Activity(key, pod, doing + (f": {blocker.message}" if blocker else ""), cannot_start=blocker is not None)


def _of_ordinary_job(run: Run, scene: Scene) -> list[Activity]:
    """An earlier failure counts only while no later pod has something to tell."""
    if run.status.stop or run.status.final or not run.status.for_job:
        return []
    limit = f"the Job {_time_left(run.status.for_job.deadline, scene.now)}"
    if live := list(filter(None, (_of_its_pod(pod, limit, scene.now) for pod in scene.live_pods(run)))):
        return live
    failures = [(pod, each) for pod in scene.pods.get(run.key, ()) for each in pod.containers if _has_failed(each)]
    if not failures:
        return []
    pod, last = failures[-1]
    more = f", as {words.count(len(failures) - 1, 'container')} did before" if failures[1:] else ""
    doing = f" has failed in the container {last.name} with code {last.exit_code or last.previous_exit_code}{more}"
    return [Activity(None, pod, f"{doing}. Another try follows after a back-off, and {limit}", is_failing=True)]


def _of_its_pod(pod: Pod, limit: str, now: datetime) -> Activity | None:
    if running := next((each for each in pod.containers if each.running and not each.native_sidecar), None):
        spent = words.span(running.started or now, now)
        return Activity(None, pod, f" has been in the container {running.name} for {spent}, and {limit}", running.name)
    if pod.awaits_turn or any(map(_has_failed, pod.containers)) or not (blocker := pod_blocker(pod)):
        return None
    stuck = next((each.name for each in pod.containers if each.exit_code is None), "")
    doing = f" cannot start the container {stuck}, and {limit}: {blocker.message}"
    return Activity(None, pod, doing, cannot_start=True)


def _has_failed(container: Container) -> bool:
    """Under restartPolicy: OnFailure, it waits to be started again."""
    is_in_back_off = container.exit_code is None and not container.running and bool(container.previous_exit_code)
    return not container.native_sidecar and (container.failed or is_in_back_off)


def _title(step: Container, pod: Pod) -> str:
    steps = pod.steps
    return step.name + (f" ({steps.index(step) + 1} of {len(steps)})" if steps[1:] else "")


def _time_left(timeout: datetime | None, now: datetime) -> str:
    if timeout is None:
        return "has no timeout"
    return f"times out in {words.span(now, timeout)}" if timeout > now else "has reached its timeout"
