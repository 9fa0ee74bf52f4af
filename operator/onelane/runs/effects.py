"""What must be done to Jobs and pods for a status that is already stored. Each effect is safe to repeat or delay."""

from collections.abc import Iterator
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import parse_duration
from onelane.api.objects import Body, Pod, Run
from onelane.api.status import RunStatus
from onelane.plan.plan import Plan
from onelane.plan.pod_template import build_pod
from onelane.plan.templates import fill, merge_job_template
from onelane.runs.graph import Graph
from onelane.runs.snapshot import Limits
from onelane.workload.manifest import build_job


class Action(Enum):
    OPEN_GATE = auto()
    OPEN_JOB_GATE = auto()
    DELETE_POD = auto()
    ANNOTATE_POD = auto()
    HALT_POD = auto()
    DELETE_JOB = auto()
    DETACH_JOB = auto()
    ADOPT_JOB = auto()
    FAIL_JOB = auto()


class Effect(NamedTuple):
    action: Action
    name: str
    # Set for a pod and for an ordinary Job, so that the effect cannot reach another of the same name.
    uid: str = ""
    # A name and its value, or None to remove it.
    annotation: tuple[str, str | None] | None = None


def orphan_effects(pod: Pod) -> Iterator[Effect]:
    """For a pod that no run answers for."""
    if not pod.deletion_deadline:
        yield Effect(Action.DELETE_POD, pod.name, pod.uid)
    if pod.job_name:
        yield Effect(Action.DELETE_JOB, pod.job_name)


def needs_finalizer(status: RunStatus) -> bool:
    """A run that only waits has nothing to clean up, so it can be deleted at once."""
    return any((job.job_name or job.is_retried) and not job.final for job in status.jobs.values())


def job_manifest(run: Run, plan: Plan, key: str) -> Body:
    job_id, graph = names.job_id_of(key), Graph(plan, run.status)
    job = run.status.jobs[key]
    pod = build_pod(plan.spec, job_id, graph.job_scope(key), job.attempt or 1)
    assert pod is not None
    template = merge_job_template(plan.spec, job_id, lambda each, path: fill(each, path, graph.job_scope(key)))
    return build_job(run, key, template, pod, protected=job.detached, attempt=job.attempt or 1)


def expiry(run: Run, limits: Limits) -> datetime | None:
    """When a finished run is to be deleted."""
    if not (run.status.finished_at and run.has_ended) or run.self_healed or run.deleting:
        return None
    try:
        # Read from the raw spec, because an invalid run expires too.
        own = run.spec.get("ttlAfterFinished")
        ttl = limits.ttl_after_finished if own is None else parse_duration(own)
        return None if ttl is None else run.status.finished_at + ttl
    except (ValueError, OverflowError):
        return None
