"""`onelane resume`."""

from collections.abc import Collection
from typing import Annotated

import typer

from onelane.api.fields import quoted
from onelane.api.objects import GroupObject
from onelane.cli import on_call_words, options, terminal
from onelane.cli.completion import paused_names
from onelane.cli.target import Target
from onelane.client import hints
from onelane.client.find_groups import Group, check_group_name, find_group
from onelane.client.notes import check_reason, signed
from onelane.client.pausing import (
    duplicates,
    groups_matching,
    own_pauses,
    paused_titles,
    pausing_pattern,
    rivals,
    set_paused,
)
from onelane.errors import CommandError
from onelane.groups.policy import effective_object
from onelane.kube.namespace import Namespace


def resume(
    group: Annotated[str, typer.Argument(metavar="GROUP", help=options.GROUP_OR_PATTERN, autocompletion=paused_names)],
    reason: options.Reason = None,
    namespace: options.NamespaceOption = None,
    context: options.ContextOption = None,
    kubeconfig: options.KubeconfigOption = None,
) -> None:
    """End the pause of a group, so that its waiters start in turn.

    \b
    Examples:
      onelane resume production
      onelane resume 'preview-*' --reason "upgrade done"
    """
    title = check_group_name(group, "GROUP")
    check_reason(reason)

    async def write(space: Namespace) -> None:
        note, objects = await signed(space, reason), await space.groups()
        before = await set_paused(space, objects, find_group(objects, space.name, title), note, paused=False)
        _report(before, objects)
        for each in duplicates(before):
            if each.policy.paused and before.home and not (own_pauses(before) and each in rivals(before)):
                terminal.note(
                    f"the ConcurrencyGroup {each.name} says paused: true, but it is a duplicate; "
                    f"that has no effect unless {before.home.name} is deleted"
                )

    Target(namespace, context, kubeconfig).run(write)


def _report(before: Group, objects: Collection[GroupObject]) -> None:
    if obstacle := _obstacle(before):
        lifted = "has lost its own pause, but " if own_pauses(before) else ""
        raise CommandError(f"{before} {lifted}stays paused, as {obstacle}")
    if own_pauses(before):
        terminal.say(on_call_words.after_resume(before))
        if left := [quoted(each.name.title) for each in groups_matching(before, objects) if own_pauses(each)]:
            terminal.note(f"still paused by name: {on_call_words.listed(left)}")
        return
    paused = on_call_words.listed([quoted(title) for title in paused_titles(objects)])
    if not before.objects:
        others = f"paused there: {paused}" if paused else "nothing is paused there"
        raise CommandError(f"the namespace {before.name.namespace} has no group {quoted(before.name.title)}; {others}")
    terminal.say(f"Nothing to resume: {before} is not paused.")
    if paused:
        terminal.note(f"paused in this namespace: {paused}")


def _obstacle(group: Group) -> str | None:
    if pattern := pausing_pattern(group):
        title, resume_all = quoted(pattern.title), hints.onelane("resume", pattern.title)
        return (
            f"its pattern {title} {on_call_words.is_paused([pattern])}; "
            f"let one run pass with promote --through-pause, or resume all its groups: {resume_all}"
        )
    if (ruling := effective_object(group.objects)) and ruling.unreadable:
        return f"the ConcurrencyGroup {ruling.name} cannot be read: {ruling.fault}"
    return None
