"""Tells a group how far its members have come in their other groups. It only orders them, so the cache will do."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from functools import cache, cached_property, partial

from onelane.api.group import Policy
from onelane.api.ledger import Ledger, MemberId, places_taken
from onelane.api.objects import Key
from onelane.controller.reconcile import Reconciler, Subject
from onelane.groups import line, turns
from onelane.groups.membership import Request, is_leg_outside_full_queue
from onelane.groups.queue import Standing
from onelane.groups.turns import Footing, Turn

# Another group that takes longer to answer has a fault, which must not hold up this one.
_PATIENCE = timedelta(seconds=3)


class Standings(Reconciler):
    @cached_property
    def _expected_since(self) -> dict[Key, dict[MemberId, datetime]]:
        """By group, since when places have been kept for each member."""
        return {}

    def read(
        self, group: Key, ledger: Ledger, newcomers: Sequence[Request], confirmed: Collection[MemberId] | None = None
    ) -> dict[MemberId, Standing]:
        """If `confirmed` is given, only those members count as having joined everywhere."""
        members = [(entry.member, self._tracker.requests_of(group, entry)) for entry in ledger.entries if entry.several]
        members += [(each.member, self._tracker.requests_beside(each)) for each in newcomers if each.several]
        next_up, policy = cache(self._next_up), cache(self._tracker.policy)
        found = {}
        for member, requests in members:
            if own := next((each for each in requests if each.group_key == group), None):
                footings = [self._footing(each, policy(each.name)) for each in requests]
                turn = turns.turn_in(group, footings, partial(_is_next_in, next_up, member))
                if any(self._is_held_back(each, policy(each.name)) for each in requests if each is not own):
                    turn = Turn.BLOCKED
                others = [each for each in footings if each.group != group]
                has_joined = turns.has_joined(others) and (confirmed is None or member in confirmed)
                found[member] = Standing(own, turn, has_joined, any(each.is_turned_away for each in others))
        return self._within_patience(group, ledger, found)

    def _footing(self, request: Request, policy: Policy) -> Footing:
        entry = self._cache.ledger(request.group_key).by_member.get(request.member)
        return Footing(request.group_key, policy.limit, policy.paused, entry, request.ticket)

    def _is_held_back(self, request: Request, policy: Policy) -> bool:
        return is_leg_outside_full_queue(request.member, self._cache.ledger(request.group_key), policy)

    def _next_up(self, group: Key) -> set[MemberId]:
        """Those that have a place once the group has noticed who has ended."""
        ledger, is_active = self._cache.ledger(group), partial(self._tracker.is_active, group)
        free = ledger.limit - places_taken(filter(is_active, ledger.holders), ledger.limit)
        return {
            each.member for each in line.next_up(ledger.waiters, free, ledger.limit, lambda one: not is_active(one))
        }

    def _within_patience(self, group: Key, ledger: Ledger, found: dict[MemberId, Standing]) -> dict[MemberId, Standing]:
        now, before = self._clock(), self._expected_since.pop(group, {})
        waiting = ((each, found[each.member].turn) for each in ledger.waiters if each.member in found)
        expected = (each.member for each, turn in waiting if turn is Turn.SOON or (each.joining and turn is Turn.READY))
        if since := {member: before.get(member, now) for member in expected}:
            self._expected_since[group] = since
        for member, time in since.items():
            if now < time + _PATIENCE:
                self._requeue_at(Subject.GROUP, group, time + _PATIENCE)
            elif not (found[member].has_joined and found[member].turn is Turn.READY):
                found[member] = found[member]._replace(turn=Turn.BLOCKED)
        return found


def _is_next_in(next_up: Callable[[Key], set[MemberId]], member: MemberId, group: Key) -> bool:
    return member in next_up(group)
