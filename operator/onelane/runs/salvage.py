"""Replaces a status that cannot be trusted by one that ends the run, with the run's live pods as the evidence."""

from onelane.api.fields import InvalidSpec
from onelane.api.objects import Pod
from onelane.api.spec import QueueMode
from onelane.api.status import Claim, JobStatus, Progress, RunStatus, Stop
from onelane.plan.plan import EvaluatedConcurrency
from onelane.runs import integrity, lifecycle
from onelane.runs.snapshot import Snapshot
from onelane.workload import result


def salvage(snapshot: Snapshot, damage: InvalidSpec) -> RunStatus:
    """Each pod gets its record back, so it is stopped, or protected, and waited for like any other."""
    run, plan, cause = snapshot.run, snapshot.plan, Stop.invalid(damage)
    old = run.status
    status = RunStatus(arrival=old.arrival, workflow=plan.workflow if plan else None, cancel=old.cancel)
    for job_name, key in integrity.keys_by_job_name(run, plan).items():
        if job := _salvage_job(snapshot, key, job_name, snapshot.pods_by_job.get(job_name, []), cause):
            status.jobs[key] = job
    _rejoin(snapshot, status, None, old, granted=status.has_made_pods)
    lifecycle.stop(status, cause, snapshot.now)
    return status


def _salvage_job(snapshot: Snapshot, key: str, job_name: str, pods: list[Pod], cause: Stop) -> JobStatus | None:
    old = snapshot.run.status.jobs.get(key)
    is_over = all(pod.gated or result.has_stopped(pod) for pod in pods)
    if old and old.final and old.job_name and is_over and not any(integrity.suspect_job_fields(snapshot.run, key)):
        return old.model_copy()
    job = lifecycle.pending_job(old.matrix if old else None)
    if not (pods or (old and old.job_name == job_name)):
        return job if old else None
    _rejoin(snapshot, job, key, old or job, granted=True)
    lifecycle.launch(job, job_name)
    if pod := min(pods, key=lambda pod: (result.has_stopped(pod), pod.gated, pod.name), default=None):
        lifecycle.record_pod(job, pod)
    # Protection must not let a pod through its gate that the ledger may never have allowed.
    if stop := (old and old.stop) or (cause if pod is None or pod.gated else None):
        lifecycle.stop(job, stop, snapshot.now)
    return job


def _rejoin(snapshot: Snapshot, member: Progress, key: str | None, old: Progress, *, granted: bool) -> None:
    group, home = snapshot.listed_in().get(key) or (old.group, old.claim and old.claim.namespace)
    since = min(old.queued_at or snapshot.run.created, snapshot.now)
    # A member that is on its way out must displace nobody.
    claim = Claim(
        queue=QueueMode.MAX, cancel_in_progress=False, namespace=None if home == snapshot.run.namespace else home
    )
    lifecycle.join(member, EvaluatedConcurrency(group, claim) if group else None, since)
    if group and granted:
        lifecycle.grant(member, min(old.granted_at or since, snapshot.now))
