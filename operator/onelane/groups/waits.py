"""Who waits for whom, across all groups. Deadlocks and the reach of a pause are both read from this.

Only two kinds of holder can be held up: a run, by one of its jobs, and a member that has some of its several groups.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from onelane.api.ledger import Entry, Ledger, MemberId, places_taken
from onelane.api.objects import Key
from onelane.groups.turns import Footing, Turn, must_give_back, turn_in


class Waits:
    def __init__(self, ledgers: Mapping[Key, Ledger], paused: Collection[Key]) -> None:
        """`ledgers` are by group, in all namespaces, and hold no member that has ended."""
        self._ledgers = ledgers
        footings: dict[MemberId, list[Footing]] = defaultdict(list)
        for group, ledger in ledgers.items():
            for entry in ledger.entries:
                footings[entry.member].append(Footing(group, ledger.limit, group in paused, entry))
        self.footings = {member: each for member, each in footings.items() if not self._is_leaving(each)}
        self.waiters = {
            entry.member: entry for one in ledgers.values() for entry in one.waiters if entry.member in self.footings
        }
        # By a run's UID.
        self.waiting_jobs: dict[str, list[MemberId]] = defaultdict(list)
        for uid, job in self.waiters:
            if job and (uid, None) in self.footings:
                self.waiting_jobs[uid].append((uid, job))
        self._giving_back = {member for member in self.waiters if must_give_back(self.footings[member])}

    def behind(self, stuck: Collection[MemberId]) -> dict[MemberId, set[MemberId]]:
        """Each waiter that cannot be granted while these members keep what they hold, with those that it waits for."""
        found: dict[MemberId, set[MemberId]] = defaultdict(set)
        for group in self._ledgers:
            for waiter, blockers in self._behind_in(group, stuck):
                found[waiter].update(blockers)
        return dict(found)

    def _behind_in(self, group: Key, stuck: Collection[MemberId]) -> Iterator[tuple[MemberId, list[MemberId]]]:
        ledger = self._ledgers[group]
        holders = [each for each in ledger.holders if each.member in stuck and each.member not in self._giving_back]
        free, holding = ledger.limit - places_taken(holders, ledger.limit), [each.member for each in holders]
        # The first ready waiter that does not fit. Nobody overtakes it.
        ahead: Entry | None = None
        for waiter in (each for each in ledger.waiters if holders and each.member in self.waiters):
            if waiter.places(ledger.limit) > free:
                yield waiter.member, holding
                ahead = ahead or (waiter if self._is_ready(group, waiter) else None)
            elif ahead:
                yield waiter.member, [ahead.member]

    def _is_ready(self, group: Key, waiter: Entry) -> bool:
        footings = self.footings[waiter.member]
        is_paused = any(each.is_paused for each in footings)
        return not (waiter.joining or is_paused) and turn_in(group, footings) is Turn.READY

    def _is_leaving(self, footings: list[Footing]) -> bool:
        """A holder that one group cancels goes on if another protects it."""
        occupies_all = all(each.entry and each.entry.occupies for each in footings)
        is_protected = occupies_all and any(each.is_held and self._ledgers[each.group].protected for each in footings)
        return any(each.is_turned_away for each in footings) and not is_protected


def behind_a_pause(ledgers: Mapping[Key, Ledger], paused: Collection[Key], busy: Collection[str]) -> set[MemberId]:
    """The waiters that nothing but a resume can let in, though none of their own groups is paused.

    `busy` are the UIDs of the runs that have a job at work, and so lose no time yet.
    """
    waits = Waits(ledgers, paused)
    in_a_pause = {member for member in waits.waiters if any(each.is_paused for each in waits.footings[member])}
    stalled = set(in_a_pause)
    while True:
        runs = {(uid, None) for uid, jobs in waits.waiting_jobs.items() if uid not in busy and stalled >= set(jobs)}
        if (behind := waits.behind(stalled | runs).keys()) <= stalled:
            return stalled - in_a_pause
        stalled |= behind
