"""The first line of an answer: what has become of a run, or of one of its jobs."""

from datetime import datetime

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.status import FailureReason, JobStatus, Phase, Progress, Reason, RunStatus
from onelane.cli.reports import origin, sweeps, words
from onelane.cli.reports.standing import groups_title
from onelane.cli.reports.why import work
from onelane.cli.reports.why.causes import outlives_its_run
from onelane.cli.reports.why.facts import Facts, jobs_in
from onelane.client.states import is_waiting, state_of
from onelane.runs.outcome import job_stopped_apart

_NOT_STARTED = {
    Kind.RUN: "none of its steps has started",
    Kind.JOB: "no pod of its Job has started",
    Kind.LOCK: "its client does not hold the group yet",
}


def headline_of(facts: Facts) -> str:
    run, status, now = facts.run, facts.run.status, facts.now
    if status.phase is None:
        return f"{run.name} was created {words.span(run.created, now)} ago, and no operator has looked at it yet."
    if key := facts.sole_waiter:
        job = status.jobs[key]
        title = sweeps.with_values(words.member_title(run.name, key), job)
        waited = words.span(job.queued_at or now, now)
        return f"{title} has been waiting for {groups_title(job)} for {waited}."
    if facts.focus and facts.jobs and facts.focus not in status.jobs:
        return f"{words.member_title(run.name, facts.focus)} has {'ended' if facts.subject.final else 'not ended'}."
    if facts.focus and isinstance(facts.subject, JobStatus):
        return _job_headline(facts.focus, facts.subject, facts)
    if status.final:
        return f"{run.name} {_ending(status, run.kind, now)}"
    if outlives_its_run(run, None, facts):
        protected = work.protected_jobs(run)
        what = f"its job {words.first_few(protected)}" if protected else "its work"
        fate = "was deleted" if run.deleting else "was canceled"
        cause = f" {status.stop.message}" if status.stop and not run.deleting else ""
        return f"{run.name} {fate}, but {what} is protected and will finish.{cause}"
    if status.stop:
        return f"{run.name} is stopping. {status.stop.message}"
    waited = words.span(status.queued_at or run.created, now)
    if is_waiting(status):
        return f"{run.name} has been waiting for {groups_title(status)} for {waited}."
    if run.kind is Kind.LOCK and status.started_at:
        return f"{run.name} has been held for {words.span(status.started_at, now)}."
    if status.started_at:
        return f"{run.name} started {words.span(status.started_at, now)} ago and has not ended."
    return f"{run.name} was accepted {waited} ago, and {_NOT_STARTED[run.kind]}."


def _job_headline(key: str, job: JobStatus, facts: Facts) -> str:
    run, title = facts.run, sweeps.with_values(words.member_title(facts.run.name, key), job)
    if job.phase is Phase.SKIPPED or job.reused:
        return f"{title} did not execute. {job.message}"
    if job.final:
        gave = [f"{name}={sweeps.cell(value)}" for name, value in job.outputs.items()]
        is_unusual_success = job.phase is Phase.SUCCEEDED and (job.tolerated_failures or not job.queued_at)
        more = [job.message if is_unusual_success else None, f"Its outputs: {words.first_few(gave)}." if gave else None]
        return " ".join(filter(None, [title, _ending(job, Kind.RUN, facts.now), *more]))
    if outlives_its_run(run, key, facts):
        fate = "deleted" if run.deleting else "canceled"
        return f"{title} is protected and will finish, although its run was {fate}."
    if job.phase is not Phase.PENDING:
        return f"{title} is {state_of(job)}."
    if is_waiting(run.status):
        return f"{title} has not had its turn, as its run waits for {groups_title(run.status)}."
    plan = origin.plan_of(run)
    needs = plan.spec.jobs[names.job_id_of(key)].needs if plan else []
    unfinished = [each for each in needs if not all(leg.final for leg in jobs_in(run, each).values())]
    cause = f"it needs {words.series(unfinished)}" if unfinished else "maxParallel holds it back"
    return f"{title} has not had its turn, as {cause}."


def _ending(status: Progress, kind: Kind, now: datetime) -> str:
    end = status.finished_at or now
    when = f"{words.span(end, now)} ago"
    if status.started_at:
        when += f", after {'holding its group' if kind is Kind.LOCK else 'running'} for "
        when += words.span(status.started_at, end)
    elif kind is Kind.RUN:
        when += ", without running a step"
    elif kind is Kind.LOCK or not status.granted_at:
        # Of a Job that was granted its group, a pod may have come and gone unseen.
        when += ", without holding its group"
    verbs: dict[FailureReason | None, str] = {
        FailureReason.CANCELED: "was superseded" if status.reason == Reason.SUPERSEDED else "was canceled",
        FailureReason.TIMEOUT: "timed out",
        FailureReason.INVALID: "was found invalid",
    }
    if status.phase is Phase.SUCCEEDED:
        return f"ended {when}. {status.message}" if kind is Kind.LOCK else f"succeeded {when}."
    if (
        isinstance(status, RunStatus)
        and status.stop
        and status.reason == status.stop.reason
        and (key := job_stopped_apart(status))
    ):
        first = f"The run's own stop did not reach that job: {status.stop.message}"
        return f"was canceled {when}. Job {key}: {status.jobs[key].message} {first}"
    return f"{verbs.get(status.failure_reason, 'failed')} {when}. {status.message}"
