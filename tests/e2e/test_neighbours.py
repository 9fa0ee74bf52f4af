"""Admission policies, injectors, queueing controllers and autoscalers, each staged on real pods."""

import json
from contextlib import ExitStack

import pytest

from hack.cluster import wait_until
from hack.cluster.admission import mutating_pods
from hack.harness.journal import one_after_another
from hack.harness.proxy import Proxy
from hack.harness.space import IMAGE, NEVER_SCHEDULED, script
from onelane.api import names
from onelane.kube.kinds import JOBS, PODS
from tests.support.samples import CANCELING, IN_LINE

NO_GATES = '[JSONPatch{op: "remove", path: "/spec/schedulingGates"}]'
TWO_STEPS = {"steps": [{"run": "true"}, {"run": "true"}]}


@pytest.fixture
def mutate(cluster, namespace):
    """Applies a CEL list of patches to the pods of runs from now on."""
    with ExitStack() as stack:
        ours = f'has(object.metadata.labels) && "{names.RUN_LABEL}" in object.metadata.labels'
        yield lambda patch: stack.enter_context(mutating_pods(cluster, namespace, f"{ours} ? {patch} : []"))


def inject(kind, name, text, *, first=False, native=False):
    fields = f'name: "{name}", image: "{IMAGE}", command: ["sh", "-c", {json.dumps(text)}]'
    value = f"Object.spec.{kind}{{{fields}{', restartPolicy: ' + json.dumps('Always') if native else ''}}}"
    return f'JSONPatch{{op: "add", path: "/spec/{kind}/{0 if first else "-"}", value: {value}}}'


def if_annotated(name, then, otherwise):
    return f'("{name}" in object.metadata.annotations ? [{", ".join(then)}] : [{", ".join(otherwise)}])'


def annotated(name, value="true"):
    return {"metadata": {"annotations": {name: value}}}


def test_a_pod_born_without_its_gate_is_reported_and_waited_for(operator, space, journal, submit, mutate):
    mutate(NO_GATES)
    submit("old", CANCELING, hold=True, cleanup=2)
    journal.wait_for("start old")
    submit("new", CANCELING)

    assert space.endings("old", "new") == ["CanceledInProgress", "Succeeded"]
    assert journal.lines == ["start old", "signal old", "end old", *one_after_another("new")]
    event = space.event("old", "Unguarded")
    assert event["type"] == "Warning"
    assert space.status("old", "main")["podName"] in event["message"]


def test_a_cancel_waits_for_an_ungated_pod_that_the_watch_has_not_shown(
    cluster, start_operator, space, journal, submit, mutate, tmp_path
):
    mutate(NO_GATES)
    with Proxy(cluster, tmp_path) as proxy:
        proxy.mutes_watches_of = "pods"
        start_operator("--kubeconfig", proxy.kubeconfig)
        submit("old", CANCELING, hold=True, cleanup=2)
        journal.wait_for("start old")
        submit("new", CANCELING)
        journal.wait_for("end new")

    assert journal.lines == ["start old", "signal old", "end old", *one_after_another("new")]


def test_a_second_ungated_pod_ends_the_job_and_keeps_the_group_until_it_has_stopped(
    operator, space, journal, submit, mutate
):
    mutate(NO_GATES)
    submit("doubled", IN_LINE, hold=True, cleanup=1)
    submit("next", IN_LINE)
    journal.wait_for("start doubled")
    pod = space.wait("doubled", "main", podName=bool)["podName"]
    operator.freeze()
    # The Job controller lets go of a pod that lacks its label, and makes another.
    space.kubectl("label", "pod", pod, "batch.kubernetes.io/controller-uid-")
    wait_until(lambda: journal.started == ["doubled"] * 2, "the second pod to execute")
    operator.thaw()

    assert space.endings("doubled", "next") == ["PodLost", "Succeeded"]
    assert "A second pod" in space.status("doubled")["message"]
    assert journal.lines[-2:] == one_after_another("next")
    assert journal.lines.count("end doubled") == 2


STOPS_ON_TERM = "trap exit TERM; sleep 600 & wait"
# For each injector: the annotation that mends it, what it then adds, and what it adds by default.
INJECTORS = {
    "vault": (
        "vault.hashicorp.com/agent-init-first",
        [
            inject("initContainers", "vault-agent-init", "true", first=True),
            inject("containers", "vault-agent", STOPS_ON_TERM),
        ],
        [inject("initContainers", "vault-agent-init", "true"), inject("containers", "vault-agent", STOPS_ON_TERM)],
    ),
    "istio": (
        "sidecar.istio.io/nativeSidecar",
        [
            inject("initContainers", "istio-proxy", STOPS_ON_TERM, first=True, native=True),
            inject("initContainers", "istio-init", "true", first=True),
        ],
        [inject("initContainers", "istio-init", "true"), inject("containers", "istio-proxy", STOPS_ON_TERM)],
    ),
    "linkerd": (
        "config.beta.linkerd.io/proxy-enable-native-sidecar",
        [inject("initContainers", "linkerd-proxy", STOPS_ON_TERM, first=True, native=True)],
        [inject("containers", "linkerd-proxy", STOPS_ON_TERM, first=True)],
    ),
}


@pytest.mark.parametrize("injector", INJECTORS)
def test_a_container_that_would_come_too_late_fails_at_once_with_the_setting_that_mends_it(
    operator, space, journal, mutate, injector
):
    setting, mended, default = INJECTORS[injector]
    mutate(if_annotated(setting, mended, default))
    for name, template in {"default": {}, "mended": annotated(setting)}.items():
        steps = [{"run": f"echo {name} >>/journal/log"}, {"run": "true"}]
        space.create(name, podTemplate=template, jobs={"main": journal.script("", steps=steps)})

    assert space.endings("default", "mended") == ["StartFailed", "Succeeded"]
    assert f'{setting}: "true"' in space.status("default")["message"]
    assert journal.lines == ["mended"]
    # Only a plain sidecar costs the Job its success.
    ending = "failed" if injector == "vault" else "succeeded"
    space.wait(space.status("mended", "main")["jobName"], kind=JOBS, **{ending: 1})


def test_a_late_container_that_was_allowed_may_not_hang_between_steps(start_operator, space, mutate):
    start_operator("--max-start-duration", "3s")
    mutate(
        if_annotated(
            "hang", [inject("initContainers", "agent", STOPS_ON_TERM)], [inject("initContainers", "agent", "")]
        )
    )
    allowed = {"main": TWO_STEPS | {"podTemplate": annotated(names.LATE_CONTAINERS_ANNOTATION, "allow")}}
    space.create("hanging", concurrency=IN_LINE, podTemplate=annotated("hang"), jobs=allowed)
    space.create("allowed", concurrency=IN_LINE, jobs=allowed)
    space.create("unasked", concurrency=IN_LINE, jobs={"main": TWO_STEPS})

    assert space.endings("hanging", "allowed", "unasked") == ["StartFailed", "Succeeded", "StartFailed"]
    assert "the init container agent has not finished" in space.status("hanging")["message"]
    assert f"{names.LATE_CONTAINERS_ANNOTATION}: allow" in space.status("unasked")["message"]


def test_a_job_template_reaches_the_job_and_cannot_forge_its_labels(operator, space):
    shared = {"metadata": {"labels": {"team": "${{ vars.team }}", "tier": "low", names.RUN_UID_LABEL: "forged"}}}
    own = {"metadata": {"labels": {"tier": "high"}, "annotations": {"cost": "centre 7"}}}
    run = space.create("run", vars={"team": "ml"}, jobTemplate=shared, jobs={"main": script("true", jobTemplate=own)})

    assert space.endings("run") == ["Succeeded"]
    (job,) = space.jobs("run")
    expected = {"team": "ml", "tier": "high", names.RUN_UID_LABEL: run["metadata"]["uid"]}
    assert job["metadata"]["labels"].items() >= expected.items()
    assert job["metadata"]["annotations"]["cost"] == "centre 7"
    assert "team" not in space.pods("run")[0]["metadata"]["labels"]


def test_a_job_that_another_controller_holds_back_waits_and_says_so(start_operator, space):
    start_operator("--max-start-duration", "1s")
    space.create("gated", podTemplate={"spec": {"schedulingGates": [{"name": "example.com/admission"}]}})
    space.wait("gated", message=lambda text: "the scheduling gate example.com/admission" in text)
    # The quota keeps the Job without a pod until it has been suspended.
    space.kubectl("create", "quota", "full", "--hard=pods=0")
    wait_until(lambda: space.kubectl("get", "quota/full", "-o=jsonpath={.status.used}").stdout, "the quota to count")
    space.create("queued")
    job = JOBS.path(space.namespace, wait_until(lambda: space.jobs("queued"), "its Job")[0]["metadata"]["name"])
    space.api.patch(job, {"spec": {"suspend": True}})
    space.wait("queued", phase="Queued", message=lambda text: "is suspended" in text)

    space.kubectl("delete", "quota", "full")
    space.api.patch(job, {"spec": {"suspend": False}})
    space.api.patch(
        PODS.path(space.namespace, space.status("gated", "main")["podName"]), {"spec": {"schedulingGates": []}}
    )
    assert space.endings("gated", "queued") == ["Succeeded"] * 2


def test_a_protected_holders_pod_asks_autoscalers_to_spare_it(operator, space):
    def asked(run):
        annotations = wait_until(lambda: space.pods(run), "its pod")[0]["metadata"]["annotations"]
        return [annotations.get(name) for name in names.SPARING_ANNOTATIONS]

    space.declare("guarded", protected=True, limit=2)
    space.declare("later")
    willing = NEVER_SCHEDULED | annotated("karpenter.sh/do-not-disrupt", "false")
    for name, template in {"spared": NEVER_SCHEDULED, "willing": willing}.items():
        space.create(name, concurrency={"group": "guarded", "queue": "max"}, podTemplate=template)
    space.create("plain", concurrency="later", podTemplate=NEVER_SCHEDULED)

    assert [asked(name) for name in ("spared", "willing", "plain")] == [["true", "false"], ["false"] * 2, [None] * 2]
    space.change_policy("later", protected=True)
    wait_until(lambda: asked("plain") == ["true", "false"], "the annotations to follow the policy")
