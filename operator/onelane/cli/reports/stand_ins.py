"""What there is to tell of a run that stands for a lock or for an ordinary Job."""

from collections.abc import Iterator
from datetime import datetime

from onelane.api.ledger import Kind
from onelane.api.objects import Run
from onelane.api.stand_in import Lock
from onelane.cli.reports import words
from onelane.runs import lock


def terms_of(run: Run) -> Lock:
    return Lock.read_leniently(run.spec.get("lock"), "spec.lock")[0]


def job_of(run: Run) -> str:
    return str((run.spec.get("forJob") or {}).get("name"))


def cron_job_of(run: Run) -> str | None:
    kind, _, name = (run.status.workflow or "").partition("/")
    return name if run.kind is Kind.JOB and kind == "cronjob" else None


def is_held(run: Run) -> bool:
    """A lock holds once its client has accepted the grant, which the status shows a moment later."""
    return bool(run.client.accepted or run.status.started_at)


def is_silent(run: Run) -> bool:
    return lock.is_silent(run.status) and not run.status.final


def about(run: Run) -> str | None:
    """The words that a ConcurrencyGroup has for it."""
    if run.kind is Kind.LOCK:
        return lock.introduce(terms_of(run))
    return f"Job {job_of(run)}" if run.kind is Kind.JOB else None


def describe(run: Run, now: datetime, *, with_message: bool) -> Iterator[str]:
    """Sentences for the stand-in's own explanation."""
    status = run.status
    if run.kind is Kind.LOCK:
        yield f"It is a lock, {lock.introduce(terms_of(run)).replace('locked', 'asked for', 1).rstrip('.')}."
        yield from describe_hold(run, now)
    elif status.for_job or not status.phase:
        parent = f" of the CronJob {cron_job}" if (cron_job := cron_job_of(run)) else ""
        yield f"It stands for the Job {job_of(run)}{parent}."
    has_news = run.kind is Kind.JOB or not (is_silent(run) or (is_held(run) and not status.stop))
    if with_message and has_news and status.message and (status.granted_at or status.stop) and not status.final:
        yield status.message


def describe_hold(run: Run, now: datetime) -> Iterator[str]:
    """What a lock that is held is waiting for."""
    status, terms = run.status, terms_of(run)
    if status.final or not is_held(run):
        return
    if status.lock and status.lock.silent_since:
        silence = words.span(status.lock.silent_since, now)
        yield f"The lock's client has been silent for {silence}. Its work may be running, so the group stays held."
    elif terms.by_hand and terms.hold_for and status.started_at:
        left = words.span(now, status.started_at + terms.hold_for)
        yield f"The lock was taken by hand, and ends in {left} unless it is unlocked before."
    elif terms.by_hand:
        yield "The lock was taken by hand, and lasts until it is unlocked."
