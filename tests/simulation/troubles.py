"""What nodes, admission and other controllers do to runs. The fault profile names those of one schedule."""

from onelane.api.objects import Key
from tests.simulation.fault_profile import MAX_START_SECONDS, Trouble

# A wait that is no fault must be borne even if it outlasts the limit for a fault.
_WAITS = (0.5, 3, MAX_START_SECONDS + 15)


class Troubles:
    def __init__(self, timeline, api, platform, faults, history):
        self._timeline, self._dice = timeline, timeline.dice
        self._api, self._platform, self._faults, self._history = api, platform, faults, history

    def plan(self):
        troubles, at_steps = self._faults.troubles, self._platform.step_listeners
        if Trouble.EVICTIONS in troubles:
            at_steps.append(self._overload_node)
        if Trouble.REBOOTS in troubles:
            at_steps.append(self._reboot)
        if Trouble.MEMORY in troubles:
            at_steps.append(self._run_out_of_memory)
        if Trouble.LABELS in troubles:
            at_steps.append(self._tamper_soon)
        if Trouble.GATES in troubles:
            self._for_a_while(lambda on: setattr(self._platform, "strips_gates", on), self._dice.choice([1, 12]))
        if Trouble.SUSPENSIONS in troubles:
            self._api.admit_job = self._suspend_at_birth
            at_steps.append(self._preempt_soon)
        if Trouble.QUOTAS in troubles:
            kind, full = self._dice.choice(["leases", "jobs"]), self._api.full_quotas
            self._for_a_while(lambda on: full.add(kind) if on else full.discard(kind), self._dice.choice(_WAITS))

    def _for_a_while(self, switch, seconds):
        start = self._dice.choice([0, self._dice.uniform(0, self._faults.spread + 1)])
        self._timeline.at(start, switch, True)
        self._timeline.at(start + seconds, switch, False)

    def _disturb(self, execution):
        self._history.submissions[execution.run_uid].disturbed = True

    # Nodes

    def _overload_node(self, kubelet, execution):
        if execution.end is None and self._timeline.chance(0.5):
            self._disturb(execution)
            self._timeline.after(self._dice.uniform(0, 1), kubelet.evict, self._dice.random() < 0.5)

    def _reboot(self, kubelet, execution):
        """Mostly between two steps."""
        if self._timeline.chance(0.15 if execution.end is None else 0.5):
            forget = self._dice.random() < 0.5
            self._timeline.after(self._dice.uniform(0, 0.5), lambda: kubelet.reboot(forget=forget))

    def _run_out_of_memory(self, _, execution):
        """The kernel kills one process of the step, which goes on and may exit 0."""
        if execution.end is None and self._timeline.chance(0.3):
            execution.out_of_memory = True

    # Metadata

    def _tamper_soon(self, _, execution):
        if self._timeline.chance(0.5):
            self._timeline.after(self._dice.uniform(0, 0.5), self._tamper, execution)

    def _tamper(self, execution):
        """Only with a pod that is recorded and has the finalizer behind it: nothing else ties it to its run then."""
        pod = next((each for each in self._api.objects["pods"].values() if each.uid == execution.pod_uid), None)
        run = self._api.find("runs", Key(execution.origin.namespace, execution.origin.run_name))
        if not (pod and run and run.guarded and any(job.pod_uid == pod.uid for job in run.status.jobs.values())):
            return
        no_labels = {"run_uid": "", "job_name": None, "ownerless": True}
        no_annotations = {"run_name": "", "annotations": {}}
        edits = [
            no_labels,
            no_labels | no_annotations,
            no_annotations,
            {"run_uid": ""},
            {"run_uid": self._dice.choice(list(self._history.submissions))},
            {"run_name": self._dice.choice("abcdef")},
            {"ownerless": True},
        ]
        self._platform.notice_edit_soon(self._api.put("pods", pod, **self._dice.choice(edits)))

    # A queueing controller

    def _suspend_at_birth(self, job):
        if is_suspended := self._timeline.chance(0.5):
            self._timeline.after(self._dice.choice(_WAITS), self._platform.resume, job)
        return is_suspended

    def _preempt_soon(self, _, execution):
        if self._timeline.chance(0.2):
            self._disturb(execution)
            self._timeline.after(self._dice.uniform(0, 1), self._preempt, execution.origin)

    def _preempt(self, origin):
        job = self._api.find("jobs", Key(origin.namespace, origin.job_name))
        if job and not (job.finished or job.suspended):
            self._platform.suspend(job, self._dice.choice(_WAITS))
