"""The test cluster does what the other tests rely on."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from hack.cluster import attach, tools, wait_until
from hack.cluster.admission import mutating_pods
from hack.cluster.base import BUSYBOX
from hack.cluster.errors import ClusterError


def pod(script, shared_dir=None):
    container = {"name": "main", "image": BUSYBOX, "command": ["sh", "-c", script]}
    spec = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1, "containers": [container]}
    if shared_dir:
        container["volumeMounts"] = [{"name": "shared", "mountPath": "/shared"}]
        spec["volumes"] = [{"name": "shared", "hostPath": {"path": shared_dir}}]
        spec["securityContext"] = {"runAsUser": 1000}
    return json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe"}, "spec": spec})


def wait_for_phase(cluster, namespace, phase):
    cluster.kubectl("-n", namespace, "wait", "pod/probe", f"--for=jsonpath={{.status.phase}}={phase}", "--timeout=90s")


def status_of_probe(cluster, namespace):
    return json.loads(cluster.kubectl("-n", namespace, "get", "pod/probe", "-ojson").stdout)["status"]


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink().name.startswith(folder.name):
                found.append(process.name)
        except OSError:
            continue
    return found


def test_a_pod_shares_a_folder_with_the_host_and_streams_its_logs(cluster, namespace):
    script = f"cd /shared; echo hi >{namespace}; echo first; until [ -e {namespace}.go ]; do sleep 0.1; done; echo last"
    cluster.kubectl("-n", namespace, "create", "-f-", input=pod(script, cluster.shared_dir_on_node))
    wait_for_phase(cluster, namespace, "Running")

    follow = ["kubectl", "-n", namespace, "logs", "-f", "probe"]
    with subprocess.Popen(follow, env=cluster.env, stdout=subprocess.PIPE, text=True) as logs:
        first = logs.stdout.readline()
        (cluster.shared_dir / f"{namespace}.go").touch()
        assert (first, logs.stdout.read()) == ("first\n", "last\n")
    assert (cluster.shared_dir / namespace).read_text() == "hi\n"


def test_a_pod_reaches_the_api_server_at_its_service_address(cluster, namespace):
    script = "echo | nc $KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT && echo connected"
    cluster.kubectl("-n", namespace, "create", "-f-", input=pod(script))
    wait_for_phase(cluster, namespace, "Succeeded")
    assert "connected" in cluster.kubectl("-n", namespace, "logs", "probe").stdout


def test_rbac_denies_what_no_role_grants(api_server, namespace):
    result = api_server.kubectl("get", "secrets", f"--as=system:serviceaccount:{namespace}:default", check=False)
    assert "Forbidden" in result.stderr


def test_pod_security_is_enforced(api_server, namespace):
    api_server.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
    result = api_server.kubectl("-n", namespace, "create", "-f-", input=pod("true"), check=False)
    assert "violates PodSecurity" in result.stderr


def test_a_failed_kubectl_raises_with_its_own_words(api_server):
    with pytest.raises(subprocess.CalledProcessError, match='pods "absent" not found'):
        api_server.kubectl("get", "pod", "absent")


def test_the_kubeconfig_also_works_on_the_clusters_network(api_server):
    process = attach(api_server.state).popen(["kubectl", "get", "--raw", "/livez/ping"], stdout=subprocess.PIPE)
    assert process.communicate()[0] == b"ok"


def test_a_policy_mutates_new_pods_for_as_long_as_it_is_in_force(api_server, namespace):
    def gates_of_a_new_pod():
        made = api_server.kubectl("-n", namespace, "create", "-f-", "--dry-run=server", "-ojson", input=pod("true"))
        return json.loads(made.stdout)["spec"].get("schedulingGates")

    patch = '[JSONPatch{op: "add", path: "/spec/schedulingGates", value: [{"name": "example.com/gate"}]}]'
    with mutating_pods(api_server, namespace, patch):
        assert gates_of_a_new_pod() == [{"name": "example.com/gate"}]
    assert gates_of_a_new_pod() is None


def test_a_pod_made_during_an_outage_runs_afterwards(own_cluster, namespace):
    own_cluster.restart_api_server()
    own_cluster.stop_kubelet()
    own_cluster.kubectl(
        "-n", namespace, "create", "-f-", input=pod("touch /shared/ran", own_cluster.shared_dir_on_node)
    )
    own_cluster.kubectl("-n", namespace, "wait", "pod/probe", "--for=condition=PodScheduled", "--timeout=90s")
    with pytest.raises(ClusterError, match="start the kubelet first"):
        own_cluster.restart_api_server()
    assert not (own_cluster.shared_dir / "ran").exists()

    own_cluster.start_kubelet()
    wait_for_phase(own_cluster, namespace, "Succeeded")
    assert (own_cluster.shared_dir / "ran").exists()


def test_a_reboot_kills_a_container_without_a_signal_and_unseen(own_cluster, namespace):
    script = "cd /shared; trap 'echo signal >>log' TERM; echo start >log; until [ -e go ]; do sleep 0.1; done; rm log"
    log = own_cluster.shared_dir / "log"
    own_cluster.kubectl("-n", namespace, "create", "-f-", input=pod(script, own_cluster.shared_dir_on_node))
    wait_for_phase(own_cluster, namespace, "Running")
    wait_until(lambda: log.exists() and log.read_text(), "the start")

    with own_cluster.node_down():
        # A process that had survived would now end well.
        (own_cluster.shared_dir / "go").touch()
        assert status_of_probe(own_cluster, namespace)["phase"] == "Running"

    wait_for_phase(own_cluster, namespace, "Failed")
    assert status_of_probe(own_cluster, namespace)["containerStatuses"][0]["state"]["terminated"]["exitCode"] == 255
    assert log.read_text() == "start\n"


def test_a_reboot_between_two_containers_repeats_the_first_only_if_the_runtime_forgets(own_cluster, namespace):
    manifest = json.loads(pod("echo ran >>/scratch/log; cp /scratch/log /shared", own_cluster.shared_dir_on_node))
    spec, first = manifest["spec"], manifest["spec"]["containers"][0]
    spec["volumes"].append({"name": "scratch", "emptyDir": {}})
    first["volumeMounts"].append({"name": "scratch", "mountPath": "/scratch"})
    spec |= {"initContainers": [first], "containers": [{"name": "next", "image": "absent", "imagePullPolicy": "Never"}]}

    def first_has_ended(restarts):
        statuses = status_of_probe(own_cluster, namespace).get("initContainerStatuses", [])
        return any("terminated" in each["state"] and each["restartCount"] == restarts for each in statuses)

    own_cluster.kubectl("-n", namespace, "create", "-f-", input=json.dumps(manifest))
    wait_until(lambda: first_has_ended(restarts=0), "the first end")
    own_cluster.reboot_node(forget=True)
    wait_until(lambda: first_has_ended(restarts=1), "the second end")

    own_cluster.reboot_node()
    no_sandbox = "--for=condition=PodReadyToStartContainers=False"
    own_cluster.kubectl("-n", namespace, "wait", "pod/probe", no_sandbox, "--timeout=90s")
    assert status_of_probe(own_cluster, namespace)["phase"] == "Pending"
    # The second start found what the first had left in the volume.
    assert (own_cluster.shared_dir / "log").read_text() == "ran\nran\n"


@pytest.mark.usefixtures("api_server")
def test_a_cluster_dies_with_a_killed_owner():
    script = "import hack.cluster as c; print(c.start(node=False, crds=False).state, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tools.CHECKOUT, text=True, **pipes) as owner:
        state = Path(owner.stdout.readline().strip())
        assert attach(state).kubectl("get", "--raw", "/readyz").stdout == "ok"
        owner.kill()
    wait_until(lambda: not state.exists(), "the cluster to go down")
    assert processes_in(state) == []
