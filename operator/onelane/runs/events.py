"""The Events that a change is worth."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.fields import brief, quoted, the_groups
from onelane.api.ledger import Kind
from onelane.api.objects import Object, Pod, Run
from onelane.api.status import EarlierAttempt, Phase, Reason, RunStatus
from onelane.plan.origin import Origin
from onelane.plan.plan import Plan
from onelane.runs.graph import Graph
from onelane.runs.integrity import has_given_up, past_the_gate

_ROUTINE = (Reason.SUPERSEDED, Reason.CANCELED_IN_PROGRESS, Reason.CANCELED_BY_USER)
_STARTED = {
    Kind.RUN: "Its first step has started.",
    Kind.JOB: "The first pod of its Job has started.",
    Kind.LOCK: "Its client has accepted the group.",
}
HELM_HOOK_ADVICE = (
    "Helm does not wait for a WorkflowRun that is a hook, and reports success whatever becomes of it; "
    f"make the hook a Job with the label {names.CONCURRENCY_LABEL}"
)


class EventRecord(NamedTuple):
    # A run, an ordinary Job or a ConcurrencyGroup.
    subject: Object
    reason: str
    message: str
    warning: bool = False


def status_events(run: Run, plan: Plan | None, old: RunStatus) -> Iterator[EventRecord]:
    new = run.status
    if plan and not has_given_up(new):
        yield from _blank_events(run, plan, old)
    if old.phase is None and run.helm_hook:
        yield EventRecord(run, "HelmHook", f"{HELM_HOOK_ADVICE}.", warning=True)
    if old.phase is None and not new.final:
        yield EventRecord(run, "Queued", f"{_joined(new)}." if new.group else "Accepted.")
    if new.promotion and new.promotion != old.promotion:
        yield EventRecord(run, "Promoted", f"{new.promotion.story}.")
    if new.started_at and not old.started_at:
        yield EventRecord(run, "Started", _STARTED[run.kind])
    for key, ended in newly_retried(new, old):
        yield EventRecord(run, "Retrying", f"Job {key}: attempt {ended.attempt} ended {ended.reason}: {ended.message}")
    if new.stop and not old.stop and not new.final:
        yield EventRecord(run, "Stopping", new.stop.message)
    if new.final and not old.final:
        warning = new.phase is Phase.FAILED and new.reason not in _ROUTINE
        yield EventRecord(run, new.reason or "Succeeded", new.message or "", warning)
    elif not new.stop:
        for key, job in new.jobs.items():
            is_by_user = job.reason == Reason.CANCELED_BY_USER and run.cancel_notes
            if (job.canceled_by or is_by_user) and not (key in old.jobs and old.jobs[key].final):
                yield EventRecord(run, f"Job{job.reason}", f"Job {key}: {job.message}")


def newly_retried(new: RunStatus, old: RunStatus) -> Iterator[tuple[str, EarlierAttempt]]:
    """By job key, each attempt that has just ended and that another is to follow."""
    for key, job in new.jobs.items():
        if job.earlier_attempts and not job.final and key in old.jobs and job.attempt != old.jobs[key].attempt:
            yield key, job.earlier_attempts[-1]


def wait_event(run: Run, key: str) -> EventRecord:
    groups = the_groups([each.group for each in run.status.jobs[key].asks])
    why = f"kubectl onelane why -n {run.namespace} {run.name}"
    return EventRecord(run, "JobQueued", f"Job {key} waits for {groups}; {why} shows who is ahead.")


def overfull_event(run: Run) -> EventRecord:
    message = (
        f"Kubernetes has no room for this run's status, so it cannot go on. Its labels and annotations take "
        f"{run.marks_size // 1024} KiB, as <, > and & count six bytes each; shorten or remove them."
    )
    return EventRecord(run, "TooLarge", message, warning=True)


def arrival_events(run: Run, job: BatchJob) -> Iterator[EventRecord]:
    if run.status.group and not run.status.stop:
        joined = f"{_joined(run.status)}; kubectl onelane why -n {job.namespace} job/{job.name} shows its turn."
        yield EventRecord(job, "Queued", joined)
    if not (job.gated or job.pinned):
        message = (
            f"The pods of Job {job.name} lack the scheduling gate, so they start without waiting for their turn; add "
            f"schedulingGates: [{{name: {names.CONCURRENCY_GATE}}}] to spec.template.spec."
        )
        yield from (EventRecord(subject, "Unguarded", message, warning=True) for subject in (job, run))


def why_job_fails(run: Run) -> tuple[str, str]:
    """The reason and message of the Event on a Job. Its own condition can only say that a deadline has passed."""
    cause = run.status.stop or run.status
    words = cause.message if cause.reason else "It has ended before the Job."
    return cause.reason or Reason.INVALID_SPEC, f"Onelane fails this Job, as the run {run.name} says: {words}"


def unguarded_events(run: Run, known: RunStatus, pods: Collection[Pod]) -> dict[str, EventRecord]:
    """By UID, for each pod that is past its gate though `known` does not record it: Onelane never let that one in."""
    recorded = {job.job_name: job.pod_uid for job in known.jobs.values() if job.job_name}
    cause = f"was born without the scheduling gate {names.SCHEDULING_GATE}, so it could start unasked"
    mend = "make the admission policy or webhook that sets schedulingGates append to them"
    return {
        pod.uid: EventRecord(run, "Unguarded", f"Pod {pod.name} {cause}; {mend}.", warning=True)
        for pod in past_the_gate(pods)
        if pod.job_name in recorded and pod.uid != recorded[pod.job_name]
    }


def collision_events(group: str, winner: tuple[Run, Origin], loser: tuple[Run, Origin]) -> Iterator[EventRecord]:
    """Warns both runs when one displaced the other although they seem to be unrelated work."""
    ours, theirs = _fields(winner[1]), _fields(loser[1])
    differing = [name for name in ours if ours[name] and theirs[name] and ours[name] != theirs[name]]
    differences = [f"{name} ({quoted(ours[name])} and {quoted(theirs[name])})" for name in differing]
    if differences:
        message = brief(
            f"{winner[0].name} displaced {loser[0].name} in the group {quoted(group)}, but they differ in "
            f"{' and '.join(differences)}; if they are unrelated, add that to the group's name."
        )
        yield from (EventRecord(run, "GroupCollision", message, warning=True) for run, _ in (winner, loser))


def _joined(status: RunStatus) -> str:
    return f"Joined {the_groups([each.group for each in status.asks])}"


def _fields(origin: Origin) -> dict[str, str]:
    return {"workflow": origin.workflow, "github.repository": origin.repository, "github.ref": origin.ref}


def _blank_events(run: Run, plan: Plan, old: RunStatus) -> Iterator[EventRecord]:
    joined = list(plan.concurrency if old.phase is None else ())
    keys = [key for key, job in run.status.jobs.items() if job.group and not (key in old.jobs and old.jobs[key].group)]
    if keys:
        graph = Graph(plan, run.status)
        joined += [each for key in keys for each in plan.job_concurrency(names.job_id_of(key), graph.job_scope(key))]
    # Legs that miss the same property get one warning between them.
    for blanks, concurrency in {m.blanks: m for m in joined if m.blanks}.items():
        cause = f"{', '.join(blanks)} is missing or empty"
        message = f"{cause}, so the group is {quoted(concurrency.group)}; others may share it."
        yield EventRecord(run, "BlankInGroup", brief(message), warning=True)
