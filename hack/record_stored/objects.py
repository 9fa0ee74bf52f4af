"""Reads what is stored, without anything that belongs to the machine."""

import re
from datetime import UTC, datetime

from hack.cluster import wait_until
from onelane.api import names
from onelane.kube.kinds import CONFIG_MAPS, GROUPS, JOBS, LEASES, PODS, RUNS

_SELECTORS = {
    RUNS: "",
    GROUPS: "",
    LEASES: names.GROUP_LABEL,
    JOBS: names.CONCURRENCY_LABEL,
    PODS: "",
    CONFIG_MAPS: names.RUN_UID_LABEL,
}
_TRACES = re.compile(
    r"""
    (?<![\w.}])/(?:home|Users|root|work|var|run|tmp(?!/done))/\S+  # A path
    | \w+://\S+                                                   # A URL, or a runtime's ID
    | image(?:ID)?:\ [\w-]+[.:][\w.:-]+/\S+                       # An image with its registry
    | \b(?:\d{1,3}\.){3}\d{1,3}\b                                 # An address
    | eyJ[\w-]{20} | -----BEGIN                                   # A token or a key
    """,
    re.VERBOSE,
)


def traces_of_the_machine(text):
    return _TRACES.findall(text)


def settled(*spaces):
    """No request reads all kinds at one instant, so they are read until they have stopped changing."""
    readings = [None]

    def is_unchanged():
        readings.append({kind.plural: bodies for kind in _SELECTORS if (bodies := _read(kind, spaces))})
        return readings[-1] == readings[-2]

    wait_until(is_unchanged, "the objects to stop changing", interval=2.5)
    return {"storedAt": datetime.now(UTC).isoformat().replace("+00:00", "Z"), **readings[-1]}


def _read(kind, spaces):
    selector = _SELECTORS[kind]
    bodies = [body for space in spaces for body in space.api.items(kind.path(space.namespace), labelSelector=selector)]
    for body in bodies:
        del body["metadata"]["managedFields"]
    return [_trimmed_pod(body) for body in bodies] if kind is PODS else bodies


def _trimmed_pod(pod):
    """Without what the operator never reads back, which includes the machine's addresses and the runtime's IDs."""
    spec, status = _only(pod["spec"], "schedulingGates"), _only(pod["status"], "phase", "conditions")
    spec["containers"] = [_only(each, "name", "livenessProbe") for each in pod["spec"]["containers"]]
    if "nodeName" in pod["spec"]:
        spec["nodeName"] = "node"
    for container in pod["status"].get("containerStatuses", ()):
        container["state"].get("terminated", {}).pop("containerID", None)
        status.setdefault("containerStatuses", []).append(_only(container, "name", "state"))
    return {"metadata": pod["metadata"], "spec": spec, "status": status}


def _only(fields, *keys):
    return {key: fields[key] for key in keys if key in fields}
