"""What the API server refuses: a slip in a template, a missing claim, and what a quota has no room for."""

import pytest

from hack.cluster import wait_until
from hack.harness.space import NEVER_SCHEDULED, script
from onelane.kube.kinds import PODS
from tests.support.samples import CANCELING

PROBE = {"livenessProbe": {"exec": {"command": ["true"]}}}
# By name: the run's fields, the path that its message starts with, and words of that message.
SLIPS = {
    "misspelled": (
        {"podTemplate": {"spec": {"nodeSelecter": {}}}},
        "spec.podTemplate",
        "podTemplate.spec.nodeSelecter",
    ),
    "map": ({"podTemplate": {"spec": {"tolerations": {"key": "gpu"}}}}, "spec.podTemplate", "spec.tolerations"),
    "step": ({"stepTemplate": {"resource": {}}}, "spec.stepTemplate", '"stepTemplate.resource"'),
    "quantity": ({"stepTemplate": {"resources": {"limits": {"memory": "64MB"}}}}, "spec.stepTemplate", "limits.memory"),
    "mount": ({"stepTemplate": {"volumeMounts": [{"name": "x", "mountPath": "/x"}]}}, "spec.stepTemplate", "Not found"),
    "label": (
        {"inputs": {"team": "a b"}, "jobTemplate": {"metadata": {"labels": {"team": "${{ inputs.team }}"}}}},
        "spec.jobTemplate",
        'jobTemplate.metadata.labels: Invalid value: "a b"',
    ),
    "pod-label": ({"podTemplate": {"metadata": {"labels": {"a": "b c"}}}}, "spec.podTemplate", "metadata.labels"),
    "probe": (
        {"jobs": {"main": {"steps": [{"run": "true"}, {"run": "true", "if": "1 == 1"}], "stepTemplate": PROBE}}},
        "spec.jobs.main.stepTemplate",
        "stepTemplate.livenessProbe: Forbidden",
    ),
    "later": (
        {
            "jobs": {
                "a": script("true"),
                "b": script(
                    "true", needs="a", podTemplate={"spec": {"nodeSelecter": {}, "hostname": "${{ needs.a.result }}"}}
                ),
            }
        },
        "spec.jobs.b.podTemplate",
        "nodeSelecter",
    ),
}


def test_a_slip_in_a_template_is_invalid_before_the_run_cancels_anyone(operator, space):
    space.create("holder", concurrency=CANCELING, podTemplate=NEVER_SCHEDULED)
    space.wait("holder", "main", podName=bool)
    for name, (spec, _, _) in SLIPS.items():
        space.create(name, concurrency=CANCELING, **spec)

    for name, (_, path, words) in SLIPS.items():
        status = space.finished(name)
        assert (status["failureReason"], status["message"].partition(":")[0]) == ("Invalid", path), status["message"]
        assert words in status["message"]
    assert "stop" not in space.status("holder")
    assert [lease["spec"]["holderIdentity"] for lease in space.leases()] == ["holder"]


def test_a_value_that_is_not_known_yet_or_never_used_is_no_slip(operator, space):
    def memory(text):
        return {"resources": {"limits": {"memory": text}}}

    jobs = {
        "legs": script("true", strategy={"matrix": {"size": ["1Gi"]}}, stepTemplate=memory("${{ matrix.size }}")),
        "later": script("true", needs="legs", stepTemplate=memory("${{ needs.legs.outputs.size }}")),
        "guarded": script("true", stepTemplate=memory("${{ inputs.size }}"), **{"if": "inputs.size"}),
    }
    space.create("run", podTemplate=NEVER_SCHEDULED, jobs=jobs)

    assert space.wait("run", phase=bool)["phase"] == "Queued"
    space.wait("run", "legs[0]", podName=bool)


@pytest.mark.parametrize(
    ("resource", "words"),
    [("count/leases.coordination.k8s.io", "whose Lease cannot be created"), ("count/jobs.batch", "ttlAfterFinished")],
)
def test_a_quota_that_keeps_a_run_waiting_is_named(operator, space, resource, words):
    space.kubectl("create", "quota", "tight", f"--hard={resource}=0")
    wait_until(lambda: space.kubectl("get", "quota/tight", "-o=jsonpath={.status.used}").stdout, "the quota to count")
    for name, limit in {"patient": "1h", "hasty": "4s"}.items():
        space.create(name, concurrency=name, podTemplate=NEVER_SCHEDULED, maxQueuedDuration=limit)

    space.wait("patient", phase="Queued", message=lambda text: "exceeded quota: tight" in text and words in text)
    assert "exceeded quota: tight" in space.wait("hasty", reason="QueueTimeout")["message"]
    space.kubectl("delete", "quota", "tight")
    space.wait("patient", "main", podName=bool)


def test_a_missing_claim_is_forgotten_once_the_scheduler_says_something_else(operator, space):
    def as_the_scheduler_say(reason, message):
        condition = {"type": "PodScheduled", "status": "False", "reason": reason, "message": message}
        space.api.patch(PODS.path(space.namespace, pod, "status"), {"status": {"conditions": [condition]}})

    space.create("run", podTemplate=NEVER_SCHEDULED)
    pod = space.wait("run", "main", podName=bool)["podName"]
    as_the_scheduler_say("Unschedulable", 'persistentvolumeclaim "data" not found')
    space.wait("run", "main", blockedSince=bool)
    as_the_scheduler_say("SchedulerError", "binding volumes: the object has been modified")

    space.wait("run", "main", message="Waiting for its pod to start.")
