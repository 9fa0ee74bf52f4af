import os
import subprocess
import sys

import pytest

from tests.simulation.fault_profile import LEASE_HUNT
from tests.simulation.safeguards import without
from tests.simulation.schedule import play, violations

SEEDS_PER_TEST = 300


@pytest.mark.parametrize("first", range(0, 4 * SEEDS_PER_TEST, SEEDS_PER_TEST))
def test_no_schedule_breaks_the_promise(first):
    for seed in range(first, first + SEEDS_PER_TEST):
        assert not violations(play(seed)), f"see: make simulate ARGS='--tell {seed}'"


@pytest.mark.parametrize(
    ("safeguard", "harm"),
    [
        ("compare-and-swap", "double_start"),
        ("compare-and-swap", "overlap"),
        ("gate", "double_start"),
        ("lease-finalizer", "overlap"),
        ("waiting-for-the-pod", "overlap"),
        ("the-grace-period", "overlap"),
        ("deleting-first", "unprotected"),
        ("checking-the-status", "false_green"),
        ("asking-the-ledger", "overlap"),
        ("remembering-grants", "old_commit_follows_new"),
        ("noticing-interference", "false_green"),
        ("waiting-for-the-reason", "false_green"),
        ("reading-events", "false_green"),
    ],
)
def test_the_harm_is_found_when_a_safeguard_is_taken_away(safeguard, harm):
    seeds = range(0, 20_000, LEASE_HUNT) if safeguard == "lease-finalizer" else range(2000)
    with without(safeguard):
        harmful = next((seed for seed in seeds if harm in dict(violations(play(seed)))), None)
    assert harmful is not None
    assert not violations(play(harmful))


def test_a_seed_gives_the_same_schedule_in_any_process():
    def story(hash_seed):
        command = [sys.executable, "-m", "tests.simulation", "--tell", "7"]
        return subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, capture_output=True).stdout

    first = story("1")
    assert b"leases" in first
    assert story("2") == first
