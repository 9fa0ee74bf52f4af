"""The faults. Each method returns whether it found something to hit."""

import time
from contextlib import ExitStack, suppress
from typing import NamedTuple

from hack.cluster import wait_until
from hack.cluster.admission import mutating_pods
from hack.harness.api import ApiFailure
from hack.harness.space import is_unfinished
from onelane.api import names
from onelane.kube.kinds import GROUPS, JOBS, LEASES, PODS, RUNS
from tests.chaos.namespaces import path_of
from tests.chaos.verdict import OUTSIDE, read
from tests.chaos.workload import BORN_ANNOTATION

# An ordinary Job's pod keeps its gate, as the promise ends without it.
_STRIP_GATES = f"""!object.spec.?schedulingGates.orValue([]).all(gate, gate.name == "{names.SCHEDULING_GATE}") ? [] : [
    JSONPatch{{op: "add", path: "/spec/schedulingGates", value: []}},
    JSONPatch{{op: "add", path: "/metadata/annotations/{BORN_ANNOTATION.replace("/", "~1")}", value: "ungated"}}
]"""
# How long a fault lies in wait for its moment.
_LURKING = 5


class RunJob(NamedTuple):
    run: dict
    key: str
    status: dict

    @property
    def namespace(self):
        return self.run["metadata"]["namespace"]

    @property
    def attempt(self):
        """As the journal names it."""
        return f"{self.run['metadata']['name']}.{self.key}", self.status.get("attempt", 1)

    @property
    def has_attempts_left(self):
        retry = self.run["spec"]["jobs"][self.key].get("retry", {"limit": 0})
        return self.status.get("attempt", 1) <= retry["limit"]

    @property
    def is_between_attempts(self):
        return self.status["phase"] == "Queued" and "retryAt" in self.status and "jobName" not in self.status


class Faults:
    def __init__(self, namespaces, operators, locks, results, dice, journal):
        # For each reboot, how many lines the journal had by then.
        self.reboots = []
        # By job and attempt, as the journal names them, the recorded pod that was tampered with.
        self.tampered = {}
        self.deleted_pods = set()
        self._namespaces = namespaces
        self._api = namespaces.api
        # The one that is never deleted.
        self._space = namespaces.spaces[0]
        self._journal = journal
        self._operators = operators
        self._locks = locks
        self._results = results
        self._dice = dice
        # By the function that ends a lasting fault, when it is due.
        self._lasting = {}
        self._admission = ExitStack()

    def deck(self):
        """All but the API server's restart, which takes too long to be one of many. They are taken from the end."""
        operators = [self.kill_operator, self.freeze_operator]
        deletions = [self.delete_run, self.delete_job, self.delete_pod, self.delete_lease, self.delete_group]
        reboots = [self.reboot_node, self.reboot_and_forget]
        edits = [self.cancel_run, self.tamper_with_pod, self.strip_gates]
        jobs, guests = [self.orphan_pods, self.remove_label], [self.unlist_namespace, self.delete_namespace]
        attempts = [self.evict_pod, self.delete_attempt, self.strike_between_attempts]
        faults = [*operators, *deletions, *reboots, *edits, *jobs, *guests, *attempts]
        # Silence takes long to show, so it is started first.
        return [*self._dice.sample(faults, len(faults)), self.kill_lock_client]

    def end_after(self, seconds, end):
        self._lasting[end] = time.monotonic() + seconds

    def relent(self, until):
        self._namespaces.finish_deletions()
        self._locks.tend()
        for end, due in list(self._lasting.items()):
            if due <= until:
                end()
                del self._lasting[end]

    def kill_operator(self):
        operator = self._dice.choice(self._operators)
        operator.kill()
        operator.start(wait=False)
        return True

    def freeze_operator(self):
        operator = self._dice.choice(self._operators)
        operator.freeze()
        self.end_after(self._dice.uniform(1, 12), operator.thaw)
        return True

    def restart_api_server(self):
        self._space.cluster.restart_api_server()
        return True

    def reboot_node(self, forget=False):
        """Aims at the second or so between two steps, where the kubelet does the most harm."""
        earlier = len(self._journal.lines)

        def a_first_step_has_ended():
            notes = read(self._journal.lines[earlier:])
            return any(note.what == "end" and note.step == 1 and note.born != OUTSIDE for note in notes)

        _lurk(a_first_step_has_ended)
        with self._space.cluster.node_down(forget):
            self.reboots.append(len(self._journal.lines))
        return True

    def reboot_and_forget(self):
        return self.reboot_node(forget=True)

    def strip_gates(self):
        if self._admission.close not in self._lasting:
            self._admission.enter_context(mutating_pods(self._space.cluster, self._space.namespace, _STRIP_GATES))
        self.end_after(self._dice.uniform(3, 10), self._admission.close)
        return True

    def tamper_with_pod(self):
        """Only with a recorded one: nothing could find a pod that lost both gate and labels before it was seen."""
        if not (running := _lurk(self._running_jobs)):
            return False
        job = self._dice.choice(running)
        self.tampered[job.attempt] = job.status["podName"]
        edits = [
            {"labels": None},
            {"labels": {names.RUN_UID_LABEL: "another"}},
            {"annotations": {names.RUN_ANNOTATION: None}},
            {"annotations": {names.RUN_ANNOTATION: "run-1"}},
            {"ownerReferences": None},
            {"labels": None, "annotations": {names.RUN_ANNOTATION: None}, "ownerReferences": None},
        ]
        path = PODS.path(job.namespace, job.status["podName"])
        return _unless_gone(self._api.patch, path, {"metadata": self._dice.choice(edits)})

    def evict_pod(self):
        if not (job := _lurk(self._job_to_retry)):
            return False
        name = job.status["podName"]
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        return _unless_gone(self._api.request, "POST", PODS.path(job.namespace, name, "eviction"), eviction)

    def delete_attempt(self):
        if not (job := _lurk(self._job_to_retry)):
            return False
        kind, field = self._dice.choice([(PODS, "podName"), (JOBS, "jobName")])
        path = kind.path(job.namespace, job.status[field])
        return _unless_gone(self._api.request, "DELETE", path, {"propagationPolicy": "Background"})

    def strike_between_attempts(self):
        """In the delay there is no pod, so only the status and the ledger know that the job holds its groups."""

        def delayed():
            return [job for job in self._jobs() if job.is_between_attempts]

        if not (jobs := delayed() or (self.evict_pod() and _lurk(delayed))):
            return False
        job = self._dice.choice(jobs)
        return self._dice.choice([self._kill_every_operator, self._delete_leases_of, self._cancel_job])(job)

    def cancel_run(self):
        annotations = {names.CANCEL_ANNOTATION: self._dice.choice(["true", "force"])}
        run = self._pick(RUNS, is_unfinished)
        return run and _unless_gone(self._api.patch, path_of(RUNS, run), {"metadata": {"annotations": annotations}})

    def delete_run(self):
        return self._delete(RUNS, is_unfinished, self._dice.choice(["Background", "Foreground"]))

    def delete_job(self):
        return self._delete(JOBS, lambda job: job["status"].get("active"))

    def delete_pod(self):
        if pod := self._delete(PODS, is_unfinished):
            self.deleted_pods.add(pod["metadata"]["name"])
        return pod

    def delete_lease(self):
        return self._delete(LEASES, lambda lease: names.GROUP_LABEL in lease["metadata"].get("labels", {}))

    def delete_group(self):
        """A declaration comes back after a while, or its guests would be turned away for the rest of the storm."""
        self.end_after(self._dice.uniform(3, 20), self._namespaces.declare)
        if deleted := self._delete(GROUPS, bool):
            title = deleted["spec"].get("group", deleted["metadata"]["name"])
            self._namespaces.deletions[f"{deleted['metadata']['namespace']}/{title}"] += 1
        return deleted

    def kill_lock_client(self):
        """Kills the next holder's in mid-command, and sometimes another at whatever point it has come to."""
        self._locks.mark_the_next_holder()
        if (living := self._locks.living()) and self._dice.random() < 0.5:
            self._locks.kill(self._dice.choice(living))
        return True

    def orphan_pods(self):
        path = _lurk(self._ordinary_job)
        return path and _unless_gone(self._api.request, "DELETE", path, {"propagationPolicy": "Orphan"})

    def remove_label(self):
        path = _lurk(self._ordinary_job)
        return path and _unless_gone(self._api.patch, path, {"metadata": {"labels": {names.CONCURRENCY_LABEL: None}}})

    def unlist_namespace(self):
        self._namespaces.unlist(self._dice.choice(self._namespaces.spaces))
        self.end_after(self._dice.uniform(3, 10), self._namespaces.unlist)
        return True

    def delete_namespace(self):
        """One has only guests. The other also has groups, with guests of their own."""
        self._results.gather(finished_only=True)
        self._namespaces.replace(self._dice.choice([1, 2]))
        return True

    def _ordinary_job(self):
        """One that Onelane has seen, as any other would wait at its gate for ever. Holders are preferred."""
        runs = [run for run in self._namespaces.items(RUNS) if is_unfinished(run) and "forJob" in run["status"]]
        if not runs:
            return None
        run = self._dice.choice(runs + 4 * [run for run in runs if "grantedAt" in run["status"]])
        return JOBS.path(run["metadata"]["namespace"], run["status"]["forJob"]["name"])

    def _running_jobs(self):
        return [job for job in self._jobs() if job.status["phase"] == "Running"]

    def _job_to_retry(self):
        """A running one with attempts left. A namespace that is being deleted would refuse an eviction."""
        living = {space.namespace for space in self._namespaces.spaces}
        jobs = [job for job in self._running_jobs() if job.has_attempts_left and job.namespace in living]
        return self._dice.choice(jobs) if jobs else None

    def _jobs(self):
        runs = self._namespaces.items(RUNS)
        return [RunJob(run, key, job) for run in runs for key, job in run["status"].get("jobs", {}).items()]

    def _kill_every_operator(self, _):
        for operator in self._operators:
            operator.kill()
        for operator in self._operators:
            operator.start(wait=False)
        return True

    def _delete_leases_of(self, job):
        leases = self._namespaces.items(LEASES, labelSelector=names.GROUP_LABEL)
        held = [lease for lease in leases if job.run["metadata"]["uid"] in str(lease)]
        return sum(_unless_gone(self._api.request, "DELETE", path_of(LEASES, lease)) for lease in held) > 0

    def _cancel_job(self, job):
        annotations = self._dice.choice([{names.CANCEL_ANNOTATION: "true"}, {names.CANCEL_JOB_ANNOTATION: job.key}])
        return _unless_gone(self._api.patch, path_of(RUNS, job.run), {"metadata": {"annotations": annotations}})

    def _delete(self, kind, is_target, propagation="Background"):
        """Returns what it deleted."""
        item, options = self._pick(kind, is_target), {"propagationPolicy": propagation}
        return item and _unless_gone(self._api.request, "DELETE", path_of(kind, item), options) and item

    def _pick(self, kind, is_target):
        targets = list(filter(is_target, self._namespaces.items(kind)))
        return self._dice.choice(targets) if targets else None


def _lurk(condition):
    with suppress(TimeoutError):
        return wait_until(condition, "a moment to strike", timeout=_LURKING)
    return None


def _unless_gone(deed, *args):
    try:
        deed(*args)
    except ApiFailure as failure:
        if failure.status != 404:
            raise
        return False
    return True
