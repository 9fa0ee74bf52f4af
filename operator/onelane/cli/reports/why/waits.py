"""Tells what keeps a member waiting: in each of its groups, and beyond them."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from onelane.api import names
from onelane.api.fields import quoted
from onelane.api.objects import GroupObject
from onelane.api.spec import QueueMode
from onelane.cli.reports import origin, words
from onelane.cli.reports.directory import GroupView
from onelane.cli.reports.standing import MAX_HOLDERS, Standing, obstacles_of
from onelane.cli.reports.why import chain, holders, line
from onelane.cli.reports.why.chain import Chain, End, Link
from onelane.cli.reports.why.facts import Facts


def describe(standings: Sequence[Standing], facts: Facts) -> Iterator[list[str]]:
    """The paragraphs for one waiter. A plain one has a single paragraph."""
    first, obstacles = standings[0], obstacles_of(standings)
    chains = {each: found for each in obstacles if (found := chain.follow(each, facts))}
    clock = _about_clock(standings, list(chains.values()), facts)
    if not first.is_one_of_several:
        story = list(_about_only_group(first, chains.get(first), facts))
        yield from ([story, [*_about_chain(chains[first], facts), clock]] if chains else [[*story, clock]])
        return
    yield [*_summary(standings), clock]
    for each in obstacles:
        yield list(_about_missing_group(each, chains.get(each), facts))
        if each in chains:
            yield list(_about_chain(chains[each], facts))
    for each in standings:
        if each not in obstacles:
            yield list(_about_other_group(each, facts))


def describe_source(standing: Standing, now: datetime) -> Iterator[str]:
    """Where the group's name and policy come from, and the resume that the member has waited for."""
    member, view, is_listed = standing.member, standing.view, standing.is_one_of_several
    # That a name is fixed only matters to a member that has lost its place under it.
    if standing.derivation and (standing.derivation[1] or (standing.rival and member.final and not is_listed)):
        yield origin.describe_derivation(*standing.derivation, standing.group if is_listed else None)
    if pattern := view.pattern:
        whose = f"The policy of {quoted(standing.group)}" if is_listed else "The group's policy"
        yield f"{whose} comes from the pattern {quoted(pattern.title)}, in the ConcurrencyGroup {pattern.name}."
    notes = (each.last_change for each in view.objects if each.last_change and not view.pausing)
    since, until = member.queued_at or now, member.granted_at or member.finished_at or now
    for note in notes:
        # A status counts whole seconds in places, and a note does not.
        if not note.paused and since <= note.time and note.time.replace(microsecond=0) <= until:
            yield words.deed(note, f"The group {quoted(standing.group)} was resumed", note.time, now)


def _summary(standings: Sequence[Standing]) -> Iterator[str]:
    who = words.subject(standings[0].job)
    held = [quoted(each.group) for each in standings if each.is_held]
    lacking = [quoted(each.group) for each in standings if each.view.is_visible and not each.is_held]
    parts = [f"{verb} {words.series(groups)}" for verb, groups in (("holds", held), ("lacks", lacking)) if groups]
    state = f" It {', and '.join(parts)}." if parts else ""
    yield f"{who} starts once it holds all its groups.{state}"


def _about_only_group(standing: Standing, followed: Chain | None, facts: Facts) -> Iterator[str]:
    if standing.is_held_back:
        yield _held_back(standing)
        return
    if standing.job and standing.job != facts.sole_waiter:
        yield f"Job {standing.job} needs {standing.title}."
    yield from _about_queue(standing, followed, facts)


def _about_missing_group(standing: Standing, followed: Chain | None, facts: Facts) -> Iterator[str]:
    if standing.is_held_back:
        yield _held_back(standing)
        return
    yield f"It {'waits for' if standing.view.is_visible else 'needs'} {standing.title}."
    yield from _about_queue(standing, followed, facts)


def _about_other_group(standing: Standing, facts: Facts) -> Iterator[str]:
    if other := standing.waits_for:
        why = f"while {other.title} is paused" if other.is_paused else f"until it holds {other.title}"
        yield f"It takes no place in {standing.title}, and holds up nobody there, {why}."
    elif standing.is_held:
        yield f"It holds {standing.title} already."
    yield from describe_source(standing, facts.now)
    if standing.is_held:
        if standing.behind:
            yield f"Waiting behind it: {line.listed(standing.behind, standing, facts)}."
    elif standing.view.policy.limit > 1:
        yield from line.describe_places(standing)
    elif standing.holders:
        yield f"That group is held by {words.member_title(standing.holders[0].run, standing.holders[0].job)}."


def _held_back(standing: Standing) -> str:
    who = words.subject(standing.job)
    return f"{who} is held back, as the queue of {standing.title} is full. It joins when there is room."


def _about_queue(standing: Standing, followed: Chain | None, facts: Facts) -> Iterator[str]:
    view, policy = standing.view, standing.view.policy
    yield from describe_source(standing, facts.now)
    if not view.is_visible:
        yield f"You may not read the ConcurrencyGroups of the namespace {standing.home}, which show the queue."
        if not standing.is_one_of_several or standing.member.paused_since:
            yield f"Its status says: {standing.member.message}"
        return
    yield from describe_closure(view, facts.now, is_paused=standing.is_paused)
    yield from describe_duplicates(view)
    for holder in standing.holders[:MAX_HOLDERS]:
        is_followed = followed is not None and followed.links[0].holder == holder
        yield from holders.describe(holder, view, facts, is_followed=is_followed, with_places=standing.has_weights)
    yield from line.describe_places(standing)
    if standing.promotion:
        yield words.promoted(standing.promotion, facts.now)
    yield from line.describe_order(standing, facts)
    if standing.queue is QueueMode.SINGLE and not standing.promotion:
        whence = " from its namespace" if standing.is_shared else ""
        yield f"Under queue: single, the next to arrive{whence} takes its place."
    elif standing.queue is QueueMode.MAX and standing.claim.queue is QueueMode.SINGLE and not policy.queue:
        yield "The group is shared between namespaces, so queue: single counts as max, and it keeps its place."


def describe_closure(view: GroupView, now: datetime, *, is_paused: bool) -> Iterator[str]:
    """What keeps all out. `is_paused` is false for a waiter that may pass the pause."""
    yield from _faults(view)
    for each in view.pausing:
        yield _paused(each, "so nobody starts" if is_paused else "but this run may start all the same")
        if note := each.last_change:
            yield words.deed(note, "It was paused", note.time, now)


def describe_duplicates(view: GroupView) -> Iterator[str]:
    for each in view.objects:
        ruling = view.declaration
        if ruling and each is not ruling and each.group == ruling.group and not each.automatic:
            ignored = ", so its pause has no effect" if each.policy.paused and not view.pausing else ""
            yield f"The ConcurrencyGroup {each.name} is a duplicate of {ruling.name} and does not count{ignored}."


def _faults(view: GroupView) -> list[str]:
    """The group's own object repeats a fault of the pattern, and adds those of its Lease."""
    objects = filter(None, [view.own_object, view.declaration])
    conditions = (condition for each in objects for condition in each.status.conditions)
    return [each.message for each in conditions if (each.type, each.status) == ("Stalled", "True")][:1]


def _paused(pausing: GroupObject, effect: str) -> str:
    if pausing.is_pattern:
        return f"Every group under the pattern {quoted(pausing.title)} is paused, {effect}."
    return f"{'The group' if pausing.automatic else f'The ConcurrencyGroup {pausing.name}'} is paused, {effect}."


def _about_chain(followed: Chain, facts: Facts) -> Iterator[str]:
    last, end = followed.last, followed.end(facts)
    *first, final = (_about_link(stop, link, facts) for stop, link in zip(followed.stops, followed.links, strict=False))
    yield from (f"{each}." for each in first)
    if end is End.PAUSE:
        yield f"{final}, {_which_is_paused(last.view.pausing[0], facts.now)}."
        return
    yield f"{final}."
    if end is End.CYCLE:
        yield "That closes a cycle. Unless another holder makes room, Onelane ends one of its members with Deadlock."
    elif end is End.HIDDEN:
        yield f"You may not read the ConcurrencyGroups of the namespace {last.home}, so the chain ends here."
    elif end is End.TOO_LONG:
        yield "The chain goes on from there."
    else:
        yield from _faults(last.view)
        for holder in last.holders[:MAX_HOLDERS]:
            yield from holders.describe(holder, last.view, facts, with_places=last.has_weights)


def _about_link(stop: Standing, link: Link, facts: Facts) -> str:
    holder, waiter, here = link.holder, link.waiter, facts.run.namespace
    group = stop.view.title_from(here)
    held = f"{'A place in' if len(stop.holders) > 1 else ''} {group}".strip()
    who = words.member_title(holder.run, holder.job)
    who += "" if holder.namespace == here else f" of the namespace {holder.namespace}"
    waits = "which also needs" if waiter.job == holder.job else f"whose job {waiter.job} waits for"
    return f"{held[0].upper()}{held[1:]} is held by {who}, {waits} {waiter.view.title_from(here)}"


def _which_is_paused(pausing: GroupObject, now: datetime) -> str:
    how = f" with the pattern {quoted(pausing.title)}" if pausing.is_pattern else ""
    if (note := pausing.last_change) is None:
        return f"which is paused{how}"
    why = f": {note.reason.rstrip('.')}" if note.reason else ""
    return f"which {note.user or 'was'} paused{how} {words.span(note.time, now)} ago{why}"


def _about_clock(standings: Sequence[Standing], chains: Sequence[Chain], facts: Facts) -> str:
    first, now = standings[0], facts.now
    if deadline := first.member.queue_deadline:
        return f"It gives up in {words.span(now, deadline)}." if deadline > now else "Its time to wait is up."
    if not first.member.paused_since:
        return "It may wait without limit."
    if any(each.is_paused or not each.view.is_visible for each in standings):
        return "Its queue clock is stopped."
    if any(each.end(facts) is End.PAUSE for each in chains):
        return "Its queue clock is stopped while that pause holds it up."
    ahead = [holder for each in standings for holder in each.holders]
    if names.is_leg(first.job or "") and (not ahead or any(holder.run == first.run.name for holder in ahead)):
        return "Its queue clock is stopped while another leg of its matrix holds the group."
    ends = [*(each.last for each in chains), *obstacles_of(standings)]
    is_unseen = any(not each.view.is_visible or not all(map(facts.look_up, each.holders[:1])) for each in ends)
    if is_unseen or any(each.end(facts) is End.TOO_LONG for each in chains):
        return "Its queue clock is stopped, as a pause further on holds up a holder."
    return "Its queue clock is stopped."
