"""Faults of the cluster itself. Each test breaks a cluster of its own."""

import pytest

from hack.cluster import wait_until
from hack.harness.journal import one_after_another
from hack.harness.space import NEVER_SCHEDULED
from onelane.kube.kinds import LEASES, PODS
from tests.support.answers import Answer, paste
from tests.support.samples import IN_LINE
from tests.unit.cli.program import in_process


def test_a_lost_node_keeps_the_group_held_until_the_run_is_abandoned(
    own_cluster, operator, space, journal, submit, monkeypatch, capsys
):
    impatient = {"spec": {"terminationGracePeriodSeconds": 1}}
    space.create("stranded", concurrency=IN_LINE, podTemplate=impatient, jobs={"main": journal.job("old", hold=True)})
    submit("next", IN_LINE)
    space.wait("stranded", phase="Running")
    own_cluster.stop_kubelet()
    space.cancel("stranded")

    status = space.wait("stranded", message=lambda text: "onelane.dev/cancel=abandon" in text)
    assert status["jobs"]["main"]["podName"] in status["message"]
    assert [lease["spec"]["holderIdentity"] for lease in space.leases()] == ["stranded"]
    assert space.jobs("next") == []

    answer = Answer(in_process(monkeypatch, capsys, "-n", space.namespace)("why", "next"))
    assert "Only once you know that the node is down" in answer.advice
    paste(space, answer.command)
    assert "annotated" in paste(space, status["message"].partition("run: ")[2])
    assert "may still be running" in space.finished("stranded")["message"]
    space.wait("next", "main", podName=bool)
    own_cluster.start_kubelet()
    assert space.endings("stranded", "next") == ["CanceledByUser", "Succeeded"]
    space.wait_for_no_leases()


@pytest.mark.slow
def test_a_late_pod_on_a_dead_node_is_abandoned_after_its_run_has_ended(own_cluster, operator, space, submit):
    space.create("ended", concurrency=IN_LINE, podTemplate=NEVER_SCHEDULED)
    space.wait("ended", "main", podName=bool)
    (lease,), (first,) = space.leases(), space.pods("ended")
    space.cancel("ended")
    space.wait_for_no_leases()
    operator.kill()
    own_cluster.stop_kubelet()
    # As if the pod had come between the run's end and the freeing of its group.
    lease["metadata"] |= {"uid": None, "resourceVersion": None}
    space.api.request("POST", LEASES.path(space.namespace), lease)
    node = space.api.items("/api/v1/nodes")[0]["metadata"]["name"]
    metadata = {"name": "late", **{key: first["metadata"][key] for key in ("labels", "annotations", "ownerReferences")}}
    spec = first["spec"] | {"schedulingGates": [], "nodeName": node, "terminationGracePeriodSeconds": 1}
    space.api.request("POST", PODS.path(space.namespace), {"metadata": metadata, "spec": spec})
    submit("next", IN_LINE)
    operator.start()
    wait_until(lambda: "deletionTimestamp" in space.get("late", PODS)["metadata"], "the late pod's deletion")
    space.wait_for_queue("next")

    assert "has left a pod" in paste(space, f"kubectl onelane cancel ended --abandon -n {space.namespace}")
    space.wait("next", "main", podName=bool)
    assert space.get("late", PODS)["status"]["phase"] == "Pending"


@pytest.mark.slow
@pytest.mark.parametrize(
    "verdict", ["delete nodes --all", "taint nodes --all node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"]
)
def test_a_node_that_kubernetes_gives_up_on_frees_the_group(own_cluster, operator, space, submit, verdict):
    submit("stranded", IN_LINE, hold=True)
    submit("next", IN_LINE)
    space.wait("stranded", phase="Running")
    own_cluster.stop_kubelet()
    # Nobody cancels it, so only the node controller can notice.
    space.wait("stranded", message=lambda text: "onelane.dev/cancel=abandon" in text)
    assert space.jobs("next") == []

    own_cluster.kubectl(*verdict.split())
    assert space.endings("stranded") == ["PodLost"]
    space.wait("next", "main", podName=bool)


@pytest.mark.slow
def test_an_api_server_restart_costs_only_time(own_cluster, start_operator, space, journal, submit):
    operator = start_operator(http=True)
    for name in ("holder", "deleted", "z"):
        submit(name, IN_LINE, hold=name == "holder")
    journal.wait_for("start holder")
    # Frozen, it misses these changes, and the new API server has no history to replay: its watches get a 410.
    operator.freeze()
    own_cluster.restart_api_server()
    space.delete("deleted")
    submit("y", IN_LINE)
    submit("x", IN_LINE)
    journal.release()
    own_cluster.restart_api_server()
    operator.thaw()

    assert set(space.endings("holder", "z", "y", "x")) == {"Succeeded"}
    assert journal.lines == one_after_another("holder", "z", "y", "x")
    assert operator.fetch("/healthz") == (200, "ok\n")
