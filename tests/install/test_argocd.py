"""The examples in examples/argocd/, synced from git by a real Argo CD."""

import pytest
import yaml

from hack.cluster import tools, wait_until
from hack.harness.gate_policy import cron_job, wait_for_the_gate
from hack.harness.journal import one_after_another
from hack.harness.ordinary_jobs import labelled_job
from onelane.kube.kinds import JOBS
from tests.install.application import Application, automated, files_in
from tests.support.samples import EXAMPLES

pytestmark = pytest.mark.slow

APPLICATIONS = {
    app["metadata"]["name"]: app for app in yaml.safe_load_all((EXAMPLES / "argocd/applications.yaml").read_text())
}


class Example(Application):
    """A repository that holds one example, and the Application that syncs it."""

    def __init__(self, argo, name, namespace):
        self._folder = APPLICATIONS[name]["spec"]["source"]["path"]
        super().__init__(argo, APPLICATIONS[name], files_in(self._folder), namespace)

    def commit(self, changes):
        """Commits the example's files, each with some keys of its spec or data replaced."""
        files = {}
        for name, keys in changes.items():
            body = yaml.safe_load((tools.CHECKOUT / self._folder / name).read_text())
            body["spec" if "spec" in body else "data"] |= keys
            files[f"{self._folder}/{name}"] = yaml.safe_dump(body)
        self.push(files)


def test_each_commit_gets_a_run_that_is_neither_cut_short_nor_repeated(argo, space, journal, start_operator):
    start_operator("--ttl-after-finished", "0")
    app = Example(argo, "run-per-commit", space.namespace)

    def run_name():
        return f"apply-{app.revision[:12]}"

    def commit(who, **work):
        app.commit({"templates/run.yaml": {"jobs": {"apply": journal.job(who, **work)}}})
        return run_name()

    app.wait_for("Healthy")
    assert space.logs(run_name(), "apply") == f"applying {app.revision}\n"

    slow = commit("slow", hold=True)
    journal.wait_for("start slow")
    app.wait_for("Progressing")

    quick = commit("quick")
    wait_until(lambda: "deletionTimestamp" in space.get(slow)["metadata"], "Argo CD to prune the running apply")
    space.wait_for_queue(quick)
    journal.release("slow")
    app.wait_for("Healthy")
    assert journal.lines == one_after_another("slow", "quick")
    space.wait_until_gone(slow)

    # The TTL takes a run that ends later and that Argo CD does not track. So it has passed the tracked one by.
    uid = space.get(quick)["metadata"]["uid"]
    space.create("untracked")
    space.wait_until_gone("untracked")
    app.compare_again()
    assert (space.get(quick)["metadata"]["uid"], app.status["sync"]["status"]) == (uid, "Synced")

    broken = commit("broken", exit_code=1)
    app.wait_for("Degraded")
    app.compare_again()
    assert space.endings(broken) == ["StepFailed"]
    assert journal.lines == one_after_another("slow", "quick", "broken")


def test_a_presync_migration_that_fails_or_is_superseded_stops_the_sync(argo, space, journal, operator):
    app = Example(argo, "presync-migration", space.namespace)

    def release():
        return space.kubectl("get", "configmap", "shop", "-o", "jsonpath={.data.release}").stdout

    def commit(who, **work):
        app.commit({"shop.yaml": {"release": who}, "migration.yaml": {"jobs": {"migrate": journal.job(who, **work)}}})

    def reason_of_failure():
        sync = app.finished_sync()
        [hook] = [each for each in sync["syncResult"]["resources"] if each["kind"] == "WorkflowRun"]
        assert (sync["phase"], hook["hookPhase"], sync.get("retryCount", 0)) == ("Failed", "Failed", 0)
        return hook["message"].partition(":")[0]

    assert (app.finished_sync()["phase"], release()) == ("Succeeded", "1")
    [first] = space.runs()
    assert space.logs(first["metadata"]["name"], "migrate") == "migrating the schema\n"

    commit("broken", exit_code=1)
    assert (reason_of_failure(), release()) == ("StepFailed", "1")

    space.create("backup", concurrency="shop-database", jobs={"main": journal.job("backup", hold=True)})
    journal.wait_for("start backup")
    commit("superseded")
    wait_until(lambda: space.groups()[0]["status"].get("queue"), "the migration to wait")
    space.create("careless", concurrency="shop-database")
    assert (reason_of_failure(), release()) == ("Superseded", "1")
    journal.release("backup")

    commit("mended", hold=True)
    journal.wait_for("start mended")
    app.compare_again()
    assert (app.status["operationState"]["phase"], release()) == ("Running", "1")
    journal.release("mended")
    assert (app.finished_sync()["phase"], release()) == ("Succeeded", "mended")
    assert journal.started == ["broken", "backup", "mended"]


def test_argo_cd_installs_the_chart_with_the_mutating_policy_and_sees_no_drift(bare_cluster, argo, space):
    app = Application(argo, automated("onelane", "helm/onelane"), files_in("helm/onelane"), space.namespace)

    app.wait_for("Healthy")
    wait_for_the_gate(space)
    app.compare_again()
    assert {each["status"] for each in app.status["resources"]} == {"Synced"}

    # The policy appends to a list that git also has, which each way of applying compares differently.
    for way, options in {"client": [], "server": ["ServerSideApply=true"]}.items():
        job = labelled_job(way, "db", gate=False, pod={"schedulingGates": [{"name": "example.com/quota"}]})
        files = {"jobs.yaml": yaml.safe_dump_all([job, cron_job(job)])}
        app = Application(argo, automated(way, ".", syncOptions=options), files, space.namespace)
        assert app.finished_sync()["phase"] == "Succeeded"
        app.compare_again()
        assert [each["status"] for each in app.status["resources"]] == ["Synced", "Synced"]
        assert len(space.get(way, JOBS)["spec"]["template"]["spec"]["schedulingGates"]) == 2
