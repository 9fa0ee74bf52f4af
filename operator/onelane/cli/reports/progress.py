"""What --wait shows of a run."""

from datetime import datetime

from rich.text import Text

from onelane.api import names
from onelane.api.objects import Run
from onelane.api.status import JobStatus, Phase, Progress
from onelane.cli.reports import attempts, sweeps, words
from onelane.cli.terminal import plain
from onelane.client.states import ending, is_delayed, is_waiting, state_of

EXIT_SUCCEEDED, EXIT_FAILED, EXIT_CANCELED = 0, 1, 3
# A larger matrix would not fit a screen, so it gets a tally, and lines only for the legs at work or in trouble.
_MAX_LEGS = 16


def exit_code(statuses: list[Progress]) -> int:
    """A run that was deleted before it could end counts as canceled. Among several, a real failure comes first."""
    if any(status.failed for status in statuses):
        return EXIT_FAILED
    return EXIT_SUCCEEDED if all(status.phase is Phase.SUCCEEDED for status in statuses) else EXIT_CANCELED


def news(run: Run) -> dict[str, str]:
    """A line for each member that is under way or has ended, by its title. It changes only when the member does."""
    status = run.status
    if status.phase is None:
        return {run.name: "Waiting for the operator."}
    if is_waiting(status):
        return {run.name: status.message or ""}
    lines = {}
    for key in sorted(status.jobs, key=names.job_order):
        job, title = status.jobs[key], words.member_title(run.name, key)
        # A short delay may pass unseen, so each attempt's end has a line that stays.
        for each in job.earlier_attempts:
            lines[f"{title}, attempt {each.attempt}"] = f"Ended {each.reason}: {each.message}"
        if is_delayed(job) and job.retry_at and job.earlier_attempts:
            delay = words.span(job.earlier_attempts[-1].finished_at, job.retry_at)
            lines[title] = sweeps.with_values(f"Attempt {job.attempt} follows after {delay}.", job)
        elif job.message:
            lines[title] = sweeps.with_values(job.message, job)
    return lines


def board(run: Run, now: datetime) -> list[Text]:
    """The run and its jobs, each with its state and for how long it has been in it."""
    status = run.status
    titles = {key: sweeps.with_values(f"  {key}", each) if key else run.name for key, each in status.members.items()}
    width = max(map(len, titles.values()))
    large = {job_id: legs for job_id, legs in sweeps.matrices(status.jobs).items() if len(legs) > _MAX_LEGS}
    lines = []
    for key, member in words.members_of(status):
        if key and (legs := large.get(job_id := names.job_id_of(key))):
            if key == legs[0]:
                counts = sweeps.tally(state_of(status.jobs[leg]) for leg in legs)
                lines.append(plain(f"{f'  {job_id}':{width}}  {len(legs)} legs: {counts}"))
            if is_waiting(member) or member.phase in (Phase.PENDING, Phase.SUCCEEDED, Phase.SKIPPED):
                continue
        start = member.started_at or member.queued_at
        time = words.span(start, member.finished_at or now) if start else ""
        detail = (member.message or "") if key else news(run).get(run.name, "")
        state = plain(f"{state_of(member):9}", words.mark_of(member).style)
        has_tolerated = isinstance(member, JobStatus) and member.tolerated_failures
        shown = "" if member.phase in (Phase.RUNNING, Phase.SUCCEEDED) and not has_tolerated else detail
        if isinstance(member, JobStatus) and member.is_retried:
            shown = _about_attempts(member, shown, now)
        lines.append(Text.assemble(plain(titles[key].ljust(width)), "  ", state, f" {time:>6}  ", plain(shown, "dim")))
    return lines


def _about_attempts(job: JobStatus, detail: str, now: datetime) -> str:
    before = f"earlier: {', '.join(ending(each.reason) for each in job.earlier_attempts)}"
    if is_delayed(job):
        return f"Attempt {job.attempt} {attempts.next_start(job, now)} ({before})"
    return f"{detail or f'Attempt {job.attempt}'} ({before})"
