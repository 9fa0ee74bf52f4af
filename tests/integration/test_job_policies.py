"""What admission does to Jobs and CronJobs: with crds/ alone, and with the chart's mutating policy."""

import json

import pytest

from hack.harness.gate_policy import adding_the_gate, cron_job, wait_for_the_gate
from hack.harness.ordinary_jobs import labelled_job
from hack.harness.space import NEVER_SCHEDULED, new_space
from onelane.api import names
from onelane.kube.kinds import JOBS

GATE, OTHER_GATE = {"name": names.CONCURRENCY_GATE}, {"name": "example.com/quota"}
LINE = "this line: schedulingGates: [{name: onelane.dev/concurrency}]"
LABEL = {names.CONCURRENCY_LABEL: "db"}


def job(name, *gates, labels=LABEL, on_pod=None, pod=None, **spec):
    pod = NEVER_SCHEDULED["spec"] | ({"schedulingGates": gates} if gates else {}) | (pod or {})
    body = labelled_job(name, "db", gate=False, pod=pod, **spec)
    body["metadata"]["labels"] = labels
    body["spec"]["template"]["metadata"] = on_pod or {}
    return body


def with_metadata(body, **metadata):
    return body | {"metadata": body["metadata"] | metadata}


def send(space, *command, bodies):
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": bodies})
    return space.kubectl(*command, "-f-", input=manifest, check=False)


def answer_to(space, body):
    """Whether it is let in, and the refusal or the warnings."""
    result = send(space, "create", "--dry-run=server", bodies=[body])
    return result.returncode == 0, result.stderr


def gates_of(space, name):
    return space.get(name, JOBS)["spec"]["template"]["spec"].get("schedulingGates")


@pytest.fixture
def guarded(space):
    wait_for_the_gate(space, added=False)
    return space


def test_a_job_that_would_not_take_its_turn_is_refused_or_warned_of(guarded):
    block = {names.CONCURRENCY_ANNOTATION: "{queue: none}"}
    plain = job("a", labels={})
    cases = [
        (job("a"), False, LINE),
        (job("a", OTHER_GATE, labels={names.CONCURRENCY_LABEL: ""}), False, LINE),
        (cron_job(job("a", OTHER_GATE)), False, "spec.jobTemplate.spec.template.spec: Jobs with the label"),
        (with_metadata(cron_job(plain), labels=LABEL), False, "spec.jobTemplate.metadata.labels: put the label"),
        (cron_job(job("a", labels={}, on_pod={"labels": LABEL})), False, "only a Job's own label"),
        # Kubernetes gives a Job that has no labels at all those of its pods.
        (job("a", labels={}, on_pod={"labels": LABEL}), False, LINE),
        (job("a", labels={"app": "shop"}, on_pod={"labels": LABEL}), True, "this Job joins no group"),
        (with_metadata(plain, annotations=block), True, "this Job joins no group"),
        (cron_job(job("a", GATE, labels={})), True, "will wait for ever"),
        (with_metadata(cron_job(job("a", GATE)), annotations=block), True, "is ignored"),
        (job("a", GATE, pod={"nodeName": "n"}), True, "use a nodeSelector"),
    ]
    for body, is_let_in, words in cases:
        was_let_in, said = answer_to(guarded, body)
        assert (was_let_in, words in said) == (is_let_in, True), (words, said)

    proper = with_metadata(job("b", OTHER_GATE, GATE), annotations=block)
    fine = [plain, cron_job(plain), proper, with_metadata(cron_job(proper), labels=LABEL)]
    result = send(guarded, "create", "--dry-run=server", bodies=fine)
    assert (result.returncode, result.stderr) == (0, "")


def test_no_edit_takes_the_gate_from_under_a_label(guarded):
    send(guarded, "create", bodies=[job("running", labels={}), job("suspended", GATE, suspend=True)])
    send(guarded, "create", bodies=[job("finished", labels={}, completions=0), cron_job(job("nightly", labels={}))])
    guarded.wait("finished", kind=JOBS, completionTime=bool)

    def refusal(target, patch):
        return guarded.kubectl("patch", target, "--type=merge", "-p", json.dumps(patch), check=False).stderr

    labelled = {"metadata": {"labels": LABEL}}
    assert f"create the Job anew, with {LINE}" in refusal("job/running", labelled)
    assert LINE in refusal("job/suspended", {"spec": {"template": {"spec": {"schedulingGates": None}}}})
    assert LINE in refusal("cronjob/nightly", {"spec": {"jobTemplate": labelled}})
    # A chart may gain the label while its last Job is still there.
    assert refusal("job/finished", labelled) == ""


def test_under_the_mutating_policy_the_label_alone_is_enough(guarded):
    elsewhere = new_space(guarded.cluster)
    ways = {"client": ["apply"], "server": ["apply", "--server-side"]}

    def file(way):
        jobs = [job(f"{way}-alone"), job(f"{way}-other", OTHER_GATE), job(f"{way}-own", GATE, OTHER_GATE)]
        return [*jobs, job(f"{way}-plain", labels={}), cron_job(job(way))]

    # Two releases may serve one namespace while it moves from one to the other.
    with adding_the_gate(guarded, releases=["old", "new"]):
        for way, command in ways.items():
            for again in (command, command, ["diff", *command[1:]]):
                result = send(guarded, *again, bodies=file(way))
                assert (result.returncode, result.stderr) == (0, ""), result.stdout
            gates = [gates_of(guarded, f"{way}-{name}") for name in ("alone", "other", "own", "plain")]
            assert gates == [[GATE], [OTHER_GATE, GATE], [GATE, OTHER_GATE], None]
        guarded.kubectl("create", "job", "tonight", "--from=cronjob/client")
        assert gates_of(guarded, "tonight") == [GATE]
        assert LINE in answer_to(elsewhere, job("a"))[1]
        assert LINE in answer_to(elsewhere, cron_job(job("a")))[1]

    # Nothing is left in a CronJob that would keep its Jobs waiting once the release has gone.
    wait_for_the_gate(guarded, added=False)
    assert LINE in guarded.kubectl("create", "job", "tomorrow", "--from=cronjob/client", check=False).stderr
    guarded.kubectl("label", "cronjob/client", "team=shop")
    guarded.kubectl("patch", "cronjob/client", "-p", '{"spec": {"jobTemplate": {"metadata": {"labels": null}}}}')
    guarded.kubectl("create", "job", "unlabelled", "--from=cronjob/client")
    assert gates_of(guarded, "unlabelled") is None
    elsewhere.cluster.kubectl("delete", "namespace", elsewhere.namespace, "--wait=false")
