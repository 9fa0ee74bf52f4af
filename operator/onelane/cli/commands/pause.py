"""`onelane pause`."""

from contextlib import suppress
from typing import Annotated

import typer

from onelane.api.objects import GroupName
from onelane.cli import on_call_words, options, terminal
from onelane.cli.completion import group_names
from onelane.cli.target import Target
from onelane.client.find_groups import check_group_name, find_group
from onelane.client.notes import check_reason, signed
from onelane.client.pausing import duplicates, rivals, set_paused
from onelane.client.stored_runs import stored_runs
from onelane.errors import CommandError
from onelane.groups.policy import effective_object
from onelane.kube.errors import Refused
from onelane.kube.namespace import Namespace


def pause(
    group: Annotated[str, typer.Argument(metavar="GROUP", help=options.GROUP_OR_PATTERN, autocompletion=group_names)],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for those who wait.")],
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """Let a group's holders finish, and start nobody until resume.

    The group need not be in use yet. The rest of its policy stays in force, and its queue clocks stop.

    \b
    Examples:
      onelane pause production --reason "release freeze"
      onelane pause 'preview-*' --reason "cluster upgrade"
    """
    title = check_group_name(group, "GROUP")
    check_reason(reason)
    if not reason.strip():
        raise CommandError("--reason is empty; those who wait will want to know why")

    async def write(space: Namespace) -> None:
        note, objects = await signed(space, reason), await space.groups()
        before = await set_paused(space, objects, find_group(objects, space.name, title), note, paused=True)
        terminal.say(on_call_words.after_pause(before))
        for line in on_call_words.pause_notes(before, objects, () if before.is_in_use else await _named_by_runs(space)):
            terminal.note(line)
        heir = effective_object(duplicates(before))
        if before.home and heir and not heir.policy.paused and heir not in rivals(before):
            terminal.note(
                f"the pause is on the ConcurrencyGroup {before.home.name}; "
                f"if that is deleted, its duplicate {heir.name} takes over and the pause ends"
            )

    Target(namespace, context, kubeconfig).run(write)


async def _named_by_runs(space: Namespace) -> set[GroupName]:
    """Finished runs still know a group whose automatic object has been removed."""
    with suppress(Refused):
        return {group for run in await stored_runs(space) for group in run.groups}
    return set()
