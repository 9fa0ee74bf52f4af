"""Tells who holds a group, and what keeps each of them there."""

from collections.abc import Iterator

from onelane.api.group import MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import Pod, Run
from onelane.api.status import JobStatus, Phase, Progress
from onelane.cli.reports import attempts, endings, origin, stand_ins, words
from onelane.cli.reports.directory import GroupView
from onelane.cli.reports.why import work
from onelane.cli.reports.why.causes import outlives_its_run
from onelane.cli.reports.why.facts import Facts, Scene, jobs_in
from onelane.client.states import is_delayed, is_waiting


def describe(
    holder: MemberRef, view: GroupView, scene: Scene, *, is_followed: bool = False, with_places: bool = False
) -> Iterator[str]:
    """The group's own words serve where the run cannot be read. If `is_followed`, a chain tells what it waits for."""
    run = scene.look_up(holder)
    where = f" of the namespace {holder.namespace}" if view.is_shared or holder.namespace != scene.namespace else ""
    if holder.kind is Kind.RUN:
        who = f"{holder.run}{where}{origin.provenance(run) if run else ''}"
    else:
        who = f"{'The lock' if holder.kind is Kind.LOCK else 'The run'} {holder.run}{where} ({_about(holder)})"
    are_places_told = (with_places or holder.weight != 1) and view.policy.limit > 1
    share = words.count(view.places_of(holder), "place") if are_places_told else "it"
    sentence = f"{f'Job {holder.job} of {who}' if holder.job else who} has held {share} for "
    sentence += words.span(holder.since, scene.now)
    member = run.status.members.get(holder.job) if run else None
    if run is None or member is None:
        yield f"{sentence}."
        return
    state = "" if is_followed else _state(run, holder, member, scene)
    yield f"{sentence}{state or '.'}"
    yield from endings.describe_cancels(run, state, holder.job)
    # A run has told of its own jobs already.
    if not (isinstance(scene, Facts) and scene.run is run and holder.job in scene.jobs):
        told = list(_about_work(run, holder.job, scene))
        state += " ".join(told)
        yield from told
    if pod := scene.stranded_pod(run, holder.job):
        yield from describe_stranded(pod, state)


def describe_stranded(pod: Pod, said: str) -> Iterator[str]:
    """`said` is what has been told already, which may include the status's own words for this."""
    if f"Node {pod.node} " not in said:
        yield f"The node {pod.node} has gone quiet, so pod {pod.name} may still be running, and keeps its place."


def _state(run: Run, holder: MemberRef, member: Progress, scene: Scene) -> str:
    """The end of the sentence about a holder that is not simply at work."""
    if holder.several and is_waiting(member):
        return ", and waits for another of its groups."
    if outlives_its_run(run, holder.job, scene):
        return f". Its run was {'deleted' if run.deleting else 'canceled'}, but it is protected and will finish."
    is_at_work = member.phase is Phase.RUNNING and not member.stop
    if member.final or is_at_work or stand_ins.is_silent(run) or is_delayed(member):
        return ""
    is_retried = isinstance(member, JobStatus) and member.is_retried
    doing = "stopping" if member.stop else "between attempts" if is_retried else "not running yet"
    # Its activity says more than the status's message.
    return f", and is {doing}." + ("" if work.activities(run, scene, holder.job) else f" {member.message}")


def _about_work(run: Run, job: str | None, scene: Scene) -> Iterator[str]:
    if run.kind is Kind.LOCK:
        yield from stand_ins.describe_hold(run, scene.now)
    for key, each in [item for item in jobs_in(run, job).items() if is_delayed(item[1])][:1]:
        start = attempts.next_start(each, scene.now)
        yield f"It keeps its place for attempt {each.attempt} of job {key}, which {start}."
    for activity in work.activities(run, scene, job)[:1]:
        yield activity.told("The job" if job else f"Its {activity.title}")


def _about(holder: MemberRef) -> str:
    return f"for the {holder.about}" if holder.kind is Kind.JOB else holder.about or "a lock"
