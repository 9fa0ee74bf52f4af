"""The stored objects: versions, preconditions and finalizers. Its public methods are those of `Cluster`."""

import itertools
from dataclasses import dataclass, replace
from datetime import timedelta

from onelane.api import names
from onelane.api.objects import Lease, Object
from onelane.kube.cluster import JobState
from onelane.kube.errors import Conflict, NotFound, Refused

NAMESPACE = "simulated"
GRACE_PERIOD = timedelta(seconds=30)
MISSPELLED_FIELD = "nodeSelecter"


@dataclass(frozen=True, kw_only=True)
class Job(Object):
    run_uid: str
    template: dict
    owned: bool
    finished: bool = False
    suspended: bool = False


class ApiModel:
    def __init__(self, timeline, trace):
        self.objects = {kind: {} for kind in ("groups", "leases", "pods", "runs", "jobs")}
        # Each is called with a kind, the object, and whether it is gone.
        self.listeners = []
        # By the UID of their object.
        self.events = {}
        # The UIDs of the pods that were given a deadline, and the names of the Jobs that anyone has tried to delete.
        self.halted, self.deleted_jobs = set(), set()
        # By run UID, when its pods were first listed.
        self.first_listed = {}
        # The kinds of which a quota allows no more.
        self.full_quotas = set()
        # Says of a new Job whether admission suspends it.
        self.admit_job = lambda job: False
        self.version = 0
        self._timeline = timeline
        self._trace = trace
        self._uids = itertools.count(1)

    def find(self, kind, name):
        return self.objects[kind].get(name)

    def new_uid(self):
        return f"u{next(self._uids)}"

    def add(self, kind, model, name, **fields):
        if self.find(kind, name):
            raise Conflict(name)
        self._ask_quota(kind, name)
        item = model(namespace=NAMESPACE, name=name, uid=self.new_uid(), version=0, **fields)
        return self.put(kind, replace(item, suspended=self.admit_job(item)) if kind == "jobs" else item)

    def _ask_quota(self, kind, name):
        if kind in self.full_quotas:
            raise Refused(f'{kind} "{name}" is forbidden: exceeded quota: objects, requested: count/{kind}=1', 403)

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
        return job and JobState(job.uid, job.finished, job.suspended)

    def try_job(self, namespace, manifest):
        _decode(manifest)
        self._ask_quota("jobs", manifest["metadata"]["name"])

    def create_job(self, manifest):
        metadata, template = manifest["metadata"], _decode(manifest)
        if self.find("jobs", metadata["name"]):
            return False
        run_uid, owned = template["metadata"]["labels"][names.RUN_UID_LABEL], bool(metadata.get("ownerReferences"))
        self.add("jobs", Job, metadata["name"], run_uid=run_uid, template=template, owned=owned)
        return True

    def set_job_owners(self, key, owners):
        if job := self.find("jobs", key.name):
            self.put("jobs", job, owned=bool(owners))

    def delete_job(self, key):
        self.deleted_jobs.add(key.name)
        if job := self.find("jobs", key.name):
            self.put("jobs", job, gone=True)

    def get_pod(self, key):
        return self.find("pods", key.name)

    def get_pods_of(self, namespace, run_uid):
        self.first_listed.setdefault(run_uid, self._timeline.seconds)
        return [pod for pod in self.objects["pods"].values() if pod.run_uid == run_uid]

    def get_pods(self, namespace, selector, *, unfinished=False):
        return self.get_pods_of(namespace, selector.partition("=")[2])

    def open_gate(self, key, uid, gate):
        if (pod := self.get_pod(key)) and pod.gated:
            self.put("pods", pod, gated=False)

    def annotate_pod(self, key, uid, name, value):
        if (pod := self.get_pod(key)) and pod.annotations.get(name) != value:
            annotations = {each: text for each, text in {**pod.annotations, name: value}.items() if text is not None}
            self.put("pods", pod, annotations=annotations)

    def halt_pod(self, key, uid):
        if (pod := self.get_pod(key)) and uid not in self.halted:
            self.halted.add(uid)
            self.put("pods", pod)

    def delete_pod(self, key, uid=None):
        if (pod := self.get_pod(key)) and not pod.deletion_deadline:
            self.put("pods", pod, deletion_deadline=self._timeline.now() + GRACE_PERIOD)

    def delete_unchanged_pod(self, pod):
        self.delete_pod(self.unchanged("pods", pod).key)

    def has_claim(self, key):
        return False

    def get_events(self, namespace, uid):
        return self.events.get(uid, [])


def _decode(manifest):
    """A Job's pod template, if strict field validation lets it pass."""
    template = manifest["spec"]["template"]
    if MISSPELLED_FIELD in template["spec"]:
        cause = f'strict decoding error: unknown field "spec.template.spec.{MISSPELLED_FIELD}"'
        raise Refused(f'Job in version "v1" cannot be handled as a Job: {cause}', 400)
    return template
