"""The commands as a user types them, on real pods."""

import json
import re
import signal
import subprocess

import pytest

from hack.cluster import wait_until
from hack.harness.accounts import by_kind, grant, kubeconfig_of, shipped_rules
from hack.harness.space import IMAGE, manifest
from tests.support.samples import EXAMPLES, SHIP, TRAIN
from tests.unit.cli.program import in_process

NIGHTLY = EXAMPLES / "nightly/cronjob.yaml"


@pytest.fixture
def submitter(space, tmp_path):
    """A kubeconfig with the namespace and the submitter's rights. As a Role, they touch no other test."""
    grant(space, "Role", "submitter", shipped_rules(("ClusterRole", "onelane-submitter")))
    return kubeconfig_of(space, "submitter", tmp_path)


@pytest.fixture
def onelane(monkeypatch, capsys, submitter):
    return in_process(monkeypatch, capsys, "--kubeconfig", submitter)


class Background:
    def __init__(self, argv, env, file):
        self._file = file
        with file.open("w") as output:
            self.process = subprocess.Popen(argv, env=env, stdout=output, stderr=output)

    @property
    def text(self):
        return self._file.read_text()

    def wait_for(self, words):
        wait_until(lambda: self.process.poll() is not None or words in self.text, repr(words))
        assert words in self.text

    def result(self):
        return self.process.wait(120), self.text.splitlines()


@pytest.fixture
def plugin(space, submitter, tmp_path):
    """Starts `kubectl onelane`."""
    started = []

    def start(*args):
        env = space.cluster.env | {"KUBECONFIG": str(submitter)}
        started.append(Background(["kubectl", "onelane", *args], env, tmp_path / f"output-{len(started)}"))
        return started[-1]

    yield start
    for each in started:
        each.process.kill()
        each.process.wait()


def test_an_h2o_file_goes_through_submit_logs_why_and_timeline(operator, space, onelane, plugin):
    onelane("submit", *TRAIN, "-i", "epochs=600", "--name", "long")
    second = plugin("submit", *TRAIN, "--name", "second", "--wait")
    space.wait_for_queue("second")
    space.wait("long", phase="Running")

    waiting = onelane("why", "second").out
    assert "train-${{ .inputs.model_type }}, where .inputs.model_type is 'xgboost'" in waiting
    assert "long (workflow 'train-model') has held it for" in waiting
    assert re.search(r"It gives up in (3h|2h5\dm)\.", waiting)
    assert "kubectl onelane cancel long" in waiting.splitlines()[-1]

    third = plugin("submit", *TRAIN, "-i", "epochs=2", "--name", "third", "--wait")
    code, lines = second.result()
    assert (code, lines[-1].partition(".")[0]) == (3, "second was canceled (Superseded)")
    assert onelane("cancel", "long").code == 0
    code, lines = third.result()
    assert (code, lines[0], lines[-1]) == (0, "workflowrun.onelane.dev/third created", "third succeeded.")

    logs, why, timeline = plugin("logs", "third"), plugin("why", "second"), plugin("timeline", "train-xgboost")
    assert logs.result() == (
        0,
        [
            "[train/step-1-fit] xgboost: epoch 1",
            "[train/step-1-fit] xgboost: epoch 2",
            "[train/step-2-evaluate] accuracy 0.93",
            "[register/step-1] registered xgboost",
        ],
    )
    assert "Its place went to third (workflow 'train-model'), which succeeded." in why.result()[1]
    rows = [(line.split()[0], line.rpartition("  ")[2]) for line in timeline.result()[1][2:5]]
    assert rows == [("long", "canceled by a user"), ("second", "superseded by third"), ("third", "succeeded")]
    assert "its pod is gone" in onelane("logs", "long").err


def test_a_github_file_runs_while_the_timeline_watches(operator, onelane, plugin):
    watch = plugin("timeline", "--watch")
    watch.wait_for("No run or job")

    result = onelane("submit", SHIP, "--github", "ref=refs/heads/main", "--name", "ship", "--wait", "-o", "json")

    assert (result.code, json.loads(result.out)["status"]["phase"]) == (0, "Succeeded")
    logged = json.loads(onelane("logs", "ship", "--job", "deploy", "-o", "json").out)
    assert (logged["job"], logged["line"]) == ("deploy", "deployed to staging")
    members = json.loads(onelane("timeline", "-o", "json").out)["members"]
    assert [member["job"] for member in members] == ["test[0]", "test[1]", "deploy"]
    watch.wait_for("ship/deploy")
    watch.process.send_signal(signal.SIGINT)
    assert watch.result()[0] == 130
    assert "Traceback" not in watch.text


BUILD = """
name: build
on: workflow_dispatch
jobs:
  pack:
    runs-on: [self-hosted, small]
    strategy: {matrix: {folder: [out]}}
    steps:
      - run: mkdir out && echo "$GITHUB_REF_NAME in ${{ github.workspace }}" > out/stamp
      - working-directory: ${{ matrix.folder }}
        run: cat stamp; env | grep -E '^(CI|SIZE|GITHUB_(JOB|REF|RUN_.*|WORK.*))=' | sort; echo "$0"
"""
SMALL = "stepTemplate: {env: [{name: SIZE, value: small}], resources: {limits: {memory: 64Mi}}}"


def test_the_flags_give_a_github_file_its_folder_shell_runner_and_variables(operator, space, onelane, tmp_path):
    (file := tmp_path / "build.yml").write_text(BUILD)
    (runner := tmp_path / "small.yaml").write_text(SMALL)
    flags = ("--in-workspace", "--shell", "ash", "--runner", f"small={runner}", "--github", "ref=refs/heads/main")

    result = onelane("submit", file, "--image", IMAGE, "--name", "build", "--wait", *flags)

    assert (result.code, "note:" in result.err) == (0, False)
    assert space.logs("build", "pack[0]", "step-2").splitlines() == [
        "main in /onelane/workspace",
        "CI=true",
        "GITHUB_JOB=pack",
        "GITHUB_REF=refs/heads/main",
        "GITHUB_RUN_ATTEMPT=1",
        f"GITHUB_RUN_ID={space.get('build')['metadata']['uid']}",
        "GITHUB_WORKFLOW=build",
        "GITHUB_WORKSPACE=/onelane/workspace",
        "SIZE=small",
        "ash",
    ]
    assert space.pods("build")[0]["spec"]["containers"][0]["resources"]["limits"] == {"memory": "64Mi"}


def test_a_failure_exits_1_and_its_output_stays_text(operator, space, onelane, tmp_path):
    steps = [{"run": r"printf '\033[2J[bold]a\377\n1%%\r2%%\nno newline'; exit 7"}, {"run": "echo never"}]
    space.create("bad", jobs={"main": {"steps": steps}})

    followed = onelane("logs", "bad", "--follow")

    lines = [line.removeprefix("[main/step-1] ") for line in followed.out.splitlines()]
    assert lines == [r"\x1b[2J[bold]a\xff", "1%", "2%", "no newline"]
    assert onelane("logs", "bad") == followed
    assert "exited with code 7" in onelane("why", "bad").out
    assert onelane("cancel", "bad").out == "bad has already ended: failed.\n"
    assert onelane("rerun", "bad", "--wait").code == 1

    (tmp_path / "brief.json").write_text(json.dumps(manifest("brief", ttlAfterFinished=0)))
    assert onelane("submit", tmp_path / "brief.json", "--wait").code == 0
    space.wait_until_gone("brief")


def test_the_nightly_example_makes_one_run_however_often_it_is_tried(operator, space, onelane, tmp_path):
    space.kubectl("apply", "--dry-run=server", "-f", NIGHTLY)
    objects = by_kind(NIGHTLY)
    (container,) = objects["CronJob", "nightly"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"]
    for name, text in objects["ConfigMap", "nightly"]["data"].items():
        (tmp_path / name).write_text(text)
    mount = container["volumeMounts"][0]["mountPath"]
    args = [arg.replace(mount, str(tmp_path)).replace("$(JOB_NAME)", "nightly-1") for arg in container["args"]]

    assert [onelane(*args).out.split()[1] for _ in range(2)] == ["created", "unchanged"]
    assert onelane("logs", "nightly-1", "-f").out == "[train/step-1] retraining xgboost\n"


@pytest.mark.slow
def test_waiting_and_following_outlast_a_restart_of_the_api_server(own_cluster, operator, space, journal, plugin):
    work = "echo before; until [ -e /journal/release-all ]; do sleep 0.2; done; echo after"
    space.create("slow", jobs={"main": journal.script(work)})
    logs, copy = plugin("logs", "slow", "-f"), plugin("rerun", "slow", "--name", "copy", "--wait")
    logs.wait_for("before")
    copy.wait_for("Running in pod")

    own_cluster.restart_api_server()
    journal.release()

    assert logs.result() == (0, ["[main/step-1] before", "[main/step-1] after"])
    assert copy.result()[0] == 0
