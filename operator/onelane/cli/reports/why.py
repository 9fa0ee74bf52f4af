"""Tells why a run waits or ended, as a colleague would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.ledger import Kind
from onelane.api.objects import Run
from onelane.api.status import FailureReason, Phase, Progress, Reason
from onelane.cli.reports import attempts, endings, holders, line, origin, stand_ins, sweeps, waits, words
from onelane.cli.reports.facts import Facts
from onelane.cli.reports.standing import Standing, groups_title
from onelane.client.states import is_delayed, is_waiting, state_of
from onelane.runs.outcome import job_to_blame

_MAX_MEMBERS = 3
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
    # Matrix legs that fare alike in the same groups have one story.
    alike: dict[tuple[object, ...], list[Standing]] = {}
    for job, own in facts.members_of(run).items():
        story = (names.job_id_of(job or ""), own[0].state, *((each.view.name.key, each.is_held) for each in own))
        alike.setdefault(story, own)
    told = sorted(alike.values(), key=lambda own: not any(is_waiting(each.member) or each.rival for each in own))
    work = list(_about_jobs(facts) if run.kind is Kind.RUN else stand_ins.describe(run, now))
    if pod := facts.stranded.get(run.key):
        work += holders.describe_stranded(pod, " ".join(work))
    overview = [*_about_matrices(facts), *_about_reuse(run)]
    history = list(attempts.describe(run.status.jobs, now))
    groups = [paragraph for own in told[:_MAX_MEMBERS] for paragraph in _about_groups(own, facts)]
    headline = _headline(run, now)
    work += [*endings.describe_cancels(run, " ".join([headline, *work])), *_about_promotion(facts), *_about_cycle(run)]
    return Explanation(headline, [each for each in (overview + work, history, *groups) if each])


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
        return f"{run.name} has been waiting for {groups_title(status)} for {waited}."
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
    for job_id, legs in list(sweeps.matrices(jobs).items())[: words.MAX_LISTED]:
        states = (in_groups.get(key) or state_of(jobs[key]) for key in legs)
        yield f"Job {job_id} has {words.count(len(legs), 'leg')}: {sweeps.tally(states)}."


def _about_reuse(run: Run) -> Iterator[str]:
    if reused := sorted((key for key, job in run.status.jobs.items() if job.reused), key=names.job_order):
        plan = origin.plan_of(run)
        source = plan.spec.rerun_of.name if plan and plan.spec.rerun_of else "an earlier run"
        yield f"Reused from {source}, and not executed again: {words.first_few(reused)}."


def _about_promotion(facts: Facts) -> Iterator[str]:
    """A group that it still waits for tells of its own promotion."""
    waiting = (each for each in facts.standings if is_waiting(each.member) and not (each.is_held or each.waits_for))
    if facts.run.status.promotion and not any(each.promotion for each in waiting):
        yield words.promoted(facts.run.status.promotion, facts.now)


def _about_cycle(run: Run) -> Iterator[str]:
    if any(map(endings.is_deadlock_with_a_list, run.status.members.values())):
        yield "Lists alone never deadlock, so the order in which a list is written is not the cause."
        yield "The cycle ran through a run that held a group while one of its jobs waited for another."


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
            lines.append(f"Job {key} has been waiting for {groups_title(job)} for {waited}.")
        elif job.message and job.phase is not Phase.SUCCEEDED and key != in_headline:
            deadline = None if job.final else job.queue_deadline
            limit = f" It gives up in {words.span(now, deadline)}." if deadline else ""
            lines.append(f"Job {key}: {job.message.rstrip('.')}.{limit}")
    yield from lines[: words.MAX_LISTED]
    if len(lines) > words.MAX_LISTED:
        yield f"kubectl describe shows {len(lines) - words.MAX_LISTED} more jobs."


def _rank(key: str, job: Progress) -> int:
    """The many legs that wait in a sweep must not crowd out one that has failed."""
    if names.is_leg(key) and is_waiting(job):
        return 2
    return int(job.final)


def _about_groups(standings: Sequence[Standing], facts: Facts) -> Iterator[list[str]]:
    """The paragraphs for one member."""
    if is_waiting(standings[0].member):
        yield from waits.describe(standings, facts)
    else:
        yield [*_about_grant(standings[0], facts), *(text for each in standings for text in _about_group(each, facts))]


def _about_grant(standing: Standing, facts: Facts) -> Iterator[str]:
    member, groups, who = standing.member, groups_title(standing.member), words.subject(standing.job)
    if member.granted_at and member.queued_at:
        is_unaccepted = facts.run.kind is Kind.LOCK and not member.started_at
        held = "was granted" if is_unaccepted else "held" if member.final else "holds"
        waited = words.span(member.queued_at, member.granted_at)
        yield f"{who} {held} {groups}, and waited {waited} for {'them' if standing.is_one_of_several else 'it'}."
    elif member.queued_at and (standing.job or member.final):
        waited = words.span(member.queued_at, member.finished_at or facts.now)
        fate = f"waited {waited} for {groups} in vain" if member.final else f"needs {groups}"
        yield f"{who} {fate}."


def _about_group(standing: Standing, facts: Facts) -> Iterator[str]:
    if standing.is_one_of_several and standing.has_refused:
        fate = "lost its place in" if standing.rival else "was refused by"
        yield f"It {fate} {standing.title}, which ends it in all its groups."
    yield from waits.describe_source(standing, facts.now)
    if standing.behind:
        where = f" for {standing.title}" if standing.is_one_of_several else ""
        yield f"Waiting behind it{where}: {line.listed(standing.behind, standing, facts)}."
    if standing.rival:
        yield from _about_rival(standing, facts.run, facts.others.get(standing.rival))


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
