"""Configuration and command lines of containerd and the kubelet."""

import json
import os

from .. import tools
from .busybox import PAUSE_IMAGE
from .sandbox import NODE_ADDRESS, POD_RANGE


def configure(state):
    """Writes their files into `state`, their working directory, and returns their command lines by name."""
    (state / "cni").mkdir()
    (state / "cni/pods.conflist").write_text(json.dumps(_pod_network()))
    (state / "containerd.toml").write_text(_containerd_config(state))
    (state / "kubelet.json").write_text(json.dumps(_kubelet_config(state)))
    containerd = tools.path("containerd")
    search_path = f"PATH={containerd.parent}:{tools.path('runc').parent}:{os.defpath}"
    return {
        "containerd": ["env", search_path, containerd, "--config=containerd.toml"],
        "kubelet": [
            tools.path("kubelet"),
            "--config=kubelet.json",
            "--kubeconfig=kubeconfig",
            f"--node-ip={NODE_ADDRESS}",
        ],
    }


def _pod_network():
    addresses = {"type": "host-local", "subnet": POD_RANGE, "routes": [{"dst": "0.0.0.0/0"}]}
    bridge = {"type": "bridge", "bridge": "pods", "isGateway": True, "ipam": addresses}
    return {"cniVersion": "0.4.0", "name": "pods", "plugins": [bridge]}


def _containerd_config(state):
    return f"""\
version = 2
state = "{state}/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]  # it makes /opt/containerd

[grpc]
address = "{state}/containerd.sock"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{PAUSE_IMAGE}"
disable_apparmor = true
restrict_oom_score_adj = true  # lowering the score takes a capability that sandboxes withhold

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "{tools.path("bridge").parent}"
conf_dir = "{state}/cni"
"""


def _kubelet_config(state):
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{state}/containerd.sock",
        "kubeAPIQPS": 500,
        "kubeAPIBurst": 1000,
        "maxPods": 300,
        # Only the cluster's own network reaches it.
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        # It is a guest on this machine, perhaps beside other kubelets, and manages nothing but its containers.
        "cgroupDriver": "cgroupfs",
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "makeIPTablesUtilChains": False,
        "resolvConf": "",
        "volumePluginDir": "/var/lib/kubelet/volume-plugins",
        # A collected image could never be pulled again.
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"memory.available": "100Mi"},
    }
