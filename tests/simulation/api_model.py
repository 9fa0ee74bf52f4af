"""The stored objects: versions, preconditions and finalizers. Its public methods are those of `Cluster`."""

import itertools
from dataclasses import dataclass, replace
from datetime import timedelta

from onelane.api import names
from onelane.api.batch_job import PASSED_DEADLINE, BatchJob
from onelane.api.objects import Key, Lease, Object, Pod, Run
from onelane.api.status import RunStatus
from onelane.kube.cluster import JobState
from onelane.kube.errors import Conflict, NotFound, Refused

# Most groups live in the first, and let the second in.
HOME, TEAM, OTHER = NAMESPACES = ("home", "team", "other")
GRACE_PERIOD = timedelta(seconds=30)
MISSPELLED_FIELD = "nodeSelecter"
FINAL = ("Succeeded", "Failed")
# Ordinary Jobs and their pods are kept apart from Onelane's own, as they have a controller of their own here.
_KINDS = ("groups", "leases", "pods", "runs", "jobs", "batch_jobs", "job_pods")


@dataclass(frozen=True, kw_only=True)
class Job(Object):
    run_uid: str
    template: dict
    owned: bool
    finished: bool = False
    suspended: bool = False


@dataclass(frozen=True, kw_only=True)
class OrdinaryJob(BatchJob):
    parallelism: int
    backoff_limit: int
    deadline: int | None
    # As with podReplacementPolicy: Failed.
    waits_for_stopping_pods: bool
    # How many of its pods are active, ready, succeeded and failed.
    counts: tuple[int, ...] = (0, 0, 0, 0)


@dataclass(frozen=True, kw_only=True)
class JobPod(Pod):
    # The one selector that matches it.
    selector: str


class ApiModel:
    def __init__(self, timeline, trace):
        self.objects = {kind: {} for kind in _KINDS}
        # Each is called with a kind, the object, and whether it is gone.
        self.listeners = []
        # By the UID of their object.
        self.events = {}
        # The UIDs of the pods that were given a deadline, and the names of the Jobs that anyone has tried to delete.
        self.halted, self.deleted_jobs = set(), set()
        # The UIDs of the ordinary Jobs that an operator has failed, and of their pods that one has deleted.
        self.doomed, self.withdrawn = set(), set()
        # By run UID, each time that its pods were listed, and the UID of the Job that owns it.
        self.listings, self.run_owners = {}, {}
        # When an operator last listed the labelled Jobs, and so missed the first version of those that exist.
        self.jobs_listed_at = 0.0
        # The kinds of which a quota allows no more.
        self.full_quotas = set()
        # The namespaces that refuse the operator everything, those that are being deleted, and who hears of a new Role.
        self.locked_out, self.terminating, self.role_listeners = set(), set(), []
        # The keys of the runs that an operator was not allowed to read.
        self.unread = set()
        # Says of a new Job whether admission suspends it.
        self.admit_job = lambda job: False
        self.refuses_job_patches = False
        self.version = 0
        self._timeline = timeline
        self._trace = trace
        self._uids = itertools.count(1)

    def find(self, kind, key):
        return self.objects[kind].get(key)

    def current(self, kind, known):
        """The same object as it is now, and not another of its name."""
        stored = self.find(kind, known.key)
        return stored if stored and stored.uid == known.uid else None

    def within(self, kind, namespace):
        return [item for item in self.objects[kind].values() if item.namespace == namespace]

    def new_uid(self):
        return f"u{next(self._uids)}"

    def add(self, kind, model, key, **fields):
        if key.namespace in self.terminating:
            raise Refused(f"namespace {key.namespace} is being terminated", 403, ("NamespaceTerminating",))
        if self.find(kind, key):
            raise Conflict(key.name)
        self._ask_quota(kind, key.name)
        item = model(**{"namespace": key.namespace, "name": key.name, "uid": self.new_uid(), "version": 0, **fields})
        return self.put(kind, replace(item, suspended=self.admit_job(item)) if kind == "jobs" else item)

    def add_run(self, key, spec, **fields):
        created = self._timeline.now().replace(microsecond=0)
        return self.add("runs", Run, key, created=created, spec=spec, status=RunStatus(), **fields)

    def _ask_quota(self, kind, name):
        if kind in self.full_quotas:
            raise Refused(f'{kind} "{name}" is forbidden: exceeded quota: objects, requested: count/{kind}=1', 403)

    def put(self, kind, item, *, gone=False, **changes):
        self.version += 1
        item = replace(item, version=self.version, **changes)
        gone = gone or (kind in ("runs", "leases") and item.deleting and not item.finalizers)
        if gone:
            del self.objects[kind][item.key]
        else:
            self.objects[kind][item.key] = item
        self._trace(kind, item, gone)
        for listener in self.listeners:
            listener(kind, item, gone)
        return item

    def unchanged(self, kind, known):
        """Compare-and-swap: the stored object, if it is still the version that a decision was made on."""
        stored = self.find(kind, known.key)
        if stored is None:
            raise NotFound(known.name)
        if stored.version != known.version:
            raise Conflict(known.name)
        return stored

    def terminate(self, kind, pod):
        if not pod.deletion_deadline:
            self.put(kind, pod, deletion_deadline=self._timeline.now() + GRACE_PERIOD)

    # Runs

    def get_run(self, key):
        return self.find("runs", key)

    def get_unfinished_runs(self, namespace):
        return [run for run in self.within("runs", namespace) if not run.status.final]

    def create_run(self, manifest):
        metadata = manifest["metadata"]
        self._ask_quota("stand-ins", metadata["name"])
        key = Key(metadata["namespace"], metadata["name"])
        run = self.add_run(key, manifest["spec"], finalizers=tuple(metadata.get("finalizers", ())))
        self.run_owners[run.uid] = metadata["ownerReferences"][0]["uid"]

    def write_status(self, run, status):
        return self.put("runs", self.unchanged("runs", run), status=status)

    def set_finalizer(self, run, *, present):
        others = tuple(name for name in run.finalizers if name != names.FINALIZER)
        return self.put("runs", self.unchanged("runs", run), finalizers=others + (names.FINALIZER,) * present)

    def delete_run(self, run):
        if self.find("runs", run.key):
            self.put("runs", self.unchanged("runs", run), deleting=True)

    # Groups

    def get_lease(self, group):
        return self.find("leases", lease_key(group))

    def create_lease(self, group, ledger):
        return self.add("leases", Lease, lease_key(group), ledger=ledger, finalizers=(names.FINALIZER,))

    def write_lease(self, lease, ledger):
        return self.put("leases", self.unchanged("leases", lease), ledger=ledger)

    def delete_lease(self, lease):
        deleted = self.put("leases", self.unchanged("leases", lease), deleting=True)
        return deleted if deleted.finalizers else None

    def release_lease(self, lease):
        self.put("leases", self.unchanged("leases", lease), finalizers=())

    def get_declarations(self, namespace, known):
        return [each for each in self.objects["groups"].values() if each.namespace == namespace]

    # Jobs

    def get_job(self, key):
        job = self.find("jobs", key)
        return job and JobState(job.uid, job.finished, job.suspended)

    def get_batch_job(self, key):
        return self.find("batch_jobs", key)

    def fail_job(self, key, uid):
        if self.refuses_job_patches:
            raise Refused("admission webhook denied the request", 400)
        if (job := self.get_batch_job(key)) and job.uid == uid and not job.doomed:
            self.doomed.add(uid)
            self.put("batch_jobs", job, doomed=True, deadline=PASSED_DEADLINE)

    def try_job(self, namespace, manifest):
        _decode(manifest)
        self._ask_quota("jobs", manifest["metadata"]["name"])

    def create_job(self, manifest):
        metadata, template = manifest["metadata"], _decode(manifest)
        if self.find("jobs", key := Key(metadata["namespace"], metadata["name"])):
            return False
        run_uid, owned = template["metadata"]["labels"][names.RUN_UID_LABEL], bool(metadata.get("ownerReferences"))
        self.add("jobs", Job, key, run_uid=run_uid, template=template, owned=owned)
        return True

    def set_job_owners(self, key, owners):
        if job := self.find("jobs", key):
            self.put("jobs", job, owned=bool(owners))

    def delete_job(self, key):
        self.deleted_jobs.add(key.name)
        if job := self.find("jobs", key):
            self.put("jobs", job, gone=True)

    # Pods

    def get_pod(self, key):
        return self.find("pods", key)

    def get_pods_of(self, namespace, run_uid):
        self.listings.setdefault(run_uid, []).append(self._timeline.seconds)
        return [pod for pod in self.within("pods", namespace) if pod.run_uid == run_uid]

    def get_pods(self, namespace, selector, *, unfinished=False):
        label, _, value = selector.partition("=")
        if label == names.RUN_UID_LABEL:
            pods = self.get_pods_of(namespace, value)
        else:
            pods = [pod for pod in self.within("job_pods", namespace) if pod.selector == selector]
        return [pod for pod in pods if not (unfinished and pod.phase in FINAL)]

    def open_gate(self, key, uid, gate):
        if (pod := self.get_pod(key)) and pod.gated and gate == names.SCHEDULING_GATE:
            self.put("pods", pod, gated=False)
        elif (pod := self.find("job_pods", key)) and gate in pod.foreign_gates:
            self.put("job_pods", pod, foreign_gates=())

    def annotate_pod(self, key, uid, name, value):
        if (pod := self.get_pod(key)) and pod.annotations.get(name) != value:
            annotations = {each: text for each, text in {**pod.annotations, name: value}.items() if text is not None}
            self.put("pods", pod, annotations=annotations)

    def halt_pod(self, key, uid):
        if (pod := self.get_pod(key)) and uid not in self.halted:
            self.halted.add(uid)
            self.put("pods", pod)

    def delete_pod(self, key, uid=None):
        if pod := self.get_pod(key):
            self.terminate("pods", pod)
        elif (pod := self.find("job_pods", key)) and not pod.deletion_deadline:
            self.withdrawn.add(pod.uid)
            self.terminate("job_pods", pod)

    def delete_unchanged_pod(self, pod):
        self.delete_pod(self.unchanged("job_pods" if isinstance(pod, JobPod) else "pods", pod).key)

    def has_claim(self, key):
        return False

    def get_events(self, namespace, uid):
        return self.events.get(uid, [])


def lease_key(group):
    return Key(group.namespace, names.lease_name(group.name))


def _decode(manifest):
    """A Job's pod template, if strict field validation lets it pass."""
    template = manifest["spec"]["template"]
    if MISSPELLED_FIELD in template["spec"]:
        cause = f'strict decoding error: unknown field "spec.template.spec.{MISSPELLED_FIELD}"'
        raise Refused(f'Job in version "v1" cannot be handled as a Job: {cause}', 400)
    return template
