"""What the first release could not store carries on from where it was too."""

import pytest

from onelane.api import names, saved_logs, stand_in
from onelane.api.on_call import Note
from onelane.runs.effects import Action
from tests.unit.stored.replay import Replay, assert_the_waiter_has_its_turn, in_each_release


@in_each_release("promoted")
def test_a_promoted_run_passes_the_pause_and_then_priority_counts(file):
    replay = Replay(file)
    replay.end_pod("holder")
    assert replay.members() == {"hotfix": "holding", "urgent": "waiting", "waiter": "waiting"}
    assert replay.status("hotfix").promotion.story == "Promoted through the pause by alice: checkout is down"

    replay.execute("hotfix")
    assert replay.members() == {"urgent": "waiting", "waiter": "waiting"}

    for group in replay.stored["concurrencygroups"]:
        group["spec"]["paused"] = False
    replay.carry_on()
    replay.execute("urgent")
    assert_the_waiter_has_its_turn(replay)


@in_each_release("old-commit")
def test_an_old_commit_does_not_follow_the_newer_one_that_the_ledger_remembers(file):
    replay = Replay(file)
    replay.end_pod("older", "build")
    deploy = replay.status("older").jobs["deploy"]
    assert (deploy.reason, deploy.canceled_by, deploy.job_name) == ("Superseded", "newer", None)


@in_each_release("retrying")
def test_a_job_between_attempts_keeps_its_group_and_its_first_logs(file):
    replay = Replay(file)
    job = replay.status("holder").jobs["main"]
    first = job.earlier_attempts[0].job_name
    (logs,) = (each for each in replay.stored["configmaps"] if each["metadata"]["name"] == names.saved_logs_name(first))
    assert saved_logs.decode(logs) == [saved_logs.SavedStep("step-1", b"no space left \xff\n")]
    assert replay.members() == {"holder": "holding", "waiter": "waiting"}

    replay.now = job.retry_at
    replay.carry_on()
    assert replay.execute("holder")["metadata"]["name"] == f"{first}-2"
    assert replay.status("holder").phase == "Succeeded"
    assert_the_waiter_has_its_turn(replay)


@in_each_release("sweep")
def test_a_sweep_lets_in_the_leg_that_it_held_back(file):
    replay = Replay(file)
    assert replay.run("sweep").cancel_notes == {"train[4]": Note(user="alice", reason="too deep")}

    replay.end_pod("sweep", "train[1]")
    assert replay.members() == {"sweep/train[2]": "holding", "sweep/train[3]": "waiting"}
    for leg in ("train[2]", "train[3]"):
        replay.execute("sweep", leg)
    assert (replay.status("sweep").reason, replay.members()) == ("CanceledByUser", {})


@in_each_release("sweep-rerun")
def test_a_rerun_passes_on_the_outputs_that_it_reused(file):
    replay = Replay(file)
    replay.end_pod("again", "train[4]", output="loss=5\n")
    assert "1,2,3,4,5" in str(replay.execute("again", "best")["spec"])
    assert replay.status("again").phase == "Succeeded"


@in_each_release("several-groups")
def test_a_member_that_holds_one_of_its_groups_starts_once_it_has_both(file):
    replay = Replay(file)
    replay.end_pod("holder")
    assert replay.members("db") == replay.members("gpus") == {"waiter": "holding"}
    assert_the_waiter_has_its_turn(replay)


@in_each_release("guest")
def test_a_guest_hands_over_to_a_run_of_the_groups_own_namespace(file):
    replay = Replay(file)
    assert replay.members() == {"holder (guest-team)": "holding", "waiter": "waiting"}
    replay.end_pod("holder")
    assert_the_waiter_has_its_turn(replay)


@in_each_release("guest-abandoned")
def test_an_abandoned_guest_is_given_up_after_its_grace_period(file):
    replay = Replay(file)
    assert replay.recalled().snapshots["holder"].abandon_note == Note(user="alice", reason="node lost")
    replay.carry_on(hours=1)
    assert replay.members() == {"holder (guest-team)": "holding", "waiter": "waiting"}

    replay.carry_on(days=1)
    assert (replay.status("holder").reason, replay.members()) == ("CanceledByUser", {})


@in_each_release("ordinary-job")
def test_the_gate_of_a_waiting_job_opens_once_the_holder_is_complete(file):
    replay = Replay(file)
    run_of = {replay.status(name).for_job.name: name for name in replay.runs}
    assert replay.actions(run_of["backup"]) == set()

    (job,) = (each for each in replay.stored["jobs"] if each["metadata"]["name"] == "migrate")
    job["status"]["conditions"] = [{"type": "Complete", "status": "True"}]
    replay.end_pod_of_uid(*replay.pods_of(replay.run(run_of["migrate"])))
    replay.carry_on()
    replay.carry_on()
    assert replay.status(run_of["migrate"]).phase == "Succeeded"
    assert replay.actions(run_of["backup"]) == {Action.OPEN_JOB_GATE}


@in_each_release("lock")
@pytest.mark.parametrize(("exit_code", "reason"), [(0, None), (7, "StepFailed")])
def test_a_lock_holds_until_its_client_releases_it(file, exit_code, reason):
    replay = Replay(file)
    replay.carry_on(hours=1)
    assert replay.members() == {"command": "holding", "by-hand": "waiting", "waiter": "waiting"}

    metadata = replay.runs["command"]["metadata"]
    metadata["annotations"][names.RELEASED_ANNOTATION] = stand_in.signal(metadata["uid"], exit_code)
    replay.carry_on()
    assert replay.status("command").reason == reason
    assert replay.members() == {"by-hand": "holding", "waiter": "waiting"}


@in_each_release("lock-by-hand")
def test_a_lock_by_hand_ends_when_its_time_is_up(file):
    replay = Replay(file)
    assert replay.run("command").client.exit_code == 0
    replay.carry_on(hours=1)
    assert replay.members() == {"by-hand": "holding", "waiter": "waiting"}

    replay.carry_on(hours=1)
    assert replay.status("by-hand").phase == "Succeeded"
    assert_the_waiter_has_its_turn(replay)
