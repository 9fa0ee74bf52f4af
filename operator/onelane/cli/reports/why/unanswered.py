"""Finds what the operator should have answered. A submitter may not see the operator, and has no other sign of it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from onelane.api import names
from onelane.api.ledger import Kind
from onelane.api.objects import Body, Key, Pod, Run
from onelane.api.stand_in import SILENCE_LIMIT
from onelane.api.status import CancelMode, JobStatus
from onelane.cli.reports import stand_ins, words
from onelane.cli.reports.directory import GroupView
from onelane.cli.reports.why import work
from onelane.cli.reports.why.facts import Scene, Unanswered
from onelane.client.states import is_delayed
from onelane.runs.member_kind import KINDS
from onelane.runs.ordinary_job import is_closed
from onelane.workload import result

# A deadline is judged by the user's clock, which may be ahead of the cluster's.
_CLOCK_MARGIN = timedelta(seconds=20)
_Sign = tuple[str, datetime | None]


class Stamps(NamedTuple):
    """When the API server last stored these parts of a run."""

    status: datetime | None = None
    cancel: datetime | None = None
    client: datetime | None = None
    heartbeat: datetime | None = None
    deletion: datetime | None = None

    @classmethod
    def read(cls, body: Body) -> Self:
        entries = [each for each in body["metadata"].get("managedFields") or () if "time" in each]

        def last(found: Iterable[Body]) -> datetime | None:
            return max((datetime.fromisoformat(each["time"]) for each in found), default=None)

        def writing(*annotations: str) -> Iterator[Body]:
            for each in entries:
                written = each.get("fieldsV1", {}).get("f:metadata", {}).get("f:annotations", {})
                if any(name.removeprefix("f:").startswith(annotations) for name in written):
                    yield each

        deletion = body["metadata"].get("deletionTimestamp")
        return cls(
            status=last(each for each in entries if each.get("subresource") == "status"),
            cancel=last(writing(names.CANCEL_ANNOTATION)),
            client=last(writing(names.ACCEPTED_ANNOTATION, names.RELEASED_ANNOTATION)),
            heartbeat=last(writing(names.HEARTBEAT_ANNOTATION)),
            deletion=datetime.fromisoformat(deletion) if deletion else None,
        )


def find_unanswered(scene: Scene, views: Iterable[GroupView], stamps: Mapping[Key, Stamps]) -> list[Unanswered]:
    """Each of these is also true for a moment while the operator works, so it takes a second look to confirm."""
    found = [
        Unanswered(what, run.namespace, since)
        for run in scene.runs.values()
        if not run.status.final
        for what, since in _of_run(run, scene, stamps.get(run.key, Stamps()))
    ]
    return found + [
        Unanswered(what, view.name.namespace, since) for view in views for what, since in _of_group(view, scene)
    ]


def describe(unanswered: Sequence[Unanswered], now: datetime) -> Iterator[str]:
    for what, _, since in unanswered[:2]:
        yield f"{what} has gone unanswered" + (f" for {words.span(since, now)}." if since else ".")


def _of_run(run: Run, scene: Scene, stamps: Stamps) -> Iterator[_Sign]:
    status = run.status
    if status.phase is None:
        yield f"The arrival of {run.name}", run.created
        return
    harshness = [None, *CancelMode].index
    if harshness(run.cancel) > harshness(status.cancel):
        yield f"The cancel of {run.name}", stamps.cancel
    if run.deleting and status.observed_generation < run.generation:
        yield f"The deletion of {run.name}", stamps.deletion
    yield from _overdue(f"The queue limit of {run.name}", status.queue_deadline, scene)
    if run.kind is Kind.LOCK:
        yield from _of_lock(run, scene, stamps)
    elif run.kind is Kind.JOB and run.key in scene.pods:
        yield from _of_ordinary_job(run, scene.pods[run.key])
    timeouts = work.timeouts_of(run)
    for key, job in status.jobs.items():
        if job.queued_at and not job.final:
            title = words.member_title(run.name, key)
            yield from _of_pod(title, job, scene.pods[run.key], stamps) if run.key in scene.pods else ()
            # Once its steps have ended, nothing is left to stop.
            if not (job.stop or ((pod := scene.pod_of(run, job)) and result.has_stopped(pod))):
                yield from [(f"The cancel of {title}", stamps.cancel)] if run.cancels_job(key) else ()
                yield from _overdue(f"The queue limit of {title}", job.queue_deadline, scene)
                yield from _overdue(f"The timeout of {title}", timeouts.get(key), scene)
                yield from _overdue(f"The next attempt of {title}", job.retry_at if is_delayed(job) else None, scene)


def _of_pod(title: str, job: JobStatus, pods: Sequence[Pod], stamps: Stamps) -> Iterator[_Sign]:
    pod = next((each for each in pods if each.uid == job.pod_uid), None)
    if pod is None and job.pod_uid:
        yield f"The loss of the pod of {title}", None
    elif pod and result.has_stopped(pod):
        ended = work.last_end([pod])
        # An operator that cannot read the Events which confirm a success says so in the status, and waits.
        is_noted = result.may_hide_a_kill(pod) and ended and stamps.status and stamps.status > ended
        if not (is_noted or result.awaits_reason(pod)):
            yield f"The end of the pod of {title}", ended
    elif pod and pod.steps and pod.steps[0].started and not job.started_at:
        yield f"The start of the pod of {title}", pod.steps[0].started
    elif not (job.stop or job.blocked_since):
        own = (each for each in pods if each.job_name == job.job_name and job.pod_uid in (None, each.uid))
        if any(each.gated and not each.deletion_deadline for each in own):
            yield f"The pod of {title}, which waits at its gate,", None


def _of_lock(run: Run, scene: Scene, stamps: Stamps) -> Iterator[_Sign]:
    status, hold_for = run.status, stand_ins.terms_of(run).hold_for
    if run.client.released:
        yield f"The release of the lock {run.name}", stamps.client
    elif run.client.accepted and status.granted_at and not status.started_at:
        yield f"The acceptance of the lock {run.name}", stamps.client
    elif hold_for and status.started_at:
        yield from _overdue(f"The end of the lock {run.name}", status.started_at + hold_for, scene)
    elif stamps.heartbeat and not (stand_ins.terms_of(run).by_hand or stand_ins.is_silent(run)):
        yield from _overdue(f"The silence of the client of {run.name}", stamps.heartbeat + SILENCE_LIMIT, scene)


def _of_ordinary_job(run: Run, pods: Sequence[Pod]) -> Iterator[_Sign]:
    """A submitter may not read the Job, so its pods must do."""
    status, job = run.status, stand_ins.job_of(run)
    if not (status.granted_at and status.for_job):
        return
    has_begun = status.started_at or any(each.started for pod in pods for each in pod.containers)
    if not is_closed(status) and any(pod.awaits_turn and not pod.deletion_deadline for pod in pods):
        yield f"The pod of the Job {job}, which waits at its gate,", None
    elif has_begun and all(map(result.has_final_phase, pods)) and not status.for_job.between_pods:
        yield f"The end of the last pod of the Job {job}", work.last_end(pods)


def _of_group(view: GroupView, scene: Scene) -> Iterator[_Sign]:
    for each in view.objects:
        if each.status.observed_generation < each.generation:
            yield f"The change to the ConcurrencyGroup {each.name}", each.last_change.time if each.last_change else None
    for holder in view.holders:
        run = scene.look_up(holder)
        if run and run.key in scene.pods and KINDS[run.kind].has_ended(run, holder.job):
            member = run.status.members.get(holder.job, run.status)
            if all(map(result.has_stopped, scene.pods[run.key])):
                yield f"The end of {words.member_title(run.name, holder.job)}", member.finished_at


def _overdue(what: str, deadline: datetime | None, scene: Scene) -> Iterator[_Sign]:
    if deadline and scene.now > deadline + _CLOCK_MARGIN:
        yield what, deadline
