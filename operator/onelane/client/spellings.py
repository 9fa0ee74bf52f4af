"""The ways in which Onelane and kubectl write a name. One text can have several readings."""

import re
from typing import NamedTuple

from onelane.api.names import NAMESPACE_PATTERN

_OBJECT_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_RUN_PREFIX = re.compile(r"^(wr|workflowruns?(\.onelane\.dev)?)/", re.IGNORECASE)
_JOB_PREFIX = re.compile(r"^jobs?(\.batch)?/", re.IGNORECASE)
_GROUP_PREFIX = re.compile(r"^(cg|concurrencygroups?(\.onelane\.dev)?)/", re.IGNORECASE)
# The HOLDER column adds a guest's namespace, and the number of further holders.
_HOLDER = re.compile(r"(?P<member>\S+)( \((?P<namespace>[^()\s]+)\))?( \+[0-9]+)?")


class Reading(NamedTuple):
    # With its kind, if one was given.
    run: str
    job: str | None = None
    namespace: str | None = None


def is_object_name(name: str) -> bool:
    return len(name) <= 253 and bool(_OBJECT_NAME.fullmatch(name))


def is_job_reference(reference: str) -> bool:
    return bool(_JOB_PREFIX.match(reference))


def without_kind(reference: str) -> str:
    return (_JOB_PREFIX if is_job_reference(reference) else _RUN_PREFIX).sub("", reference)


def forced_group(text: str) -> str | None:
    """NAME for cg/NAME."""
    return _GROUP_PREFIX.sub("", text) if _GROUP_PREFIX.match(text) else None


def readings(text: str) -> list[Reading]:
    """The likeliest first: job/x is the Job x before it is the job x of a run that is named job."""
    found = _HOLDER.fullmatch(text)
    if not found or not re.fullmatch(NAMESPACE_PATTERN, found["namespace"] or "default"):
        return []
    run, _, job = found["member"].rpartition("/")
    possible = [Reading(found["member"], None, found["namespace"])]
    possible += [Reading(run, job, found["namespace"])] if job else []
    return [each for each in possible if is_object_name(without_kind(each.run))]


def reference_to(run: str, job: str | None = None) -> str:
    """The text that means just this, also for a run whose name is that of a kind."""
    if job is None:
        return run
    text = f"{run}/{job}"
    return text if without_kind(text) == text and forced_group(text) is None else f"wr/{text}"
