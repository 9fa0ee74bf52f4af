"""Decides whether a run is valid, as far as that can be known before any job has run."""

from collections.abc import Sequence

from pydantic import ValidationError

from onelane.api.fields import InvalidSpec, Json, stored_size
from onelane.api.spec import MAX_JOBS, RunSpec
from onelane.api.status import JobStatus
from onelane.plan import matrix, status_size
from onelane.plan.checks import check_spec
from onelane.plan.origin import workflow_of
from onelane.plan.plan import Plan
from onelane.plan.preview import Legs, preview_jobs, preview_legs

_MAX_SPEC_BYTES = 512 * 1024
# Annotations can be added later, up to this.
_MARKS_RESERVE = 256 * 1024
_MAX_DEPTH = 64
# The operator keeps it for each waiter.
_MAX_WORKFLOW_LENGTH = 4096


def read_plan(
    raw_spec: Json, *, generate_name: str | None, run_id: str, marks_size: int = 0, namespace: str = ""
) -> Plan:
    """Parses a spec and checks its form. Raises InvalidSpec."""
    _check_depth(raw_spec)
    size = stored_size(raw_spec)
    if size > _MAX_SPEC_BYTES:
        cause = "it is larger than 512 KiB, which leaves too little room for the run's status"
        raise InvalidSpec("spec", f"{cause}; move scripts and data to an image")
    try:
        spec = RunSpec.model_validate(raw_spec)
    except ValidationError as error:
        raise InvalidSpec.from_pydantic(error, "spec") from None
    check_spec(spec)
    return Plan(spec, workflow_of(raw_spec, generate_name), run_id, size + max(marks_size, _MARKS_RESERVE), namespace)


def validate(
    raw_spec: Json, *, generate_name: str | None, run_id: str, marks_size: int = 0, namespace: str = ""
) -> Plan:
    """Also evaluates all that does not depend on other jobs, so that a run which cannot work cancels nobody."""
    plan = read_plan(raw_spec, generate_name=generate_name, run_id=run_id, marks_size=marks_size, namespace=namespace)
    if len(plan.workflow or "") > _MAX_WORKFLOW_LENGTH:
        raise InvalidSpec("spec.workflow", f"the workflow has more than {_MAX_WORKFLOW_LENGTH} characters; shorten it")
    _ = plan.concurrency
    legs: dict[str, Legs | None] = {}
    values: list[matrix.Leg | None] = []
    for job_id in plan.order:
        legs[job_id] = preview_legs(plan, job_id)
        values += (legs[job_id] or {job_id: None}).values()
        _check_job_count(len(values))
    check_legs(plan, [JobStatus(matrix=leg) for leg in values])
    preview_jobs(plan, legs)
    return plan


def check_legs(plan: Plan, jobs: Sequence[JobStatus]) -> None:
    """Takes all of a run's jobs and legs."""
    _check_job_count(len(jobs))
    matrix.check_size((job.matrix for job in jobs if job.matrix), "spec.jobs")
    status_size.check(plan, jobs, "spec.jobs")


def _check_job_count(count: int) -> None:
    if count > MAX_JOBS:
        raise InvalidSpec("spec.jobs", f"the run has more than {MAX_JOBS} jobs and legs; split it into several runs")


def _check_depth(raw_spec: Json) -> None:
    level = [raw_spec]
    for _ in range(_MAX_DEPTH + 1):
        level = [v for c in level if isinstance(c, dict | list) for v in (c.values() if isinstance(c, dict) else c)]
    if level:
        raise InvalidSpec("spec", f"a value is nested more than {_MAX_DEPTH} levels deep; flatten it")
