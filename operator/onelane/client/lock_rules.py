"""What a lock's client does next, judged from one version of its run."""

from enum import Enum, auto

from onelane.api.objects import Run
from onelane.api.status import Phase, Reason


class Step(Enum):
    WAIT = auto()
    # Write the nonce, on condition that the run is still at this version.
    ACCEPT = auto()
    # The nonce is stored, so the work may start or go on.
    WORK = auto()
    # Start nothing, stop what runs, and then release.
    STOP = auto()


def next_step(run: Run | None, nonce: str) -> Step:
    """`run` is None once it has gone."""
    if run is None or run.status.final or run.client.released or _is_told_to_stop(run):
        return Step.STOP
    if run.client.accepted:
        # A holder that is deleted goes on until the operator stops it, which in a protected group it does not.
        return Step.WORK if run.client.accepted == nonce else Step.STOP
    if run.deleting:
        return Step.STOP
    return Step.ACCEPT if run.status.granted_at and run.guarded else Step.WAIT


def may_release(run: Run, nonce: str) -> bool:
    """A release promises that nothing executes, and no client can promise that for another."""
    return run.client.accepted in (None, nonce)


def was_canceled(released: Run | None) -> bool:
    """For the version that shows the release. If that was sent twice, the run may have ended by the first."""
    if released is None:
        return True
    status = released.status
    if status.final:
        return status.phase is not Phase.SUCCEEDED and status.reason != Reason.STEP_FAILED
    return _is_told_to_stop(released)


def _is_told_to_stop(run: Run) -> bool:
    return bool(run.status.stop or run.status.cancel or run.cancel)
