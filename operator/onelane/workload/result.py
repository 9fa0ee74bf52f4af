"""Reads a pod's status: has it stopped, and how did it end."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from onelane.api.objects import Container, Event, Pod
from onelane.api.status import Reason, Stop

# With this reason the kubelet makes up an exit code, for a container that never started or that it has lost sight of.
_UNKNOWN = "ContainerStatusUnknown"
_FINAL_PHASES = ("Succeeded", "Failed")
# How long past its grace period a deleted pod may take before its node is suspected.
_REPORTING_TIME = timedelta(seconds=10)


def has_stopped(pod: Pod) -> bool:
    """Whether no step executes or ever will. A deleted pod that has a node may still start, so waiting is no proof."""
    if pod.phase in _FINAL_PHASES or (pod.deletion_deadline and not pod.node):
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
    if not (pod.disruption or pod.deletion_deadline):
        return None
    cause = f"was disrupted ({pod.disruption})" if pod.disruption else "was deleted"
    return lost(f"Pod {pod.name} {cause}")


def awaits_reason(pod: Pod) -> bool:
    """For a stopped pod: whether the kubelet may have killed it. It would say so only with the final phase."""
    return _is_torn_down(pod) and pod.phase not in _FINAL_PHASES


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
    return Stop(reason=Reason.POD_LOST, message=f"{what_happened}; check what it left behind before you run it again.")


def failure(pod: Pod) -> Stop | None:
    """Why a stopped pod did not succeed. None only if every step ended with 0."""
    for step in pod.steps:
        if step.exit_code:
            return Stop(reason=Reason.STEP_FAILED, message=_describe_exit(pod, step))
    if pod.steps and all(step.exit_code == 0 for step in pod.steps):
        return None
    for container in pod.containers:
        if container.exit_code and not container.native_sidecar:
            return Stop(reason=Reason.START_FAILED, message=_describe_exit(pod, container))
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


def _is_torn_down(pod: Pod) -> bool:
    """The kubelet reports nothing while it kills a pod, so an exit that shows before this was not caused by that."""
    return not pod.sandbox_ready and not any(container.running for container in pod.containers)


def _describe_exit(pod: Pod, container: Container) -> str:
    # Only the runtime's message is quoted: otherwise it is the step's output file, which may hold a secret.
    if container.reason == "StartError":
        return f"Container {container.name} could not start: {runtime_words(container)}"
    detail = " (out of memory)" if container.reason == "OOMKilled" else ""
    return (
        f"Container {container.name} exited with code {container.exit_code}{detail}; "
        f"see kubectl logs -n {pod.namespace} {pod.name} -c {container.name}."
    )
