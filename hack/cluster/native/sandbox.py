"""Furnishing the node's fresh namespaces, from inside them."""

import socket
from pathlib import Path

from .. import tools
from ..commands import run
from ..machine import HIDDEN_FOLDERS

# These exist only in the cluster's own network namespace.
NODE_ADDRESS = "10.95.0.1"
SERVICE_RANGE = "10.96.0.0/16"
API_SERVICE_ADDRESS = "10.96.0.1"
POD_RANGE = "10.97.0.0/16"

# The kubelet overwrites these for the whole machine unless it reads the values that it wants.
KUBELET_SYSCTLS = {
    "kernel/keys/root_maxbytes": 25_000_000,
    "kernel/keys/root_maxkeys": 1_000_000,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
}


def furnish(api_port):
    busybox = tools.path("busybox")
    socket.sethostname("onelane")

    run(busybox, "ip", "link", "set", "lo", "up")
    for address in (NODE_ADDRESS, API_SERVICE_ADDRESS):
        run(busybox, "ip", "address", "add", f"{address}/32", "dev", "lo")
    # Or an outgoing connection could draw the port while the API server is down.
    Path("/proc/sys/net/ipv4/ip_local_reserved_ports").write_text(str(api_port))

    for folder in HIDDEN_FOLDERS:
        run(busybox, "mount", "-t", "tmpfs", "tmpfs", folder)
    for name, wanted in KUBELET_SYSCTLS.items():
        real, stand_in = Path("/proc/sys", name), Path("/run", name.replace("/", "."))
        if real.exists():
            stand_in.write_text(f"{wanted}\n")
            run(busybox, "mount", "--bind", stand_in, real)
    # The kubelet wants shared mounts. unshare has cut their tie to the host's already.
    run(busybox, "mount", "--make-rshared", "/")
