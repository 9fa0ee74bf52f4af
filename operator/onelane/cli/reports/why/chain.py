"""Follows a wait through the holders that are themselves waiting, to what holds up them all."""

from collections import deque
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from onelane.api.group import MemberRef
from onelane.cli.reports.standing import Standing, obstacles_of
from onelane.cli.reports.why.facts import Scene
from onelane.client.states import is_waiting

MAX_LINKS = 5
_HOLDERS_FOLLOWED = 10


class End(StrEnum):
    """What the last group of a chain comes to. Of several chains, the one whose end is listed first is told."""

    PAUSE = "pause"
    CYCLE = "cycle"
    TOO_LONG = "tooLong"
    HIDDEN = "hidden"
    HOLDER = "holder"


class Link(NamedTuple):
    """A holder of one group, and where it or one of its jobs waits for the next."""

    holder: MemberRef
    waiter: Standing


class Chain(NamedTuple):
    start: Standing
    links: tuple[Link, ...] = ()

    @property
    def stops(self) -> list[Standing]:
        return [self.start, *(link.waiter for link in self.links)]

    @property
    def last(self) -> Standing:
        return self.stops[-1]

    def end(self, scene: Scene) -> End:
        if self.last.is_paused:
            return End.PAUSE
        if self.last in self.stops[:-1]:
            return End.CYCLE
        if not self.last.view.is_visible:
            return End.HIDDEN
        is_cut = len(self.links) == MAX_LINKS and any(_links_from(self.last, scene))
        return End.TOO_LONG if is_cut else End.HOLDER

    def is_only_way(self, scene: Scene) -> bool:
        """Where a group has more holders, another may make room first. The operator has checked that for a pause."""
        is_confirmed = self.end(scene) is End.PAUSE and self.start.member.paused_since is not None
        return is_confirmed or all(len(each.holders) == 1 for each in self.stops[:-1])


def follow(standing: Standing, scene: Scene) -> Chain | None:
    """None unless one of the holders that it waits for is waiting too."""
    chains = (each for each in _walk(standing, scene) if each.links)
    return min(chains, key=lambda each: (list(End).index(each.end(scene)), -len(each.links)), default=None)


def holders_reached(standing: Standing, scene: Scene) -> Iterator[MemberRef]:
    for chain in _walk(standing, scene):
        yield from chain.last.holders[:_HOLDERS_FOLLOWED]


def _walk(start: Standing, scene: Scene) -> Iterator[Chain]:
    """The shortest chain to each waiter that can be reached, and each one that closes a cycle."""
    if not is_waiting(start.member) or start.is_held or start.waits_for:
        return
    seen, frontier = {start}, deque([Chain(start)])
    while frontier:
        yield (chain := frontier.popleft())
        if chain.end(scene) is not End.HOLDER:
            continue
        for link in _links_from(chain.last, scene):
            if link.waiter not in seen or link.waiter in chain.stops:
                seen.add(link.waiter)
                frontier.append(Chain(start, (*chain.links, link)))


def _links_from(standing: Standing, scene: Scene) -> Iterator[Link]:
    """A holder waits if it lacks another of its groups, and a run also if one of its jobs does."""
    for holder in standing.holders[:_HOLDERS_FOLLOWED]:
        run, reached = scene.look_up(holder), set()
        for job, standings in scene.members_of(run).items() if run else ():
            if holder.job in (None, job) and is_waiting(standings[0].member):
                for waiter in obstacles_of(standings):
                    # One leg speaks for a matrix. A group that is handing over may list a holder that still waits.
                    if waiter.view not in reached and (job, waiter.view) != (holder.job, standing.view):
                        reached.add(waiter.view)
                        yield Link(holder, waiter)
