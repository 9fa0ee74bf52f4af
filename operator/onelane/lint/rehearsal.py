"""Plays a workflow through for one event, and notes which groups its members would join."""

import graphlib
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json
from onelane.api.group import Policy
from onelane.api.objects import Key
from onelane.api.spec import QueueMode
from onelane.expressions import ExpressionError, is_truthy, parse_condition
from onelane.groups.policy import DEFAULT_POLICY, queue_mode
from onelane.importers.dialects import Dialect
from onelane.lint.events import Event, placeholder
from onelane.lint.unknowns import Values
from onelane.lint.workflow import Block, Job, Workflow
from onelane.plan import matrix
from onelane.plan.concurrency import evaluate_concurrency
from onelane.plan.preview import AFTER_A_FAILURE, ALL_IS_WELL
from onelane.plan.scope import Scope
from onelane.plan.templates import map_strings

_MAX_CALL_DEPTH = 4
# Matrices of calls multiply, and the first few thousand legs show all that there is to see.
_MAX_LEGS = 2000
# A matrix that only a run can know is taken to have enough legs for one to supersede another.
_UNKNOWN_LEGS = 3
# A group that takes a guest is a shared one, whether or not its declaration is among the files.
_UNDECLARED_SHARED = Policy.model_validate({"allowedNamespaces": ["unknown"]})
_OWN_REPOSITORY = re.compile(r"github\.(repository|repository_owner)\s*==\s*'([^']*)'")


@dataclass(frozen=True, eq=False)
class Run:
    workflow: Workflow
    event: Event


@dataclass(frozen=True, eq=False)
class Leg:
    job: Job
    values: dict[str, Json]
    # How many of the job's legs can be under way at once.
    parallel: int


@dataclass(frozen=True)
class Position:
    """Where in a run a member stands."""

    run: Run
    # The groups that are held around it: its run's, and those of the jobs that called it.
    holders: tuple["Member", ...] = ()
    legs: tuple[Leg, ...] = ()
    # False if an `if` on the way held for no sample, so that lint cannot tell when the member runs.
    certain: bool = True


@dataclass(frozen=True, eq=False)
class Member:
    at: Position
    block: Block
    group: str
    # The namespace that the group lives in.
    home: str
    cancels: bool
    queue: QueueMode

    @property
    def key(self) -> tuple[str, str, str]:
        """Equal for members that can displace each other, which those of two namespaces never do."""
        return self.home, names.group_key(self.group), self.at.run.workflow.namespace


@dataclass(frozen=True)
class Failure:
    """A block that is well formed, but cannot be evaluated for this event."""

    at: Position
    block: Block
    fault: InvalidSpec


@dataclass
class Rehearsal:
    """All that the runs of one repository, or of none, would do."""

    callable: Mapping[str, Workflow]
    policies: Mapping[Key, Policy]
    members: list[Member] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    deploys: list[tuple[Job, Position]] = field(default_factory=list)
    _legs_left: int = 0

    def play(self, workflow: Workflow, events: list[Event]) -> None:
        starts = [(Position(Run(workflow, event)), _values(workflow, event)) for event in events]
        self._legs_left = _MAX_LEGS * len(starts)
        self._play_workflow(workflow, starts, depth=0)

    def _play_workflow(self, workflow: Workflow, starts: list[tuple[Position, Values]], depth: int) -> None:
        starts = [(at, replace(values, env=(workflow.env,))) for at, values in starts]
        starts = [(self._join(workflow.block, at, values), values) for at, values in starts]
        passed: dict[str, set[int]] = {}
        for job in _in_order(workflow):
            scoped = [(at, _job_values(job, values)) for at, values in starts]
            held = {index for index, (_, values) in enumerate(scoped) if _may_run(job, values, passed, index)}
            passed[job.id] = held
            chosen = [scoped[i] for i in sorted(held)] or [(replace(at, certain=False), v) for at, v in scoped]
            if job.block or job.calls or job.environment:
                self._play_job(job, chosen, depth)

    def _play_job(self, job: Job, starts: list[tuple[Position, Values]], depth: int) -> None:
        callee = self.callable.get(job.calls or "") if depth < _MAX_CALL_DEPTH else None
        legs = (leg for at, values in starts for leg in _legs(job, at, values))
        calls = []
        for at, values in itertools.islice(legs, max(self._legs_left, 0)):
            self._legs_left -= 1
            inside = self._join(job.block, at, values)
            if job.environment:
                self.deploys.append((job, inside))
            if callee:
                calls.append((inside, _call_values(job, callee, values)))
        if callee and calls:
            self._play_workflow(callee, calls, depth + 1)

    def _join(self, block: Block | None, at: Position, values: Values) -> Position:
        if block is None:
            return at
        settings = block.settings
        cancel = settings.cancel_in_progress
        if isinstance(cancel, str) and "<" in str(values.evaluate(cancel)):
            settings = settings.model_copy(update={"cancel_in_progress": False})
        if settings.namespace and "<" in (unknown := str(values.evaluate(settings.namespace))):
            settings = settings.model_copy(update={"namespace": f"unknown-{names.digest(unknown, 12)}"})
        contexts = values.for_texts([settings.group, str(cancel), settings.namespace or ""])
        own = at.run.workflow.namespace
        try:
            joined = evaluate_concurrency(settings, Scope(contexts, {}), "", own)
        except InvalidSpec as fault:
            # fromJSON of a value that lint made up proves nothing.
            if "fromjson" not in f"{settings.group}{cancel}{settings.namespace}".lower():
                self.failures.append(Failure(at, block, fault))
            return at
        key, home = joined.key(own), joined.claim.namespace
        policy = self.policies.get(key, _UNDECLARED_SHARED if home else DEFAULT_POLICY)
        if home and own and key in self.policies and own not in policy.allowed_namespaces:
            cause = f"the group {joined.group!r} of the namespace {home} does not list {own} in its allowedNamespaces"
            self.failures.append(Failure(at, block, InvalidSpec(".namespace", cause)))
            return at
        queue = queue_mode(policy, joined.claim.queue)
        cancels = joined.claim.cancel_in_progress and queue is QueueMode.SINGLE and not policy.protected
        member = Member(at, block, joined.group, key.namespace, cancels, queue)
        self.members.append(member)
        return replace(at, holders=(*at.holders, member))


def _values(workflow: Workflow, event: Event) -> Values:
    run = f"{workflow.document.file}:{workflow.document.line} {event.key}"
    github: dict[str, Json] = {"workflow": workflow.identity, "job": None}
    github |= {key: placeholder(f"github.{key} {names.digest(run, 6)}") for key in ("run_id", "run_number")}
    contexts = {"inputs": event.inputs, "vars": {}, "env": {}, "needs": {}, "legs": {}, "matrix": {}, "strategy": {}}
    from_jobs = {"needs": run, "legs": run}
    if workflow.dialect is not Dialect.GITHUB:
        variables = {name: node.value for name, node in workflow.document["spec"]["vars"].mapping().items()}
        github["run_attempt"] = "1"
        return Values(contexts | {"github": github | event.github, "vars": variables}, from_jobs)
    github["workflow_ref"] = f"{workflow.file_name}@{event.github['ref']}"
    # A condition that keeps forks out holds in the repository itself.
    github |= dict(_OWN_REPOSITORY.findall(" ".join(job.condition for job in workflow.jobs.values())))
    return Values(contexts | {"github": github | event.github}, {"github": event.key, "vars": "", **from_jobs})


def _in_order(workflow: Workflow) -> list[Job]:
    try:
        order = list(graphlib.TopologicalSorter({i: job.needs for i, job in workflow.jobs.items()}).static_order())
    except graphlib.CycleError:
        order = list(workflow.jobs)
    return [workflow.jobs[job_id] for job_id in order if job_id in workflow.jobs]


def _job_values(job: Job, values: Values) -> Values:
    needs = {needed: {"result": "success"} for needed in job.needs}
    github = values.contexts["github"] | {"job": job.id}
    return replace(values.with_contexts(needs=needs, github=github), env=(*values.env, job.env))


def _may_run(job: Job, values: Values, passed: Mapping[str, set[int]], start: int) -> bool:
    needs_ran = all(start in passed.get(needed, ()) for needed in job.needs)
    return _holds(job, values) and (needs_ran or parse_condition(job.condition).uses_status)


def _holds(job: Job, values: Values) -> bool:
    try:
        condition = parse_condition(job.condition)
        contexts = values.for_texts([f"${{{{ {condition.source} }}}}"])
        return any(is_truthy(condition.evaluate(contexts, outcome)) for outcome in (ALL_IS_WELL, AFTER_A_FAILURE))
    except ExpressionError:
        return False


def _legs(job: Job, at: Position, values: Values) -> Iterator[tuple[Position, Values]]:
    if not job.matrix:
        yield at, values
        return
    try:
        legs, known = matrix.expand(map_strings(job.matrix.value, "", lambda text, _: values.evaluate(text)), ""), True
    except InvalidSpec:
        legs, known = [{} for _ in range(_UNKNOWN_LEGS)], False
    limit = job.node["strategy"]["max-parallel"] or job.node["strategy"]["maxParallel"]
    parallel = len(legs) if not limit else limit.content if isinstance(limit.content, int) else 1
    for index, leg in enumerate(legs):
        scoped = values.with_contexts(matrix=leg, strategy={"job-index": index, "job-total": len(legs)})
        salts = {} if known else {"matrix": f"{values.salts['needs']} {job.id} {index}"}
        if known and re.search(r"\bmatrix\.", job.condition) and not _holds(job, scoped):
            continue
        yield replace(at, legs=(*at.legs, Leg(job, leg, parallel))), replace(scoped, salts={**values.salts, **salts})


def _call_values(job: Job, callee: Workflow, values: Values) -> Values:
    """A called workflow sees its caller's github context, github.workflow included."""
    declared = callee.document["on"]["workflow_call"]["inputs"].mapping()
    given = {name: declaration["default"] for name, declaration in declared.items()} | job.node["with"].mapping()
    inputs = {name: values.evaluate(n.content) if isinstance(n.content, str) else n.value for name, n in given.items()}
    salts = {context: salt for context, salt in values.salts.items() if context != "matrix"}
    salts["needs"] = salts["legs"] = f"{salts['needs']} {job.id} {values.contexts['strategy']}"
    return replace(values.with_contexts(inputs=inputs, matrix={}, strategy={}), salts=salts)
