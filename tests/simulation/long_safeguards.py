"""How to take away each safeguard of long jobs. One that another backs up goes with that other."""

from onelane.api import names
from onelane.api.objects import Run
from onelane.api.spec import RetryReason
from onelane.controller import examination, tracker
from onelane.controller.reconcilers.launcher import Launcher
from onelane.groups.membership import Membership
from onelane.groups.queue import Queue
from onelane.runs import clocks, decision, effects, integrity, own_pod, retries, scheduler, stop_rules
from onelane.runs.attempt import Attempt, Protection
from onelane.runs.lifecycle import State, Wake, state_of

_reconsider, _has_ended, _requests_of = scheduler.reconsider, own_pod.has_ended, tracker.requests_of
_build_pod, _is_due, _launch, _tick_queue = effects.build_pod, retries.is_due, decision._launch, clocks.tick_queue
_retry, _protection, _first_failed = Attempt.retry.fget, Attempt.protection.fget, scheduler._first_failed

# Retries


def _retry_once_told_to_stop(attempt, siblings):
    _reconsider(attempt, siblings)
    if state_of(attempt.job) is State.STOPPING and retries.is_due(attempt, attempt.job.stop):
        retries.begin_next(attempt, attempt.job.stop)


async def _nothing_to_outwait(*_):
    return None


def _is_delayed(status, key):
    return key in status.jobs and state_of(status.jobs[key]) is State.DELAYED


def _ended_or_delayed(run, key):
    return _has_ended(run, key) or _is_delayed(run.status, key)


def _no_request_in_the_delay(run, origin, status, work=None):
    return tuple(each for each in _requests_of(run, origin, status, work) if not _is_delayed(status, each.job))


def _retry_with(**changes):
    def retry(attempt):
        own = _retry(attempt)
        return own and own.model_copy(update={name: change(own) for name, change in changes.items()})

    return Attempt, "retry", property(retry)


def _protection_of_a_pod(attempt):
    return _protection(attempt) if attempt.job.pod_uid else Protection.NONE


def _launch_unless_paused(attempt):
    if not (attempt.job.is_retried and any(each.policy.paused for each in attempt.memberships)):
        _launch(attempt)


def _one_queue_clock(snapshot, member, group, **causes):
    _tick_queue(snapshot, member, group, **causes)
    if member.queue_deadline and getattr(member, "retry_at", None):
        member.queue_deadline -= member.retry_at - member.queued_at


def _one_timeout(attempt):
    job = attempt.job
    return job.first_started_at + attempt.timeout if job.started_at and attempt.timeout else None


def _first_failed_attempt(jobs):
    return _first_failed(jobs) or next((key for key, job in jobs.items() if job.is_retried), None)


def _without_rule(check):
    return stop_rules, "JOB_RULES", tuple(rule for rule in stop_rules.JOB_RULES if rule.check is not check)


# Single jobs


def _cancels_the_whole_matrix(run, key):
    return names.job_id_of(key) in map(names.job_id_of, run.canceled_jobs)


_NO_OUTWAITING = (Launcher, "_outwait", _nothing_to_outwait)
_NO_STATUS_CHECK = (examination, "find_damage", lambda run, plan: None)

REMOVALS = {
    "waiting-between-attempts": [(scheduler, "reconsider", _retry_once_told_to_stop), _NO_OUTWAITING],
    "outwaiting-the-last-job": [_NO_OUTWAITING],
    "keeping-the-place": [
        (own_pod, "has_ended", _ended_or_delayed),
        (tracker, "requests_of", _no_request_in_the_delay),
    ],
    "numbering-attempts": [
        (effects, "build_pod", lambda spec, job_id, scope, attempt: _build_pod(spec, job_id, scope))
    ],
    "the-retry-limit": [_retry_with(limit=lambda retry: retry.limit + 1), _NO_STATUS_CHECK],
    "checking-the-count": [(integrity, "_counts_its_attempts", lambda job, first_name: True)],
    "noticing-a-cut-count": [(integrity, "state_of", lambda member: None)],
    "minding-the-reason": [_retry_with(reasons=lambda _: list(RetryReason))],
    "retrying-without-a-pod": [(retries, "is_due", lambda attempt, why: attempt.job.pod_uid and _is_due(attempt, why))],
    "no-attempt-when-deleted": [_without_rule(stop_rules.no_further_attempt)],
    "protecting-the-delay": [(Attempt, "protection", property(_protection_of_a_pod))],
    "doubling-the-delay": [(retries, "delay_after", lambda retry, attempt: retry.delay)],
    "retrying-in-a-pause": [(decision, "_launch", _launch_unless_paused)],
    "waking-after-the-delay": [(clocks, "_TIMERS", clocks._TIMERS | {Wake.RETRY_DELAY: lambda attempt: None})],
    "a-queue-limit-per-attempt": [(clocks, "tick_queue", _one_queue_clock)],
    "a-timeout-per-attempt": [(clocks, "timeout_at", _one_timeout)],
    "awaiting-the-last-attempt": [(scheduler, "_first_failed", _first_failed_attempt)],
    "canceling-one-job": [_without_rule(stop_rules.job_canceled)],
    "sparing-the-other-legs": [(Run, "cancels_job", _cancels_the_whole_matrix)],
    "holding-legs-back": [(Queue, "_holds_back", lambda queue, request: False)],
    "stopping-a-legs-clock": [(Membership, "waits_for_sibling", False)],
}
