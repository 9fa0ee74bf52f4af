"""What Kubernetes does with an ordinary Job: its controller, its pods on their nodes, and the garbage collector.

Pods come late and run side by side, one that is still stopping may be replaced, one that exits 0 on a signal counts as
a success, and a Job reads Failed while its pods still execute.
"""

import collections
import itertools

from onelane.api import names
from onelane.api.objects import Container, Key
from tests.simulation.api_model import FINAL, JobPod
from tests.simulation.history import Spell

ORPHAN = "orphan"
_SHORTEST_POD_LIFE = 1.0


class JobController:
    def __init__(self, timeline, api, faults, history):
        # By the UID of the pod.
        self.nodes = {}
        self._timeline, self._api, self._faults, self._history = timeline, api, faults, history
        # By the UID of the Job: how many of its pods are on their way, and since when it has been active.
        self._making, self._since = collections.Counter(), {}
        self._numbers = itertools.count()
        api.listeners.append(self._react)

    def _soon(self, usual, action, *args):
        self._timeline.after(self._timeline.lag(usual), action, *args)

    def _react(self, kind, item, gone):
        if kind == "job_pods" and not gone:
            self.nodes[item.uid].react(item)
            self._soon(0.03, self._sync, self.nodes[item.uid].job)
        elif kind == "batch_jobs":
            self._soon(0.03, self._sync, item)
        is_stand_in = kind == "runs" and "forJob" in item.spec
        if is_stand_in or kind == "job_pods" or (kind == "batch_jobs" and (gone or item.deleting)):
            self._soon(0.05, self._collect_garbage)

    def _sync(self, known):
        api = self._api
        if not (job := api.current("batch_jobs", known)) or job.finished or job.deleting:
            return
        nodes = [node for node in self.nodes.values() if node.job.uid == job.uid and node.counts]
        active = [node for node in nodes if node.pod.phase not in FINAL and not node.pod.deletion_deadline]
        phases = collections.Counter(node.pod.phase for node in nodes)
        status = {"counts": (len(active), phases["Running"], phases["Succeeded"], phases["Failed"])}
        status |= self._keep_time(job)
        if phases["Failed"] > job.backoff_limit:
            status["failure"] = ("BackoffLimitExceeded", "Job has reached the specified backoff limit")
        elif job.deadline and not job.suspended and self._timeline.seconds >= self._since[job.uid] + job.deadline:
            status["failure"] = ("DeadlineExceeded", "Job was active longer than specified deadline")
        elif phases["Succeeded"] >= job.parallelism and not active:
            status["complete"] = self._history.jobs[job.uid].complete = True
        if job.suspended or "failure" in status:
            for node in active:
                node.counts = False
                api.terminate("job_pods", node.pod)
        else:
            present = (
                len(nodes) - phases["Succeeded"] - phases["Failed"] if job.waits_for_stopping_pods else len(active)
            )
            for _ in range(job.parallelism - phases["Succeeded"] - present - self._making[job.uid]):
                self._making[job.uid] += 1
                self._soon(self._faults.making + 0.2 * phases["Failed"], self._make_pod, job)
        if any(getattr(job, name) != value for name, value in status.items()):
            api.put("batch_jobs", job, **status)

    def _keep_time(self, job):
        """A suspended Job ignores its deadline, which counts anew once it is resumed."""
        if job.suspended:
            self._since.pop(job.uid, None)
            return {"active_since": None}
        since = self._since.setdefault(job.uid, self._timeline.seconds)
        if job.deadline and self._timeline.seconds < since + job.deadline:
            self._timeline.at(since + job.deadline, self._sync, job)
        return {"active_since": job.active_since or self._timeline.now().replace(microsecond=0)}

    def _make_pod(self, job):
        """`job` is what the controller last saw, and may have failed or gone by now."""
        self._making[job.uid] -= 1
        key, uid = Key(job.namespace, f"{job.name}-pod{next(self._numbers)}"), self._api.new_uid()
        pod = JobPod(
            namespace=key.namespace,
            name=key.name,
            uid=uid,
            version=0,
            run_name="",
            run_uid="",
            job_name=job.name,
            owner_uid=job.uid,
            selector=job.selector,
            containers=(Container(name="main"),),
            foreign_gates=(names.CONCURRENCY_GATE,) * job.gated,
        )
        self.nodes[uid] = Node(self._timeline, self._api, self._faults, job, self._history.jobs[job.uid])
        self._api.put("job_pods", pod)

    def _collect_garbage(self):
        api = self._api
        for job in [job for job in api.objects["batch_jobs"].values() if job.deleting]:
            if ORPHAN in job.finalizers:
                api.run_owners = {run: owner for run, owner in api.run_owners.items() if owner != job.uid}
                for pod in [pod for pod in api.objects["job_pods"].values() if pod.owner_uid == job.uid]:
                    api.put("job_pods", pod, owner_uid=None, ownerless=True)
            if ORPHAN in job.finalizers or all(pod.owner_uid != job.uid for pod in api.objects["job_pods"].values()):
                api.put("batch_jobs", job, gone=True)
        owners = {None, *(job.uid for job in api.objects["batch_jobs"].values() if not job.deleting)}
        for pod in [pod for pod in api.objects["job_pods"].values() if pod.owner_uid not in owners]:
            api.terminate("job_pods", pod)
        for run in list(api.objects["runs"].values()):
            if api.run_owners.get(run.uid) not in owners and not run.deleting:
                api.put("runs", run, deleting=True)


class Node:
    """The scheduler and the kubelet, for one pod of an ordinary Job."""

    def __init__(self, timeline, api, faults, job, record):
        self.job, self.record = job, record
        # As it was last stored, also once it is gone.
        self.pod = None
        # A pod that the controller itself has deleted is neither a success nor a failure.
        self.counts = True
        self.lost = False
        self._timeline, self._api, self._faults = timeline, api, faults
        self._born = timeline.seconds
        self._spell = None
        self._stopping = False

    @property
    def may_execute(self):
        has_ended = self.lost or self.pod.phase in FINAL or (self._spell and self._spell.end is not None)
        return not (has_ended or self.pod.awaits_turn)

    def _after(self, delay, action, *args):
        self._timeline.after(delay, self._unless_off, action, args)

    def _soon(self, usual, action, *args):
        self._after(self._timeline.lag(usual), action, *args)

    def _unless_off(self, action, args):
        if not self.lost and self._api.current("job_pods", self.pod):
            action(*args)

    def react(self, pod):
        old, self.pod = self.pod, pod
        if not pod.awaits_turn and (old is None or old.awaits_turn):
            self._soon(self._faults.scheduling, self._bind)
        if pod.deletion_deadline and not old.deletion_deadline:
            self._soon(0.05, self._stop)
        if pod.deletion_deadline and pod.phase in FINAL:
            self._soon(0.05, lambda: self._api.put("job_pods", self.pod, gone=True))

    def switch_off(self):
        self.lost = self.record.lost = self.record.disturbed = True
        if self._spell and self._spell.end is None:
            self._spell.end = self._timeline.seconds

    def _bind(self):
        if not self.pod.deletion_deadline:
            self._api.put("job_pods", self.pod, node="node")
            self._soon(self._faults.starting, self._start)

    def _start(self):
        if not self._stopping:
            self._spell = Spell(self._timeline.seconds)
            self.record.spells.append(self._spell)
            self._soon(0.2, self._report_start, self._timeline.now().replace(microsecond=0))
            self._after(self._timeline.dice.choice([0.1, 1, 3]), self._exit, int(self._timeline.dice.random() < 0.2))

    def _report_start(self, started):
        if self.pod.phase not in FINAL:
            container = Container(name="main", running=True, started=started)
            self._api.put("job_pods", self.pod, phase="Running", containers=(container,))

    def _stop(self):
        self._stopping = True
        if self._spell is None:
            self._soon(0.2, self._report_end, "Failed")
        elif self._spell.end is None:
            self._spell.signalled = True
            self._spell.canceled = self.pod.uid in self._api.withdrawn or self.job.uid in self._api.doomed
            self._after(self._timeline.dice.choice([0.01, 1.5]), self._exit, self._timeline.dice.choice([0, 143]))

    def _exit(self, code):
        if self._spell.end is None:
            self._spell.end, self._spell.exit_code = self._timeline.seconds, code
            too_young = max(self._born + _SHORTEST_POD_LIFE - self._timeline.seconds, 0)
            self._after(too_young + self._timeline.lag(0.2), self._report_end, "Failed" if code else "Succeeded")

    def _report_end(self, phase):
        self._api.put("job_pods", self.pod, phase=phase)
