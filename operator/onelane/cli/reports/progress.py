"""What --wait shows of a run."""

from datetime import datetime

from rich.text import Text

from onelane.api.objects import Run
from onelane.api.status import Phase, Progress
from onelane.cli.reports import words
from onelane.cli.terminal import plain
from onelane.client.states import is_waiting, state_of

EXIT_SUCCEEDED, EXIT_FAILED, EXIT_CANCELED = 0, 1, 3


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
    members = words.members_of(status)
    return {words.member_title(run.name, key): job.message for key, job in members if key and job.message}


def board(run: Run, now: datetime) -> list[Text]:
    """The run and its jobs, each with its state and for how long it has been in it."""
    titles = {key: f"  {key}" if key else run.name for key in run.status.members}
    width = max(map(len, titles.values()))
    details = news(run)
    lines = []
    for key, member in words.members_of(run.status):
        start = member.started_at or member.queued_at
        time = words.span(start, member.finished_at or now) if start else ""
        detail = details.get(words.member_title(run.name, key), "")
        state = plain(f"{state_of(member):9}", words.mark_of(member).style)
        shown = "" if member.phase in (Phase.RUNNING, Phase.SUCCEEDED) else detail
        lines.append(Text.assemble(plain(titles[key].ljust(width)), "  ", state, f" {time:>6}  ", plain(shown, "dim")))
    return lines
