"""Tells of a job's attempts: how the earlier ones ended, and when the next one starts."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.spec import MAX_RETRIES
from onelane.api.status import EarlierAttempt, JobStatus, Phase
from onelane.cli.reports import words


class Ended(NamedTuple):
    job: str
    attempt: EarlierAttempt

    def to_json(self) -> dict[str, Json]:
        return {"job": self.job, **self.attempt.model_dump(mode="json", by_alias=True)}


def earlier(jobs: Mapping[str, JobStatus]) -> list[Ended]:
    return [Ended(key, each) for key in sorted(jobs, key=names.job_order) for each in jobs[key].earlier_attempts]


def count_earlier(job: JobStatus) -> int:
    """It includes those that the status has dropped for its size."""
    return (job.attempt or 1) - 1


def next_start(job: JobStatus, now: datetime) -> str:
    return f"starts in {words.span(now, job.retry_at)}" if job.retry_at and job.retry_at > now else "is due to start"


def describe(jobs: Mapping[str, JobStatus], now: datetime) -> Iterator[str]:
    """There is room for all attempts of one job. Among many jobs, those that have not succeeded come first."""
    retried = [key for key, job in jobs.items() if job.is_retried]
    retried.sort(key=lambda key: (jobs[key].phase is Phase.SUCCEEDED, names.job_order(key)))
    room = MAX_RETRIES + 2
    for index, key in enumerate(retried):
        lines = list(_history(key, jobs[key], now))
        if index and len(lines) > room:
            yield f"Retries of {words.count(len(retried) - index, 'more job')} are left out; -o json lists them."
            return
        room -= len(lines)
        yield from lines


def _history(key: str, job: JobStatus, now: datetime) -> Iterator[str]:
    if (dropped := count_earlier(job) - len(job.earlier_attempts)) > 0:
        yield f"The status had no room for the first {words.count(dropped, 'attempt')} of job {key}."
    for each in job.earlier_attempts:
        ago, started = words.span(each.finished_at, now), each.started_at
        ran = f"after running for {words.span(started, each.finished_at)}" if started else "without running a step"
        yield f"Attempt {each.attempt} of job {key} ended {each.reason} {ago} ago, {ran}: {each.message}"
    if job.phase is Phase.SUCCEEDED:
        yield f"Attempt {job.attempt} of job {key} succeeded."
    elif job.final and job.job_name:
        yield f"Attempt {job.attempt} of job {key} ended {job.reason}, and was its last."
    elif job.final:
        yield f"Attempt {job.attempt} of job {key} never started, as the job ended {job.reason}."
