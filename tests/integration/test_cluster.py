"""The test cluster does what the other tests rely on."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from hack.cluster import attach, tools, wait_until
from hack.cluster.base import BUSYBOX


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


def test_a_pod_made_during_an_outage_runs_afterwards(own_cluster, namespace):
    own_cluster.stop_kubelet()
    own_cluster.kubectl(
        "-n", namespace, "create", "-f-", input=pod("touch /shared/ran", own_cluster.shared_dir_on_node)
    )
    own_cluster.restart_api_server()
    assert not (own_cluster.shared_dir / "ran").exists()

    own_cluster.start_kubelet()
    wait_for_phase(own_cluster, namespace, "Succeeded")
    assert (own_cluster.shared_dir / "ran").exists()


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
