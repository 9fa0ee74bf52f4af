"""What --wait shows of a run."""

from datetime import datetime

from rich.text import Text

from onelane.api import names
from onelane.api.objects import Run
from onelane.api.status import FailureReason, Phase, Progress
from onelane.cli.reports import words
from onelane.cli.terminal import plain

EXIT_SUCCEEDED, EXIT_FAILED, EXIT_CANCELED = 0, 1, 3


def exit_code(statuses: list[Progress]) -> int:
    """A run that was deleted before it could end counts as canceled. Among several, a real failure comes first."""
    if any(status.failure_reason not in (None, FailureReason.CANCELED) for status in statuses):
        return EXIT_FAILED
    return EXIT_SUCCEEDED if all(status.phase is Phase.SUCCEEDED for status in statuses) else EXIT_CANCELED


def news(run: Run) -> dict[str, str]:
    """A line for each member that is under way or has ended, by its title. It changes only when the member does."""
    status = run.status
    if status.phase is None:
        return {run.name: "Waiting for the operator."}
    if words.is_waiting(status):
        return {run.name: status.message or ""}
    jobs = {words.member_title(run.name, key): job.message for key, job in _jobs(run)}
    return {title: message for title, message in jobs.items() if message}


def board(run: Run, now: datetime) -> list[Text]:
    """The run and its jobs, each with its state and for how long it has been in it."""
    members = [(run.name, run.status), *((f"  {key}", job) for key, job in _jobs(run))]
    width = max(len(title) for title, _ in members)
    details = news(run)
    lines = []
    for title, member in members:
        start = member.started_at or member.queued_at
        time = words.span(start, member.finished_at or now) if start else ""
        detail = details.get(run.name if member is run.status else words.member_title(run.name, title.strip()), "")
        state = plain(f"{words.state_of(member):9}", words.mark_of(member).style)
        shown = "" if member.phase in (Phase.RUNNING, Phase.SUCCEEDED) else detail
        lines.append(Text.assemble(plain(title.ljust(width)), "  ", state, f" {time:>6}  ", plain(shown, "dim")))
    return lines


def last_line(run: Run) -> str:
    status = run.status
    if not status.final:
        return f"{run.name} was deleted before it ended."
    if status.phase is Phase.SUCCEEDED:
        return f"{run.name} succeeded."
    return f"{run.name} {'failed' if status.failed else 'was canceled'} ({status.reason}). {status.message}"


def _jobs(run: Run) -> list[tuple[str, Progress]]:
    return sorted(run.status.jobs.items(), key=lambda item: names.job_order(item[0]))
