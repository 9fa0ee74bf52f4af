"""Builds a planned pod's Job, the ConfigMap for its saved logs, and the run that stands for an ordinary Job."""

from collections.abc import Sequence

from onelane.api import names, saved_logs
from onelane.api.batch_job import BatchJob
from onelane.api.objects import Body, Run
from onelane.plan.templates import merge


def build_job(run: Run, key: str, template: Body, pod: Body, *, protected: bool, attempt: int = 1) -> Body:
    """`template` is the merged jobTemplate."""
    if protected:
        pod = merge({"metadata": {"annotations": names.SPARING_ANNOTATIONS}}, pod)
    marks = {"labels": labels_of(run, key), "annotations": {names.RUN_ANNOTATION: run.name}}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": names.attempt_name(names.job_name(run.name, run.uid, key), attempt),
            "namespace": run.namespace,
            "ownerReferences": [] if protected else [owner_reference(run)],
            **merge(template.get("metadata"), marks),
        },
        "spec": {"backoffLimit": 0, "podReplacementPolicy": "Failed", "template": merge(pod, {"metadata": marks})},
    }


def build_saved_logs(run: Run, key: str, job_name: str, steps: Sequence[saved_logs.SavedStep]) -> Body:
    metadata = {
        "name": names.saved_logs_name(job_name),
        "labels": labels_of(run, key),
        "ownerReferences": [owner_reference(run)],
    }
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata,
        "immutable": True,
        **saved_logs.encode(steps),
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
    return {"apiVersion": names.API_VERSION, "kind": "WorkflowRun", "metadata": metadata, "spec": job.stand_in_spec}


def labels_of(run: Run, key: str) -> dict[str, str]:
    """Nothing is copied from the run's own metadata: Argo CD prunes whatever carries its tracking label."""
    return {
        names.RUN_LABEL: names.label_value(run.name),
        names.RUN_UID_LABEL: run.uid,
        names.JOB_LABEL: names.label_value(names.job_id_of(key)),
    }


def owner_reference(run: Run) -> Body:
    return {
        "apiVersion": names.API_VERSION,
        "kind": "WorkflowRun",
        "name": run.name,
        "uid": run.uid,
        "controller": True,
    }
