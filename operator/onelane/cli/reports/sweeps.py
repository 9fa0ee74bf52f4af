"""Tells of a matrix as a whole, and of the legs that its group has no room for."""

from collections import Counter
from collections.abc import Iterable, Mapping

from onelane.api import names
from onelane.api.group import MemberRef
from onelane.api.objects import GroupObject, Run
from onelane.api.spec import QueueMode
from onelane.api.status import JobStatus
from onelane.client.states import is_waiting
from onelane.groups.membership import matrices_begun
from onelane.groups.policy import queue_capacity, queue_mode

HELD_BACK = "held back"


def matrices(jobs: Mapping[str, JobStatus]) -> dict[str, list[str]]:
    """By job, the keys of its legs."""
    found: dict[str, list[str]] = {}
    for key in sorted(filter(names.is_leg, jobs), key=names.job_order):
        found.setdefault(names.job_id_of(key), []).append(key)
    return found


def tally(states: Iterable[str]) -> str:
    return ", ".join(f"{count} {state}" for state, count in Counter(states).most_common())


def is_held_back(run: Run, key: str | None, group: GroupObject | None) -> bool:
    """Such a leg waits without being listed, while the queue is full and the group has or had a sibling of it."""
    if not (key and names.is_leg(key) and group and is_waiting(leg := run.status.jobs[key]) and leg.claim):
        return False
    status, policy = group.status, group.policy
    if len(status.queue) < queue_capacity(policy) or queue_mode(policy, leg.claim.queue) is not QueueMode.MAX:
        return False
    listed = {ref.job for ref in (*status.holders, *status.queue) if ref.job and _is_of(run, ref, group)}
    job_id = names.job_id_of(key)
    has_sibling = job_id in map(names.job_id_of, listed) or (job_id, leg.group) in matrices_begun(run.status)
    return key not in listed and has_sibling


def _is_of(run: Run, ref: MemberRef, group: GroupObject) -> bool:
    return (ref.namespace or group.namespace, ref.run) == run.key and ref.uid in (None, run.uid)
