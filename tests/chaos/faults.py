"""The faults. Each method returns whether it found something to hit."""

import time
from contextlib import ExitStack, suppress

from hack.cluster import wait_until
from hack.cluster.admission import mutating_pods
from hack.harness.api import ApiFailure
from hack.harness.space import is_unfinished
from onelane.api import names
from onelane.kube.kinds import GROUPS, JOBS, LEASES, PODS, RUNS
from tests.chaos.verdict import read
from tests.chaos.workload import BORN_ANNOTATION

_STRIP_GATES = f"""[
    JSONPatch{{op: "add", path: "/spec/schedulingGates", value: []}},
    JSONPatch{{op: "add", path: "/metadata/annotations/{BORN_ANNOTATION.replace("/", "~1")}", value: "ungated"}}
]"""
# How long a fault lies in wait for its moment.
_LURKING = 5


class Faults:
    def __init__(self, space, operators, policies, dice, journal):
        # For each reboot, how many lines the journal had by then.
        self.reboots = []
        # By job, as the journal names it, the recorded pod that was tampered with.
        self.tampered = {}
        self._space = space
        self._journal = journal
        self._operators = operators
        self._policies = policies
        self._dice = dice
        # By the function that ends a lasting fault, when it is due.
        self._lasting = {}
        self._admission = ExitStack()

    def deck(self):
        """All but the API server's restart, which takes too long to be one of many."""
        operators = [self.kill_operator, self.freeze_operator]
        deletions = [self.delete_run, self.delete_job, self.delete_pod, self.delete_lease, self.delete_group]
        reboots = [self.reboot_node, self.reboot_and_forget]
        return [*operators, *deletions, *reboots, self.cancel_run, self.tamper_with_pod, self.strip_gates]

    def relent(self, until):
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
        self._lasting[operator.thaw] = time.monotonic() + self._dice.uniform(1, 12)
        return True

    def restart_api_server(self):
        self._space.cluster.restart_api_server()
        return True

    def reboot_node(self, forget=False):
        """Aims at the second or so between two steps, where the kubelet does the most harm."""
        earlier = len(self._journal.lines)

        def a_first_step_has_ended():
            return any(note.what == "end" and note.step == 1 for note in read(self._journal.lines[earlier:]))

        _lurk(a_first_step_has_ended)
        with self._space.cluster.node_down(forget):
            self.reboots.append(len(self._journal.lines))
        return True

    def reboot_and_forget(self):
        return self.reboot_node(forget=True)

    def strip_gates(self):
        if self._admission.close not in self._lasting:
            self._admission.enter_context(mutating_pods(self._space.cluster, self._space.namespace, _STRIP_GATES))
        self._lasting[self._admission.close] = time.monotonic() + self._dice.uniform(3, 10)
        return True

    def tamper_with_pod(self):
        """Only with a recorded one: nothing could find a pod that lost both gate and labels before it was seen."""
        if not (running := _lurk(self._running_jobs)):
            return False
        who, name = self._dice.choice(running)
        self.tampered[who] = name
        edits = [
            {"labels": None},
            {"labels": {names.RUN_UID_LABEL: "another"}},
            {"annotations": {names.RUN_ANNOTATION: None}},
            {"annotations": {names.RUN_ANNOTATION: "run-0"}},
            {"ownerReferences": None},
            {"labels": None, "annotations": {names.RUN_ANNOTATION: None}, "ownerReferences": None},
        ]
        path = PODS.path(self._space.namespace, name)
        return _unless_gone(self._space.api.patch, path, {"metadata": self._dice.choice(edits)})

    def cancel_run(self):
        name = self._pick(RUNS, is_unfinished)
        return name and _unless_gone(self._space.cancel, name, self._dice.choice(["true", "force"]))

    def delete_run(self):
        return self._delete(RUNS, is_unfinished, self._dice.choice(["Background", "Foreground"]))

    def delete_job(self):
        return self._delete(JOBS, lambda job: job["status"].get("active"))

    def delete_pod(self):
        return self._delete(PODS, is_unfinished)

    def delete_lease(self):
        return self._delete(LEASES, lambda lease: names.GROUP_LABEL in lease["metadata"].get("labels", {}))

    def delete_group(self):
        """A declaration that was deleted comes back at the next such fault."""
        missing = [name for name, policy in self._policies.items() if policy and not self._space.get(name, GROUPS)]
        deleted = self._delete(GROUPS, bool)
        for name in missing:
            self._space.declare(name, **self._policies[name])
        return deleted

    def _running_jobs(self):
        return [
            (f"{run['metadata']['name']}.{key}", job["podName"])
            for run in self._space.runs()
            for key, job in run["status"].get("jobs", {}).items()
            if job["phase"] == "Running"
        ]

    def _delete(self, kind, is_target, propagation="Background"):
        name = self._pick(kind, is_target)
        return name and _unless_gone(self._space.delete, name, kind, propagation)

    def _pick(self, kind, is_target):
        items = self._space.api.items(kind.path(self._space.namespace))
        targets = [item["metadata"]["name"] for item in items if is_target(item)]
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
