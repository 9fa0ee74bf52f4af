"""Tells of a group's places, and of who waits for them in which order."""

from collections.abc import Iterator, Sequence

from onelane.api.group import MemberRef
from onelane.api.spec import QueueMode
from onelane.cli.reports import words
from onelane.cli.reports.standing import Standing
from onelane.cli.reports.why.facts import Scene

_WAITERS_READ = 20


def waiters_to_read(standing: Standing) -> list[MemberRef]:
    """Only its run tells where else a waiter with several groups waits."""
    listed = [*standing.ahead, *standing.behind[: words.MAX_LISTED]]
    return [each for each in listed if each.several][:_WAITERS_READ]


def waits_elsewhere(waiter: MemberRef, standing: Standing, scene: Scene) -> Standing | None:
    """For another waiter of the same group: the group on whose account it is passed over here."""
    run = scene.look_up(waiter) if waiter.several else None
    theirs = scene.members_of(run).get(waiter.job, ()) if run else ()
    return next((each.waits_for for each in theirs if each.view.name.key == standing.view.name.key), None)


def contenders(standing: Standing, scene: Scene) -> list[MemberRef]:
    """Those ahead that are not known to be passed over."""
    ahead = (each for each in standing.ahead if not _is_left_in_pause(each, standing))
    return [each for each in ahead if not waits_elsewhere(each, standing, scene)]


def keeper(standing: Standing, scene: Scene) -> MemberRef | None:
    """The waiter ahead for which the free places are kept, though they would do for this member."""
    view = standing.view
    if standing.is_paused or standing.waits_for or standing.places > view.free:
        return None
    return next((each for each in contenders(standing, scene) if view.places_of(each) > view.free), None)


def describe_places(standing: Standing) -> Iterator[str]:
    view, limit = standing.view, standing.view.policy.limit
    if limit == 1:
        return
    if not (standing.has_weights or standing.is_one_of_several):
        yield f"{view.taken} of the group's {limit} places are taken."
        return
    needs = "all of them" if standing.places == limit else standing.places
    yield f"{view.free} of the group's {limit} places {'is' if view.free == 1 else 'are'} free, and it needs {needs}."
    if standing.claim.weight not in ("all", standing.places):
        yield f"Its weight of {standing.claim.weight} counts as the limit."


def describe_order(standing: Standing, scene: Scene) -> Iterator[str]:
    ahead = standing.ahead
    if len(ahead) > 1 and not standing.is_plain:
        yield f"It is number {len(ahead) + 1} in line, behind:"
        yield from (f"- {_title(each, standing, scene)}" for each in ahead[: words.MAX_LISTED])
        if len(ahead) > words.MAX_LISTED:
            yield f"- and {len(ahead) - words.MAX_LISTED} more"
    elif ahead:
        yield f"It is number {len(ahead) + 1} in line, behind {listed(ahead, standing, scene)}."
    elif standing.holders or standing.is_paused:
        yield "It is next in line."
    else:
        yield "The group shows no holder right now."
        yield f"Its status says: {standing.member.message}"
    priority = standing.claim.priority
    if priority and standing.queue is not QueueMode.MAX:
        yield f"Its priority of {priority} counts only under queue: max."
    elif priority or any(each.priority for each in ahead):
        yield f"Its own priority is {priority if standing.queue is QueueMode.MAX else 0}, and higher ones go first."
    if heavy := keeper(standing, scene):
        who, needs = words.member_title(heavy.run, heavy.job), standing.view.places_of(heavy)
        yield f"What is free is kept for {who}, which needs {needs} places: nobody passes a waiter for being lighter."


def listed(members: Sequence[MemberRef], standing: Standing, scene: Scene) -> str:
    return words.first_few(members, lambda each: _title(each, standing, scene))


def _title(waiter: MemberRef, standing: Standing, scene: Scene) -> str:
    known = "; ".join(filter(None, _about_waiter(waiter, standing, scene)))
    return f"{words.member_title(waiter.run, waiter.job)} ({known})"


def _about_waiter(waiter: MemberRef, standing: Standing, scene: Scene) -> Iterator[str | None]:
    yield f"namespace {waiter.namespace}" if standing.is_shared else None
    yield waiter.about
    if waiter.promoted:
        promotion = standing.view.promotion_of(waiter)
        yield promotion.story.replace("P", "p", 1) if promotion else "promoted"
    yield f"priority {waiter.priority}" if waiter.priority else None
    yield f"weight {waiter.weight}" if waiter.weight != 1 else None
    yield f"waiting {words.span(waiter.since, scene.now)}"
    if other := waits_elsewhere(waiter, standing, scene):
        yield f"passed over while it waits for {other.view.title_from(scene.namespace)}"
    elif _is_left_in_pause(waiter, standing):
        yield "passed over while the pause lasts"
    elif waiter.several and not scene.look_up(waiter):
        yield "may be passed over, as it needs other groups too"


def _is_left_in_pause(waiter: MemberRef, standing: Standing) -> bool:
    """A pause that the member itself may pass."""
    if standing.is_paused or not standing.view.pausing:
        return False
    promotion = standing.view.promotion_of(waiter)
    return not (promotion and promotion.through_pause)
