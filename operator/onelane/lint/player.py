"""Plays a workflow through for each event, and notes which groups its members would join."""

import graphlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json
from onelane.api.spec import Concurrency
from onelane.expressions import is_truthy, to_text
from onelane.importers.declarations import UNKNOWN_LEGS, Declaration, terms_of
from onelane.importers.dialects import Dialect
from onelane.lint.blocks import Block, dotted_reads
from onelane.lint.conditions import holds, is_ruled_out, may_have_environment, may_run
from onelane.lint.event import Event, placeholder
from onelane.lint.rehearsal import Deploy, Failure, GroupKey, Leg, Member, Position, Rehearsal, Run
from onelane.lint.unknowns import Values
from onelane.lint.workflow import Job, Workflow
from onelane.plan import matrix
from onelane.plan.concurrency import evaluate_concurrency, listed_twice
from onelane.plan.scope import Scope
from onelane.plan.templates import map_strings

_MAX_CALL_DEPTH = 4
# Matrices of calls multiply, and the first few thousand legs show all that there is to see.
_MAX_LEGS = 2000
# What a setting counts as if it reads a value that lint made up.
_HARMLESS = {"cancel_in_progress": False, "weight": 1, "priority": 0}
_OWN_REPOSITORY = re.compile(r"github\.(repository|repository_owner)\s*==\s*'([^']*)'")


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
        blocks = [*workflow.blocks, *(block for job in workflow.jobs.values() for block in job.blocks)]
        reads = {
            name
            for block in blocks
            for text in block.settings.model_dump().values()
            for name in dotted_reads(str(text))
        }
        starts = [(at, replace(v, env=(workflow.env,), read_by_blocks=v.read_by_blocks | reads)) for at, v in starts]
        starts = [(self._join(workflow.blocks, at, values), values) for at, values in starts]
        # For each job, the starts for which it was seen to run, and those for which nothing rules that out.
        seen: dict[str, set[int]] = {}
        possible: dict[str, set[int]] = {}
        for job in _in_order(workflow):
            scoped = [(replace(at, jobs=(*at.jobs, job)), _job_values(job, values)) for at, values in starts]
            needs = [needed for needed in job.needs if needed in seen]
            seen[job.id], possible[job.id] = set(), set()
            for index, (_, values) in enumerate(scoped):
                if may_run(job, values, all(index in seen[needed] for needed in needs)):
                    seen[job.id].add(index)
                elif is_ruled_out(job, values, any(index not in possible[needed] for needed in needs)):
                    continue
                possible[job.id].add(index)
            if job.blocks or job.calls or job.environment:
                chosen = [scoped[index] for index in sorted(seen[job.id] or possible[job.id])]
                if not seen[job.id]:
                    chosen = [(replace(at, certain=False), values) for at, values in chosen]
                self._play_job(job, chosen, depth)
        if depth == 0 and seen:
            busy = {index for job_id in seen for index in seen[job_id] or possible[job_id]}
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
            elif may_have_environment(job, values):
                self.rehearsal.deploys.append(Deploy(replace(inside, certain=False), job, job.environment or ""))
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
    salts = {"github": event.key, "vars": "", **from_jobs}
    return Values(contexts | {"github": github | event.github}, salts, settled=event.settled)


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
        if known and re.search(r"\bmatrix\.", job.condition) and not holds(job, scoped):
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
    known = values if "matrix" in values.salts else replace(values, settled=values.settled | {"matrix"})
    settled = {name for name in values.settled if not name.startswith("inputs.")}
    settled |= {f"inputs.{name.lower()}" for name, n in given.items() if known.settles(dotted_reads(str(n.value)))}
    return replace(values.with_contexts(inputs=inputs, matrix={}, strategy={}), salts=salts, settled=frozenset(settled))
