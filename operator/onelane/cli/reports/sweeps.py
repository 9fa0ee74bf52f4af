"""Tells of a matrix as a whole, and of the legs that its group has no room for."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping

from onelane.api import names
from onelane.api.fields import Json, printable
from onelane.api.objects import Run
from onelane.api.spec import QueueMode
from onelane.api.status import Claim, JobStatus, Progress
from onelane.cli.reports.directory import GroupView, is_of
from onelane.client.states import is_waiting
from onelane.groups.membership import matrices_begun
from onelane.groups.policy import queue_capacity, queue_mode

HELD_BACK = "held back"
_WIDEST_CELL = 40


def matrices(jobs: Mapping[str, JobStatus]) -> dict[str, list[str]]:
    """By job, the keys of its legs."""
    found: dict[str, list[str]] = {}
    for key in sorted(filter(names.is_leg, jobs), key=names.job_order):
        found.setdefault(names.job_id_of(key), []).append(key)
    return found


def values_of(job: Progress) -> str:
    """A leg's matrix values, as in "lr=0.1, model=bert". Any other member has none."""
    values = (job.matrix if isinstance(job, JobStatus) else None) or {}
    return ", ".join(f"{name}={cell(value)}" for name, value in values.items())


def with_values(title: str, job: Progress) -> str:
    return f"{title} ({values})" if (values := values_of(job)) else title


def cell(value: Json) -> str:
    text = printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 1]}…"


def tally(states: Iterable[str]) -> str:
    return ", ".join(f"{count} {state}" for state, count in Counter(states).most_common())


def is_held_back(run: Run, key: str | None, claim: Claim, group: GroupView) -> bool:
    """Such a leg waits without being listed, while the queue is full and the group has or had a sibling of it."""
    if not (key and names.is_leg(key) and group.own_object and is_waiting(run.status.jobs[key])):
        return False
    if len(group.queue) < queue_capacity(group.policy) or queue_mode(group.policy, claim.queue) is not QueueMode.MAX:
        return False
    listed = {ref.job for ref in (*group.holders, *group.queue) if ref.job and is_of(run, ref)}
    job_id = names.job_id_of(key)
    has_sibling = job_id in map(names.job_id_of, listed) or (job_id, group.name.title) in matrices_begun(run.status)
    return key not in listed and has_sibling
