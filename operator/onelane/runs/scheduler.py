"""Walks the job graph: which jobs join, which are skipped, and which are stopped."""

from onelane.api import names
from onelane.api.fields import InvalidSpec, stored_size
from onelane.api.spec import MAX_GROUP_BYTES
from onelane.api.status import CancelMode, JobStatus, Phase, Reason, Stop
from onelane.expressions import Outcome
from onelane.plan import status_size
from onelane.plan.concurrency import Groups
from onelane.plan.plan import LegSettings
from onelane.plan.pod_template import build_pod
from onelane.plan.readings import with_values
from onelane.plan.validate import check_legs
from onelane.runs import clocks, grants, lifecycle, retries, stop_rules
from onelane.runs.attempt import Attempt
from onelane.runs.graph import Graph
from onelane.runs.outcome import abandon_if_overdue, conclude, reuse
from onelane.runs.snapshot import Snapshot


def reconsider(attempt: Attempt, siblings: stop_rules.Siblings) -> None:
    """Takes a job's grant, brings its clocks up to date, and stops it if a rule says so."""
    job, now = attempt.job, attempt.snapshot.now
    if job.stop is None:
        grants.take_turn(attempt.snapshot, attempt.status, attempt.key)
        clocks.tick_job(attempt)
        cause = stop_rules.for_job(attempt, siblings)
        if cause and job.pod_uid is None and retries.is_due(attempt, cause):
            retries.begin_next(attempt, cause)
        elif cause:
            lifecycle.stop(job, cause, now)
    if attempt.status.cancel is CancelMode.ABANDON:
        abandon_if_overdue(attempt)


class Scheduler:
    def __init__(self, snapshot: Snapshot, graph: Graph) -> None:
        self.snapshot, self.graph, self.plan, self.status = snapshot, graph, graph.plan, graph.status
        self.failed_key: str | None = None

    def advance(self) -> None:
        """Repeats until nothing ends any more, since one job's end can stop jobs that were already passed."""
        ended = -1
        while ended != (ended := sum(job.final for job in self.status.jobs.values())):
            if self.plan.spec.cancel_on_failure:
                self.failed_key = _first_failed(self.status.jobs)
            for job_id in self.plan.order:
                if self.graph.result(job_id) is None and self.graph.is_due(job_id):
                    self._advance_job(job_id)

    def _advance_job(self, job_id: str) -> None:
        outcome = self.graph.outcome(job_id, run_is_failing=self.failed_key is not None)
        is_unexpanded = self.plan.spec.jobs[job_id].strategy and job_id in self.status.jobs
        if is_unexpanded and not self.snapshot.run.cancels_job(job_id):
            self._expand(job_id, outcome)
        legs = self.graph.legs[job_id]
        for key, leg in legs.items():
            if leg.phase is Phase.PENDING and self.plan.spec.rerun_of and not self.snapshot.run.cancels_job(key):
                reuse(self._attempt(key), self.graph)
        begun = any(leg.queued_at for leg in legs.values())
        settings = self._settings(job_id)
        failed_leg = _first_failed(legs) if settings.fail_fast else None
        places = (settings.max_parallel or len(legs)) - sum(_is_active(leg) for leg in legs.values())
        for key, leg in legs.items():
            # A leg that maxParallel holds back is canceled, not skipped: its matrix must not read as a success.
            if not leg.final and (leg.queued_at or begun or failed_leg or self.snapshot.run.cancels_job(key)):
                self._reconsider(key, outcome, failed_leg)
            if leg.phase is Phase.PENDING and places > 0:
                self._begin(key, outcome)
                if _is_active(leg):
                    self._reconsider(key, outcome, None)
                places -= _is_active(leg)

    def _settings(self, job_id: str) -> LegSettings:
        if self.plan.spec.jobs[job_id].strategy is None:
            return LegSettings()
        try:
            return self.plan.leg_settings(job_id, self.graph.needs_scope(job_id))
        except InvalidSpec:
            # Each leg meets the same error when it begins.
            return LegSettings()

    def _expand(self, job_id: str, outcome: Outcome) -> None:
        """Replaces a job by its legs, unless it is skipped: then its matrix may not even evaluate."""
        try:
            scope = self.graph.needs_scope(job_id)
            if not (self.graph.may_reuse(job_id) or (self.graph.wants(job_id, outcome) and self._may_begin())):
                self._skip(job_id, outcome)
                return
            legs = [lifecycle.pending_job(leg) for leg in self.plan.legs(job_id, scope) or []]
            check_legs(self.plan, [*(job for key, job in self.status.jobs.items() if key != job_id), *legs])
        except InvalidSpec as error:
            lifecycle.fail(self.status.jobs[job_id], Stop.invalid(error), self.snapshot.now)
            return
        self.graph.replace_legs(job_id, {names.leg_key(job_id, index): leg for index, leg in enumerate(legs)})

    def _begin(self, key: str, outcome: Outcome) -> None:
        job_id = names.job_id_of(key)
        try:
            if not self._is_wanted(key, outcome):
                self._skip(key, outcome)
                return
            scope = self.graph.job_scope(key)
            if groups := self.plan.job_concurrency(job_id, scope):
                self._check_size(groups, job_id)
            if (has_steps := self.plan.has_steps.get(key)) is None:
                has_steps = build_pod(self.plan.spec, job_id, scope) is not None
        except InvalidSpec as error:
            lifecycle.fail(self.status.jobs[key], Stop.invalid(error), self.snapshot.now)
            return
        if has_steps:
            arrives_with_run = self.snapshot.run.status.phase is None and self.status.group is None
            since = (arrives_with_run and self.status.queued_at) or self.snapshot.now
            lifecycle.join(self.status.jobs[key], groups, since)
        else:
            conclude(self._attempt(key), self.graph, None, "Every step was skipped by its if.")

    def _check_size(self, groups: Groups, job_id: str) -> None:
        path = f"spec.jobs.{job_id}.concurrency" + (".group" if len(groups) == 1 else "")
        jobs, adding = self.status.jobs.values(), status_size.group_values(groups)
        if stored_size([adding, *(status_size.group_values(job.asks) for job in jobs)]) > MAX_GROUP_BYTES:
            cause = "the names of the run's groups add up to more than its status can hold; shorten them"
            raise InvalidSpec(path, cause)
        status_size.check(self.plan, jobs, path, adding=adding)

    def _reconsider(self, key: str, outcome: Outcome, failed_leg: str | None) -> None:
        try:
            still_wanted = not (self.status.stop or self.failed_key) or self._is_wanted(key, outcome)
        except InvalidSpec:
            still_wanted = False
        reconsider(self._attempt(key), stop_rules.Siblings(still_wanted, self.failed_key, failed_leg))

    def _attempt(self, key: str) -> Attempt:
        return Attempt(self.snapshot, self.status, key, self.status.jobs[key])

    def _is_wanted(self, key: str, outcome: Outcome) -> bool:
        return self._may_begin() and self.graph.wants(key, outcome)

    def _may_begin(self) -> bool:
        """After the run's stop only clean-up jobs may, and only if there can be something to clean up."""
        status = self.status
        if status.stop is None:
            return True
        is_harsh = status.cancel not in (None, CancelMode.GRACEFUL) or self.snapshot.run.deleting
        is_late = clocks.has_passed(status.cleanup_deadline, self.snapshot)
        return status.has_made_pods and not (is_harsh or is_late or status.stop.reason == Reason.QUEUE_TIMEOUT)

    def _skip(self, key: str, outcome: Outcome) -> None:
        job_id = names.job_id_of(key)
        if self.status.stop:
            why = "the run was canceled"
        elif outcome.success or (self.plan.spec.jobs[job_id].condition and self.plan.condition(job_id).uses_status):
            why = f"its if is false: {with_values(self.plan.condition(job_id), self.graph.if_scope(key), outcome)}"
        else:
            why = "an earlier job did not succeed"
        lifecycle.skip(self.status.jobs[key], why, self.snapshot.now)


def _is_active(job: JobStatus) -> bool:
    return job.phase in (Phase.QUEUED, Phase.RUNNING)


def _first_failed(jobs: dict[str, JobStatus]) -> str | None:
    return next((key for key, job in jobs.items() if job.failed), None)
