"""Finds what a user means by any name that Onelane or kubectl prints: a run, one of its jobs, or a group."""

from collections.abc import Sequence
from typing import NamedTuple

from onelane.api.objects import Body, GroupName, GroupObject, Run
from onelane.client import not_found
from onelane.client.errors import InvalidRequest, RunNotFound
from onelane.client.find import look_up_run
from onelane.client.find_groups import Group, find_group
from onelane.client.find_jobs import jobs_named
from onelane.client.spellings import forced_group, readings
from onelane.client.stored_runs import StoredRun, stored_runs
from onelane.kube.errors import Refused, if_allowed
from onelane.kube.namespace import Namespace


class RunOrJob(NamedTuple):
    # For a guest, a run of another namespace.
    body: Body
    # A job's id or a leg's key.
    job: str | None


class _NearMiss(NamedTuple):
    """The text would have named a run's job or a guest, but for this."""

    message: str


async def find_subject(space: Namespace, text: str) -> RunOrJob | Group:
    """A run wins over a group. A group is of another namespace if runs here have joined it only there."""
    if not text.strip():
        raise InvalidRequest("the name is empty")
    is_forced = forced_group(text) is not None
    member = None if is_forced else await _find_member(space, text)
    if isinstance(member, RunOrJob):
        return member

    objects = await if_allowed(space.groups())
    group = group_meant(objects or [], space.name, text)
    # A pattern such as * covers any text, also the name of a run that is gone.
    if group.own_objects or (group.objects and is_forced):
        return group

    runs = await if_allowed(stored_runs(space)) or []
    if joined := group_joined(runs, group.name):
        seen = objects if joined.namespace == space.name else await if_allowed(space.beside(joined.namespace).groups())
        if seen is None:
            raise RunNotFound(not_found.unreadable_group(joined, runs))
        return Group.among(seen, joined)
    if is_forced and isinstance(member := await _find_member(space, text), RunOrJob):
        return member
    raise RunNotFound(member.message if member else not_found.nothing_named(text, space.name, runs, objects))


def group_meant(objects: Sequence[GroupObject], namespace: str, text: str) -> Group:
    """After cg/, kubectl prints an object's name, so there that goes before the names of groups."""
    as_written = find_group(objects, namespace, text.strip())
    if not (name := (forced_group(text) or "").strip()):
        return as_written
    if named := next((each for each in objects if each.name == name), None):
        return Group.among(objects, GroupName(namespace, named.title), is_pattern=named.is_pattern)
    forced = find_group(objects, namespace, name)
    return as_written if as_written.own_objects and not forced.own_objects else forced


def group_joined(runs: Sequence[StoredRun], wanted: GroupName) -> GroupName | None:
    """As the runs spell it. One of their own namespace goes first."""
    meant = [name for run in runs for name in run.groups if name.key.name == wanted.key.name]
    return min(meant, key=lambda name: (name.namespace != wanted.namespace, name), default=None)


async def _find_member(space: Namespace, text: str) -> RunOrJob | _NearMiss | None:
    miss = None
    for reading in readings(text):
        home = space.beside(reading.namespace) if reading.namespace else space
        try:
            body = await look_up_run(home, reading.run)
        except Refused:
            if home.name == space.name:
                raise
            return _NearMiss(not_found.unreadable_guest(reading))
        if body is None:
            continue
        try:
            if reading.job is not None:
                jobs_named(Run.read(body), reading.job, remedy="name it without a job")
            return RunOrJob(body, reading.job)
        except InvalidRequest as error:
            miss = _NearMiss(str(error))
    return miss
