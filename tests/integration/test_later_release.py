"""Objects that a later release's CRDs let in, as after a rollback of the operator alone."""

import json

import pytest

from hack.cluster import wait_until
from hack.harness.api import ApiFailure
from hack.harness.space import NEVER_SCHEDULED
from onelane.kube.kinds import GROUPS, RUNS
from tests.support.answers import Answer, paste
from tests.support.samples import CANCELING
from tests.unit.cli.program import in_process


@pytest.fixture
def later_crds(own_cluster, space):
    """They take any ConcurrencyGroup, and any failureReason of a run."""
    schema = "/spec/versions/0/schema/openAPIV3Schema"
    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    changes = {
        "concurrencygroups": {"op": "replace", "path": schema, "value": anything},
        "workflowruns": {"op": "remove", "path": f"{schema}/properties/status/properties/failureReason/enum"},
    }
    for plural, change in changes.items():
        own_cluster.kubectl("patch", "crd", f"{plural}.onelane.dev", "--type=json", "-p", json.dumps([change]))
    space.create("finished")
    ended = {"phase": "Failed", "failureReason": "Preempted", "finishedAt": "2030-01-01T00:00:00Z"}

    def are_in_force():
        try:
            space.api.patch(RUNS.path(space.namespace, "finished", "status"), {"status": ended})
            return space.declare("unrelated", queue="fifo")
        except ApiFailure:
            return False

    wait_until(are_in_force, "the new schemas")


def condition(space, name, reason):
    status = space.wait(name, kind=GROUPS, conditions=lambda conditions: conditions[0]["reason"] == reason)
    return status["conditions"][0]


def test_no_policy_fails_open_and_no_object_stops_another(later_crds, start_operator, space, monkeypatch, capsys):
    def enqueue(name, group):
        space.create(name, concurrency=CANCELING | {"group": group}, podTemplate=NEVER_SCHEDULED)

    onelane = in_process(monkeypatch, capsys, "-n", space.namespace)
    space.declare("new-field", group="Prod", protected=True, fairness="strict")
    space.declare("new-value")
    space.declare("new-status", paused=True)
    space.api.patch(GROUPS.path(space.namespace, "new-status", "status"), {"status": {"holders": 3, "waiting": "few"}})
    start_operator()
    for group in ("prod", "new-value", "free"):
        enqueue(f"{group}-holder", group)
        space.wait(f"{group}-holder", "main", podName=bool)
    space.change_policy("new-value", queue="fifo")
    for group in ("prod", "new-value", "new-status"):
        enqueue(f"{group}-waiter", group)

    space.wait("new-field", kind=GROUPS, holder="prod-holder", waiting=1)
    assert condition(space, "new-field", "InvalidSpec")["message"] == (
        "spec.fairness: unknown field, so it is ignored; the rest of the policy is in force."
    )
    space.wait("new-status", kind=GROUPS, holders=None, waiting=1)
    frozen = condition(space, "new-value", "InvalidSpec")["message"]
    assert frozen.startswith("spec.queue: must be")
    assert "nobody joins, starts or is canceled" in frozen
    space.wait("new-value-waiter", message=lambda text: "whose policy cannot be read" in text)
    answer = Answer(onelane("why", "new-value-waiter"))
    assert frozen in answer.text
    assert onelane("timeline").code == 0
    assert onelane("why", "finished").out.startswith("finished failed")
    assert [space.status(f"{group}-holder").get("stop") for group in ("prod", "new-value")] == [None, None]

    paste(space, answer.command, KUBE_EDITOR="sed -i /^..queue:.fifo/d")
    assert space.endings("new-value-holder") == ["CanceledInProgress"]
    space.wait("new-value-waiter", "main", podName=bool)
