"""Keeps a run within what etcd stores: one whose end could not be written would hold its groups for ever.

Each job has a reserve for its own fields. What comes from the user is refused if it does not fit beside the reserves,
and messages and earlier attempts share the rest.
"""

from collections.abc import Collection, Sequence

from onelane.api.fields import MAX_MESSAGE, InvalidSpec, Json, stored_size
from onelane.api.spec import MAX_GROUP_BYTES, MAX_MATRIX_BYTES, MAX_OUTPUT_BYTES
from onelane.api.status import Ask, JobStatus
from onelane.plan.concurrency import EvaluatedConcurrency
from onelane.plan.plan import Plan

# etcd's default limit, less the run's own fields and conditions.
_MAX_BYTES = (1536 - 48) * 1024
_SHORTEST_MESSAGE = 120
_LONGEST_MESSAGE = 6 * MAX_MESSAGE + 2
# With every field that can be set at one time, the longest names, and two messages: its own and its stop's.
JOB_RESERVE = 1500 + 2 * _SHORTEST_MESSAGE
ATTEMPT_MESSAGE = 300
ATTEMPT_RECORD = 320 + ATTEMPT_MESSAGE
# What a job with retry needs besides: its counter, its delay, and the record of one earlier attempt.
RETRY_RESERVE = 80 + ATTEMPT_RECORD
# Such a run has room for the longest messages, whatever its values.
_SMALL_RUN, _FEW_JOBS = 320 * 1024, 16
_LIST_FIELDS = {"groups": [], "claims": [], "ticket": 10**9}


def check(plan: Plan, jobs: Collection[JobStatus], path: str, *, adding: Json = None) -> None:
    # Their own limits are checked first. Where those are enough, 256 legs need not each measure all the others.
    may_overflow = _bytes_for_values(plan, len(jobs)) < MAX_MATRIX_BYTES + MAX_OUTPUT_BYTES + MAX_GROUP_BYTES
    if may_overflow and _spare_bytes(plan, jobs) < stored_size(adding):
        cause = "the run's spec, jobs, matrix values, groups and outputs add up to more than Kubernetes can store"
        raise InvalidSpec(path, f"{cause}; split it, or pass large values in a volume")


def group_values(asks: Sequence[Ask | EvaluatedConcurrency]) -> Json:
    """What a member's groups add to the status beyond its reserve. The first of a list is stored twice."""
    if not asks:
        return None
    group, claim = asks[0].group, asks[0].claim
    first = group if (claim.weight, claim.priority) == (1, 0) else [group, claim.to_json()]
    return [first, _LIST_FIELDS, *([each.group, each.claim.to_json()] for each in asks)] if asks[1:] else first


def message_limit(plan: Plan | None, jobs: Collection[JobStatus]) -> int | None:
    """The bytes that each message of a job may take, or None if the longest fits."""
    if plan and plan.size <= _SMALL_RUN and len(jobs) <= _FEW_JOBS:
        return None
    share = _SHORTEST_MESSAGE + _share(plan, jobs) // 2
    return share if share < _LONGEST_MESSAGE else None


def history_limit(plan: Plan | None, jobs: Collection[JobStatus]) -> int:
    """How many earlier attempts each job may keep."""
    return 1 + _share(plan, jobs) // ATTEMPT_RECORD


def _share(plan: Plan | None, jobs: Collection[JobStatus]) -> int:
    """A job's spare bytes for its messages. Where jobs are retried, it has as many for its earlier attempts."""
    return max(_spare_bytes(plan, jobs), 0) // (len(jobs) * (1 + plan.has_retries)) if plan and jobs else 0


def _bytes_for_values(plan: Plan, job_count: int) -> int:
    reserve = JOB_RESERVE + RETRY_RESERVE * plan.has_retries
    own_groups = stored_size(group_values(plan.concurrency)) if isinstance(plan.spec.concurrency, list) else 0
    return _MAX_BYTES - plan.size - stored_size(plan.workflow) - own_groups - job_count * reserve


def _spare_bytes(plan: Plan, jobs: Collection[JobStatus]) -> int:
    values = [value for job in jobs for value in (job.matrix, group_values(job.asks), job.outputs) if value]
    return _bytes_for_values(plan, len(jobs)) - stored_size(values)
