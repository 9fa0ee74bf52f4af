"""What Kubernetes does by itself: the Job controller, the scheduler, the kubelet and the garbage collector.

Each is as unkind as the real one has been seen to be: Jobs get late and second pods, a deleted pod may still start,
a signalled step may exit 0, a pod's status trails the truth, and an eviction shows in it late or never.
"""

import itertools
from dataclasses import dataclass

from onelane.api.objects import Container, Event, Pod

FOREGROUND = "foregroundDeletion"
_STEP = {"name": "step-1", "step": 0}


@dataclass
class Execution:
    """What really ran."""

    run_uid: str
    job_name: str
    start: float
    end: float | None = None
    exit_code: int | None = None
    signalled: bool = False


class Platform:
    def __init__(self, timeline, api, faults):
        self.executions = {}
        self._timeline = timeline
        self._dice = timeline.dice
        self._api = api
        self._faults = faults
        self._seen = set()
        self._numbers = itertools.count()
        # By pod name, whether its eviction is for a storage limit.
        self._evictions = {}
        # The names of the pods whose node is off. Nothing more is reported of them.
        self.lost = set()
        api.listeners.append(self._react)

    def _soon(self, usual, action, *args):
        self._timeline.after(self._timeline.lag(usual), action, *args)

    def _first_time(self, *what):
        return what not in self._seen and not self._seen.add(what)

    def _react(self, kind, item, gone):
        if kind == "jobs" and self._first_time("job", item.uid):
            for _ in range(2 if self._timeline.chance(0.1) else 1):
                self._soon(0.02, self._make_pod, item)
        if kind == "pods" and not gone:
            if item.deletion_deadline and self._first_time("deleted", item.uid):
                self._soon(0.05, self._terminate, item.name)
                self._soon(0.05, self._notice_lost_pod, item.job_name)
            if not item.gated and self._first_time("open", item.uid):
                self._soon(self._faults.scheduling, self._bind, item.name)
        if (kind == "runs" and item.deleting) or (kind != "leases" and gone):
            self._soon(0.05, self._collect_garbage)

    def _make_pod(self, job):
        self._api.add(
            "pods",
            Pod,
            f"{job.name}-{self._dice.choice('abc')}{next(self._numbers)}",
            run_name=job.run_name,
            run_uid=job.run_uid,
            job_name=job.name,
            containers=(Container(**_STEP),),
            gated=job.gated,
        )
        if not self._api.find("jobs", job.name):
            self._soon(0.05, self._collect_garbage)

    def _notice_lost_pod(self, job_name):
        job = self._api.find("jobs", job_name)
        if job is None or job.finished:
            return
        if self._timeline.chance(0.3):
            self._make_pod(job)
            return
        for pod in list(self._api.objects["pods"].values()):
            if pod.job_name == job_name and pod.phase in ("Pending", "Running"):
                self._api.delete_pod(pod.key)
        self._api.put("jobs", job, finished=True)

    def _collect_garbage(self):
        api = self._api
        runs = {run.uid: run for run in api.objects["runs"].values()}
        for job in list(api.objects["jobs"].values()):
            if job.owned and (job.run_uid not in runs or FOREGROUND in runs[job.run_uid].finalizers):
                api.delete_job(job.key)
        for pod in list(api.objects["pods"].values()):
            if not api.find("jobs", pod.job_name):
                api.delete_pod(pod.key)
        for run in runs.values():
            if FOREGROUND in run.finalizers:
                api.put("runs", run, finalizers=tuple(name for name in run.finalizers if name != FOREGROUND))

    def _bind(self, name):
        if (pod := self._api.find("pods", name)) and not pod.deletion_deadline:
            self._api.put("pods", pod, node="node")
            self._soon(self._faults.starting, self._start, name)

    def _start(self, name):
        pod = self._api.find("pods", name)
        if pod is None or name in self.lost or ("stopped", name) in self._seen:
            return
        self.executions[name] = Execution(pod.run_uid, pod.job_name, self._timeline.seconds)
        self._soon(0.2, self._report, name)
        self._timeline.after(self._dice.choice([0.1, 1, 3]), self._exit, name, int(self._dice.random() < 0.1))

    def _exit(self, name, code):
        execution = self.executions[name]
        if execution.end is None:
            execution.end, execution.exit_code = self._timeline.seconds, code
            self._soon(0.2, self._report, name)

    def evict(self, pod, for_storage):
        """The kubelet's own eviction, which deletes nothing. Only the one for storage depends on its event here."""
        execution = self.executions.get(pod.name)
        if execution and execution.end is None and not execution.signalled:
            self._evictions[pod.name] = for_storage
            if for_storage:
                self._api.events[pod.uid] = [Event("Evicted", "too much storage")]
            self._terminate(pod.name)

    def lose_node_of(self, pod):
        self.lost.add(pod.name)
        if (execution := self.executions.get(pod.name)) and execution.end is None:
            execution.end = self._timeline.seconds

    def _terminate(self, name):
        execution = self.executions.get(name)
        if execution and execution.end is None:
            execution.signalled = True
            self._timeline.after(self._dice.choice([0.01, 1.5]), self._exit, name, self._dice.choice([0, 143]))
        elif not execution:
            self._seen.add(("stopped", name))
        self._soon(0.05, self._remove_if_over, name)

    def _report(self, name):
        pod, execution = self._api.find("pods", name), self.executions[name]
        if pod is None or name in self.lost or pod.containers[0].exit_code is not None:
            return
        started = pod.containers[0].started or self._timeline.now().replace(microsecond=0)
        step = Container(**_STEP, running=execution.end is None, exit_code=execution.exit_code, started=started)
        torn_down = execution.end is not None and name in self._evictions
        self._api.put("pods", pod, phase="Running", containers=(step,), sandbox_ready=not torn_down)
        if execution.end is not None:
            self._soon(0.5, self._finish, name)

    def _finish(self, name):
        pod = self._api.find("pods", name)
        failed = bool(pod.containers[0].exit_code)
        disruption = "evicted" if name in self._evictions and (failed or not self._evictions[name]) else None
        phase = "Failed" if failed else "Succeeded"
        self._api.put("pods", pod, phase=phase, sandbox_ready=False, disruption=disruption)
        self._soon(0.05, self._remove_if_over, name)
        if (job := self._api.find("jobs", pod.job_name)) and not pod.deletion_deadline:
            self._soon(0.5, self._notice_lost_pod, job.name)

    def _remove_if_over(self, name):
        pod = self._api.find("pods", name)
        if name in self.lost:
            return
        if pod and pod.deletion_deadline and (("stopped", name) in self._seen or pod.phase in ("Succeeded", "Failed")):
            self._api.put("pods", pod, gone=True)
