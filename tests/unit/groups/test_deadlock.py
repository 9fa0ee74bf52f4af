import pytest

from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.groups import deadlock


def ledger(holders, waiters, limit=1):
    """Runs are letters, and a later letter is a younger run. `a/j` is a job of `a`, and `a!` is being stopped."""

    def entry(text, state):
        run, _, job = text.rstrip("!").partition("/")
        return Entry(run, run, State.STOPPING if "!" in text else state, 0, Arrival(ord(run), 0), job or None)

    entries = [entry(t, State.HOLDING) for t in holders.split()] + [entry(t, State.WAITING) for t in waiters.split()]
    return Ledger(1, "", tuple(entries), limit)


@pytest.mark.parametrize(
    ("ledgers", "expected"),
    [
        ([ledger("a", "b/j"), ledger("b", "a/j")], {"b": ("a",)}),
        ([ledger("c", "a/j"), ledger("a", "b/j"), ledger("b", "c/j")], {"c": ("a", "b")}),
        # One that only waits behind a cycle is no part of it, however young.
        ([ledger("a", "b/j z/j"), ledger("b", "a/j"), ledger("z", "")], {"b": ("a",)}),
        ([ledger("a", "b/j"), ledger("b", "")], {}),
        ([ledger("a/k", "b/j"), ledger("b", "a/j")], {}),
        ([ledger("a!", "b/j"), ledger("b", "a/j")], {}),
        ([ledger("a c", "b/j", limit=2), ledger("b", "a/j")], {}),
        ([ledger("a c", "b/j", limit=2), ledger("b", "a/j c/j")], {"c": ("a", "b")}),
    ],
)
def test_only_a_cycle_that_nobody_can_leave_ends_its_youngest_run(ledgers, expected):
    found = deadlock.find(dict(enumerate(ledgers)))
    assert {each.victim.run: each.others for each in found} == expected
