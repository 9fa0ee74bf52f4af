"""Weights, priorities and promotions in one group."""

from dataclasses import replace

import pytest

from onelane.api.fields import stored_size
from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.api.names import digest
from onelane.api.on_call import Promotion
from onelane.groups.ledger_size import size_of
from onelane.groups.policy import UNREADABLE_POLICY
from tests.unit.groups.test_queue import EMPTY, decide, request, shown


def weighing(name, born, weight=1, mode="max", *, priority=0, **more):
    plain = request(name, born, mode, **more)
    return replace(plain, claim=plain.claim.model_copy(update={"weight": weight, "priority": priority}))


def promoting(*runs, through_pause=False):
    terms = {"time": "2030-01-01T00:00:00Z", "throughPause": through_pause}
    return {digest(run, 36): Promotion(run=run, order=order, **terms) for order, run in enumerate(runs, 1)}


def test_no_lighter_waiter_passes_one_that_does_not_fit():
    ledger = decide(EMPTY, weighing("a", 1, 6), weighing("heavy", 2, 4), weighing("light", 3), limit=8)
    assert shown(ledger) == ["a holding", "heavy waiting", "light waiting"]
    assert shown(decide(ledger, weighing("hasty", 4, 1, "none"), limit=8))[-1] == "hasty refused QueueFull"
    assert shown(decide(ledger, ended=["a"], limit=8)) == ["heavy holding", "light holding"]


def test_a_weight_above_the_limit_counts_as_the_limit_and_all_stays_alone():
    for weight, after_raising in ((5, "b holding"), ("all", "b waiting")):
        ledger = decide(EMPTY, weighing("a", 1, weight), weighing("b", 2), limit=3)
        assert shown(ledger) == ["a holding", "b waiting"]
        assert shown(decide(ledger, limit=100)) == ["a holding", after_raising]


@pytest.mark.parametrize(("weight", "canceled"), [(1, ""), (2, "a"), (3, "a"), (4, "ab"), ("all", "abc")])
def test_a_newcomer_cancels_the_oldest_holders_until_it_fits(weight, canceled):
    ledger = decide(EMPTY, weighing("a", 1, 2), weighing("b", 2), weighing("c", 3), limit=5)
    ledger = decide(ledger, weighing("new", 4, weight, "single", cancels=True), limit=5)
    assert "".join(each.run for each in ledger.entries if each.state is State.STOPPING) == canceled


def test_only_a_weight_needs_the_second_format():
    ordered = decide(EMPTY, weighing("a", 1), weighing("b", 2, priority=3), promotions=promoting("b"))
    heavy = decide(ordered, weighing("c", 3, 2))
    assert [ordered.format, heavy.format, decide(heavy, ended=["c"]).format] == [1, 2, 1]


def test_the_line_goes_by_promotion_then_priority_then_arrival():
    waiters = [weighing(name, 2 + n, priority=p) for n, (name, p) in enumerate(zip("abcd", (0, 5, -1, 5), strict=True))]
    ledger = decide(EMPTY, weighing("holder", 1, priority=-9), *waiters)
    assert [each.run for each in ledger.entries] == ["holder", *"bdac"]
    promoted = decide(ledger, promotions=promoting("c", "d"))
    assert [each.run for each in promoted.waiters] == [*"dcba"]
    assert decide(promoted) == ledger


def test_priority_counts_only_under_max():
    ledger = decide(EMPTY, weighing("holder", 1), weighing("a", 2), weighing("b", 3, priority=9), queue="single")
    assert shown(decide(ledger, weighing("c", 4, priority=-9), queue="single"))[1] == "c waiting"


def test_a_promotion_through_a_pause_lets_only_that_run_start():
    frozen = decide(EMPTY, weighing("a", 1), weighing("fix", 2), paused=True, limit=2)
    assert shown(decide(frozen, paused=True, promotions=promoting("fix"))) == ["fix waiting", "a waiting"]
    through = promoting("fix", through_pause=True)
    assert shown(decide(frozen, paused=True, limit=2, promotions=through)) == ["fix holding", "a waiting"]
    assert not decide(frozen, policy=UNREADABLE_POLICY, promotions=through).holders


def test_the_next_push_does_not_supersede_a_promoted_waiter():
    ledger = decide(EMPTY, request("holder", 1), request("fix", 2))
    ledger = decide(ledger, request("push", 3), promotions=promoting("fix"))
    assert shown(ledger) == ["holder holding", "fix waiting", "push waiting"]


def test_an_entry_with_every_new_field_fits_its_estimate():
    late = Arrival(1_900_000_000.123456, 10**12)
    plain = Entry("run", "u" * 36, State.HOLDING, 1_900_000_000, late)
    numbers = {"weight": 10**17, "priority": -(10**17), "promoted": 999_999, "ticket": 10**6, "arrival": late}
    full = replace(plain, **numbers, through_pause=True, several=True, joining=True)
    sizes = [stored_size(Ledger(2, "", (each,)).encode().replace('"', "'")) for each in (plain, full)]
    assert sizes[1] - sizes[0] <= size_of(full) - size_of(plain)
