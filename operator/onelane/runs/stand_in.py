"""The steps that the decisions about a lock and about an ordinary Job share. They change a working copy."""

from dataclasses import replace

from onelane.api.status import RunStatus, Stop
from onelane.runs import clocks, decision, lifecycle, stop_rules
from onelane.runs.attempt import Protection
from onelane.runs.integrity import find_lost_list
from onelane.runs.salvage import groups_to_leave
from onelane.runs.snapshot import Snapshot


def checked_by_ledgers(snapshot: Snapshot) -> Snapshot:
    ledgers = (snapshot.ledger(group.key) for group in snapshot.listed_in().get(None, ()))
    damage = find_lost_list(snapshot.run, (each.by_member[snapshot.run.uid, None] for each in ledgers))
    return replace(snapshot, damage=damage) if damage and not snapshot.damage else snapshot


def working_copy(snapshot: Snapshot) -> RunStatus:
    """A status that cannot be trusted starts again as one that stops, and so waits for its work like any other."""
    old = snapshot.run.status
    if snapshot.damage is None:
        return old.model_copy()
    status = RunStatus(**{name: getattr(old, name) for name in ("workflow", "arrival", "for_job", "cancel")})
    lifecycle.join(status, groups_to_leave(snapshot, None, old), snapshot.now)
    lifecycle.stop(status, Stop.invalid(snapshot.damage), snapshot.now)
    return status


def take_news(snapshot: Snapshot, status: RunStatus) -> None:
    """A grant shows only on a run that cannot vanish, since its work may begin at any moment after that."""
    decision.take_cancel(snapshot, status)
    decision.take_grant(snapshot, status, may_start=snapshot.run.guarded)


def apply_stop_rules(snapshot: Snapshot, status: RunStatus, *, may_have_begun: bool) -> None:
    if status.stop:
        return
    protection = stop_rules.protection_by(snapshot.memberships(status) if may_have_begun and not status.cancel else ())
    if protection:
        protection |= Protection.UNDER_WAY
        status.queue_deadline = None
    elif status.group and not status.started_at:
        paused = clocks.loses_time_to_pause(snapshot, status)
        clocks.tick_queue(snapshot, status, snapshot.groups_of(status), paused=paused)
    if cause := stop_rules.for_stand_in(snapshot, status, protection):
        lifecycle.stop(status, cause, snapshot.now)
