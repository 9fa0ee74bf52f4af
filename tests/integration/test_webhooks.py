"""Admission that stands in the operator's way."""

import json
from contextlib import contextmanager

import pytest

from hack.harness.space import NEVER_SCHEDULED, script


@contextmanager
def webhook_that_is_down(space, group, resource, operation):
    webhook = {
        "name": "down.onelane.test",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": space.namespace, "name": "absent"}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": space.namespace}},
        "rules": [{"apiGroups": [group], "apiVersions": ["v1"], "resources": [resource], "operations": [operation]}],
    }
    configuration = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": space.namespace},
        "webhooks": [webhook],
    }
    space.kubectl("create", "-f", "-", input=json.dumps(configuration))
    try:
        yield
    finally:
        space.kubectl("delete", "validatingwebhookconfiguration", space.namespace)


@pytest.mark.parametrize(("group", "resource", "operation"), [("batch", "jobs", "CREATE"), ("", "pods", "UPDATE")])
def test_a_webhook_that_is_down_fails_the_start_in_its_words(start_operator, space, group, resource, operation):
    with webhook_that_is_down(space, group, resource, operation):
        start_operator("--max-start-duration", "2s")
        space.create("blocked", podTemplate=NEVER_SCHEDULED)
        status = space.finished("blocked")

    assert status["reason"] == "StartFailed"
    assert 'failed calling webhook "down.onelane.test"' in status["message"]


def test_a_pod_that_cannot_be_deleted_says_so_and_holds_up_nothing_else_of_its_run(start_operator, space):
    space.declare("prod", protected=True)
    jobs = {"main": script("true", concurrency="prod"), "other": script("true")}
    with webhook_that_is_down(space, "", "pods", "DELETE"):
        start_operator()
        space.create("stuck", jobs=jobs, maxQueuedDuration="5s", podTemplate=NEVER_SCHEDULED)
        other = space.wait("stuck", "other", message=lambda text: "cannot be deleted" in text)
        assert 'failed calling webhook "down.onelane.test"' in other["message"]
        assert "stop" not in space.status("stuck", "main")

    assert space.endings("stuck") == ["QueueTimeout"]
