"""Starting and steering the supervisor from outside."""

import contextlib
import fcntl
import json
import socket
import subprocess
import sys
from pathlib import Path

from .. import machine, tools
from ..base import Cluster
from ..commands import run
from ..errors import ClusterError
from ..waiting import wait_until
from . import busybox, control_plane, node

RUNTIME_IS_READY = (b"containerd successfully booted", b"Start streaming server")


class NativeCluster(Cluster):
    @staticmethod
    def programs(node):
        return ["etcd", "openssl", *(["kubelet", "containerd", "busybox"] if node else [])]

    def boot(self, crds):
        self._start_supervisor()
        self._ask("start", "etcd")
        self._ask("start", "kube-apiserver")
        if self.has_node:
            self._start_runtime()
            self.load_image(busybox.write_images(self.state / "busybox.tar"))
        self._wait_for_api_server()
        if self.has_node:
            self.start_kubelet()
        # First, or the garbage collector would learn of these kinds only at its next look, 30 s later.
        if crds:
            self.apply_crds()
        self._ask("start", "kube-controller-manager")
        self._ask("start", "kube-scheduler")
        self._wait_for_namespace("default")
        if self.has_node:
            self._wait(self._node_takes_pods, "the node")

    def load_image(self, tar):
        run(*self._ctr(), "images", "import", tar)

    def _stop_kubelet(self):
        self._ask("stop", "kubelet")

    def _start_kubelet(self):
        self._ask("start", "kubelet")

    def _kill_runtime(self):
        self._ask("stop", "containerd")
        self._ask("kill_containers")

    def _start_runtime(self):
        log = self.state / "containerd.log"
        log.touch()
        earlier = log.stat().st_size
        self._ask("start", "containerd")
        # Its socket opens before it has recovered its containers, and a kubelet that calls in between exits.
        self._wait(lambda: all(sign in log.read_bytes()[earlier:] for sign in RUNTIME_IS_READY), "containerd")

    def _forget_containers(self):
        if containers := run(*self._ctr(), "containers", "list", "--quiet").stdout.split():
            run(*self._ctr(), "containers", "delete", *containers)
        # What it tells the kubelet comes from its memory.
        self._ask("stop", "containerd")
        self._start_runtime()

    def _replace_api_server(self):
        self._ask("stop", "kube-apiserver")
        self._ask("start", "kube-apiserver")

    def _start_supervisor(self):
        # The sockets and the lock are made here and handed down, so they count from the supervisor's first instant.
        with (
            socket.socket() as api,
            socket.socket(socket.AF_UNIX) as control,
            (self.state / "running.lock").open("w") as running,
            (self.state / "supervisor.log").open("w") as log,
        ):
            # Bound but not listening, this keeps the port ours and still lets the API server take it.
            api.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            api.bind(("127.0.0.1", 0))
            programs = control_plane.configure(self.state, api.getsockname()[1], self.has_node)
            if self.has_node:
                programs |= node.configure(self.state)
            (self.state / "programs.json").write_text(json.dumps(programs, default=str, indent=1))
            control.bind(str(self.state / "control.sock"))
            control.listen()
            fcntl.flock(running, fcntl.LOCK_EX)

            argv = [sys.executable, "-m", "hack.cluster.native.supervisor", self.state, control.fileno(), api.fileno()]
            if self.has_node:
                # The shell stays as the first process, to reap the orphans that containerd's shims are.
                argv = [*machine.UNSHARE, "sh", "-c", '"$@"; exit', "sh", *argv]
            launcher = ["sh", "-c", '"$@" & echo $! >"$0"', self.state / "supervisor.pid"]
            subprocess.run(
                [str(word) for word in (*launcher, *argv)],
                cwd=tools.CHECKOUT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[api.fileno(), control.fileno(), running.fileno()],
                start_new_session=True,
                check=True,
            )

    def _ctr(self):
        # Unpacking a layer mounts folders that exist only in the node's own view.
        return [*self._enter("--mount"), tools.path("ctr"), "-a", self.state / "containerd.sock", "-n", "k8s.io"]

    def _network_prefix(self):
        return self._enter("--net") if self.has_node else []

    def _enter(self, namespace):
        return ["nsenter", namespace, "--target", (self.state / "supervisor.pid").read_text().strip()]

    def _node_takes_pods(self):
        return any(
            not found["spec"].get("taints")
            and any(each["type"] == "Ready" and each["status"] == "True" for each in found["status"]["conditions"])
            for found in json.loads(self.kubectl("get", "nodes", "-o", "json").stdout)["items"]
        )

    def _wait(self, condition, what):
        def holds():
            if crashed := self._ask("crashed"):
                raise ClusterError("\n".join(f"{name} has exited:\n{self._log_tail(name)}" for name in crashed))
            return condition()

        wait_until(holds, what)

    def _ask(self, *request):
        try:
            with socket.socket(socket.AF_UNIX) as control:
                control.connect(str(self.state / "control.sock"))
                control.sendall(json.dumps(request).encode() + b"\n")
                with control.makefile() as replies:
                    return json.loads(replies.readline())
        except (OSError, json.JSONDecodeError):
            raise ClusterError(f"the cluster in {self.state} has stopped\n{self._log_tail('supervisor')}") from None

    def _log_tail(self, name):
        log = self.state / f"{name}.log"
        return "\n".join(log.read_text(errors="replace").splitlines()[-15:]) if log.exists() else ""

    def _stop(self):
        with contextlib.suppress(ClusterError):
            self._ask("exit")
        with (self.state / "running.lock").open("w") as running:
            fcntl.flock(running, fcntl.LOCK_EX)
        self._remove_cgroups()

    def _remove_cgroups(self):
        # Only our own containers': another cluster's cgroup is empty, too, in the moment before it is used.
        for container in self.state.glob("containerd/io.containerd.runtime.v2.task/k8s.io/*"):
            for pattern in (f"k8s.io/{container.name}", f"*/k8s.io/{container.name}"):
                for cgroup in Path("/sys/fs/cgroup").glob(pattern):
                    with contextlib.suppress(OSError):
                        cgroup.rmdir()
