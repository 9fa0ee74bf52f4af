"""What to do next about a run. Where there is a command, it ends the sentence, so that it is easy to copy."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

from onelane.api import names
from onelane.api.group import MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import GroupObject, Run
from onelane.api.stand_in import SILENCE_LIMIT
from onelane.api.status import CancelMode, Phase, Reason, RunStatus
from onelane.cli.reports import chain, endings, line, origin, stand_ins
from onelane.cli.reports.chain import End
from onelane.cli.reports.directory import run_of
from onelane.cli.reports.facts import Facts
from onelane.cli.reports.standing import MAX_HOLDERS, Standing, obstacles_of
from onelane.client.states import is_delayed, is_waiting
from onelane.runs.integrity import has_given_up
from onelane.runs.ordinary_job import leaves_orphans
from onelane.runs.outcome import job_to_blame

_LET_IN = "Add its namespace to the group's allowedNamespaces, and have one release serve both namespaces"
_ONE_LIST = "Have the run whose job waited list that job's groups with its own, so that it takes them together"
_AFTER_ENDING: dict[str, tuple[str, str]] = {
    Reason.QUEUE_TIMEOUT: ("If waits this long are normal, raise maxQueuedDuration. To try again", "rerun"),
    Reason.QUEUE_FULL: ("Once the group has room, try again", "rerun"),
    Reason.CANCELED_BY_USER: ("If it should run after all", "rerun"),
    Reason.DEADLOCK: ("Make all workflows take their groups in one order. To try again", "rerun"),
    Reason.STEP_FAILED: ("See what the step printed", "logs"),
    Reason.JOB_TIMEOUT: ("Raise the job's timeout, or see where it hung", "logs"),
    Reason.START_FAILED: ("Mend what kept the pod from starting. If that needs no change to the spec", "rerun"),
    Reason.POD_LOST: ("Check what the job left half done. Then", "rerun"),
    Reason.WORKFLOW_NOT_ALLOWED: ("Use another group, or add the workflow to allowedWorkflows and then", "rerun"),
    Reason.NAMESPACE_NOT_ALLOWED: (f"{_LET_IN}. Then", "rerun"),
}
# What comes before another try of a Job or a lock, neither of which can be rerun.
_TO_MEND: dict[str, str] = {
    Reason.QUEUE_FULL: "Wait until the group has room.",
    Reason.WORKFLOW_NOT_ALLOWED: "Use another group, or add its status.workflow to the group's allowedWorkflows.",
    Reason.NAMESPACE_NOT_ALLOWED: f"{_LET_IN}.",
    Reason.INVALID_SPEC: "Correct that.",
    Reason.DEADLOCK: f"{_ONE_LIST}.",
}
_TO_MEND_FOR_A_JOB = _TO_MEND | {
    Reason.QUEUE_TIMEOUT: "If waits this long are normal, raise maxQueuedDuration on the ConcurrencyGroup.",
    Reason.JOB_TIMEOUT: "Raise the Job's activeDeadlineSeconds, which counts its wait too.",
}
_TO_MEND_FOR_A_LOCK = _TO_MEND | {
    Reason.QUEUE_TIMEOUT: "If waits this long are normal, raise --timeout, or the group's maxQueuedDuration.",
    Reason.STEP_FAILED: "See what its work printed, where its client ran.",
    Reason.CLIENT_LOST: "Find out why its client ended or lost the cluster.",
}


def next_step(facts: Facts, flags_for: Callable[[str], str]) -> str:
    """`flags_for` gives what a command needs in order to reach a namespace."""
    return _Adviser(facts, flags_for).advise()


def _has_work_to_keep(status: RunStatus) -> bool:
    """A job with retry is likely to have a checkpoint, which only a rerun with the same run_id finds."""
    return not has_given_up(status) and any(job.phase is Phase.SUCCEEDED or job.attempt for job in status.jobs.values())


def _argument(name: str, stored: GroupObject) -> str:
    """The name of the group's object serves where its own would pass for a flag, or cannot be printed."""
    return stored.name if name.startswith("-") or not name.isprintable() else shlex.quote(name)


@dataclass(frozen=True)
class _Adviser:
    facts: Facts
    flags_for: Callable[[str], str]

    def advise(self) -> str:
        run = self.facts.run
        if run.status.phase is None:
            return f"Check that Onelane's operator is running and watches the namespace {run.namespace}."
        if run.status.final:
            return self._after_run(run) if run.kind is Kind.RUN else self._after_stand_in(run)
        if run.status.cancel is CancelMode.ABANDON:
            if run.kind is Kind.LOCK:
                return f"Wait: it ends when its work has stopped, or its client is silent for {SILENCE_LIMIT.seconds}s."
            return "Wait: a pod that has not stopped is abandoned 10 seconds after its grace period."
        if way_out := self._way_out(run):
            return way_out
        if run.status.stop and run.kind is Kind.RUN:
            return f"Give it time to clean up. To skip its clean-up jobs: {self._command('cancel --force', run)}"
        if leaves_orphans(run.status):
            return f"Wait for the pods that its Job has left. To stop them: {self._command('cancel', run)}"
        if run.status.stop:
            return f"Wait: it ends as soon as {'its work has' if run.kind is Kind.LOCK else 'its pods have'} stopped."
        if waiting := next((each for each in self.facts.standings if is_waiting(each.member)), None):
            return self._while_waiting(next(iter(obstacles_of(waiting.peers)), waiting))
        return self._while_locked(run) if run.kind is Kind.LOCK else self._while_under_way(run)

    def _way_out(self, run: Run) -> str | None:
        """For a holder that nothing but a person's word can end."""
        if run.status.cancel is CancelMode.ABANDON:
            return None
        if run.key in self.facts.stranded:
            return f"Only once you know that the node is down: {self._command('cancel --abandon', run)}"
        if stand_ins.is_silent(run):
            where = f" on {host}" if (host := stand_ins.terms_of(run).host) else ""
            return f"Only once you know that its work{where} has stopped: {self._command('cancel --abandon', run)}"
        return None

    def _while_under_way(self, run: Run) -> str:
        status, flags = run.status, self.flags_for(run.namespace)
        if any(job.phase is Phase.RUNNING for job in status.jobs.values()) or (status.for_job and status.started_at):
            return f"Follow it: {self._command('logs -f', run)}"
        if any(map(is_delayed, status.jobs.values())):
            return f"Wait for the next attempt. To see what the last one printed: {self._command('logs', run)}"
        selector = f"{names.RUN_LABEL}={names.label_value(run.name)}"
        objects = f"job {status.for_job.name}" if status.for_job else f"jobs,pods -l {selector}"
        return f"If it does not start soon, ask the cluster: kubectl describe {objects}{flags}"

    def _while_locked(self, run: Run) -> str:
        if not stand_ins.is_held(run):
            return f"Wait: its client accepts the group, or the lock ends after {SILENCE_LIMIT.seconds}s of silence."
        if stand_ins.terms_of(run).by_hand:
            return f"When the work is done: {self._command('unlock', run)}"
        return f"Nothing: it ends with its work. To stop that: {self._command('cancel', run)}"

    def _while_waiting(self, standing: Standing) -> str:
        followed = chain.follow(standing, self.facts)
        if followed is None or not followed.is_only_way(self.facts):
            return self._in_group(standing)
        end = followed.end(self.facts)
        if end is End.TOO_LONG:
            return f"Follow the chain further: {self._command('why', followed.last.run)}"
        if end is End.CYCLE:
            return "Wait: Onelane ends one member of the cycle, and the others go on."
        return self._in_group(followed.last)

    def _in_group(self, standing: Standing) -> str:
        """The standing is that of the run, or of the last waiter in its chain."""
        declaration, flags = standing.view.declaration, self.flags_for(standing.home)
        if not standing.view.is_visible:
            return f"Wait for its turn. Whoever has rights there can see the queue: kubectl onelane timeline{flags}"
        if declaration and declaration.unreadable:
            return f"Mend the group's policy: kubectl edit concurrencygroup {declaration.name}{flags}"
        if standing.is_paused:
            return f"If {standing.run.name} cannot wait, promote it with --through-pause. {self._resume(standing)}"
        refs = [each for each in standing.holders[:MAX_HOLDERS] if run_of(each) != standing.run.key]
        if not refs:
            return f"Wait for its turn, and watch: kubectl onelane timeline --watch{flags}"
        holders = [self.facts.look_up(each) for each in refs]
        if way_out := next(filter(None, map(self._way_out, filter(None, holders))), None):
            return way_out
        if not (standing.is_plain or standing.is_held_back) and line.contenders(standing, self.facts):
            return f"Wait for its turn, or, to move {standing.run.name} to the front: {self._promote(standing)}"
        return self._behind(holders[0], standing) if holders[0] else self._behind_unseen(refs[0], standing)

    def _resume(self, standing: Standing) -> str:
        pausing, flags = standing.view.pausing[0], self.flags_for(standing.home)
        if pausing.is_pattern:
            pattern = _argument(pausing.title, pausing)
            return f"When all groups under the pattern may go on: kubectl onelane resume {pattern}{flags}"
        group = _argument(standing.group, pausing)
        return f"When the group may go on: kubectl onelane resume {group}{flags}"

    def _promote(self, standing: Standing) -> str:
        groups = {each.view.name.key for own in self.facts.members_of(standing.run).values() for each in own}
        which = f" --group {shlex.quote(standing.group)}" if len(groups) > 1 else ""
        if sum(each.name == standing.view.name.key.name for each in groups) > 1:
            which += f" --group-namespace {standing.home}"
        return f"kubectl onelane promote {standing.run.name}{which}{self.flags_for(standing.run.namespace)}"

    def _behind(self, holder: Run, standing: Standing) -> str:
        if holder.status.stop or holder.status.final:
            return f"Wait: the group is handed over as soon as {holder.name} has stopped."
        must_wait = standing.view.policy.protected or line.contenders(standing, self.facts)
        if holder.kind is Kind.LOCK and stand_ins.terms_of(holder).by_hand:
            return f"Ask whoever took the lock. Once it is no longer needed: {self._command('unlock', holder)}"
        if holder.kind is Kind.LOCK:
            way = "." if must_wait else f". To stop the work under it: {self._command('cancel', holder)}"
            return f"Wait for its turn, or ask whoever took the lock{way}"
        if must_wait:
            return f"Wait for its turn. To see how far the holder is: {self._command('logs -f', holder)}"
        if holder.kind is Kind.JOB:
            return (
                f"Wait for its turn, or, to fail the Job {stand_ins.job_of(holder)}: {self._command('cancel', holder)}"
            )
        return f"Wait for its turn, or, if {holder.name} is no longer needed: {self._command('cancel', holder)}"

    def _behind_unseen(self, holder: MemberRef, standing: Standing) -> str:
        """Its run is gone, or the user may not read it."""
        flags = self.flags_for(standing.home)
        if holder.uid and standing.member.paused_since and not names.is_leg(standing.job or ""):
            return f"Ask those who work in the namespace {holder.namespace} about the pause that holds up {holder.run}."
        if holder.uid and (group := standing.view.own_object):
            return (
                f"Wait for its turn, or ask those who work in the namespace {holder.namespace}. Only once you know "
                f"that its work has stopped, and if you may edit the group: kubectl onelane cancel {holder.run} "
                f"--abandon --group {group.name} --from {holder.namespace}{flags}"
            )
        return f"Wait for its turn, and watch: kubectl onelane timeline --watch{flags}"

    def _after_run(self, run: Run) -> str:
        status = run.status
        if status.phase is Phase.SUCCEEDED:
            return f"Nothing. To see what it printed: {self._command('logs', run)}"
        if status.reason == Reason.INVALID_SPEC:
            return "Correct that field and submit a new run, as a spec cannot be changed. submit --dry-run checks one."
        if status.canceled_by == run.name:
            return "Give each job and matrix leg a group of its own, or set queue: max without canceling."
        if status.canceled_by:
            rerun = self._command("rerun", run)
            lost = [each for each in self.facts.standings if each.canceled_by == status.canceled_by]
            rivals = ((each.group, each.rival and self.facts.others.get(each.rival)) for each in lost)
            if any(rival and origin.collision(group, rival, run) for group, rival in rivals):
                return (
                    f"Put what differs into the group's name, so that they stay apart. To run this one again: {rerun}"
                )
            return f"Nothing, if {status.canceled_by} does this run's work. If not: {rerun}"
        advice, verb = _AFTER_ENDING.get(status.reason or "", ("To try again", "rerun"))
        if status.reason == Reason.DEADLOCK and any(map(endings.is_deadlock_with_a_list, status.members.values())):
            advice = f"{_ONE_LIST}. To try again"
        blamed = status.jobs.get(job_to_blame(status) or "")
        if status.reason == Reason.POD_LOST and blamed and blamed.is_retried:
            advice = f"Its retries did not suffice; if that is common, raise retry.limit. {advice}"
        if _has_work_to_keep(status):
            if verb == "rerun":
                verb = "rerun --failed"
            else:
                advice = f"rerun --failed would repeat only what did not succeed. {advice}"
        return f"{advice}: {self._command(verb, run)}"

    def _after_stand_in(self, run: Run) -> str:
        status, is_lock = run.status, run.kind is Kind.LOCK
        if status.phase is Phase.SUCCEEDED:
            return "Nothing." if is_lock else f"Nothing. To see what it printed: {self._command('logs', run)}"
        if status.reason == Reason.STEP_FAILED and not is_lock:
            return f"See what its pods printed: {self._command('logs', run)}"
        if is_lock:
            again = "take a new lock"
        elif cron_job := stand_ins.cron_job_of(run):
            again = f"wait for the next Job of the CronJob {cron_job}, or make one with kubectl create job --from"
        else:
            again = "create the Job anew, or repeat the release or sync that made it"
        mend = (_TO_MEND_FOR_A_LOCK if is_lock else _TO_MEND_FOR_A_JOB).get(status.reason or "", "")
        if status.cancel is CancelMode.ABANDON and (status.started_at if is_lock else status.granted_at):
            mend = "Make sure that its work has stopped, and check what it left half done."
        return f"{mend} To try again, {again}.".lstrip()

    def _command(self, verb: str, run: Run) -> str:
        return f"kubectl onelane {verb} {run.name}{self.flags_for(run.namespace)}"
