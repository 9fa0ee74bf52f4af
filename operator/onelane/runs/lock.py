"""The kind of member whose work is outside the cluster. Its client lets itself in, and alone knows when it has stopped.

The client accepts a grant by a write that is conditional on the version that showed it. A lock that has not been
accepted is ended by a conditional write to the same object, so exactly one of the two succeeds.
"""

from collections.abc import Collection, Iterator
from datetime import datetime

from onelane.api.fields import brief, format_duration, printable, the_groups
from onelane.api.ledger import Entry, Kind, Work
from onelane.api.objects import Pod, Run
from onelane.api.stand_in import SILENCE_LIMIT, Lock, StandInSpec
from onelane.api.status import CancelMode, LockStatus, Reason, RunStatus, Stop
from onelane.plan.stand_in import lock_concurrency
from onelane.runs import clocks, decision, lifecycle, messages, stand_in
from onelane.runs.effects import Effect
from onelane.runs.lifecycle import State, state_of
from onelane.runs.snapshot import Snapshot

WORKFLOW = "lock"
_GAVE_UP = Stop(reason=Reason.CANCELED_BY_USER, message="Its client gave up waiting.")
_LOST = Stop(reason=Reason.CLIENT_LOST, message="Its client went away before it held the group; nothing was started.")


def decide(snapshot: Snapshot) -> RunStatus:
    run, now = snapshot.run, snapshot.now
    if run.has_ended:
        return run.status
    snapshot = stand_in.checked_by_ledgers(snapshot)
    status = stand_in.working_copy(snapshot)
    if state_of(status) is State.PENDING:
        spec = snapshot.stand_in
        status.workflow = (spec and spec.workflow) or WORKFLOW
        decision.arrive(snapshot, status, lock_concurrency(spec, run.namespace) if spec else (), run.created)
    stand_in.take_news(snapshot, status)
    if run.client.accepted and status.granted_at and not status.started_at:
        lifecycle.start(status, now)
    is_held = bool(run.client.accepted or status.started_at)
    status.lock = LockStatus() if _terms(snapshot).by_hand and is_held else _silence(snapshot, status)

    # A command that catches SIGTERM may exit 0, and its client acts on a cancel before the operator has seen it.
    if status.started_at and not (status.stop or status.cancel):
        _end_if_done(snapshot, status)
    if not status.final:
        stand_in.apply_stop_rules(snapshot, status, may_have_begun=is_held)
        _end_if_stopped(snapshot, status, is_held=is_held)
    if not status.final:
        status.message = brief(_describe(snapshot, status, is_held=is_held))
    decision.set_run_conditions(snapshot, status)
    return status


def requeue_at(snapshot: Snapshot, status: RunStatus) -> datetime | None:
    if status.started_at and _terms(snapshot).by_hand:
        return _expiry(snapshot, status)
    return None if is_silent(status) else (snapshot.heard_at or snapshot.now) + SILENCE_LIMIT


def work(stand_in: StandInSpec | None, status: RunStatus) -> Work | None:
    terms = (stand_in and stand_in.lock) or Lock()
    return Work(Kind.LOCK, introduce(terms), firm=terms.by_hand)


def let_in(status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
    yield from ()


def stop(status: RunStatus, pods: Collection[Pod]) -> Iterator[Effect]:
    yield from ()


def has_ended(run: Run, job: str | None) -> bool:
    """A final status is not enough: an earlier release writes one for any lock, while its command goes on."""
    is_abandoned = CancelMode.ABANDON in (run.cancel, run.status.cancel)
    may_execute = run.client.accepted and not (run.client.released or is_by_hand(run))
    return run.has_ended and (is_abandoned or not may_execute)


def jobs_to_outwait(run: Run, job: str | None) -> list[str]:
    return []


def selector(entry: Entry) -> str | None:
    return None


def to_withdraw(entry: Entry, pods: Collection[Pod]) -> list[Pod]:
    return []


def has_stopped(entry: Entry, pods: Collection[Pod], *, run_is_gone: bool) -> bool:
    """The finalizer keeps a run that can have been accepted, so one that is gone has ended or never held."""
    return True


def is_by_hand(run: Run) -> bool:
    return run.kind is Kind.LOCK and bool(run.spec["lock"].get("byHand"))


def is_silent(status: RunStatus) -> bool:
    return status.lock is not None and status.lock.silent_since is not None


def introduce(terms: Lock) -> str:
    who = (terms.user or "someone") + (f" on {terms.host}" if terms.host else "")
    return printable(f"locked by {who[:150]}" + (f": {terms.reason}" if terms.reason else ""))[:300]


def _terms(snapshot: Snapshot) -> Lock:
    return (snapshot.stand_in and snapshot.stand_in.lock) or Lock()


def _expiry(snapshot: Snapshot, status: RunStatus) -> datetime | None:
    hold_for = _terms(snapshot).hold_for
    return status.started_at + hold_for if status.started_at and hold_for else None


def _silence(snapshot: Snapshot, status: RunStatus) -> LockStatus:
    """The status keeps a silence, so that another operator need not wait it out again."""
    heartbeat, heard_at = snapshot.run.client.heartbeat, snapshot.heard_at or snapshot.now
    if status.lock and is_silent(status) and status.lock.last_heartbeat == heartbeat:
        return status.lock
    if clocks.has_passed(heard_at + SILENCE_LIMIT, snapshot):
        return LockStatus(silent_since=heard_at, last_heartbeat=heartbeat)
    return LockStatus()


def _end_if_done(snapshot: Snapshot, status: RunStatus) -> None:
    exit_code, terms, now = snapshot.run.client.exit_code, _terms(snapshot), snapshot.now
    if exit_code:
        failure = Stop(reason=Reason.STEP_FAILED, message=f"The work under the lock ended with code {exit_code}.")
        lifecycle.fail(status, failure, now)
    elif exit_code == 0:
        lifecycle.succeed(status, "Unlocked." if terms.by_hand else "The work under the lock succeeded.", now)
    elif terms.hold_for and clocks.has_passed(_expiry(snapshot, status), snapshot):
        lifecycle.succeed(status, f"Held for {format_duration(terms.hold_for)}, as was asked.", now)


def _end_if_stopped(snapshot: Snapshot, status: RunStatus, *, is_held: bool) -> None:
    released, now = snapshot.run.client.released, snapshot.now
    if not status.stop and (released or (is_silent(status) and not is_held)):
        lifecycle.stop(status, _GAVE_UP if released else _LOST, now)
    if status.stop is None:
        return
    if released or not is_held or _terms(snapshot).by_hand:
        lifecycle.fail(status, status.stop, now)
    elif status.cancel is CancelMode.ABANDON and is_silent(status):
        # A client that is still heard is stopping its command, and will say when that has ended.
        lifecycle.reword_stop(status, brief(f"{status.stop.message} It was abandoned, and its work may be running."))
        lifecycle.fail(status, status.stop, now)


def _describe(snapshot: Snapshot, status: RunStatus, *, is_held: bool) -> str:
    run, terms = snapshot.run, _terms(snapshot)
    if is_silent(status):
        return (
            f"Its client has gone silent, so the group stays held; once you know that its work has stopped, run: "
            f"kubectl onelane cancel -n {run.namespace} {run.name} --abandon"
        )
    if status.cancel is CancelMode.ABANDON:
        return f"Waiting for its work to stop; it is abandoned if its client is silent for {SILENCE_LIMIT.seconds}s."
    if status.stop:
        return f"Waiting for its client to stop its work ({status.stop.reason})."
    if is_held:
        way_out = f"; kubectl onelane unlock -n {run.namespace} {run.name} ends that" if terms.by_hand else ""
        held = the_groups([each.group for each in status.asks]) + (" are" if status.groups else " is")
        return f"{held[0].upper()}{held[1:]} {introduce(terms).rstrip('.')}{way_out}."
    if status.granted_at:
        return "Waiting for its client to accept the group."
    return messages.describe_wait(snapshot, status)
