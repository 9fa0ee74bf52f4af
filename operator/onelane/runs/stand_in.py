"""The steps that the decisions about a lock and about an ordinary Job share. They change a working copy."""

from onelane.api.spec import QueueMode
from onelane.api.status import Claim, RunStatus, Stop
from onelane.plan.plan import EvaluatedConcurrency
from onelane.runs import clocks, decision, lifecycle, stop_rules
from onelane.runs.attempt import Protection
from onelane.runs.snapshot import Snapshot


def working_copy(snapshot: Snapshot) -> RunStatus:
    """A status that cannot be trusted starts again as one that stops, and so waits for its work like any other."""
    old = snapshot.run.status
    if snapshot.damage is None:
        return old.model_copy()
    status = RunStatus(**{name: getattr(old, name) for name in ("workflow", "arrival", "for_job", "cancel")})
    claim = Claim(queue=QueueMode.MAX, cancel_in_progress=False, namespace=old.claim and old.claim.namespace)
    lifecycle.join(status, EvaluatedConcurrency(old.group, claim) if old.group else None, snapshot.now)
    lifecycle.stop(status, Stop.invalid(snapshot.damage), snapshot.now)
    return status


def take_news(snapshot: Snapshot, status: RunStatus) -> None:
    """A grant shows only on a run that cannot vanish, since its work may begin at any moment after that."""
    decision.take_cancel(snapshot, status)
    if snapshot.run.guarded:
        decision.take_grant(snapshot, status)


def apply_stop_rules(snapshot: Snapshot, status: RunStatus, *, may_have_begun: bool) -> None:
    if status.stop:
        return
    membership = snapshot.membership(status)
    is_protected = may_have_begun and membership and membership.protected and not status.cancel
    if is_protected:
        status.queue_deadline = None
    elif membership and not status.started_at:
        clocks.tick_queue(snapshot, status, membership.group, paused=membership.is_held_by_pause)
    protection = Protection.WITH_POD | Protection.UNDER_WAY if is_protected else Protection.NONE
    if cause := stop_rules.for_stand_in(snapshot, status, protection):
        lifecycle.stop(status, cause, snapshot.now)
