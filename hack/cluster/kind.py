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
            "kubeadmConfigPatches": [json.dumps(patch) for patch in KUBEADM_PATCHES],
        }
        self._kind("create", "cluster", "--config=-", "--wait=3m", input=json.dumps(config))
        self._on_node("crictl", "pull", BUSYBOX)
        if crds:
            self.apply_crds()
        self._wait_for_namespace("default")

    def load_image(self, tar):
        self._kind("load", "image-archive", tar)

    def stop_kubelet(self):
        self._on_node("systemctl", "stop", "kubelet")

    def start_kubelet(self):
        self._on_node("systemctl", "start", "kubelet")

    def _replace_api_server(self):
        # It is a static pod, which the kubelet starts again.
        self._on_node("sh", "-c", "crictl stop --timeout 0 $(crictl ps --quiet --name kube-apiserver)")

    def _stop(self):
        self._kind("delete", "cluster")

    def _kind(self, *args, input=""):
        run(tools.path("kind"), *args, "--name", self.state.name, input=input, env=self.env)

    def _on_node(self, *argv):
        run("docker", "exec", f"{self.state.name}-control-plane", *argv)
