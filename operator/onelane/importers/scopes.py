"""The scopes in which a job's fields will be evaluated, as far as that is known before the run."""

from collections.abc import Iterator
from contextlib import suppress

from onelane.api.fields import InvalidSpec
from onelane.api.spec import Job, Step
from onelane.expressions import parse_condition
from onelane.plan.plan import Plan
from onelane.plan.preview import preview_legs, scope_of_any_leg
from onelane.plan.scope import Scope


def is_switched_off(*owners: Job | Step | None) -> bool:
    return any(each and parse_condition(each.condition or "").source == "false" for each in owners)


def leg_scopes(plan: Plan, job_id: str) -> Iterator[Scope]:
    """One for each leg, or one for all if another job gives the matrix. A leg that cannot be evaluated is left out."""
    legs = preview_legs(plan, job_id)
    for key, values in (legs or {job_id: None}).items():
        # Validation let the run pass, so an `if` keeps such a leg from running.
        with suppress(InvalidSpec):
            base = plan.needs_scope(job_id, None)
            scope = plan.leg_scope(key, base, values, len(legs)) if legs else scope_of_any_leg(plan, job_id)
            yield plan.job_scope(job_id, scope)


def step_scopes(plan: Plan, job_id: str, index: int) -> Iterator[Scope]:
    for scope in leg_scopes(plan, job_id):
        with suppress(InvalidSpec):
            yield scope.with_env(plan.spec.jobs[job_id].steps[index].env, "")
