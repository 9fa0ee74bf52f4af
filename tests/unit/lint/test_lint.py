"""Each finding, beside the near misses that must stay clean."""

import json
from pathlib import Path

import pytest

from hack.harness.space import manifest, script

EXAMPLES = Path(__file__).parents[3] / "examples"
USUAL = "${{ github.workflow }}-${{ github.ref }}"
ON_MAIN = "{push: {branches: [main]}}"
IS_PULL_REQUEST = "${{ github.event_name == 'pull_request' }}"


def block(group, cancel=False, **more):
    return {"group": group, "cancel-in-progress": cancel, **more}


def workflow(on="push", concurrency=None, name=None, jobs=None, **job):
    """Its concurrency is on line 2, and its jobs are on line 3."""
    jobs = jobs or {"work": {"steps": [{"uses": "actions/checkout@v4"}], **job}}
    return f"on: {on}\nconcurrency: {json.dumps(concurrency)}\njobs: {json.dumps(jobs)}\nname: {name or ''}\n"


def matrix(count=3, **strategy):
    return {"matrix": {"region": ["eu", "us", "ap"][:count]}, **strategy}


def run(name, concurrency, namespace="ci", **spec):
    body = {"kind": "WorkflowRun", "metadata": {"name": name, "namespace": namespace}}
    return json.dumps(body | {"spec": {"concurrency": concurrency, "jobs": {"main": {}}, **spec}})


def h2o(name, group):
    return f"id: {name}\ninputs: {{model: {{type: string}}}}\nconcurrency:\n  group: {group}\njobs: {{train: {{}}}}"


CALL = {"uses": "./.github/workflows/b.yml"}
CALLED_WITH_REGION = "{workflow_call: {inputs: {region: {type: string}}}}"
FROM_A_JOB = {"plan": {}, "work": {"needs": "plan", "strategy": {"matrix": "${{ fromJSON(needs.plan.outputs.legs) }}"}}}
PROTECTED = "kind: ConcurrencyGroup\nmetadata: {name: prod}\nspec: {protected: true}"
SHARED = "kind: ConcurrencyGroup\nmetadata: {name: db, namespace: shared}\nspec: {allowedNamespaces: [ci, other]}"
SHARED_SINGLE = SHARED.replace("spec: {", "spec: {queue: single, ")


def rivals(ours, theirs, namespace="ci"):
    """Two workflows that cancel in a group db, of these namespaces."""
    first = run("a", block("db", True, namespace=ours), workflow="a")
    return f"{first}\n---\n{run('b', block('db', True, namespace=theirs), namespace, workflow='b')}"


def guest_job(namespace):
    return run("a", "db", jobs={"main": {"concurrency": block("db", namespace=namespace)}})


def after_a_sweep(group, **sweep):
    return run("a", None, jobs={"fit": sweep, "pick": {"needs": "fit", "retry": 2, "concurrency": group}})


# A rule, files that raise it, and files that differ from those in as little as possible and are clean.
CASES = {
    "a queue that cancels": (
        "invalid-block",
        [workflow(concurrency=block(USUAL, True, queue="max"))],
        [workflow(concurrency=block(USUAL, False, queue="max"))],
    ),
    "a queue that cancels for one event": (
        "invalid-block",
        [workflow("[push, pull_request]", block(USUAL, IS_PULL_REQUEST, queue="max"))],
        [workflow("[push]", block(USUAL, IS_PULL_REQUEST, queue="max"))],
    ),
    "a group that is empty for one event": (
        "invalid-block",
        [workflow("[push, pull_request]", "${{ github.head_ref }}")],
        [workflow("[push, pull_request]", "${{ github.head_ref || github.run_id }}")],
    ),
    "a secret in a group": (
        "invalid-block",
        [workflow(concurrency="x-${{ secrets.TOKEN }}")],
        [workflow(concurrency="rotate-secrets.TOKEN")],
    ),
    "the legs of a job without a matrix": (
        "invalid-block",
        [after_a_sweep("${{ legs.fit[1].outputs.model }}")],
        [after_a_sweep("${{ legs.fit[1].outputs.model }}", strategy=matrix())],
    ),
    "the legs of a job that is not needed": (
        "invalid-block",
        [after_a_sweep("${{ join(legs.pick.*.matrix.region) }}", strategy=matrix())],
        [after_a_sweep("${{ join(legs.fit.*.matrix.region) }}", strategy=matrix())],
    ),
    "a github value that no run has": (
        "invalid-block",
        [run("a", "${{ github.run_attempts }}")],
        [run("a", "${{ github.run_attempt }}")],
    ),
    "a sweep that is larger than a queue": (
        "matrix-eviction",
        [workflow(jobs={"fit": {"concurrency": "gpus", "strategy": {"matrix": {"seed": list(range(110))}}}})],
        [
            workflow(
                jobs={
                    "fit": {"concurrency": block("gpus", queue="max"), "strategy": {"matrix": {"seed": [*range(110)]}}}
                }
            )
        ],
    ),
    "a misspelled key": (
        "invalid-block",
        [workflow(concurrency={"group": USUAL, "cancel-in-progres": True})],
        [workflow(concurrency={"group": USUAL, "cancel_in_progress": True})],
    ),
    "a matrix in the workflow's group": (
        "invalid-block",
        [workflow(concurrency="x-${{ matrix.region }}", strategy=matrix())],
        [workflow(jobs={"work": {"concurrency": "x-${{ matrix.region }}", "strategy": matrix()}})],
    ),
    "a job in its workflow's group, spelled another way": (
        "own-group",
        [
            workflow(
                concurrency="CI-${{ github.ref }}", jobs={"a": {"concurrency": "${{ format('ci-{0}', github.ref) }}"}}
            )
        ],
        [
            workflow(
                concurrency="CI-${{ github.ref }}", jobs={"a": {"concurrency": "${{ format('a-{0}', github.ref) }}"}}
            )
        ],
    ),
    "a called workflow, which has its caller's name": (
        "own-group",
        [workflow(concurrency=USUAL, name="A", jobs={"call": CALL}), workflow("workflow_call", USUAL, "B")],
        [workflow(concurrency=USUAL, name="A", jobs={"call": CALL}), workflow("workflow_call", f"b-{USUAL}", "B")],
    ),
    "two workflows that group by the ref alone": (
        "shared-group",
        [
            workflow(concurrency=block("${{ github.ref }}", True)),
            workflow(concurrency="refs/heads/${{ github.ref_name }}"),
        ],
        [workflow(concurrency=block(USUAL, True)), workflow(concurrency=USUAL)],
    ),
    "two files with one name": (
        "shared-group",
        [workflow(concurrency=USUAL, name="CI"), workflow(concurrency=USUAL, name="ci")],
        [workflow(concurrency=USUAL, name="CI"), workflow(concurrency=USUAL, name="Docs")],
    ),
    "one literal group": (
        "shared-group",
        [workflow(ON_MAIN, block("deploy", True)), workflow("workflow_dispatch", "deploy")],
        [workflow(ON_MAIN, "deploy"), workflow("workflow_dispatch", "deploy")],
    ),
    "one template, on events that may not meet": (
        "shared-group",
        [workflow("push", block("ci-${{ github.ref }}", True)), workflow(ON_MAIN, "ci-${{ github.ref }}")],
        [workflow("pull_request", block("ci-${{ github.ref }}", True)), workflow(ON_MAIN, "ci-${{ github.ref }}")],
    ),
    "a workflow that cleans up after a pull request": (
        "shared-group",
        [workflow("pull_request", "pr-${{ github.head_ref }}"), workflow("pull_request", "pr-${{ github.head_ref }}")],
        [
            workflow("pull_request", "pr-${{ github.head_ref }}"),
            workflow("{pull_request: {types: [closed]}}", block("pr-${{ github.head_ref }}", True)),
        ],
    ),
    "two H2O workflows": (
        "shared-group",
        [h2o("train", "m-${{ .inputs.model }}"), h2o("score", "m-${{ .inputs.model }}")],
        [h2o("train", "train-${{ .inputs.model }}"), h2o("score", "score-${{ .inputs.model }}")],
    ),
    "two runs": (
        "shared-group",
        [run("a", block("prod", True), workflow="lint"), run("b", "prod", workflow="ship")],
        [run("a", block("prod", True), workflow="lint"), run("b", "prod", "other", workflow="ship")],
    ),
    "a canceling group without the ref": (
        "cancels-other-branches",
        [workflow("push", block("${{ github.workflow }}", True))],
        [workflow(ON_MAIN, block("${{ github.workflow }}", True))],
    ),
    "a pull request's number, which a push lacks": (
        "cancels-other-branches",
        [workflow("[push, pull_request]", block("ci-${{ github.event.pull_request.number }}", True))],
        [workflow("[push, pull_request]", block("ci-${{ github.event.pull_request.number || github.ref }}", True))],
    ),
    "pull_request_target, whose ref is the base": (
        "cancels-other-branches",
        [workflow("pull_request_target", block(USUAL, True))],
        [workflow("pull_request", block(USUAL, True))],
    ),
    "a && b || c": (
        "cancels-other-branches",
        [workflow("push", block("${{ github.ref == 'refs/heads/main' && github.ref || 'other' }}", True))],
        [workflow("push", block("${{ github.ref == 'refs/heads/main' && 'main' || github.ref }}", True))],
    ),
    "a job that only some branches run": (
        "cancels-other-branches",
        [workflow(jobs={"a": {"if": "github.ref != 'refs/heads/main'", "concurrency": block("docs", True)}})],
        [workflow(jobs={"a": {"if": "github.ref == 'refs/heads/main'", "concurrency": block("docs", True)}})],
    ),
    "pull requests, unless they have closed": (
        "cancels-other-branches",
        [workflow("{pull_request: {types: [opened]}}", block("publish", True))],
        [workflow("{pull_request: {types: [closed]}}", block("publish", True))],
    ),
    "legs that cancel each other": (
        "matrix-eviction",
        [workflow(jobs={"a": {"strategy": matrix(2), "concurrency": block(USUAL, True)}})],
        [workflow(jobs={"a": {"strategy": matrix(2), "concurrency": block(USUAL + "${{ matrix.region }}", True)}})],
    ),
    "a third leg, which supersedes the second": (
        "matrix-eviction",
        [workflow(jobs={"a": {"strategy": matrix(3), "concurrency": "deploy"}})],
        [workflow(jobs={"a": {"strategy": matrix(2), "concurrency": "deploy"}})],
    ),
    "legs without queue: max": (
        "matrix-eviction",
        [workflow(jobs={"a": {"strategy": matrix(), "concurrency": block("deploy", queue="single")}})],
        [workflow(jobs={"a": {"strategy": matrix(), "concurrency": block("deploy", queue="max")}})],
    ),
    "legs that run at once": (
        "matrix-eviction",
        [workflow(jobs={"a": {"strategy": matrix(**{"max-parallel": 2}), "concurrency": block(USUAL, True)}})],
        [workflow(jobs={"a": {"strategy": matrix(**{"max-parallel": 1}), "concurrency": block(USUAL, True)}})],
    ),
    "legs that an if picks": (
        "matrix-eviction",
        [run("a", None, jobs={"a": {"strategy": matrix(), "if": "matrix.region != ''", "concurrency": "x"}})],
        [run("a", None, jobs={"a": {"strategy": matrix(), "if": "matrix.region == 'eu'", "concurrency": "x"}})],
    ),
    "legs that another job computes": (
        "matrix-eviction",
        [workflow(jobs=FROM_A_JOB | {"work": FROM_A_JOB["work"] | {"concurrency": "x"}})],
        [workflow(jobs=FROM_A_JOB | {"work": FROM_A_JOB["work"] | {"concurrency": "x-${{ matrix.app.name }}"}})],
    ),
    "legs that call a workflow": (
        "matrix-eviction",
        [
            workflow(jobs={"a": CALL | {"strategy": matrix(), "with": {"region": region}}})
            if region
            else workflow(CALLED_WITH_REGION, "x-${{ inputs.region }}")
            for region in ("eu", None)
        ],
        [
            workflow(jobs={"a": CALL | {"strategy": matrix(), "with": {"region": "${{ matrix.region }}"}}}),
            workflow(CALLED_WITH_REGION, "x-${{ inputs.region }}"),
        ],
    ),
    "a deploy in a canceling workflow": (
        "cancelable-deploy",
        [workflow(ON_MAIN, block(USUAL, True), environment="prod")],
        [workflow(ON_MAIN, block(USUAL, False), environment="prod")],
    ),
    "a deploy on the branch that cancels": (
        "cancelable-deploy",
        [workflow("[push, pull_request]", block(USUAL, IS_PULL_REQUEST), environment={"name": "prod"})],
        [
            workflow(
                "[push, pull_request]",
                block(USUAL, IS_PULL_REQUEST),
                environment={"name": "prod"},
                **{"if": "github.event_name == 'push'"},
            )
        ],
    ),
    "a deploy in a group that is not protected": (
        "cancelable-deploy",
        [workflow(ON_MAIN, block("prod", True), environment="prod"), PROTECTED.replace("true", "false")],
        [workflow(ON_MAIN, block("prod", True), environment="prod"), PROTECTED],
    ),
    "a job in its run's group, with the namespace spelled out": ("own-group", [guest_job("ci")], [guest_job("shared")]),
    "one name in one namespace": ("shared-group", [rivals("ci", None)], [rivals("ci", "shared"), SHARED_SINGLE]),
    "guests that the group lets cancel": (
        "shared-group",
        [rivals("shared", "shared"), SHARED_SINGLE],
        [rivals("shared", "shared"), SHARED],
    ),
    "guests from one namespace": (
        "shared-group",
        [rivals("shared", "shared"), SHARED_SINGLE],
        [rivals("shared", "shared", "other"), SHARED_SINGLE],
    ),
    "a guest that is not listed": (
        "invalid-block",
        [run("a", block("db", namespace="shared"), "stranger"), SHARED],
        [run("a", block("db", namespace="shared"), "other"), SHARED],
    ),
    "a namespace that cannot be one": (
        "invalid-block",
        [workflow(concurrency=block("db", namespace="${{ github.ref }}"))],
        [workflow(concurrency=block("db", namespace="${{ vars.HOME }}"))],
    ),
}


@pytest.fixture
def lint(onelane, write):
    def lint(*texts, flags=()):
        files = [write(f".github/workflows/{name}.yml", text) for name, text in zip("ab", texts, strict=False)]
        result = onelane("lint", *files, "-o", "json", *flags)
        findings = json.loads(result.out)["findings"]
        assert (result.code, result.err) == (1 if findings else 0, "")
        return findings

    return lint


@pytest.mark.parametrize("case", CASES)
def test_a_fault_is_found(lint, case):
    rule, faulty, _ = CASES[case]
    findings = lint(*faulty)
    assert {finding["rule"] for finding in findings} == {rule}
    assert rule == "invalid-block" or all(finding["fixes"] for finding in findings)


@pytest.mark.parametrize("case", CASES)
def test_its_near_miss_is_clean(lint, case):
    assert lint(*CASES[case][2]) == []


@pytest.mark.parametrize(
    "case",
    [
        "a group that is empty for one event",
        "a secret in a group",
        "a job in its workflow's group, spelled another way",
        "a called workflow, which has its caller's name",
        "two files with one name",
        "two workflows that group by the ref alone",
        "a canceling group without the ref",
        "pull_request_target, whose ref is the base",
        "legs that cancel each other",
        "legs that another job computes",
    ],
)
def test_the_better_group_mends_the_fault(lint, case):
    texts = list(CASES[case][1])
    for finding in lint(*texts):
        index = "ab".index(Path(finding["file"]).stem)
        lines = texts[index].splitlines()
        key, _, value = lines[finding["line"] - 1].partition(": ")
        holder = document = {key: json.loads(value)}
        *path, last = finding["field"].split(".")
        for step in path:
            holder = holder[step]
        holder[last] = finding["betterGroup"]
        lines[finding["line"] - 1] = f"{key}: {json.dumps(document[key])}"
        texts[index] = "\n".join(lines)
    assert texts != CASES[case][1]
    assert lint(*texts) == []


FOLDED = """
name: Déploiement
on:
  push:
    branches: &lines [main, "release/**"]
  pull_request:
    branches: *lines
concurrency:
  group: >-
    ${{ github.event_name == 'pull_request'
        && format('pr-{0}', github.event.number)
        || github.workflow }}
  cancel-in-progress: >
    ${{ !contains(github.ref, 'tags') }}
jobs:
  test:
    uses: octo/shared/.github/workflows/test.yml@v1
    secrets: inherit
"""


def test_a_finding_gives_file_line_cause_and_a_better_group(onelane, write):
    result = onelane("lint", write("ci.yml", FOLDED))

    assert result.code == 1
    assert result.out.splitlines() == [
        "ci.yml:8: cancels-other-branches: The group 'Déploiement' does not tell branches apart, "
        "so a push to release/1 cancels the run for a push to main.",
        "  Better group: ${{ github.event_name == 'pull_request' && format('pr-{0}', github.event.number) "
        "|| github.workflow }}-${{ github.ref }}",
        "",
        "1 finding in 1 workflow.",
    ]


def test_a_finding_can_be_waived_by_a_flag_or_a_comment(onelane, write):
    def with_comment(words):
        return write("ci.yml", FOLDED.replace("  group:", f"  # onelane: ignore {words}\n  group:"))

    assert onelane("lint", with_comment("own-group")).code == 1
    assert onelane("lint", "ci.yml", "--ignore", "cancels-other-branches").code == 0
    assert onelane("lint", with_comment("cancels-other-branches")).code == 0


def test_a_repository_is_searched_without_blaming_its_other_files(onelane, write):
    write("app/.github/workflows/ci.yml", workflow(concurrency=block(USUAL, True), name="CI"))
    write("lib/.github/workflows/ci.yml", workflow(concurrency=block(USUAL, True), name="CI"))
    write("mkdocs.yml", "site_name: !ENV NAME")
    write("chart/Chart.yaml", "name: chart")
    write("chart/templates/run.yaml", "jobs: {{ .Values.jobs }}")

    result = onelane("lint", ".", "app/.github/workflows/ci.yml")

    assert (result.code, result.out, result.err) == (0, "No findings in 2 workflows.\n", "")


HOOK = """
apiVersion: onelane.dev/v1alpha1
kind: WorkflowRun
metadata:
  name: migrate
  annotations:
    "helm.sh/hook": pre-upgrade
spec: {jobs: {main: {}}}
"""
TEMPLATE = HOOK.replace("migrate", '{{ include "name" . }}\n  {{- include "labels" . | nindent 2 }}')


@pytest.mark.parametrize(
    ("file", "text", "line"), [("run.yaml", HOOK, 6), ("chart/templates/db/run.yaml", TEMPLATE, 7)]
)
def test_a_run_that_is_a_helm_hook_is_pointed_to_a_labelled_job(onelane, write, file, text, line):
    write("chart/Chart.yaml", "name: chart")
    write("other.yaml", run("other", "db"))

    def findings(content, path="."):
        write(file, content)
        result = onelane("lint", path)
        assert (result.code, result.err) == (int("helm-hook" in result.out), "")
        return result.out.splitlines()[:-2]

    finding, advice = findings(text)
    assert finding.startswith(f"{file}:{line}: helm-hook: Helm does not wait")
    assert finding.endswith("a Job with the label onelane.dev/concurrency.")
    assert findings(text, file) == [finding, advice]
    for harmless in (
        text.replace("pre-upgrade", "pre-upgrade\n    argocd.argoproj.io/hook: PreSync"),
        text.replace("helm.sh/hook", "argocd.argoproj.io/hook"),
        text.replace("helm.sh/hook", "helm.sh/hook-weight"),
        text.replace('"helm.sh', '# "helm.sh'),
        text.replace("pre-upgrade", "pre-upgrade  # onelane: ignore helm-hook"),
        text.replace("WorkflowRun", "Job") + "---\nkind: WorkflowRun\nspec: {jobs: {main: {}}}",
    ):
        assert findings(harmless) == []


@pytest.mark.parametrize(
    ("spec", "way"),
    [
        ({"lock": {"user": "ann"}, "concurrency": "db-${{"}, "spec.lock: this run is a lock"),
        ({"forJob": {"name": "migrate", "uid": "1"}}, "spec.forJob: this run stands for a Job"),
    ],
)
def test_a_saved_stand_in_is_clean_and_cannot_be_submitted(onelane, write, spec, way):
    file = write("saved.json", json.dumps({"apiVersion": "onelane.dev/v1alpha1", "kind": "WorkflowRun", "spec": spec}))

    linted, submitted = onelane("lint", file), onelane("submit", file, "--dry-run")

    assert (linted.code, submitted.code) == (0, 2)
    assert way in submitted.err


def test_submit_tells_a_run_s_own_group_from_its_namesake_elsewhere(onelane, write):
    def submit(home):
        job = script("true", concurrency={"group": "db", "namespace": home})
        body = manifest("a", {"namespace": "ci"}, concurrency="db", jobs={"main": job})
        return onelane("submit", write("run.json", json.dumps(body)), "--dry-run")

    assert "namespace: shared" in submit("shared").out
    assert "its own run's group" in submit("ci").err


def test_a_broken_file_does_not_hide_the_findings_of_another(onelane, write):
    result = onelane("lint", write("bad.yml", "jobs:\n  a: [\n"), "missing.yml", write("ci.yml", FOLDED))

    assert result.code == 2
    assert "ci.yml:8: cancels-other-branches" in result.out
    assert "error: bad.yml:3: this is not valid YAML" in result.err
    assert "error: missing.yml: no such file or directory" in result.err


def test_a_folder_without_workflows_does_not_pass(onelane):
    result = onelane("lint", ".")
    assert (result.code, result.err) == (2, "error: there is no workflow file or WorkflowRun in .\n")


def test_the_example_workflows_are_clean(onelane):
    assert onelane("lint", EXAMPLES / "workflows").out == "No findings in 2 workflows.\n"
