"""One pod on its node: what really executes, and what the kubelet says of it.

It is as unkind as the real one has been seen to be: a deleted pod may still start, a signalled `command` may exit 0,
the status trails the truth, an eviction shows in it late or never, and some pods are left Pending for good.
"""

from dataclasses import dataclass, replace

from onelane.api import names
from onelane.api.objects import Event
from tests.simulation.api_model import FINAL
from tests.simulation.excuses import is_unstoppable

CRASHING_IMAGE = "crashing"
_LOST_SIGHT = {"running": False, "exit_code": 137, "reason": "ContainerStatusUnknown"}
# Long enough for any operator to have stopped it.
_STRAY_SECONDS = 120


@dataclass(frozen=True)
class Origin:
    """Whose pod it really is, whatever its metadata says by now."""

    namespace: str
    run_name: str
    run_uid: str
    job_name: str
    job_uid: str
    spec: dict
    born: float
    # Whether admission stripped its gate, and whether it came late or as a replacement.
    stripped: bool
    extra: bool

    @property
    def job(self):
        """The same for all attempts of a job or leg."""
        return names.split_attempt(self.job_name)[0]

    @property
    def attempt(self):
        """As its steps read it."""
        variables = {each["name"]: each.get("value") for each in self.spec["containers"][0].get("env", ())}
        return int(variables.get("ONELANE_ATTEMPT", 1))


@dataclass
class Execution:
    """One step that really ran."""

    origin: Origin
    pod_uid: str
    step: int
    start: float
    end: float | None = None
    exit_code: int | None = None
    signalled: bool = False
    out_of_memory: bool = False

    @property
    def run_uid(self):
        return self.origin.run_uid

    @property
    def job_name(self):
        return self.origin.job_name

    @property
    def job(self):
        return self.origin.job


class Kubelet:
    def __init__(self, timeline, api, pod, origin, failing):
        self.origin = origin
        self.executions = []
        # Its node is off for good, and nothing more is reported.
        self.lost = False
        # When the pod left the API server.
        self.gone_at = None
        # Each is called with this kubelet and an execution that has just started, or ended by itself.
        self.listeners = []
        self._timeline, self._dice, self._api = timeline, timeline.dice, api
        self._failing = failing
        self._key, self._uid = pod.key, pod.uid
        self._specs = [*origin.spec["initContainers"], *origin.spec["containers"]]
        # What the runtime knows, which the next report will show.
        self._containers = list(pod.containers)
        self._sandbox = False
        self._steps = [index for index, each in enumerate(pod.containers) if each.step is not None]
        # Counts the boots, so that a reboot drops all that was under way.
        self._boot = 0
        self._down = self._stopping = False
        self._disruption = None
        self._evicted_for_storage = False

    @property
    def _pod(self):
        return self._api.find("pods", self._key)

    @property
    def _executing(self):
        return next((each for each in self.executions if each.end is None), None)

    def _after(self, delay, action, *args):
        self._timeline.after(delay, self._unless_rebooted, self._boot, action, args)

    def _soon(self, usual, action, *args):
        self._after(self._timeline.lag(usual), action, *args)

    def _unless_rebooted(self, boot, action, args):
        if boot == self._boot and not (self.lost or self._down) and self._pod:
            action(*args)

    def _set(self, index, **state):
        self._containers[index] = replace(self._containers[index], **state)

    # Running the steps

    def start_soon(self, usual):
        self._soon(usual, self._start)

    def _start(self):
        if self._stopping:
            return
        self._sandbox = True
        for index, spec in enumerate(self._specs[: self._steps[0]]):
            if spec["image"] == CRASHING_IMAGE:
                self._set(index, restarted=True, previous_exit_code=1, reason="CrashLoopBackOff")
                self._soon(0.2, self._report)
                return
            self._set(index, running=True, up=True)
        self._begin(self._steps[0])

    def _begin(self, index):
        if self._stopping:
            return
        step, spec = self._containers[index], self._specs[index]
        self._soon(0.2, self._report)
        if _needs_annotation(spec) and names.UNSTARTED_ANNOTATION not in self._pod.annotations:
            self._set(index, reason="CreateContainerConfigError")
            return
        self._set(index, running=True, started=self._timeline.now().replace(microsecond=0))
        if _has_marker(spec) and any(each.step == step.step for each in self.executions):
            self._set(index, running=False, exit_code=125, reason="Error")
            return
        execution = Execution(self.origin, self._uid, step.step, self._timeline.seconds)
        self.executions.append(execution)
        is_stray = is_unstoppable(self.origin)
        seconds = _STRAY_SECONDS if is_stray else self._dice.choice([0.1, 1, 3]) / len(self._steps)
        self._after(seconds, self._exit, execution, int(self._dice.random() < self._failing / len(self._steps)))
        self._tell(execution)

    def _exit(self, execution, code):
        if execution.end is not None:
            return
        code = 143 if execution.signalled and _is_script(self._specs[self._steps[execution.step]]) else code
        execution.end, execution.exit_code = self._timeline.seconds, code
        reason = "OOMKilled" if execution.out_of_memory else "Error" if code else "Completed"
        self._set(self._steps[execution.step], running=False, exit_code=code, reason=reason)
        if self._disruption or (execution.out_of_memory and not self._has_ended()):
            self._tear_down()
        elif not self._has_ended():
            self._soon(0.4, self._begin, self._steps[execution.step + 1])
            self._tell(execution)
        self._soon(0.2, self._report)

    def _tell(self, execution):
        for listener in self.listeners:
            listener(self, execution)

    def _tear_down(self):
        self._sandbox = False
        self._containers = [replace(each, running=False, up=False) for each in self._containers]

    def _has_ended(self):
        codes = [self._containers[index].exit_code for index in self._steps]
        return any(codes) or codes[-1] is not None or (self._stopping and not self._executing)

    # Reporting

    def _report(self, **more):
        if self._pod.phase in FINAL:
            return
        phase = "Running" if self._containers[-1].started else "Pending"
        sandbox = {"sandbox_ready": self._sandbox, "sandbox_down": not self._sandbox}
        status = {"phase": phase, "containers": tuple(self._containers), **sandbox, **more}
        if any(getattr(self._pod, name) != value for name, value in status.items()):
            self._api.put("pods", self._pod, **status)
        if self._has_ended() and not more:
            self._soon(0.5, self._finish)

    def _finish(self):
        self._tear_down()
        for index in self._steps:
            if self._containers[index].exit_code is None:
                self._set(index, **_LOST_SIGHT)
        failed = any(self._containers[index].exit_code for index in self._steps)
        disruption = self._disruption if failed or not self._evicted_for_storage else None
        self._report(phase="Failed" if failed else "Succeeded", disruption=disruption)
        self._soon(0.05, self._remove_if_deleted)

    def _remove_if_deleted(self):
        if self._pod.deletion_deadline:
            self._api.put("pods", self._pod, gone=True)

    # Stopping

    def stop_soon(self):
        """For a pod that was deleted, or whose deadline has passed."""
        self._soon(0.05, self._stop)

    def _stop(self):
        self._stopping = True
        if self._pod.phase in FINAL or (self._pod.deletion_deadline and not self._pod.node):
            self._soon(0.05, self._remove_if_deleted)
        elif not (execution := self._executing):
            self._soon(0.05, self._report)
        elif not execution.signalled:
            execution.signalled = True
            self._after(self._dice.choice([0.01, 1.5]), self._exit, execution, self._dice.choice([0, 143]))

    def evict(self, for_storage):
        """The kubelet's own eviction, which deletes nothing. Only the one for storage depends on its event here."""
        if self._executing and not self._executing.signalled:
            self._disruption, self._evicted_for_storage = "evicted", for_storage
            if for_storage:
                self._api.events[self._uid] = [Event("Evicted", "too much storage")]
            self._stop()

    # The node

    def switch_off(self):
        self.lost = True
        self._cut_power()

    def reboot(self, *, forget):
        """With `forget` the runtime loses its containers, and the kubelet goes by the status that it last reported."""
        if self.lost or self._down or not self._pod or self._pod.phase in FINAL:
            return
        self._cut_power()
        self._down = True
        self._timeline.after(self._dice.uniform(0.5, 3), self._come_back, forget and self._can_refuse_a_second_start())

    def _can_refuse_a_second_start(self):
        """A `command` has no guard until the operator has seen it start, and none in a job of one step."""
        is_guarded = len(self._steps) > 1 and names.UNSTARTED_ANNOTATION not in self._pod.annotations
        return is_guarded or _is_script(self._specs[self._steps[0]])

    def _cut_power(self):
        self._boot += 1
        if execution := self._executing:
            execution.end = self._timeline.seconds

    def _come_back(self, forget):
        self._down = False
        if self.lost or not (pod := self._pod):
            return
        if forget:
            self._containers = list(pod.containers)
        for index in self._steps:
            if self._containers[index].running:
                vanished = {"running": False, "exit_code": 255, "reason": "Unknown"}
                self._set(index, **(_LOST_SIGHT | {"restarted": True} if forget else vanished))
        self._tear_down()
        self._stopping = bool(pod.deletion_deadline) or pod.uid in self._api.halted
        if forget and not self._has_ended():
            self._soon(0.2, self._start_over)
        elif not (self.executions or self._stopping):
            self._soon(0.2, self._start)
        self._soon(0.2, self._report)

    def _start_over(self):
        if not self._stopping:
            self._set(self._steps[0], exit_code=None, reason="", restarted=bool(self.executions))
            self._start()


def _is_script(container):
    return container["command"][:2] == ["sh", "-c"]


def _has_marker(container):
    """Whether the program around a `run` step is given a file on a volume, by which it knows of an earlier start."""
    folders = tuple(f"{mount['mountPath']}/" for mount in container.get("volumeMounts", ()))
    return _is_script(container) and any(word.startswith(folders) for word in container["command"])


def _needs_annotation(container):
    return any("subPathExpr" in mount for mount in container.get("volumeMounts", ()))
