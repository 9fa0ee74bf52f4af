"""The chart on a real cluster, by the manual's own commands. The operator has only the rights that the chart grants."""

import shutil

import pytest

from hack.cluster import tools, wait_until
from hack.harness.gate_policy import wait_for_the_gate
from hack.harness.journal import one_after_another
from hack.harness.rights import may
from onelane.kube.kinds import GROUPS
from tests.install import manual
from tests.install.leftovers import assert_nothing_is_left
from tests.install.replicas import Replicas
from tests.install.restricted import RestrictedSpace
from tests.support.samples import IN_LINE

pytestmark = pytest.mark.slow

# Only this level shows an Event that was refused.
VERBOSE = "--set log.level=debug"


@pytest.fixture
def older_checkout(tmp_path):
    """Stands for an earlier release, whose CRD has another schema."""
    for folder in ("helm", "manifests"):
        shutil.copytree(tools.CHECKOUT / folder, tmp_path / folder)
    for path in tmp_path.rglob("crds.yaml"):
        path.write_text(path.read_text().replace("Always WorkflowRun.", "From an earlier release."))
    return tmp_path


def has_current_crds(cluster):
    return "Always WorkflowRun." in cluster.kubectl("get", "crd", "workflowruns.onelane.dev", "-o", "json").stdout


def of_three_deploys_the_first_and_last_run(space):
    space.submit("first", "deploy", hold=True)
    space.submit("second", "deploy")
    space.submit("third", "deploy")
    space.finished("second")
    space.wait_for_queue("third")
    space.journal.release()
    assert space.endings("first", "second", "third") == ["Succeeded", "Superseded", "Succeeded"]
    assert space.journal.lines == one_after_another("first", "third")
    assert "third" in space.event("second", "Superseded")["message"]
    space.wait_for_no_leases()


def a_newer_run_cancels_the_holder(space):
    canceling = {"group": "train", "cancelInProgress": True}
    space.submit("old", canceling, hold=True, cleanup=1)
    space.journal.wait_for("start old")
    space.submit("impatient", "train", {"maxQueuedDuration": "1s"})
    assert space.endings("impatient") == ["QueueTimeout"]
    space.submit("new", canceling)
    assert space.endings("old", "new") == ["CanceledInProgress", "Succeeded"]
    assert space.journal.lines == ["start old", "signal old", "end old", "start new", "end new"]
    wait_until(lambda: not space.jobs("old"), "the canceled run's Job to be gone")


def a_protected_holder_outlives_its_deletion(space):
    space.submit("apply", "infra", hold=True)
    space.journal.wait_for("start apply")
    automatic = wait_until(space.groups, "the automatic group")[0]["metadata"]["name"]
    space.declare("infra", protected=True)
    space.wait_until_gone(automatic, GROUPS)
    # Changing a Job's owners takes rights of its own under OwnerReferencesPermissionEnforcement.
    wait_until(lambda: not space.jobs("apply")[0]["metadata"].get("ownerReferences"), "the Job to be detached")
    space.delete("apply", propagation="Foreground")
    space.submit("next", {"group": "infra", "cancelInProgress": True}, {"ttlAfterFinished": 0})
    space.wait_for_queue("next")
    space.journal.release()
    space.wait_until_gone("apply")
    space.wait_until_gone("next")
    assert space.journal.lines == one_after_another("apply", "next")


def a_privileged_run_is_refused(space):
    space.create("as-root")
    status = space.finished("as-root")
    assert status["reason"] == "StartFailed"
    assert "violates PodSecurity" in status["message"]


def test_the_main_scenarios_pass_through_a_helm_install(bare_cluster):
    scenarios = [
        of_three_deploys_the_first_and_last_run,
        a_newer_run_cancels_the_holder,
        a_protected_holder_outlives_its_deletion,
        a_privileged_run_is_refused,
    ]
    spaces = [RestrictedSpace(bare_cluster, f"team-{number}") for number in range(len(scenarios))]
    manual.follow(bare_cluster, "With Helm", VERBOSE)
    replicas = Replicas(bare_cluster)

    for scenario, space in zip(scenarios, spaces, strict=True):
        scenario(space)

    pods, leader = replicas.pods(), replicas.leader()
    assert [pod["spec"]["serviceAccountName"] for pod in pods.values()] == ["onelane", "onelane"]
    assert {name: replicas.metric(name, "onelane_leader") for name in pods} == {name: name == leader for name in pods}
    assert ("second", "deploy", "Superseded") in {
        (line.get("run"), line.get("group"), line.get("reason")) for line in replicas.log(leader)
    }
    replicas.assert_untroubled()
    operator = "system:serviceaccount:onelane:onelane"
    assert [may(spaces[0], operator, request) for request in ("create jobs", "get secrets")] == [True, False]
    bare_cluster.kubectl("-n", "onelane", "wait", "pdb/onelane", "--for=jsonpath={.status.disruptionsAllowed}=1")


def test_an_upgrade_a_lost_leader_and_an_uninstall_lose_and_leave_nothing(bare_cluster, older_checkout):
    space = RestrictedSpace(bare_cluster, "team")
    journal, replicas = space.journal, Replicas(bare_cluster)
    manual.follow(bare_cluster, "With Helm", VERBOSE, older_checkout)
    line = ["zulu", "alpha", "mike", "bravo"]
    for name in line:
        space.submit(name, IN_LINE, hold=True)
    journal.wait_for("start zulu")
    space.wait_for_queue(*line[1:])

    assert not has_current_crds(bare_cluster)
    before = set(replicas.pods())
    manual.follow(bare_cluster, "Upgrading", "--set dispatch.maxQueuedDuration=0")
    wait_until(lambda: before.isdisjoint(replicas.pods()), "the old pods to be deleted")
    assert has_current_crds(bare_cluster)
    wait_until(lambda: "queueDeadline" not in space.status("bravo"), "the new limit to apply")
    assert journal.lines == ["start zulu"]
    journal.release("zulu")
    journal.wait_for("start alpha")

    replicas.delete(replicas.leader())
    journal.release("alpha")
    journal.wait_for("start mike")
    assert space.endings("zulu", "alpha") == ["Succeeded", "Succeeded"]
    assert journal.lines == [*one_after_another("zulu", "alpha"), "start mike"]
    space.wait_for_queue("bravo")
    manual.shell(bare_cluster, "kubectl -n onelane rollout status deployment/onelane")
    replicas.assert_untroubled()

    manual.follow(bare_cluster, "Uninstalling")
    assert journal.lines[4:] == ["start mike", "signal mike", "end mike"]
    assert_nothing_is_left(bare_cluster, space)


def test_runs_survive_a_helm_uninstall_and_go_on_after_the_next_install(bare_cluster, older_checkout):
    space = RestrictedSpace(bare_cluster, "team")
    # The manual's way from a trial with kubectl to Helm.
    bare_cluster.kubectl("apply", "-f", older_checkout / "manifests/crds.yaml")
    manual.follow(bare_cluster, "With Helm", "--take-ownership --force-conflicts")
    assert has_current_crds(bare_cluster)
    space.submit("doomed", "other", hold=True)
    space.submit("holder", IN_LINE, hold=True)
    space.submit("waiter", IN_LINE)
    for name, phase in {"doomed": "Running", "holder": "Running", "waiter": "Queued"}.items():
        space.wait(name, phase=phase)

    manual.shell(bare_cluster, "helm uninstall onelane --namespace onelane --wait")
    wait_until(lambda: not bare_cluster.kubectl("-n", "onelane", "get", "pods", "-o", "name").stdout, "no operator")
    space.delete("doomed")
    space.journal.release("holder")
    space.journal.wait_for("end holder")
    assert [run["status"]["phase"] for run in space.runs()] == ["Running", "Running", "Queued"]

    manual.follow(bare_cluster, "With Helm")
    assert space.endings("holder", "waiter") == ["Succeeded", "Succeeded"]
    space.wait_until_gone("doomed")
    assert [line for line in space.journal.lines if "doomed" not in line] == one_after_another("holder", "waiter")


def test_two_releases_split_a_cluster_by_namespace(bare_cluster):
    ci, ml, web, unserved = (RestrictedSpace(bare_cluster, name) for name in ("ci", "ml", "web", "unserved"))
    manual.follow(bare_cluster, "With Helm", f"{VERBOSE} --set 'namespaces={{ci,ml}},replicas=1'")
    second = "--set 'namespaces={web},replicas=1,crds.install=false,rbac.userRoles=false'"
    manual.shell(bare_cluster, f"helm install web helm/onelane --namespace onelane --wait {VERBOSE} {second}")

    unserved.submit("ignored", "deploy")
    of_three_deploys_the_first_and_last_run(ci)
    a_protected_holder_outlives_its_deletion(ml)
    a_newer_run_cancels_the_holder(web)

    assert unserved.status("ignored") == {"observedGeneration": -1}
    for space in (ci, ml, web, unserved):
        wait_for_the_gate(space, added=space is not unserved)
    assert "onelane" not in bare_cluster.kubectl("get", "clusterrolebindings", "-o", "name").stdout
    operator = "system:serviceaccount:onelane:onelane"
    allowed = [may(space, operator, "create jobs") for space in (ci, ml, web, unserved)]
    assert allowed == [True, True, False, False]
    Replicas(bare_cluster).assert_untroubled()

    manual.shell(bare_cluster, "helm uninstall web --namespace onelane")
    wait_for_the_gate(web, added=False)
    wait_for_the_gate(ci)


def test_kubectl_installs_and_removes_the_same(bare_cluster):
    space = RestrictedSpace(bare_cluster, "team")
    manual.follow(bare_cluster, "With kubectl")
    of_three_deploys_the_first_and_last_run(space)
    Replicas(bare_cluster).assert_untroubled()
    wait_for_the_gate(space, added=False)
    adding = manual.block("install.md", "The gate for labelled Jobs")
    manual.shell(bare_cluster, adding)
    wait_for_the_gate(space)

    emptying = manual.block("install.md", "Uninstalling").splitlines()[:-3]
    manual.shell(bare_cluster, "\n".join([adding.replace("apply", "delete"), *emptying, "kubectl delete -k manifests"]))
    assert_nothing_is_left(bare_cluster, space)
