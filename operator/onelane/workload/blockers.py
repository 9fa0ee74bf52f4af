"""Weighs what keeps a pod from starting: is it worth waiting for?

Events and admission refusals carry no code for their cause, so Kubernetes' own wording is turned into one here.
"""

import itertools
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from onelane.api.objects import Event, Pod
from onelane.workload.result import runtime_words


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
_HOPELESS_REFUSALS = ("violates PodSecurity", "is invalid", "being terminated", "cannot be handled as a Job")


def pod_blocker(pod: Pod) -> StartBlocker | None:
    if any(step.running for step in pod.steps):
        return None
    for container in pod.containers:
        if container.exit_code is None and (severity := _WAITING_REASONS.get(container.reason)):
            return StartBlocker(severity, f"{container.reason}: {runtime_words(container)}")
    return StartBlocker(Severity.DELAY, pod.unschedulable) if pod.unschedulable else None


def creation_blocker(http_status: int, message: str) -> StartBlocker:
    """Quota, rights and a webhook that is down can all be mended. A malformed object cannot."""
    return _refusal_blocker(message) if http_status in (403, 500) else StartBlocker(Severity.FATAL, message)


def _refusal_blocker(message: str) -> StartBlocker:
    """Weighs the API server's reason for refusing a Job or its pod."""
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
