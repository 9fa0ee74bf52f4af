"""Everything that may touch a database takes turns in one group, under a release with the chart's own rights.

No Job here has the gate in its file: the label alone must be enough.
"""

import concurrent.futures
import contextlib
import json
import shlex

import pytest
import yaml

from hack.cluster import wait_until
from hack.cluster.commands import CommandFailed
from hack.harness.accounts import kubeconfig_of
from hack.harness.gate_policy import cron_job, wait_for_the_gate
from hack.harness.journal import Journal, noted_work, one_after_another
from hack.harness.ordinary_jobs import job_ending, labelled_job
from hack.harness.rights import may
from hack.harness.space import new_space
from onelane.kube.kinds import GROUPS, JOBS
from tests.install import manual
from tests.install.application import Application, automated
from tests.install.leftovers import assert_nothing_is_left
from tests.install.replicas import Replicas

pytestmark = pytest.mark.slow

HELM_HOOK = {"helm.sh/hook": "pre-upgrade"}
ARGO_HOOK = {"argocd.argoproj.io/hook": "PreSync"}
NOT_WAITING = "{group: db, queue: none}"


class Shop:
    """The namespace where the group lives, and the ways in which its people reach the database."""

    def __init__(self, cluster, folder):
        self.space, self.journal = new_space(cluster, "shop"), Journal(cluster, "shop")
        self._chart = folder / "chart"
        self.space.kubectl("create", "serviceaccount", "ci")
        self.space.kubectl("create", "rolebinding", "ci", "--clusterrole=onelane-submitter", "--serviceaccount=shop:ci")
        wait_until(lambda: may(self.space, "system:serviceaccount:shop:ci", "create workflowruns"), "the binding")
        self._submitter = kubeconfig_of(self.space, "ci", folder)

    def job(self, name, who=None, annotations=None, block=None):
        body = labelled_job(name, "db", self.journal.job(who or name, hold=True), gate=False, block=block)
        body["metadata"].setdefault("annotations", {}).update(annotations or {})
        return body

    def release(self, tool, version, hook, block=None):
        """What a tool deploys: a hook, a plain Job and a CronJob that never change, and a record of the version."""
        record = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": tool}, "data": {"version": version}}
        migration = self.job(f"{tool}-hook", f"{tool}-{version}", hook, block)
        return yaml.safe_dump_all([migration, self.job(f"{tool}-seed"), cron_job(self.job(f"{tool}-yearly")), record])

    def version_of(self, tool):
        return self.space.kubectl("get", "configmap", tool, "-ojsonpath={.data.version}", check=False).stdout

    def helm(self, version, block=None):
        (self._chart / "templates").mkdir(parents=True, exist_ok=True)
        (self._chart / "Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
        (self._chart / "templates/all.yaml").write_text(self.release("helm", version, HELM_HOOK, block))
        manual.shell(self.space.cluster, f"helm upgrade --install shop {self._chart} --namespace shop")

    def onelane(self, *words):
        """With no more than the role onelane-submitter."""
        command = shlex.join(["env", f"KUBECONFIG={self._submitter}", "onelane", *words])
        return manual.shell(self.space.cluster, command).strip()

    def wait_for_waiters(self, count):
        self.space.wait("db", kind=GROUPS, waiting=count)


@pytest.fixture
def background():
    pool = concurrent.futures.ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)


@pytest.fixture
def shop(bare_cluster, tmp_path):
    manual.follow(bare_cluster, "With Helm", "--set log.level=debug")
    shop = Shop(bare_cluster, tmp_path)
    shop.space.declare("db", allowedNamespaces=["reports"])
    wait_for_the_gate(shop.space)
    yield shop
    with contextlib.suppress(FileNotFoundError):
        shop.journal.release()


def everyone_takes_a_turn(shop, argo, background):
    space, journal = shop.space, shop.journal
    shop.helm("1")
    journal.release("helm-seed")
    assert job_ending(space, "helm-seed") == "Complete"

    guest, block = new_space(space.cluster, "reports"), {"group": "db", "namespace": "shop"}
    guest.create("report", concurrency=block, jobs={"main": journal.job("report", hold=True)})
    journal.wait_for("start report")
    upgrade = background(shop.helm, "2")
    shop.wait_for_waiters(1)
    work = noted_work(hold=True).replace("/journal/", f"{journal.folder}/")
    lock = background(shop.onelane, "lock", "db", "--", "env", "WHO=laptop", "sh", "-c", work)
    shop.wait_for_waiters(2)
    app = Application(argo, automated("shop", "."), {"all.yaml": shop.release("argo", "1", ARGO_HOOK)}, "shop")
    shop.wait_for_waiters(3)
    space.kubectl("apply", "-f-", input=json.dumps(cron_job(shop.job("backup"), schedule="* * * * *")))
    shop.wait_for_waiters(4)
    space.kubectl("delete", "cronjob", "backup", "--cascade=orphan")
    assert (shop.version_of("helm"), shop.version_of("argo")) == ("1", "")

    line = ["helm-seed", "report", "helm-2", "laptop", "argo-1", "backup", "argo-seed"]
    for place, who in enumerate(line[1:], 1):
        journal.wait_for(f"start {who}")
        assert journal.lines == [*one_after_another(*line[:place]), f"start {who}"]
        journal.release(who)
    upgrade.result()
    lock.result()
    assert app.finished_sync()["phase"] == "Succeeded"
    app.wait_for("Healthy")
    assert journal.lines == one_after_another(*line)
    assert (shop.version_of("helm"), shop.version_of("argo"), guest.endings("report")) == ("2", "1", ["Succeeded"])
    return app


def argo_cd_sees_no_drift(shop, app):
    seed = shop.space.get("argo-seed", JOBS)["metadata"]
    shop.journal.release("argo-2")
    app.push({"all.yaml": shop.release("argo", "2", ARGO_HOOK)})
    assert app.finished_sync()["phase"] == "Succeeded"

    app.compare_again()
    managed = {each["kind"]: each["status"] for each in app.status["resources"] if not each.get("hook")}
    assert managed == dict.fromkeys(["Job", "CronJob", "ConfigMap"], "Synced")
    assert shop.space.get("argo-seed", JOBS)["metadata"]["uid"] == seed["uid"]
    # A sync that healed something would have executed a hook again.
    assert shop.journal.started[-2:] == ["argo-seed", "argo-2"]


def a_hook_that_is_turned_away_stops_the_release(shop, app):
    executed = shop.journal.lines
    name = shop.onelane("lock", "db", "--reason", "reindex")

    with pytest.raises(CommandFailed, match="pre-upgrade hooks failed"):
        shop.helm("3", NOT_WAITING)
    app.push({"all.yaml": shop.release("argo", "3", ARGO_HOOK, NOT_WAITING)})
    assert app.finished_sync()["phase"] == "Failed"

    for tool in ("helm", "argo"):
        assert shop.space.event(f"{tool}-hook", "QueueFull")["type"] == "Warning"
        assert shop.version_of(tool) == "2"
    shop.onelane("unlock", name)
    assert (shop.space.endings(name), shop.journal.lines) == (["Succeeded"], executed)


def an_uninstall_ends_every_stand_in(shop):
    space = shop.space
    shop.onelane("lock", "other")
    space.kubectl("create", "-f-", input=yaml.safe_dump_all([shop.job("holder"), shop.job("waiter")]))
    shop.journal.wait_for("start holder")
    shop.wait_for_waiters(1)

    manual.follow(space.cluster, "Uninstalling")

    assert [job_ending(space, name) for name in ("holder", "waiter")] == ["Failed", "Failed"]
    assert_nothing_is_left(space.cluster, space)


def test_hooks_a_cron_job_a_guest_and_a_lock_take_turns_in_one_group(shop, argo, background):
    app = everyone_takes_a_turn(shop, argo, background)
    argo_cd_sees_no_drift(shop, app)
    a_hook_that_is_turned_away_stops_the_release(shop, app)
    Replicas(shop.space.cluster).assert_untroubled()
    an_uninstall_ends_every_stand_in(shop)
