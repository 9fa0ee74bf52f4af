"""The Lua in manifests/argocd/argocd-cm.yaml, run by Argo CD's own interpreter."""

import json

import pytest
import yaml

from hack.cluster import tools
from hack.cluster.commands import run
from onelane.api import names

UNSEEN = {"observedGeneration": -1}


@pytest.fixture
def ask(tmp_path):
    patch = yaml.safe_load((tools.CHECKOUT / "manifests/argocd/argocd-cm.yaml").read_text())
    config, resource = tmp_path / "argocd-cm.json", tmp_path / "resource.json"
    config.write_text(json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm"}} | patch))

    def ask(command, kind, status, *args, **metadata):
        header = {"apiVersion": names.API_VERSION, "kind": kind, "metadata": {"name": "x", "generation": 2} | metadata}
        resource.write_text(json.dumps(header | ({"status": status} if status else {})))
        argv = ["admin", "settings", "resource-overrides", command, resource, *args, "--argocd-cm-path", config]
        return run(tools.path("argocd"), *argv).stdout

    return ask


def ready(state, reason, generation=2):
    stalled = {"type": "Stalled", "status": str(not state), "reason": reason, "message": "Words."}
    return {
        "observedGeneration": generation,
        "conditions": [stalled, stalled | {"type": "Ready", "status": str(state)}],
    }


@pytest.mark.parametrize(
    ("kind", "status", "health", "message"),
    [
        ("WorkflowRun", None, "Progressing", "Waiting for the Onelane operator."),
        ("WorkflowRun", UNSEEN, "Progressing", "Waiting for the Onelane operator."),
        ("WorkflowRun", {"phase": "Queued", "message": "Words."}, "Progressing", "Words."),
        ("WorkflowRun", {"phase": "Succeeded", "message": "Words."}, "Healthy", "Words."),
        (
            "WorkflowRun",
            {"phase": "Failed", "reason": "QueueFull", "message": "Words."},
            "Degraded",
            "QueueFull: Words.",
        ),
        ("ConcurrencyGroup", ready(True, "InForce", generation=1), "Progressing", "Waiting for the Onelane operator."),
        ("ConcurrencyGroup", ready(True, "Paused"), "Healthy", "Paused: Words."),
        ("ConcurrencyGroup", ready(False, "Duplicate"), "Degraded", "Duplicate: Words."),
    ],
)
def test_health(ask, kind, status, health, message):
    assert ask("health", kind, status).splitlines() == [f"STATUS: {health}", f"MESSAGE: {message}"]


@pytest.mark.parametrize(("phase", "disabled"), [("Running", "false"), ("Succeeded", "true")])
def test_cancel_is_offered_until_the_run_ends(ask, phase, disabled):
    assert ask("list-actions", "WorkflowRun", {"phase": phase}).split()[-2:] == ["cancel", disabled]


def test_cancel_sets_the_annotation_and_never_softens_it(ask):
    # The command prints what has changed.
    assert f'{names.CANCEL_ANNOTATION}: "true"' in ask("run-action", "WorkflowRun", UNSEEN, "cancel")
    forced = ask("run-action", "WorkflowRun", UNSEEN, "cancel", annotations={names.CANCEL_ANNOTATION: "force"})
    assert names.CANCEL_ANNOTATION not in forced
