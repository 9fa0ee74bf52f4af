import os
import subprocess
import sys

import pytest

from tests.simulation.fault_profile import seeds_for
from tests.simulation.safeguards import without
from tests.simulation.schedule import judge, play, violations

SEEDS_PER_TEST = 300


@pytest.mark.parametrize("first", range(0, 4 * SEEDS_PER_TEST, SEEDS_PER_TEST))
def test_no_schedule_breaks_the_promise(first):
    for seed in range(first, first + SEEDS_PER_TEST):
        assert not violations(play(seed)), f"see: make simulate ARGS='--tell {seed}'"


def test_an_operator_with_a_stale_cache_spares_a_recorded_pod_that_names_another_run():
    assert not violations(play(4151))


@pytest.mark.parametrize(
    ("safeguard", "harm", "hunt"),
    [
        ("compare-and-swap", "double_start", "rivals"),
        ("compare-and-swap", "overlap", "rivals"),
        ("gate", "double_start", None),
        ("lease-finalizer", "overlap", "leases"),
        ("waiting-for-the-pod", "overlap", None),
        ("the-grace-period", "overlap", "abandons"),
        ("deleting-first", "unprotected", "queue limits"),
        ("checking-the-status", "false_green", "statuses"),
        ("asking-the-ledger", "overlap", "statuses"),
        ("remembering-grants", "old_commit_follows_new", "commits"),
        ("noticing-interference", "false_green", None),
        ("waiting-for-the-reason", "false_green", None),
        ("reading-events", "false_green", None),
        ("seeing-dead-ends", "stuck", "reboots"),
        ("seeing-restarts", "impatience", "reboots"),
        ("the-start-marker", "double_start", "reboots"),
        ("the-start-annotation", "double_start", "reboots"),
        ("minding-memory", "false_green", "memory"),
        ("following-by-uid", "overlap", "labels"),
        ("listing-before-freeing", "overlap", "strays"),
        ("seeing-start-faults", "stuck", "templates"),
        ("the-dry-run", "slip_joins", "templates"),
        ("bearing-a-suspension", "impatience", "suspensions"),
        ("bearing-a-quota", "impatience", "quotas"),
    ],
)
def test_the_harm_is_found_when_a_safeguard_is_taken_away(safeguard, harm, hunt):
    with without(safeguard):
        harmful = next((seed for seed in seeds_for(hunt)[:2000] if harm in dict(judge(seed)[1])), None)
    assert harmful is not None
    assert not violations(play(harmful))


def test_a_seed_gives_the_same_schedule_in_any_process():
    def story(hash_seed):
        command = [sys.executable, "-m", "tests.simulation", "--tell", "7"]
        return subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, capture_output=True).stdout

    first = story("1")
    assert b"leases" in first
    assert story("2") == first
