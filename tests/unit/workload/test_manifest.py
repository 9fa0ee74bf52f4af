from datetime import UTC, datetime

import pytest

from onelane.api.objects import Run
from onelane.api.status import RunStatus
from onelane.plan.pod_template import build_pod
from onelane.workload.manifest import build_job
from tests.unit.plan.builders import accept, with_job, with_step


def pod_of(**spec):
    plan = accept(**spec)
    return build_pod(plan.spec, "a", plan.job_scope("a", plan.needs_scope("a", {})))


def only_step(**spec):
    (container,) = pod_of(**spec)["spec"]["containers"]
    return container


def test_steps_follow_the_templates_init_containers_and_keep_their_numbers():
    steps = [{"run": "", "name": "Build it"}, {"run": "", "if": False}, {"run": "", "id": "test", "name": "x"}]
    pod = pod_of(podTemplate={"spec": {"initContainers": [{"name": "fetch"}]}}, **with_job(steps=steps))["spec"]

    assert [container["name"] for container in pod["initContainers"]] == ["fetch", "step-1-build-it"]
    assert [container["name"] for container in pod["containers"]] == ["step-3-test"]


def test_a_job_whose_steps_are_all_skipped_has_no_pod():
    assert pod_of(**with_step(**{"if": "env.GO == 'yes'"}, env={"GO": "no"})) is None


def test_the_image_is_the_steps_else_the_jobs_and_only_the_steps_reads_its_env():
    steps = [{"run": "", "env": {"TAG": "2"}}, {"run": "", "env": {"TAG": "2"}, "image": "own:${{ env.TAG }}"}]
    pod = pod_of(env={"TAG": "1"}, **with_job(image="job:${{ env.TAG }}", steps=steps))["spec"]

    assert [container["image"] for container in pod["initContainers"] + pod["containers"]] == ["job:1", "own:2"]


def test_a_secret_is_defined_before_every_variable_that_holds_it():
    template = {"env": [{"name": "KEY", "value": "overridden"}]}

    first, second, *_ = only_step(env={"KEY": "$${{ secrets.TOKEN }}"}, stepTemplate=template)["env"]

    assert first == {"name": "ONELANE_SECRET_0", "valueFrom": {"secretKeyRef": {"name": "registry", "key": "token"}}}
    assert second == {"name": "KEY", "value": "$$$(ONELANE_SECRET_0)"}


def test_a_step_gets_no_secret_that_it_does_not_read():
    assert "registry" not in str(only_step())


def test_a_templates_own_mount_at_the_workspace_is_kept():
    mount = {"name": "workspace", "mountPath": "/onelane/workspace", "subPath": "run-1"}

    mounts = only_step(stepTemplate={"volumeMounts": [mount]})["volumeMounts"]

    assert [each for each in mounts if each["name"] == "workspace"] == [mount]


@pytest.mark.parametrize(("asked", "given"), [(0, 1), (-1, 1), (120, 120)])
def test_a_pod_always_has_a_grace_period(asked, given):
    pod = pod_of(podTemplate={"spec": {"terminationGracePeriodSeconds": asked}})

    assert pod["spec"]["terminationGracePeriodSeconds"] == given


def test_a_template_cannot_remove_the_gate_or_forge_the_labels():
    template = {
        "metadata": {"labels": {"onelane.dev/run": "other", "team": "a"}},
        "spec": {"schedulingGates": [{"name": "onelane.dev/recorded", "$patch": "delete"}, {"name": "quota"}]},
    }
    run = Run(namespace="n", name="run", uid="uid", version=1, created=datetime.now(UTC), spec={}, status=RunStatus())

    job = build_job(run, "a[1]", {}, pod_of(podTemplate=template), protected=False)["spec"]

    labels = job["template"]["metadata"]["labels"]
    assert (labels["onelane.dev/run"], labels["onelane.dev/job"], labels["team"]) == ("run", "a", "a")
    assert job["template"]["spec"]["schedulingGates"] == [{"name": "quota"}, {"name": "onelane.dev/recorded"}]
    assert (job["backoffLimit"], job["template"]["spec"]["restartPolicy"]) == (0, "Never")
