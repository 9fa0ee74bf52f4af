"""Tells of a run's jobs: what each is doing or how it ended, and the last lines of one that failed."""

from collections.abc import Iterator

from onelane.api import names
from onelane.api.status import JobStatus, Phase, Reason
from onelane.cli.reports import attempts, origin, sweeps, words
from onelane.cli.reports.standing import groups_title
from onelane.cli.reports.why import legs, work
from onelane.cli.reports.why.facts import Facts
from onelane.client.hints import kubectl
from onelane.client.states import is_delayed, is_waiting, state_of
from onelane.runs.outcome import job_stopped_apart, job_to_blame


def describe_matrices(facts: Facts) -> Iterator[list[str]]:
    """A paragraph for each. Asked for by its name, a matrix shows all its legs."""
    if names.is_leg(facts.focus or ""):
        return
    in_groups = {each.job: each.state for each in facts.standings}
    for job_id, keys in list(sweeps.matrices(facts.jobs).items())[: words.MAX_LISTED]:
        states = {key: in_groups.get(key) or state_of(facts.jobs[key]) for key in keys}
        lines = [f"Job {job_id} has {words.count(len(keys), 'leg')}: {sweeps.tally(states.values())}."]
        if any(facts.jobs[key].queued_at or facts.jobs[key].reused for key in keys):
            rows = len(keys) if facts.focus else legs.MAX_ROWS
            lines += legs.table({key: facts.jobs[key] for key in keys}, states, facts.now, rows=rows)
            if len(keys) > rows:
                whole = kubectl("onelane", "why", f"{facts.run.name}/{job_id}", namespace=facts.run.namespace)
                lines.append(f"That leaves out {words.count(len(keys) - rows, 'leg')}. To see all: {whole}")
        yield lines


def describe(facts: Facts) -> Iterator[str]:
    """The jobs that have something to add to the headline and the tables."""
    status = facts.run.status
    yield from _about_reuse(facts)
    has_own_end = any(
        job.failed or (job.pod_uid and job.stop not in (None, status.stop)) for job in facts.jobs.values()
    )
    if is_waiting(status) or (status.final and status.stop and not has_own_end):
        return
    at_work = {each.job: each for each in work.activities(facts.run, facts, facts.focus)}
    in_headline = facts.focus if facts.subject is not status and facts.subject.final else facts.sole_waiter
    if status.final and not in_headline:
        in_headline = job_to_blame(status) or job_stopped_apart(status)
    # The table has each leg, so one speaks for all that fare alike.
    lines: dict[object, str] = {}
    for key, job in sorted(facts.jobs.items(), key=lambda item: _rank(*item)):
        line = at_work[key].told(f"Job {key}") if key in at_work else _about_job(key, job, facts)
        if line and key != in_headline:
            lines.setdefault((names.job_id_of(key), state_of(job), key in at_work and at_work[key].cannot_start), line)
    yield from list(lines.values())[: words.MAX_LISTED]
    if len(lines) > words.MAX_LISTED:
        whole = kubectl("describe", "workflowrun", facts.run.name, namespace=facts.run.namespace)
        yield f"That leaves out {words.count(len(lines) - words.MAX_LISTED, 'job')}. To see all: {whole}"


def describe_last_lines(facts: Facts) -> Iterator[str]:
    if facts.last_lines is None:
        return
    job, step, lines = facts.last_lines
    where = f"{step} of {'pod' if facts.run.status.for_job else 'job'} {job}"
    yield f"The last {'lines' if lines[1:] else 'line'} of {where}:" if lines else f"Nothing was printed by {where}."
    yield from (f"  | {line}" for line in lines)


def _about_job(key: str, job: JobStatus, facts: Facts) -> str | None:
    if is_delayed(job):
        keeps = " It keeps its place meanwhile." if job.group or facts.run.status.group else ""
        return f"Job {key}: attempt {job.attempt} {attempts.next_start(job, facts.now)}.{keeps}"
    if is_waiting(job) and names.is_leg(key) and key != facts.focus:
        return None
    if is_waiting(job) and job.queued_at:
        return f"Job {key} has been waiting for {groups_title(job)} for {words.span(job.queued_at, facts.now)}."
    is_in_table = names.is_leg(key) and key != facts.focus and job.reason in (Reason.STEP_FAILED, Reason.SIBLING_FAILED)
    # A job whose every step was skipped succeeds without a pod.
    is_plain_success = job.phase is Phase.SUCCEEDED and not job.tolerated_failures and (job.queued_at or job.reused)
    return f"Job {key}: {job.message.rstrip('.')}." if job.message and not (is_in_table or is_plain_success) else None


def _about_reuse(facts: Facts) -> Iterator[str]:
    if reused := [key for key, job in facts.jobs.items() if job.reused]:
        plan = origin.plan_of(facts.run)
        source = plan.spec.rerun_of.name if plan and plan.spec.rerun_of else "an earlier run"
        yield f"Reused from {source}, and not executed again: {words.first_few(reused)}."


def _rank(key: str, job: JobStatus) -> int:
    """The many legs that wait in a sweep must not crowd out one that has failed."""
    return 2 if names.is_leg(key) and is_waiting(job) else int(job.final)
