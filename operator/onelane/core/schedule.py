"""Walks the job graph: which jobs join, which are skipped, and which are stopped."""

from onelane.api import names
from onelane.api.fields import InvalidSpec, stored_size
from onelane.api.ledger import State
from onelane.api.spec import MAX_GROUP_BYTES
from onelane.api.status import CancelMode, JobStatus, Phase, Reason, Stop
from onelane.core import execution, progress, room
from onelane.core.graph import Graph
from onelane.core.plan import LegSettings
from onelane.core.validate import check_legs
from onelane.core.view import View
from onelane.expressions import Outcome
from onelane.workload.manifest import build_pod


def is_shielded(view: View, run_group: str | None, job: JobStatus) -> bool:
    """Whether a protected group keeps anything automatic from stopping this job.

    A recorded pod counts as started, because it can start at any moment without the operator knowing.
    """
    return job.pod_uid is not None and (view.protects(job.group) or view.protects(run_group))


class Scheduler:
    def __init__(self, view: View, graph: Graph, *, cleanup_allowed: bool) -> None:
        self.view = view
        self.graph = graph
        self.plan = graph.plan
        self.status = graph.status
        self.cleanup_allowed = cleanup_allowed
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
        if self.plan.spec.jobs[job_id].strategy and job_id in self.status.jobs:
            self._expand(job_id, outcome)
        legs = self.graph.legs[job_id]
        begun = any(leg.queued_at for leg in legs.values())
        settings = self._settings(job_id)
        failed_leg = _first_failed(legs) if settings.fail_fast else None
        places = (settings.max_parallel or len(legs)) - sum(_is_active(leg) for leg in legs.values())
        for key, leg in legs.items():
            # A leg that maxParallel holds back is canceled, not skipped: its matrix must not read as a success.
            if not leg.final and not leg.stop and (leg.queued_at or begun or failed_leg):
                self._reconsider(key, outcome, failed_leg)
            if leg.phase is Phase.PENDING and places > 0:
                self._admit(key, outcome)
                if _is_active(leg):
                    self._reconsider(key, outcome, None)
                places -= _is_active(leg)

    def _settings(self, job_id: str) -> LegSettings:
        if self.plan.spec.jobs[job_id].strategy is None:
            return LegSettings()
        try:
            return self.plan.leg_settings(job_id, self.graph.needs_scope(job_id))
        except InvalidSpec:
            # Each leg meets the same error when it is admitted.
            return LegSettings()

    def _expand(self, job_id: str, outcome: Outcome) -> None:
        """Replaces a job by its legs, unless it is skipped: then its matrix may not even evaluate."""
        condition = self.plan.condition(job_id)
        per_leg = not condition.contexts.isdisjoint({"matrix", "strategy", "env"})
        try:
            scope = self.graph.needs_scope(job_id)
            if per_leg:
                wanted = condition.uses_status or outcome.success
            else:
                wanted = self.plan.wants_to_run(job_id, scope, outcome)
            if not wanted or not self._may_begin():
                self._skip(job_id, outcome)
                return
            legs = [JobStatus(phase=Phase.PENDING, matrix=leg) for leg in self.plan.legs(job_id, scope) or []]
            check_legs(self.plan, [*(job for key, job in self.status.jobs.items() if key != job_id), *legs])
        except InvalidSpec as error:
            self._reject(job_id, error)
            return
        self.graph.replace_legs(job_id, {names.leg_key(job_id, index): leg for index, leg in enumerate(legs)})

    def _admit(self, key: str, outcome: Outcome) -> None:
        job, job_id, view = self.status.jobs[key], names.job_id_of(key), self.view
        try:
            if not self._is_wanted(key, outcome):
                self._skip(key, outcome)
                return
            scope = self.graph.job_scope(key)
            membership = self.plan.job_membership(job_id, scope)
            if membership:
                self._check_room_for(membership.group, job_id)
            has_steps = build_pod(self.plan.spec, job_id, scope) is not None
        except InvalidSpec as error:
            self._reject(key, error)
            return
        if has_steps:
            arrives_with_run = view.run.status.phase is None and self.status.group is None
            progress.join(job, membership, (arrives_with_run and self.status.queued_at) or view.now)
        else:
            cause = execution.collect_outputs(self.graph, key, None, None)
            progress.end(job, view.now, cause, note="Every step was skipped by its if.")

    def _check_room_for(self, group: str, job_id: str) -> None:
        path, jobs = f"spec.jobs.{job_id}.concurrency.group", self.status.jobs.values()
        if stored_size([group, *(job.group for job in jobs)]) > MAX_GROUP_BYTES:
            cause = "the names of the run's groups add up to more than its status can hold; shorten them"
            raise InvalidSpec(path, cause)
        room.check(self.plan, jobs, path, adding=group)

    def _reconsider(self, key: str, outcome: Outcome, failed_leg: str | None) -> None:
        job, view = self.status.jobs[key], self.view
        if self.status.cancel is not CancelMode.ABANDON and execution.awaits_result(view, job, key):
            # Nothing is left to stop, and finished work keeps its result.
            return
        entry, stop = view.entry(job.group, key), self.status.stop
        # Not even always() may go on waiting in a deadlock, or the cycle would stay.
        in_cycle = stop and stop.reason == Reason.DEADLOCK and entry and entry.state is State.WAITING
        if stop and (in_cycle or stop.reason == Reason.QUEUE_TIMEOUT):
            execution.stop_job(view, job, stop)
            return
        verdict = progress.read_verdict(view, job, key)
        cause = None
        if self.status.cancel or not is_shielded(view, self.status.group, job):
            cause = verdict or self._outside_stop(key, outcome, failed_leg)
        if cause is None and job.queued_at:
            cause = execution.own_stop(view, self.status, key)
        if cause:
            execution.stop_job(view, job, cause)

    def _outside_stop(self, key: str, outcome: Outcome, failed_leg: str | None) -> Stop | None:
        if self.status.stop or self.failed_key:
            try:
                survives = self._is_wanted(key, outcome)
            except InvalidSpec:
                survives = False
            if not survives:
                return self.status.stop or _sibling_failed(self.failed_key, "cancelOnFailure")
        return _sibling_failed(failed_leg, "failFast") if failed_leg else None

    def _is_wanted(self, key: str, outcome: Outcome) -> bool:
        job_id = names.job_id_of(key)
        if not self._may_begin() or not (outcome.success or self.plan.condition(job_id).uses_status):
            return False
        return self.plan.wants_to_run(job_id, self.graph.leg_scope(key), outcome)

    def _may_begin(self) -> bool:
        return self.status.stop is None or self.cleanup_allowed

    def _skip(self, key: str, outcome: Outcome) -> None:
        if self.status.stop:
            why = "the run was canceled"
        elif outcome.success or self.plan.condition(names.job_id_of(key)).uses_status:
            why = "its if is false"
        else:
            why = "an earlier job did not succeed"
        progress.end(self.status.jobs[key], self.view.now, None, phase=Phase.SKIPPED, note=f"Skipped, as {why}.")

    def _reject(self, key: str, error: InvalidSpec) -> None:
        progress.end(self.status.jobs[key], self.view.now, progress.invalid(error))


def _is_active(job: JobStatus) -> bool:
    return job.phase in (Phase.QUEUED, Phase.RUNNING)


def _first_failed(jobs: dict[str, JobStatus]) -> str | None:
    return next((key for key, job in jobs.items() if job.failed), None)


def _sibling_failed(key: str | None, setting: str) -> Stop:
    return Stop(reason=Reason.SIBLING_FAILED, message=f"Canceled because the job {key} failed and {setting} is on.")
