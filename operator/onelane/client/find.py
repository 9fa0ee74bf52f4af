"""Finds the run that a user means."""

from onelane.api import names
from onelane.api.objects import Body, Run
from onelane.client import hints
from onelane.client.errors import InvalidRequest, RunNotFound
from onelane.client.spellings import Reading, is_job_reference, is_object_name, readings, without_kind
from onelane.kube.namespace import Namespace


def check_name(name: str, what: str = "a run's name") -> str:
    if not is_object_name(name):
        raise InvalidRequest(f"{name[:80]!r} cannot be {what}, which has lower-case letters, digits, '-' and '.'")
    return name


def name_in(reference: str) -> str:
    return check_name(without_kind(reference), "a Job's name" if is_job_reference(reference) else "a run's name")


async def find_run(space: Namespace, reference: str) -> Body:
    """By its name, as kubectl prints it (workflowrun.onelane.dev/NAME), or by the Job that it stands for (job/NAME)."""
    if body := await look_up_run(space, reference):
        return body
    reading = next(iter(readings(reference)), None)
    if reading and reading.run != reference and (reading.namespace or await look_up_run(space, reading.run)):
        raise InvalidRequest(name_the_run(reference, reading))
    name = name_in(reference)
    if is_job_reference(reference):
        raise RunNotFound(no_stand_in(name, space.name))
    listing = hints.kubectl("get", "workflowruns")
    raise RunNotFound(f"there is no run {name} in the namespace {space.name}; to list the runs: {listing}")


async def look_up_run(space: Namespace, reference: str) -> Body | None:
    """As find_run, for text that may as well name something else."""
    if not is_object_name(name := without_kind(reference)):
        return None
    if not is_job_reference(reference):
        return await space.get_run(name)
    labelled = await space.labelled_runs(f"{names.FOR_JOB_LABEL}={names.label_value(name)}")
    found = [body for body in labelled if _stands_for(Run.read(body), name)]
    return max(found, key=lambda body: _recency(Run.read(body)), default=None)


def no_stand_in(job: str, namespace: str) -> str:
    # A submitter may not read Jobs, so the cause cannot be looked up.
    return (
        f"no run stands for a Job {job} in the namespace {namespace}; a Job gets one if it has the label "
        f"{names.CONCURRENCY_LABEL}, is not suspended, and Onelane's operator is running and watches that namespace"
    )


def name_the_run(reference: str, reading: Reading) -> str:
    instead = reading.run + (f" -n {reading.namespace}" if reading.namespace else "")
    wanted = "a whole run, not one of its jobs" if reading.job else "a run's name alone"
    return f"this takes {wanted}; in place of {reference[:200]!r}, write {instead}"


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
