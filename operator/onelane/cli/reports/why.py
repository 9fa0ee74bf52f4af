"""Tells why a run waits or ended, as a colleague would."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from onelane.api import names
from onelane.api.fields import Json, quoted
from onelane.api.group import MemberRef
from onelane.api.objects import Run
from onelane.api.spec import QueueMode
from onelane.api.status import FailureReason, Phase, Progress, Reason
from onelane.cli.reports import origin, words
from onelane.cli.reports.standing import Standing
from onelane.client.states import is_waiting, state_of
from onelane.runs.outcome import job_to_blame

_MAX_LISTED = 5
_MAX_GROUPS = 3


@dataclass(frozen=True)
class Explanation:
    headline: str
    paragraphs: list[list[str]]

    def to_json(self) -> dict[str, Json]:
        details = [sentence for paragraph in self.paragraphs for sentence in paragraph]
        return {"summary": self.headline, "details": details}


def explain(run: Run, standings: Sequence[Standing], others: Mapping[str, Run], now: datetime) -> Explanation:
    """`others` are the runs involved that still exist."""
    # Matrix legs that fare alike in one group have one story.
    alike: dict[tuple[str, str, str], Standing] = {}
    for each in standings:
        story = (names.job_id_of(each.job or ""), names.group_key(each.group), state_of(each.member))
        alike.setdefault(story, each)
    told = sorted(alike.values(), key=lambda each: not (is_waiting(each.member) or each.canceled_by))
    paragraphs = [list(_about_group(run, each, others, now)) for each in told[:_MAX_GROUPS]]
    paragraphs.insert(0, list(_about_jobs(run, now)))
    return Explanation(_headline(run, now), [each for each in paragraphs if each])


def _headline(run: Run, now: datetime) -> str:
    status = run.status
    if status.phase is None:
        return f"{run.name} was created {words.span(run.created, now)} ago, and no operator has looked at it yet."
    if status.final:
        return f"{run.name} {_ending(status, now)}"
    if status.stop:
        return f"{run.name} is stopping. {status.stop.message}"
    waited = words.span(status.queued_at or run.created, now)
    if is_waiting(status):
        return f"{run.name} has been waiting for the group {quoted(status.group)} for {waited}."
    if status.started_at:
        return f"{run.name} started {words.span(status.started_at, now)} ago and has not ended."
    return f"{run.name} was accepted {waited} ago, and none of its steps has started."


def _ending(status: Progress, now: datetime) -> str:
    end = status.finished_at or now
    ran = f"after running for {words.span(status.started_at, end)}" if status.started_at else "without running a step"
    when = f"{words.span(end, now)} ago, {ran}"
    verbs: dict[FailureReason | None, str] = {
        FailureReason.CANCELED: "was superseded" if status.reason == Reason.SUPERSEDED else "was canceled",
        FailureReason.TIMEOUT: "timed out",
        FailureReason.INVALID: "was found invalid",
    }
    if status.phase is Phase.SUCCEEDED:
        return f"succeeded {when}."
    return f"{verbs.get(status.failure_reason, 'failed')} {when}. {status.message}"


def _about_jobs(run: Run, now: datetime) -> Iterator[str]:
    """The jobs that have something to add to the headline."""
    status = run.status
    if is_waiting(status) or (status.final and status.stop and not any(j.failed for j in status.jobs.values())):
        return
    lines, in_headline = [], status.final and job_to_blame(status)
    for key, job in sorted(status.jobs.items(), key=lambda item: (item[1].final, names.job_order(item[0]))):
        if is_waiting(job) and job.queued_at:
            waited = words.span(job.queued_at, now)
            lines.append(f"Job {key} has been waiting for the group {quoted(job.group)} for {waited}.")
        elif job.message and job.phase is not Phase.SUCCEEDED and key != in_headline:
            deadline = None if job.final else job.queue_deadline
            limit = f" It gives up in {words.span(now, deadline)}." if deadline else ""
            lines.append(f"Job {key}: {job.message.rstrip('.')}.{limit}")
    yield from lines[:_MAX_LISTED]
    if len(lines) > _MAX_LISTED:
        yield f"kubectl describe shows {len(lines) - _MAX_LISTED} more jobs."


def _about_group(run: Run, standing: Standing, others: Mapping[str, Run], now: datetime) -> Iterator[str]:
    member, group = standing.member, quoted(standing.group)
    who = f"Job {standing.job}" if standing.job else "It"
    if member.granted_at and member.queued_at:
        held = "held" if member.final else "holds"
        yield f"{who} {held} the group {group}, and waited {words.span(member.queued_at, member.granted_at)} for it."
    elif member.queued_at and (standing.job or member.final):
        waited = words.span(member.queued_at, member.finished_at or now)
        fate = f"waited {waited} for the group {group} in vain" if member.final else f"needs the group {group}"
        yield f"{who} {fate}."
    if standing.derivation:
        yield origin.describe_derivation(*standing.derivation)
    if is_waiting(member):
        yield from _about_wait(standing, others, now)
    elif standing.behind:
        yield f"Waiting behind it: {_listed(standing.behind, now)}."
    if standing.canceled_by:
        yield from _about_rival(run, standing, others.get(standing.canceled_by))


def _about_wait(standing: Standing, others: Mapping[str, Run], now: datetime) -> Iterator[str]:
    policy, deadline = standing.policy, standing.member.queue_deadline
    if standing.declaration:
        conditions = standing.declaration.status.conditions
        yield from (each.message for each in conditions if (each.type, each.status) == ("Stalled", "True"))
        if policy.paused:
            yield f"The ConcurrencyGroup {standing.declaration.name} is paused, so nobody starts."
    for holder in standing.holders[:3]:
        yield _about_holder(holder, others.get(holder.run), now)
    if policy.limit > 1:
        yield f"{len(standing.holders)} of the group's {policy.limit} places are taken."
    if policy.protected and standing.holders:
        yield "The group is protected, so no newcomer cancels a holder."
    if standing.ahead:
        yield f"It is number {len(standing.ahead) + 1} in line, behind {_listed(standing.ahead, now)}."
    elif standing.holders or policy.paused:
        yield "It is next in line."
    else:
        yield "The group shows no holder right now."
        yield f"Its status says: {standing.member.message}"
    if standing.queue is QueueMode.SINGLE:
        yield "Under queue: single, the next to arrive takes its place."
    if deadline:
        yield f"It gives up in {words.span(now, deadline)}." if deadline > now else "Its time to wait is up."
    else:
        yield "Its queue clock is stopped." if standing.member.paused_since else "It may wait without limit."


def _about_holder(holder: MemberRef, run: Run | None, now: datetime) -> str:
    who = origin.introduce(run) if run else holder.run
    sentence = f"{f'Job {holder.job} of {who}' if holder.job else who} has held it for {words.span(holder.since, now)}"
    member = run and (run.status.jobs.get(holder.job) if holder.job else run.status)
    if member and not member.final and (member.stop or member.phase is not Phase.RUNNING):
        return f"{sentence}, and is {'stopping' if member.stop else 'not running yet'}. {member.message}"
    return f"{sentence}."


def _about_rival(run: Run, standing: Standing, rival: Run | None) -> Iterator[str]:
    ended = standing.member.finished_at
    # A run that was made later only has the same name.
    if rival is None or (ended and rival.created > ended):
        yield f"{standing.canceled_by}, which took its place, has since been deleted."
    elif rival.uid == run.uid:
        yield "Another job of the same run took its place: they share the group."
    else:
        yield f"Its place went to {origin.introduce(rival)}, which {_present(rival.status)}."
        if warning := origin.collision(standing.group, rival, run):
            yield f"This looks like an accident: {warning}"


def _present(status: Progress) -> str:
    if not status.final:
        return "is stopping" if status.stop else f"is {state_of(status)}"
    return "succeeded" if status.phase is Phase.SUCCEEDED else f"did not succeed either ({state_of(status)})"


def _listed(members: Iterable[MemberRef], now: datetime) -> str:
    titles = [f"{words.member_title(each.run, each.job)} (waiting {words.span(each.since, now)})" for each in members]
    more = f" and {len(titles) - _MAX_LISTED} more" if len(titles) > _MAX_LISTED else ""
    return ", ".join(titles[:_MAX_LISTED]) + more
