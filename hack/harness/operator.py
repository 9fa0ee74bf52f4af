"""The operator as a process of its own, started as a user would start it."""

import re
import signal
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

from hack.cluster import wait_until
from hack.cluster.ports import free_ports
from hack.harness import metrics

# Only package names may follow onelane/, so a library in a checkout of that name (onelane/.venv/...) does not match.
# A JSON log escapes the quote. Every watch that fails does so through kopf_internals.
_OWN_FRAME = re.compile(r'File \\?"[^"\n]*/onelane/(\w+/)+(?!kopf_internals)\w+\.py')


class Operator:
    def __init__(self, cluster, log_file, *flags, program="onelane", env=None, http=False):
        self.log_file = Path(log_file)
        self.port = free_ports(1).pop() if http else None
        serving = ["--http-host", "127.0.0.1", "--http-port", str(self.port)] if http else []
        self._argv = [str(word) for word in (program, "operator", *serving, *flags)]
        self._env = cluster.env | (env or {})
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    @property
    def has_crashed(self):
        """Whether it logged a traceback through its own code. Kopf logs one for any watch that fails."""
        return bool(_OWN_FRAME.search(self.log))

    def start(self, wait=True):
        """Returns once it works or stands by."""
        earlier = len(self.log)
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(self._argv, env=self._env, stdout=log, stderr=log)

        def has_started():
            assert self.process.poll() is None, f"the operator exited:\n{self.log}"
            return any(sign in self.log[earlier:] for sign in ("Watching", "Standing by"))

        if wait:
            wait_until(has_started, "the operator to start")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def fetch(self, path):
        """The status and text that its port answers with."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        return metrics.total(self.fetch("/metrics")[1], name, **labels)
