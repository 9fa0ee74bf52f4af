"""Admission that stands in the operator's way."""

import json

import pytest

from hack.harness.space import NEVER_SCHEDULED


@pytest.mark.parametrize(("group", "resource", "operation"), [("batch", "jobs", "CREATE"), ("", "pods", "UPDATE")])
def test_a_webhook_that_is_down_fails_the_start_in_its_words(start_operator, space, group, resource, operation):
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
        start_operator("--max-start-duration", "2s")
        space.create("blocked", podTemplate=NEVER_SCHEDULED)
        status = space.finished("blocked")
    finally:
        space.kubectl("delete", "validatingwebhookconfiguration", space.namespace)

    assert status["reason"] == "StartFailed"
    assert 'failed calling webhook "down.onelane.test"' in status["message"]
