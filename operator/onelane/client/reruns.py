"""The spec of a run that repeats another: whole, with other inputs, or without the work that succeeded."""

from collections.abc import Mapping

from onelane.api import names
from onelane.api.fields import InvalidSpec
from onelane.api.objects import Body, Run
from onelane.api.status import Phase
from onelane.client.errors import InvalidRequest
from onelane.importers.inputs import with_inputs
from onelane.plan.plan import Plan
from onelane.plan.validate import validate
from onelane.runs.integrity import has_given_up


def spec_with_inputs(run: Run, spec: Body, inputs: Mapping[str, str]) -> Body:
    """`spec` is that of a plain copy of the run."""
    changed = with_inputs(spec, inputs)
    _checked(run, changed, "with these inputs the run would be invalid")
    return changed


def spec_for_failed(run: Run) -> Body:
    """It holds all that the new run takes over, so the old one may be deleted."""
    _check_has_failed_work(run)
    plan = _checked(run, run.spec, f"{run.name} cannot be repeated")
    failed = {names.job_id_of(key) for key, job in run.status.jobs.items() if job.phase is Phase.FAILED}
    # Whether a job that was skipped executes this time is only known at its turn, so the operator judges what follows.
    succeeded = {
        key: {name: value for name, value in {"matrix": job.matrix, "outputs": job.outputs}.items() if value}
        for key, job in run.status.jobs.items()
        if job.phase is Phase.SUCCEEDED and failed.isdisjoint(plan.ancestors.get(names.job_id_of(key), ()))
    }
    earlier = {
        "name": run.name,
        "runId": plan.spec.rerun_of.run_id if plan.spec.rerun_of else run.uid,
        "runAttempt": _attempt_of(plan) + 1,
        "succeeded": succeeded,
    }
    spec = run.spec | {"rerunOf": earlier}
    _checked(run, spec, f"the results of {run.name} cannot be taken over, so rerun it without --failed")
    return spec


def _check_has_failed_work(run: Run) -> None:
    status = run.status
    if not run.has_ended:
        raise InvalidRequest(f"{run.name} has not ended, so it is not known yet what fails; wait for it, or cancel it")
    # A status that was damaged ends its run this way too, and what it says of the jobs proves nothing.
    if has_given_up(status):
        raise InvalidRequest(
            f"{run.name} ended as invalid, so none of its results count; "
            "onelane why says what was wrong, and without --failed all of it runs again"
        )
    if status.phase is Phase.SUCCEEDED or all(job.phase is Phase.SUCCEEDED for job in status.jobs.values()):
        raise InvalidRequest(
            f"{run.name} has nothing to rerun, as no job failed; without --failed all of it runs again"
        )


def _attempt_of(plan: Plan) -> int:
    """A run that came from GitHub may state its own."""
    if plan.spec.rerun_of:
        return plan.spec.rerun_of.run_attempt
    stated = plan.github("run_attempt") or ""
    return max(int(stated), 1) if stated.isdecimal() and len(stated) < 7 else 1


def _checked(run: Run, spec: Body, refusal: str) -> Plan:
    try:
        return validate(spec, generate_name=run.generate_name, run_id=run.uid, namespace=run.namespace)
    except InvalidSpec as error:
        raise InvalidRequest(f"{refusal}: {error}") from None
