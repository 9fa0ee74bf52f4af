"""Whether an attempt that has ended is followed by another, and when."""

from datetime import timedelta

from onelane.api import names
from onelane.api.fields import cut_to_size
from onelane.api.spec import Retry
from onelane.api.status import CancelMode, EarlierAttempt, Stop
from onelane.plan.status_size import ATTEMPT_MESSAGE
from onelane.runs import lifecycle
from onelane.runs.attempt import Attempt
from onelane.runs.integrity import has_given_up
from onelane.workload.result import LOST_ADVICE

_LONGEST_DOUBLED = timedelta(minutes=5)


def is_due(attempt: Attempt, cause: Stop) -> bool:
    """A cancel that has not reached the job yet is left to the stop rules, which end it in its delay."""
    retry, status = attempt.retry, attempt.status
    if retry is None or cause.reason not in retry.reasons or (attempt.job.attempt or 1) > retry.limit:
        return False
    return status.cancel in (None, CancelMode.GRACEFUL) and not (attempt.snapshot.run.deleting or has_given_up(status))


def delay_after(retry: Retry, attempt: int) -> timedelta:
    """A delay that is set above the cap stays as it is."""
    return max(retry.delay, min(min(retry.delay, _LONGEST_DOUBLED) * (1 << attempt - 1), _LONGEST_DOUBLED))


def begin_next(attempt: Attempt, cause: Stop) -> None:
    """Only for an attempt in which nothing can execute any more."""
    job, now = attempt.job, attempt.snapshot.now
    assert attempt.retry is not None
    assert job.job_name is not None
    message = cause.message.replace(LOST_ADVICE, ".")
    ended = EarlierAttempt(
        attempt=names.split_attempt(job.job_name)[1],
        job_name=job.job_name,
        pod_name=job.pod_name,
        reason=cause.reason,
        message=cut_to_size(message, ATTEMPT_MESSAGE),
        exit_code=job.exit_code,
        started_at=job.started_at,
        finished_at=now,
    )
    lifecycle.retry(job, ended, now + delay_after(attempt.retry, ended.attempt))
