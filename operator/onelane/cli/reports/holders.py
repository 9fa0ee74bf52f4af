"""Tells who holds a group, and what keeps each of them there."""

from collections.abc import Iterator
from itertools import islice

from onelane.api.group import MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import Pod
from onelane.api.status import JobStatus, Phase
from onelane.cli.reports import attempts, endings, origin, stand_ins, words
from onelane.cli.reports.facts import Facts
from onelane.cli.reports.standing import Standing
from onelane.client.states import is_delayed, is_waiting


def describe(holder: MemberRef, standing: Standing, facts: Facts, *, is_followed: bool = False) -> Iterator[str]:
    """The group's own words serve where the run cannot be read. If `is_followed`, a chain tells what it waits for."""
    run = facts.look_up(holder)
    where = f" of the namespace {holder.namespace}" if standing.is_shared else ""
    if holder.kind is Kind.RUN:
        who = f"{holder.run}{where}{origin.provenance(run) if run else ''}"
    else:
        noun = "The lock" if holder.kind is Kind.LOCK else "The run"
        who = f"{noun} {holder.run}{where} ({_about(holder)})"
    share = words.count(standing.view.places_of(holder), "place") if _are_places_told(standing) else "it"
    sentence = f"{f'Job {holder.job} of {who}' if holder.job else who} has held {share} for "
    sentence += words.span(holder.since, facts.now)
    if run is None:
        yield f"{sentence}."
        return
    member = run.status.jobs.get(holder.job) if holder.job else run.status
    is_busy = member and not member.final and (member.stop or member.phase is not Phase.RUNNING)
    if member and holder.several and is_waiting(member):
        yield f"{sentence}." if is_followed else f"{sentence}, and waits for another of its groups."
    elif member and is_busy and not (is_followed or stand_ins.is_silent(run) or is_delayed(member)):
        is_retried = isinstance(member, JobStatus) and member.is_retried
        doing = "stopping" if member.stop else "between attempts" if is_retried else "not running yet"
        yield f"{sentence}, and is {doing}. {member.message}"
    else:
        yield f"{sentence}."
    yield from endings.describe_cancels(run, (member.message or "") if member and is_busy else "", holder.job)
    delayed = (item for item in run.status.jobs.items() if holder.job in (None, item[0]) and is_delayed(item[1]))
    for key, job in islice(delayed, 1):
        yield f"It keeps its place for attempt {job.attempt} of job {key}, which {attempts.next_start(job, facts.now)}."
    if run.kind is Kind.LOCK:
        yield from stand_ins.describe_hold(run, facts.now)
    if pod := facts.stranded.get(run.key):
        yield from describe_stranded(pod, member.message if member and is_busy else None)


def describe_stranded(pod: Pod, said: str | None) -> Iterator[str]:
    """`said` is the status's message, if that has been shown."""
    if f"Node {pod.node} " not in (said or ""):
        yield f"The node {pod.node} has gone quiet, so pod {pod.name} may still be running, and keeps its place."


def _are_places_told(standing: Standing) -> bool:
    return standing.has_weights and standing.view.policy.limit > 1


def _about(holder: MemberRef) -> str:
    return f"for the {holder.about}" if holder.kind is Kind.JOB else holder.about or "a lock"
