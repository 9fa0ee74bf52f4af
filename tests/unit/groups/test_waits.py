"""Cycles through lists and weights, and how far a pause reaches."""

from collections import Counter

import pytest

from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.groups import deadlock
from onelane.groups.waits import behind_a_pause


def groups(**written):
    """Each is `holders | waiters`, or `limit | holders | waiters`. A later letter is a younger run.

    `a/j` is a job of `a`, `a*` has the weight all, and a member that stands in two groups has a list.
    """
    parts = {name: ["1", *text.split("|")][-3:] for name, text in written.items()}
    count = Counter(member.rstrip("*") for _, *sides in parts.values() for member in " ".join(sides).split())

    def entry(text, state):
        run, _, job = (member := text.rstrip("*")).partition("/")
        terms = {"weight": "all" if "*" in text else 1, "several": count[member] > 1}
        return Entry(run, run, state, 0, Arrival(ord(run), 0), job or None, **terms)

    def ledger(limit, holders, waiters):
        sides = {State.HOLDING: holders, State.WAITING: waiters}
        return Ledger(2, "", tuple(entry(t, state) for state, side in sides.items() for t in side.split()), int(limit))

    return {name: ledger(*each) for name, each in parts.items()}


@pytest.mark.parametrize(
    ("ledgers", "started", "victims"),
    [
        # Lists alone, even when an edit of a limit has left one holding out of order.
        (groups(A="a | b", B="b | a"), "", []),
        (groups(A="b | a/j", B="a | b"), "a", ["b"]),
        (groups(A="a | b/j", B="b | a"), "b", ["a"]),
        (groups(A="a/j | b/j", B="b | a/j"), "ab", ["b/j"]),
        (groups(A="a | b/j", B="a |", C="b | a/j"), "b", ["a"]),
        # There is a free place, but nobody may pass the heavy waiter.
        (groups(A="2 | b | a* c/j", B="c | b/j"), "bc", ["c"]),
        (groups(A="2 | b | c/j a*", B="c | b/j"), "bc", []),
        # The heavy waiter is passed over while it waits for another group.
        (groups(A="2 | b | a* c/j", B="c | b/j", C="z | a"), "bcz", []),
    ],
)
def test_with_a_list_in_the_cycle_a_member_that_has_not_started_ends_first(ledgers, started, victims):
    assert [each.victim.title for each in deadlock.find(ledgers, (), started)] == victims


def test_a_member_that_gives_back_for_a_pause_is_in_no_cycle():
    assert deadlock.find(groups(A="b | a/j", B="a | b"), paused={"B"}) == []


@pytest.mark.parametrize(
    ("ledgers", "busy", "behind"),
    [
        (groups(A="a | b c/j", P="| a/j"), "", "b c/j"),
        (groups(A="a | b", P="| a/j"), "a", ""),
        (groups(A="a | b", P="| a/j", B="z | a/k"), "", ""),
        (groups(A="a | b/j", B="b | c", P="| a/j"), "", "b/j c"),
        (groups(A="b | c", B="a | b", P="| a/j"), "", "b c"),
        (groups(A="2 | a z | b", P="| a/j"), "", ""),
        (groups(A="2 | a | b* c", P="| a/j"), "", "b c"),
        # A holder of the paused group is at work, and a list gives back at once.
        (groups(A="a | b", P="a |"), "", ""),
        (groups(A="a | b", P="| a"), "", ""),
    ],
)
def test_a_pause_reaches_those_that_only_a_resume_can_let_in(ledgers, busy, behind):
    found = behind_a_pause(ledgers, {"P"}, busy)
    assert sorted("/".join(filter(None, member)) for member in found) == behind.split()
