"""What is in examples/ and the README does what is said of it. Other files cover training/ and release-freeze/."""

import itertools
import re
import subprocess
from datetime import datetime

import pytest
import yaml

from hack.cluster import wait_until
from hack.harness.accounts import kubeconfig_of, shipped_rules
from hack.harness.journal import noted_work, one_after_another
from hack.harness.ordinary_jobs import job_ending, pods_of_job
from hack.harness.space import Space, new_space
from tests.install.manual import block
from tests.support.samples import EXAMPLES

POLICY = "production-group.yaml"
# Each file's group, and how its runs end if it is created that many times in quick succession.
EXPECTED = {
    "per-model-training.yaml": ("train-xgboost", ["Succeeded", "Superseded", "Succeeded"]),
    "latest-experiment-wins.yaml": ("experiment-churn", ["CanceledInProgress", "Succeeded"]),
    "pr-checks.yaml": ("checks-42", ["CanceledInProgress", "Succeeded"]),
    "no-cancel-on-release.yaml": ("build-refs/heads/release/1.4", ["Succeeded", "Succeeded"]),
    "production-deploy.yaml": (None, ["Succeeded", "Succeeded"]),
}


def test_every_example_runs_as_described(start_operator, space):
    assert {path.name for path in EXAMPLES.glob("*.yaml")} == {POLICY, *EXPECTED}
    space.kubectl("apply", "-f", EXAMPLES / POLICY)

    def create(text, times):
        copies = "---\n".join([text] * times)
        return space.kubectl("create", "-f", "-", "-o", "jsonpath={.metadata.name} ", input=copies).stdout.split()

    runs = {file: create((EXAMPLES / file).read_text(), len(endings)) for file, (_, endings) in EXPECTED.items()}
    from_readme = create(block("../README.md", "Runs", "yaml"), 3)
    (labelled,) = create(block("../README.md", "Onelane", "yaml"), 1)
    # Started last, so that no run can end before the next arrives.
    start_operator()

    for file, (group, endings) in EXPECTED.items():
        assert space.endings(*runs[file]) == endings, file
        assert space.status(runs[file][-1]).get("group") == group
    assert space.endings(*from_readme) == ["Succeeded", "Superseded", "Succeeded"]
    assert job_ending(space, labelled) == "Complete"
    assert space.logs(runs["per-model-training.yaml"][0], "train", "step-2-train") == "training xgboost on 1000 rows\n"
    assert space.logs(runs["pr-checks.yaml"][1], "report") == "the tests ended with success\n"
    deploys = [space.status(run, "deploy") for run in runs["production-deploy.yaml"]]
    assert [deploy["group"] for deploy in deploys] == ["deploy-prod", "deploy-prod"]


@pytest.fixture
def own_names(space):
    """Gives the examples' namespaces and their ClusterRole names that no other test uses."""
    others = {name: f"{space.namespace}-{name}" for name in ("analytics", "ci", "onelane-submitter")}
    renamed = others | {"shop": space.namespace}
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole"}
    role |= {"metadata": {"name": others["onelane-submitter"]}}
    role |= {"rules": shipped_rules(("ClusterRole", "onelane-submitter"))}
    space.kubectl("create", "-f-", input=yaml.safe_dump(role))
    yield lambda text: re.sub(rf"\b({'|'.join(renamed)})\b", lambda match: renamed[match[0]], text)
    made = [f"namespace/{others['analytics']}", f"namespace/{others['ci']}", f"clusterrole/{role['metadata']['name']}"]
    space.kubectl("delete", *made, "--wait=false", "--ignore-not-found")


@pytest.mark.slow
def test_all_users_of_the_shared_database_wait_for_a_ci_job(space, own_names, journal, start_operator, tmp_path):
    cluster = space.cluster
    analytics, ci = new_space(cluster, own_names("analytics")), Space(cluster, own_names("ci"))

    def apply(*files):
        cluster.kubectl("apply", "-f-", input=own_names("---\n".join((EXAMPLES / file).read_text() for file in files)))

    apply("shared-database/group.yaml", "ci/access.yaml")
    start_operator("-n", analytics.namespace, "-n", ci.namespace)
    kubeconfig_of(ci, "runner", tmp_path).rename(tmp_path / "kubeconfig")
    terraform = tmp_path / "terraform"
    terraform.write_text("#!/bin/sh\nWHO=$1" + noted_work(hold=True).replace("/journal/", f"{journal.folder}/"))
    terraform.chmod(0o755)
    step = yaml.safe_load((EXAMPLES / "ci/deploy.yml").read_text())["jobs"]["apply"]["steps"][-1]["run"]
    env = {"RUNNER_TEMP": str(tmp_path), "GITHUB_REPOSITORY": "acme/orders", "GITHUB_RUN_ID": "7"}
    runner = subprocess.Popen(["sh", "-c", own_names(step)], env=env | {"PATH": f"{tmp_path}:{cluster.env['PATH']}"})
    try:
        wait_until(lambda: journal.lines or runner.poll() is not None, "the CI job to hold the group")
        assert runner.poll() is None
        apply(*(EXAMPLES / "shared-database").iterdir())
        space.kubectl("create", "job", "--from", "cronjob/backup", "backup-now")
        wait_until(lambda: space.groups()[0]["status"].get("waiting") == 3, "the Jobs to wait")
        assert "acme/orders, run 7" in space.groups()[0]["status"]["holders"][0]["about"]
        journal.release()
        assert runner.wait(120) == 0
    finally:
        runner.terminate()

    assert journal.lines == one_after_another("apply")
    jobs = {"migrate": space, "backup-now": space, "export": analytics}
    assert [job_ending(home, name) for name, home in jobs.items()] == ["Complete"] * 3
    ran = [
        pod["status"]["containerStatuses"][0]["state"]["terminated"]
        for name, home in jobs.items()
        for pod in pods_of_job(home, name)
    ]
    spans = sorted((each["startedAt"], each["finishedAt"]) for each in ran)
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(spans))


@pytest.mark.slow
def test_the_gpu_pool_and_the_read_write_lock_share_as_described(space, start_operator):
    space.kubectl("apply", "-f", EXAMPLES / "gpu-pool/pool.yaml", "-f", EXAMPLES / "read-write-lock/group.yaml")
    start_operator()
    train = yaml.safe_load((EXAMPLES / "gpu-pool/train.yaml").read_text())["spec"]
    for name, inputs in {"bert-1": {"gpus": 6}, "bert-2": {}, "resnet": {"model": "resnet", "priority": 10}}.items():
        space.create(name, **train | {"inputs": train["inputs"] | inputs})
    jobs = []
    for name in ("backup", "backup", "migration", "backup"):
        file = EXAMPLES / f"read-write-lock/{name}.yaml"
        jobs.append(space.kubectl("create", "-f", file, "-o", "jsonpath={.metadata.name}").stdout)

    assert space.endings("bert-1", "bert-2", "resnet") == ["Succeeded"] * 3
    assert [job_ending(space, name) for name in jobs] == ["Complete"] * 4

    def is_after(later, earlier):
        return datetime.fromisoformat(later["grantedAt"]) >= datetime.fromisoformat(earlier["finishedAt"])

    first, second, resnet = map(space.status, ("bert-1", "bert-2", "resnet"))
    assert (is_after(second, first), is_after(resnet, first)) == (True, False)
    wait_until(lambda: all("finishedAt" in run["status"] for run in space.runs()), "the Jobs' runs to end")
    by_job = {run["status"].get("forJob", {}).get("name"): run["status"] for run in space.runs()}
    in_order = [by_job[name] for name in jobs]
    assert [is_after(later, earlier) for earlier, later in itertools.pairwise(in_order)] == [False, True, True]
