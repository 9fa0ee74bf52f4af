"""The commands behind the make targets."""

import argparse
import os
import shlex
import sys

from . import lifecycle, tools
from .errors import ClusterError, ClusterUnavailable
from .image import build

# A link to the state folder, which gives the kubeconfig a path that never changes.
KEPT = tools.TOOLS / "cluster"


def up(args):
    """Start a cluster with crds/ applied, and leave it running."""
    cluster = lifecycle.attach(KEPT) if KEPT.exists() else None
    if cluster and cluster.kubectl("get", "--raw", "/readyz", check=False).returncode == 0:
        cluster.apply_crds()
    else:
        down(args)
        cluster = lifecycle.start(node=not args.no_node, keep=True)
        KEPT.symlink_to(cluster.state)
    folders = f"{tools.path('kubectl').parent}:{os.path.dirname(sys.executable)}"
    print(f"""\
A {"cluster" if cluster.has_node else "control plane without a node"} is running. To use it:

  export KUBECONFIG={shlex.quote(str(KEPT / "kubeconfig"))}
  export PATH={shlex.quote(folders)}:"$PATH"
  onelane operator &
  kubectl get workflowruns

Tests reuse it with ONELANE_TEST_CLUSTER={shlex.quote(str(KEPT))}. `make cluster-down` stops it.""")


def down(args):
    """Stop the cluster that `up` left running."""
    if KEPT.exists():
        lifecycle.attach(KEPT).down()
    KEPT.unlink(missing_ok=True)


def install(args):
    """Install the programs of the best cluster that can run here."""
    for node in (True, False):
        try:
            return lifecycle.install_tools(node)
        except ClusterUnavailable as lack:
            print(lack, file=sys.stderr)
    return None


def image(args):
    """Build the operator's image."""
    name, tar = build(args.name)
    print(f"Built {name}, and saved it as {tar}")


def path(args):
    """Print where a program is, installing it if need be."""
    print(tools.path(args.program))


def main():
    parser = argparse.ArgumentParser(prog="python -m hack.cluster")
    commands = parser.add_subparsers(required=True)
    parsers = {}
    for command in (up, down, install, image, path):
        parsers[command] = commands.add_parser(command.__name__, help=command.__doc__)
        parsers[command].set_defaults(command=command)
    parsers[up].add_argument("--no-node", action="store_true", help="the control plane alone, which needs no root")
    parsers[image].add_argument("name")
    parsers[path].add_argument("program", choices=sorted(tools.SET_OF_PROGRAM))
    args = parser.parse_args()
    try:
        args.command(args)
    except (ClusterError, TimeoutError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
