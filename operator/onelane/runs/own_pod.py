"""The kind of member whose work is a pod of Onelane's own: born behind a gate, and stopped by deleting it."""

from collections.abc import Collection, Iterator
from datetime import datetime

from onelane.api import names
from onelane.api.ledger import Entry, Work
from onelane.api.objects import Pod, Run
from onelane.api.stand_in import StandInSpec
from onelane.api.status import EarlierAttempt, JobStatus, Reason, RunStatus
from onelane.runs import clocks, decision
from onelane.runs.effects import Action, Effect, orphan_effects
from onelane.runs.integrity import earlier_pods, has_given_up, past_the_gate
from onelane.runs.snapshot import Snapshot
from onelane.workload import result


def decide(snapshot: Snapshot) -> RunStatus:
    return decision.decide(snapshot)


def requeue_at(snapshot: Snapshot, status: RunStatus) -> datetime | None:
    return clocks.requeue_at(snapshot, status)


def work(stand_in: StandInSpec | None, status: RunStatus) -> Work | None:
    return None


def let_in(status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
    for job, pod in _with_their_jobs(status, pods):
        # A second pod stays behind its gate. Deleting it would fail the Job, and so kill the first.
        if pod.uid != job.pod_uid or job.stop or job.final:
            continue
        if pod.gated:
            yield Effect(Action.OPEN_GATE, pod.name, pod.uid)
        yield from (Effect(Action.ANNOTATE_POD, pod.name, pod.uid, each) for each in _annotations_due(job, pod))
    for job in status.jobs.values():
        if job.job_name and job.detached and job.pod_uid and not job.final:
            yield Effect(Action.DETACH_JOB, job.job_name)


def stop(status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
    for job, pod in _with_their_jobs(status, pods):
        is_stray = pod.uid != job.pod_uid or (result.restarted_step(pod) and not result.has_stopped(pod))
        # Only a pod that was deleted can be abandoned.
        if _is_cut_short(job) or (is_stray and (job.stop or job.final)) or (job.stop and status.cancel):
            yield Effect(Action.DELETE_POD, pod.name, pod.uid)
        elif (job.stop and not job.final) or (job.final and result.lingers(pod)):
            yield Effect(Action.HALT_POD, pod.name, pod.uid)
    for job in status.jobs.values():
        if job.job_name and job.final and (_is_cut_short(job) or job.detached):
            yield Effect(Action.DELETE_JOB if _is_cut_short(job) else Action.ADOPT_JOB, job.job_name)
    yield from _tidy_earlier_attempts(status, pods)
    if has_given_up(status):
        # A status that was cut may have lost the name of a Job whose pod came later.
        known = {job.job_name for job in status.jobs.values()}
        yield from (each for pod in pods if pod.gated and pod.job_name not in known for each in orphan_effects(pod))


def logs_at_risk(status: RunStatus, pods: Collection[Pod]) -> Iterator[tuple[str, Pod]]:
    """The pods whose logs are about to go or explain a failure, each with its job's key.

    Nobody watches a pod that has ended, so its logs could not be saved later, when its node is scaled away.
    """
    on_a_node = {pod.name: pod for pod in pods if pod.node}
    for key, job in status.jobs.items():
        pod = on_a_node.get(job.pod_name or "")
        is_red = job.failed or _is_cut_short(job) or (job.stop and status.cancel)
        if pod and pod.uid == job.pod_uid and (is_red or result.interference(pod)):
            yield key, pod
        yield from ((key, on_a_node[each.pod_name]) for each in job.earlier_attempts if each.pod_name in on_a_node)


def has_ended(run: Run, job: str | None) -> bool:
    return run.has_ended or (job in run.status.jobs and run.status.jobs[job].has_ended)


def jobs_to_outwait(run: Run, job: str | None) -> list[str]:
    members = [each for key, each in run.status.jobs.items() if job in (None, key)]
    # An attempt with a pod has outwaited the one before.
    last = [one for each in members if not each.pod_uid for one in each.earlier_attempts[-1:] if not _is_kept(one)]
    return [each.job_name for each in members if each.job_name and _is_cut_short(each)] + [one.job_name for one in last]


def selector(entry: Entry) -> str | None:
    return names.pods_selector(entry.uid)


def to_withdraw(entry: Entry, pods: Collection[Pod]) -> list[Pod]:
    """The run reconciler deletes the pods of a run that is gone."""
    return []


def has_stopped(entry: Entry, pods: Collection[Pod], *, run_is_gone: bool) -> bool:
    pods = pods if run_is_gone else past_the_gate(pods)
    job_name = names.job_name(entry.run, entry.uid, entry.job) if entry.job else None
    return all(result.has_stopped(pod) for pod in pods if job_name in (None, names.split_attempt(pod.job_name)[0]))


def _is_cut_short(job: JobStatus) -> bool:
    """A job that is stopped for a failed step keeps its pod, whose logs explain the failure."""
    return job.stop is not None and job.stop.reason != Reason.STEP_FAILED


def _is_kept(ended: EarlierAttempt) -> bool:
    return ended.reason == Reason.STEP_FAILED


def _tidy_earlier_attempts(status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
    for pod in earlier_pods(status, pods):
        if not (pod.deletion_deadline or result.has_stopped(pod)):
            # A late pod of that Job, or one that a reboot has brought back.
            yield Effect(Action.DELETE_POD, pod.name, pod.uid)
        elif result.lingers(pod) and not pod.deletion_deadline:
            yield Effect(Action.HALT_POD, pod.name, pod.uid)
    for job in status.jobs.values():
        for ended in job.earlier_attempts:
            if job.detached or not _is_kept(ended):
                yield Effect(Action.ADOPT_JOB if _is_kept(ended) else Action.DELETE_JOB, ended.job_name)


def _annotations_due(job: JobStatus, pod: Pod) -> Iterator[tuple[str, str | None]]:
    if names.UNSTARTED_ANNOTATION in pod.annotations and pod.steps[0].has_begun:
        yield names.UNSTARTED_ANNOTATION, None
    if job.detached:
        # The pod was born with these, unless its group became protected later.
        yield from (each for each in names.SPARING_ANNOTATIONS.items() if each[0] not in pod.annotations)


def _with_their_jobs(status: RunStatus, pods: Collection[Pod]) -> list[tuple[JobStatus, Pod]]:
    jobs = {job.job_name: job for job in status.jobs.values() if job.job_name}
    return [(jobs[pod.job_name], pod) for pod in pods if pod.job_name in jobs and not pod.deletion_deadline]
