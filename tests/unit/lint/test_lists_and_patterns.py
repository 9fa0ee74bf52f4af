"""Lists, weights, priorities and patterns, as lint and a dry run see them."""

import json

import pytest
import yaml

from tests.unit.lint.test_lint import ON_MAIN, block, matrix, run, workflow


def declared(name="policy", **spec):
    return json.dumps({"kind": "ConcurrencyGroup", "metadata": {"name": name}, "spec": spec})


def sweep(*blocks):
    return workflow(ON_MAIN, jobs={"work": {"strategy": matrix(), "concurrency": list(blocks)}})


def rivals(**more):
    return [run(name, ["own-" + name, block("db", True, **more)], "", workflow=name) for name in "ab"]


def with_input(declaration, *blocks):
    return workflow(json.dumps({"workflow_dispatch": {"inputs": {"n": declaration}}}), list(blocks))


A_LEG = "leg-${{ matrix.region }}"
IN_LINE = {"queue": "max"}
WEIGHED = block("gpus", weight="${{ inputs.n }}", priority="${{ inputs.n }}")
# The files, and the rule and field of each finding.
CASES = {
    "lists in opposite orders": (
        [workflow(concurrency=[block(name, **IN_LINE) for name in order]) for order in ("xy", "yx")],
        [],
    ),
    "an empty list": ([workflow(concurrency=[])], ["invalid-block concurrency"]),
    "nine groups": ([workflow(concurrency=list("abcdefghi"))], ["invalid-block concurrency"]),
    "a group twice": ([workflow(concurrency=["a", "b", "A"])], ["invalid-block concurrency[2]"]),
    "a group twice for one event": (
        [workflow("push", ["main", "${{ github.ref_name }}"])],
        ["invalid-block concurrency[1]"],
    ),
    "one name in two namespaces": ([run("a", ["db", block("db", namespace="shared")])], []),
    "two bad blocks": (
        [workflow(concurrency=[block("a", weight=0), "b", block("c", priority="high")])],
        ["invalid-block concurrency[0].weight", "invalid-block concurrency[2].priority"],
    ),
    "a weight that only a run knows": ([with_input({"type": "number"}, WEIGHED)], []),
    "a weight that can be 0": (
        [with_input({"type": "choice", "options": [2, 0]}, "a", WEIGHED)],
        ["invalid-block concurrency[1].weight"],
    ),
    "a job in its run's second group": (
        [run("a", ["x", "y"], jobs={"main": {"concurrency": ["z", "y"]}})],
        ["own-group spec.jobs.main.concurrency[1]"],
    ),
    "legs that share their second group": ([sweep(A_LEG, "gpus")], ["matrix-eviction jobs.work.concurrency[1]"]),
    "legs with room for all but a waiter": ([sweep(A_LEG, "gpus"), declared(group="gpus", limit=2)], []),
    "legs with room for all": ([sweep(block("gpus", True, weight=2)), declared(group="gpus", limit=6)], []),
    "legs too heavy for the limit": (
        [sweep(block("gpus", True, weight=2)), declared(group="gpus", limit=5)],
        ["matrix-eviction jobs.work.concurrency[0].group"],
    ),
    "rivals with room for both": ([*rivals(), declared("db", limit=2)], []),
    "rivals that each need all": (
        [*rivals(weight="all"), declared("db", limit=2)],
        ["shared-group spec.concurrency[1].group"] * 2,
    ),
    "a pattern that queues": ([sweep("Preview-1"), declared(pattern="preview-*", **IN_LINE)], []),
    "a longer pattern that does not": (
        [sweep("preview-1"), declared(pattern="p*", **IN_LINE), declared(pattern="preview-*")],
        ["matrix-eviction jobs.work.concurrency[0]"],
    ),
    "a name over a pattern": ([sweep("pr"), declared(pattern="pr*"), declared("pr", **IN_LINE)], []),
    "a star in a name": ([declared(group="preview-*")], ["literal-star spec.group"]),
    "a star in a name that is used": ([run("a", "a*", ""), declared(group="a*")], []),
    "a priority that the block's queue ignores": (
        [run("a", ["x", block("y", priority=1, queue="none")])],
        ["unused-priority spec.concurrency[1].priority"],
    ),
    "a priority that the policy ignores": (
        [run("a", block("y", priority=1, **IN_LINE), ""), declared(pattern="*", queue="single")],
        ["unused-priority spec.concurrency.priority"],
    ),
    "a priority whose queue the policy sets": ([run("a", block("y", priority=1), ""), declared("y", **IN_LINE)], []),
    "a priority whose policy is unknown": ([run("a", block("y", priority=1))], []),
}


@pytest.mark.parametrize("case", CASES)
def test_what_lint_finds(onelane, write, case):
    texts, expected = CASES[case]
    report = json.loads(onelane("lint", *(write(f"{n}.yml", text) for n, text in enumerate(texts)), "-o", "json").out)

    assert report["errors"] == []
    assert [f"{each['rule']} {each['field']}" for each in report["findings"]] == expected


def test_a_pattern_beside_a_group_is_refused_on_its_line(onelane, write):
    result = onelane("lint", write("group.yml", "kind: ConcurrencyGroup\nspec:\n  group: a\n  pattern: a*\n"))

    assert result.code == 2
    assert "group.yml:4: spec.pattern: it cannot be set together with group" in result.err


LIST = """
concurrency:
  - model
  - group: gpus
    queue: max
    cancel-in-progress: false
    weight: WEIGHT
    priority: -5
jobs: {fit: {steps: [{run: fit}]}}
"""
DIALECTS = {
    "GitHub": "on: workflow_dispatch" + LIST,
    "H2O": "id: train" + LIST,
    "WorkflowRun": "apiVersion: onelane.dev/v1alpha1\nkind: WorkflowRun\nmetadata: {name: train}\nspec:"
    + LIST.replace("\n", "\n  "),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_fault_in_a_list_is_shown_on_its_line(onelane, write, dialect):
    text = DIALECTS[dialect].replace("WEIGHT", "0")
    line = 1 + text[: text.index("weight")].count("\n")
    file = write("train.yml", text)

    for told in (onelane("lint", file).out, onelane("submit", file, "--dry-run", "--image", "alpine").err):
        assert f"train.yml:{line}: " in told
        assert "concurrency[1].weight: must be a whole number above 0 or all" in told


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("weight", [2, "all", "${{ 2 }}"])
def test_a_dry_run_prints_a_list_as_it_applies(onelane, write, dialect, weight):
    file = write("train.yml", DIALECTS[dialect].replace("WEIGHT", str(weight)))

    printed = onelane("submit", file, "--dry-run", "--image", "alpine").out

    cancel = "cancel-in-progress" if dialect == "WorkflowRun" else "cancelInProgress"
    gpus = {"group": "gpus", "queue": "max", cancel: False, "weight": weight, "priority": -5}
    assert yaml.safe_load(printed)["spec"]["concurrency"] == ["model", gpus]
    assert onelane("lint", write("run.yaml", printed)).code == 0
