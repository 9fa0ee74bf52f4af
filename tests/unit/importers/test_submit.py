"""What submit makes of a file, seen through --dry-run."""

import json

import pytest
import yaml

H2O = """
id: train
name: Entraînement
trigger: {schedule: [{cron: "0 2 * * *"}]}
inputs:
  model: {type: string, required: true}
  epochs: {type: int, default: 3}
  gpu: {type: bool}
env: {REGION: no}
concurrency:
  group: train-${{ .inputs.model }}
  cancel_in_progress: true
jobs:
  fit:
    matrix: {python: [3.10, 3.12]}
    timeout: 1h
    working_dir: /srv
    steps:
      - run: |
          echo "réglage"
          fit ${{ .matrix.python }}
        continue_on_error: true
  report:
    depends_on: [fit]
    steps: [{run: report}]
"""
GITHUB = """
on:
  push:
  workflow_dispatch:
    inputs:
      stage: {type: choice, options: [staging, prod]}
      replicas: {type: number, default: 2}
permissions: {contents: read}
env: {A: workflow}
defaults: {run: {shell: bash, working-directory: /app}}
concurrency: ship-${{ github.ref }}
jobs:
  plan:
    runs-on: ubuntu-latest
    container: {image: alpine, env: {B: container}}
    outputs: {x: "${{ steps.pick.outputs.x }}"}
    steps:
      - {id: pick, run: pick, working-directory: /plan, continue-on-error: true}
  deploy:
    needs: plan
    if: inputs.stage == 'prod'
    container: busybox
    timeout-minutes: 5
    strategy: {matrix: {zone: [a, b]}, fail-fast: false, max-parallel: 1}
    steps:
      - run: deploy
"""
RUN = """
apiVersion: onelane.dev/v1alpha1
kind: WorkflowRun
metadata: {generateName: ship-, namespace: ci, labels: {team: a}}
spec:
  image: busybox
  inputs: {dry: true, note: x}
  jobs: {main: {steps: [{run: "true"}]}}
"""
KNOWN_KEYS = ("workspace", "workflow", "job", "run_id", "run_attempt")
FOR_H2O = ("-i", "model=xgb", "--image", "python")


@pytest.fixture
def submit(onelane, write):
    return lambda content, *flags: onelane("submit", write("flow.yml", content), "--dry-run", *flags)


def printed(result):
    assert result.code == 0, result.err
    return yaml.safe_load(result.out)


def test_an_h2o_file_is_mapped(submit):
    result = submit(H2O, *FOR_H2O, "-i", "gpu=true")

    script = 'echo "réglage"\nfit ${{ .matrix.python }}\n'
    assert printed(result)["spec"] == {
        "workflow": "train",
        "image": "python",
        "inputs": {"model": "xgb", "epochs": 3, "gpu": True},
        "env": {"REGION": "no"},
        "concurrency": {"group": "train-${{ .inputs.model }}", "cancelInProgress": True},
        "cancelOnFailure": True,
        "jobs": {
            "fit": {
                "timeout": "1h",
                "strategy": {"matrix": {"python": ["3.10", 3.12]}, "failFast": False},
                "steps": [{"run": script, "continueOnError": True, "workingDir": "/srv"}],
            },
            "report": {"needs": ["fit"], "steps": [{"run": "report"}]},
        },
    }
    assert result.err == "note: flow.yml:3: trigger: dropped, as a run starts when it is submitted\n"


def test_a_github_file_is_mapped(submit):
    result = submit(GITHUB, "-i", "stage=prod", "--github", "ref=refs/heads/main", "--github", "event.number=7")

    assert printed(result)["spec"] == {
        "workflow": "flow.yml",
        "inputs": {"stage": "prod", "replicas": 2},
        "github": {"ref": "refs/heads/main", "event": {"number": "7"}},
        "env": {
            "CI": "true",
            **{f"GITHUB_{key.upper()}": f"${{{{ github.{key} }}}}" for key in (*KNOWN_KEYS, "ref")},
            "GITHUB_REF_NAME": "main",
            "GITHUB_REF_TYPE": "branch",
            "A": "workflow",
        },
        "concurrency": "ship-${{ github.ref }}",
        "jobs": {
            "plan": {
                "image": "alpine",
                "env": {"B": "container"},
                "outputs": {"x": "${{ steps.pick.outputs.x }}"},
                "steps": [
                    {"id": "pick", "run": "pick", "shell": "bash", "workingDir": "/plan", "continueOnError": True}
                ],
            },
            "deploy": {
                "needs": "plan",
                "if": "inputs.stage == 'prod'",
                "image": "busybox",
                "timeout": "5m",
                "strategy": {"matrix": {"zone": ["a", "b"]}, "failFast": False, "maxParallel": 1},
                "steps": [{"run": "deploy", "shell": "bash", "workingDir": "/app"}],
            },
        },
    }
    assert [line.split(": ")[2] for line in result.err.splitlines()] == ["on", "permissions", "jobs.plan.runs-on"]


def test_a_blank_in_a_group_gets_a_note(submit):
    result = submit(GITHUB.replace("needs: plan", "concurrency: to-${{ vars.zone }}"))

    assert "flow.yml:10: concurrency: github.ref is not set, so the group is 'ship-'" in result.err
    assert "flow.yml:19: jobs.deploy.concurrency: vars.zone is not set, so the group is 'to-'" in result.err


def test_what_cannot_be_honoured_is_refused_by_name_unless_it_is_ignored(submit):
    text = GITHUB + "      - uses: actions/checkout@v4\n        with: {ref: main}\n    environment: prod\n"

    refused = submit(text)
    assert (refused.code, refused.out) == (2, "")
    assert [line.split(": ")[1:3] for line in refused.err.splitlines()] == [
        ["flow.yml:28", "jobs.deploy.environment"],
        ["flow.yml:26", "jobs.deploy.steps[1].uses"],
    ]
    assert submit(text, "--ignore", "uses").code == 2
    assert printed(submit(text, "--ignore", "uses", "--ignore", "environment")) == printed(submit(GITHUB))


def test_a_secret_is_passed_by_reference(submit):
    text = GITHUB.replace("A: workflow", "A: '${{ secrets.TOKEN }}'")

    assert "pass --secret NAME=SECRET/KEY" in submit(text).err
    assert printed(submit(text, "--secret", "TOKEN=registry/token"))["spec"]["secrets"] == {
        "TOKEN": {"name": "registry", "key": "token"}
    }
    for mistake in ("TOKEN=hunter2", "hunter2"):
        result = submit(text, "--secret", mistake)
        assert result.code == 2
        assert "hunter2" not in result.err


def test_a_workflow_run_keeps_its_metadata_and_the_types_of_its_inputs(submit):
    run = printed(submit(RUN, "-i", "dry=false", "-i", "note=false", "--name", "mine"))

    assert run["metadata"] == {"name": "mine", "namespace": "ci", "labels": {"team": "a"}}
    assert (run["spec"]["workflow"], run["spec"]["inputs"]) == ("ship", {"dry": False, "note": "false"})


def test_a_dry_run_can_be_committed(submit):
    first = submit(H2O, *FOR_H2O)

    assert submit(H2O, *FOR_H2O).out == submit(first.out).out == first.out
    assert printed(submit(H2O, *FOR_H2O, "-i", "epochs=4"))["metadata"] != printed(first)["metadata"]
    assert json.loads(submit(H2O, *FOR_H2O, "-o", "json").out) == printed(first)


@pytest.mark.parametrize(
    "value", ["on", "N", "1e3", "0o7", "1:30", "2026-01-05", "~", "", " a\n b\n\n", "\x1b[2J", "a\x85b"]
)
def test_printed_text_is_read_back_as_the_same_text(submit, value):
    result = submit(RUN, "-i", f"note={value}")

    assert printed(result)["spec"]["inputs"]["note"] == value
    assert submit(result.out).out == result.out


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "empty documents around it": lambda text: f"---\n# a comment\n---\n{text}\n---\n".encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "JSON with tabs and escapes": lambda text: json.dumps(
        yaml.safe_load(text.replace("3.10", "'3.10'").replace(": no", ": 'no'")), indent="\t"
    ).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same_run(submit, form):
    assert printed(submit(SAVED[form](H2O), *FOR_H2O)) == printed(submit(H2O, *FOR_H2O))


def test_each_workflow_of_a_file_becomes_a_run(submit):
    text = f"kind: ConcurrencyGroup\n---{RUN}---{RUN.replace('ship-', 'test-')}"

    result = submit(text)
    assert [run["spec"]["workflow"] for run in yaml.safe_load_all(result.out)] == ["ship", "test"]
    assert result.err == "note: flow.yml:1: this ConcurrencyGroup is left out; kubectl apply creates it\n"
    assert submit(text, "--name", "one").err == "error: flow.yml holds 2 workflows, and --name can only name one\n"


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("content", "flags", "error"),
    [
        (H2O, ["--image", "x"], "flow.yml:5: inputs.model: this input is required; pass -i model=VALUE"),
        (H2O, [*FOR_H2O, "-i", "epoch=1"], "flow.yml:4: inputs: the workflow declares no input 'epoch'; did you mean"),
        (H2O, [*FOR_H2O, "-i", "epochs=many"], "flow.yml:6: inputs.epochs: must be a whole number, not 'many'"),
        (H2O, [*FOR_H2O, "-i", "epochs"], "-i takes NAME=VALUE, not 'epochs'"),
        (H2O, [*FOR_H2O, "-i", "model=\udcff"], "-i model: this is not text in your locale's encoding"),
        (H2O, ["-i", "model=x"], "flow.yml:18: jobs.fit.steps[0]: it has no image to run in; pass --image"),
        (H2O, [*FOR_H2O, "--name", "My_Run"], "'My_Run' cannot be a run's name"),
        (H2O, [*FOR_H2O, "--wait"], "--dry-run makes no run for --wait"),
        (H2O.replace("[fit]", "[fat]"), FOR_H2O, "flow.yml:23: jobs.report.depends_on: there is no job 'fat'"),
        (H2O.replace("1h", "soon"), FOR_H2O, "flow.yml:15: jobs.fit.timeout: 'soon' is not a duration"),
        (H2O + "id: again\n", FOR_H2O, "flow.yml:25: id: this key is already set on line 1"),
        (GITHUB, ["-i", "stage=qa"], "inputs.stage: must be one of staging, prod, not 'qa'"),
        (RUN, ["-n", "prod"], "flow.yml: its namespace is ci, but -n says prod"),
        (RUN.replace("image", "imag"), [], "flow.yml:5: spec.imag: unknown field"),
        (H2O.encode("latin-1"), [], "flow.yml:3: this is not UTF-8 text"),
        ("jobs:\n\ta: 1", [], "flow.yml:2: this is not valid YAML"),
        ("jobs:\n  a:\n    if: !cancelled()", [], "flow.yml:3: jobs.a.if: YAML reads !cancelled() as a tag"),
        ("", [], "flow.yml: there is no workflow or WorkflowRun in it"),
        ("- a list", [], "flow.yml:1: this is no workflow"),
        ("a: &a [*a]", [], "an alias contains itself"),
        pytest.param(BOMB, [], "the file expands to more than 1 MiB or 100,000 values", id="aliases"),
        pytest.param("[" * 5000, [], "flow.yml:1: it is nested more than 64 levels deep", id="deep"),
        pytest.param("#" * 2**20 + "\na: 1", [], "flow.yml: the file is larger than 1 MiB", id="large"),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_input_gets_one_line_with_its_place_and_cause(submit, content, flags, error):
    result = submit(content, *flags)

    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert error in result.err


def test_labels_are_merged_over_those_of_the_file(submit):
    flags = ("--label", "team=b", "--label", "example.com/sweep=", "--label", "notonelane.dev/x=1")

    assert printed(submit(RUN, *flags))["metadata"]["labels"] == {
        "team": "b",
        "example.com/sweep": "",
        "notonelane.dev/x": "1",
    }


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("team", "takes NAME=VALUE"),
        ("team=a,b", "cannot be a value"),
        ("team=a\n", "cannot be a value"),
        (f"team={'a' * 64}", "cannot be a value"),
        ("my team=a", "a key has"),
        ("/team=a", "must be a domain"),
        ("a/b/c=d", "must be a domain"),
        ("onelane.dev/rerun=a", "Onelane's own"),
        ("x.onelane.dev/y=a", "Onelane's own"),
    ],
)
def test_a_label_that_cannot_be_set_is_refused(submit, label, cause):
    result = submit(RUN, "--label", label)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


@pytest.mark.parametrize("head", ["id: train", "name: train"])
def test_a_workflow_file_can_ask_for_retries(submit, head):
    file = head + "\njobs: {fit: {retry: {limit: 2, delay: 1m}, steps: [{run: fit}]}}"

    assert printed(submit(file, "--image", "i"))["spec"]["jobs"]["fit"]["retry"] == {"limit": 2, "delay": "1m"}
    assert "retry" not in printed(submit(file, "--image", "i", "--ignore", "retry"))["spec"]["jobs"]["fit"]


@pytest.mark.parametrize(
    ("retry", "error"),
    [
        ("-1", "retry: must be a whole number from 0 to 20"),
        ("true", "retry: must be a whole number from 0 to 20"),
        ("{limit: 21}", "retry.limit: must be a whole number from 0 to 20"),
        ("{delay: 1s}", "retry: limit is required"),
        ("{limit: 1, reasons: [PodLost, Canceled]}", "retry.reasons[1]: must be 'PodLost', 'StepFailed' or"),
        ("{limit: 1, delay: 5}", "retry.delay: '5' is not a duration"),
    ],
)
def test_a_bad_retry_is_refused_with_its_path(submit, retry, error):
    result = submit(RUN.replace("{main: {", f"{{main: {{retry: {retry}, "))
    assert result.code == 2
    assert f"flow.yml:7: spec.jobs.main.{error}" in result.err


def test_a_saved_rerun_does_not_mix_its_results_with_other_inputs(submit):
    saved = RUN + "  rerunOf: {name: old, runId: id, runAttempt: 2, succeeded: {main: {}}}\n"

    assert printed(submit(saved))["spec"]["rerunOf"]["succeeded"] == {"main": {}}
    assert "spec.rerunOf: its results came from other values" in submit(saved, "-i", "note=y").err
