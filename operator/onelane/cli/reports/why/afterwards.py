"""What to do after a run, a job, an ordinary Job or a lock has ended."""

from onelane.api.ledger import Kind
from onelane.api.objects import Key, Run
from onelane.api.status import CancelMode, Phase, Reason, RunStatus
from onelane.cli.reports import endings, origin, stand_ins
from onelane.cli.reports.why import repeats
from onelane.cli.reports.why.facts import Facts
from onelane.cli.reports.why.steps import Step, on
from onelane.runs.integrity import has_given_up
from onelane.runs.outcome import job_stopped_apart, job_to_blame

_LET_IN = "Add its namespace to the group's allowedNamespaces, and have one release serve both namespaces"
_ONE_LIST = "Have the run whose job waited list that job's groups with its own, so that it takes them together"
_HALF_DONE = "Check what the job left half done."
# What comes before another try.
_TO_MEND: dict[str, str] = {
    Reason.QUEUE_FULL: "Wait until the group has room.",
    Reason.NAMESPACE_NOT_ALLOWED: f"{_LET_IN}.",
}
_TO_MEND_FOR_A_RUN = _TO_MEND | {
    Reason.QUEUE_TIMEOUT: "If waits this long are normal, raise maxQueuedDuration.",
    Reason.DEADLOCK: "Make all workflows take their groups in one order.",
    Reason.START_FAILED: "Mend what kept the pod from starting; a change to the spec takes a new run.",
    Reason.POD_LOST: _HALF_DONE,
    Reason.WORKFLOW_NOT_ALLOWED: "Use another group, or add the workflow to allowedWorkflows.",
}
_TO_MEND_FOR_A_STAND_IN = _TO_MEND | {
    Reason.WORKFLOW_NOT_ALLOWED: "Use another group, or add its status.workflow to the group's allowedWorkflows.",
    Reason.INVALID_SPEC: "Correct that.",
    Reason.DEADLOCK: f"{_ONE_LIST}.",
}
_TO_MEND_FOR_A_JOB = _TO_MEND_FOR_A_STAND_IN | {
    Reason.QUEUE_TIMEOUT: "If waits this long are normal, raise maxQueuedDuration on the ConcurrencyGroup.",
    Reason.JOB_TIMEOUT: "Raise the Job's activeDeadlineSeconds, which counts its wait too.",
}
_TO_MEND_FOR_A_LOCK = _TO_MEND_FOR_A_STAND_IN | {
    Reason.QUEUE_TIMEOUT: "If waits this long are normal, raise --timeout, or the group's maxQueuedDuration.",
    Reason.STEP_FAILED: "See what its work printed, where its client ran.",
    Reason.CLIENT_LOST: "Find out why its client ended or lost the cluster.",
}
_TO_READ: dict[str, str] = {
    Reason.STEP_FAILED: "See all that it printed",
    Reason.JOB_TIMEOUT: "Raise the job's timeout, or see where it hung",
}


def step_after(facts: Facts) -> Step:
    run, ended = facts.run, facts.subject if facts.subject.final else facts.run.status
    logs = on(run, "logs", facts.focus)
    if ended.phase is Phase.SKIPPED:
        return Step("Nothing, if it was meant to be skipped. For the whole run", on(run, "why"))
    if ended.phase is Phase.SUCCEEDED:
        has_logs = run.kind is not Kind.LOCK and (ended.has_made_pods or run.kind is Kind.JOB)
        return Step("Nothing. To see what it printed", logs) if has_logs else Step("Nothing")
    if run.kind is not Kind.RUN:
        return _after_stand_in(facts, logs)
    if ended.reason == Reason.INVALID_SPEC:
        return Step("Correct that field and submit a new run, as a spec cannot be changed. submit --dry-run checks one")
    if ended.canceled_by == run.name:
        return Step("Give each job and matrix leg a group of its own, or set queue: max without canceling")
    verb = "rerun --failed" if _has_work_to_keep(run.status) and not ended.canceled_by else "rerun"
    cost = _cost_of_repeating(facts, only_failed=verb != "rerun") if run.status.final else ""
    if reading := _TO_READ.get(ended.reason or ""):
        keeps = (
            "rerun --failed would repeat only what did not succeed. " if verb != "rerun" and run.status.final else ""
        )
        return Step(f"{cost or keeps}{reading}", logs)
    if not run.status.final:
        return Step("It can be repeated once the whole run has ended. To wait for that", on(run, "wait"))
    mend = " ".join(filter(None, [_what_to_mend(facts, ended.reason or "", ended.canceled_by), cost.strip()]))
    again = "Only if you want that" if cost else "To run it again"
    return Step(f"{mend} {again}".lstrip(), on(run, verb))


def _what_to_mend(facts: Facts, reason: str, canceled_by: str | None) -> str:
    run, status = facts.run, facts.run.status
    if job_stopped_apart(status):
        return _HALF_DONE
    if canceled_by:
        lost = [each for each in facts.standings if each.canceled_by == canceled_by]
        rivals = ((each.group, each.rival and facts.runs.get(each.rival)) for each in lost)
        if any(rival and origin.collision(group, rival, run) for group, rival in rivals):
            return "Put what differs into the group's name, so that they stay apart."
        winner = facts.runs.get(Key(run.namespace, canceled_by))
        if winner and winner.status.phase is Phase.FAILED:
            return f"{canceled_by} has not done the work either, so ask why of it first."
        return f"Nothing, if {canceled_by} does this run's work."
    if reason == Reason.DEADLOCK and any(map(endings.is_deadlock_with_a_list, status.members.values())):
        return f"{_ONE_LIST}."
    if reason == Reason.CANCELED_BY_USER:
        return f"Ask whoever canceled it.{f' {_HALF_DONE}' if status.started_at else ''}"
    blamed = status.jobs.get(facts.focus or job_to_blame(status) or "")
    if reason == Reason.POD_LOST and blamed and blamed.is_retried:
        return f"Its retries did not suffice; if that is common, raise retry.limit. {_HALF_DONE}"
    return _TO_MEND_FOR_A_RUN.get(reason, "")


def _cost_of_repeating(facts: Facts, *, only_failed: bool = False) -> str:
    costs = repeats.costs(facts.run, facts.neighbours, facts, only_failed=only_failed)
    return f"{costs.told('A rerun' if facts.run.kind is Kind.RUN else 'Another try')} ".lstrip()


def _has_work_to_keep(status: RunStatus) -> bool:
    """A job with retry is likely to have a checkpoint, which only a rerun with the same run_id finds."""
    return not has_given_up(status) and any(job.phase is Phase.SUCCEEDED or job.attempt for job in status.jobs.values())


def _after_stand_in(facts: Facts, logs: str) -> Step:
    run, status = facts.run, facts.run.status
    is_lock, cost = run.kind is Kind.LOCK, _cost_of_repeating(facts)
    if status.reason == Reason.STEP_FAILED and not is_lock:
        return Step(f"{cost}See all that its pods printed", logs)
    mend = (_TO_MEND_FOR_A_LOCK if is_lock else _TO_MEND_FOR_A_JOB).get(status.reason or "", "")
    if status.cancel is CancelMode.ABANDON and (status.started_at if is_lock else status.granted_at):
        mend = "Make sure that its work has stopped, and check what it left half done."
    return Step(f"{mend} {cost}To try again, {_way_to_repeat(run)}".lstrip())


def _way_to_repeat(run: Run) -> str:
    if run.kind is Kind.LOCK:
        return "take a new lock"
    if cron_job := stand_ins.cron_job_of(run):
        return f"wait for the next Job of the CronJob {cron_job}, or make one with kubectl create job --from"
    return "create the Job anew, or repeat the release or sync that made it"
