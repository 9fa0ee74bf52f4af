"""Pods that never start, and pods that someone else ends."""

import json

import pytest

from hack.cluster import wait_until
from hack.harness.journal import one_after_another
from hack.harness.proxy import Proxy
from hack.harness.space import IMAGE, PROBED, script
from onelane.kube.kinds import JOBS, PODS, RUNS
from tests.support.samples import IN_LINE


def test_a_job_that_cannot_start_fails_in_the_clusters_own_words(start_operator, space):
    start_operator("--max-start-duration", "3s")
    secret_volume = {"volumes": [{"name": "keys", "secret": {"secretName": "absent-volume"}}]}
    mount = {"volumeMounts": [{"name": "keys", "mountPath": "/keys"}]}
    claim = {"name": "data", "persistentVolumeClaim": {"claimName": "absent-claim"}}
    crashing = {"name": "proxy", "image": IMAGE, "command": ["false"], "restartPolicy": "Always"}
    crashing["startupProbe"] = {"exec": {"command": ["false"]}}
    faults = {
        "image": ({"image": "absent.invalid/app:1"}, "absent.invalid/app:1"),
        "secret": (
            {"secrets": {"T": {"name": "absent-key", "key": "k"}}, "env": {"T": "${{ secrets.T }}"}},
            'secret "absent-key" not found',
        ),
        "volume": ({"podTemplate": {"spec": secret_volume}, "stepTemplate": mount}, 'secret "absent-volume" not found'),
        "account": ({"podTemplate": {"spec": {"serviceAccountName": "nobody"}}}, '"nobody" not found'),
        "claim": ({"podTemplate": {"spec": {"volumes": [claim]}}}, 'persistentvolumeclaim "absent-claim" not found'),
        "sidecar": ({"podTemplate": {"spec": {"initContainers": [crashing]}}}, "the sidecar proxy keeps stopping"),
    }
    for name, (spec, _) in faults.items():
        space.create(name, concurrency=name, **spec)

    for name, (_, words) in faults.items():
        status = space.finished(name)
        assert (status["failureReason"], status["reason"]) == ("JobFailed", "StartFailed"), name
        assert words in status["message"]
        space.wait_for_no_pods(name)
    space.wait_for_no_leases()


def test_a_pod_that_pod_security_refuses_fails_without_waiting(operator, space):
    space.kubectl("label", "namespace", space.namespace, "pod-security.kubernetes.io/enforce=baseline")
    space.create("root", stepTemplate={"securityContext": {"privileged": True}})

    status = space.finished("root")
    assert status["reason"] == "StartFailed"
    assert "violates PodSecurity" in status["message"]


def test_waiting_for_a_node_or_for_quota_is_no_fault(start_operator, space):
    start_operator("--max-start-duration", "1s")
    space.create("no-node", maxQueuedDuration="6s", podTemplate={"spec": {"nodeSelector": {"gpu": "none"}}})
    space.wait("no-node", message=lambda text: "node selector" in text or "node affinity" in text)
    space.kubectl("create", "quota", "full", "--hard=pods=0")
    wait_until(lambda: space.kubectl("get", "quota/full", "-o=jsonpath={.status.used}").stdout, "the quota to count")
    space.create("no-quota")
    space.wait("no-quota", phase="Queued", message=lambda text: "exceeded quota" in text)

    assert space.endings("no-node") == ["QueueTimeout"]
    space.kubectl("delete", "quota", "full")
    assert space.endings("no-quota") == ["Succeeded"]


def test_a_claim_that_came_late_is_a_wait_while_its_volume_is_provisioned(start_operator, space):
    def apply(api_version, kind, **fields):
        body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": space.namespace}, **fields}
        space.kubectl("create", "-f-", input=json.dumps(body))

    start_operator()
    apply("storage.k8s.io/v1", "StorageClass", provisioner="example.com/slow", volumeBindingMode="WaitForFirstConsumer")
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": space.namespace}}
    space.create("run", podTemplate={"spec": {"volumes": [volume]}})
    space.wait("run", "main", blockedSince=bool, message=lambda text: "not found" in text)
    size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    apply("v1", "PersistentVolumeClaim", spec={"storageClassName": space.namespace, **size})

    # The scheduler keeps its old words while it waits for the volume, unless its first try to bind has a conflict.
    space.wait("run", phase="Queued", message=lambda text: "not found" not in text)
    space.kubectl("delete", "storageclass", space.namespace)


def test_a_pod_that_someone_else_ends_is_lost_even_if_its_step_exits_0(operator, space, journal, submit):
    def evict(name):
        pod = space.status(name, "main")["podName"]
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        space.api.request("POST", PODS.path(space.namespace, pod, "eviction"), eviction)

    ends = {
        "deleted": lambda name: space.delete(space.status(name, "main")["podName"], PODS),
        "evicted": evict,
        "jobless": lambda name: space.delete(space.status(name, "main")["jobName"], JOBS),
    }
    for name in ends:
        submit(name, IN_LINE, hold=True, cleanup=1)
    for name, end in ends.items():
        journal.wait_for(f"start {name}")
        end(name)

    assert space.endings(*ends) == ["PodLost"] * 3
    assert journal.lines == [f"{what} {name}" for name in ends for what in ("start", "signal", "end")]


def test_abandoning_a_healthy_holder_lets_it_finish_cleaning_up(operator, space, journal, submit):
    submit("slow", IN_LINE, hold=True, cleanup=6)
    submit("next", IN_LINE)
    journal.wait_for("start slow")
    space.cancel("slow", "abandon")

    assert space.endings("slow", "next") == ["CanceledByUser", "Succeeded"]
    assert journal.lines == ["start slow", "signal slow", "end slow", "start next", "end next"]
    assert "may still be running" not in space.status("slow")["message"]


def test_a_holder_whose_status_was_cut_keeps_its_group_until_its_pod_has_stopped(operator, space, journal):
    cuts = {"no-job": {"jobs": None}, "no-status": None, "ended": {"phase": "Succeeded"}}
    cuts["failed"] = {"phase": "Failed", "finishedAt": "2030-01-01T00:00:00Z", "jobs": None}
    for name in cuts:
        for who, hold in {name: True, f"after-{name}": False}.items():
            space.create(who, concurrency=name, jobs={"main": journal.job(who, hold=hold, cleanup=3)})
    for name, cut in cuts.items():
        journal.wait_for(f"start {name}")
        space.api.patch(RUNS.path(space.namespace, name, "status"), {"status": cut})

    assert space.endings(*(f"after-{name}" for name in cuts)) == ["Succeeded"] * len(cuts)
    assert space.endings(*cuts) == ["InvalidSpec"] * len(cuts)
    for name in cuts:
        own = [line for line in journal.lines if line.endswith(name)]
        assert own == [f"start {name}", f"signal {name}", f"end {name}", *one_after_another(f"after-{name}")]


def test_not_even_a_flawless_forged_end_frees_a_group_while_its_pod_executes(operator, space, journal, submit):
    space.create("model", jobs={"main": script("false")})
    submit("holder", IN_LINE, hold=True)
    submit("next", IN_LINE)
    journal.wait_for("start holder")
    space.api.patch(RUNS.path(space.namespace, "holder", "status"), {"status": space.finished("model")})
    # The group has been looked at since the forgery once it lists a later arrival.
    submit("last", IN_LINE)
    space.wait_for_queue("next", "last")
    journal.release()

    assert space.endings("next", "last") == ["Succeeded"] * 2
    assert journal.lines == one_after_another("holder", "next", "last")


def test_a_pod_that_vanished_while_the_operator_was_down_is_not_run_again(operator, space, journal, submit):
    submit("once", IN_LINE, hold=True)
    journal.wait_for("start once")
    operator.kill()
    space.delete(space.status("once", "main")["jobName"], JOBS)
    space.wait_for_no_pods("once")
    space.create("after", concurrency=IN_LINE, jobs={"main": script("true")})
    operator.start()

    assert space.endings("once", "after") == ["PodLost", "Succeeded"]
    assert journal.started == ["once"]


def test_a_namespace_full_of_live_runs_can_be_deleted(operator, cluster, space, journal, submit):
    space.declare("guarded", protected=True)
    for name, group in {"a": IN_LINE, "b": IN_LINE, "c": IN_LINE, "d": "guarded", "e": "guarded"}.items():
        submit(name, group, hold=True)
    journal.wait_for("start a", "start d")
    cluster.kubectl("delete", "namespace", space.namespace, "--wait=false")

    wait_until(lambda: space.api.get(f"/api/v1/namespaces/{space.namespace}") is None, "the namespace to go")
    assert journal.most_at_once(lambda who: who in "abc") == journal.most_at_once(lambda who: who in "de") == 1


def obliging(first="true", **job):
    """A job whose `command` step exits 0 on SIGTERM."""
    return {"steps": [{"command": ["sh", "-c", f"trap 'exit 0' TERM; {first}; sleep 600 & wait"]}], **job}


def killed_by_its_probe():
    # The probe fails only once the trap is set.
    probe = {"exec": {"command": ["test", "!", "-e", "/tmp/set"]}, "periodSeconds": 1, "failureThreshold": 1}
    return obliging("touch /tmp/set", stepTemplate={"livenessProbe": probe})


def test_a_command_that_the_kubelet_kills_is_lost_even_if_it_exits_0(operator, space):
    space.create("probe", jobs={"main": killed_by_its_probe()})
    space.create("deadline", jobs={"main": obliging("echo set")})
    pod = space.wait("deadline", "main", phase="Running")["podName"]
    wait_until(lambda: space.logs("deadline"), "the trap to be set")
    space.api.patch(PODS.path(space.namespace, pod), {"spec": {"activeDeadlineSeconds": 1}})

    for name, words in {"probe": "killed step-1", "deadline": "longer than the specified deadline"}.items():
        job = space.finished(name, "main")
        assert (job.get("reason"), job["exitCode"]) == ("PodLost", 0)
        assert words in job["message"]


@pytest.mark.slow
def test_an_eviction_that_leaves_no_mark_on_the_pod_is_no_success(operator, space):
    """The kubelet measures volumes once a minute."""
    small = {"spec": {"volumes": [{"name": "workspace", "emptyDir": {"sizeLimit": "1Mi"}}]}}
    space.create("full", podTemplate=small, jobs={"main": obliging("head -c 3000000 /dev/zero >$ONELANE_WORKSPACE/f")})
    wait_until(lambda: space.status("full").get("finishedAt"), "the eviction", timeout=300)

    job = space.status("full", "main")
    # The kubelet may remove an evicted pod's container before it has reported the exit code.
    assert (job.get("reason"), job.get("exitCode", 0)) == ("PodLost", 0)
    assert "exceeds the limit" in job["message"]


def test_a_command_that_ended_while_the_operator_was_down_keeps_its_success(operator, space, journal):
    job = journal.job("unseen", hold=True)
    job["steps"] = [{"command": ["sh", "-c", job["steps"][0]["run"]]}]
    # The kubelet kills the sidecar, and says so in an event.
    sidecar = {"name": "proxy", "image": IMAGE, "restartPolicy": "Always", "command": ["sleep", "600"]}
    template = {"spec": {"initContainers": [sidecar], "terminationGracePeriodSeconds": 1}}
    space.create("unseen", podTemplate=template, jobs={"main": job})
    journal.wait_for("start unseen")
    operator.kill()
    journal.release()
    space.wait(space.status("unseen", "main")["podName"], kind=PODS, phase="Succeeded")
    operator.start()

    assert space.endings("unseen") == ["Succeeded"]


def test_a_refusal_to_show_events_does_not_hide_a_kill(cluster, start_operator, space, tmp_path):
    with Proxy(cluster, tmp_path) as proxy:
        proxy.cannot_read, proxy.read_error = "events", 403
        start_operator("--kubeconfig", proxy.kubeconfig)
        space.create("probe", jobs={"main": killed_by_its_probe()})

        job = space.wait("probe", "main", message=lambda text: "403" in text or "succeeded" in text)
        assert "its Events cannot be read (403 Forbidden)" in job["message"]
        proxy.cannot_read = None
        assert space.endings("probe") == ["PodLost"]


def test_a_job_whose_events_are_refused_keeps_no_other_from_starting(cluster, start_operator, space, tmp_path):
    podless = script("true", podTemplate={"spec": {"serviceAccountName": "nobody"}})
    with Proxy(cluster, tmp_path) as proxy:
        proxy.cannot_read, proxy.read_error = "events", 403
        start_operator("--kubeconfig", proxy.kubeconfig)
        space.create("both", jobs={"a": podless, "b": script("sleep 3"), "c": script("true", needs="b")})

        assert space.finished("both", "c")["phase"] == "Succeeded"
        space.wait("both", "a", message="Waiting to start: its Events cannot be read (403 Forbidden)")


def test_events_that_cannot_be_read_hold_up_only_the_job_that_needs_them(cluster, start_operator, space, tmp_path):
    with Proxy(cluster, tmp_path) as proxy:
        proxy.cannot_read = "events"
        start_operator("--kubeconfig", proxy.kubeconfig)
        space.create(
            "both", jobs={"doubtful": PROBED, "first": script("true"), "second": script("true", needs="first")}
        )

        assert space.finished("both", "second")["phase"] == "Succeeded"
        space.wait("both", "doubtful", message=lambda text: text.startswith("Its steps have ended"))
        proxy.cannot_read = None
        assert space.endings("both") == ["Succeeded"]
