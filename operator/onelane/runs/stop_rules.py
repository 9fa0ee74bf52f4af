"""Whether a run or a job must stop, and why. The first rule that gives a cause decides, and none changes anything."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from onelane.api import names
from onelane.api.fields import brief, format_duration, the_groups
from onelane.api.objects import GroupName
from onelane.api.on_call import Note
from onelane.api.status import CancelMode, Progress, Reason, RunStatus, Stop
from onelane.groups.deadlock import Deadlock
from onelane.groups.membership import Membership
from onelane.runs import clocks
from onelane.runs.attempt import Attempt, Protection, unfinished_attempts
from onelane.runs.integrity import has_given_up
from onelane.runs.lifecycle import State, state_of
from onelane.runs.snapshot import Snapshot
from onelane.workload import result
from onelane.workload.blockers import Severity, StartBlocker

_Blockers = Iterable[StartBlocker | None]
_NOT_STARTED = (Reason.QUEUE_TIMEOUT, Reason.START_FAILED)


class Siblings(NamedTuple):
    """What the rest of the run means for one job."""

    # Whether its `if` holds in spite of the run's stop or a failed job, as a clean-up job's does.
    still_wanted: bool = False
    # Set only under cancelOnFailure and under failFast.
    failed_job: str | None = None
    failed_leg: str | None = None


class Rule(NamedTuple):
    check: Callable[..., Stop | None]
    held_off: Protection


def for_run(snapshot: Snapshot, status: RunStatus) -> Stop | None:
    if snapshot.fault:
        return Stop.invalid(snapshot.fault)
    attempts = unfinished_attempts(snapshot, status)
    protection = protection_by(snapshot.memberships(status)) if status.has_made_pods else Protection.NONE
    for attempt in attempts:
        protection |= attempt.protection & Protection.UNDER_WAY
    return None if _is_too_late(status, *attempts) else _first(RUN_RULES, protection, snapshot, status)


def protection_by(memberships: Sequence[Membership]) -> Protection:
    """For a run whose work may have begun."""
    protecting = [each for each in memberships if each.protected]
    protection = Protection.WITH_POD if protecting else Protection.NONE
    # Anyone can write a grantedAt, so this holds off only the cancel of a holder, and never a refusal.
    turned_away = [each.verdict for each in memberships if each.verdict and each.refusal]
    is_only_canceled = turned_away and all(verdict.occupies for verdict in turned_away)
    if is_only_canceled and any(not each.refusal for each in protecting):
        protection |= Protection.BY_ANOTHER_GROUP
    return protection


def for_stand_in(snapshot: Snapshot, status: RunStatus, protection: Protection) -> Stop | None:
    return Stop.invalid(snapshot.fault) if snapshot.fault else _first(RUN_RULES, protection, snapshot, status)


def for_job(attempt: Attempt, siblings: Siblings) -> Stop | None:
    return None if _is_too_late(attempt.status, attempt) else _first(JOB_RULES, attempt.protection, attempt, siblings)


def stopped_for_not_starting(snapshot: Snapshot, decided: RunStatus) -> list[Attempt]:
    """The attempts with a pod that a decision has just stopped on the word that no step has begun."""
    attempts = (Attempt(snapshot, decided, key, job) for key, job in decided.jobs.items() if job.pod_uid and job.stop)
    new = (each for each in attempts if not snapshot.run.status.jobs.get(each.key, each.job).stop)
    return [each for each in new if each.job.stop and each.job.stop.reason in _NOT_STARTED]


def _is_too_late(status: RunStatus, *attempts: Attempt) -> bool:
    """Once the steps have ended nothing is left to stop, and finished work keeps its result."""
    return status.cancel is not CancelMode.ABANDON and all(attempt.awaits_result for attempt in attempts)


def _first(rules: tuple[Rule, ...], protection: Protection, *facts: object) -> Stop | None:
    causes = (rule.check(*facts) for rule in rules if not rule.held_off & protection)
    return next(filter(None, causes), None)


def cancel_annotation(snapshot: Snapshot, status: RunStatus) -> Stop | None:
    if snapshot.abandoned:
        return _canceled(snapshot.abandon_note, f"{names.ABANDON_ANNOTATION} on a ConcurrencyGroup that it held")
    annotation = f"{names.CANCEL_ANNOTATION}={status.cancel}"
    return _canceled(snapshot.run.cancel_notes.get(None), annotation) if status.cancel else None


def run_deleted(snapshot: Snapshot, _: RunStatus) -> Stop | None:
    message = "Canceled because the run was deleted."
    return Stop(reason=Reason.CANCELED_BY_USER, message=message) if snapshot.run.deleting else None


def run_refused_by_group(snapshot: Snapshot, status: RunStatus) -> Stop | None:
    return _refusal(snapshot, snapshot.memberships(status))


def run_in_deadlock(snapshot: Snapshot, _: RunStatus) -> Stop | None:
    return _deadlock(snapshot.deadlock, None)


def run_queued_too_long(snapshot: Snapshot, status: RunStatus) -> Stop | None:
    if not clocks.has_passed(status.queue_deadline, snapshot):
        return None
    blockers = (attempt.blocker for attempt in unfinished_attempts(snapshot, status))
    return _queue_timeout(snapshot, status, snapshot.memberships(status), snapshot.groups_of(status), blockers)


def pod_disrupted(attempt: Attempt, _: Siblings) -> Stop | None:
    return attempt.interference


def pod_given_up(attempt: Attempt, _: Siblings) -> Stop | None:
    return result.dead_end(attempt.pod) if attempt.pod else None


def job_canceled(attempt: Attempt, _: Siblings) -> Stop | None:
    run = attempt.snapshot.run
    note = run.cancel_notes.get(attempt.key) or run.cancel_notes.get(names.job_id_of(attempt.key))
    return _canceled(note, names.CANCEL_JOB_ANNOTATION) if run.cancels_job(attempt.key) else None


def no_further_attempt(attempt: Attempt, _: Siblings) -> Stop | None:
    """Protection lets an attempt finish in a run that is deleted or invalid, but lets no new one start."""
    if not attempt.job.is_retried or attempt.job.pod_uid:
        return None
    return attempt.status.stop if has_given_up(attempt.status) else run_deleted(attempt.snapshot, attempt.status)


def run_gave_up(attempt: Attempt, _: Siblings) -> Stop | None:
    """Not even always() may go on waiting in a deadlock, or the cycle would stay."""
    stop = attempt.status.stop
    in_cycle = stop and stop.reason == Reason.DEADLOCK and any(each.is_in_queue for each in attempt.own_memberships)
    return stop if stop and (in_cycle or stop.reason == Reason.QUEUE_TIMEOUT) else None


def refused_by_group(attempt: Attempt, _: Siblings) -> Stop | None:
    return _refusal(attempt.snapshot, attempt.own_memberships)


def group_went_with_namespace(attempt: Attempt, _: Siblings) -> Stop | None:
    """A protected run outlives its deletion, and would keep its own group while this job waits in vain."""
    if not attempt.snapshot.run.deleting or state_of(attempt.job) is not State.WAITING:
        return None
    refusals = filter(None, (attempt.snapshot.lease_refusal(each.group) for each in attempt.own_memberships))
    return next((_start_failed(each) for each in refusals if each.severity is Severity.FATAL), None)


def job_in_deadlock(attempt: Attempt, _: Siblings) -> Stop | None:
    return _deadlock(attempt.snapshot.deadlock, attempt.key) if state_of(attempt.job) is State.WAITING else None


def run_stopped(attempt: Attempt, siblings: Siblings) -> Stop | None:
    """A clean-up job or a protected one outlives its run's stop, and must name what ends it after all."""
    snapshot, status, stored = attempt.snapshot, attempt.status, attempt.snapshot.run.status
    if siblings.still_wanted or status.stop is None:
        return None
    if not (stored.stop and attempt.job.has_made_pods):
        return status.stop
    if status.cancel is not stored.cancel:
        return cancel_annotation(snapshot, status)
    if clocks.has_passed(status.cleanup_deadline, snapshot):
        late = f"Its {format_duration(clocks.CLEANUP_TIME)} for clean-up were over. Before that: {status.stop.message}"
        return status.stop.model_copy(update={"message": brief(late)})
    return run_deleted(snapshot, status) or status.stop


def cancel_on_failure(_: Attempt, siblings: Siblings) -> Stop | None:
    return None if siblings.still_wanted else _sibling_failed(siblings.failed_job, "cancelOnFailure")


def fail_fast(_: Attempt, siblings: Siblings) -> Stop | None:
    return _sibling_failed(siblings.failed_leg, "failFast")


def timed_out(attempt: Attempt, _: Siblings) -> Stop | None:
    if not (attempt.timeout and clocks.has_passed(clocks.timeout_at(attempt), attempt.snapshot)):
        return None
    message = f"It ran for longer than its timeout of {format_duration(attempt.timeout)}; raise that if it needs more."
    return Stop(reason=Reason.JOB_TIMEOUT, message=message)


def cannot_start(attempt: Attempt, _: Siblings) -> Stop | None:
    blocker = attempt.blocker
    if blocker is None or blocker.severity is Severity.DELAY:
        return None
    if blocker.severity is Severity.LOST:
        return result.lost(blocker.message)
    if blocker.severity is Severity.FATAL or clocks.has_passed(clocks.start_limit_at(attempt), attempt.snapshot):
        return _start_failed(blocker)
    return None


def queued_too_long(attempt: Attempt, _: Siblings) -> Stop | None:
    if not clocks.has_passed(attempt.job.queue_deadline, attempt.snapshot):
        return None
    groups = attempt.snapshot.groups_of(attempt.job, attempt.status)
    return _queue_timeout(attempt.snapshot, attempt.job, attempt.own_memberships, groups, [attempt.blocker])


RUN_RULES = (
    Rule(cancel_annotation, held_off=Protection.NONE),
    Rule(run_deleted, held_off=Protection.WITH_POD),
    Rule(run_refused_by_group, held_off=Protection.BY_ANOTHER_GROUP),
    Rule(run_in_deadlock, held_off=Protection.NONE),
    Rule(run_queued_too_long, held_off=Protection.UNDER_WAY),
)
JOB_RULES = (
    Rule(pod_disrupted, held_off=Protection.NONE),
    Rule(pod_given_up, held_off=Protection.NONE),
    Rule(job_canceled, held_off=Protection.NONE),
    Rule(no_further_attempt, held_off=Protection.NONE),
    Rule(run_gave_up, held_off=Protection.NONE),
    Rule(refused_by_group, held_off=Protection.WITH_POD),
    Rule(job_in_deadlock, held_off=Protection.NONE),
    Rule(run_stopped, held_off=Protection.WITH_POD),
    Rule(cancel_on_failure, held_off=Protection.WITH_POD),
    Rule(fail_fast, held_off=Protection.WITH_POD),
    Rule(group_went_with_namespace, held_off=Protection.NONE),
    Rule(timed_out, held_off=Protection.NONE),
    Rule(cannot_start, held_off=Protection.NONE),
    Rule(queued_too_long, held_off=Protection.UNDER_WAY),
)


def _canceled(note: Note | None, annotation: str) -> Stop:
    message = note.told("Canceled") if note else f"Canceled with the annotation {annotation}"
    return Stop(reason=Reason.CANCELED_BY_USER, message=f"{message}.")


def _start_failed(blocker: StartBlocker) -> Stop:
    return Stop(reason=Reason.START_FAILED, message=brief(f"It could not start: {blocker.message}"))


def _refusal(snapshot: Snapshot, memberships: Sequence[Membership]) -> Stop | None:
    for index, each in enumerate(memberships):
        if cause := each.refusal if each.verdict else snapshot.turned_away.get(each.group):
            return cause.model_copy(update={"group_index": index})
    return None


def _deadlock(deadlock: Deadlock | None, key: str | None) -> Stop | None:
    if deadlock is None or deadlock.victim.job != key:
        return None
    why = "it was the youngest; take groups in one order"
    if deadlock.has_list:
        why = "it had not started; list the groups of a run and of its jobs together, on the run"
    message = f"It and {', '.join(deadlock.others)} waited for each other's groups, and {why}."
    return Stop(reason=Reason.DEADLOCK, message=brief(message), through_list=deadlock.has_list)


def _sibling_failed(key: str | None, setting: str) -> Stop | None:
    message = f"Canceled because the job {key} failed and {setting} is on."
    return Stop(reason=Reason.SIBLING_FAILED, message=message) if key else None


def _queue_timeout(
    snapshot: Snapshot, member: Progress, own: list[Membership], limited_by: list[GroupName], blockers: _Blockers
) -> Stop:
    lacking = [each for each in own if not each.footing.is_held] or own
    waited_for = "its first step to start"
    if state_of(member) is State.WAITING:
        waited_for = the_groups([each.name.title for each in lacking])
    if isinstance(member, RunStatus) and member.stands_in and member.granted_at:
        waited_for = "its client to accept the group" if member.lock else "a pod of its Job to start"
    limit = format_duration(clocks.queue_limit(snapshot, limited_by))
    said = filter(None, [*(snapshot.lease_refusal(each.group) for each in own), *blockers])
    cause = next((f" (the cluster said: {each.message})" for each in said if each.message), "")
    message = f"Waited {limit} for {waited_for}; run it again, or raise maxQueuedDuration{cause}."
    return Stop(reason=Reason.QUEUE_TIMEOUT, message=brief(message))
