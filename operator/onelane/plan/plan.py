"""A valid run, and the evaluation of its groups, matrices and pods."""

import graphlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from onelane.api import names
from onelane.api.fields import InvalidSpec, Json
from onelane.api.spec import MAX_JOBS, RunSpec, blocks_of
from onelane.expressions import MAX_TEXT, Budget, Expression, Outcome, parse_condition, to_text
from onelane.plan import matrix
from onelane.plan.concurrency import Groups, evaluate_blocks, knows_group
from onelane.plan.scope import Scope
from onelane.plan.templates import map_strings

# A heavy run takes up a worker and a thread, so evaluating it must end within seconds.
_WORK_FOR_A_RUN = 64 * MAX_TEXT
_TOO_MUCH_WORK = "it takes more than its share of the work that one run may cost; use fewer legs or smaller values"


class OwnGroup(InvalidSpec):
    """A job names the group that its run holds."""


@dataclass(frozen=True)
class LegSettings:
    fail_fast: bool = False
    max_parallel: int | None = None


@dataclass(frozen=True)
class Plan:
    spec: RunSpec
    workflow: str | None
    run_id: str
    # The bytes to reckon with for all of the stored run but its status.
    size: int = 0
    # The run's own, where it is known.
    namespace: str = ""
    # The first release left github.run_attempt and github.workspace null, and a run that it began must go on so.
    from_first_release: bool = False
    # By key, for the jobs and legs whose very pods the preview has built. They need not be built again to be judged.
    has_steps: dict[str, bool] = field(default_factory=dict, init=False, repr=False, compare=False)
    _concurrency: list[Groups] = field(default_factory=list, init=False, repr=False, compare=False)

    @cached_property
    def has_retries(self) -> bool:
        return any(job.retry for job in self.spec.jobs.values())

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Job ids, each after those it needs."""
        graph = {job_id: job.needs for job_id, job in sorted(self.spec.jobs.items())}
        return tuple(graphlib.TopologicalSorter(graph).static_order())

    @cached_property
    def ancestors(self) -> dict[str, frozenset[str]]:
        found: dict[str, frozenset[str]] = {}
        for job_id in self.order:
            needs = self.spec.jobs[job_id].needs
            found[job_id] = frozenset(needs).union(*(found[needed] for needed in needs))
        return found

    @property
    def concurrency(self) -> Groups:
        # Before Python 3.12, all instances share the lock of a cached_property, so a slow plan would hold up the rest.
        if not self._concurrency:
            blocks = blocks_of(self.spec.concurrency, "spec.concurrency")
            self._concurrency.append(evaluate_blocks(blocks, self.scope(), self.namespace) if blocks else ())
        return self._concurrency[0]

    def condition(self, job_id: str) -> Expression:
        return parse_condition(self.spec.jobs[job_id].condition or "success()")

    def budget(self, legs: int = 1) -> Budget:
        """One job's or leg's share of the run's work. It is fixed, so that each evaluation of a job ends alike."""
        return Budget(_WORK_FOR_A_RUN // min(len(self.spec.jobs) * legs, MAX_JOBS), _TOO_MUCH_WORK)

    def github(self, name: str) -> str | None:
        value = self.spec.github.get(name)
        return None if value is None else to_text(value)

    def scope(self, job_id: str | None = None) -> Scope:
        """What a run's concurrency reads. With a job's id, github.job is set."""
        spec, earlier = self.spec, self.spec.rerun_of
        github = {"workflow": self.workflow, "run_id": earlier.run_id if earlier else self.run_id, "job": job_id}
        github |= ({} if self.from_first_release else {"run_attempt": "1", "workspace": names.WORKSPACE}) | spec.github
        github |= {"run_attempt": str(earlier.run_attempt)} if earlier else {}
        contexts = {"github": github, "inputs": spec.inputs, "vars": spec.vars, "env": {}}
        secrets = {name.lower(): key for name, key in spec.secrets.items()}
        return Scope(contexts, secrets, budget=self.budget()).with_env(spec.env, "spec.env")

    def needs_scope(self, job_id: str, needs: Mapping[str, Json] | None, legs: Json = None) -> Scope:
        """What a job's strategy reads. Without `needs` it is a preview."""
        scope = self.scope(job_id).with_contexts(needs=needs or {}, legs=legs or {}, matrix={}, strategy={})
        return replace(scope, unknown=frozenset({"needs", "legs"})) if needs is None else scope

    def legs(self, job_id: str, scope: Scope) -> list[matrix.Leg] | None:
        """None in a preview, if the matrix comes from another job."""
        strategy, path = self.spec.jobs[job_id].strategy, f"spec.jobs.{job_id}.strategy.matrix"
        assert strategy is not None
        known: list[bool] = []
        map_strings(strategy.matrix, path, lambda text, field: known.append(scope.knows(text, field)))
        if not all(known):
            return None
        legs = matrix.expand(map_strings(strategy.matrix, path, scope.value), path, scope.budget)
        # As the API server will return them, so that a leg evaluates alike before and after it is stored.
        return [json.loads(json.dumps(leg, sort_keys=True)) for leg in legs]

    def leg_settings(self, job_id: str, scope: Scope) -> LegSettings:
        strategy, path = self.spec.jobs[job_id].strategy, f"spec.jobs.{job_id}.strategy"
        if strategy is None:
            return LegSettings()
        limit = strategy.max_parallel
        if isinstance(limit, str):
            setting = f"{path}.maxParallel"
            text = scope.text(limit, setting).strip() if scope.knows(limit, setting) else "1"
            if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
                raise InvalidSpec(setting, f"must give a whole number above 0, not {text[:40]!r}")
            limit = int(text)
        return LegSettings(scope.flag(strategy.fail_fast, f"{path}.failFast"), limit)

    def leg_scope(self, key: str, scope: Scope, values: matrix.Leg | None, total: int) -> Scope:
        """Adds a leg's matrix and strategy to its job's `needs_scope`. The job's env comes with `job_scope`."""
        scope = scope.with_budget(self.budget(total))
        settings = self.leg_settings(names.job_id_of(key), scope)
        strategy = {
            "job-index": names.leg_index(key),
            "job-total": total,
            "fail-fast": settings.fail_fast,
            "max-parallel": settings.max_parallel or total,
        }
        return scope.with_contexts(matrix=values or {}, strategy=strategy)

    def job_scope(self, job_id: str, scope: Scope) -> Scope:
        return scope.with_env(self.spec.jobs[job_id].env, f"spec.jobs.{job_id}.env")

    def condition_holds(self, job_id: str, scope: Scope, outcome: Outcome) -> bool | None:
        """Whether a job's `if` holds, or None if a preview cannot tell."""
        if not self.spec.jobs[job_id].condition:
            return outcome.success
        condition = self.condition(job_id)
        if not condition.uses_status and not outcome.success:
            return False
        return scope.holds(condition, self.spec.jobs[job_id].env, f"spec.jobs.{job_id}", outcome)

    def job_concurrency(self, job_id: str, scope: Scope) -> Groups:
        """A preview leaves out the groups whose names it cannot know."""
        blocks = blocks_of(self.spec.jobs[job_id].concurrency, f"spec.jobs.{job_id}.concurrency")
        known = {path: block for path, block in blocks.items() if knows_group(block, scope, path)}
        joined = evaluate_blocks(known, scope, self.namespace)
        held_by_run = {each.key(self.namespace) for each in self.concurrency}
        for path, each in zip(known, joined, strict=True):
            if each.key(self.namespace) in held_by_run:
                cause = f"{each.group[:100]!r} is its own run's group, so the job would wait for ever; give it another"
                raise OwnGroup(f"{path}.group", cause)
        return joined
