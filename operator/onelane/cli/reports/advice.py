"""What to do next about a run. Where there is a command, it ends the sentence, so that it is easy to copy."""

from collections.abc import Collection, Mapping, Sequence

from onelane.api import names
from onelane.api.objects import Run
from onelane.api.status import CancelMode, Phase, Reason
from onelane.cli.reports import origin
from onelane.cli.reports.standing import Standing
from onelane.client.states import is_waiting

_AFTER_ENDING: dict[str, tuple[str, str]] = {
    Reason.QUEUE_TIMEOUT: ("If waits this long are normal, raise maxQueuedDuration. To try again", "rerun"),
    Reason.QUEUE_FULL: ("Once the group has room, try again", "rerun"),
    Reason.CANCELED_BY_USER: ("If it should run after all", "rerun"),
    Reason.DEADLOCK: ("Make all workflows take their groups in one order. To try again", "rerun"),
    Reason.STEP_FAILED: ("See what the step printed", "logs"),
    Reason.JOB_TIMEOUT: ("Raise the job's timeout, or see where it hung in another try", "rerun"),
    Reason.START_FAILED: ("Mend what kept the pod from starting. If that needs no change to the spec", "rerun"),
    Reason.POD_LOST: ("Check what the job left half done. Then", "rerun"),
    Reason.WORKFLOW_NOT_ALLOWED: ("Use another group, or add the workflow to allowedWorkflows and then", "rerun"),
}


def next_step(
    run: Run, standings: Sequence[Standing], others: Mapping[str, Run], stranded: Collection[str], flags: str
) -> str:
    """`stranded` names the runs with a pod whose node has gone quiet. `flags` goes after each command."""
    status = run.status
    if status.phase is None:
        return f"Check that Onelane's operator is running and watches the namespace {run.namespace}."
    if status.final:
        return _after_ending(run, standings, others, flags)
    if status.cancel is CancelMode.ABANDON:
        return "Wait: a pod that has not stopped is abandoned 10 seconds after its grace period."
    if run.name in stranded:
        return _abandon(run.name, flags)
    if status.stop:
        return f"Give it time to clean up. To skip its clean-up jobs: {_command('cancel --force', run.name, flags)}"
    if waiting := next((each for each in standings if is_waiting(each.member)), None):
        return _while_waiting(run, waiting, others, stranded, flags)
    if any(job.phase is Phase.RUNNING for job in status.jobs.values()):
        return f"Follow it: {_command('logs -f', run.name, flags)}"
    selector = f"{names.RUN_LABEL}={names.label_value(run.name)}"
    return f"If it does not start soon, ask the cluster: kubectl describe jobs,pods -l {selector}{flags}"


def _while_waiting(
    run: Run, standing: Standing, others: Mapping[str, Run], stranded: Collection[str], flags: str
) -> str:
    if standing.declaration and standing.declaration.unreadable:
        return f"Mend the group's policy: kubectl edit concurrencygroup {standing.declaration.name}{flags}"
    if standing.declaration and standing.policy.paused:
        patch = """--type merge -p '{"spec":{"paused":false}}'"""
        return f"When the group may go on: kubectl patch concurrencygroup {standing.declaration.name} {patch}{flags}"
    holder = next((each.run for each in standing.holders if each.run != run.name), None)
    if holder is None:
        return f"Wait for its turn, and watch: kubectl onelane timeline --watch{flags}"
    if holder in stranded and others[holder].status.cancel is not CancelMode.ABANDON:
        return _abandon(holder, flags)
    if holder in others and others[holder].status.stop:
        return f"Wait: the group is handed over as soon as {holder} has stopped."
    if standing.policy.protected or standing.ahead:
        return f"Wait for its turn. To see how far the holder is: {_command('logs -f', holder, flags)}"
    return f"Wait for its turn, or, if {holder} is no longer needed: {_command('cancel', holder, flags)}"


def _after_ending(run: Run, standings: Sequence[Standing], others: Mapping[str, Run], flags: str) -> str:
    status = run.status
    if status.phase is Phase.SUCCEEDED:
        return f"Nothing. To see what it printed: {_command('logs', run.name, flags)}"
    if status.reason == Reason.INVALID_SPEC:
        return "Correct that field and submit a new run, as a spec cannot be changed. submit --dry-run checks one."
    if status.canceled_by == run.name:
        return "Give each job and matrix leg a group of its own, or set queue: max without canceling."
    if status.canceled_by:
        rerun, rival = _command("rerun", run.name, flags), others.get(status.canceled_by)
        lost = (each.group for each in standings if each.canceled_by == status.canceled_by)
        if rival and any(origin.collision(group, rival, run) for group in lost):
            return f"Put what differs into the group's name, so that they stay apart. To run this one again: {rerun}"
        return f"Nothing, if {status.canceled_by} does this run's work. If not: {rerun}"
    advice, verb = _AFTER_ENDING.get(status.reason or "", ("To try again", "rerun"))
    return f"{advice}: {_command(verb, run.name, flags)}"


def _abandon(run: str, flags: str) -> str:
    return f"Only once you know that the node is down: {_command('cancel --abandon', run, flags)}"


def _command(verb: str, run: str, flags: str) -> str:
    return f"kubectl onelane {verb} {run}{flags}"
