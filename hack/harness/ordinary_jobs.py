"""Jobs as people write them, which join a group by their label."""

from hack.cluster import wait_until
from hack.harness.space import IMAGE
from onelane.api import names
from onelane.kube.kinds import JOBS, PODS


def labelled_job(name, group, work=None, *, block=None, gate=True, pod=None, **spec):
    """`work` is a job of one step, as `script` and the journal make them. `block` is the annotation's text."""
    work = work or {"steps": [{"run": "true"}]}
    container = {
        "name": "main",
        "image": IMAGE,
        "command": ["sh", "-c", work["steps"][0]["run"]],
        "env": [{"name": variable, "value": value} for variable, value in work.get("env", {}).items()],
        **work.get("stepTemplate", {}),
    }
    pod = {"restartPolicy": "Never", "containers": [container], **work.get("podTemplate", {}).get("spec", {})} | (
        pod or {}
    )
    if gate:
        pod["schedulingGates"] = [{"name": names.CONCURRENCY_GATE}]
    metadata = {"name": name, "labels": {names.CONCURRENCY_LABEL: group}}
    if block is not None:
        metadata["annotations"] = {names.CONCURRENCY_ANNOTATION: block}
    spec = {"backoffLimit": 0, "template": {"spec": pod}, **spec}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}


def create_job(space, *args, **options):
    """Creates a `labelled_job`, and returns the name of the run that will stand for it."""
    metadata = space.api.request("POST", JOBS.path(space.namespace), labelled_job(*args, **options))["metadata"]
    return names.stand_in_name(metadata["name"], metadata["uid"])


def job_ending(space, name):
    """Waits for the Job's own result: Complete or Failed."""

    def ending():
        holds = {
            each["type"] for each in space.status(name, kind=JOBS).get("conditions", []) if each["status"] == "True"
        }
        return next(iter(holds & {"Complete", "Failed"}), None)

    return wait_until(ending, f"Job {name} to finish")


def pods_of_job(space, name):
    return space.api.items(PODS.path(space.namespace), labelSelector=f"batch.kubernetes.io/job-name={name}")
