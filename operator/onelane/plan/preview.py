"""Evaluates what can be known of a run's jobs before any has run. It refuses nothing that an `if` may be guarding."""

from contextlib import suppress
from dataclasses import replace

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.expressions import Outcome
from onelane.plan.matrix import Leg
from onelane.plan.plan import OwnGroup, Plan
from onelane.plan.pod_template import build_pod
from onelane.plan.scope import Scope

# A job's keys in the status, each with its matrix values.
Legs = dict[str, Leg | None]

ALL_IS_WELL = Outcome(success=True, failure=False, cancelled=False)
AFTER_A_FAILURE = Outcome(success=False, failure=True, cancelled=False)
_AFTER_A_SKIP = Outcome(success=False, failure=False, cancelled=False)
_MISHAPS = (AFTER_A_FAILURE, Outcome(success=False, failure=False, cancelled=True))


def preview_legs(plan: Plan, job_id: str) -> Legs | None:
    """None if the job's legs are not known before its turn."""
    try:
        return _legs(plan, job_id)
    except InvalidSpec:
        return None


def preview_jobs(plan: Plan, legs: dict[str, Legs | None]) -> None:
    """Raises InvalidSpec for a job that is bound to fail when its turn comes."""
    # Whether each job runs if nothing goes wrong, or None if that depends on what other jobs give.
    runs: dict[str, bool | None] = {}
    for job_id in plan.order:
        before = {runs[ancestor] for ancestor in plan.ancestors[job_id]}
        outcome = _AFTER_A_SKIP if False in before else ALL_IS_WELL
        base = plan.needs_scope(job_id, None if plan.spec.jobs[job_id].needs else {})
        if known := legs[job_id]:
            scopes = {key: plan.leg_scope(key, base, values, len(known)) for key, values in known.items()}
        else:
            scopes = {job_id: scope_of_any_leg(plan, job_id)}
        if None in before and False not in before:
            answers = {_glance(plan, job_id, scope) for scope in scopes.values()}
        else:
            answers = {_preview(plan, key, scope, outcome, has_legs=bool(known)) for key, scope in scopes.items()}
        runs[job_id] = True if True in answers else None if None in answers else False


def never_run(plan: Plan) -> set[str]:
    """The jobs that are skipped whatever happens."""
    found: set[str] = set()
    for job_id in plan.order:
        if not (plan.spec.jobs[job_id].condition or found & plan.ancestors[job_id]):
            continue
        outcomes = (_AFTER_A_SKIP, *_MISHAPS, *([] if found & plan.ancestors[job_id] else [ALL_IS_WELL]))
        with suppress(InvalidSpec):
            if all(plan.condition_holds(job_id, scope_of_any_leg(plan, job_id), each) is False for each in outcomes):
                found.add(job_id)
    return found


def scope_of_any_leg(plan: Plan, job_id: str) -> Scope:
    scope = plan.needs_scope(job_id, None)
    return replace(scope, unknown=scope.unknown | {"matrix", "strategy"})


def _legs(plan: Plan, job_id: str) -> Legs | None:
    if plan.spec.jobs[job_id].strategy is None:
        return {job_id: None}
    legs = plan.legs(job_id, plan.needs_scope(job_id, None))
    return None if legs is None else {names.leg_key(job_id, index): leg for index, leg in enumerate(legs)}


def _preview(plan: Plan, key: str, scope: Scope, outcome: Outcome, *, has_legs: bool) -> bool | None:
    job_id = names.job_id_of(key)
    holds = plan.condition_holds(job_id, scope, outcome)
    if holds is None:
        return _glance(plan, job_id, scope)
    if holds or any(plan.condition_holds(job_id, scope, mishap) for mishap in _MISHAPS):
        if not has_legs:
            # This time a fault in the matrix counts.
            _legs(plan, job_id)
        scope = plan.job_scope(job_id, scope)
        plan.job_concurrency(job_id, scope)
        pod = build_pod(plan.spec, job_id, scope)
        if not scope.unknown:
            plan.has_steps[key] = pod is not None
    return holds


def _glance(plan: Plan, job_id: str, scope: Scope) -> bool | None:
    """For a job that may be skipped, only its run's own group is a certain fault."""
    with suppress(InvalidSpec):
        outcomes = (ALL_IS_WELL, _AFTER_A_SKIP, *_MISHAPS)
        if all(plan.condition_holds(job_id, scope, outcome) is False for outcome in outcomes):
            return False
    try:
        plan.job_concurrency(job_id, plan.job_scope(job_id, scope))
    except OwnGroup:
        raise
    except InvalidSpec:
        pass
    return None
