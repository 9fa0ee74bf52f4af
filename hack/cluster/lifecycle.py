"""Choosing a kind of cluster, starting it, and finding it again."""

import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

from . import machine, tools
from .errors import ClusterError, ClusterUnavailable
from .kind import KindCluster
from .native import NativeCluster

FLAVORS = {"kind": KindCluster, "native": NativeCluster}


def require(node=True):
    """Names the flavor that `start` would use, or raises ClusterUnavailable with what is missing."""
    lack = machine.lack_for_native_node() if node else machine.lack_for_native_control_plane()
    if (node or lack) and machine.docker_answers():
        return "kind"
    if lack:
        raise ClusterUnavailable(f"no cluster can run here: no Docker engine answers, and without one {lack}")
    return "native"


def install_tools(node=True):
    tools.install("kubectl", *FLAVORS[require(node)].programs(node))


def new_state_dir():
    # Not under TMPDIR, which can be long: it holds Unix sockets, whose paths end at about 100 bytes.
    return Path("/tmp").resolve() / f"onelane-{secrets.token_hex(4)}"


def start(*, node=True, crds=True, state=None, owner=None, keep=False):
    """Starts a cluster; with `node=False`, a control plane alone. `crds` applies the checkout's crds/.

    Unless `keep` is set, it goes down when the process `owner` (default: this one) ends, however that ends.
    """
    flavor = require(node)
    install_tools(node)
    state = Path(state or new_state_dir())
    state.mkdir(mode=0o700)
    (state / "cluster.json").write_text(json.dumps({"flavor": flavor, "node": node or flavor == "kind"}))
    cluster = attach(state)
    try:
        if not keep:
            _start_watchdog(state, owner or os.getpid())
        cluster.shared_dir.mkdir()
        cluster.shared_dir.chmod(0o777)
        cluster.boot(crds)
    except BaseException:
        cluster.down()
        raise
    return cluster


def attach(state):
    """A handle on the cluster that was started in the folder `state`."""
    state = Path(state).resolve()
    try:
        description = json.loads((state / "cluster.json").read_text())
    except FileNotFoundError:
        raise ClusterError(f"there is no cluster in {state}") from None
    return FLAVORS[description["flavor"]](state, description["node"])


def _start_watchdog(state, owner):
    with (state / "watchdog.log").open("w") as log:
        subprocess.run(
            [sys.executable, "-m", "hack.cluster.watchdog", state, str(owner)],
            cwd=tools.CHECKOUT,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            check=True,
        )
