"""Tells why a run waits or ended, as a colleague would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.group import MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import Key, Run, group_of
from onelane.api.spec import QueueMode
from onelane.api.status import FailureReason, Phase, Progress, Reason
from onelane.cli.reports import attempts, holders, origin, stand_ins, sweeps, words
from onelane.cli.reports.facts import Facts
from onelane.cli.reports.standing import MAX_HOLDERS, Standing, group_title
from onelane.client.states import is_delayed, is_waiting, state_of
from onelane.runs.outcome import job_to_blame

_MAX_LISTED = 5
_MAX_GROUPS = 3
_NOT_STARTED = {
    Kind.RUN: "none of its steps has started",
    Kind.JOB: "no pod of its Job has started",
    Kind.LOCK: "its client does not hold the group yet",
}


@dataclass(frozen=True)
class Explanation:
    headline: str
    paragraphs: list[list[str]]

    def to_json(self) -> dict[str, Json]:
        details = [sentence for paragraph in self.paragraphs for sentence in paragraph]
        return {"summary": self.headline, "details": details}


def explain(facts: Facts) -> Explanation:
    run, now = facts.run, facts.now
    # Matrix legs that fare alike in one group have one story.
    alike: dict[tuple[str, Key, str], Standing] = {}
    for each in facts.standings:
        story = (names.job_id_of(each.job or ""), group_of(run.namespace, each.member), each.state)
        alike.setdefault(story, each)
    told = sorted(alike.values(), key=lambda each: not (is_waiting(each.member) or each.canceled_by))
    work = list(_about_jobs(facts) if run.kind is Kind.RUN else stand_ins.describe(run, now))
    if pod := facts.stranded.get(run.key):
        work += holders.describe_stranded(pod, " ".join(work))
    overview = [*_about_matrices(facts), *_about_reuse(run)]
    history = list(attempts.describe(run.status.jobs, now))
    paragraphs = [overview + work, history, *(list(_about_group(each, facts)) for each in told[:_MAX_GROUPS])]
    return Explanation(_headline(run, now), [each for each in paragraphs if each])


def _headline(run: Run, now: datetime) -> str:
    status = run.status
    if status.phase is None:
        return f"{run.name} was created {words.span(run.created, now)} ago, and no operator has looked at it yet."
    if status.final:
        return f"{run.name} {_ending(status, run.kind, now)}"
    if status.stop:
        return f"{run.name} is stopping. {status.stop.message}"
    waited = words.span(status.queued_at or run.created, now)
    if is_waiting(status):
        return f"{run.name} has been waiting for {group_title(status)} for {waited}."
    if run.kind is Kind.LOCK and status.started_at:
        return f"{run.name} has been held for {words.span(status.started_at, now)}."
    if status.started_at:
        return f"{run.name} started {words.span(status.started_at, now)} ago and has not ended."
    return f"{run.name} was accepted {waited} ago, and {_NOT_STARTED[run.kind]}."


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
    return f"{verbs.get(status.failure_reason, 'failed')} {when}. {status.message}"


def _about_matrices(facts: Facts) -> Iterator[str]:
    jobs, in_groups = facts.run.status.jobs, {each.job: each.state for each in facts.standings}
    for job_id, legs in list(sweeps.matrices(jobs).items())[:_MAX_LISTED]:
        states = (in_groups.get(key) or state_of(jobs[key]) for key in legs)
        yield f"Job {job_id} has {words.count(len(legs), 'leg')}: {sweeps.tally(states)}."


def _about_reuse(run: Run) -> Iterator[str]:
    if reused := sorted((key for key, job in run.status.jobs.items() if job.reused), key=names.job_order):
        plan = origin.plan_of(run)
        source = plan.spec.rerun_of.name if plan and plan.spec.rerun_of else "an earlier run"
        yield f"Reused from {source}, and not executed again: {_first_few(reused)}."


def _about_jobs(facts: Facts) -> Iterator[str]:
    """The jobs that have something to add to the headline."""
    status, now = facts.run.status, facts.now
    if is_waiting(status) or (status.final and status.stop and not any(j.failed for j in status.jobs.values())):
        return
    lines, in_headline = [], status.final and job_to_blame(status)
    for key, job in sorted(status.jobs.items(), key=lambda item: (_rank(*item), names.job_order(item[0]))):
        if is_delayed(job):
            keeps = " It keeps its place meanwhile." if job.group or status.group else ""
            lines.append(f"Job {key}: attempt {job.attempt} {attempts.next_start(job, now)}.{keeps}")
        elif is_waiting(job) and job.queued_at:
            waited = words.span(job.queued_at, now)
            lines.append(f"Job {key} has been waiting for {group_title(job)} for {waited}.")
        elif job.message and job.phase is not Phase.SUCCEEDED and key != in_headline:
            deadline = None if job.final else job.queue_deadline
            limit = f" It gives up in {words.span(now, deadline)}." if deadline else ""
            lines.append(f"Job {key}: {job.message.rstrip('.')}.{limit}")
    yield from lines[:_MAX_LISTED]
    if len(lines) > _MAX_LISTED:
        yield f"kubectl describe shows {len(lines) - _MAX_LISTED} more jobs."


def _rank(key: str, job: Progress) -> int:
    """The many legs that wait in a sweep must not crowd out one that has failed."""
    if names.is_leg(key) and is_waiting(job):
        return 2
    return int(job.final)


def _about_group(standing: Standing, facts: Facts) -> Iterator[str]:
    member, group, now = standing.member, group_title(standing.member), facts.now
    who = f"Job {standing.job}" if standing.job else "It"
    if standing.is_held_back:
        yield f"{who} is held back, as the queue of {group} is full. It joins when there is room."
        yield _about_clock(standing, now)
        return
    if member.granted_at and member.queued_at:
        is_unaccepted = facts.run.kind is Kind.LOCK and not member.started_at
        held = "was granted" if is_unaccepted else "held" if member.final else "holds"
        yield f"{who} {held} {group}, and waited {words.span(member.queued_at, member.granted_at)} for it."
    elif member.queued_at and (standing.job or member.final):
        waited = words.span(member.queued_at, member.finished_at or now)
        fate = f"waited {waited} for {group} in vain" if member.final else f"needs {group}"
        yield f"{who} {fate}."
    if standing.derivation:
        yield origin.describe_derivation(*standing.derivation)
    if is_waiting(member):
        yield from _about_wait(standing, facts)
    elif standing.behind:
        yield f"Waiting behind it: {_listed(standing.behind, standing, now)}."
    if standing.rival:
        yield from _about_rival(standing, facts.run, facts.others.get(standing.rival))


def _about_wait(standing: Standing, facts: Facts) -> Iterator[str]:
    if standing.is_visible:
        yield from _about_queue(standing, facts)
    else:
        yield f"You may not read the ConcurrencyGroups of the namespace {standing.home}, which show the queue."
        yield f"Its status says: {standing.member.message}"
    yield _about_clock(standing, facts.now)


def _about_clock(standing: Standing, now: datetime) -> str:
    if deadline := standing.member.queue_deadline:
        return f"It gives up in {words.span(now, deadline)}." if deadline > now else "Its time to wait is up."
    if not standing.member.paused_since:
        return "It may wait without limit."
    if standing.is_visible and not standing.policy.paused and names.is_leg(standing.job or ""):
        return "Its queue clock is stopped while another leg of its matrix holds the group."
    return "Its queue clock is stopped."


def _about_queue(standing: Standing, facts: Facts) -> Iterator[str]:
    policy = standing.policy
    if standing.declaration:
        conditions = standing.declaration.status.conditions
        yield from (each.message for each in conditions if (each.type, each.status) == ("Stalled", "True"))
        if policy.paused:
            yield f"The ConcurrencyGroup {standing.declaration.name} is paused, so nobody starts."
    for holder in standing.holders[:MAX_HOLDERS]:
        yield from holders.describe(holder, standing, facts)
    if policy.limit > 1:
        yield f"{len(standing.holders)} of the group's {policy.limit} places are taken."
    if policy.protected and standing.holders:
        yield "The group is protected, so no newcomer cancels a holder."
    if standing.ahead:
        yield f"It is number {len(standing.ahead) + 1} in line, behind {_listed(standing.ahead, standing, facts.now)}."
    elif standing.holders or policy.paused:
        yield "It is next in line."
    else:
        yield "The group shows no holder right now."
        yield f"Its status says: {standing.member.message}"
    if standing.queue is QueueMode.SINGLE:
        whence = " from its namespace" if standing.is_shared else ""
        yield f"Under queue: single, the next to arrive{whence} takes its place."
    elif standing.asked is QueueMode.SINGLE and not policy.queue:
        yield "The group is shared between namespaces, so queue: single counts as max, and it keeps its place."


def _about_rival(standing: Standing, run: Run, rival: Run | None) -> Iterator[str]:
    ended = standing.member.finished_at
    # A run that was made later only has the same name.
    if rival is None or (ended and rival.created > ended):
        yield f"{standing.canceled_by}, which took its place, has since been deleted."
    elif rival.uid == run.uid:
        yield "Another job of the same run took its place: they share the group."
    else:
        yield f"Its place went to {rival.name}{origin.provenance(rival)}, which {_present(rival.status)}."
        if warning := origin.collision(standing.group, rival, run):
            yield f"This looks like an accident: {warning}"


def _present(status: Progress) -> str:
    if not status.final:
        return "is stopping" if status.stop else f"is {state_of(status)}"
    return "succeeded" if status.phase is Phase.SUCCEEDED else f"did not succeed either ({state_of(status)})"


def _listed(members: Sequence[MemberRef], standing: Standing, now: datetime) -> str:
    def title(member: MemberRef) -> str:
        where = f"namespace {member.namespace}" if standing.is_shared else None
        known = "; ".join(filter(None, [where, member.about, f"waiting {words.span(member.since, now)}"]))
        return f"{words.member_title(member.run, member.job)} ({known})"

    return _first_few([title(each) for each in members])


def _first_few(titles: Sequence[str]) -> str:
    more = f" and {len(titles) - _MAX_LISTED} more" if len(titles) > _MAX_LISTED else ""
    return ", ".join(titles[:_MAX_LISTED]) + more
