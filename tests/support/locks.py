"""Runs `onelane lock` as a user does, and cuts a client off from the real API server."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

from hack.cluster import wait_until
from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.journal import noted_work
from hack.harness.proxy import Proxy
from onelane.api.names import ACCEPTED_ANNOTATION

ONELANE = Path(sys.executable).with_name("onelane")


def submitters_kubeconfig(space, folder):
    grant(space, "Role", "submitter", shipped_rules(("ClusterRole", "onelane-submitter")))
    return kubeconfig_of(space, "submitter", folder)


def local_work(journal, **work):
    """The journal's script, for a process of this machine."""
    return noted_work(**work).replace("/journal/", f"{journal.folder}/")


class Locker:
    """`onelane lock` around a shell script, in a session without a terminal. The lock is named after `who`."""

    def __init__(self, kubeconfig, folder, who, script, *flags, group="db"):
        self._out, self._err = folder / f"{who}.out", folder / f"{who}.err"
        argv = [ONELANE, "lock", group, "--kubeconfig", kubeconfig, "--name", who, *flags, "--", "sh", "-c", script]
        with self._out.open("w") as out, self._err.open("w") as err:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
            self.process = subprocess.Popen(argv, env=os.environ | {"WHO": who}, start_new_session=True, **streams)

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def says(self, words):
        wait_until(lambda: words in self.err, f"the words {words!r}")

    def exit_code(self):
        return self.process.wait(120)

    def kill(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()


class BadLine(Proxy):
    """While it is down, nothing gets through. It can also lose the answers to writes that the server has stored."""

    is_down = False

    def __init__(self, cluster, folder):
        super().__init__(cluster, folder)
        # The first write that holds each of these loses its answer.
        self.loses = []
        # Called just before an acceptance reaches the server.
        self.before_accepting = lambda: None
        self._pass_on, self.api.open = self.api.open, self._open

    def cut(self):
        self.is_down, self.mutes_watches_of = True, "workflowruns"

    def _open(self, method, path, body=None, *args, **options):
        if self.is_down:
            raise ConnectionError
        if ACCEPTED_ANNOTATION.encode() in (body or b""):
            self.before_accepting()
        answer = self._pass_on(method, path, body, *args, **options)
        with contextlib.suppress(StopIteration):
            self.loses.remove(next(text for text in self.loses if answer.status < 300 and text in (body or b"")))
            raise ConnectionError
        return answer
