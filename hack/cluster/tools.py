"""The programs that clusters and tests use, installed on demand under .tools/ in the checkout."""

import functools
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .commands import run
from .errors import ClusterUnavailable
from .once import make_once

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = CHECKOUT / ".tools"
KUBERNETES_VERSION = "1.34.3"


@dataclass(frozen=True)
class CondaSet:
    name: str
    packages: tuple[str, ...]
    programs: tuple[str, ...]

    def install(self, prefix):
        # In a process of its own, so that callers may be inside an event loop and never carry rattler's threads.
        run(sys.executable, "-m", "hack.cluster.conda", prefix, TOOLS / "cache", *self.packages, cwd=CHECKOUT)


@dataclass(frozen=True)
class DebianSet:
    """Unpacked, never installed. Debian drops superseded builds, so the machine's release picks the versions."""

    name: str
    packages: tuple[str, ...]
    programs: tuple[str, ...]

    def install(self, prefix):
        with tempfile.TemporaryDirectory() as downloads:
            run("apt-get", *apt_options(), "download", *self.packages, cwd=downloads)
            for package in Path(downloads).glob("*.deb"):
                run("dpkg-deb", "--extract", package, prefix)


SETS = (
    CondaSet("kubectl", (f"kubernetes-client=={KUBERNETES_VERSION}",), ("kubectl",)),
    CondaSet(
        "control-plane",
        (f"kubernetes-server=={KUBERNETES_VERSION}", "etcd==3.4.16"),
        ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"),
    ),
    CondaSet("openssl", ("openssl=3",), ("openssl",)),
    CondaSet(
        "node",
        (f"kubernetes-node=={KUBERNETES_VERSION}", "cni-plugins==1.3.0", "runc==1.4.1"),
        ("kubelet", "runc", "bridge"),
    ),
    DebianSet("containerd", ("containerd",), ("containerd", "ctr")),
    DebianSet("busybox", ("busybox-static",), ("busybox",)),
    CondaSet("kind", ("kubernetes-kind==0.31.0",), ("kind",)),
    CondaSet("helm", ("kubernetes-helm==4.2.0",), ("helm",)),
    CondaSet("argocd", ("argocd-cli==3.4.3", "redis-server==8.8.0"), ("argocd", "redis-server")),
    # Newer releases have split promtool off into a package of its own.
    DebianSet("prometheus", ('?name("^(prometheus|promtool)$")',), ("promtool",)),
    CondaSet("buildah", ("buildah==1.43.0",), ("buildah",)),
    DebianSet("netavark", ("netavark",), ("netavark",)),
)
SET_OF_PROGRAM = {program: tool_set for tool_set in SETS for program in tool_set.programs}


@functools.cache
def path(program):
    """Where `program` is, once its set is installed."""
    tool_set = SET_OF_PROGRAM[program]

    def install(prefix):
        print(f"Installing {', '.join(tool_set.packages)} under .tools/", file=sys.stderr, flush=True)
        tool_set.install(prefix)

    prefix = make_once(TOOLS / tool_set.name, " ".join(tool_set.packages), install)
    for folder in ("bin", "usr/bin", "lib/cni", "usr/lib/podman"):
        if (prefix / folder / program).exists():
            return prefix / folder / program
    raise ClusterUnavailable(f"{' '.join(tool_set.packages)} has no {program} for this platform")


def install(*programs):
    """Installs the programs' sets side by side."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(path, programs))


def apt_options():
    """Points apt at package lists of our own: a new machine has none, and its own are not ours to refresh."""
    if not shutil.which("apt-get"):
        raise ClusterUnavailable("apt-get is missing: some programs come from Debian's or Ubuntu's packages")
    lists = TOOLS / "apt"
    options = ["-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={lists}/cache", "-o", "APT::Sandbox::User=root"]

    def update(folder):
        (folder / "partial").mkdir()
        (folder / "cache/archives/partial").mkdir(parents=True)
        run("apt-get", *options, "update")

    # Old lists name builds that the mirror has dropped.
    make_once(lists, time.strftime("%F"), update)
    return options
