"""Labels, annotations and object names. All are stored in clusters, so none may change."""

import fnmatch
import hashlib
import re
import unicodedata
from functools import lru_cache

API_GROUP = "onelane.dev"
VERSION = "v1alpha1"
API_VERSION = f"{API_GROUP}/{VERSION}"

RUN_LABEL = "onelane.dev/run"
RUN_UID_LABEL = "onelane.dev/run-uid"
JOB_LABEL = "onelane.dev/job"
GROUP_LABEL = "onelane.dev/group"
RERUN_LABEL = "onelane.dev/rerun"
AUTOMATIC_LABEL = "onelane.dev/automatic"
# An ordinary Job joins a group by this label. The annotation holds a whole block, and the gate keeps its pods waiting.
CONCURRENCY_LABEL = CONCURRENCY_ANNOTATION = CONCURRENCY_GATE = "onelane.dev/concurrency"
# On a stand-in, the name of its Job.
FOR_JOB_LABEL = "onelane.dev/for-job"

CANCEL_ANNOTATION = "onelane.dev/cancel"
# Ids of jobs and keys of legs, with commas between. With a suffix after a dot, no cancel replaces another.
CANCEL_JOB_ANNOTATION = "onelane.dev/cancel-job"
# Who canceled and why. With a suffix, they belong to the cancel-job annotation that has the same.
CANCEL_USER_ANNOTATION = "onelane.dev/cancel-user"
CANCEL_REASON_ANNOTATION = "onelane.dev/cancel-reason"
RUN_ANNOTATION = "onelane.dev/run"
# On a ConcurrencyGroup, as JSON: its last pause or resume, and each promotion, with the run's UID after a dot.
PAUSE_ANNOTATION = "onelane.dev/pause"
PROMOTE_ANNOTATION = "onelane.dev/promote"
# On a ConcurrencyGroup, the UIDs of the runs whose hold on it is to be abandoned, with commas between.
ABANDON_ANNOTATION = "onelane.dev/abandon"
ACCEPTED_ANNOTATION = "onelane.dev/accepted"
RELEASED_ANNOTATION = "onelane.dev/released"
HEARTBEAT_ANNOTATION = "onelane.dev/heartbeat"
LEDGER_ANNOTATION = "onelane.dev/ledger"
LATE_CONTAINERS_ANNOTATION = "onelane.dev/late-containers"
# While a pod has it, its first step can be started.
UNSTARTED_ANNOTATION = "onelane.dev/unstarted"
# How Karpenter and the Cluster Autoscaler are asked to leave a pod alone.
SPARING_ANNOTATIONS = {"karpenter.sh/do-not-disrupt": "true", "cluster-autoscaler.kubernetes.io/safe-to-evict": "false"}

FINALIZER = "onelane.dev/wait-for-pods"
SCHEDULING_GATE = "onelane.dev/recorded"
FIELD_MANAGER = "onelane"
LEASE_PREFIX = "onelane-"
# The folder that a job's steps share.
WORKSPACE = "/onelane/workspace"

MAX_GROUP_LENGTH = 1024
NAMESPACE_PATTERN = r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
_MAX_LABEL_LENGTH = 63
_RUN_SLUG_LENGTH = 28
_LABEL_VALUE = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?")


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]


def slug(text: str, length: int) -> str:
    """The part of `text` that fits in a DNS label. It may be empty."""
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:length].rstrip("-")


@lru_cache(maxsize=4096)
def group_key(group: str) -> str:
    """One key for all spellings of a group. It names the automatic ConcurrencyGroup and the Lease."""
    folded = fold(group)
    return f"{slug(folded, 32) or 'group'}-{digest(folded, 16)}"


@lru_cache(maxsize=4096)
def matches(pattern: str, group: str) -> bool:
    """`*` is the only wildcard."""
    return fnmatch.fnmatchcase(fold(group), re.sub(r"[?\[]", r"[\g<0>]", fold(pattern)))


def fold(group: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", group.strip()).casefold())


def lease_name(key: str) -> str:
    return LEASE_PREFIX + key


def label_value(text: str) -> str:
    """`text` itself where a label can hold it, else its start and a hash."""
    if len(text) <= _MAX_LABEL_LENGTH and _LABEL_VALUE.fullmatch(text):
        return text
    start = re.sub(r"[^-A-Za-z0-9_.]+", "-", text)[: _MAX_LABEL_LENGTH - 11].strip("-_.")
    return f"{start or 'x'}-{digest(text, 10)}"


def pods_selector(run_uid: str) -> str:
    return f"{RUN_UID_LABEL}={run_uid}"


def leg_key(job_id: str, index: int) -> str:
    return f"{job_id}[{index}]"


def job_id_of(key: str) -> str:
    """`test` for the job `test` and for its leg `test[3]`."""
    return key.partition("[")[0]


def is_leg(key: str) -> bool:
    return "[" in key


def leg_index(key: str) -> int:
    found = re.search(r"\[([0-9]{1,9})]$", key)
    return int(found[1]) if found else 0


def job_order(key: str) -> tuple[str, int]:
    return job_id_of(key), leg_index(key)


def job_name(run_name: str, run_uid: str, key: str) -> str:
    """The UID keeps a run that is re-created under an old name away from the old run's Jobs."""
    return "-".join(filter(None, [slug(run_name, _RUN_SLUG_LENGTH), slug(key, 16), digest(f"{run_uid}/{key}", 10)]))


def attempt_name(first_job_name: str, attempt: int | None) -> str:
    """Each attempt has a Job of its own."""
    return f"{first_job_name}-{attempt}" if attempt and attempt > 1 else first_job_name


def split_attempt(job_name: str | None) -> tuple[str, int]:
    """The name of the first attempt's Job, and the number of this one. No first name ends in so short a word."""
    found = re.fullmatch(r"(.+)-([0-9]{1,2})", job_name or "")
    return (found[1], int(found[2])) if found else (job_name or "", 1)


def saved_logs_name(job_name: str) -> str:
    return f"{job_name}-logs"


def stand_in_name(job_name: str, job_uid: str) -> str:
    """Hooks reuse their names, and each Job needs a run of its own."""
    return f"{slug(job_name, 52)}-{digest(job_uid, 10)}"


def may_name(run_name: str, pod_name: str) -> bool:
    """Whether a Job of that run can have made a pod of that name."""
    return pod_name.startswith(slug(run_name, _RUN_SLUG_LENGTH))


def step_container(index: int, title: str) -> str:
    return "-".join(filter(None, [f"step-{index + 1}", slug(title, 40)]))


def step_index(container: str) -> int | None:
    """The position of the step that a container runs, or None for a container that is no step."""
    found = re.match(r"step-([0-9]+)(-|$)", container)
    return int(found[1]) - 1 if found else None
