"""Weighs what keeps a pod from starting: is it worth waiting for?

Events and admission refusals carry no code for their cause, so Kubernetes' own wording is turned into one here.
"""

import itertools
import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from onelane.api.objects import Container, Event, Pod
from onelane.workload.result import has_stopped, logs_command, runtime_words


class Severity(Enum):
    # Normal waiting: for quota, a node or a slow pull.
    DELAY = auto()
    # May be mended in time, as when a Secret is created late.
    FAULT = auto()
    FATAL = auto()
    # The Job ended without a pod that could be recorded.
    LOST = auto()


class StartBlocker(NamedTuple):
    severity: Severity
    message: str
    # A command that tells more for as long as the pod exists.
    see: str = ""


_WAITING_REASONS = {
    "InvalidImageName": Severity.FATAL,
    "ErrImageNeverPull": Severity.FATAL,
    "ErrImagePull": Severity.FAULT,
    "ImagePullBackOff": Severity.FAULT,
    "ImageInspectError": Severity.FAULT,
    "RegistryUnavailable": Severity.FAULT,
    "SignatureValidationFailed": Severity.FAULT,
    "CreateContainerConfigError": Severity.FAULT,
    "CreateContainerError": Severity.FAULT,
    "RunContainerError": Severity.FAULT,
    "CrashLoopBackOff": Severity.FAULT,
}
_MALFORMED = "cannot be handled as a Job"
_HOPELESS_REFUSALS = ("violates PodSecurity", "is invalid", "being terminated", _MALFORMED)
_MISSING_CLAIM = re.compile(r'persistentvolumeclaim "([^"]+)" not found')
_UNUSABLE_CLAIM = re.compile(r'" (is being deleted|bound to non-existent)|could not find ResourceClaim')
# Unlike the quota `pods`, these count what has finished too.
_FILLED_BY_HISTORY = re.compile(r"exceeded quota.*count/(jobs\.batch|pods)=")


def pod_blocker(pod: Pod) -> StartBlocker | None:
    if any(step.running for step in pod.steps):
        return None
    return _crashing_sidecar(pod) or _waiting_reason(pod) or _awaited_container(pod) or _scheduling(pod)


def _last_begun(pod: Pod) -> Container | None:
    """The kubelet takes init containers in order, so this is the one that the rest wait for."""
    begun = [each for each in pod.containers if each.has_begun and (each.is_init or each.step is not None)]
    return begun[-1] if begun else None


def _crashing_sidecar(pod: Pod) -> StartBlocker | None:
    """It need not be the last that has begun: an init container often waits for a sidecar before it."""
    if (last := _last_begun(pod)) is None or last.step is not None:
        return None
    for each in pod.containers:
        if each.native_sidecar and each.has_begun and not each.running:
            message = f"the sidecar {each.name} keeps stopping{_last_exit(each)}"
            return StartBlocker(Severity.FAULT, message, logs_command(pod, each))
    return None


def _awaited_container(pod: Pod) -> StartBlocker | None:
    if (last := _last_begun(pod)) is None:
        return None
    # Before the first step the queue limit counts. After it, only the limit for a fault would end the wait.
    has_step_begun = any(step.has_begun for step in pod.steps)
    if last.running and not (last.native_sidecar and last.up):
        state = "passed its startup probe" if last.native_sidecar else "finished"
        severity = Severity.FAULT if has_step_begun else Severity.DELAY
        return StartBlocker(severity, f"the init container {last.name} has not {state}", logs_command(pod, last))
    # A container shows as waiting for as long as its postStart hook hangs.
    following = next((each for each in pod.containers if not each.has_begun), None)
    if has_step_begun and following and following.step is None and not has_stopped(pod):
        return StartBlocker(Severity.FAULT, f"the injected container {following.name} has not started")
    return None


def _last_exit(container: Container) -> str:
    code = container.previous_exit_code if container.exit_code is None else container.exit_code
    return "" if code is None else f" (exit code {code})"


def _waiting_reason(pod: Pod) -> StartBlocker | None:
    for container in pod.containers:
        if container.exit_code is None and (severity := _WAITING_REASONS.get(container.reason)):
            return StartBlocker(severity, f"{container.reason}: {runtime_words(container)}")
    return None


def _scheduling(pod: Pod) -> StartBlocker | None:
    if pod.foreign_gates:
        return StartBlocker(Severity.DELAY, f"its pod is held by the scheduling gate {', '.join(pod.foreign_gates)}")
    if not pod.unschedulable:
        return None
    severity = Severity.FAULT if _UNUSABLE_CLAIM.search(pod.unschedulable) else Severity.DELAY
    return StartBlocker(severity, pod.unschedulable)


def claim_in_doubt(pod: Pod) -> str | None:
    """One that the scheduler did not find. Its words stay until the pod has a node, so the claim may exist by now."""
    found = _MISSING_CLAIM.search(pod.unschedulable or "")
    return found[1] if found else None


def claim_blocker(pod: Pod, *, exists: bool) -> StartBlocker:
    if exists:
        return StartBlocker(Severity.DELAY, f"the volume of the claim {claim_in_doubt(pod)} is not ready yet")
    return StartBlocker(Severity.FAULT, pod.unschedulable or "")


def suspension(job_name: str) -> StartBlocker:
    return StartBlocker(Severity.DELAY, f"Job {job_name} is suspended, as by a queueing controller such as Kueue")


def creation_blocker(http_status: int, message: str) -> StartBlocker:
    """Quota, rights and a webhook that is down can all be mended. A malformed object cannot."""
    return _refusal_blocker(message) if http_status in (403, 500) else StartBlocker(Severity.FATAL, message)


def is_slip(http_status: int, message: str, causes: Iterable[str], *, whole: bool) -> bool:
    """For a refused probe. A quota or a policy may think otherwise of the real Job, and can be mended meanwhile."""
    is_invalid = http_status == 422 and any(each.startswith(("spec.", "metadata.")) for each in causes)
    return _MALFORMED in message or (whole and is_invalid)


def _refusal_blocker(message: str) -> StartBlocker:
    """Weighs the API server's reason for refusing a Job or its pod."""
    if _FILLED_BY_HISTORY.search(message):
        hint = "finished runs keep their Jobs and pods until they are deleted, which ttlAfterFinished does"
        return StartBlocker(Severity.DELAY, f"{message}; {hint}")
    if "exceeded quota" in message:
        return StartBlocker(Severity.DELAY, message)
    is_hopeless = any(sign in message for sign in _HOPELESS_REFUSALS)
    return StartBlocker(Severity.FATAL if is_hopeless else Severity.FAULT, message)


def events_blocker(newest_first: Iterable[Event]) -> StartBlocker | None:
    """The kubelet reports the sandbox only after the image pull, so a pull is the sign that older warnings are over."""
    current = itertools.takewhile(lambda event: event.reason not in ("Pulling", "Pulled"), newest_first)
    return next(filter(None, (_warning_blocker(event.reason, event.message) for event in current)), None)


def unreadable_events(error: str) -> StartBlocker:
    """Not knowing is no fault of the job's, so it only waits."""
    return StartBlocker(Severity.DELAY, f"its Events cannot be read ({error[:300]})")


def _warning_blocker(reason: str, message: str) -> StartBlocker | None:
    """Weighs a Warning event of a Job or pod. Some faults show nowhere else."""
    if reason == "FailedCreate":
        return _refusal_blocker(message)
    if reason == "FailedCreatePodSandBox" or (reason == "FailedMount" and _names_something_missing(message)):
        return StartBlocker(Severity.FAULT, message)
    return StartBlocker(Severity.DELAY, message) if reason in ("FailedMount", "FailedAttachVolume") else None


def _names_something_missing(message: str) -> bool:
    return any(sign in message for sign in ("not found", "non-existent", "type check failed"))
