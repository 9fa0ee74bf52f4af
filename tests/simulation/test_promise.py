import os
import subprocess
import sys

import pytest

from tests.simulation.fault_profile import hunt_of, seeds_for
from tests.simulation.safeguards import without
from tests.simulation.schedule import judge, play, violations

SEEDS_PER_TEST = 400


@pytest.mark.parametrize("first", range(0, 5 * SEEDS_PER_TEST, SEEDS_PER_TEST))
def test_no_schedule_breaks_the_promise(first):
    for seed in range(first, first + SEEDS_PER_TEST):
        assert not violations(play(seed)), f"see: make simulate ARGS='--tell {seed}'"


def test_an_operator_with_a_stale_cache_spares_a_recorded_pod_that_names_another_run():
    assert not violations(play(14527))


@pytest.mark.parametrize("seed", [30055, 33681], ids=["a pod is adopted as it goes", "a cancel meets a stale ledger"])
def test_a_rare_race_does_no_harm(seed):
    assert not violations(play(seed))


@pytest.mark.parametrize("seed", [713, 1903, 993, 43532, 52513, 60619, 86554])
def test_a_forged_ticket_or_list_neither_frees_a_place_nor_holds_one_for_good(seed):
    assert not violations(play(seed))


def test_a_protected_guest_frees_its_group_when_its_namespace_goes_while_a_job_waits():
    assert not violations(play(73284))


def test_a_refused_guest_that_cannot_be_read_does_not_stall_a_deleted_lease():
    assert not violations(play(41420))


def test_a_late_pod_on_a_dead_node_can_be_abandoned_after_its_run_has_ended():
    assert not violations(play(68224))


def test_abandon_waits_for_a_second_pod_that_is_within_its_grace_period():
    assert not violations(play(93780))


def test_a_guest_that_is_taken_off_the_list_while_it_joins_is_turned_away():
    assert not violations(play(35892))


@pytest.mark.parametrize(
    ("safeguard", "harm", "hunt"),
    [
        ("gate", "double_start", None),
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
        ("seeing-start-faults", "stuck", "templates"),
        ("the-dry-run", "slip_joins", "templates"),
        ("bearing-a-suspension", "impatience", "suspensions"),
        ("bearing-a-quota", "impatience", "quotas"),
        ("reading-before-opening", "overlap", "late pods"),
        ("asking-the-ledger-for-a-job", "overlap", "forged grants"),
        ("closing-before-listing", "overlap", "closings"),
        ("listing-a-jobs-pods", "overlap", "stripped runs"),
        ("waiting-for-a-jobs-pods", "overlap", "holders"),
        ("withdrawing-gated-pods", "overlap", "orphans"),
        ("groups-from-the-job", "overlap", "impostors"),
        ("patching-by-uid", "trespass", "hooks"),
        ("failing-the-job", "job_left_waiting", "late pods"),
        ("gone-is-no-success", "green_stand_in", "orphans"),
        ("awaiting-a-jobs-run", "disorder", "order"),
        ("the-conditional-accept", "overlap", "accepts"),
        ("the-locks-finalizer", "overlap", "holders"),
        ("bearing-silence", "overlap", "silences"),
        ("the-locks-own-proof", "overlap", "rollbacks"),
        ("minding-a-locks-cancel", "green_stand_in", "holders"),
        ("sparing-a-lock-by-hand", "wrongly_displaced", "displacements"),
        ("refusing-strangers", "stranger_joins", "displacements"),
        ("refusing-former-guests", "stranger_joins", "guest lists"),
        ("deadlocks-across-namespaces", "stuck", "deadlocks"),
        ("displacing-at-home", "wrongly_displaced", "displacements"),
        ("skipping-the-unreadable", "stalled", "lockouts"),
        ("failing-before-deleting", "green_job", "holders"),
        ("ordering-before-guarding", "disorder", "holders"),
        ("stopping-the-abandoned", "overlap", "lockouts"),
        ("keeping-the-unreadable", "overlap", "lockouts"),
        ("waiting-between-attempts", "attempts_overlap", "retries"),
        ("outwaiting-the-last-job", "attempts_overlap", "stray attempts"),
        ("keeping-the-place", "overlap", "retries"),
        ("keeping-the-place", "place_given_up", "retries"),
        ("numbering-attempts", "double_start", "retries"),
        ("the-retry-limit", "too_many_attempts", "retries"),
        ("checking-the-count", "double_start", "forged attempts"),
        ("noticing-a-cut-count", "double_start", "forged attempts"),
        ("minding-the-reason", "unasked_retry", "retries"),
        ("retrying-without-a-pod", "missed_retry", "retries"),
        ("noticing-interference", "false_green", "retries"),
        ("no-attempt-when-deleted", "unwanted_attempt", "protected retries"),
        ("protecting-the-delay", "unprotected_retry", "protected retries"),
        ("doubling-the-delay", "wrong_delay", "late attempts"),
        ("retrying-in-a-pause", "wrong_delay", "paused retries"),
        ("waking-after-the-delay", "stuck", "retries"),
        ("a-queue-limit-per-attempt", "short_changed", "late attempts"),
        ("a-timeout-per-attempt", "short_changed", "late attempts"),
        ("awaiting-the-last-attempt", "hasty_sibling", "long"),
        ("canceling-one-job", "ignored_job_cancel", "job cancels"),
        ("sparing-the-other-legs", "canceled_bystander", "job cancels"),
        ("holding-legs-back", "lost_leg", "sweeps"),
        ("stopping-a-legs-clock", "leg_out_of_time", "calm sweeps"),
    ],
)
def test_the_harm_is_found_when_a_safeguard_is_taken_away(safeguard, harm, hunt):
    assert_that_it_alone_prevents(safeguard, harm, seeds_for(hunt))


@pytest.mark.parametrize(
    ("safeguard", "harm", "seed"),
    [
        ("listing-before-freeing", "overlap", 10866),
        ("compare-and-swap", "overlap", 223251),
        ("compare-and-swap", "double_start", 16401),
        ("lease-finalizer", "overlap", 16100),
        ("awaiting-a-heavy-run", "disorder", 16),
        ("one-order-of-groups", "stuck", 5),
        ("single-places-first", "hoarding", 215),
        ("giving-back-after-an-edit", "stuck", 1896),
        ("giving-back-in-a-pause", "hoarding", 460),
        ("the-ticket", "start_without_all_groups", 2742),
        ("the-tickets-proof", "work_without_a_place", 433),
        ("renewing-a-ticket", "stuck", 713),
        ("remembering-a-list", "stuck", 993),
        ("joining-before-displacing", "displaced_by_the_refused", 166),
        ("one-order-of-members", "mutual_displacement", 237),
        ("passing-over-the-blocked", "idle_places", 285),
        ("telling-a-wait-from-a-deadlock", "false_deadlock", 34),
        ("counting-weights", "overlap", 19),
        ("all-is-alone", "overlap", 299),
        ("capping-a-weight", "stuck", 19),
        ("not-passing-the-heavy", "heavy_overtaken", 229),
        ("minding-priority", "out_of_turn", 20),
        ("minding-promotions", "out_of_turn", 300),
        ("a-pause-for-the-rest", "grant_in_a_pause", 880),
        ("the-chain-of-a-pause", "timed_out_by_a_pause", 173),
        ("format-2-for-lists", "wrong_format", 5),
    ],
)
def test_the_harm_is_found_at_a_known_seed_when_a_safeguard_is_taken_away(safeguard, harm, seed):
    """A change to the operator can change what a seed plays, so the like seeds stand by."""
    assert_that_it_alone_prevents(safeguard, harm, [seed, *seeds_for(hunt_of(seed))])


def assert_that_it_alone_prevents(safeguard, harm, seeds):
    with without(safeguard):
        harmful = next((seed for seed in seeds[:2000] if harm in dict(judge(seed)[1])), None)
    assert harmful is not None
    assert not violations(play(harmful))


@pytest.mark.parametrize("seed", ["23", "59", "4", "47"])
def test_a_seed_gives_the_same_schedule_in_any_process(seed):
    def story(hash_seed):
        command = [sys.executable, "-m", "tests.simulation", "--tell", seed]
        return subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, capture_output=True).stdout

    first = story("1")
    assert b"leases" in first
    assert story("2") == first
