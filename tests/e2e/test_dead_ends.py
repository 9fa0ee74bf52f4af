"""Pods in which nothing executes and nothing more will start, and pods that people have meddled with."""

import pytest

from hack.cluster import wait_until
from hack.harness.journal import one_after_another
from hack.harness.space import IMAGE, script
from onelane.api import names
from onelane.kube.kinds import PODS
from tests.support.samples import IN_LINE

HUNGRY = {"run": "awk 'BEGIN { s = \"x\"; while (1) s = s s }' | cat"}


def pod_name(space, run):
    return space.wait(run, "main", podName=bool)["podName"]


@pytest.mark.parametrize("forget", [False, True], ids=["remembering", "forgetting"])
def test_a_reboot_between_two_steps_repeats_none_and_frees_the_group(own_cluster, operator, space, journal, forget):
    """The second step waits for a Secret, which comes only once the node is down."""
    second = {"run": "echo second >>/journal/log", "env": {"LATE": "${{ secrets.LATE }}"}}
    firsts = {
        "script": {"run": "echo script >>/journal/log"},
        "command": {"command": ["sh", "-c", "echo command >>/journal/log"]},
    }
    for name, first in firsts.items():
        job = journal.script("", steps=[first, second])
        space.create(name, concurrency=name, secrets={"LATE": {"name": "late", "key": "k"}}, jobs={"main": job})
        space.create(f"after-{name}", concurrency=name)
    for name in firsts:
        space.wait(name, message=lambda text: 'secret "late" not found' in text)
    sealed = pod_name(space, "command")
    wait_until(lambda: names.UNSTARTED_ANNOTATION not in space.get(sealed, PODS)["metadata"]["annotations"], "the seal")

    with own_cluster.node_down(forget):
        space.kubectl("create", "secret", "generic", "late", "--from-literal=k=v")

    assert space.endings(*firsts, "after-script", "after-command") == ["PodLost"] * 2 + ["Succeeded"] * 2
    assert all("reboots" in space.status(name)["message"] for name in firsts)
    assert sorted(journal.lines) == ["command", "script"]


def test_a_reboot_that_no_operator_sees_repeats_no_step_either(own_cluster, operator, space, journal):
    steps = [{"run": "echo first >>/journal/log"}, {"run": "true", "image": "absent.invalid/app:1"}]
    space.create("run", jobs={"main": journal.script("", steps=steps)})
    space.wait("run", message=lambda text: "absent.invalid" in text)
    operator.kill()
    own_cluster.reboot_node(forget=True)
    space.wait(pod_name(space, "run"), kind=PODS, phase="Failed")
    operator.start()

    assert space.endings("run") == ["PodLost"]
    assert journal.lines == ["first"]
    assert "does not run twice" in space.logs("run")


def test_running_out_of_memory_fails_a_step_that_exits_0(operator, space, journal):
    later = {"run": "echo later >>/journal/log"}
    cases = {
        "last": [HUNGRY],
        "early": [{"run": f"echo before; {HUNGRY['run']}"}, later],
        "excused": [HUNGRY | {"continueOnError": True}, later],
    }
    for name, steps in cases.items():
        limits = {"resources": {"limits": {"memory": "32Mi"}}}
        space.create(name, concurrency=name, stepTemplate=limits, jobs={"main": journal.script("", steps=steps)})

    assert space.endings(*cases) == ["StepFailed"] * len(cases)
    assert all("step-1" in (text := space.status(name)["message"]) and "out of memory" in text for name in cases)
    space.wait_for_no_leases()
    assert journal.lines == []
    assert space.logs("early").startswith("before\n")


def test_an_output_that_kubectl_debug_leaves_no_room_for_is_an_error(operator, space, journal):
    writing = {"id": "s", "run": "printf 'x=%03500d\\n' 0 >>\"$GITHUB_OUTPUT\""}
    job = journal.job("run", hold=True, outputs={"x": "${{ steps.s.outputs.x }}"})
    job["steps"] += [writing, {"run": "true"}]
    for name in ("debugged", "untouched"):
        space.create(name, jobs={"main": job})
    space.wait("debugged", phase="Running")
    space.kubectl("debug", pod_name(space, "debugged"), "--image", IMAGE, "--", "true")
    journal.release()

    assert space.endings("debugged", "untouched") == ["InvalidSpec", "Succeeded"]
    assert "kubectl debug" in space.status("debugged")["message"]
    assert space.status("untouched", "main")["outputs"] == {"x": "0" * 3500}


MEDDLING = {
    "bare": {"labels": None, "annotations": None, "ownerReferences": None},
    "unlabelled": {"labels": {names.RUN_UID_LABEL: None}},
    "relabelled": {"labels": {names.RUN_UID_LABEL: "another"}},
    "renamed": {"annotations": {names.RUN_ANNOTATION: "another"}},
}


@pytest.mark.parametrize("cancel", [False, True], ids=["followed", "stopped"])
def test_a_recorded_pod_is_known_by_its_uid_alone(operator, space, journal, cancel):
    for name in MEDDLING:
        space.create(name, concurrency=name, jobs={"main": journal.job(name, hold=True, cleanup=1)})
        space.create(f"after-{name}", concurrency=name, jobs={"main": journal.job(f"after-{name}")})
    for name, metadata in MEDDLING.items():
        journal.wait_for(f"start {name}")
        space.api.patch(PODS.path(space.namespace, pod_name(space, name)), {"metadata": metadata})
    # A later run shows that the operator has heard of every edit.
    space.create("witness", concurrency=IN_LINE, jobs={"main": script("true")})
    space.finished("witness")
    for name in MEDDLING:
        space.cancel(name) if cancel else journal.release(name)

    assert set(space.endings(*MEDDLING)) == {"CanceledByUser" if cancel else "Succeeded"}
    assert set(space.endings(*(f"after-{name}" for name in MEDDLING))) == {"Succeeded"}
    for name in MEDDLING:
        own = [line for line in journal.lines if line.split()[1] in (name, f"after-{name}")]
        signal = [f"signal {name}"] if cancel else []
        assert own == [f"start {name}", *signal, f"end {name}", *one_after_another(f"after-{name}")]
