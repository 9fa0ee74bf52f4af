"""One namespace, seen as a user sees it."""

import secrets

from hack.cluster import wait_until
from hack.cluster.base import BUSYBOX
from hack.harness.api import Api
from onelane.api import names
from onelane.kube.kinds import EVENTS, GROUPS, JOBS, LEASES, PODS, RUNS

IMAGE = BUSYBOX
FINAL = ("Succeeded", "Failed")
# A pod template that no node matches. Its run holds its group, and costs the node nothing.
NEVER_SCHEDULED = {"spec": {"schedulerName": "nobody"}}
# A pod template whose steps may take a day to stop.
PATIENT = {"spec": {"terminationGracePeriodSeconds": 86400}}
# A job whose success only its pod's Events can confirm: a probe may have killed a `command` step that exited 0.
PROBED = {"steps": [{"command": ["true"]}], "stepTemplate": {"livenessProbe": {"exec": {"command": ["true"]}}}}


def script(text, **job):
    """A job with one step."""
    return {"steps": [{"run": text}], **job}


def manifest(name, metadata=None, **spec):
    return {
        "apiVersion": names.API_VERSION,
        "kind": "WorkflowRun",
        "metadata": {"name": name, **(metadata or {})},
        "spec": {"image": IMAGE, "jobs": {"main": script("true")}, **spec},
    }


def is_unfinished(run_or_pod):
    return run_or_pod["status"].get("phase") not in FINAL


def ending(status):
    """How a run or job ended, in a word."""
    return status.get("reason") or status["phase"]


class Space:
    def __init__(self, cluster, namespace):
        self.cluster = cluster
        self.namespace = namespace
        self.api = Api(cluster.kubeconfig)

    def kubectl(self, *args, **options):
        return self.cluster.kubectl("--namespace", self.namespace, *args, **options)

    def create(self, name, metadata=None, **spec):
        return self.api.request("POST", RUNS.path(self.namespace), manifest(name, metadata, **spec))

    def declare(self, name, /, **spec):
        body = {"apiVersion": names.API_VERSION, "kind": "ConcurrencyGroup", "metadata": {"name": name}, "spec": spec}
        return self.api.request("POST", GROUPS.path(self.namespace), body)

    def change_policy(self, name, **spec):
        self.api.patch(GROUPS.path(self.namespace, name), {"spec": spec})

    def cancel(self, name, mode="true"):
        self.api.patch(RUNS.path(self.namespace, name), {"metadata": {"annotations": {names.CANCEL_ANNOTATION: mode}}})

    def delete(self, name, kind=RUNS, propagation="Background"):
        self.api.request("DELETE", kind.path(self.namespace, name), {"propagationPolicy": propagation})

    def get(self, name, kind=RUNS):
        return self.api.get(kind.path(self.namespace, name))

    def status(self, name, job=None, kind=RUNS):
        """An object's status or a job's; empty until there is one."""
        status = (self.get(name, kind) or {}).get("status", {})
        return status.get("jobs", {}).get(job, {}) if job else status

    def wait(self, name, job=None, kind=RUNS, **fields):
        """Waits until the status has these fields. A function is a test of the field's value; None means absent."""

        def fits(value, want):
            return value is not None and want(value) if callable(want) else value == want

        def matching():
            status = self.status(name, job, kind)
            return all(fits(status.get(field), want) for field, want in fields.items()) and status

        return wait_until(matching, f"{name} {job or ''} to have {fields}")

    def finished(self, name, job=None):
        return self.wait(name, job, phase=lambda phase: phase in (*FINAL, "Skipped"))

    def endings(self, *runs):
        return [ending(self.finished(name)) for name in runs]

    def wait_until_gone(self, name, kind=RUNS):
        wait_until(lambda: self.get(name, kind) is None, f"{name} to be gone")

    def runs(self):
        return self.api.items(RUNS.path(self.namespace))

    def groups(self):
        return self.api.items(GROUPS.path(self.namespace))

    def leases(self):
        return self.api.items(LEASES.path(self.namespace), labelSelector=names.GROUP_LABEL)

    def jobs(self, run):
        return self.api.items(JOBS.path(self.namespace), labelSelector=f"{names.RUN_LABEL}={run}")

    def pods(self, run):
        return self.api.items(PODS.path(self.namespace), labelSelector=f"{names.RUN_LABEL}={run}")

    def logs(self, run, job="main", container="step-1"):
        path = PODS.path(self.namespace, self.status(run, job)["podName"], "log")
        return self.api.request("GET", path, container=container)

    def event(self, run, reason):
        selector = f"involvedObject.name={run},reason={reason}"
        return wait_until(lambda: self.api.items(EVENTS.path(self.namespace), fieldSelector=selector), reason)[0]

    def wait_for_queue(self, *members):
        """Waits until some ConcurrencyGroup shows exactly these waiters."""

        def queues():
            statuses = (group["status"] for group in self.groups())
            return [["/".join(filter(None, [m["run"], m.get("job")])) for m in s.get("queue", [])] for s in statuses]

        wait_until(lambda: list(members) in queues(), f"the queue {members}")

    def wait_for_no_leases(self):
        wait_until(lambda: not self.leases(), "every Lease to be gone")

    def wait_for_no_pods(self, run):
        wait_until(lambda: not self.pods(run), f"the pods of {run} to be gone")

    def wait_for_finalizers(self, run, *finalizers):
        wait_until(lambda: self.get(run)["metadata"].get("finalizers", []) == list(finalizers), f"{finalizers} alone")


def new_space(cluster, name=None):
    name = name or f"space-{secrets.token_hex(3)}"
    cluster.create_namespace(name)
    return Space(cluster, name)
