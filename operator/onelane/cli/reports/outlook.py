"""What follows from a cancel, for each kind of member."""

from collections.abc import Mapping

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.objects import Run
from onelane.api.stand_in import SILENCE_LIMIT
from onelane.api.status import CancelMode, JobStatus, Phase
from onelane.cli.reports import stand_ins, words

_MOST_NAMED = 3
_GIVEN_UP = "a pod that outlasts its grace period is given up"
_FOR_STEPS = {
    CancelMode.GRACEFUL: "its steps get SIGTERM, and then its clean-up jobs run",
    CancelMode.FORCE: "its steps get SIGTERM, and no clean-up job runs",
    CancelMode.ABANDON: f"its steps get SIGTERM, and {_GIVEN_UP}",
}


def after_cancel(run: Run, mode: CancelMode, *, is_protected: bool = False) -> str | None:
    """`is_protected` is for a Job or a lock, whose status does not say whether it holds a protected group."""
    if run.kind is Kind.RUN:
        return _FOR_STEPS[mode] + _interrupted(run.status.jobs) if run.status.has_made_pods else None
    follows = _for_job(run, mode) if run.kind is Kind.JOB else _for_lock(run, mode)
    return follows + (". This interrupts work in a protected group" if is_protected else "")


def after_canceling_job(legs: Mapping[str, JobStatus]) -> str:
    left = [leg for leg in legs.values() if not leg.final]
    if any(leg.pod_uid for leg in left):
        return f"its steps get SIGTERM{_interrupted(legs)}"
    if any(leg.is_retried for leg in left):
        return f"it makes no further attempt{_interrupted(legs)}"
    return "it ends when its turn comes" if all(leg.phase is Phase.PENDING for leg in left) else "it does not start"


def after_abandoning_guest(kind: Kind) -> str:
    """All that can be said without its run."""
    stopped = (
        "its client has ended the work or is silent" if kind is Kind.LOCK else "its pods have had their grace period"
    )
    return f"it is canceled, and its place is freed once {stopped}, or at once if its run is gone or out of reach"


def _interrupted(jobs: Mapping[str, JobStatus]) -> str:
    at_work = (key for key, job in jobs.items() if job.detached and job.has_made_pods and not job.final)
    if not (keys := sorted(at_work, key=names.job_order)):
        return ""
    return f". This interrupts {words.first_few(keys, most=_MOST_NAMED)} in a protected group"


def _for_job(run: Run, mode: CancelMode) -> str:
    job, rest = f"the Job {stand_ins.job_of(run)}", f", and {_GIVEN_UP}" if mode is CancelMode.ABANDON else ""
    if run.status.for_job and run.status.for_job.outcome:
        return f"the pods that {job} has left get SIGTERM{rest}"
    return f"{job} fails and its pods get SIGTERM{rest}" if run.status.granted_at else f"{job} fails without starting"


def _for_lock(run: Run, mode: CancelMode) -> str:
    if not stand_ins.is_held(run):
        return "its client stops waiting"
    if stand_ins.terms_of(run).by_hand:
        return "the group is freed at once"
    if stand_ins.is_silent(run) and mode is CancelMode.ABANDON:
        return "the group is freed at once, although its work may still be running"
    if stand_ins.is_silent(run):
        return "its client is silent, so the group stays held; once you know that its work has stopped, add --abandon"
    rest = f", or its client has been silent for {SILENCE_LIMIT.seconds}s" if mode is CancelMode.ABANDON else ""
    return f"its client is told to stop the work, and the group is freed once that has ended{rest}"
