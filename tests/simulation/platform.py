"""What the control plane does by itself: the Job controller, admission, the scheduler and the garbage collector.

Each is as unkind as the real one has been seen to be: Jobs get late and second pods, and a pod that has lost its
labels is disowned and replaced.
"""

import itertools
from dataclasses import replace

from onelane.api.objects import Key, Pod
from tests.simulation.api_model import FINAL
from tests.simulation.kubelet import Kubelet, Origin

FOREGROUND = "foregroundDeletion"


class Platform:
    def __init__(self, timeline, api, faults):
        # By pod name.
        self.kubelets = {}
        # Every kubelet tells these of its steps.
        self.step_listeners = []
        # Whether a mutating policy overwrites the scheduling gates of new pods.
        self.strips_gates = False
        self._timeline = timeline
        self._dice = timeline.dice
        self._api = api
        self._faults = faults
        self._seen = set()
        # The UIDs of the Jobs that a slow request made when their run was already gone.
        self._late_jobs = set()
        self._numbers = itertools.count()
        api.listeners.append(self._react)

    def origin(self, pod):
        return self.kubelets[pod.name].origin

    def _soon(self, usual, action, *args):
        self._timeline.after(self._timeline.lag(usual), action, *args)

    def _first_time(self, *what):
        return what not in self._seen and not self._seen.add(what)

    def _react(self, kind, item, gone):
        if kind == "jobs" and not (gone or item.suspended) and self._first_time("job", item.uid):
            if all(run.uid != item.run_uid for run in self._api.objects["runs"].values()):
                self._late_jobs.add(item.uid)
            for _ in range(2 if self._timeline.chance(0.1) else 1):
                self._soon(self._faults.making, self._make_pod, item)
        if kind == "pods" and gone:
            self.kubelets[item.name].gone_at = self._timeline.seconds
        elif kind == "pods":
            self._react_to_pod(item)
        if (kind == "runs" and item.deleting) or (kind != "leases" and gone):
            self._soon(0.05, self._collect_garbage)

    def _react_to_pod(self, pod):
        kubelet = self.kubelets[pod.name]
        if pod.deletion_deadline and self._first_time("deleted", pod.uid):
            kubelet.stop_soon()
        if pod.uid in self._api.halted and pod.node and self._first_time("halted", pod.uid):
            kubelet.stop_soon()
        if (pod.deletion_deadline or pod.phase in FINAL) and not pod.ownerless and self._first_time("over", pod.uid):
            self._soon(0.05 if pod.deletion_deadline else 0.5, self._notice_lost_pod, kubelet.origin)
        if not pod.gated and self._first_time("open", pod.uid):
            self._soon(self._faults.scheduling, self._bind, pod.key)

    # The Job controller

    def _job_of(self, origin):
        job = self._api.find("jobs", Key(origin.namespace, origin.job_name))
        return job if job and job.uid == origin.job_uid else None

    def _make_pod(self, job):
        """`job` is what the controller last saw, and may be gone by now."""
        name, template = f"{job.name}-{self._dice.choice('abc')}{next(self._numbers)}", job.template
        identity = {"namespace": job.namespace, "name": name, "uid": self._api.new_uid(), "resourceVersion": 0}
        owners = {"ownerReferences": [{"kind": "Job", "name": job.name}]}
        pod = Pod.read({"metadata": template["metadata"] | identity | owners, "spec": template["spec"]})
        is_extra = not self._first_time("pod", job.name) or job.name in self._api.deleted_jobs
        is_extra |= job.uid in self._late_jobs
        birth = (self._timeline.seconds, self.strips_gates, is_extra)
        origin = Origin(pod.namespace, pod.run_name, pod.run_uid, job.name, job.uid, template["spec"], *birth)
        self.kubelets[name] = Kubelet(self._timeline, self._api, pod, origin, self._faults.failing)
        self.kubelets[name].listeners = self.step_listeners
        self._api.put("pods", replace(pod, gated=pod.gated and not self.strips_gates))
        if not self._job_of(origin):
            self._soon(0.05, self._collect_garbage)

    def _notice_lost_pod(self, origin):
        job = self._job_of(origin)
        if job is None or job.finished or job.suspended:
            return
        if self._timeline.chance(0.3):
            self._make_pod(job)
            return
        self._delete_pods_of(job)
        self._api.put("jobs", job, finished=True)

    def _delete_pods_of(self, job):
        for pod in list(self._api.objects["pods"].values()):
            if self.origin(pod).job_uid == job.uid and not pod.ownerless and pod.phase not in FINAL:
                self._api.delete_pod(pod.key)

    def suspend(self, job, seconds):
        self._delete_pods_of(self._api.put("jobs", job, suspended=True))
        self._timeline.after(seconds, self.resume, job)

    def resume(self, known):
        if (job := self._api.current("jobs", known)) and job.suspended:
            self._seen.discard(("job", job.uid))
            self._api.put("jobs", job, suspended=False)

    def notice_edit_soon(self, pod):
        self._soon(0.05, self._claim_or_release, pod.key)

    def _claim_or_release(self, key):
        """It adopts a pod that has its Job's labels, and replaces one that has not."""
        if not (pod := self._api.find("pods", key)) or not (job := self._job_of(self.origin(pod))):
            return
        if pod.job_name and pod.ownerless:
            self._api.put("pods", pod, ownerless=False)
        elif not (pod.job_name or job.finished or job.suspended):
            self._make_pod(job)

    # The garbage collector

    def _collect_garbage(self):
        api = self._api
        runs = {run.uid: run for run in api.objects["runs"].values()}
        for job in list(api.objects["jobs"].values()):
            if job.owned and (job.run_uid not in runs or FOREGROUND in runs[job.run_uid].finalizers):
                api.delete_job(job.key)
        for pod in list(api.objects["pods"].values()):
            if not (pod.ownerless or self._job_of(self.origin(pod))):
                api.delete_pod(pod.key)
        for run in runs.values():
            if FOREGROUND in run.finalizers:
                api.put("runs", run, finalizers=tuple(name for name in run.finalizers if name != FOREGROUND))

    # The scheduler

    def _bind(self, key):
        if not (pod := self._api.find("pods", key)) or pod.deletion_deadline:
            return
        # The model has no claims, so every one is missing.
        claims = (each.get("persistentVolumeClaim") for each in self.origin(pod).spec["volumes"])
        if claim := next(filter(None, claims), None):
            why = f'0/1 nodes are available: persistentvolumeclaim "{claim["claimName"]}" not found.'
            self._api.put("pods", pod, unschedulable=why)
        else:
            self._api.put("pods", pod, node="node")
            self.kubelets[pod.name].start_soon(self._faults.starting)
