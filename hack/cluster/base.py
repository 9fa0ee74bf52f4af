"""What every kind of cluster offers."""

import abc
import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from . import tools
from .commands import run
from .errors import ClusterError
from .waiting import wait_until

CRDS = tools.CHECKOUT / "crds"
# Every node has this image.
BUSYBOX = "busybox:1.37"


class Cluster(abc.ABC):
    """A handle on a cluster. All that it knows is in the folder `state`, so any process can attach another."""

    def __init__(self, state, has_node):
        self.state = Path(state)
        self.has_node = has_node
        self.kubeconfig = self.state / "kubeconfig"
        # Pods mount it by hostPath, so that tests can read what steps wrote.
        self.shared_dir = self.state / "shared"
        self.shared_dir_on_node = str(self.shared_dir)
        self._kubelet_stopped = self.state / "kubelet-stopped"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.down()

    @property
    def env(self):
        """A whole environment in which `kubectl` and `onelane` are found, and reach this cluster."""
        folders = [tools.path("kubectl").parent, Path(sys.executable).parent, os.environ.get("PATH", os.defpath)]
        return os.environ | {
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.state / "kubectl-cache"),
            "PATH": os.pathsep.join(map(str, folders)),
        }

    def kubectl(self, *args, input=None, check=True):
        return run(tools.path("kubectl"), *args, input=input or "", check=check, env=self.env)

    def popen(self, argv, **options):
        """Starts a program on the cluster's network, with `env` unless the options give another."""
        return subprocess.Popen([str(word) for word in (*self._network_prefix(), *argv)], **{"env": self.env} | options)

    def apply_crds(self, folder=CRDS):
        self.kubectl("apply", "-f", folder)
        self.wait_for_crds()

    def wait_for_crds(self):
        # `kubectl wait` and JSONPath both fail outright on a definition so new that its conditions are still null.
        def are_established():
            definitions = json.loads(self.kubectl("get", "crds", "-o", "json").stdout)["items"]
            conditions = [each["status"].get("conditions") or [] for each in definitions]
            return all(("Established", "True") in {(c["type"], c["status"]) for c in each} for each in conditions)

        self._wait(are_established, "the CRDs to be established")

    def create_namespace(self, name):
        """Returns once a pod can start in it without delay."""
        self.kubectl("create", "namespace", name)
        self._wait_for_namespace(name)

    def restart_api_server(self):
        """Kills the API server, and returns once the next one is ready."""
        # Every kind of cluster refuses, so that a test which passes on one does not hang on another.
        if self._kubelet_stopped.exists():
            raise ClusterError("start the kubelet first: under kind, it is what starts the next API server")
        self._replace_api_server()
        self._wait_for_api_server()

    def stop_kubelet(self):
        """As if the node were cut off: its pods keep running, and nothing reports on them or stops them."""
        self._kubelet_stopped.touch()
        self._stop_kubelet()

    def start_kubelet(self):
        self._start_kubelet()
        self._kubelet_stopped.unlink(missing_ok=True)

    @contextlib.contextmanager
    def node_down(self, forget=False):
        """Cuts the node's power: the kubelet, the runtime and every pod's processes die, with no signal to catch.

        The control plane goes on, and volumes keep their files. The node starts again at the end of the block, and
        reports on its pods some seconds later. With `forget`, the runtime then knows none of its containers, like
        CRI-O after a boot.
        """
        self.stop_kubelet()
        self._kill_runtime()
        try:
            yield
        finally:
            self._start_runtime()
            if forget:
                self._forget_containers()
            self.start_kubelet()

    def reboot_node(self, forget=False):
        with self.node_down(forget):
            pass

    def down(self):
        """Stops everything and removes `state`. Safe to repeat, also from two processes at once."""
        with contextlib.suppress(FileNotFoundError), (self.state / "cluster.json").open() as description:
            fcntl.flock(description, fcntl.LOCK_EX)
            if self.state.exists():
                self._stop()
                shutil.rmtree(self.state, ignore_errors=True)

    @abc.abstractmethod
    def boot(self, crds):
        """Starts the cluster and returns once it is ready. Only `start` calls this."""

    @abc.abstractmethod
    def load_image(self, tar):
        """Puts the images of a docker-archive on the node."""

    @abc.abstractmethod
    def _stop_kubelet(self): ...

    @abc.abstractmethod
    def _start_kubelet(self): ...

    @abc.abstractmethod
    def _kill_runtime(self):
        """Ends the runtime and its containers, so that it records the end of none."""

    @abc.abstractmethod
    def _start_runtime(self):
        """Returns once it would answer a kubelet."""

    @abc.abstractmethod
    def _forget_containers(self): ...

    @abc.abstractmethod
    def _replace_api_server(self): ...

    @abc.abstractmethod
    def _stop(self): ...

    def _network_prefix(self):
        return []

    def _wait(self, condition, what):
        wait_until(condition, what)

    def _wait_for_success(self, what, *args):
        self._wait(lambda: self.kubectl(*args, "--request-timeout=5s", check=False).returncode == 0, what)

    def _wait_for_api_server(self):
        self._wait_for_success("the API server", "get", "--raw", "/readyz")

    def _wait_for_namespace(self, name):
        self._wait_for_success(f"namespace {name}", "get", "-n", name, "sa/default", "configmap/kube-root-ca.crt")
