"""Tells why a run waits or ended, as a colleague would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from onelane.api import names
from onelane.api.fields import Json
from onelane.api.ledger import Kind
from onelane.api.objects import Run
from onelane.api.status import Phase, Progress
from onelane.cli.reports import attempts, endings, origin, stand_ins, words
from onelane.cli.reports.standing import Standing, groups_title
from onelane.cli.reports.why import holders, jobs, line, unanswered, waits, work
from onelane.cli.reports.why.facts import Facts
from onelane.cli.reports.why.headlines import headline_of
from onelane.client.states import is_waiting, state_of

_MAX_MEMBERS = 3


@dataclass(frozen=True)
class Explanation:
    headline: str
    paragraphs: list[list[str]]

    def to_json(self) -> dict[str, Json]:
        details = [sentence for paragraph in self.paragraphs for sentence in paragraph]
        return {"summary": self.headline, "details": details}


def explain(facts: Facts) -> Explanation:
    run, now, headline = facts.run, facts.now, headline_of(facts)
    silence = list(unanswered.describe(facts.unanswered, now)) if run.status.phase else []
    doing = list(jobs.describe(facts) if run.kind is Kind.RUN else _about_stand_in(facts))
    if pod := facts.stranded_pod(run, facts.focus):
        doing += holders.describe_stranded(pod, " ".join(doing))
    doing += endings.describe_cancels(run, " ".join([headline, *doing]), facts.focus)
    doing += [*_about_promotion(facts), *_about_cycle(run), *jobs.describe_last_lines(facts)]
    groups = [paragraph for own in _members_to_tell(facts) for paragraph in _about_groups(own, facts)]
    paragraphs = [silence, *jobs.describe_matrices(facts), doing, list(attempts.describe(facts.jobs, now)), *groups]
    return Explanation(headline, [each for each in paragraphs if each])


def _members_to_tell(facts: Facts) -> list[list[Standing]]:
    """Legs that fare alike have one story. A failure that is no group's doing needs none."""
    alike: dict[tuple[object, ...], list[Standing]] = {}
    for job, own in facts.members.items():
        first = own[0]
        is_affected = is_waiting(first.member) or any(each.rival or each.has_refused for each in own)
        is_in_table = names.is_leg(job or "") and job != facts.focus
        is_past = first.member.final and not facts.subject.final
        if is_affected or not (is_in_table or is_past or facts.last_lines):
            state = first.state if is_affected else None
            groups = [(each.view.name.key, each.is_held) for each in own if is_affected]
            alike.setdefault((names.job_id_of(job or ""), state, *groups), own)
    told = sorted(alike.values(), key=lambda own: not any(is_waiting(each.member) or each.rival for each in own))
    return told[:_MAX_MEMBERS]


def _about_stand_in(facts: Facts) -> Iterator[str]:
    activities = work.activities(facts.run, facts)[: words.MAX_LISTED]
    yield from stand_ins.describe(facts.run, facts.now, with_message=not activities)
    yield from (each.told(f"Its {each.title}") for each in activities)


def _about_promotion(facts: Facts) -> Iterator[str]:
    """A group that it still waits for tells of its own promotion."""
    waiting = (each for each in facts.standings if is_waiting(each.member) and not (each.is_held or each.waits_for))
    if facts.run.status.promotion and not any(each.promotion for each in waiting):
        yield words.promoted(facts.run.status.promotion, facts.now)


def _about_cycle(run: Run) -> Iterator[str]:
    if any(map(endings.is_deadlock_with_a_list, run.status.members.values())):
        yield "Lists alone never deadlock, so the order in which a list is written is not the cause."
        yield "The cycle ran through a run that held a group while one of its jobs waited for another."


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
    if standing.rival and standing.member.final:
        yield from _about_rival(standing, facts.run, facts.runs.get(standing.rival))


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
