"""How to take away each safeguard of lists, weights and pauses. One that another backs up goes with that other."""

from dataclasses import replace
from unittest import mock

from onelane.api import ledger
from onelane.controller.reconcilers import waits as waits_reconciler
from onelane.controller.reconcilers.departures import Departures
from onelane.groups import displacement, line, queue, turns, waits
from onelane.groups.membership import Membership
from onelane.groups.queue import Queue
from onelane.groups.turns import Footing
from onelane.runs import stand_in

_must_give_back, _places, _next_up = turns.must_give_back, ledger.places, line.next_up
_settle, _contest = Queue._settle, Queue._contest
_promoted, _is_newer = queue._promoted, displacement.is_newer

# Several groups


def _as_written(footings):
    return list(footings)


def _by_name(footings):
    return sorted(footings, key=lambda each: each.group)


def _gives_back_only(*, in_a_pause):
    def must_give_back(footings):
        return any(each.is_paused for each in footings) == in_a_pause and _must_give_back(footings)

    return [(turns, "must_give_back", must_give_back)]


def _is_held_by_any_ticket(footing):
    return footing.entry is not None and footing.entry.state is ledger.State.HOLDING


async def _believe_the_ticket(*_):
    return True


def _displace_at_once(group, waiter):
    if standing := group._standings.get(waiter.member):
        group._displace(waiter, group._contest(standing.request, waiter))
    if waiter in group.waiters:
        _settle(group, waiter)


def _newer_in_one_group_only(group, request, entry):
    with mock.patch.object(
        displacement, "is_newer", lambda one, other: _is_newer(one, other) == (request.group == "red")
    ):
        return _contest(group, request, entry)


def _every_waiter_is_stuck(graph, group, stuck):
    listed = graph._ledgers[group]
    for waiter in (each for each in listed.waiters if each.member in graph.waiters):
        if others := [each.member for each in listed.entries if each.member in stuck and each is not waiter]:
            yield waiter.member, others


# Weights and order


def _whoever_fits(waiters, free, limit, is_blocked):
    for waiter in waiters:
        if not is_blocked(waiter) and waiter.places(limit) <= free:
            free -= waiter.places(limit)
            yield waiter


def _nobody_is_passed_over(waiters, free, limit, is_blocked):
    return (each for each in _next_up(waiters, free, limit, lambda each: False) if not is_blocked(each))


def _any_promotion_passes_a_pause(entry, promotions):
    entry = _promoted(entry, promotions)
    return replace(entry, through_pause=bool(entry.promoted))


REMOVALS = {
    "one-order-of-groups": [(turns, "in_order", _as_written)],
    "single-places-first": [(turns, "in_order", _by_name)],
    "giving-back-after-an-edit": _gives_back_only(in_a_pause=True),
    "giving-back-in-a-pause": _gives_back_only(in_a_pause=False),
    "the-ticket": [
        (Footing, "is_held", property(_is_held_by_any_ticket)),
        (Membership, "is_in_ledger_as_holder", property(lambda each: bool(each.verdict and each.verdict.occupies))),
    ],
    "the-tickets-proof": [(Departures, "_has_given_back", _believe_the_ticket)],
    "renewing-a-ticket": [(Queue, "renew_tickets", lambda group: None)],
    "remembering-a-list": [(stand_in, "checked_by_ledgers", lambda snapshot: snapshot)],
    "joining-before-displacing": [(Queue, "_settle", _displace_at_once)],
    "one-order-of-members": [(Queue, "_contest", _newer_in_one_group_only)],
    "passing-over-the-blocked": [(line, "next_up", _nobody_is_passed_over)],
    "telling-a-wait-from-a-deadlock": [(waits.Waits, "_behind_in", _every_waiter_is_stuck)],
    "counting-weights": [(ledger, "places", lambda weight, limit: limit if weight == "all" else 1)],
    "all-is-alone": [(ledger, "places", lambda weight, limit: _places(1 if weight == "all" else weight, limit))],
    "capping-a-weight": [(ledger, "places", lambda weight, limit: limit if weight == "all" else weight)],
    "not-passing-the-heavy": [(line, "next_up", _whoever_fits)],
    "minding-priority": [(line, "rank", lambda entry: (-entry.promoted, 0))],
    "minding-promotions": [(line, "rank", lambda entry: (0, -entry.priority))],
    "a-pause-for-the-rest": [(queue, "_promoted", _any_promotion_passes_a_pause)],
    "the-chain-of-a-pause": [(waits_reconciler, "behind_a_pause", lambda *_: set())],
    "format-2-for-lists": [(ledger.Entry, "fits_format_1", property(lambda each: not (each.namespace or each.work)))],
}
