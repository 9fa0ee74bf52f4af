"""Weighs what keeps a pod from starting: is it worth waiting for?"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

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


@dataclass(frozen=True)
class Obstacle:
    severity: Severity
    words: str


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


def pod_obstacle(pod: Pod) -> Obstacle | None:
    if any(step.running for step in pod.steps):
        return None
    for container in pod.containers:
        if container.exit_code is None and (severity := _WAITING_REASONS.get(container.reason)):
            return Obstacle(severity, f"{container.reason}: {runtime_words(container)}")
    return Obstacle(Severity.DELAY, pod.unschedulable) if pod.unschedulable else None


def creation_obstacle(http_status: int, words: str) -> Obstacle:
    """Quota, rights and a webhook that is down can all be mended. A malformed object cannot."""
    return _refusal_obstacle(words) if http_status in (403, 500) else Obstacle(Severity.FATAL, words)


def _refusal_obstacle(words: str) -> Obstacle:
    """Weighs the API server's reason for refusing a Job or its pod."""
    if "exceeded quota" in words:
        return Obstacle(Severity.DELAY, words)
    return Obstacle(Severity.FATAL if any(sign in words for sign in _HOPELESS_REFUSALS) else Severity.FAULT, words)


def events_obstacle(newest_first: Iterable[Event]) -> Obstacle | None:
    """The kubelet reports the sandbox only after the image pull, so a pull is the sign that older warnings are over."""
    current = itertools.takewhile(lambda event: event.reason not in ("Pulling", "Pulled"), newest_first)
    return next(filter(None, (_warning_obstacle(event.reason, event.message) for event in current)), None)


def _warning_obstacle(reason: str, words: str) -> Obstacle | None:
    """Weighs a Warning event of a Job or pod. Some faults show nowhere else."""
    if reason == "FailedCreate":
        return _refusal_obstacle(words)
    if reason == "FailedCreatePodSandBox" or (reason == "FailedMount" and _names_something_missing(words)):
        return Obstacle(Severity.FAULT, words)
    return Obstacle(Severity.DELAY, words) if reason in ("FailedMount", "FailedAttachVolume") else None


def _names_something_missing(words: str) -> bool:
    return any(sign in words for sign in ("not found", "non-existent", "type check failed"))
