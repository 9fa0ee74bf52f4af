"""`onelane cancel`."""

from contextlib import suppress
from typing import Annotated

import typer

from onelane.api.ledger import Kind
from onelane.api.objects import Run, groups_of
from onelane.api.on_call import Note
from onelane.api.status import CancelMode
from onelane.cli import options, terminal
from onelane.cli.completion import job_names, run_or_job_names
from onelane.cli.reports import outlook, words
from onelane.cli.target import Target
from onelane.client.abandon import abandon_guest
from onelane.client.find_groups import Group
from onelane.client.find_jobs import jobs_named
from onelane.client.job_choice import Choice, choose, names_its_run, runs_mentioned
from onelane.client.notes import check_reason, signed
from onelane.client.references import RunOrJob
from onelane.client.runs import can_cancel, cancel_job, cancel_run
from onelane.client.selection import Failures, Selection
from onelane.client.spellings import reference_to
from onelane.client.states import state_of
from onelane.errors import CommandError
from onelane.groups.policy import effective_policy
from onelane.kube.errors import ApiError
from onelane.kube.namespace import Namespace

_RUNS = "The runs' names. RUN/JOB cancels only that job."
_JOB = "Cancel only this job, as ID, 'ID[N]' for a leg, or RUN/ID. The others go on. Repeatable."
_ABANDON = "Also give up a pod that outlasts its grace period, or a silent lock. For a lost node or client."
_GROUP = "With --abandon: RUN is a guest that holds this group of your namespace, which you may edit."
_FROM = "With --group: the guest's namespace."


def cancel(
    references: Annotated[
        options.Repeated,
        typer.Argument(metavar="RUN...", help=_RUNS, autocompletion=run_or_job_names, show_default=False),
    ] = None,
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
      onelane cancel ship-x7k2p4b/deploy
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
    flags = jobs or []
    # A --job that names its run needs no argument.
    named = references or ([] if selectors or not all(map(names_its_run, flags)) else flags)
    selection, failures = Selection(named, selectors or ()), Failures()
    if group is not None and selectors:
        raise CommandError("--group finds a guest by its name, so it does not go with -l")
    check_reason(reason)
    wanted = CancelMode.ABANDON if abandon else CancelMode.FORCE if force else CancelMode.GRACEFUL

    async def cancel_all(space: Namespace) -> None:
        subjects = await selection.find(space, failures, "cancel")
        if not references and not selectors:
            _require_jobs(subjects)
        # One wrong name cancels nothing in its run.
        spared = runs_mentioned(failures.references)
        chosen = choose(subjects, flags if references or selectors else [])
        runs = [each for each in chosen if each.run.name not in spared]
        if force or abandon:
            _require_whole_runs(runs)
        # Of a selector's runs, most may have ended long ago.
        left = [each for each in runs if not selectors or can_cancel(each.run, wanted)]
        note = await signed(space, reason) if left else Note()
        # A holder that went first would hand its group to a waiter that is about to be canceled.
        for run, keys in sorted(left, key=lambda each: _holds_a_group(each.run)):
            with failures.collected():
                await (_cancel_jobs(space, run, keys, note) if keys else _cancel_run(space, run, wanted, note))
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


def _require_jobs(subjects: list[RunOrJob]) -> None:
    if whole := next((each.body["metadata"]["name"] for each in subjects if each.job is None), None):
        raise CommandError(f"--job: this names all of {whole}, and not one job; nothing was canceled")


def _require_whole_runs(choices: list[Choice]) -> None:
    if job := next((reference_to(each.run.name, each.jobs[0]) for each in choices if each.jobs), None):
        raise CommandError(f"--force and --abandon act on a whole run, and {job} is one job; nothing was canceled")


async def _cancel_run(space: Namespace, run: Run, wanted: CancelMode, note: Note) -> None:
    if (mode := await cancel_run(space, run, wanted, note)) is None:
        terminal.say(f"{run.name} has already ended: {state_of(run.status)}.")
    elif not can_cancel(run, wanted):
        terminal.say(f"{run.name} has ended, but has left a pod, which is given up if it outlasts its grace period.")
    else:
        follows = outlook.after_cancel(run, mode, is_protected=await _is_protected_stand_in(space, run))
        terminal.say(": ".join(filter(None, [f"Canceling {run.name}", follows])) + ".")


async def _cancel_jobs(space: Namespace, run: Run, wanted: list[str], note: Note) -> None:
    # One wrong name cancels nothing in this run.
    named = {key: jobs_named(run, key) for key in wanted}
    for key, legs in named.items():
        if await cancel_job(space, run, key, note):
            terminal.say(f"Canceling {key} of {run.name}: {outlook.after_canceling_job(legs)}.")
        elif all(leg.final for leg in legs.values()):
            states = ", ".join(sorted(set(map(state_of, legs.values()))))
            terminal.say(f"{key} of {run.name} has already ended: {states}.")
        else:
            terminal.say(f"{run.name} has already ended: {state_of(run.status)}.")


def _holds_a_group(run: Run) -> bool:
    return any(each.group and each.granted_at and not each.final for each in run.status.members.values())


async def _is_protected_stand_in(space: Namespace, run: Run) -> bool:
    if run.kind is Kind.RUN or not _holds_a_group(run):
        return False
    for name in groups_of(run.namespace, run.status):
        # The cancel is stored by now, so a failure here must not read as its failure.
        with suppress(ApiError):
            if effective_policy(Group.among(await space.beside(name.namespace).groups(), name).objects).protected:
                return True
    return False
