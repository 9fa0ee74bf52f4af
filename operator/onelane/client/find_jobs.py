"""Finds the jobs or legs of a run that a user means."""

import difflib

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.ledger import Kind
from onelane.api.objects import Run
from onelane.api.status import JobStatus
from onelane.client.errors import InvalidRequest
from onelane.plan.preview import preview_legs
from onelane.plan.validate import read_plan

_MOST_LISTED = 10


def jobs_named(run: Run, wanted: str, *, remedy: str = "drop --job") -> dict[str, JobStatus]:
    """By their keys: one job, one leg, or all legs of a matrix."""
    if run.kind is not Kind.RUN:
        what = "is a lock" if run.kind is Kind.LOCK else "stands for a Job"
        raise InvalidRequest(f"{run.name} has no jobs to choose from, as it {what}; {remedy}")
    jobs = run.status.jobs or _planned_jobs(run)
    if found := {key: job for key, job in jobs.items() if wanted in (key, names.job_id_of(key))}:
        return found
    raise InvalidRequest(f"{run.name} has no job {wanted[:120]!r}; {_hint(run, jobs, wanted)}")


def _planned_jobs(run: Run) -> dict[str, JobStatus]:
    """For a run that the operator has not seen yet, or has refused."""
    try:
        plan = read_plan(run.spec, generate_name=run.generate_name, run_id=run.uid, namespace=run.namespace)
    except InvalidSpec:
        return {job_id: JobStatus() for job_id in run.spec.get("jobs") or ()}
    return {key: JobStatus() for job_id in plan.order for key in preview_legs(plan, job_id) or [job_id]}


def _hint(run: Run, jobs: dict[str, JobStatus], wanted: str) -> str:
    job_id = names.job_id_of(wanted)
    if legs := sorted((key for key in jobs if key.startswith(f"{job_id}[")), key=names.job_order):
        return f"the legs of {job_id} are {legs[0]} to {legs[-1]}" if legs[1:] else f"its only leg is {legs[0]}"
    if job_id in jobs:
        may_expand = "strategy" in run.spec["jobs"].get(job_id, ()) and not jobs[job_id].final
        cause = f"the legs of {job_id} are not known before its turn" if may_expand else f"{job_id} has no legs"
        return f"{cause}, so name the whole job"
    ids = {each.lower(): each for each in sorted(map(names.job_id_of, jobs))}
    if nearest := difflib.get_close_matches(job_id.lower(), ids, 1):
        return f"did you mean {ids[nearest[0]]}{wanted.removeprefix(job_id)[:12]}?"
    listed = list(ids.values())
    rest = f" and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    return f"it has {', '.join(listed[:_MOST_LISTED]) or 'none'}{rest}"
