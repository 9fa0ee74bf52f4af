"""`onelane promote`."""

from contextlib import suppress
from typing import Annotated

import typer

from onelane.cli import on_call_words, options, terminal
from onelane.cli.completion import awaited_names, waiter_names
from onelane.cli.target import Target
from onelane.client.find import check_name
from onelane.client.find_groups import Group, check_group_name
from onelane.client.notes import check_reason, signed
from onelane.client.promoting import Waiter, find_waiter, find_waiting_guest, promote_waiter
from onelane.errors import CommandError
from onelane.groups.policy import effective_policy, promotions_of
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace

_THROUGH_PAUSE = "Let it start in a paused group, which stays paused for the rest."
_GROUP = "The group to promote it in, if it waits for several."
_FROM = "With --group: RUN is a guest from this namespace, and the group lives in yours."


def promote(
    name: Annotated[
        str, typer.Argument(metavar="RUN", help="The run's name, or RUN/JOB.", autocompletion=waiter_names)
    ],
    through_pause: Annotated[bool, typer.Option("--through-pause", help=_THROUGH_PAUSE)] = False,
    reason: options.Reason = None,
    group: Annotated[
        str | None, typer.Option("--group", metavar="GROUP", help=_GROUP, autocompletion=awaited_names)
    ] = None,
    group_namespace: options.GroupNamespace = None,
    guest: Annotated[str | None, typer.Option("--from", metavar="NAMESPACE", help=_FROM)] = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Move a waiting run, Job or lock to the front of its queue.

    It stops no holder. It takes the right to edit the group.

    \b
    Examples:
      onelane promote hotfix-x7k2p4b --through-pause --reason "checkout is down"
      onelane promote job/migrate --group db
    """
    check_reason(reason)
    title = None if group is None else check_group_name(group, "--group")
    for given in (group_namespace, guest):
        if given is not None:
            check_name(given, "a namespace")
    if guest and (group_namespace or not title):
        raise CommandError("--from needs --group, and takes no --group-namespace; -n says where the group lives")

    async def write(space: Namespace) -> None:
        if guest and title:
            waiter = await find_waiting_guest(space, name, title, guest)
        else:
            waiter = await find_waiter(space, name, title, group_namespace)
        before = await promote_waiter(space, waiter, await signed(space, reason), through_pause=through_pause)
        is_paused = effective_policy(before.objects).paused
        for line in on_call_words.after_promotion(waiter, before, through_pause=through_pause and is_paused):
            terminal.say(line)
        if waiter.job:
            terminal.note(f"a promotion covers all jobs of {waiter.run.name} in that group, not only {waiter.job}")
        if through_pause and not is_paused:
            terminal.note(f"{before} is not paused, so --through-pause does nothing")
        elif is_paused and not through_pause:
            terminal.note(f"it still waits, without --through-pause: {_paused(before)}")
        await _note_other_pauses(space, waiter)

    Target(namespace, context, kubeconfig).run(write)


async def _note_other_pauses(space: Namespace, waiter: Waiter) -> None:
    for home in sorted({each.namespace for each in waiter.other_groups}):
        with suppress(Refused):
            objects = await space.beside(home).groups()
            for other in (Group.among(objects, each) for each in waiter.other_groups if each.namespace == home):
                promotion = promotions_of(other.objects).get(waiter.uid)
                if effective_policy(other.objects).paused and not (promotion and promotion.through_pause):
                    terminal.note(f"it needs --through-pause in another group too: {_paused(other)}")


def _paused(group: Group) -> str:
    return f"{group} {on_call_words.is_paused(group.objects)}"
