"""Finds members that wait for each other's groups, and picks the one to end."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from onelane.api import names
from onelane.api.ledger import Entry, Ledger, MemberId
from onelane.api.objects import Key
from onelane.groups.waits import Waits

_Edges = Mapping[MemberId, set[MemberId]]


@dataclass(frozen=True)
class Deadlock:
    victim: Entry
    # The names of the other runs in the cycle.
    others: tuple[str, ...]
    groups: frozenset[Key] = frozenset()
    # Whether a member with several groups is part of it.
    has_list: bool = False


def find(ledgers: Mapping[Key, Ledger], paused: Collection[Key] = (), started: Collection[str] = ()) -> list[Deadlock]:
    """`ledgers` are by group, in all namespaces. `started` are the UIDs of the runs whose work has begun."""
    waits = Waits(ledgers, paused)
    edges = _stuck(waits)
    awaited = {member for targets in edges.values() for member in targets}
    reach = {member: _reachable(member, edges) for member in awaited}
    cycles = {frozenset(other for other in reach[one] if one in reach[other]) for one in awaited} - {frozenset()}
    found = []
    for cycle in cycles:
        entries = [entry for member in cycle if (entry := waits.footings[member][0].entry)]
        has_list = any(each.several for each in entries)
        victim = _first_to_end(entries, started) if has_list else _youngest_run(entries)
        others = tuple(sorted({each.run for each in entries if each.uid != victim.uid}))
        groups = frozenset(each.group for member in reach[victim.member] for each in waits.footings[member])
        found.append(Deadlock(victim, others, groups, has_list))
    return sorted(found, key=lambda each: (each.victim.uid, each.victim.job or ""))


def _stuck(waits: Waits) -> _Edges:
    """Assumes that every member is stuck, and then lets go of those that wait for one who can finish."""
    stuck = set(waits.footings)
    while True:
        edges = waits.behind(stuck)
        for uid, jobs in waits.waiting_jobs.items():
            if stuck_jobs := edges.keys() & jobs:
                edges[uid, None] = stuck_jobs
        if edges.keys() == stuck:
            return edges
        stuck = set(edges)


def _youngest_run(cycle: list[Entry]) -> Entry:
    return max(cycle, key=lambda each: (each.job is None, each.born, each.uid))


def _first_to_end(cycle: list[Entry], started: Collection[str]) -> Entry:
    """The youngest run that loses no work, or else the youngest run's job that waits. A job in a cycle always waits."""

    def order(each: Entry) -> tuple[object, ...]:
        return each.uid not in started, each.born, each.uid, each.job is None, names.job_order(each.job or "")

    return max((each for each in cycle if each.job or each.uid not in started), key=order)


def _reachable(start: MemberId, edges: _Edges) -> set[MemberId]:
    seen: set[MemberId] = set()
    frontier = edges[start]
    while frontier:
        seen |= frontier
        frontier = {following for member in frontier for following in edges[member]} - seen
    return seen
