"""Tells who holds a group, who waits for it, and under which policy."""

from collections.abc import Iterator
from datetime import timedelta

from onelane.api.fields import format_duration, quoted
from onelane.api.group import MemberRef
from onelane.cli.reports import words
from onelane.cli.reports.directory import GroupView
from onelane.cli.reports.standing import MAX_HOLDERS
from onelane.cli.reports.why import holders, unanswered, waits
from onelane.cli.reports.why.facts import Scene
from onelane.cli.reports.why.run_story import Explanation


def explain_group(view: GroupView, scene: Scene) -> Explanation:
    members = [text for holder in view.holders[:MAX_HOLDERS] for text in holders.describe(holder, view, scene)]
    if len(view.holders) > MAX_HOLDERS:
        members.append(f"It is also held by {words.first_few(view.holders[MAX_HOLDERS:], _title)}.")
    if view.queue:
        waiting = words.first_few(view.queue, lambda each: f"{_title(each)} ({words.span(each.since, scene.now)})")
        members.append(f"Waiting, in this order: {waiting}.")
    terms = [*waits.describe_closure(view, scene.now, is_paused=True), *_about_policy(view)]
    paragraphs = [list(unanswered.describe(scene.unanswered, scene.now)), members + terms]
    return Explanation(f"The group {quoted(view.name.title)} {_state(view)}.", [each for each in paragraphs if each])


def explain_pattern(view: GroupView, scene: Scene) -> Explanation:
    """`view` is that of a group which is named like the pattern."""
    ruled = (each for each in scene.directory.views() if each.pattern is view.pattern)
    busy = [each for each in ruled if each.holders or each.queue]
    lines = [f"The group {quoted(each.name.title)} {_state(each)}." for each in busy[: words.MAX_LISTED]]
    terms = [*waits.describe_closure(view, scene.now, is_paused=True), *_about_policy(view)]
    headline = f"The pattern {quoted(view.name.title)} sets the policy of {words.count(len(busy), 'busy group')}."
    return Explanation(headline, [lines + terms])


def _state(view: GroupView) -> str:
    limit = view.policy.limit
    held = f"is held by {_title(view.holders[0])}" if view.holders else "is free"
    held = f"has {view.taken} of its {limit} places taken" if limit > 1 and view.holders else held
    return f"{'is paused, ' * bool(view.pausing)}{held}, and has {words.count(len(view.queue), 'waiter')}"


def _about_policy(view: GroupView) -> Iterator[str]:
    declared, policy = view.declaration, view.policy
    if declared is None or declared.automatic:
        yield "Nothing declares it, so it has one place, and each member's own queue setting counts."
        return
    settings = policy.model_dump(by_alias=True, exclude_defaults=True, exclude={"group", "pattern", "paused", "limit"})
    terms = ", ".join(f"{name}: {_setting(value)}" for name, value in ({"limit": policy.limit} | settings).items())
    whence = f", with the pattern {quoted(declared.title)}," if declared.is_pattern else ""
    yield f"The ConcurrencyGroup {declared.name}{whence} sets its policy: {terms}."
    yield from waits.describe_duplicates(view)


def _setting(value: object) -> str:
    if isinstance(value, timedelta):
        return format_duration(value)
    if isinstance(value, list):
        return f"[{words.first_few(value)}]"
    return str(value).lower()


def _title(member: MemberRef) -> str:
    return words.member_title(member.run, member.job) + (f" of {member.namespace}" if member.uid else "")
