"""Creates a run, waits for it and cancels it."""

from contextlib import aclosing

from pydantic import ValidationError

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.objects import Body, Run
from onelane.api.on_call import Note, cancel_annotations
from onelane.api.spec import RunSpec
from onelane.api.status import CancelMode
from onelane.client.errors import ClusterError, InvalidRequest
from onelane.client.find_jobs import jobs_named
from onelane.client.notes import in_place_of
from onelane.kube.errors import Conflict, Refused
from onelane.kube.kinds import RUNS
from onelane.kube.namespace import Namespace
from onelane.runs.member_kind import KINDS
from onelane.workload.result import has_stopped


async def create_or_find(space: Namespace, body: Body) -> tuple[Body, bool]:
    """The run of that name, and whether this call is known to have made it."""
    name = body["metadata"]["name"]
    try:
        return await space.create_run(body), True
    except Conflict:
        existing = await space.get_run(name)
    except Refused as error:
        if not error.is_over_quota:
            raise
        # The server asks the quota before it looks at the name, and this very run may be what fills it.
        if (existing := await space.get_run(name)) is None:
            raise ClusterError(_over_quota(error)) from None
    if existing is None or "deletionTimestamp" in existing["metadata"]:
        raise InvalidRequest(f"the run {name} is being deleted; try again once it is gone, or pass another --name")
    return existing, False


async def create_run(space: Namespace, body: Body) -> tuple[Body, bool]:
    """A run of that name and spec is what an earlier try made, whether the user's or the connection's."""
    run, is_new = await create_or_find(space, body)
    if not (is_new or _is_same_spec(run["spec"], body["spec"])):
        name = body["metadata"]["name"]
        raise InvalidRequest(f"a run {name} exists with another spec, and a spec cannot change; pass another --name")
    return run, is_new


async def until_ended(space: Namespace, body: Body) -> Body:
    """The run's last state, which is not final if it was deleted before it ended."""
    async with aclosing(space.follow_run(body)) as states:
        async for body in states:
            if Run.read(body).has_ended:
                break
    return body


def can_cancel(run: Run, wanted: CancelMode) -> bool:
    # An earlier release writes a final status for any lock, which then holds its group until it is abandoned.
    return not run.status.final or (wanted is CancelMode.ABANDON and not KINDS[run.kind].has_ended(run, None))


async def cancel_run(space: Namespace, run: Run, wanted: CancelMode, note: Note) -> CancelMode | None:
    """The mode that is now in force, or None if the run had already ended."""
    if not (can_cancel(run, wanted) or (wanted is CancelMode.ABANDON and await _has_left_a_pod(space, run))):
        return None
    # A harsher cancel that the operator has not seen yet must not be overwritten.
    mode = max(filter(None, [wanted, run.cancel, run.status.cancel]), key=list(CancelMode).index)
    notes = cancel_annotations(in_place_of(run.cancel_notes.get(None), note))
    await space.annotate_run(run, {names.CANCEL_ANNOTATION: str(mode), **notes})
    return mode


async def cancel_job(space: Namespace, run: Run, key: str, note: Note) -> bool:
    """Takes a job's id or a leg's key. False if that had already ended."""
    jobs = jobs_named(run, key)
    if run.status.final or all(job.final for job in jobs.values()):
        return False
    # With an annotation of its own, no cancel overwrites another that is made at the same time.
    suffix = f".{names.digest(key, 10)}"
    notes = cancel_annotations(in_place_of(run.cancel_notes.get(key), note), suffix)
    await space.annotate_run(run, {names.CANCEL_JOB_ANNOTATION + suffix: key, **notes})
    return True


async def _has_left_a_pod(space: Namespace, run: Run) -> bool:
    """A pod that came after its run had ended keeps the run's groups held until it has stopped."""
    try:
        pods = await space.pods_of_run(run) if run.kind is Kind.RUN else []
    except Refused:
        return False
    return any(pod.deletion_deadline and not has_stopped(pod) for pod in pods)


def _over_quota(error: Refused) -> str:
    if f"count/{RUNS.plural}.{RUNS.group}=" not in str(error):
        return str(error)
    return f"{error}; finished runs count too, so delete some, or set ttlAfterFinished to have them deleted"


def _is_same_spec(one: Body, other: Body) -> bool:
    try:
        return one == other or RunSpec.model_validate(one) == RunSpec.model_validate(other)
    except ValidationError:
        return False
