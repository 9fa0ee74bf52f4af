"""The parent of a cluster's programs: `python -m hack.cluster.native.supervisor STATE CONTROL_FD API_FD`.

It takes one request a connection, a JSON list of a method's name and arguments.
"""

import contextlib
import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

from ..processes import is_running
from . import relay, sandbox

PR_SET_PDEATHSIG = 1


class Supervisor:
    def __init__(self, state):
        self.state = state
        self.programs = json.loads((state / "programs.json").read_text())
        self.has_node = "kubelet" in self.programs
        self.running = {}

    def start(self, name):
        if name in self.running:
            return
        with (self.state / f"{name}.log").open("a") as log:
            self.running[name] = subprocess.Popen(
                self.programs[name],
                cwd=self.state,
                stdout=log,
                stderr=log,
                # With a node, the PID namespace sees to that.
                preexec_fn=None if self.has_node else _die_with_parent,
            )

    def stop(self, name):
        if process := self.running.pop(name, None):
            process.kill()
            process.wait()

    def kill_containers(self):
        """Kills all that the programs have left behind in the node's PID namespace: shims, sandboxes and containers."""
        # Anywhere else, /proc would list the whole machine.
        if not self.has_node:
            return
        spared = {1, os.getpid(), *(process.pid for process in self.running.values())}
        while doomed := _living_processes() - spared:
            # All halt before any dies, or a shell would go on to its next line when its child is killed.
            for number in (signal.SIGSTOP, signal.SIGKILL):
                for pid in doomed:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, number)

    def crashed(self):
        return [name for name, process in self.running.items() if process.poll() is not None]

    def exit(self):
        for name in list(self.running):
            self.stop(name)
        sys.exit()

    def serve(self, control):
        while True:
            with control.accept()[0] as client, client.makefile() as requests, contextlib.suppress(ConnectionError):
                if line := requests.readline():
                    method, *args = json.loads(line)
                    client.sendall(json.dumps(getattr(self, method)(*args)).encode() + b"\n")


def _living_processes():
    return {pid for entry in Path("/proc").glob("[0-9]*") if is_running(pid := int(entry.name))}


def _die_with_parent():
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def main(state, control_fd, api_fd):
    supervisor = Supervisor(Path(state))
    api = socket.socket(fileno=int(api_fd))
    if supervisor.has_node:
        # The socket still belongs to the host's network. The API server has the same address inside, so one
        # kubeconfig works on both sides; the second relay stands in for kube-proxy.
        address = api.getsockname()
        sandbox.furnish(api_port=address[1])
        relay.start(api, address)
        relay.start(socket.create_server((sandbox.API_SERVICE_ADDRESS, 443)), address)
    supervisor.serve(socket.socket(fileno=int(control_fd)))


if __name__ == "__main__":
    main(*sys.argv[1:])
