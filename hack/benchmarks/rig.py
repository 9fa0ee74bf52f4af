"""What the measures share: a namespace with an operator, and ways to observe both from outside."""

import queue
import re
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from hack.cluster import wait_until
from hack.harness.operator import Operator
from hack.harness.proxy import Proxy

PATIENCE = 600
# The chart's limit, in MiB.
MEMORY_LIMIT = 256


@dataclass(frozen=True)
class Row:
    measure: str
    measured: str
    target: str
    holds: bool


def ratio_row(measure, value, baseline_name, baseline, most, unit="s"):
    scale, digits = (1000, 1) if unit == "ms" else (1, 2)
    ours, theirs = (f"{each * scale:.{digits}f} {unit}" for each in (value, baseline))
    measured = f"{ours} = {value / baseline:.2f} × {baseline_name} ({theirs})"
    return Row(measure, measured, f"≤ {most} ×", value <= most * baseline)


def time_one_write(space, name):
    began = time.perf_counter()
    space.api.request("POST", f"/api/v1/namespaces/{space.namespace}/configmaps", {"metadata": {"name": name}})
    return time.perf_counter() - began


class Rig:
    def __init__(self, space, operator, proxy):
        self.space, self.operator = space, operator
        self.process = psutil.Process(operator.process.pid)
        self._proxy = proxy

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def mebibytes(self):
        return self.process.memory_info().rss / 2**20

    def peak_mebibytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024

    def requests(self):
        return list(self._proxy.requests)

    def writes(self):
        return [(method, path) for method, path in self.requests() if method != "GET"]

    def wait_for_quiet(self, seconds=1):
        """Returns after so many seconds in which the operator had next to nothing to do."""

        def is_quiet():
            before = self.cpu_seconds()
            time.sleep(seconds)
            return self.cpu_seconds() - before < 0.02 * seconds

        wait_until(is_quiet, "the operator to idle", timeout=PATIENCE, interval=0)


@contextmanager
def rig(space, *flags, counted=False, settled=True, **options):
    """With `counted`, the operator's requests pass a proxy that lists them, and so cannot be timed."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        proxy = stack.enter_context(Proxy(space.cluster, folder)) if counted else None
        flags += ("--kubeconfig", proxy.kubeconfig) if proxy else ()
        operator = Operator(space.cluster, folder / "log", "-n", space.namespace, *flags, **options)
        stack.callback(operator.kill)
        ready = Rig(space, operator.start(wait=settled), proxy)
        if settled:
            ready.wait_for_quiet()
        yield ready


class Events:
    """A watch that is read in the background, so that each event has the time at which it came."""

    def __init__(self, space, kind, **query):
        self._arrived = queue.SimpleQueue()
        stream = space.api.watch(kind.path(space.namespace), **query)
        threading.Thread(target=self._read, args=[stream], daemon=True).start()

    def _read(self, stream):
        # The watch ends with its cluster.
        with suppress(Exception):
            for _, item in stream:
                self._arrived.put((time.perf_counter(), item))

    def until(self, is_awaited):
        while True:
            moment, item = self._arrived.get(timeout=PATIENCE)
            if is_awaited(item):
                return moment
