"""Reads a pod's status: has it stopped, and how did it end."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from onelane.api.objects import Container, Event, Pod
from onelane.api.status import Reason, Stop

# With this reason the kubelet makes up an exit code, for a container that never started or that it has lost sight of.
_UNKNOWN = "ContainerStatusUnknown"
# The runtime's reason for a container that did not outlive a reboot.
_VANISHED = (_UNKNOWN, "Unknown")
# How long past its grace period a deleted pod may take before its node is suspected.
_REPORTING_TIME = timedelta(seconds=10)
LOST_ADVICE = "; check what it left behind before you run it again."


def has_final_phase(pod: Pod) -> bool:
    return pod.phase in ("Succeeded", "Failed")


def is_over(pod: Pod) -> bool:
    """Whether no container executes or ever will, whatever the pod's restart policy."""
    return has_final_phase(pod) or (pod.deletion_deadline is not None and not pod.node)


def has_stopped(pod: Pod) -> bool:
    """Whether no step executes or ever will. A deleted pod that has a node may still start, so waiting is no proof."""
    if is_over(pod):
        return True
    steps = pod.steps
    if not steps or any(step.running or step.reason == _UNKNOWN for step in steps):
        return False
    return steps[-1].exit_code is not None or any(step.exit_code for step in steps)


def overdue_at(pod: Pod) -> datetime | None:
    return pod.deletion_deadline and pod.deletion_deadline + _REPORTING_TIME


def is_overdue(pod: Pod, now: datetime) -> bool:
    return (deadline := overdue_at(pod)) is not None and now >= deadline


def is_unconfirmed(pod: Pod, now: datetime) -> bool:
    """Whether its node has gone quiet, so that only a person can know if it has stopped."""
    return pod.node_silent or is_overdue(pod, now)


def interference(pod: Pod) -> Stop | None:
    """Set if someone else ended the pod. A step that catches the signal and exits 0 has still not done its work."""
    if pod.disruption:
        return lost(f"Pod {pod.name} was disrupted ({pod.disruption})")
    if pod.deletion_deadline:
        return lost(f"Pod {pod.name} was deleted")
    if step := restarted_step(pod):
        return lost(f"The kubelet lost track of {step.name} in pod {pod.name}, as it can when its node reboots")
    return None


def restarted_step(pod: Pod) -> Container | None:
    return next((step for step in pod.steps if step.restarted), None)


def dead_end(pod: Pod) -> Stop | None:
    """Set if the kubelet will start nothing more in a pod that has not stopped. It leaves such a pod Pending."""
    if has_stopped(pod):
        return None
    failed = next((each for each in pod.containers if each.failed and _must_succeed(each)), None)
    if failed and failed.out_of_memory and not failed.exit_code:
        return _failure_of(pod, failed)
    # A pod that never restarts gets no second sandbox. One with a failed container is about to get its final phase.
    if not failed and pod.sandbox_down and _is_torn_down(pod) and any(each.has_begun for each in pod.containers):
        return lost(f"Pod {pod.name} was shut down before its last step, as when its node reboots")
    return None


def awaits_reason(pod: Pod) -> bool:
    """For a stopped pod: whether the kubelet may have killed it. It would say so only with the final phase."""
    return _is_torn_down(pod) and not has_final_phase(pod)


def may_hide_a_kill(pod: Pod) -> bool:
    """Whether the pod reads as a success that only its events can confirm.

    If a step exits 0 when it is killed for a storage limit or a failed probe, the pod's status shows nothing of it.
    """
    if not has_stopped(pod) or awaits_reason(pod) or interference(pod) or failure(pod):
        return False
    return _is_torn_down(pod) or pod.steps[-1].probed


def reported_kill(pod: Pod, events: Sequence[Event]) -> str | None:
    """What happened, if the kubelet has evicted the pod or killed its last step."""
    if eviction := next((event for event in events if event.reason == "Evicted"), None):
        return eviction.message.strip() or eviction.reason
    last = pod.steps[-1].name
    if any(event.reason == "Killing" and event.container == last for event in events):
        return f"the kubelet killed {last}, and kubectl describe pod shows why"
    return None


def lost(what_happened: str) -> Stop:
    return Stop(reason=Reason.POD_LOST, message=what_happened + LOST_ADVICE)


def failure(pod: Pod) -> Stop | None:
    """Why a stopped pod did not succeed. None only if every step ended with 0, and none ran out of memory."""
    for container in pod.containers:
        # The kubelet makes up an end for each step that comes after a failed init container.
        if container.failed and _must_succeed(container):
            return _failure_of(pod, container)
    if pod.steps and all(step.exit_code == 0 for step in pod.steps):
        return None
    return lost(f"Pod {pod.name} ended without a result")


def last_exit_code(pod: Pod) -> int | None:
    codes = [s.exit_code for s in pod.steps if s.exit_code is not None and s.reason != _UNKNOWN]
    return next((code for code in codes if code), 0) if codes else None


def lingers(pod: Pod) -> bool:
    """Whether an injected container keeps the pod alive after its steps."""
    foreign = [c for c in pod.containers if c.step is None and not c.native_sidecar]
    return all(step.exit_code is not None for step in pod.steps) and any(c.exit_code is None for c in foreign)


def runtime_words(container: Container) -> str:
    """Some runtimes quote the variable that they refuse, and it may hold a secret."""
    if "environment variable" in container.message and "OCI runtime" in container.message:
        return "the runtime refused an environment variable; mount a Secret with binary data as a volume instead."
    return container.message


def _must_succeed(container: Container) -> bool:
    return container.step is not None or (container.is_init and not container.native_sidecar)


def _is_torn_down(pod: Pod) -> bool:
    """The kubelet reports nothing while it kills a pod, so an exit that shows before this was not caused by that."""
    return not pod.sandbox_ready and not any(container.running for container in pod.containers)


def _failure_of(pod: Pod, container: Container) -> Stop:
    if container.reason in _VANISHED:
        return lost(f"Container {container.name} of pod {pod.name} vanished, as when its node reboots")
    reason = Reason.START_FAILED if container.step is None else Reason.STEP_FAILED
    return Stop(reason=reason, message=_describe_exit(pod, container))


def logs_command(pod: Pod, container: Container) -> str:
    return f"kubectl logs -n {pod.namespace} {pod.name} -c {container.name}"


def _describe_exit(pod: Pod, container: Container) -> str:
    # Only the runtime's message is quoted: otherwise it is the step's output file, which may hold a secret.
    if container.reason == "StartError":
        return f"Container {container.name} could not start: {runtime_words(container)}"
    if container.out_of_memory and not container.exit_code:
        return (
            f"A process in container {container.name} ran out of memory and was killed, though the container exited "
            "with code 0; raise its memory limit."
        )
    detail = " (out of memory)" if container.out_of_memory else ""
    ending = f"exited with code {container.exit_code}{detail}"
    return f"Container {container.name} {ending}; see {logs_command(pod, container)}."
