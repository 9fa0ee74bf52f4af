"""Finds the run that a user means."""

import re

from onelane.api import names
from onelane.api.objects import Body, Run
from onelane.client.errors import InvalidRequest, RunNotFound
from onelane.kube.namespace import Namespace

_OBJECT_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_RUN_PREFIX = re.compile(r"^(wr|workflowruns?(\.onelane\.dev)?)/", re.IGNORECASE)
_JOB_PREFIX = re.compile(r"^jobs?(\.batch)?/", re.IGNORECASE)


def is_object_name(name: str) -> bool:
    return len(name) <= 253 and bool(_OBJECT_NAME.fullmatch(name))


def check_name(name: str, what: str = "a run's name") -> str:
    if not is_object_name(name):
        raise InvalidRequest(f"{name[:80]!r} cannot be {what}, which has lower-case letters, digits, '-' and '.'")
    return name


def is_job_reference(reference: str) -> bool:
    return bool(_JOB_PREFIX.match(reference))


def name_in(reference: str) -> str:
    if is_job_reference(reference):
        return check_name(_JOB_PREFIX.sub("", reference), "a Job's name")
    return check_name(_RUN_PREFIX.sub("", reference))


async def find_run(space: Namespace, reference: str) -> Body:
    """By its name, as kubectl prints it (workflowrun.onelane.dev/NAME), or by the Job that it stands for (job/NAME)."""
    name = name_in(reference)
    if is_job_reference(reference):
        return await _stand_in(space, name)
    if body := await space.get_run(name):
        return body
    raise RunNotFound(f"there is no run {name} in the namespace {space.name}; kubectl get workflowruns lists them")


async def _stand_in(space: Namespace, job: str) -> Body:
    labelled = await space.labelled_runs(f"{names.FOR_JOB_LABEL}={names.label_value(job)}")
    if found := [body for body in labelled if _stands_for(Run.read(body), job)]:
        return max(found, key=lambda body: _recency(Run.read(body)))
    # A submitter may not read Jobs, so the cause cannot be looked up.
    raise RunNotFound(
        f"no run stands for a Job {job} in the namespace {space.name}; a Job gets one if it has the label "
        f"{names.CONCURRENCY_LABEL}, is not suspended, and Onelane's operator is running and watches that namespace"
    )


def _stands_for(run: Run, job: str) -> bool:
    """A copy of a stand-in has its label and its spec, but not its name, and the operator finds no Job for it."""
    claimed = run.spec.get("forJob") or {}
    is_refuted = run.status.phase is not None and run.status.for_job is None
    return (
        claimed.get("name") == job and run.name == names.stand_in_name(job, claimed.get("uid", "")) and not is_refuted
    )


def _recency(run: Run) -> tuple[float, float]:
    """Within one second, a run that the operator has not seen yet is the newer."""
    return run.created.timestamp(), run.status.arrival or float("inf")
