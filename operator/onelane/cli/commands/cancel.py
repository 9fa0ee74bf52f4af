"""`onelane cancel`."""

from typing import Annotated

import typer

from onelane.api.objects import Run
from onelane.api.on_call import Note
from onelane.api.status import CancelMode, JobStatus, Phase
from onelane.cli import options, terminal
from onelane.cli.completion import job_names
from onelane.cli.reports import outlook, words
from onelane.cli.target import Target
from onelane.client.abandon import abandon_guest
from onelane.client.find_jobs import jobs_named
from onelane.client.notes import check_reason, signed
from onelane.client.runs import can_cancel, cancel_job, cancel_run
from onelane.client.selection import Failures, Selection
from onelane.client.states import state_of
from onelane.errors import CommandError
from onelane.kube.namespace import Namespace

_JOB = "Cancel only this job, or this leg as 'ID[N]'. The others go on. Repeatable."
_ABANDON = "Also give up a pod that outlasts its grace period, or a silent lock. For a lost node or client."
_GROUP = "With --abandon: RUN is a guest that holds this group of your namespace, which you may edit."
_FROM = "With --group: the guest's namespace."


def cancel(
    references: options.RunNames = None,
    selectors: options.Selectors = None,
    reason: options.Reason = None,
    jobs: Annotated[options.Repeated, typer.Option("--job", metavar="ID", help=_JOB, autocompletion=job_names)] = None,
    force: Annotated[bool, typer.Option("--force", help="Run no clean-up jobs.")] = False,
    abandon: Annotated[bool, typer.Option("--abandon", help=_ABANDON)] = False,
    group: Annotated[str | None, typer.Option("--group", metavar="GROUP", help=_GROUP)] = None,
    guest: Annotated[str | None, typer.Option("--from", metavar="NAMESPACE", help=_FROM)] = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Cancel runs, single jobs or locks, or fail Jobs. This cannot be taken back.

    \b
    Examples:
      onelane cancel train-model-x7k2p4b --force
      onelane cancel sweep-4kq8zwn --job 'fit[3]'
      onelane cancel -l sweep=lr --reason "wrong data set"
      onelane cancel job/migrate
      onelane cancel backup --abandon --group db --from team-a -n shared
    """
    if jobs and (force or abandon or group is not None):
        raise CommandError("--force, --abandon and --group act on a whole run, so they do not go with --job")
    if group is not None and not abandon:
        raise CommandError("--group needs --abandon; to cancel a guest in the usual way, pass its namespace as -n")
    if guest is not None and group is None:
        raise CommandError("--from needs --group; without that, -n is the run's namespace")
    selection, failures = Selection(references or (), selectors or ()), Failures()
    if group is not None and selectors:
        raise CommandError("--group finds a guest by its name, so it does not go with -l")
    check_reason(reason)
    wanted = CancelMode.ABANDON if abandon else CancelMode.FORCE if force else CancelMode.GRACEFUL

    async def cancel_all(space: Namespace) -> None:
        runs = [Run.read(body) for body in await selection.find(space, failures)]
        # Of a selector's runs, most may have ended long ago.
        left = [run for run in runs if not selectors or can_cancel(run, wanted)]
        note = await signed(space, reason) if left else Note()
        # A holder that went first would hand its group to a waiter that is about to be canceled.
        for run in sorted(left, key=_holds_a_group):
            with failures.collected():
                await (_cancel_jobs(space, run, jobs, note) if jobs else _cancel_run(space, run, wanted, note))
        if ended := len(runs) - len(left):
            terminal.say(f"{words.count(ended, 'run')} had already ended.")

    async def abandon_all(space: Namespace, group: str) -> None:
        note = await signed(space, reason)
        for reference in selection.references:
            with failures.collected():
                holder = await abandon_guest(space, group, reference, guest, note)
                follows = outlook.after_abandoning_guest(holder.kind)
                terminal.say(f"Abandoning {holder.run} of the namespace {holder.namespace}: {follows}.")

    target = Target(namespace, context, kubeconfig)
    target.run(lambda space: cancel_all(space) if group is None else abandon_all(space, group))
    failures.raise_any()


async def _cancel_run(space: Namespace, run: Run, wanted: CancelMode, note: Note) -> None:
    if (mode := await cancel_run(space, run, wanted, note)) is None:
        terminal.say(f"{run.name} has already ended: {state_of(run.status)}.")
    else:
        terminal.say(": ".join(filter(None, [f"Canceling {run.name}", outlook.after_cancel(run, mode)])) + ".")


async def _cancel_jobs(space: Namespace, run: Run, wanted: list[str], note: Note) -> None:
    # One wrong name cancels nothing in this run.
    named = {key: list(jobs_named(run, key).values()) for key in wanted}
    for key, legs in named.items():
        if await cancel_job(space, run, key, note):
            terminal.say(f"Canceling {key} of {run.name}: {_outlook(legs)}.")
        elif all(leg.final for leg in legs):
            terminal.say(f"{key} of {run.name} has already ended: {', '.join(sorted(set(map(state_of, legs))))}.")
        else:
            terminal.say(f"{run.name} has already ended: {state_of(run.status)}.")


def _holds_a_group(run: Run) -> bool:
    return any(each.group and each.granted_at and not each.final for each in run.status.members.values())


def _outlook(legs: list[JobStatus]) -> str:
    left = [leg for leg in legs if not leg.final]
    if any(leg.pod_uid for leg in left):
        return "its steps get SIGTERM"
    if any(leg.is_retried for leg in left):
        return "it makes no further attempt"
    return "it ends when its turn comes" if all(leg.phase is Phase.PENDING for leg in left) else "it does not start"
