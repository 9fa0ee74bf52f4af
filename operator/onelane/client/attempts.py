"""The attempts of a job that can have logs, as its status tells them."""

from dataclasses import dataclass
from datetime import datetime

from onelane.api import names
from onelane.api.objects import Run


@dataclass(frozen=True)
class Attempt:
    key: str
    # Only for a job with retry.
    number: int | None
    job_name: str
    pod_name: str | None = None
    # Only the current attempt's is recorded.
    pod_uid: str | None = None
    is_over: bool = True
    may_have_started: bool = True
    finished_at: datetime | None = None
    # Why it ended, if another attempt follows.
    ending: str | None = None

    @property
    def title(self) -> str:
        return f"job {self.key}" + (f", attempt {self.number}" if self.number else "")


def attempts_of(run: Run, key: str) -> list[Attempt]:
    """In order. The current one counts once it has a pod."""
    job, first_name = run.status.jobs[key], names.job_name(run.name, run.uid, key)
    known = {
        each.attempt: Attempt(
            key,
            each.attempt,
            each.job_name,
            each.pod_name,
            may_have_started=each.started_at is not None,
            finished_at=each.finished_at,
            ending=f"ended {each.reason}: {each.message}",
        )
        for each in job.earlier_attempts
    }
    # A status that grows too large drops the oldest attempts, but their saved logs stay.
    forgotten = "ended; the run's status no longer says why"
    attempts = [
        known.get(number) or Attempt(key, number, names.attempt_name(first_name, number), ending=forgotten)
        for number in range(1, job.attempt or 1)
    ]
    if job.pod_uid:
        current = Attempt(
            key,
            job.attempt,
            job.job_name or first_name,
            job.pod_name,
            job.pod_uid,
            is_over=job.final,
            may_have_started=job.started_at is not None,
            finished_at=job.finished_at,
        )
        attempts.append(current)
    return attempts
