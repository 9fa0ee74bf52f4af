"""What it would cost to repeat a run: whom the repeat would double, follow or displace."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from onelane.api.fields import InvalidSpec, Json
from onelane.api.group import MemberRef
from onelane.api.ledger import Kind, places
from onelane.api.objects import GroupName, Key, Run, groups_of
from onelane.api.spec import QueueMode
from onelane.api.status import Ask, Phase
from onelane.cli.reports import origin, words
from onelane.cli.reports.directory import GroupView
from onelane.cli.reports.why.facts import Scene, jobs_in
from onelane.client.states import state_of
from onelane.groups.policy import queue_mode
from onelane.plan.plan import Plan
from onelane.plan.preview import ALL_IS_WELL, preview_legs
from onelane.runs.lock import is_by_hand


class Costs(NamedTuple):
    """Each goes after "would"."""

    beside: list[str]
    # These happen as soon as the repeat joins its groups, and cannot be taken back.
    displacing: list[str]

    def told(self, who: str, verb: str = "would") -> str:
        costs = [*self.beside, *self.displacing]
        return f"{who} {verb} " + f". It {verb} also ".join(costs) + "." if costs else ""


def costs(run: Run, others: Sequence[Run], scene: Scene, *, only_failed: bool = False) -> Costs:
    """`run` has the spec of the repeat, and `others` may include the original."""
    asks = {GroupName.of(run.namespace, ask): ask for ask in asks_of(run, only_failed=only_failed)}
    twins = [each for each in others if _is_twin(run, each)]
    alone = {name.key for name in asks if scene.directory.view(name).policy.limit == 1}
    first = _first_arrival(run, others)
    newer = [
        each
        for each in others
        if _order(each) > first and not _has_spec_of(run, each) and _could_undo(run, each, alone)
    ]
    beside = [f"double {_the_latest(twins, 'run', scene)}"] if twins else []
    if newer := [each for each in newer if each.uid != run.uid]:
        beside.append(f"follow {_the_latest(newer, 'newer run', scene)}, and could undo that work")
    # A group may still list one that has just ended.
    spared = {each.name for each in others if is_by_hand(each) or each.status.final}
    lost: dict[str, list[str]] = {}
    for name, ask in asks.items():
        for verb, member in _displaced(scene.directory.view(name), ask):
            if member.namespace == run.namespace and member.run not in spared:
                lost.setdefault(verb, []).append(words.member_title(member.run, member.job))
    return Costs(beside, [f"{verb} {words.first_few(list(dict.fromkeys(titles)))}" for verb, titles in lost.items()])


def asks_of(run: Run, *, only_failed: bool = False) -> list[Ask]:
    """The groups that a repeat would join. A job that never had its turn has named none in the status."""
    # A group that reads github.run_id is another one in a plain rerun.
    plan = origin.plan_of(run if only_failed else replace(run, uid="repeat"))
    if plan is None:
        return run.status.asks
    found = [Ask(each.group, each.claim) for each in plan.concurrency]
    for job_id in (job_id for job_id, job in plan.spec.jobs.items() if job.concurrency):
        legs = jobs_in(run, job_id).values()
        if not (only_failed and legs and all(leg.phase is Phase.SUCCEEDED for leg in legs)):
            found += _foreseen(plan, job_id) or [ask for leg in legs for ask in leg.asks]
    return found


def _foreseen(plan: Plan, job_id: str) -> list[Ask]:
    found, legs = [], preview_legs(plan, job_id) or {}
    with suppress(InvalidSpec):
        for key, values in legs.items():
            scope = plan.leg_scope(key, plan.needs_scope(job_id, None), values, len(legs))
            if plan.condition_holds(job_id, scope, ALL_IS_WELL) is not False:
                groups = plan.job_concurrency(job_id, plan.job_scope(job_id, scope))
                found += [Ask(each.group, each.claim) for each in groups]
    return found


def _order(run: Run) -> tuple[float, float]:
    return (run.status.arrived_at or run.created).timestamp(), run.status.arrival or float("inf")


def _first_arrival(run: Run, others: Sequence[Run]) -> tuple[float, float]:
    """A rerun is as old as the work that it repeats. If the first run of that has gone, any other may be newer."""
    if not run.rerun:
        return _order(run)
    sha = _github(run).get("sha")
    same = (each for each in others if _has_spec_of(run, each) or (sha and _github(each).get("sha") == sha))
    return min((_order(each) for each in same if not each.rerun), default=(0, 0))


def _has_spec_of(run: Run, other: Run) -> bool:
    return run.kind is Kind.RUN and run.spec | {"rerunOf": None} == other.spec | {"rerunOf": None}


def _is_twin(run: Run, other: Run) -> bool:
    """One that does the same work now, or has done it since."""
    has_done_it = other.status.phase is Phase.SUCCEEDED and _order(other) > _order(run)
    return _has_spec_of(run, other) and (has_done_it or not (other.status.final or other.status.stop))


def _could_undo(run: Run, newer: Run, alone: set[Key]) -> bool:
    """`alone` are the repeat's groups with a limit of 1. In a pool, later runs do other work."""
    members = (each for each in newer.status.members.values() if each.started_at or not each.final)
    shares_a_group = any(name.key in alone for each in members for name in groups_of(newer.namespace, each))
    is_same_workflow = run.status.workflow == newer.status.workflow and run.kind is newer.kind is not Kind.LOCK
    ours, theirs = _github(run), _github(newer)
    is_other_commit = bool(ours.get("sha") and theirs.get("sha")) and ours["sha"] != theirs["sha"]
    is_other_commit = is_other_commit and ours.get("repository") == theirs.get("repository")
    if shares_a_group:
        return is_same_workflow or is_other_commit
    is_alive_or_green = newer.status.phase is not Phase.FAILED
    return is_same_workflow and is_other_commit and ours.get("ref") == theirs.get("ref") and is_alive_or_green


def _github(run: Run) -> dict[str, Json]:
    return dict(run.spec.get("github") or {})


def _the_latest(runs: Sequence[Run], noun: str, scene: Scene) -> str:
    last = max(runs, key=_order)
    status, sha = last.status, _github(last).get("sha")
    fate = f"is {state_of(status)}"
    if status.final and status.finished_at:
        verb = "succeeded" if status.phase is Phase.SUCCEEDED else "ended"
        fate = f"{verb} {words.span(status.finished_at, scene.now)} ago"
    which = f"{words.count(len(runs), noun)}, the last of them" if runs[1:] else f"the {noun}"
    return f"{which} {last.name}{f' (commit {str(sha)[:12]})' if sha else ''}, which {fate}"


def _displaced(view: GroupView, ask: Ask) -> Iterator[tuple[str, MemberRef]]:
    """What the group's contest would come to for a newcomer, as far as its ConcurrencyGroup shows."""
    own = places(ask.claim.weight, view.policy.limit)
    has_room = own + sum(map(view.places_of, view.queue)) <= view.free and not view.pausing
    if queue_mode(view.policy, ask.claim.queue) is not QueueMode.SINGLE or has_room:
        return
    lacking = own - view.free if ask.claim.cancel_in_progress and not (view.policy.protected or view.pausing) else 0
    for holder in view.holders:
        if lacking > 0:
            lacking -= view.places_of(holder)
            yield "cancel", holder
    yield from (("supersede", waiter) for waiter in view.queue if not waiter.promoted)
