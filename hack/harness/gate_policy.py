"""The chart's mutating policy for one namespace, where no release is installed."""

import contextlib
import json

import yaml

from hack.cluster import wait_until
from hack.codegen.chart import render
from hack.harness.ordinary_jobs import labelled_job


def cron_job(job, schedule="@yearly", **spec):
    """A CronJob that makes this Job, and has its name."""
    metadata = dict(job["metadata"])
    name, template = metadata.pop("name"), {"metadata": metadata, "spec": job["spec"]}
    spec = {"schedule": schedule, "jobTemplate": template, **spec}
    return {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": name}, "spec": spec}


def wait_for_the_gate(space, added=True):
    """The API server takes up a policy, and drops it, a second or so after the write."""
    job = labelled_job("trial", "trial", gate=False)

    def is_as_asked(body):
        trial = space.kubectl("create", "--dry-run=server", "-ojson", "-f-", input=json.dumps(body), check=False)
        # Both the gate and a CronJob's mark have "gate" in their names.
        return "gate" in trial.stdout.lower() if added else "add this line" in trial.stderr

    wait_until(lambda: is_as_asked(job) and is_as_asked(cron_job(job)), "the admission policies for Jobs")


@contextlib.contextmanager
def adding_the_gate(space, releases=("onelane",)):
    values = {"namespaces": [space.namespace], "mutatingPolicy": "v1beta1"}
    objects = [each for release in releases for each in render(values, release, space.namespace)]
    manifest = yaml.safe_dump_all(each for each in objects if each["kind"].startswith("Mutating"))
    space.cluster.kubectl("create", "-f-", input=manifest)
    try:
        wait_for_the_gate(space)
        yield
    finally:
        space.cluster.kubectl("delete", "-f-", input=manifest)
