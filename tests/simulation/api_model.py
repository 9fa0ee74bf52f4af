"""The stored objects: versions, preconditions and finalizers. Its public methods are those of `Cluster`."""

import itertools
from dataclasses import dataclass, replace
from datetime import timedelta

from onelane.api import names
from onelane.api.objects import Lease, Object
from onelane.kube.cluster import JobState
from onelane.kube.errors import Conflict, NotFound

NAMESPACE = "simulated"
GRACE_PERIOD = timedelta(seconds=30)


@dataclass(frozen=True, kw_only=True)
class Job(Object):
    run_name: str
    run_uid: str
    gated: bool
    owned: bool
    finished: bool = False


class ApiModel:
    def __init__(self, timeline, trace):
        self.objects = {kind: {} for kind in ("groups", "leases", "pods", "runs", "jobs")}
        # Each is called with a kind, the object, and whether it is gone.
        self.listeners = []
        # By the UID of their object.
        self.events = {}
        self.version = 0
        self._timeline = timeline
        self._trace = trace
        self._uids = itertools.count(1)

    def find(self, kind, name):
        return self.objects[kind].get(name)

    def add(self, kind, model, name, **fields):
        if self.find(kind, name):
            raise Conflict(name)
        return self.put(kind, model(namespace=NAMESPACE, name=name, uid=f"u{next(self._uids)}", version=0, **fields))

    def put(self, kind, item, *, gone=False, **changes):
        self.version += 1
        item = replace(item, version=self.version, **changes)
        gone = gone or (kind in ("runs", "leases") and item.deleting and not item.finalizers)
        if gone:
            del self.objects[kind][item.name]
        else:
            self.objects[kind][item.name] = item
        self._trace(kind, item, gone)
        for listener in self.listeners:
            listener(kind, item, gone)
        return item

    def unchanged(self, kind, known):
        """Compare-and-swap: the stored object, if it is still the version that a decision was made on."""
        stored = self.find(kind, known.name)
        if stored is None:
            raise NotFound(known.name)
        if stored.version != known.version:
            raise Conflict(known.name)
        return stored

    def get_run(self, key):
        return self.find("runs", key.name)

    def get_unfinished_runs(self, namespace):
        return [run for run in self.objects["runs"].values() if not run.status.final]

    def write_status(self, run, status):
        return self.put("runs", self.unchanged("runs", run), status=status)

    def set_finalizer(self, run, *, present):
        others = tuple(name for name in run.finalizers if name != names.FINALIZER)
        return self.put("runs", self.unchanged("runs", run), finalizers=others + (names.FINALIZER,) * present)

    def delete_run(self, run):
        if self.find("runs", run.name):
            self.put("runs", self.unchanged("runs", run), deleting=True)

    def get_lease(self, group):
        return self.find("leases", names.lease_name(group.name))

    def create_lease(self, group, ledger):
        return self.add("leases", Lease, names.lease_name(group.name), ledger=ledger, finalizers=(names.FINALIZER,))

    def write_lease(self, lease, ledger):
        return self.put("leases", self.unchanged("leases", lease), ledger=ledger)

    def delete_lease(self, lease):
        deleted = self.put("leases", self.unchanged("leases", lease), deleting=True)
        return deleted if deleted.finalizers else None

    def release_lease(self, lease):
        self.put("leases", self.unchanged("leases", lease), finalizers=())

    def get_declarations(self, group, known):
        return [each for each in self.objects["groups"].values() if each.group == group]

    def get_job(self, key):
        job = self.find("jobs", key.name)
        return job and JobState(job.uid, job.finished)

    def create_job(self, manifest):
        metadata, template = manifest["metadata"], manifest["spec"]["template"]
        if self.find("jobs", metadata["name"]):
            return False
        self.add(
            "jobs",
            Job,
            metadata["name"],
            run_name=template["metadata"]["annotations"][names.RUN_ANNOTATION],
            run_uid=template["metadata"]["labels"][names.RUN_UID_LABEL],
            gated={"name": names.SCHEDULING_GATE} in template["spec"].get("schedulingGates", ()),
            owned=bool(metadata.get("ownerReferences")),
        )
        return True

    def set_job_owners(self, key, owners):
        if job := self.find("jobs", key.name):
            self.put("jobs", job, owned=bool(owners))

    def delete_job(self, key):
        if job := self.find("jobs", key.name):
            self.put("jobs", job, gone=True)

    def get_pod(self, key):
        return self.find("pods", key.name)

    def get_pods_of(self, namespace, run_uid):
        return [pod for pod in self.objects["pods"].values() if pod.run_uid == run_uid]

    def open_gate(self, key, uid):
        if (pod := self.get_pod(key)) and pod.gated:
            self.put("pods", pod, gated=False)

    def delete_pod(self, key, uid=None):
        if (pod := self.get_pod(key)) and not pod.deletion_deadline:
            self.put("pods", pod, deletion_deadline=self._timeline.now() + GRACE_PERIOD)

    def delete_unchanged_pod(self, pod):
        self.delete_pod(self.unchanged("pods", pod).key)

    def get_events(self, namespace, uid):
        return self.events.get(uid, [])
