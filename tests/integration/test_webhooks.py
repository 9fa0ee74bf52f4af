"""Admission that stands in the operator's way."""

import json
from contextlib import contextmanager

import pytest

from hack.cluster import wait_until
from hack.harness.space import NEVER_SCHEDULED, script
from tests.support.samples import IN_LINE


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


def test_a_group_stays_held_while_the_job_of_its_canceled_holder_can_make_a_pod(start_operator, space):
    with webhook_that_is_down(space, "batch", "jobs", "DELETE"):
        start_operator()
        podless = {"spec": {"serviceAccountName": "nobody"}}
        space.create("old", concurrency=IN_LINE, podTemplate=podless)
        space.create("next", concurrency=IN_LINE, podTemplate=NEVER_SCHEDULED)
        wait_until(lambda: space.jobs("old"), "its Job")
        space.cancel("old")
        assert space.endings("old") == ["CanceledByUser"]
        # The group has been looked at since that end once it lists a later arrival.
        space.create("last", concurrency=IN_LINE, podTemplate=NEVER_SCHEDULED)
        space.wait_for_queue("next", "last")

    space.wait("next", "main", podName=bool)
    assert space.jobs("old") == []
