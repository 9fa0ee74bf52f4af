"""The parts of a status at their largest."""

from datetime import UTC, datetime

from onelane.api.status import Claim, EarlierAttempt, JobStatus, Progress, Stop

_TIME = datetime(2030, 1, 1, microsecond=123456, tzinfo=UTC)
_NAME = "n" * 253
MESSAGE = "<" * 700
# The write that ends a member removes these, and adds more than they took.
_UNTIL_THE_END = {"queue_deadline": None, "paused_since": None}


def fullest_progress():
    times = {name: _TIME for name, field in Progress.model_fields.items() if field.annotation == datetime | None}
    return times | {
        **_UNTIL_THE_END,
        "phase": "Succeeded",
        "failure_reason": "JobFailed",
        "reason": "CanceledInProgress",
        "message": MESSAGE,
        "canceled_by": _NAME,
        "group": "g",
        "claim": Claim(queue="single", cancel_in_progress=False),
        "paused_seconds": 123456.12345678901,
        "stop": Stop(reason="CanceledInProgress", message=MESSAGE, canceled_by=_NAME),
    }


def fullest_job(index):
    """A leg's key, and a status with every field of the operator's own that an ended job can have."""
    own = {"job_name": "j" * 56, "pod_name": "p" * 63, "pod_uid": "u" * 36, "blocked_since": _TIME, "exit_code": 255}
    own |= {"tolerated_failures": 100}
    return f"{'k' * 100}[{index}]", JobStatus(**fullest_progress(), **own, detached=True, reused=True)


def fullest_retry():
    """The fields that only a job with retry has."""
    names = {"job_name": "j" * 59, "pod_name": "p" * 63, "reason": "JobTimeout", "message": "m" * 298}
    ended = EarlierAttempt(**names, attempt=20, exit_code=255, started_at=_TIME, finished_at=_TIME)
    return {"attempt": 21, "job_name": "j" * 59, "retry_at": _TIME, "earlier_attempts": [ended]}
