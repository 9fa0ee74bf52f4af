"""What a scene is played in: a namespace, another for its guests, and the recorded commit's own commands."""

import subprocess
from contextlib import ExitStack

from hack.cluster.commands import run
from hack.harness.space import Space, new_space

# A shell command that lasts until `Stage.finish`.
WORK = "until [ -e /tmp/done ]; do sleep 0.1; done"
# A lock stores the name of its client's machine.
_ONELANE = "import socket; socket.gethostname = lambda: 'laptop'; from onelane.cli.main import main; main()"


class Stage(Space):
    def __init__(self, cluster, namespace, version, proxy):
        cluster.create_namespace(namespace)
        super().__init__(cluster, namespace)
        self.guests = new_space(cluster, f"{namespace}-team")
        self.proxy = proxy
        self.clients = ExitStack()
        self._version = version
        self._env = cluster.env | {"PYTHONPATH": str(version.code)}

    def onelane(self, *words):
        run(*self._argv(*words), env=self._env)

    def start_onelane(self, *words):
        """Its standard input stays open until the caller closes it."""
        client = self.clients.enter_context(subprocess.Popen(self._argv(*words), stdin=subprocess.PIPE, env=self._env))
        self.clients.callback(client.kill)
        return client

    def finish(self, run, job="main"):
        """Lets a job's `WORK` succeed."""
        self.finish_pod(self.wait(run, job, phase="Running")["podName"])
        self.finished(run, job)

    def finish_pod(self, name):
        # The step may end before the command has answered.
        self.kubectl("exec", name, "--", "touch", "/tmp/done", check=False)

    def _argv(self, command, *words):
        login = ("-n", self.namespace, "--as", "alice", "--as-group", "system:masters")
        return [self._version.venv / "bin/python", "-c", _ONELANE, command, *login, *words]
