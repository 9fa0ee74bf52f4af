"""Onelane as an earlier commit had it, installed beside the checkout's."""

import sys
from dataclasses import dataclass
from pathlib import Path

from hack.cluster import ClusterUnavailable
from hack.cluster.commands import run
from hack.cluster.once import make_once
from hack.cluster.tools import CHECKOUT, TOOLS
from hack.harness.accounts import operators_kubeconfig

LAST_RELEASE = "2d2b9d080c43f1802b47d464c0990acfa5d348fa"


@dataclass(frozen=True)
class Version:
    source: Path
    venv: Path

    @property
    def crds(self):
        return self.source / "crds"

    @property
    def code(self):
        return self.source / "operator"

    def operator_options(self, cluster):
        """What makes an `Operator` run this version's code, with this version's rights."""
        # An inherited PYTHONPATH could put one version's code in the other's process.
        env = {"KUBECONFIG": str(operators_kubeconfig(cluster, self.source)), "PYTHONPATH": str(self.code)}
        return {"program": self.venv / "bin/onelane", "env": env}


CHECKED_OUT = Version(CHECKOUT, Path(sys.prefix))


def install(commit=LAST_RELEASE):
    found = run("git", "rev-parse", "--verify", f"{commit}^{{commit}}", cwd=CHECKOUT, check=False)
    if found.returncode != 0:
        raise ClusterUnavailable(f"this clone lacks commit {commit[:7]}; try git fetch --unshallow")
    commit = found.stdout.strip()
    folder = TOOLS / f"release-{commit[:7]}"
    version = Version(folder / "source", folder / "venv")

    def make(_):
        archive = folder / "source.tar"
        run("git", "archive", "--prefix=source/", f"--output={archive}", commit, cwd=CHECKOUT)
        run("tar", "-xf", archive, cwd=folder)
        pins = version.source / "constraints.txt"
        make_venv(version.venv, "--constraint", pins, "--editable", version.source)

    make_once(folder, f"{commit} {sys.version}", make)
    return version


def make_venv(folder, *requirements):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile", *requirements)
