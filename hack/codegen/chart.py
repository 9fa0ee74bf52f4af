"""Renders the Helm chart, which is also the source of manifests/."""

import json

import yaml

from hack.cluster import tools
from hack.cluster.commands import run

CHART = tools.CHECKOUT / "helm/onelane"


def render(values, release="onelane", namespace="onelane", flags=()):
    """The objects that `helm install` would create. It asks no cluster."""
    options = ["--namespace", namespace, "--kube-version", tools.KUBERNETES_VERSION, "--values=-", *flags]
    output = run(tools.path("helm"), "template", release, CHART, *options, input=json.dumps(values)).stdout
    return list(filter(None, yaml.safe_load_all(output)))


def plain_manifests():
    """The default install without its CRDs, and without the label that says Helm manages it."""
    # The schema on disk is from the last generation, and does not know a value that is new.
    objects = render({"crds": {"install": False}}, flags=["--skip-schema-validation"])
    pods = [each["spec"]["template"] for each in objects if each["kind"] == "Deployment"]
    for each in [*objects, *pods]:
        del each["metadata"]["labels"]["app.kubernetes.io/managed-by"]
    return objects
