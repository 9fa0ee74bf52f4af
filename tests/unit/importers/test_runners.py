"""What becomes of runs-on and H2O's runner, with --runner and without."""

import logging
import shlex

import pytest
import yaml

from onelane.client import Client, InvalidRequest
from tests.unit.importers.flows import expr, github, h2o, notes, only_note, run, text_of

GPU = """
podTemplate:
  spec:
    nodeSelector: {pool: gpu}
stepTemplate:
  resources:
    limits: {nvidia.com/gpu: 1}
"""
POOLS = {"strategy": {"matrix": {"pool": ["small", "large"]}}}


@pytest.fixture
def submit(onelane, write):
    write("gpu.yml", GPU)
    return lambda document, *flags: onelane(
        "submit", write("flow.yml", text_of(document)), "--dry-run", "--image", "alpine", *flags
    )


def jobs_of(result):
    assert (result.code, result.err) == (0, "")
    return yaml.safe_load(result.out)["spec"]["jobs"]


@pytest.mark.parametrize(
    ("document", "names"),
    [
        (github({"runs-on": "a100"}), ["a100"]),
        (h2o({"runner": "gpu small"}), ["gpu small"]),
        (github({"runs-on": ["self-hosted", "Linux", "a100", "ssd"]}), ["a100", "ssd"]),
        (github({"runs-on": ["self-hosted", "x64"]}), ["self-hosted"]),
        (github({"runs-on": {"group": "ml", "labels": ["a100"]}}), ["ml", "a100"]),
        (github({"runs-on": "family=g5/cpu=8"}), ["family=g5/cpu=8"]),
        (github({"runs-on": expr("inputs.pool")}, inputs={"pool": {"default": "a100"}}), ["a100"]),
        (github({"runs-on": expr('fromJSON(\'["linux", "a100"]\')')}), ["a100"]),
        (github({"runs-on": expr("matrix.pool"), "strategy": {"matrix": {"pool": ["a100"], "n": [1, 2]}}}), ["a100"]),
        (github({"runs-on": ["ssd", expr("matrix.pool")]} | POOLS), ["ssd", expr("matrix.pool")]),
        (
            github({"runs-on": expr("matrix.pool == 'small' && 1 || 2")} | POOLS),
            [expr("matrix.pool == 'small' && 1 || 2")],
        ),
        (h2o({"runner": expr(".matrix.pool")} | POOLS["strategy"]), [expr(".matrix.pool")]),
        (github({"runs-on": expr("needs.a.result"), "needs": "a"}, {"a": {}}), [expr("needs.a.result")]),
    ],
)
def test_a_dropped_runner_names_the_flags_that_give_its_templates(submit, write, document, names):
    (note,) = submit(document).err.splitlines()
    printed = shlex.split(note.partition("; pass ")[2])
    # Each has a file of its own, as those of different runners would.
    flags = [word.replace("=FILE", "=" + write(f"{index}.yml", GPU)) for index, word in enumerate(printed)]

    assert printed[1::2] == [f"{name}=FILE" for name in names]
    assert jobs_of(submit(document, *flags))["work"].items() >= yaml.safe_load(GPU).items()


def test_only_the_jobs_on_a_runner_get_its_templates(submit):
    jobs = jobs_of(submit(github({"runs-on": "A100"}, {"other": {}}), "--runner", "a100=gpu.yml"))

    assert ["stepTemplate" in job for job in jobs.values()] == [False, True]


def test_the_files_of_several_labels_are_merged(submit, write):
    write("ssd.yml", "podTemplate: {spec: {nodeSelector: {disk: ssd}}}")
    jobs = jobs_of(submit(github({"runs-on": ["a100", "ssd"]}), "--runner", "a100=gpu.yml", "--runner", "ssd=ssd.yml"))

    assert jobs["work"]["podTemplate"]["spec"]["nodeSelector"] == {"pool": "gpu", "disk": "ssd"}


def test_legs_on_different_runners_need_one_file(submit):
    document = github({"runs-on": expr("matrix.pool")} | POOLS)
    refused = submit(document, "--runner", "large=gpu.yml")

    assert refused.code == 2
    assert "split the job, or pass --runner '${{ matrix.pool }}'=FILE" in refused.err
    assert jobs_of(submit(document, "--runner", "large=gpu.yml", "--runner", "small=gpu.yml"))["work"]["podTemplate"]


def test_all_dropped_runners_share_one_note():
    others = {f"job{index}": {"runs-on": f"pool{index % 6}"} for index in range(8)}

    assert only_note(github(None, others)).endswith("--runner pool4=FILE and 1 more")


def test_a_job_that_makes_no_pod_needs_no_runner():
    told = notes(github({"runs-on": "windows-2025", "steps": [{"uses": "a/b@v1"}]}), ignored=["uses"])

    assert [note for note in told if "runs-on" in note] == []


@pytest.mark.parametrize(("document", "end"), [(h2o({"runner": "a100"}), "; did you mean a100?"), (run(), "no job")])
def test_a_runner_that_no_job_has_gets_a_note(submit, document, end):
    first = submit(document, "--runner", "a10=gpu.yml").err.splitlines()[0]

    assert "--runner a10 is the runner of no job" in first
    assert first.endswith(end)


def test_powershell_is_advised_only_for_the_jobs_on_windows():
    job = {"runs-on": "Windows-2025"}

    assert notes(github(job))[0].endswith("pass --shell pwsh")
    assert notes(github(job, {"other": {}}))[0].endswith("set shell: pwsh in the job's defaults.run")
    assert len(notes(github(job | {"defaults": {"run": {"shell": "pwsh"}}}, {"other": {}}))) == 1


@pytest.mark.parametrize("never", [False, "false", expr("false")])
def test_every_spelling_of_false_switches_a_step_off(never):
    off = {"run": "dir", "if": never}

    assert notes(github({"runs-on": "a100", "steps": [off]})) == []
    on_windows = github({"runs-on": "windows-2025", "steps": [off, {"run": "dir", "shell": "pwsh"}]})
    assert "PowerShell" not in only_note(on_windows)


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("", "bad.yml: a runner's file must be one map"),
        ("- podTemplate", "bad.yml: a runner's file must be one map"),
        ("\n# note\nstepTemplates: {}", "bad.yml:2: stepTemplates: unknown key; did you mean stepTemplate?"),
        ("resources: {}", "bad.yml:1: resources: unknown key; a runner's settings go under"),
        ("podTemplate: []", "bad.yml:1: podTemplate: must be a map"),
        ("podTemplate:\n  tolerations: []", "bad.yml:2: podTemplate.tolerations: unknown field; a pod's settings go"),
        ("podTemplate:\n  spec:\n    hostPID: true", "bad.yml:3: podTemplate.spec.hostPID: Onelane sets"),
        ("stepTemplate:\n  resources:\n    limits: {memory: 2GB}", "bad.yml:3: stepTemplate.resources.limits.memory"),
        ("stepTemplate:\n  tty: true\n  resorces: {}", "bad.yml:3: stepTemplate.resorces"),
        ("stepTemplate:\n  env:\n    - {name: A, value: '${{ runner.os }}'}", "bad.yml:3: stepTemplate.env[0].value"),
    ],
)
def test_a_fault_in_a_runners_file_is_named_at_its_line(submit, write, content, error):
    flags = ("--runner", "a100=gpu.yml", "--runner", f"ssd={write('bad.yml', content)}")
    result = submit(github({"runs-on": ["a100", "ssd"]}), *flags)

    assert (result.code, result.out) == (2, "")
    assert result.err.startswith(f"error: {error}")


@pytest.mark.parametrize(
    ("flag", "error"), [("a", "takes NAME=FILE"), ("a=", "takes NAME=FILE"), ("a=b", "b: no such")]
)
def test_a_runner_needs_a_file(submit, flag, error):
    assert error in submit(h2o({"runner": "a"}), "--runner", flag).err


def test_the_client_takes_the_flags_as_arguments(monkeypatch, tmp_path, write, caplog):
    class Created(Exception):
        pass

    class Space:
        name = "team"

        def beside(self, _):
            return self

    async def create_run(_, body):
        raise Created(body["spec"])

    client = Client("team")
    monkeypatch.setattr("onelane.client.client.create_run", create_run)
    monkeypatch.setattr(client._background, "call", lambda work: work(Space()).send(None))
    document = github({"runs-on": "a100", "env": {"A": expr("vars.a")}})
    runners = {"a100": tmp_path / write("gpu.yml", GPU)}

    with caplog.at_level(logging.WARNING, "onelane.client"), pytest.raises(Created) as created:
        client.submit(document, image="alpine", shell="bash", in_workspace=True, runners=runners)

    (spec,) = created.value.args
    assert spec["jobs"]["work"]["podTemplate"] == yaml.safe_load(GPU)["podTemplate"]
    assert spec["jobs"]["work"]["steps"][0]["shell"] == "bash"
    assert spec["stepTemplate"]["workingDir"]
    assert ["vars.a is not set" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"runners": {"a": {"podTemplate": {}}}}, r"runners\['a'\]: must be the path of a file"),
        ({"runners": {"a": "/nowhere.yml"}}, "no such file"),
        ({"shell": " "}, "must name a shell"),
        ({"inputs": {"zones": "a"}}, "must be a list in JSON"),
        ({"inputs": {"zone": ["a"]}}, "did you mean zones"),
    ],
)
def test_the_client_refuses_a_bad_argument_before_it_logs_in(tmp_path, arguments, error):
    with pytest.raises(InvalidRequest, match=error):
        Client(kubeconfig=tmp_path / "none").submit(run(inputs={"zones": []}), image="alpine", **arguments)
