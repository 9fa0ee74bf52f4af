from dataclasses import replace

import pytest

from onelane.api.objects import Container, Event
from onelane.workload.blockers import Severity, creation_blocker, events_blocker, pod_blocker
from tests.unit.workload.test_endings import RUNNING, WAITING, exited, init, pod


def test_a_warning_is_over_once_the_image_is_being_pulled():
    warning, pulling = Event("FailedCreatePodSandBox", "no address yet"), Event("Pulling", "a large image")
    assert events_blocker([pulling, warning]) is None
    assert events_blocker([warning, pulling]).severity is Severity.FAULT


@pytest.mark.parametrize(
    ("words", "severity"),
    [
        # Only a look at the claim itself makes this one a fault.
        ('persistentvolumeclaim "data" not found', Severity.DELAY),
        ('persistentvolumeclaim "data" is being deleted', Severity.FAULT),
        ('could not find ResourceClaim "ml/gpu"', Severity.FAULT),
        ("pod has unbound immediate PersistentVolumeClaims", Severity.DELAY),
        ('waiting for ephemeral volume controller to create the persistentvolumeclaim "p-data"', Severity.DELAY),
        ("1 Insufficient nvidia.com/gpu", Severity.DELAY),
    ],
)
def test_only_a_claim_that_cannot_be_used_makes_scheduling_a_fault(words, severity):
    assert pod_blocker(pod(WAITING, unschedulable=f"0/1 nodes are available: {words}.")).severity is severity


@pytest.mark.parametrize(
    ("state", "severity"),
    [
        ({"native_sidecar": True, "exit_code": 1}, Severity.FAULT),
        ({"native_sidecar": True, "restarted": True, "running": True}, Severity.DELAY),
        ({"native_sidecar": True, "restarted": True, "reason": "CrashLoopBackOff"}, Severity.FAULT),
        ({"native_sidecar": True, "running": True}, Severity.DELAY),
        ({"native_sidecar": True, "restarted": True, "running": True, "up": True}, None),
        ({"running": True, "up": True}, Severity.DELAY),
        ({"exit_code": 0}, None),
    ],
)
def test_an_init_container_is_a_fault_if_it_crashes_and_a_wait_while_it_works(state, severity):
    blocker = pod_blocker(pod(WAITING, others=init(**state)))

    assert (blocker and blocker.severity) is severity


def test_an_init_container_that_waits_for_a_crashing_sidecar_does_not_hide_it():
    database = Container(name="db", is_init=True, native_sidecar=True, restarted=True, previous_exit_code=3)

    blocker = pod_blocker(pod(WAITING, others=[database, *init(running=True)]))

    assert blocker[:2] == (Severity.FAULT, "the sidecar db keeps stopping (exit code 3)")


@pytest.mark.parametrize(("first", "severity"), [(exited(0), Severity.FAULT), (exited(1), None), (WAITING, None)])
def test_a_container_that_never_starts_between_two_steps_is_a_fault(first, severity):
    steps = pod(first, WAITING)
    late = replace(steps, containers=(steps.containers[0], *init(native_sidecar=True), steps.containers[1]))

    assert ((blocker := pod_blocker(late)) and blocker.severity) is severity


@pytest.mark.parametrize("steps", [[RUNNING, WAITING], [exited(0), WAITING]])
def test_a_sidecar_that_crashes_once_the_steps_have_begun_holds_none_up(steps):
    assert pod_blocker(pod(*steps, others=init(native_sidecar=True, exit_code=1))) is None


@pytest.mark.parametrize(("resource", "hinted"), [("count/jobs.batch", True), ("count/pods", True), ("pods", False)])
def test_only_a_quota_that_finished_runs_fill_points_to_their_ttl(resource, hinted):
    blocker = creation_blocker(403, f"is forbidden: exceeded quota: q, requested: {resource}=1")

    assert blocker.severity is Severity.DELAY
    assert ("ttlAfterFinished" in blocker.message) is hinted
