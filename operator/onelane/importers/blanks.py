"""Finds the names in a run's own contexts, such as matrix and needs, that can only be blank."""

from collections.abc import Sequence

from onelane.api.fields import Json
from onelane.api.spec import Job
from onelane.expressions import Reference
from onelane.importers.gaps import ANYTHING, Gap, Lack, find_gap
from onelane.importers.github_context import VARIABLES
from onelane.importers.node import Node
from onelane.importers.reads import Read, dotted
from onelane.importers.spelling import did_you_mean
from onelane.plan.plan import Plan
from onelane.plan.preview import preview_legs

_STRATEGY = dict.fromkeys(("job-index", "job-total", "fail-fast", "max-parallel"), 0)
_STEP = {"outputs": ANYTHING, "outcome": "", "conclusion": ""}
_OF_THE_IMAGE = ("HOME", "PATH", "PWD", "HOSTNAME")


class Blanks:
    """Holds each name against samples of its context, which have all the keys that it can have at that place."""

    def __init__(self, plan: Plan, left_out: Sequence[tuple[str, Node]]) -> None:
        self._spec = plan.spec
        self._legs = {job_id: _legs(plan, job_id) for job_id in plan.spec.jobs}
        self._left_out = left_out

    def lack(self, read: Read) -> Lack | None:
        if not (gap := find_gap(self._samples(read), read.reference.path)):
            return None
        if read.reference.context == "env" and (key := VARIABLES.get(gap.key.upper())):
            return Lack(dotted(read.reference), "is blank", f"; write github.{key}")
        cause, remedy = self._explain(read.reference, gap)
        return Lack(dotted(read.reference), f"is always blank, as {cause}", remedy)

    def _explain(self, reference: Reference, gap: Gap) -> tuple[str, str]:
        context, path = reference.context, reference.path
        if context == "matrix" and not gap.depth:
            if not gap.others:
                return "the job has no matrix", "; give it one, or write the value out"
            return f"the matrix has no key {gap.key}", gap.hint
        if context == "env" and not gap.depth:
            own = [name for name in gap.others if not name.startswith("GITHUB_") and name != "CI"]
            # A script that writes to $GITHUB_ENV sets nothing, so only the image's own variables are there to read.
            way = "; set it there" + f", or write ${gap.key} in a script" * (gap.key in _OF_THE_IMAGE)
            return f"no env above this place sets {gap.key}", did_you_mean(gap.key, own) or way
        if context in ("needs", "legs") and gap.depth and str(path[gap.depth - 1]).lower() == "outputs":
            job = next((key for key in self._spec.jobs if key.lower() == str(path[0]).lower()), None)
            for key, gone in self._left_out:
                if gone.field == f"jobs.{job}":
                    return f"--ignore {key} took out the call that gives it", "; copy the called jobs in"
            who = f"the job {job} declares no" if job else "no needed job declares an"
            return f"{who} output {gap.key}", gap.hint or "; add it to that job's outputs"
        return f"{dotted(Reference(context, path[: gap.depth]))} has no {gap.key}", gap.hint or "; drop that key"

    def _samples(self, read: Read) -> list[Json]:
        # The run's image and templates are evaluated for each job.
        job_ids = [read.job_id] if read.job_id else list(self._spec.jobs)
        jobs = [self._spec.jobs[job_id] for job_id in job_ids]
        needed = [job_id for job in jobs for job_id in job.needs]
        match read.reference.context:
            case "matrix":
                return [leg for job_id in job_ids for leg in self._legs[job_id]]
            case "needs":
                return [{job_id: self._result(job_id) for job_id in needed}]
            case "legs":
                return [{job_id: self._results_of_legs(job_id, read.reference) for job_id in needed}]
            case "steps":
                return [{step.id: _STEP for job in jobs for step in job.steps if step.id}]
            case "strategy":
                return [_STRATEGY]
            case "env":
                return [self._env(read, job) for job in jobs]
        return []

    def _result(self, job_id: str) -> dict[str, Json]:
        return {"result": "", "outputs": dict.fromkeys(self._spec.jobs[job_id].outputs, "")}

    def _results_of_legs(self, job_id: str, reference: Reference) -> dict[str, Json]:
        """Any index may be there, as only the run knows how many legs it has."""
        legs, index = self._legs[job_id], next(iter(reference.path[1:]), None) or "0"
        keys = {key: ANYTHING for leg in legs if isinstance(leg, dict) for key in leg}
        values = ANYTHING if any(leg is ANYTHING for leg in legs) else keys
        return {index if index.isdigit() else "0": self._result(job_id) | {"matrix": values}}

    def _env(self, read: Read, job: Job) -> dict[str, str]:
        """A value in env reads only the levels above its own."""
        levels = [self._spec.env]
        if read.position[0] != "concurrency" and read.position[2:3] not in (("env",), ("strategy",)):
            levels.append(job.env)
        if read.step_index is not None and read.position[4:5] != ("env",):
            levels.append(job.steps[read.step_index].env)
        return {name: "" for level in levels for name in level}


def _legs(plan: Plan, job_id: str) -> list[Json]:
    if legs := preview_legs(plan, job_id):
        return [values or {} for values in legs.values()]
    strategy = plan.spec.jobs[job_id].strategy
    matrix = strategy.matrix if strategy else {}
    # Where another job gives only the values, the keys are still written out.
    include = (matrix.get("include") or []) if isinstance(matrix, dict) else None
    if not isinstance(include, list) or not all(isinstance(entry, dict) for entry in include):
        return [ANYTHING]
    keys = [key for entry in (matrix, *include) for key in entry if key not in ("include", "exclude")]
    return [dict.fromkeys(keys, ANYTHING)]
