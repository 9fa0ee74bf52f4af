"""What to do about each cause. A step is safe, or says what it costs."""

from dataclasses import dataclass

from onelane.api import names
from onelane.api.group import MemberRef
from onelane.api.ledger import Kind
from onelane.api.objects import Run
from onelane.api.stand_in import SILENCE_LIMIT
from onelane.cli.reports import stand_ins, words
from onelane.cli.reports.directory import GroupView
from onelane.cli.reports.standing import Standing
from onelane.cli.reports.why import afterwards, line, work
from onelane.cli.reports.why.causes import Cause, Code, first_cause
from onelane.cli.reports.why.facts import Facts, Scene
from onelane.cli.reports.why.steps import Step, argument_for, on
from onelane.client.hints import kubectl
from onelane.client.states import is_waiting

_OPERATOR_LABEL = "app.kubernetes.io/name=onelane"
_HALF_DONE = "which may leave it half done"
_OVERLAP = "or the next holder will overlap with it"


def next_step(facts: Facts) -> Step:
    cause = first_cause(facts)
    return afterwards.step_after(facts) if cause.code is Code.ENDED else step_for(cause, facts)


def step_for(cause: Cause, scene: Scene) -> Step:
    adviser = _Adviser(cause, scene)
    if cause.code is Code.OPERATOR_SILENT:
        check = check_the_operator(scene.unanswered[0].namespace if scene.unanswered else scene.namespace)
        return Step(f"{check}. Whoever runs it can look", kubectl("get", "pods", "-A", "-l", _OPERATOR_LABEL))
    if cause.run and cause.code is not Code.HELD:
        return adviser.about_work(cause.run)
    assert cause.view is not None
    return adviser.about_group(cause.view)


def check_the_operator(namespace: str) -> str:
    return f"Check that Onelane's operator is running and watches the namespace {namespace}"


@dataclass(frozen=True)
class _Adviser:
    cause: Cause
    scene: Scene

    def about_work(self, run: Run) -> Step:
        cause = self.cause
        match cause.code:
            case Code.ABANDONING if run.kind is Kind.LOCK:
                return Step(
                    f"Wait: it ends when its work has stopped, or its client is silent for {SILENCE_LIMIT.seconds}s"
                )
            case Code.ABANDONING:
                return Step("Wait: a pod that has not stopped is abandoned 10 seconds after its grace period")
            case Code.NODE_SILENT:
                cost = f"Abandoning cancels all of {run.name}. Its pod must not be alive, {_OVERLAP}"
                return Step(f"{cost}. Only once you know that the node is down", on(run, "cancel --abandon"))
            case Code.CLIENT_SILENT:
                where = f" on {host}" if (host := stand_ins.terms_of(run).host) else ""
                cost = f"Do not abandon the lock while its work may be alive, {_OVERLAP}"
                return Step(f"{cost}. Only once you know that its work{where} has stopped", on(run, "cancel --abandon"))
            case Code.CANNOT_START:
                return Step(
                    f"{run.name} goes on by itself once that is mended. For the cluster's account", self._account(run)
                )
            case Code.PROTECTED:
                return self._let_finish(run)
            case Code.FAILING:
                return Step("See why it fails", on(run, "logs"))
            case Code.STOPPING if not (run.status.stop or run.status.members.get(cause.job, run.status).final):
                return Step("Wait: its pod has been told to stop, and is killed at the end of its grace period")
            case Code.STOPPING if cause.holder:
                return Step(f"Wait: the group is handed over as soon as {run.name} has stopped")
            case Code.CLEANING_UP:
                cost = f"To do without that, which cuts short or skips {words.first_few(work.cleanup_jobs(run))}"
                return Step(f"Give {run.name} time to clean up. {cost}", on(run, "cancel --force"))
            case Code.ORPHANS:
                cost = "To stop them, which may leave their work half done"
                return Step(f"Wait for the pods that its Job has left. {cost}", on(run, "cancel"))
            case Code.STOPPING:
                return Step(
                    f"Wait: it ends as soon as {'its work has' if run.kind is Kind.LOCK else 'its pods have'} stopped"
                )
            case Code.CHAIN_TOO_LONG:
                return Step("Follow the chain further", on(run, "why"))
            case Code.CYCLE:
                return Step("Wait: Onelane ends one member of the cycle, and the others go on")
            case Code.LOCKED:
                return self._while_locked(run)
            case Code.RUNNING:
                return Step("Follow it", on(run, "logs -f", cause.job))
            case Code.BETWEEN_ATTEMPTS:
                return Step("Wait for the next attempt. To see what the last one printed", on(run, "logs", cause.job))
            case Code.NOT_DUE:
                return Step("See what comes before it", on(run, "why"))
            case _:
                return Step("If it does not start soon, ask the cluster", self._account(run))

    def about_group(self, view: GroupView) -> Step:
        cause, home = self.cause, view.name.namespace
        match cause.code:
            case Code.HIDDEN:
                whoever = "If it lasts, check that the operator runs. Whoever has rights there can see the queue"
                return Step(f"Wait for its turn. {whoever}", kubectl("onelane", "timeline", namespace=home))
            case Code.UNREADABLE if view.declaration and view.declaration.unreadable:
                edit = kubectl("edit", "concurrencygroup", view.declaration.name, namespace=home)
                return Step("Mend the group's policy", edit)
            case Code.UNREADABLE:
                return Step('Upgrade the operator, or follow "A damaged Lease" in the manual\'s Troubleshooting')
            case Code.PAUSED:
                return self._resume(view)
            case Code.OUTRANKED if cause.waiter:
                return self._promote(cause.waiter)
            case Code.HELD if cause.run:
                return self._behind(cause.run, view)
            case Code.HELD if cause.holder and cause.holder.uid:
                return self._behind_guest(cause.holder, view)
            case Code.FREE:
                return Step("Nothing. To see who has held it", self._timeline(view))
            case _:
                return Step("Wait for the hand-over, and watch", self._timeline(view, "--watch"))

    def _account(self, run: Run) -> str:
        """Both commands are within a submitter's rights, which do not cover Jobs."""
        pod = self.cause.pod or next(iter(self.scene.live_pods(run, self.cause.job)), None)
        if pod:
            return kubectl("describe", "pod", pod.name, namespace=run.namespace)
        jobs = (job.job_name for key, job in run.status.jobs.items() if self.cause.job in (None, key) and not job.final)
        name = run.status.for_job.name if run.status.for_job else next(filter(None, jobs), None)
        return kubectl("events", "--for", f"job/{name}" if name else f"workflowrun/{run.name}", namespace=run.namespace)

    def _timeline(self, view: GroupView, *flags: str) -> str:
        group = [argument_for(view.name.title, view.own_object)] if view.own_object else []
        return kubectl("onelane", "timeline", *group, *flags, namespace=view.name.namespace)

    def _let_finish(self, run: Run) -> Step:
        job = next(iter(work.protected_jobs(run, self.cause.job)), None)
        lost = work.interrupted_by_cancel(run, self.scene, self.cause.job) or "its work"
        advice = f"Let {run.name} finish. Any cancel lifts the protection and interrupts {lost}, {_HALF_DONE}"
        return Step(advice) if run.kind is Kind.LOCK else Step(f"{advice}. To follow it", on(run, "logs -f", job))

    def _while_locked(self, run: Run) -> Step:
        if not stand_ins.is_held(run):
            return Step(
                f"Wait: its client accepts the group, or the lock ends after {SILENCE_LIMIT.seconds}s of silence"
            )
        if stand_ins.terms_of(run).by_hand:
            return Step("When the work is done, let the next member start", on(run, "unlock"))
        return Step(f"Nothing: it ends with its work. To stop that, {_HALF_DONE}", on(run, "cancel"))

    def _resume(self, view: GroupView) -> Step:
        pausing, waiter = view.pausing[0], self.cause.waiter
        what = "all groups under the pattern" if pausing.is_pattern else "the group"
        name = argument_for(pausing.title if pausing.is_pattern else view.name.title, pausing)
        advice = f"Ask whoever paused it, as a resume lets every waiter take its turn. When {what} may go on"
        alone = (
            f"If {waiter.run.name} cannot wait, whoever may edit the group can promote it with --through-pause. "
            if waiter
            else ""
        )
        return Step(alone + advice, kubectl("onelane", "resume", name, namespace=view.name.namespace))

    def _promote(self, waiter: Standing) -> Step:
        groups = {each.view.name.key for own in self.scene.members_of(waiter.run).values() for each in own}
        which = [f"--group={waiter.group}"] if len(groups) > 1 else []
        if sum(each.name == waiter.view.name.key.name for each in groups) > 1:
            which += ["--group-namespace", waiter.home]
        passed = words.count(len(line.contenders(waiter, self.scene)), "waiter")
        cost = f"{passed} would then follow it, and an older commit could undo its work"
        command = kubectl("onelane", "promote", waiter.run.name, *which, namespace=waiter.run.namespace)
        return Step(f"Wait for its turn. If {waiter.run.name} went first, {cost}. To move it to the front", command)

    def _behind(self, holder: Run, view: GroupView) -> Step:
        job, waiter = self.cause.job, self.cause.waiter
        if holder.kind is Kind.LOCK and stand_ins.terms_of(holder).by_hand:
            return Step(
                "Ask whoever took the lock, as their work is unguarded without it. Once that is done",
                on(holder, "unlock"),
            )
        wait = "Wait for its turn" if waiter else "Nothing is wrong"
        if not waiter and any(is_waiting(each) for key, each in holder.status.members.items() if job in (None, key)):
            return Step("See what its holder waits for", on(holder, "why"))
        is_protected = view.policy.protected or work.protected_jobs(holder, job)
        # With others ahead, or more places to free, a cancel would cost the holder's work and gain nothing.
        if not waiter or is_protected or line.contenders(waiter, self.scene) or not self._makes_room(waiter):
            wait = (
                f"{'The group' if view.policy.protected else holder.name} is protected. {wait}"
                if is_protected
                else wait
            )
            if holder.kind is Kind.LOCK:
                return Step(f"{wait}, or ask whoever took the lock" if waiter else wait)
            return Step(f"{wait}. To see how far the holder is", on(holder, "logs -f", job))
        lost = work.interrupted_by_cancel(holder, self.scene, job)
        cost = f"A cancel interrupts {lost}, {_HALF_DONE}" if lost else "The holder has not started"
        if holder.kind is Kind.LOCK:
            return Step(
                f"{wait}, or ask whoever took the lock. {cost}. To stop the work under it", on(holder, "cancel")
            )
        if holder.kind is Kind.JOB:
            return Step(f"{wait}. {cost}. Only to fail the Job {stand_ins.job_of(holder)}", on(holder, "cancel"))
        who = words.member_title(holder.name, job)
        return Step(f"{wait}. {cost}. Only if {who} is no longer needed", on(holder, "cancel", job))

    def _makes_room(self, waiter: Standing) -> bool:
        holder = self.cause.holder
        return (
            holder is not None
            and waiter.view.taken - waiter.view.places_of(holder) + waiter.places <= waiter.view.policy.limit
        )

    def _behind_guest(self, holder: MemberRef, view: GroupView) -> Step:
        """Its run is gone, or the user may not read it."""
        waiter, ask = self.cause.waiter, f"those who work in the namespace {holder.namespace}"
        if waiter and waiter.member.paused_since and not names.is_leg(waiter.job or ""):
            return Step(f"Ask {ask} about the pause that holds up {holder.run}")
        assert view.own_object is not None
        where = ("--group", view.own_object.name, "--from", holder.namespace or "")
        return Step(
            f"Wait, or ask {ask}, and check that the operator runs. Abandoning cancels {holder.run}, whose work must "
            f"not be alive, {_OVERLAP}. Only once you know that it has stopped, and if you may edit the group",
            kubectl("onelane", "cancel", holder.run, "--abandon", *where, namespace=view.name.namespace),
        )
