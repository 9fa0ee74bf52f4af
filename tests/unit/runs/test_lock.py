"""When a lock holds, and what ends it."""

from dataclasses import replace

import pytest

from onelane.api import names
from onelane.api.group import Policy
from onelane.api.ledger import State
from onelane.api.stand_in import ClientSignals, signal
from onelane.api.status import CancelMode, Phase
from onelane.runs import lock
from tests.unit.runs.stand_in_story import lock_story


def held(**terms):
    story = lock_story(**terms)
    story.verdict()
    assert story.signal(accepted="nonce").phase == "Running"
    return story


def test_a_grant_shows_only_on_a_run_that_has_its_finalizer():
    story = lock_story()
    story.edit(finalizers=())
    assert story.verdict().granted_at is None
    assert story.edit(finalizers=(names.FINALIZER,)).granted_at


@pytest.mark.parametrize("state", [State.WAITING, State.HOLDING])
def test_a_lock_that_was_not_accepted_ends_when_its_client_goes_silent(state):
    story = lock_story()
    story.verdict(state)
    story.decide(seconds=30)
    story.signal(heartbeat="2")
    assert story.decide(seconds=30).phase == "Queued"
    assert story.decide(seconds=6).reason == "ClientLost"


def test_silence_frees_nothing_and_only_a_silent_holder_is_abandoned():
    story = held()
    assert "--abandon" in story.decide(days=30).message
    assert not story.edit(cancel=CancelMode.FORCE).final
    assert not lock.is_silent(story.signal(heartbeat="back"))
    assert not story.edit(cancel=CancelMode.ABANDON).final
    assert "may be running" in story.decide(seconds=36).message
    assert lock.has_ended(story.run, None)


def test_another_operator_need_not_wait_out_a_silence_again():
    story = held()
    story.decide(minutes=1)
    story.heard_at = story.now
    assert story.edit(cancel=CancelMode.ABANDON).final


@pytest.mark.parametrize(
    ("news", "reason"),
    [
        (lambda story: story.edit(cancel=CancelMode.GRACEFUL), "CanceledByUser"),
        (lambda story: story.edit(deleting=True), "CanceledByUser"),
        (lambda story: story.verdict(State.STOPPING, "CanceledInProgress"), "CanceledInProgress"),
    ],
)
def test_a_canceled_command_holds_until_it_has_ended_and_is_never_green(news, reason):
    story = held()
    assert news(story).stop
    assert not story.decide(hours=9).final
    assert story.signal(exit_code=0).reason == reason


def test_a_cancel_that_the_client_saw_first_is_not_green_either():
    story = held()
    assert story.edit(cancel=CancelMode.GRACEFUL, client=ClientSignals("nonce", 0)).reason == "CanceledByUser"


@pytest.mark.parametrize(("code", "ending"), [(0, "Succeeded"), (7, "StepFailed")])
def test_a_lock_ends_as_its_command_did(code, ending):
    status = held().signal(exit_code=code)
    assert (status.reason or status.phase, status.has_ended) == (ending, True)


def test_a_release_before_the_grant_is_no_success():
    assert lock_story().signal(exit_code=0).reason == "CanceledByUser"


def test_a_protected_lock_outlives_its_deletion():
    story = held()
    story.policy = Policy(protected=True)
    assert story.edit(deleting=True).stop is None


def test_a_lock_by_hand_needs_no_client_and_ends_after_its_time():
    story = held(byHand=True, holdFor="1h", user="ann", reason="re\x1b[2Jindex")
    assert "locked by ann: re\\x1b[2Jindex" in story.decide(minutes=59).message
    assert story.decide(minutes=1).phase == "Succeeded"


def test_a_final_status_from_elsewhere_does_not_prove_that_the_command_has_ended():
    run = held().run
    ended_by_an_earlier_release = replace(run, status=lock_story().signal(exit_code=0))
    assert not lock.has_ended(ended_by_an_earlier_release, None)
    assert lock.has_ended(replace(ended_by_an_earlier_release, client=ClientSignals("nonce", 143)), None)


def test_a_status_that_was_cut_stops_the_lock_and_waits_for_its_command():
    story = held()
    status = story.edit(status=story.run.status.model_copy(update={"phase": Phase.SUCCEEDED}))
    assert (status.final, status.stop.reason) == (False, "InvalidSpec")
    assert story.signal(exit_code=0).reason == "InvalidSpec"


def test_the_signals_of_one_run_are_void_on_its_copy():
    annotations = {names.ACCEPTED_ANNOTATION: signal("one", "nonce"), names.RELEASED_ANNOTATION: signal("one", 3)}
    assert ClientSignals.read("one", annotations) == ClientSignals("nonce", 3)
    assert ClientSignals.read("copy", annotations) == ClientSignals()


def test_a_group_is_text_and_the_default_queue_is_max():
    status = lock_story("${{ nothing").run.status
    assert (status.group, status.claim.queue) == ("${{ nothing", "max")


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"concurrency": None}, "spec.concurrency"),
        ({"holdFor": "1h"}, "spec.lock.holdFor"),
        ({"concurrency": {"group": "db", "namespace": ""}}, "spec.concurrency.namespace"),
    ],
)
def test_a_bad_lock_ends_invalid(settings, field):
    assert lock_story(**settings).run.status.message.startswith(f"{field}: ")
