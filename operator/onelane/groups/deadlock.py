"""Finds runs that wait for each other's groups.

Only a run holds one group while it waits for another, through one of its jobs. A job that holds a group, or a
member that is being stopped, will leave by itself.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from onelane.api.ledger import Entry, Ledger, State
from onelane.api.objects import Key


@dataclass(frozen=True)
class Deadlock:
    youngest: Entry
    others: tuple[str, ...]
    groups: frozenset[Key]


def find(ledgers: Mapping[Key, Ledger]) -> list[Deadlock]:
    """`ledgers` are by group, in all namespaces."""
    waits_for: dict[str, set[Key]] = defaultdict(set)
    for key, ledger in ledgers.items():
        for entry in ledger.waiters:
            if entry.job:
                waits_for[entry.uid].add(key)
    blockers = {
        key: [e for e in ledger.entries if e.state is State.HOLDING and e.job is None and e.uid in waits_for]
        for key, ledger in ledgers.items()
    }
    # Assume that every group is stuck, then let go of those that have a holder who can finish.
    stuck = set(ledgers)
    while True:
        blockers = {key: [e for e in blockers[key] if waits_for[e.uid] & stuck] for key in stuck}
        still_stuck = {key for key in stuck if len(blockers[key]) >= ledgers[key].limit}
        if still_stuck == stuck:
            break
        stuck = still_stuck

    runs = {entry.uid: entry for key in stuck for entry in blockers[key]}
    edges = {uid: {e.uid for key in waits_for[uid] & stuck for e in blockers[key]} for uid in runs}
    reach = {uid: _reachable(uid, edges) for uid in runs}
    found = []
    for uid, entry in sorted(runs.items()):
        cycle = [runs[other] for other in reach[uid] if uid in reach[other]]
        if cycle and max(cycle, key=lambda member: (member.born, member.uid)) is entry:
            groups = frozenset(key for other in reach[uid] for key in waits_for[other] & stuck)
            found.append(Deadlock(entry, tuple(sorted(other.run for other in cycle if other is not entry)), groups))
    return found


def _reachable(start: str, edges: Mapping[str, set[str]]) -> set[str]:
    seen: set[str] = set()
    frontier = edges[start]
    while frontier:
        seen |= frontier
        frontier = {following for uid in frontier for following in edges[uid]} - seen
    return seen
