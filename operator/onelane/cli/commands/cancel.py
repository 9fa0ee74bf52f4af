"""`onelane cancel`."""

from typing import Annotated

import typer

from onelane.api.objects import Run
from onelane.api.status import CancelMode, JobStatus, Phase
from onelane.cli import options, terminal
from onelane.cli.completion import job_names
from onelane.cli.reports import outlook
from onelane.cli.target import Target
from onelane.client.abandon import abandon_guest
from onelane.client.find import find_run
from onelane.client.find_jobs import jobs_named
from onelane.client.runs import cancel_job, cancel_run
from onelane.client.states import state_of
from onelane.errors import CommandError
from onelane.kube.namespace import Namespace

_JOB = "Cancel only this job, or this leg as 'ID[N]'. The others go on. Repeatable."
_ABANDON = "Also give up a pod that outlasts its grace period, or a silent lock. For a lost node or client."
_GROUP = "With --abandon: RUN is a guest that holds this group of your namespace, which you may edit."
_FROM = "With --group: the guest's namespace."


def cancel(
    name: options.RunName,
    jobs: Annotated[options.Repeated, typer.Option("--job", metavar="ID", help=_JOB, autocompletion=job_names)] = None,
    force: Annotated[bool, typer.Option("--force", help="Run no clean-up jobs.")] = False,
    abandon: Annotated[bool, typer.Option("--abandon", help=_ABANDON)] = False,
    group: Annotated[str | None, typer.Option("--group", metavar="GROUP", help=_GROUP)] = None,
    guest: Annotated[str | None, typer.Option("--from", metavar="NAMESPACE", help=_FROM)] = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Cancel a run, one of its jobs or a lock, or fail a Job. This cannot be taken back.

    \b
    Examples:
      onelane cancel train-model-x7k2p4b --force
      onelane cancel sweep-4kq8zwn --job 'fit[3]'
      onelane cancel job/migrate
      onelane cancel backup --abandon --group db --from team-a -n shared
    """
    if jobs and (force or abandon or group is not None):
        raise CommandError("--force, --abandon and --group act on a whole run, so they do not go with --job")
    if group is not None and not abandon:
        raise CommandError("--group needs --abandon; to cancel a guest in the usual way, pass its namespace as -n")
    if guest is not None and group is None:
        raise CommandError("--from needs --group; without that, -n is the run's namespace")
    wanted = CancelMode.ABANDON if abandon else CancelMode.FORCE if force else CancelMode.GRACEFUL

    async def annotate(space: Namespace) -> str:
        if group is not None:
            holder = await abandon_guest(space, group, name, guest)
            follows = outlook.after_abandoning_guest(holder.kind)
            return f"Abandoning {holder.run} of the namespace {holder.namespace}: {follows}."
        run = Run.read(await find_run(space, name))
        if (mode := await cancel_run(space, run, wanted)) is None:
            return f"{run.name} has already ended: {state_of(run.status)}."
        return ": ".join(filter(None, [f"Canceling {run.name}", outlook.after_cancel(run, mode)])) + "."

    target = Target(namespace, context, kubeconfig)
    if jobs:
        target.run(lambda space: _cancel_jobs(space, name, jobs))
    else:
        terminal.say(target.run(annotate))


async def _cancel_jobs(space: Namespace, name: str, wanted: list[str]) -> None:
    run = Run.read(await find_run(space, name))
    # One wrong name cancels nothing.
    named = {key: list(jobs_named(run, key).values()) for key in wanted}
    for key, legs in named.items():
        if await cancel_job(space, run, key):
            terminal.say(f"Canceling {key} of {run.name}: {_outlook(legs)}.")
        elif all(leg.final for leg in legs):
            terminal.say(f"{key} of {run.name} has already ended: {', '.join(sorted(set(map(state_of, legs))))}.")
        else:
            terminal.say(f"{run.name} has already ended: {state_of(run.status)}.")


def _outlook(legs: list[JobStatus]) -> str:
    left = [leg for leg in legs if not leg.final]
    if any(leg.pod_uid for leg in left):
        return "its steps get SIGTERM"
    if any(leg.is_retried for leg in left):
        return "it makes no further attempt"
    return "it ends when its turn comes" if all(leg.phase is Phase.PENDING for leg in left) else "it does not start"
