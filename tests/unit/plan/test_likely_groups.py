import pytest

from onelane.plan.likely_groups import likely_groups
from tests.unit.controller.tracking import new_run

STEPS = {"steps": [{"run": "true"}]}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, set()),
        ({"concurrency": "${{ github.workflow }}-${{ inputs.x }}", "inputs": {"x": 1}}, {("ci", "deploy-1")}),
        ({"concurrency": "a-${{ inputs.x }}-b", "inputs": {"x": 1, "large": "x" * 20_000}}, {("ci", "a-*")}),
        ({"concurrency": ["a", {"group": "b", "namespace": "shared"}]}, {("ci", "a"), ("shared", "b")}),
        ({"concurrency": "run", "jobs": {"a": STEPS | {"concurrency": "job"}}}, {("ci", "run")}),
        ({"jobs": {"a": STEPS | {"concurrency": " gpu-${{ matrix.n }}"}, "b": STEPS}}, {("ci", "gpu-*")}),
        ({"jobs": {"a": STEPS | {"concurrency": {"group": 7, "namespace": "${{ inputs.x }}"}}}}, {(None, "7")}),
        ({"jobs": {"a": STEPS | {"concurrency": "Deploy ${{ inputs.empty }}"}}}, {("ci", "deploy*")}),
        ({"jobs": {f"j{n}": STEPS | {"concurrency": f"g{n}"} for n in range(40)}}, {("ci", "*")}),
        ({"concurrency": [[], {"group": None}], "jobs": 3}, {("ci", "array"), ("ci", "")}),
    ],
)
def test_what_a_run_may_ask_for_is_told_without_reading_its_jobs(spec, expected):
    found = likely_groups(new_run("run", workflow="deploy", **spec))
    assert {(each.namespace, each.start + "*" * each.is_open) for each in found} == expected
