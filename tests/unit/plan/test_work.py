"""No spec keeps the operator's one thread busy for long, and ordinary large ones are accepted."""

import pytest

from onelane.api.status import JobStatus, RunStatus
from onelane.plan.pod_template import build_pod
from onelane.runs.graph import Graph
from tests.unit.plan.builders import accept, job, refuse, with_job

MANY = 10_000
WIDE = {"matrix": {"x": list(range(256))}}
HEAVY = {
    "reading": {"run": "${{ contains(inputs.list, 'x') }}"},
    "operators": {"run": ("${{ " + "0||" * 5000 + "1 }}") * 2},
    "values": {"run": "echo ${{ 1 }};" * 2000},
    "script": {"steps": [{"run": "#" * 100_000}] * 3},
    "env": {"env": {f"V{number}": "" for number in range(500)}, "steps": [{"run": ""}] * 20},
    "command": {"steps": [{"command": ["x"] * MANY}]},
    "shell": {"steps": [{"run": "", "shell": "sh " + "x " * 2000 + "{0}"}] * 8},
    "template": {"podTemplate": {"spec": {"tolerations": [{}] * MANY}}},
}


@pytest.mark.parametrize("heavy", HEAVY.values(), ids=HEAVY)
def test_what_one_job_may_cost_256_legs_may_not(heavy):
    inputs = {"list": [0] * MANY}

    accept(inputs=inputs, **with_job(**heavy))
    assert "more than its share of the work" in refuse(inputs=inputs, **with_job(strategy=WIDE, **heavy))


def test_the_expressions_of_a_job_share_one_budget():
    reading = "${{ contains(inputs.text, 'y') }}"
    inputs = {"text": "x" * 400_000}

    accept(inputs=inputs, **with_job(reading * 100))
    assert "more than its share" in refuse(inputs=inputs, **with_job(steps=[{"run": reading * 100}] * 2))


def test_a_matrix_that_excludes_nearly_all_of_a_huge_product_is_refused():
    matrix = {name: list(range(100)) for name in "abcdef"} | {"exclude": [{"a": 0}]}
    jobs = {f"job-{number}": job() for number in range(100)} | {"a": job(strategy={"matrix": matrix})}

    assert refuse(jobs=jobs).startswith("spec.jobs.a.strategy.matrix: it takes more than its share")


def test_an_ordinary_job_may_have_256_legs():
    script = 'kubectl --namespace "$NAMESPACE" rollout status deployment/billing\n' * 60 + "echo ${{ matrix.x }}"
    env = {f"VARIABLE_{number}": "${{ github.ref }}-${{ inputs.name || 'default' }}" for number in range(30)}

    accept(env=env, **with_job(strategy=WIDE, steps=[{"run": script, "if": "matrix.x >= 0"}] * 12))


def test_evaluating_a_job_again_and_again_never_uses_up_its_share():
    jobs = {f"job-{number}": job() for number in range(255)} | with_job(**HEAVY["reading"])["jobs"]
    plan = accept(inputs={"list": [0] * 5000}, jobs=jobs)
    graph = Graph(plan, RunStatus(jobs={"a": JobStatus()}))

    pods = [build_pod(plan.spec, "a", scope) for scope in (graph.job_scope("a"), graph.needs_scope("a"))]
    assert pods == [build_pod(plan.spec, "a", graph.job_scope("a")), build_pod(plan.spec, "a", graph.needs_scope("a"))]
