"""Finds the first real cause: what must change before anything else can. The first check that gives one decides."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from onelane.api.group import MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import Pod, Run
from onelane.api.status import CancelMode
from onelane.cli.reports import stand_ins
from onelane.cli.reports.directory import GroupView, run_of
from onelane.cli.reports.standing import MAX_HOLDERS, Standing, obstacles_of
from onelane.cli.reports.why import chain, line, work
from onelane.cli.reports.why.chain import End
from onelane.cli.reports.why.facts import Facts, Scene
from onelane.client.states import is_delayed, is_waiting
from onelane.runs.ordinary_job import leaves_orphans


class Code(StrEnum):
    ENDED = "Ended"
    OPERATOR_SILENT = "OperatorSilent"
    # Trouble with the work of the run itself, or of a holder that it waits for.
    ABANDONING = "Abandoning"
    NODE_SILENT = "NodeSilent"
    CLIENT_SILENT = "ClientSilent"
    CANNOT_START = "CannotStart"
    FAILING = "Failing"
    PROTECTED = "Protected"
    CLEANING_UP = "CleaningUp"
    ORPHANS = "Orphans"
    STOPPING = "Stopping"
    # What keeps a waiter out of a group.
    CHAIN_TOO_LONG = "ChainTooLong"
    CYCLE = "Cycle"
    HIDDEN = "Hidden"
    UNREADABLE = "Unreadable"
    PAUSED = "Paused"
    OUTRANKED = "Outranked"
    HELD = "Held"
    HANDING_OVER = "HandingOver"
    # Nothing is wrong.
    FREE = "Free"
    LOCKED = "Locked"
    RUNNING = "Running"
    BETWEEN_ATTEMPTS = "BetweenAttempts"
    NOT_DUE = "NotDue"
    STARTING = "Starting"


@dataclass(frozen=True)
class Cause:
    code: Code
    # Whose work it is about. None for a group's own cause, and for a holder that cannot be read.
    run: Run | None = None
    job: str | None = None
    pod: Pod | None = None
    view: GroupView | None = None
    holder: MemberRef | None = None
    # The waiter that it holds up: the run itself, or the last of its chain.
    waiter: Standing | None = None


def first_cause(facts: Facts) -> Cause:
    run = facts.run
    if facts.subject.final or run.status.final:
        return Cause(Code.ENDED, run, facts.focus)
    if run.status.phase is None or facts.unanswered:
        return Cause(Code.OPERATOR_SILENT, run)
    trouble = trouble_of(run, facts.focus, facts)
    waiting = next((each for each in facts.standings if is_waiting(each.member)), None)
    # A clean-up job that waits for its group is held up by that.
    if trouble and not (waiting and trouble.code is Code.CLEANING_UP):
        return trouble
    if waiting:
        return _of_wait(next(iter(obstacles_of(waiting.peers)), waiting), facts)
    return Cause(_state_of_work(facts), run, facts.focus)


def cause_in_group(view: GroupView, scene: Scene) -> Cause:
    if scene.unanswered:
        return Cause(Code.OPERATOR_SILENT, view=view)
    closed = _closed(view, is_paused=bool(view.pausing))
    return (
        closed
        or _of_holders(view.holders, view, scene)
        or Cause(Code.HANDING_OVER if view.queue else Code.FREE, view=view)
    )


def trouble_of(run: Run, job: str | None, scene: Scene) -> Cause | None:
    return next(filter(None, (check(run, job, scene) for check in _TROUBLES)), None)


def _abandoning(run: Run, job: str | None, _: Scene) -> Cause | None:
    return Cause(Code.ABANDONING, run, job) if run.status.cancel is CancelMode.ABANDON else None


def _node_silent(run: Run, job: str | None, scene: Scene) -> Cause | None:
    pod = scene.stranded_pod(run, job)
    return Cause(Code.NODE_SILENT, run, job, pod) if pod else None


def _client_silent(run: Run, job: str | None, _: Scene) -> Cause | None:
    return Cause(Code.CLIENT_SILENT, run, job) if stand_ins.is_silent(run) else None


def _stuck(run: Run, job: str | None, scene: Scene) -> Cause | None:
    stuck = next((each for each in work.activities(run, scene, job) if each.cannot_start or each.is_failing), None)
    return Cause(Code.FAILING if stuck.is_failing else Code.CANNOT_START, run, stuck.job, stuck.pod) if stuck else None


def _protected(run: Run, job: str | None, scene: Scene) -> Cause | None:
    return Cause(Code.PROTECTED, run, job) if outlives_its_run(run, job, scene) else None


def _stopping(run: Run, job: str | None, scene: Scene) -> Cause | None:
    status = run.status
    if leaves_orphans(status):
        return Cause(Code.ORPHANS, run, job)
    if status.members.get(job, status).final or (job in status.jobs and status.jobs[job].stop):
        return Cause(Code.STOPPING, run, job)
    if status.stop is None:
        at_work = work.activities(run, scene, job)
        return Cause(Code.STOPPING, run, job) if at_work and all(each.is_stopping for each in at_work) else None
    may_clean_up = status.cancel in (None, CancelMode.GRACEFUL) and not run.deleting
    return Cause(Code.CLEANING_UP if may_clean_up and work.cleanup_jobs(run) else Code.STOPPING, run, job)


_TROUBLES: tuple[Callable[[Run, str | None, Scene], Cause | None], ...] = (
    _abandoning,
    _node_silent,
    _client_silent,
    _stuck,
    _protected,
    _stopping,
)


def outlives_its_run(run: Run, job: str | None, scene: Scene) -> bool:
    """Whether work goes on, because it is protected, in a run that was canceled or deleted."""
    status = run.status
    if run.kind is Kind.RUN:
        return bool(status.stop or run.deleting) and bool(work.protected_jobs(run, job))
    # Only protection makes the operator see a deletion and record no stop.
    has_seen_deletion = run.deleting and status.observed_generation >= run.generation
    return has_seen_deletion and bool(status.granted_at) and not (status.stop or status.final)


def _of_wait(standing: Standing, facts: Facts) -> Cause:
    followed = chain.follow(standing, facts)
    if followed and followed.is_only_way(facts):
        standing, end = followed.last, followed.end(facts)
        if end in (End.TOO_LONG, End.CYCLE):
            return Cause(Code.CYCLE if end is End.CYCLE else Code.CHAIN_TOO_LONG, standing.run, waiter=standing)
    view, others = standing.view, [each for each in standing.holders if run_of(each) != standing.run.key]
    cause = _closed(view, is_paused=standing.is_paused) or _of_holders(others, view, facts)
    if cause is None:
        # Its own legs hold the group, or nobody does.
        cause = Cause(Code.RUNNING, standing.run) if standing.holders else Cause(Code.HANDING_OVER, view=view)
    elif (
        cause.code is Code.HELD
        and not (standing.is_plain or standing.is_held_back)
        and line.contenders(standing, facts)
    ):
        cause = Cause(Code.OUTRANKED, view=view)
    return replace(cause, waiter=standing)


def _closed(view: GroupView, *, is_paused: bool) -> Cause | None:
    if not view.is_visible:
        return Cause(Code.HIDDEN, view=view)
    if (view.declaration and view.declaration.unreadable) or view.has_unreadable_lease:
        return Cause(Code.UNREADABLE, view=view)
    return Cause(Code.PAUSED, view=view) if is_paused else None


def _of_holders(holders: Iterable[MemberRef], view: GroupView, scene: Scene) -> Cause | None:
    """A holder that needs a person comes before one that is at work."""
    causes = []
    for holder in list(holders)[:MAX_HOLDERS]:
        run = scene.look_up(holder)
        cause = (run and trouble_of(run, holder.job, scene)) or Cause(Code.HELD, run, holder.job)
        causes.append(replace(cause, view=view, holder=holder))
    return min(causes, key=lambda each: list(Code).index(each.code), default=None)


def _state_of_work(facts: Facts) -> Code:
    status, jobs = facts.run.status, facts.jobs.values()
    if facts.run.kind is Kind.LOCK:
        return Code.LOCKED
    if any(job.started_at and not job.final for job in jobs) or (status.for_job and status.started_at):
        return Code.RUNNING
    if any(map(is_delayed, jobs)):
        return Code.BETWEEN_ATTEMPTS
    return Code.NOT_DUE if facts.focus and not any(job.queued_at and not job.final for job in jobs) else Code.STARTING
