"""Reads the job graph out of a run's status: results, the needs and legs contexts, and the status functions."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json
from onelane.api.spec import EarlierSuccess
from onelane.api.status import JobStatus, Phase, Reason, RunStatus
from onelane.expressions import Outcome
from onelane.plan.plan import Plan
from onelane.plan.scope import Scope


class Graph:
    """The status may be a decision's working copy, which is still changing."""

    def __init__(self, plan: Plan, status: RunStatus) -> None:
        self.plan = plan
        self.status = status
        self.legs: dict[str, dict[str, JobStatus]] = defaultdict(dict)
        for key in sorted(status.jobs, key=names.job_order):
            self.legs[names.job_id_of(key)][key] = status.jobs[key]
        self._results: dict[str, str] = {}
        self._needs_scopes: dict[str, Scope] = {}

    def replace_legs(self, job_id: str, legs: dict[str, JobStatus]) -> None:
        del self.status.jobs[job_id]
        self.status.jobs.update(legs)
        self.legs[job_id] = legs

    def is_due(self, job_id: str) -> bool:
        return all(self.result(needed) for needed in self.plan.spec.jobs[job_id].needs)

    def result(self, job_id: str) -> str | None:
        """A job's result in GitHub's words, once all its legs have ended."""
        legs = self.legs[job_id].values()
        if job_id not in self._results and all(leg.final for leg in legs):
            self._results[job_id] = _result(legs)
        return self._results.get(job_id)

    def outcome(self, job_id: str, *, run_is_failing: bool) -> Outcome:
        """What the status functions say. As on GitHub they look at all ancestors, not only at direct needs."""
        results = {ancestor: self.result(ancestor) for ancestor in self.plan.ancestors[job_id]}
        canceled = (self.legs[ancestor].values() for ancestor, result in results.items() if result == "cancelled")
        from_outside = any(all(leg.reason != Reason.SIBLING_FAILED for leg in legs) for legs in canceled)
        cancelled = self.status.stop is not None or from_outside
        failure = run_is_failing or "failure" in results.values()
        success = not cancelled and not failure and all(result == "success" for result in results.values())
        return Outcome(success=success, failure=failure, cancelled=cancelled)

    def wants(self, key: str, outcome: Outcome) -> bool:
        """Whether a job's `if` holds. For a matrix that is not expanded yet, whether it may hold for some leg."""
        job_id = names.job_id_of(key)
        condition = self.plan.condition(job_id)
        if not (outcome.success or condition.uses_status):
            return False
        if key != job_id or self.plan.spec.jobs[job_id].strategy is None:
            return bool(self.plan.condition_holds(job_id, self.leg_scope(key), outcome))
        differs_by_leg = not condition.contexts.isdisjoint({"matrix", "strategy", "env"})
        return differs_by_leg or bool(self.plan.condition_holds(job_id, self.needs_scope(job_id), outcome))

    def may_reuse(self, job_id: str) -> bool:
        """For a job that is due: whether it or a leg succeeded in an earlier run, and follows nothing that executed."""
        earlier = self.plan.spec.rerun_of
        if earlier is None or job_id not in map(names.job_id_of, earlier.succeeded):
            return False
        before = (leg for ancestor in self.plan.ancestors[job_id] for leg in self.legs[ancestor].values())
        return all(leg.reused or leg.phase is Phase.SKIPPED for leg in before)

    def earlier_success(self, key: str) -> EarlierSuccess | None:
        earlier = self.plan.spec.rerun_of
        success = earlier.succeeded.get(key) if earlier else None
        is_same_leg = success and success.matrix == (self.status.jobs[key].matrix or {})
        return success if is_same_leg and self.may_reuse(names.job_id_of(key)) else None

    def needs_scope(self, job_id: str) -> Scope:
        """For a job that is due, whose needs no longer change."""
        if job_id not in self._needs_scopes:
            self._needs_scopes[job_id] = self.plan.needs_scope(job_id, self._needs(job_id), self._legs(job_id))
        scope = self._needs_scopes[job_id]
        return scope.with_budget(scope.budget.renewed())

    def _needs(self, job_id: str) -> dict[str, Json]:
        needs: dict[str, Json] = {}
        for needed in self.plan.spec.jobs[job_id].needs:
            outputs: dict[str, str] = {}
            for leg in self.legs[needed].values():
                outputs |= {name: value for name, value in leg.outputs.items() if value or name not in outputs}
            needs[needed] = {"result": self.result(needed), "outputs": outputs}
        return needs

    def _legs(self, job_id: str) -> dict[str, Json]:
        """A matrix that was skipped or failed before its legs were known has none."""
        jobs = self.plan.spec.jobs
        return {
            needed: [
                {"matrix": leg.matrix or {}, "result": _result([leg]), "outputs": leg.outputs}
                for key, leg in self.legs[needed].items()
                if names.is_leg(key)
            ]
            for needed in jobs[job_id].needs
            if jobs[needed].strategy
        }

    def leg_scope(self, key: str) -> Scope:
        job_id = names.job_id_of(key)
        return self.plan.leg_scope(key, self.needs_scope(job_id), self.status.jobs[key].matrix, len(self.legs[job_id]))

    def if_scope(self, key: str) -> Scope:
        """What the `if` of a job or leg has read."""
        job_id = names.job_id_of(key)
        is_unexpanded = key == job_id and self.plan.spec.jobs[job_id].strategy is not None
        scope = self.needs_scope(job_id) if is_unexpanded else self.leg_scope(key)
        with suppress(InvalidSpec):
            return self.plan.job_scope(job_id, scope) if "env" in self.plan.condition(job_id).contexts else scope
        return scope

    def job_scope(self, key: str) -> Scope:
        return self.plan.job_scope(names.job_id_of(key), self.leg_scope(key))


def _result(legs: Collection[JobStatus]) -> str:
    if any(leg.failed for leg in legs):
        return "failure"
    if any(leg.phase is Phase.FAILED for leg in legs):
        return "cancelled"
    return "success" if any(leg.phase is Phase.SUCCEEDED for leg in legs) else "skipped"
