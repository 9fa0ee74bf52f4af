import json

from hack.cluster import wait_until
from hack.cluster.base import CRDS
from hack.harness.gate_policy import cron_job, wait_for_the_gate
from hack.harness.ordinary_jobs import labelled_job
from onelane.api import names
from onelane.kube.kinds import JOBS


def test_a_job_that_got_past_both_policies_is_reported_and_can_still_be_changed(own_cluster, space, journal, operator):
    def create(body):
        return space.kubectl("create", "-f-", input=json.dumps(body), check=False).returncode == 0

    space.declare("db", paused=True)
    own_cluster.kubectl("delete", "-f", CRDS / "admission-policy.yaml")
    job = labelled_job("rogue", "db", journal.job("rogue", hold=True), gate=False)
    for body in (job, cron_job(job)):
        wait_until(lambda body=body: create(body), "the admission policy to go")
    own_cluster.apply_crds()

    event = space.event("rogue", "Unguarded")
    assert (event["involvedObject"]["kind"], event["type"]) == ("Job", "Warning")
    assert f"schedulingGates: [{{name: {names.CONCURRENCY_GATE}}}]" in event["message"]
    journal.wait_for("start rogue")

    wait_for_the_gate(space, added=False)
    space.kubectl("label", "job/rogue", "cronjob/rogue", "team=shop")
    # The garbage collector ends this kind of deletion by an update.
    space.kubectl("delete", "job/rogue", "cronjob/rogue", "--cascade=foreground", "--timeout=120s")
    assert space.get("rogue", JOBS) is None
