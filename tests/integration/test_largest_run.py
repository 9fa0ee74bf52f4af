"""The operator's reckoning of a run's size, against the real API server and etcd."""

import pytest

from hack.harness.api import ApiFailure
from onelane.api.fields import InvalidSpec
from onelane.api.objects import Run
from onelane.api.status import RunStatus, set_conditions
from onelane.controller.examination import read_run
from onelane.kube.kinds import RUNS
from onelane.plan import status_size
from onelane.runs import messages
from tests.support.large_runs import MESSAGE, fullest_job, fullest_progress, fullest_retry


def fill(plan, jobs):
    """Adds outputs until the operator would refuse more."""
    for job in jobs:
        try:
            status_size.check(plan, jobs, "outputs", adding={"o": "x" * 12_000})
        except InvalidSpec:
            return
        job.outputs = {"o": "x" * 12_000}
    pytest.fail("nothing was refused")


@pytest.mark.slow
@pytest.mark.parametrize("retried", [False, True])
def test_the_largest_status_that_the_operator_allows_can_be_stored(space, retried):
    # Many keys, as the API server notes a manager for each; and quotes, as in the copy that kubectl apply keeps.
    inputs = {f"key-{number:06}": 0 for number in range(15_000 if retried else 30_000)}
    jobs = {"main": {"steps": [{"run": "true"}]} | ({"retry": 20} if retried else {})}
    run = space.create("large", {"annotations": {"note": 'x"' * 131_000}}, inputs=inputs, jobs=jobs)
    plan = read_run(Run.read(run), generate_name=None).plan
    own = fullest_progress() | {"group": "<" * 1024}
    kinds = dict.fromkeys(["Ready", "Reconciling", "Stalled", "Finished"], False)
    conditions = set_conditions([], kinds, own["reason"], MESSAGE, own["queued_at"])
    status = RunStatus(**own, jobs=dict(map(fullest_job, range(256))), conditions=conditions)
    if retried:
        history = fullest_retry() | {"earlier_attempts": fullest_retry()["earlier_attempts"] * 20}
        status.jobs = {key: job.model_copy(update=history) for key, job in status.jobs.items()}
    fill(plan, status.jobs.values())

    def write():
        return space.api.patch(RUNS.path(space.namespace, "large", "status"), {"status": status.to_json()})

    with pytest.raises(ApiFailure, match=r"too large|larger than|limit is"):
        write()
    messages.fit(plan, status.jobs.values())
    assert write()["status"]["jobs"] == status.to_json()["jobs"]
