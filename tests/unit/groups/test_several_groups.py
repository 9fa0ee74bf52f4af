"""What one group does with members that list others too."""

from dataclasses import replace

import pytest

from onelane.api.ledger import Arrival, Entry, State
from onelane.api.objects import Key
from onelane.groups import turns
from onelane.groups.queue import Standing
from onelane.groups.turns import Footing, Turn
from tests.unit.groups.test_queue import BUSY, EMPTY, decide, request, shown


def listing(*args, **options):
    return replace(request(*args, **options), several=True)


def standing(member, turn=Turn.READY, *, joined=True):
    return {member.member: Standing(member, turn, joined)}


def footings(*groups):
    """Each is a name and a limit, then h if it is held, p if it is paused, and ? if it has not taken the member in."""

    def footing(text):
        entry = Entry("run", "uid", State.HOLDING if "h" in text else State.WAITING, 0, Arrival(0, 0))
        return Footing(Key("ci", text[0]), int(text[1]), "p" in text, None if "?" in text else entry)

    return [footing(each) for each in groups]


@pytest.mark.parametrize(
    ("groups", "turn"),
    [
        (("a1", "b1"), Turn.READY),
        (("a8", "b1"), Turn.BLOCKED),
        (("a8", "b1h"), Turn.READY),
        (("a8", "n1"), Turn.SOON),
        (("a1", "b1?"), Turn.SOON),
        (("a1", "b1p"), Turn.BLOCKED),
    ],
)
def test_groups_with_one_place_are_taken_first(groups, turn):
    for written in (groups, groups[::-1]):
        assert turns.turn_in(Key("ci", "a"), footings(*written), lambda group: group.name == "n") is turn


@pytest.mark.parametrize(
    ("groups", "gives_back"),
    [
        (("a1h", "b1"), False),
        (("a8h", "b1"), True),
        (("a1h", "b1p"), True),
        (("a1hp", "b1h"), True),
        (("a1", "b1p"), False),
        (("a1hp",), False),
    ],
)
def test_a_gap_in_the_order_or_a_pause_gives_places_back(groups, gives_back):
    assert turns.must_give_back(footings(*groups)) is gives_back


def test_it_displaces_nobody_until_all_its_groups_have_taken_it_in():
    new = listing("new", 3, cancels=True)
    joining = decide(BUSY, new, standings=standing(new, Turn.SOON, joined=False))
    assert (shown(joining), joining.format) == (["holder holding", "waiter waiting", "new waiting"], 2)
    assert decide(joining, ended=["new"]) == BUSY
    assert shown(decide(joining, standings=standing(new))) == shown(decide(BUSY, request("new", 3, cancels=True)))


def test_one_that_another_group_has_refused_takes_no_room_from_a_newcomer():
    doomed = listing("doomed", 3, "max")
    refused = {doomed.member: Standing(doomed, Turn.BLOCKED, has_joined=False, is_turned_away=True)}
    ledger = decide(BUSY, doomed, request("new", 4, "max"), standings=refused, maxPending=2)
    assert shown(ledger)[-1] == "new waiting"

    waiter = listing("waiter", 1, "max")
    ledger = decide(
        EMPTY, waiter, doomed, request("new", 4), standings=refused | standing(waiter, Turn.BLOCKED), limit=2
    )
    assert shown(ledger) == ["new holding", "waiter waiting", "doomed waiting"]


def test_a_later_newcomer_is_not_turned_away_for_one_that_may_yet_be_refused():
    first, hasty = listing("first", 1), request("hasty", 2, "none")
    joining = decide(EMPTY, first, hasty, standings=standing(first, Turn.SOON, joined=False))
    assert shown(joining) == ["first waiting"]
    assert shown(decide(joining, hasty, ended=["first"])) == ["hasty holding"]
    assert shown(decide(joining, hasty, standings=standing(first))) == ["first holding", "hasty refused QueueFull"]


@pytest.mark.parametrize(
    ("turn", "expected"),
    [(Turn.SOON, ["list waiting", "later waiting"]), (Turn.BLOCKED, ["later holding", "list waiting"])],
)
def test_a_place_is_kept_only_for_a_member_that_is_about_to_be_ready(turn, expected):
    member = listing("list", 1, "max")
    assert shown(decide(EMPTY, member, request("later", 2, "max"), standings=standing(member, turn))) == expected


def test_a_member_that_found_the_group_free_is_not_superseded_while_it_takes_its_others():
    member = listing("list", 1)
    ledger = decide(EMPTY, member, request("later", 2), standings=standing(member, Turn.SOON))
    assert shown(ledger) == ["list waiting", "later waiting"]


def test_a_free_group_takes_a_member_in_though_its_queue_is_full_of_others_that_wait_elsewhere():
    first, second = listing("first", 1, "max"), listing("second", 2, "max")
    standings = standing(first, Turn.BLOCKED) | standing(second)
    assert shown(decide(EMPTY, first, second, standings=standings, maxPending=1)) == ["second holding", "first waiting"]


def test_two_groups_agree_on_the_newer_of_a_late_job_and_a_run():
    job, run = listing("old", 1, job="deploy", joined=9), listing("new", 5)
    held, standings = decide(EMPTY, request("holder", 0)), standing(job) | standing(run)
    for first, second in ((job, run), (run, job)):
        ledger = decide(decide(held, first, standings=standings), second, standings=standings)
        assert shown(ledger)[1:] == ["old waiting", "new refused Superseded by old"]


def test_it_keeps_its_position_when_it_gives_a_place_back():
    member = listing("list", 1, "max")
    ledger = decide(EMPTY, member, request("a", 2, "max"), request("b", 3, "max"), standings=standing(member))
    again = replace(member, ticket=1)
    ledger = decide(ledger, given_back={member.member}, standings=standing(again, Turn.BLOCKED))
    assert shown(ledger) == ["a holding", "list waiting", "b waiting"]
    assert [(each.run, each.ticket) for each in decide(ledger, ended=["a"], standings=standing(again)).holders] == [
        ("list", 1)
    ]


def test_an_old_commit_that_was_passed_while_it_waited_elsewhere_does_not_follow():
    old, new = listing("old", 1, job="deploy", commit="a"), request("new", 2, job="deploy", commit="b")
    ledger = decide(EMPTY, old, new, standings=standing(old, Turn.BLOCKED), limit=2)
    assert shown(ledger) == ["new holding", "old waiting"]
    assert shown(decide(ledger, ended=["new"], standings=standing(old), limit=2)) == ["old refused Superseded by new"]


def test_a_member_that_has_started_keeps_its_place_when_someone_else_raises_its_ticket():
    member = listing("list", 1, "max")
    ledger = decide(EMPTY, member, request("later", 2, "max"), standings=standing(member))
    forged = replace(member, ticket=1, has_grant=True)
    assert [(each.run, each.ticket) for each in decide(ledger, standings=standing(forged)).holders] == [("list", 1)]
    assert decide(ledger, standings=standing(replace(forged, has_grant=False))) == ledger
