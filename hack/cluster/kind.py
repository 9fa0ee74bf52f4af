"""A cluster in Docker, by kind."""

import json

from . import tools
from .base import BUSYBOX, Cluster
from .commands import run

HIGH_RATE = {"kube-api-qps": "500", "kube-api-burst": "1000"}
KUBEADM_PATCHES = [
    {
        "kind": "ClusterConfiguration",
        "apiServer": {
            "extraArgs": {"enable-admission-plugins": "NodeRestriction,OwnerReferencesPermissionEnforcement"}
        },
        "controllerManager": {"extraArgs": HIGH_RATE | {"leader-elect": "false"}},
        "scheduler": {"extraArgs": {"leader-elect": "false"}},
    },
    {"kind": "KubeletConfiguration", "kubeAPIQPS": 500, "kubeAPIBurst": 1000, "maxPods": 250},
]


class KindCluster(Cluster):
    def __init__(self, state, has_node):
        super().__init__(state, has_node)
        self.shared_dir_on_node = "/shared"  # the node mounts its own /tmp

    @staticmethod
    def programs(node):
        return ["kind"]

    def boot(self, crds):
        node = {
            "role": "control-plane",
            "image": f"kindest/node:v{tools.KUBERNETES_VERSION}",
            "extraMounts": [{"hostPath": str(self.shared_dir), "containerPath": self.shared_dir_on_node}],
        }
        config = {
            "apiVersion": "kind.x-k8s.io/v1alpha4",
            "kind": "Cluster",
            "nodes": [node],
            "featureGates": {"MutatingAdmissionPolicy": True},
            "runtimeConfig": {"admissionregistration.k8s.io/v1beta1": "true"},
            "kubeadmConfigPatches": [json.dumps(patch) for patch in KUBEADM_PATCHES],
        }
        self._kind("create", "cluster", "--config=-", "--wait=3m", input=json.dumps(config))
        self._on_node("crictl", "pull", BUSYBOX)
        if crds:
            self.apply_crds()
        self._wait_for_namespace("default")

    def load_image(self, tar):
        self._kind("load", "image-archive", tar)

    def _stop_kubelet(self):
        self._on_node("systemctl", "stop", "kubelet")

    def _start_kubelet(self):
        self._on_node("systemctl", "start", "kubelet")

    def _kill_runtime(self):
        spared = self._system_sandboxes()
        # The shims outlive it, and with them the control plane.
        self._on_node("systemctl", "stop", "containerd")
        # A shim has its sandbox's ID on its command line, and the first process of each container as a child.
        listed = self._on_node("pgrep", "--list-full", "containerd-shim").stdout.splitlines()
        if shims := [line.split()[0] for line in listed if spared.isdisjoint(line.split())]:
            self._on_node("sh", "-c", f"kill -KILL {' '.join(shims)} $(pgrep --parent {','.join(shims)})")

    def _start_runtime(self):
        self._on_node("systemctl", "start", "containerd")
        self._wait(lambda: self._on_node("crictl", "pods", check=False).returncode == 0, "containerd")

    def _forget_containers(self):
        if sandboxes := self._sandboxes() - self._system_sandboxes():
            self._on_node("crictl", "rmp", "--force", *sandboxes)

    def _system_sandboxes(self):
        return self._sandboxes("--namespace", "kube-system")

    def _sandboxes(self, *filters):
        return set(self._on_node("crictl", "pods", "--quiet", *filters).stdout.split())

    def _replace_api_server(self):
        # It is a static pod, which the kubelet starts again.
        self._on_node("sh", "-c", "crictl stop --timeout 0 $(crictl ps --quiet --name kube-apiserver)")

    def _stop(self):
        self._kind("delete", "cluster")

    def _kind(self, *args, input=""):
        run(tools.path("kind"), *args, "--name", self.state.name, input=input, env=self.env)

    def _on_node(self, *argv, check=True):
        return run("docker", "exec", f"{self.state.name}-control-plane", *argv, check=check)
