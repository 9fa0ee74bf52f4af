"""What to say about a name that leads nowhere."""

import difflib
from collections.abc import Sequence

from onelane.api.fields import quoted
from onelane.api.objects import GroupName, GroupObject
from onelane.client import hints
from onelane.client.find import no_stand_in
from onelane.client.find_groups import near_names
from onelane.client.spellings import Reading, forced_group, is_job_reference, readings, without_kind
from onelane.client.stored_runs import StoredRun

_MOST_NAMED = 3


def nothing_named(text: str, namespace: str, runs: Sequence[StoredRun], objects: Sequence[GroupObject] | None) -> str:
    """`objects` is None for someone who may not read them."""
    reading = next(iter(readings(text)), None)
    if group := forced_group(text):
        lacking = f"there is no group {quoted(group)} in the namespace {namespace}"
        return _told(lacking, _near_groups(group, runs, objects), objects, "concurrencygroups")
    if reading and is_job_reference(reading.run):
        job = without_kind(reading.run)
        near = "" if reading.namespace else " or ".join(_near_jobs(job, runs))
        return no_stand_in(job, reading.namespace or namespace) + (f". Did you mean {near}?" if near else "")
    if reading and reading.namespace not in (None, namespace):
        listing = hints.kubectl("get", "workflowruns", namespace=reading.namespace)
        return (
            f"there is no run {without_kind(reading.run)} in the namespace {reading.namespace}, "
            f"and no group {quoted(text)} in {namespace}; to list the runs: {listing}"
        )
    name = without_kind(reading.run) if reading else text.strip()
    lacking = f"there is no run {name if reading else quoted(text)} in the namespace {namespace}"
    if objects is not None:
        lacking += f", and no group {'of that name' if name == text else quoted(text)}"
    job_part = f"/{reading.job[:120]}" if reading and reading.job else ""
    others = [*_guests_named(name, job_part, objects or ()), *_near_groups(text, runs, objects)]
    near_runs = [each + job_part for each in _near_runs(name, runs)]
    return _told(lacking, near_runs + others, objects, "workflowruns,concurrencygroups")


def unreadable_group(group: GroupName, runs: Sequence[StoredRun]) -> str:
    members = [run for run in runs if any(name.key == group.key for name in run.groups)]
    newest = max(members, key=lambda run: (not run.is_final, run.created))
    return (
        f"{quoted(group.title)} is a group, and you may not read the ConcurrencyGroups of the namespace "
        f"{group.namespace}; name one of its runs, such as {newest.name}"
    )


def unreadable_guest(guest: Reading) -> str:
    return (
        f"you may not read the runs of the namespace {guest.namespace}, where {without_kind(guest.run)} would be; "
        f"to see who holds the groups here: {hints.kubectl('get', 'concurrencygroups')}"
    )


def _told(lacking: str, near: Sequence[str], objects: Sequence[GroupObject] | None, kinds: str) -> str:
    if objects is None:
        lacking, kinds = f"{lacking}, as far as you can see without the right to read ConcurrencyGroups", "workflowruns"
    asking = f"; did you mean {' or '.join(near)}? To" if near else "; to"
    return f"{lacking}{asking} list what there is: {hints.kubectl('get', kinds)}"


def _near_runs(name: str, runs: Sequence[StoredRun]) -> list[str]:
    """A generated name is often typed without its end, so the newest of those that begin alike go first."""
    newest_first = [run.name for run in sorted(runs, key=lambda run: run.created, reverse=True)]
    begun = [each for each in newest_first if each.startswith(name.lower())]
    return list(dict.fromkeys([*begun, *difflib.get_close_matches(name.lower(), newest_first)]))[:_MOST_NAMED]


def _near_jobs(name: str, runs: Sequence[StoredRun]) -> list[str]:
    jobs = {job for run in runs if (job := (run.spec.get("forJob") or {}).get("name"))} - {name}
    return [f"job/{each}" for each in difflib.get_close_matches(name, jobs, _MOST_NAMED)]


def _near_groups(title: str, runs: Sequence[StoredRun], objects: Sequence[GroupObject] | None) -> list[str]:
    titles = [*(each.title for each in objects or ()), *(name.title for run in runs for name in run.groups)]
    return [f"the group {quoted(each)}" for each in near_names(title, titles)]


def _guests_named(name: str, job_part: str, objects: Sequence[GroupObject]) -> list[str]:
    members = (member for each in objects for member in (*each.status.holders, *each.status.queue))
    homes = sorted({each.namespace for each in members if each.namespace and each.run == name})
    return [f"the guest {quoted(f'{name}{job_part} ({home})')}" for home in homes[:_MOST_NAMED]]
