"""Records what a commit's operator stores in mid-run, as files that every later release is tested against."""

import argparse
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import yaml

from hack import cluster as clusters
from hack.cluster import wait_until
from hack.cluster.tools import CHECKOUT
from hack.harness import release
from hack.harness.operator import Operator
from hack.harness.proxy import Proxy
from hack.harness.space import PATIENT, PROBED, new_space, script
from onelane.kube.kinds import GROUPS, PODS

FOLDER = CHECKOUT / "tests/unit/stored"
PUSH = {"workflow": "ship", "github": {"ref": "refs/heads/main", "sha": "5" * 40}}


def queue_up(space, concurrency):
    space.create("waiter", concurrency=concurrency, **PUSH)
    space.wait_for_queue("waiter")
    space.wait("waiter", phase="Queued")


def stopping(space, _proxy):
    canceling = {"group": "prod", "cancelInProgress": True}
    stubborn = script("trap '' TERM; echo deaf; sleep 3600")
    space.create("holder", concurrency=canceling, jobs={"main": stubborn}, podTemplate=PATIENT, **PUSH)
    space.wait("holder", phase="Running")
    wait_until(lambda: space.logs("holder"), "the trap to be set")
    queue_up(space, canceling)
    wait_until(lambda: "deletionTimestamp" in space.pods("holder")[0]["metadata"], "the pod's deletion")


def paused(space, _proxy):
    space.declare("prod")
    space.create("holder", concurrency="prod", jobs={"main": script("sleep 3600")}, **PUSH)
    space.wait("holder", phase="Running")
    queue_up(space, "prod")
    space.change_policy("prod", paused=True)
    space.wait("waiter", pausedSince=bool)
    space.wait("prod", kind=GROUPS, observedGeneration=2)


def cleaning_up(space, _proxy):
    jobs = {
        "main": script("sleep 3600"),
        "tidy": script("sleep 3600", needs="main", **{"if": "always()"}),
        "report": script("true", needs="tidy", **{"if": "cancelled()"}),
    }
    space.create("holder", concurrency="prod", jobs=jobs, **PUSH)
    space.wait("holder", phase="Running")
    queue_up(space, "prod")
    space.cancel("holder")
    space.wait("holder", "tidy", phase="Running")
    space.wait_until_gone(space.status("holder", "main")["podName"], PODS)


def awaiting_result(space, proxy):
    proxy.cannot_read = "events"
    space.create("holder", jobs={"main": PROBED | {"concurrency": "prod"}}, **PUSH)
    job = space.wait("holder", "main", message=lambda text: text.startswith("Its steps have ended"))
    space.wait(job["podName"], kind=PODS, phase="Succeeded")
    queue_up(space, "prod")


STATES = (stopping, paused, cleaning_up, awaiting_result)


def only(fields, *keys):
    return {key: fields[key] for key in keys if key in fields}


def trimmed_pod(pod):
    """Without what the operator never reads back, which includes the machine's addresses and the runtime's IDs."""
    spec, status = {"nodeName": "node"}, only(pod["status"], "phase", "conditions")
    spec["containers"] = [only(each, "name", "livenessProbe") for each in pod["spec"]["containers"]]
    status["containerStatuses"] = [only(each, "name", "state") for each in pod["status"]["containerStatuses"]]
    for container in status["containerStatuses"]:
        container["state"].get("terminated", {}).pop("containerID", None)
    return {"metadata": pod["metadata"], "spec": spec, "status": status}


def stored_in(space):
    stored = {
        "workflowruns": space.runs(),
        "concurrencygroups": space.groups(),
        "leases": space.leases(),
        "pods": [trimmed_pod(pod) for pod in space.pods("holder")],
    }
    for bodies in stored.values():
        for body in bodies:
            del body["metadata"]["managedFields"]
    return {"storedAt": datetime.now(UTC).isoformat().replace("+00:00", "Z"), **stored}


def record(cluster, version, state):
    namespace = state.__name__.replace("_", "-")
    space = new_space(cluster, namespace)
    with tempfile.TemporaryDirectory() as folder, Proxy(cluster, Path(folder)) as proxy:
        flags = ("-n", namespace, "--kubeconfig", proxy.kubeconfig)
        with Operator(cluster, Path(folder, "log"), *flags, **version.operator_options(cluster)):
            state(space, proxy)
    return stored_in(space)


def main():
    parser = argparse.ArgumentParser(prog="python -m hack.record_stored", description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("prefix", help="how the files' names start, such as format-2")
    options = parser.parse_args()
    files = {state: FOLDER / f"{options.prefix}-{state.__name__.replace('_', '-')}.yaml" for state in STATES}
    if taken := [file.name for file in files.values() if file.exists()]:
        return f"What a release has stored is never rewritten; choose a prefix that spares {', '.join(taken)}."
    header = (
        f"# Objects as the operator of commit {options.commit} wrote them, with the pods trimmed. Never edit them.\n"
    )
    try:
        version = release.install(options.commit)
        with clusters.start(crds=False) as cluster:
            cluster.apply_crds(version.crds)
            recorded = {file: record(cluster, version, state) for state, file in files.items()}
    except clusters.ClusterUnavailable as lack:
        return str(lack)
    for file, stored in recorded.items():
        file.write_text(header + yaml.safe_dump(stored, sort_keys=False, width=120))
        print(f"Wrote {file.relative_to(CHECKOUT)}")
    return None


if __name__ == "__main__":
    sys.exit(main())
