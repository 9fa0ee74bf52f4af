import argparse
import sys
import tempfile
from pathlib import Path

import yaml

from hack import cluster as clusters
from hack import record_stored
from hack.cluster.tools import CHECKOUT
from hack.harness import release
from hack.harness.operator import Operator
from hack.harness.proxy import Proxy
from hack.record_stored.objects import settled, traces_of_the_machine
from hack.record_stored.scenes import SCENES
from hack.record_stored.stage import Stage

FOLDER = CHECKOUT / "tests/unit/stored"


def record(cluster, version, scene):
    """The objects at each of the scene's moments, by the end of their file's name."""
    with tempfile.TemporaryDirectory() as folder, Proxy(cluster, Path(folder)) as proxy:
        stage = Stage(cluster, scene, version, proxy)
        flags = ("-n", stage.namespace, "-n", stage.guests.namespace, "--kubeconfig", proxy.kubeconfig)
        with Operator(cluster, Path(folder, "log"), *flags, **version.operator_options(cluster)), stage.clients:
            moments = SCENES[scene](stage)
            return {f"{scene}-{moment}" if moment else scene: settled(stage, stage.guests) for moment in moments}


def write(file, stored, commit):
    header = f"# Objects as commit {commit} wrote them, with the pods trimmed. Never edit them.\n"
    text = header + yaml.safe_dump(stored, sort_keys=False, width=120)
    if traces := traces_of_the_machine(text):
        sys.exit(f"{file.name} would hold {', '.join(traces)}; trim that in hack/record_stored/objects.py.")
    with file.open("x") as stream:
        stream.write(text)
    print(f"Wrote {file.relative_to(CHECKOUT)}", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m hack.record_stored", description=record_stored.__doc__)
    parser.add_argument("commit")
    parser.add_argument("prefix", help="how the files' names start, such as release-3")
    parser.add_argument("--scene", action="append", choices=SCENES, help="record only this; repeatable")
    options = parser.parse_args()
    scenes = options.scene or SCENES
    if taken := [file.name for scene in scenes for file in FOLDER.glob(f"{options.prefix}-{scene}*.yaml")]:
        return f"What a release has stored is never rewritten; choose a prefix that spares {', '.join(taken)}."
    try:
        version = release.install(options.commit)
        with clusters.start(crds=False) as cluster:
            cluster.apply_crds(version.crds)
            for scene in scenes:
                for name, stored in record(cluster, version, scene).items():
                    write(FOLDER / f"{options.prefix}-{name}.yaml", stored, options.commit)
    except clusters.ClusterUnavailable as lack:
        return str(lack)
    return None


if __name__ == "__main__":
    sys.exit(main())
