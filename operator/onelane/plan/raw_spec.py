"""Glances at a spec that has not been parsed, and so may have any shape."""

import math
from collections.abc import Collection

from onelane.api.fields import Json
from onelane.api.objects import Body


def field(value: Json, *path: str) -> Json:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def concurrency_of_jobs(raw_spec: Body) -> dict[str, Json]:
    """By the id of each job that states any."""
    jobs = raw_spec.get("jobs")
    settings = {job_id: field(job, "concurrency") for job_id, job in jobs.items()} if isinstance(jobs, dict) else {}
    return {job_id: setting for job_id, setting in settings.items() if setting is not None}


def step_count(raw_spec: Body) -> int:
    """Roughly, with each leg's."""
    count = 0
    for job in _values(raw_spec.get("jobs")):
        axes = (len(axis) for axis in _values(field(job, "strategy", "matrix")) if isinstance(axis, list))
        count += math.prod(axes) * len(_values(field(job, "steps")))
    return count


def _values(value: Json) -> Collection[Json]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
