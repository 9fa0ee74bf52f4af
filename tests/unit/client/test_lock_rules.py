import pytest

from onelane.api import names
from onelane.api.objects import Run
from onelane.client.lock_rules import Step, may_release, next_step, was_canceled

NOW = "2030-01-01T00:00:00Z"
STOP = {"reason": "CanceledInProgress", "message": "A newer one came."}


def granted(status=(), metadata=(), **annotations):
    marks = {f"onelane.dev/{name}": value for name, value in annotations.items()}
    identity = {"namespace": "ci", "name": "lock", "uid": "u", "resourceVersion": "5", "generation": 1}
    usual = {"creationTimestamp": NOW, "finalizers": [names.FINALIZER], "annotations": marks}
    status = {"phase": "Queued", "grantedAt": NOW, **dict(status)}
    return Run.read({"metadata": identity | usual | dict(metadata), "spec": {"lock": {}}, "status": status})


CASES = {
    "granted": (granted(), Step.ACCEPT),
    "not granted": (granted({"grantedAt": None}), Step.WAIT),
    "could vanish": (granted(metadata={"finalizers": []}), Step.WAIT),
    "accepted": (granted(accepted="u/mine"), Step.WORK),
    "accepted as the run it is a copy of": (granted(accepted="other/mine"), Step.ACCEPT),
    "accepted by another": (granted(accepted="u/theirs"), Step.STOP),
    "waiter deleted": (granted(metadata={"deletionTimestamp": NOW}), Step.STOP),
    "protected holder deleted": (granted(metadata={"deletionTimestamp": NOW}, accepted="u/mine"), Step.WORK),
    "waiter stopped": (granted({"stop": STOP}), Step.STOP),
    "holder stopped": (granted({"stop": STOP}, accepted="u/mine"), Step.STOP),
    "cancel not yet seen by the operator": (granted(accepted="u/mine", cancel="true"), Step.STOP),
    "ended": (granted({"phase": "Failed"}, accepted="u/mine"), Step.STOP),
    "released by another": (granted(accepted="u/mine", released="u/0"), Step.STOP),
    "gone": (None, Step.STOP),
}


@pytest.mark.parametrize(("run", "step"), CASES.values(), ids=CASES)
def test_the_next_step(run, step):
    assert next_step(run, "mine") is step


def test_nobody_releases_the_work_of_another():
    assert may_release(granted(), "mine")
    assert not may_release(granted(accepted="u/theirs"), "mine")


def test_the_end_that_a_release_itself_caused_is_no_cancel():
    assert not was_canceled(granted({"phase": "Succeeded"}, released="u/0"))
    assert not was_canceled(granted({"phase": "Failed", "reason": "StepFailed"}, released="u/7"))
    assert was_canceled(granted({"phase": "Failed", "reason": "CanceledByUser"}, released="u/0"))
    assert was_canceled(granted({"stop": STOP}, released="u/0"))
