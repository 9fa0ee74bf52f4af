"""Names that expressions read and that come out blank."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from onelane.api.fields import InvalidSpec, Json
from onelane.api.spec import Job
from onelane.expressions import Reference
from onelane.importers.gaps import ANYTHING, Gap, find_gap
from onelane.importers.notes.runner_features import is_file_of_runner
from onelane.importers.notes.subject import Subject
from onelane.importers.reads import Read, dotted
from onelane.importers.scopes import leg_scopes, step_scopes
from onelane.importers.spelling import nearest_or_all
from onelane.plan.preview import ALL_IS_WELL, preview_legs
from onelane.plan.scope import Scope

_STRATEGY = dict.fromkeys(("job-index", "job-total", "fail-fast", "max-parallel"), 0)
_STEP = {"outputs": ANYTHING, "outcome": "", "conclusion": ""}


def note_lacking_values(subject: Subject) -> None:
    """Those of github, vars and inputs, which whoever submits the run gives."""
    lacks = [
        (read.place, lack)
        for read in subject.reads
        for reference in _with_computed_key(subject, read)
        if not is_file_of_runner(reference) and (lack := subject.given.lack(reference))
    ]
    names = {lack.name.lower() for _, lack in lacks}
    for place, lack in lacks:
        # Setting a value inside an object also makes that object.
        if not any(name.startswith(f"{lack.name.lower()}.") for name in names):
            subject.note_lack(place, lack, "it is blank")


def note_blank_names(subject: Subject) -> None:
    """Those of the contexts that the run itself defines."""
    shapes = _Shapes(subject)
    for read in subject.reads:
        if gap := find_gap(shapes.samples(read), read.reference.path):
            subject.note(read.place, f"{dotted(read.reference)} is always blank, as {_cause(subject, read, gap)}")


def _cause(subject: Subject, read: Read, gap: Gap) -> str:
    context, path = read.reference.context, read.reference.path
    nearest = nearest_or_all(gap.key, gap.others)
    if context == "matrix" and not gap.depth:
        return f"the matrix has no key {gap.key}{nearest}" if gap.others else "the job has no matrix"
    if context == "env" and not gap.depth:
        own = [name for name in gap.others if not name.startswith("GITHUB_") and name != "CI"]
        return f"no env above this place sets {gap.key}{nearest_or_all(gap.key, own)}"
    if context in ("needs", "legs") and gap.depth and str(path[gap.depth - 1]).lower() == "outputs":
        job = next((key for key in subject.plan.spec.jobs if key.lower() == str(path[0]).lower()), None)
        for key, gone in subject.translation.left_out:
            if gone.field == f"jobs.{job}":
                return f"--ignore {key} took out the call that gives it"
        way = nearest or "; add it to that job's outputs"
        return f"{f'the job {job}' if job else 'no needed job'} declares {'no' if job else 'an'} output {gap.key}{way}"
    return f"{dotted(Reference(context, path[: gap.depth]))} has no {gap.key}{nearest}"


class _Shapes:
    """Samples of each context, with all the keys that it can have at a place."""

    def __init__(self, subject: Subject) -> None:
        self._spec = subject.plan.spec
        self._legs = {job_id: _legs(subject, job_id) for job_id in self._spec.jobs}

    def samples(self, read: Read) -> list[Json]:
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


def _legs(subject: Subject, job_id: str) -> list[Json]:
    if legs := preview_legs(subject.plan, job_id):
        return [values or {} for values in legs.values()]
    strategy = subject.plan.spec.jobs[job_id].strategy
    matrix = strategy.matrix if strategy else {}
    # Where another job gives only the values, the keys are still written out.
    include = (matrix.get("include") or []) if isinstance(matrix, dict) else None
    if not isinstance(include, list) or not all(isinstance(entry, dict) for entry in include):
        return [ANYTHING]
    keys = [key for entry in (matrix, *include) for key in entry if key not in ("include", "exclude")]
    return [dict.fromkeys(keys, ANYTHING)]


class _Recorder(dict[str, Json]):
    """A context that remembers the names that were looked up in it."""

    def __init__(self, values: dict[str, Json]) -> None:
        super().__init__(values)
        self.asked: list[str] = []

    def __contains__(self, name: object) -> bool:
        self.asked.append(str(name))
        return super().__contains__(name)


def _with_computed_key(subject: Subject, read: Read) -> Iterator[Reference]:
    """The reference, or for one such as vars[matrix.name] those that it comes to."""
    reference, asked = read.reference, []
    if reference.context in ("github", "vars", "inputs") and reference.path[:1] == (None,):
        for scope in _scopes(subject, read):
            recorder = _Recorder(scope.contexts[reference.context])
            with suppress(InvalidSpec):
                scope.with_contexts(**{reference.context: recorder}).evaluate(read.expression, "", ALL_IS_WELL)
            asked += recorder.asked
    written = {each.path[0] for each in read.expression.references if each.context == reference.context and each.path}
    computed = [name for name in dict.fromkeys(asked) if name and name not in written]
    yield from [replace(reference, path=(name, *reference.path[1:])) for name in computed] or [reference]


def _scopes(subject: Subject, read: Read) -> Iterator[Scope]:
    for job_id in [read.job_id] if read.job_id else subject.plan.spec.jobs:
        if read.step_index is None:
            yield from leg_scopes(subject.plan, job_id)
        else:
            yield from step_scopes(subject.plan, job_id, read.step_index)
