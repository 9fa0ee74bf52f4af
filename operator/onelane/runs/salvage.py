"""Replaces a status that cannot be trusted by one that ends the run, with the run's live pods as the evidence."""

from collections import defaultdict

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.objects import GroupName, Pod
from onelane.api.spec import MAX_GROUPS
from onelane.api.status import MODEST_CLAIM, JobStatus, Progress, RunStatus, Stop
from onelane.plan.concurrency import EvaluatedConcurrency
from onelane.runs import integrity, lifecycle
from onelane.runs.snapshot import Snapshot
from onelane.workload import result


def salvage(snapshot: Snapshot, damage: InvalidSpec) -> RunStatus:
    """Each pod gets its record back, so it is stopped, or protected, and waited for like any other."""
    run, plan, cause = snapshot.run, snapshot.plan, Stop.invalid(damage)
    old = run.status
    status = RunStatus(arrival=old.arrival, workflow=plan.workflow if plan else None, cancel=old.cancel)
    pods: dict[str, list[Pod]] = defaultdict(list)
    for pod in snapshot.pods.values():
        pods[names.split_attempt(pod.job_name)[0]].append(pod)
    for first_name, key in integrity.keys_by_job_name(run, plan).items():
        if job := _salvage_job(snapshot, key, first_name, pods[first_name], cause):
            status.jobs[key] = job
    _rejoin(snapshot, status, None, old, granted=status.has_made_pods)
    lifecycle.stop(status, cause, snapshot.now)
    return status


def _salvage_job(snapshot: Snapshot, key: str, first_name: str, pods: list[Pod], cause: Stop) -> JobStatus | None:
    """`pods` are those of all its attempts."""
    old = snapshot.run.status.jobs.get(key)
    is_over = all(pod.gated or result.has_stopped(pod) for pod in pods)
    if (
        old
        and old.final
        and (old.job_name or old.is_retried)
        and is_over
        and not any(integrity.suspect_job_fields(snapshot.run, key))
    ):
        return old.model_copy()
    job = lifecycle.pending_job(old.matrix if old else None)
    pod = min(pods, key=_urgency, default=None)
    name, attempt = names.split_attempt(pod.job_name if pod else old.job_name if old else None)
    if name != first_name:
        return job if old else None
    _rejoin(snapshot, job, key, old or job, granted=True)
    lifecycle.launch(job, first_name, attempt if attempt > 1 else None, snapshot.now)
    if pod:
        lifecycle.record_pod(job, pod)
    # Protection must not let a pod through its gate that the ledger may never have allowed.
    if stop := (old and old.stop) or (cause if pod is None or pod.gated else None):
        lifecycle.stop(job, stop, snapshot.now)
    return job


def _urgency(pod: Pod) -> tuple[bool, bool, int, str]:
    return result.has_stopped(pod), pod.gated, -names.split_attempt(pod.job_name)[1], pod.name


def groups_to_leave(snapshot: Snapshot, key: str | None, old: Progress) -> list[EvaluatedConcurrency]:
    """The ledgers are believed before the status. A member that is on its way out must displace nobody."""

    def modestly(name: GroupName) -> EvaluatedConcurrency:
        home = None if name.namespace == snapshot.run.namespace else name.namespace
        return EvaluatedConcurrency(name.title, MODEST_CLAIM.model_copy(update={"namespace": home}))

    groups = {name.key: name for name in snapshot.listed_in().get(key) or snapshot.groups_of(old)}
    return [modestly(name) for name in groups.values()][:MAX_GROUPS]


def _rejoin(snapshot: Snapshot, member: Progress, key: str | None, old: Progress, *, granted: bool) -> None:
    since = min(old.queued_at or snapshot.run.created, snapshot.now)
    lifecycle.join(member, groups_to_leave(snapshot, key, old), since)
    if member.group and granted:
        lifecycle.grant(member, min(old.granted_at or since, snapshot.now))
