"""A run's clocks and endings that take too long, or are too rare, to wait for on a cluster."""

from dataclasses import replace
from datetime import timedelta

import pytest

from onelane.api.group import Policy
from onelane.api.ledger import State
from onelane.api.status import CancelMode
from onelane.runs import clocks
from onelane.runs.decision import decide
from onelane.workload.blockers import Severity, StartBlocker
from tests.unit.runs.story import START, WORK, Story


def test_the_queue_limit_is_three_hours_and_pauses_do_not_count():
    story = Story(concurrency="prod")
    story.decide(hours=1)
    story.policy = Policy(paused=True)
    assert story.decide().queue_deadline is None
    story.decide(hours=10)
    story.policy = Policy()
    story.decide()

    assert story.decide(hours=1, minutes=59).phase == "Queued"
    assert story.decide(minutes=1).reason == "QueueTimeout"


@pytest.mark.parametrize(
    ("own", "declared", "hours"), [("5h", None, 3), ("1h", None, 1), ("5h", "4h", 4), ("0", "4h", 4), ("5h", "0", 5)]
)
def test_a_run_can_only_shorten_the_limit_that_applies(own, declared, hours):
    story = Story(concurrency="prod", maxQueuedDuration=own)
    story.policy = Policy.model_validate({"maxQueuedDuration": declared} if declared else {})
    assert story.decide().queue_deadline == START + timedelta(hours=hours)


def test_an_image_that_cannot_be_pulled_gets_five_minutes_however_its_state_flickers():
    story = Story()
    for reason in ["ErrImagePull", "ContainerCreating", "ImagePullBackOff", "ErrImagePull", "ErrImagePull"]:
        assert story.pod(step={"reason": reason, "message": "not found"}).jobs["main"].stop is None
        story.now += timedelta(minutes=1)

    assert story.decide().jobs["main"].stop.reason == "StartFailed"


def test_a_second_pod_of_the_job_never_counts():
    story = Story()
    story.start()
    status = story.pod(uid="another", step={"exit_code": 0}, phase="Succeeded")
    assert (status.phase, status.jobs["main"].pod_uid) == ("Running", "main")


def test_a_deleted_pod_that_has_a_node_may_still_start():
    story = Story()
    story.pod()
    story.cancel()
    assert not story.pod(deletion_deadline=START).final
    assert story.pod(deletion_deadline=START, node=None).reason == "CanceledByUser"


@pytest.mark.parametrize("interference", [{"deletion_deadline": START}, {"disruption": "preempted"}])
def test_exit_code_0_is_no_success_after_interference(interference):
    story = Story()
    story.start()
    assert story.pod(step={"exit_code": 0}, **interference).reason == "PodLost"


@pytest.mark.parametrize(
    ("code", "last_word", "ending"),
    [
        (0, {"phase": "Succeeded", "disruption": "The node was low on memory"}, "PodLost"),
        (143, {"phase": "Failed", "disruption": "The node was low on memory"}, "PodLost"),
        (0, {"phase": "Succeeded"}, "Succeeded"),
        (1, {"phase": "Failed"}, "StepFailed"),
    ],
)
def test_an_exit_that_shows_only_with_the_sandbox_gone_is_judged_by_the_final_phase(code, last_word, ending):
    story = Story()
    story.start()
    assert story.pod(step={"exit_code": code}, sandbox_ready=False, phase="Running").phase == "Running"

    status = story.pod(step={"exit_code": code}, sandbox_ready=False, **last_word)
    assert (status.reason or status.phase) == ending


def test_the_success_of_a_run_step_needs_no_final_phase():
    story = Story(jobs={"main": {"steps": [{"run": "work"}]}})
    story.start()
    assert story.pod(step={"exit_code": 0}, sandbox_ready=False, phase="Running").phase == "Succeeded"


@pytest.mark.parametrize("doubt", [{"phase": "Running"}, {"phase": "Succeeded", "events_unread": True}])
def test_only_abandon_stops_a_job_that_awaits_its_result(doubt):
    def waiting():
        story = Story(jobs={"main": WORK | {"timeout": "1m"}})
        story.start()
        story.pod(step={"exit_code": 0}, sandbox_ready=False, **doubt)
        assert story.decide(hours=1).message.endswith("kubectl onelane cancel -n ci run --abandon")
        assert story.cancel(CancelMode.FORCE).jobs["main"].stop is None
        return story

    assert waiting().pod(step={"exit_code": 0}, phase="Succeeded").phase == "Succeeded"
    assert waiting().cancel(CancelMode.ABANDON).reason == "CanceledByUser"


def test_abandoning_is_not_advised_while_another_job_executes():
    story = Story(jobs={"main": WORK, "other": WORK})
    story.start("other")
    assert "abandon" not in story.pod(step={"exit_code": 0}, sandbox_ready=False).jobs["main"].message
    assert "abandon" in story.pod("other", step={"exit_code": 0}).message


def test_clean_up_loses_no_time_to_a_job_that_awaits_its_result():
    story = Story(jobs={"main": WORK, "tidy": WORK | {"needs": "main", "if": "always()"}})
    story.pod(step={"exit_code": 0}, sandbox_ready=False)
    story.cancel()
    story.decide(minutes=10)

    assert story.pod(step={"exit_code": 0}, phase="Succeeded").jobs["tidy"].phase == "Queued"


def test_a_step_that_could_not_start_has_no_queue_deadline_while_it_awaits_its_result():
    status = Story().pod(step={"exit_code": 128, "reason": "StartError"}, sandbox_ready=False)
    assert (status.phase, clocks.next_queue_deadline(status)) == ("Queued", None)


def test_work_that_finished_before_the_cancel_was_seen_keeps_its_result():
    story = Story()
    story.start()
    story.run = replace(story.run, cancel=CancelMode.FORCE)
    assert story.pod(step={"exit_code": 0}).phase == "Succeeded"


@pytest.mark.parametrize("protected", [True, False])
@pytest.mark.parametrize(
    ("spec", "holder", "sibling"),
    [
        ({"cancelOnFailure": True, "jobs": {"ship": WORK, "lint": WORK}}, "ship", "lint"),
        ({"jobs": {"ship": WORK | {"strategy": {"matrix": {"n": [0, 1]}}}}}, "ship[0]", "ship[1]"),
    ],
    ids=["cancelOnFailure", "failFast"],
)
def test_a_siblings_failure_stops_a_started_holder_unless_it_is_protected(spec, holder, sibling, protected):
    story = Story(concurrency="prod", **spec)
    story.policy = Policy(protected=protected)
    story.verdict("prod", State.HOLDING)
    story.start(holder)

    jobs = story.pod(sibling, step={"exit_code": 1}).jobs
    stop = jobs[holder].stop
    assert (jobs[sibling].reason, stop and stop.reason) == ("StepFailed", None if protected else "SiblingFailed")


@pytest.mark.parametrize(
    ("protected", "node", "times_out"), [(True, "node", False), (True, None, True), (False, "node", True)]
)
@pytest.mark.parametrize("holder", [None, "main"], ids=["a run", "a job"])
def test_the_queue_limit_spares_a_protected_holder_once_its_pod_has_a_node(holder, protected, node, times_out):
    story = Story(jobs={"main": WORK | {"concurrency": "prod"}}) if holder else Story(concurrency="prod")
    story.policy = Policy(protected=protected)
    story.verdict("prod", State.HOLDING, holder)
    assert bool(clocks.next_queue_deadline(story.pod(node=node))) == times_out

    stop = story.decide(hours=4).jobs["main"].stop
    assert (stop and stop.reason) == ("QueueTimeout" if times_out else None)


def test_the_queue_limit_spares_a_later_pod_of_a_protected_run_whose_steps_have_begun():
    story = Story(concurrency="prod", jobs={"migrate": WORK, "deploy": WORK | {"needs": "migrate"}})
    story.policy = Policy(protected=True)
    story.verdict("prod", State.HOLDING)
    story.pod("migrate", step={"exit_code": 0, "started": START})
    story.pod("deploy", node=None)

    assert story.decide(hours=4).jobs["deploy"].stop is None


def test_a_runs_queue_limit_spares_its_job_in_another_group_that_is_protected():
    story = Story(concurrency="branch", jobs={"main": WORK | {"concurrency": "prod"}})
    story.verdict("branch", State.HOLDING)
    story.verdict("prod", State.HOLDING, "main")
    story.ledgers["prod"] = replace(story.ledgers["prod"], protected=True)
    story.pod()
    story.decide(hours=4)

    assert story.pod(step={"exit_code": 0}).phase == "Succeeded"


@pytest.mark.parametrize(
    ("severity", "deleting", "reason"),
    [(Severity.FATAL, True, "StartFailed"), (Severity.DELAY, True, None), (Severity.FATAL, False, None)],
)
def test_a_job_of_a_deleted_protected_run_does_not_wait_for_a_lease_that_can_never_be_made(severity, deleting, reason):
    story = Story(concurrency="prod", jobs={"main": WORK, "other": WORK | {"concurrency": "db"}})
    story.policy = Policy(protected=True)
    story.verdict("prod", State.HOLDING)
    story.start()
    story.annotate(deleting=deleting)

    jobs = decide(replace(story.snapshot(), lease_refusal=lambda _: StartBlocker(severity, "No."))).jobs

    assert (jobs["other"].reason, jobs["main"].stop) == (reason, None)


def test_removing_the_cancel_annotation_takes_nothing_back():
    story = Story()
    story.start()
    story.cancel(CancelMode.FORCE)
    assert story.cancel(None).cancel == "force"
    assert story.pod(step={"exit_code": 0}).reason == "CanceledByUser"


def test_abandoning_gives_up_a_pod_only_once_it_is_overdue():
    story = Story(jobs={"main": WORK, "after": WORK | {"needs": "main", "if": "always()"}})
    story.start()
    assert story.cancel(CancelMode.ABANDON).jobs["main"].stop
    assert not story.decide(hours=1).final
    story.pod(step={"running": True}, deletion_deadline=story.now + timedelta(seconds=30))
    assert not story.decide(seconds=39).final

    status = story.decide(seconds=1)
    assert status.message.endswith("Pod main was abandoned, and may still be running.")
    assert (status.reason, status.jobs["after"].phase) == ("CanceledByUser", "Skipped")


def test_a_pod_that_was_overdue_before_anyone_looked_is_abandoned_at_once():
    story = Story()
    story.start()
    story.run, story.now = replace(story.run, cancel=CancelMode.ABANDON), START + timedelta(hours=1)
    assert story.pod(step={"running": True}, deletion_deadline=START).final


def test_abandoning_one_lost_pod_still_waits_for_a_healthy_one():
    story = Story(jobs={"lost": WORK, "healthy": WORK})
    story.start("healthy")
    story.pod("lost", step={"running": True}, deletion_deadline=START)
    story.decide(minutes=1)

    status = story.cancel(CancelMode.ABANDON)
    assert (status.jobs["lost"].final, status.final) == (True, False)
    assert "may still be running" not in story.pod("healthy", step={"exit_code": 143}).jobs["healthy"].message


def test_clean_up_gets_five_minutes_from_when_the_canceled_job_has_stopped():
    story = Story(jobs={"main": WORK, "tidy": WORK | {"needs": "main", "if": "always()"}})
    story.start()
    story.cancel()
    story.decide(minutes=10)
    story.pod(step={"exit_code": 143})
    story.start("tidy")

    assert story.decide(minutes=4, seconds=59).jobs["tidy"].stop is None
    assert story.decide(seconds=1).jobs["tidy"].stop.reason == "CanceledByUser"


def test_not_even_a_clean_up_job_goes_on_waiting_in_a_deadlock():
    tidy = WORK | {"needs": "main", "if": "always()", "concurrency": "right"}
    story = Story(concurrency="left", jobs={"main": WORK, "tidy": tidy})
    story.verdict("left", State.HOLDING)
    story.pod(step={"exit_code": 0})
    assert story.verdict("right", State.WAITING, "tidy").jobs["tidy"].phase == "Queued"

    status = story.decide(deadlocked_with=("older",))
    assert (status.phase, status.reason) == ("Failed", "Deadlock")


def test_conditions_read_as_kstatus_expects():
    def true_conditions(status):
        return {condition.type for condition in status.conditions if condition.status == "True"}

    assert true_conditions(Story().start()) == {"Reconciling"}
    assert true_conditions(Story().pod(step={"exit_code": 0})) == {"Ready", "Finished"}
    assert true_conditions(Story().cancel()) == {"Stalled", "Finished"}
