"""Plays a workflow through for one event, and notes which groups its members would join."""

import graphlib
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Self, TypeVar

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json
from onelane.api.spec import Concurrency
from onelane.expressions import ExpressionError, is_truthy, parse_condition, to_text
from onelane.importers.declarations import UNKNOWN_LEGS, Declaration, Terms, terms_of
from onelane.importers.dialects import Dialect
from onelane.lint.events import Event, placeholder
from onelane.lint.unknowns import Values
from onelane.lint.workflow import Block, Job, Workflow
from onelane.plan import matrix
from onelane.plan.concurrency import evaluate_concurrency, listed_twice
from onelane.plan.preview import AFTER_A_FAILURE, ALL_IS_WELL
from onelane.plan.scope import Scope
from onelane.plan.templates import map_strings

_MAX_CALL_DEPTH = 4
# Matrices of calls multiply, and the first few thousand legs show all that there is to see.
_MAX_LEGS = 2000
# What a setting counts as if it reads a value that lint made up.
_HARMLESS = {"cancel_in_progress": False, "weight": 1, "priority": 0}
_OWN_REPOSITORY = re.compile(r"github\.(repository|repository_owner)\s*==\s*'([^']*)'")


_Item = TypeVar("_Item")
# Equal for members that can displace each other, which those of two namespaces never do.
GroupKey = tuple[str, str, str]


@dataclass(frozen=True, eq=False)
class Run:
    workflow: Workflow
    event: Event


@dataclass(frozen=True, eq=False)
class Leg:
    job: Job
    index: int
    values: dict[str, Json]
    # How many of the job's legs can be under way at once.
    parallel: int


@dataclass(frozen=True)
class Position:
    """Where in a run a member stands."""

    run: Run
    # The groups that are held around it: its run's, and those of the jobs that called it.
    holders: tuple["Member", ...] = ()
    # The jobs that called its workflow, and then its own.
    jobs: tuple[Job, ...] = ()
    legs: tuple[Leg, ...] = ()
    # Those that its workflow was called with.
    inputs: dict[str, Json] = field(default_factory=dict)
    # False if an `if` on the way held for no sample, so that lint cannot tell when the member runs.
    certain: bool = True


@dataclass(frozen=True, eq=False)
class Member:
    at: Position
    block: Block
    group: str
    # The namespace that the group lives in.
    home: str
    key: GroupKey
    terms: Terms

    @property
    def only_cleans_up(self) -> bool:
        """A workflow that only runs when a pull request closes joins its group in order to cancel what is left."""
        run = self.at.run
        return bool(run.event.closes_into) and run.workflow.triggers[run.event.name]["types"].texts() == ["closed"]

    @property
    def strays_into_base(self) -> bool:
        """It meant the group of its pull request, but a merge has changed the ref."""
        return self.at.run.event.is_merge and self.block.reads_ref and self.at.run.event.name == "pull_request"


@dataclass(frozen=True)
class Failure:
    """A block that is well formed, but cannot be evaluated for this event."""

    at: Position
    block: Block
    fault: InvalidSpec


@dataclass(frozen=True)
class Deploy:
    at: Position
    job: Job
    environment: str


@dataclass(eq=False)
class Rehearsal:
    """All that the runs of some workflows would do."""

    declarations: Sequence[Declaration]
    members: list[Member] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    deploys: list[Deploy] = field(default_factory=list)
    # Runs in which every job is skipped. They still join their groups, but lose nothing to a cancel.
    idle: set[Run] = field(default_factory=set)

    @classmethod
    def of_all(cls, parts: Iterable["Rehearsal"], declarations: Sequence[Declaration]) -> Self:
        whole = cls(declarations)
        for part in parts:
            whole.members += part.members
            whole.failures += part.failures
            whole.deploys += part.deploys
            whole.idle |= part.idle
        return whole

    @cached_property
    def by_group(self) -> list[list[Member]]:
        return list(grouped(self.members, attrgetter("key")))

    @cached_property
    def around_deploys(self) -> set[Member]:
        return {holder for deploy in self.deploys for holder in deploy.at.holders}


def grouped(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> Iterable[list[_Item]]:
    groups: dict[Hashable, list[_Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.values()


def rehearse(
    workflow: Workflow, events: list[Event], callees: Mapping[str, Workflow], declarations: Sequence[Declaration]
) -> Rehearsal:
    starts = [(Position(Run(workflow, event)), _values(workflow, event)) for event in events]
    player = _Player(callees, Rehearsal(declarations), _MAX_LEGS * len(starts))
    player.play_workflow(workflow, starts, depth=0)
    return player.rehearsal


@dataclass
class _Player:
    callees: Mapping[str, Workflow]
    rehearsal: Rehearsal
    legs_left: int

    def play_workflow(self, workflow: Workflow, starts: list[tuple[Position, Values]], depth: int) -> None:
        starts = [(at, replace(values, env=(workflow.env,))) for at, values in starts]
        starts = [(self._join(workflow.blocks, at, values), values) for at, values in starts]
        passed: dict[str, set[int]] = {}
        for job in _in_order(workflow):
            scoped = [(replace(at, jobs=(*at.jobs, job)), _job_values(job, values)) for at, values in starts]
            held = {index for index, (_, values) in enumerate(scoped) if _may_run(job, values, passed, index)}
            passed[job.id] = held
            chosen = [scoped[i] for i in sorted(held)] or [(replace(at, certain=False), v) for at, v in scoped]
            if job.blocks or job.calls or job.environment:
                self._play_job(job, chosen, depth)
        if depth == 0 and passed and all(passed.values()):
            busy = set().union(*passed.values())
            self.rehearsal.idle |= {at.run for index, (at, _) in enumerate(starts) if index not in busy}

    def _play_job(self, job: Job, starts: list[tuple[Position, Values]], depth: int) -> None:
        callee = self.callees.get(job.calls or "") if depth < _MAX_CALL_DEPTH else None
        legs = (leg for at, values in starts for leg in _legs(job, at, values))
        calls = []
        for at, values in itertools.islice(legs, max(self.legs_left, 0)):
            self.legs_left -= 1
            inside = self._join(job.blocks, at, values)
            if environment := _environment(job, values):
                self.rehearsal.deploys.append(Deploy(inside, job, environment))
            if callee:
                called = _call_values(job, callee, values)
                calls.append((replace(inside, inputs=called.contexts["inputs"]), called))
        if callee and calls:
            self.play_workflow(callee, calls, depth + 1)

    def _join(self, blocks: list[Block], at: Position, values: Values) -> Position:
        """A list is taken whole or not at all, so none of its groups is held around another."""
        joined: dict[GroupKey, Member] = {}
        for block in blocks:
            member = self._member(block, at, values)
            if member and joined.setdefault(member.key, member) is not member:
                self.rehearsal.failures.append(Failure(at, block, listed_twice(member.group, "")))
        self.rehearsal.members += joined.values()
        return replace(at, holders=(*at.holders, *joined.values()))

    def _member(self, block: Block, at: Position, values: Values) -> Member | None:
        settings, own = _without_guesses(block.settings, values), at.run.workflow.namespace
        texts = [str(text) for text in block.settings.model_dump().values()]
        try:
            joined = evaluate_concurrency(settings, Scope(values.for_texts(texts), {}), "", own)
        except InvalidSpec as fault:
            # fromJSON of a value that lint made up proves nothing.
            if "fromjson" not in "".join(texts).lower():
                self.rehearsal.failures.append(Failure(at, block, fault))
            return None
        terms, home = terms_of(joined, own, self.rehearsal.declarations), joined.claim.namespace
        if home and own and terms.declarations and own not in terms.policy.allowed_namespaces:
            cause = f"the group {joined.group!r} of the namespace {home} does not list {own} in its allowedNamespaces"
            self.rehearsal.failures.append(Failure(at, block, InvalidSpec(".namespace", cause)))
            return None
        return Member(at, block, joined.group, home or own, (home or own, names.group_key(joined.group), own), terms)


def _environment(job: Job, values: Values) -> str:
    """A job whose environment comes out empty has none."""
    name = values.evaluate(job.environment or "")
    return to_text(name).strip() if is_truthy(name) else ""


def _without_guesses(settings: Concurrency, values: Values) -> Concurrency:
    def is_made_up(text: object) -> bool:
        return isinstance(text, str) and "<" in str(values.evaluate(text))

    update: dict[str, Json] = {name: value for name, value in _HARMLESS.items() if is_made_up(getattr(settings, name))}
    if settings.namespace and is_made_up(settings.namespace):
        update["namespace"] = f"unknown-{names.digest(str(values.evaluate(settings.namespace)), 12)}"
    return settings.model_copy(update=update)


def _values(workflow: Workflow, event: Event) -> Values:
    run = names.digest(f"{workflow.document.file}:{workflow.document.offset} {event.fingerprint}", 12)
    github: dict[str, Json] = {"workflow": workflow.identity, "job": None}
    github |= {key: placeholder(f"github.{key} {names.digest(run, 6)}") for key in ("run_id", "run_number")}
    contexts = {"inputs": event.inputs, "vars": {}, "env": {}, "needs": {}, "legs": {}, "matrix": {}, "strategy": {}}
    from_jobs = {"needs": run, "legs": run}
    if workflow.dialect is not Dialect.GITHUB:
        variables = {name: node.value for name, node in workflow.document["spec"]["vars"].mapping().items()}
        github |= {"run_attempt": "1", "workspace": names.WORKSPACE}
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
        legs, known = [{} for _ in range(UNKNOWN_LEGS)], False
    limit = job.node["strategy"]["max-parallel"] or job.node["strategy"]["maxParallel"]
    parallel = len(legs) if not limit else limit.content if isinstance(limit.content, int) else 1
    for index, leg in enumerate(legs):
        scoped = values.with_contexts(matrix=leg, strategy={"job-index": index, "job-total": len(legs)})
        salts = {} if known else {"matrix": f"{values.salts['needs']} {job.id} {index}"}
        if known and re.search(r"\bmatrix\.", job.condition) and not _holds(job, scoped):
            continue
        yield (
            replace(at, legs=(*at.legs, Leg(job, index, leg, parallel))),
            replace(scoped, salts={**values.salts, **salts}),
        )


def _call_values(job: Job, callee: Workflow, values: Values) -> Values:
    """A called workflow sees its caller's github context, github.workflow included."""
    declared = callee.document["on"]["workflow_call"]["inputs"].mapping()
    given = {name: declaration["default"] for name, declaration in declared.items()} | job.node["with"].mapping()
    inputs = {name: values.evaluate(n.content) if isinstance(n.content, str) else n.value for name, n in given.items()}
    salts = {context: salt for context, salt in values.salts.items() if context != "matrix"}
    salts["needs"] = salts["legs"] = f"{salts['needs']} {job.id} {values.contexts['strategy']}"
    return replace(values.with_contexts(inputs=inputs, matrix={}, strategy={}), salts=salts)
