"""Staging what a mutating webhook does to pods, with a MutatingAdmissionPolicy."""

import contextlib
import json
import secrets

from .base import BUSYBOX
from .waiting import wait_until

API_VERSION = "admissionregistration.k8s.io/v1beta1"


@contextlib.contextmanager
def mutating_pods(cluster, namespace, patch):
    """Applies `patch`, a CEL list of JSONPatch, to every pod that is made in the namespace during the block."""
    name = f"{namespace}-{secrets.token_hex(3)}"
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": _policy_and_binding(name, namespace, patch)})
    # The API server takes up a policy, and drops it, a second or so after the write.
    cluster.kubectl("create", "-f-", input=manifest)
    try:
        wait_until(lambda: _is_in_force(cluster, namespace, name), f"the policy {name} to take effect")
        yield
    finally:
        cluster.kubectl("delete", "-f-", input=manifest)
    wait_until(lambda: not _is_in_force(cluster, namespace, name), f"the policy {name} to lose its effect")


def _policy_and_binding(name, namespace, patch):
    mark = f'Object{{metadata: Object.metadata{{annotations: {{"{name}": "applied"}}}}}}'
    policy = {
        "matchConstraints": {
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "resourceRules": [
                {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
            ],
        },
        "reinvocationPolicy": "Never",
        "mutations": [
            {"patchType": "JSONPatch", "jsonPatch": {"expression": patch}},
            {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": mark}},
        ],
    }
    specs = {"MutatingAdmissionPolicy": policy, "MutatingAdmissionPolicyBinding": {"policyName": name}}
    return [
        {"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec}
        for kind, spec in specs.items()
    ]


def _is_in_force(cluster, namespace, name):
    # Like a run's pod it has annotations, or a patch that adds one would fail.
    pod = (name, f"--image={BUSYBOX}", "--annotations=trial=true")
    trial = cluster.kubectl("-n", namespace, "run", *pod, "--dry-run=server", "-ojson")
    return name in json.loads(trial.stdout)["metadata"].get("annotations", {})
