"""Builds the Kubernetes Job around a planned pod, and the run that stands for an ordinary Job."""

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.objects import Body, Run
from onelane.plan.templates import merge


def build_job(run: Run, key: str, template: Body, pod: Body, *, protected: bool) -> Body:
    """`template` is the merged jobTemplate."""
    if protected:
        pod = merge({"metadata": {"annotations": names.SPARING_ANNOTATIONS}}, pod)
    # Nothing is copied from the run's own metadata: Argo CD prunes whatever carries its tracking label.
    labels = {
        names.RUN_LABEL: names.label_value(run.name),
        names.RUN_UID_LABEL: run.uid,
        names.JOB_LABEL: names.label_value(names.job_id_of(key)),
    }
    marks = {"labels": labels, "annotations": {names.RUN_ANNOTATION: run.name}}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": names.job_name(run.name, run.uid, key),
            "namespace": run.namespace,
            "ownerReferences": [] if protected else [owner_reference(run)],
            **merge(template.get("metadata"), marks),
        },
        "spec": {"backoffLimit": 0, "podReplacementPolicy": "Failed", "template": merge(pod, {"metadata": marks})},
    }


def build_stand_in(job: BatchJob) -> Body:
    # It is born with its finalizer, so that deleting it cancels the Job and does not just make room for another run.
    metadata = {
        "name": job.stand_in.name,
        "namespace": job.namespace,
        "labels": {names.FOR_JOB_LABEL: names.label_value(job.name)},
        "finalizers": [names.FINALIZER],
        "ownerReferences": [{"apiVersion": "batch/v1", "kind": "Job", "name": job.name, "uid": job.uid}],
    }
    spec = {"forJob": {"name": job.name, "uid": job.uid}}
    return {"apiVersion": names.API_VERSION, "kind": "WorkflowRun", "metadata": metadata, "spec": spec}


def owner_reference(run: Run) -> Body:
    return {
        "apiVersion": names.API_VERSION,
        "kind": "WorkflowRun",
        "name": run.name,
        "uid": run.uid,
        "controller": True,
    }
