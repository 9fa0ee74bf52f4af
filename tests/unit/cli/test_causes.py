"""The cause that `why` finds in given objects and pods, and what it says a rerun would cost."""

from dataclasses import replace

import pytest

from hack.harness.space import script
from onelane.api.objects import Container
from onelane.api.stand_in import ClientSignals
from onelane.api.status import CancelMode
from onelane.cli.reports.why import repeats
from onelane.cli.reports.why.causes import first_cause
from onelane.cli.reports.why.unanswered import Stamps, find_unanswered
from tests.unit.cli.test_reports import STOP, at, facts_of, group, member, pod, run, why
from tests.unit.cli.test_reports_of_every_kind import job, lock
from tests.unit.cli.test_reports_of_queues import group as pool
from tests.unit.cli.test_reports_of_queues import ref

AT_WORK = member(0, None, 1, group=None, jobName="j", podName="p", podUid="p", message="Running in pod p.")
SEEN = {"observedGeneration": 1}


def step(**state):
    return Container(name="step-1", step=0, started=at(1), **state)


RUNS, ENDED, FAILED = step(running=True), step(exit_code=0, finished=at(500)), step(exit_code=1, finished=at(500))


def holder(main=None, status=None, **spec):
    return run("old", member(0, 0, 1, jobs={"main": AT_WORK | (main or {})}, **SEEN, **(status or {})), **spec)


def signs(subject, *pods, stamps=None, may_read_pods=True):
    facts = facts_of(subject, pods={"old": pods} if may_read_pods else {})
    return [each.what for each in find_unanswered(facts, [], {subject.key: stamps or Stamps()})]


def test_only_what_a_working_operator_would_have_answered_counts():
    assert signs(holder(), pod(RUNS)) == signs(holder(), may_read_pods=False) == []
    assert signs(holder(), pod(ENDED)) == ["The end of the pod of old/main"]
    assert signs(holder()) == ["The loss of the pod of old/main"]
    assert signs(holder({"startedAt": None}), pod(RUNS)) == ["The start of the pod of old/main"]
    assert signs(replace(holder(), deleting=True, generation=2), pod(RUNS)) == ["The deletion of old"]
    assert signs(replace(holder(), deleting=True), pod(RUNS)) == []
    assert signs(replace(holder(), canceled_jobs={"main"}), pod(RUNS)) == ["The cancel of old/main"]


@pytest.mark.parametrize(("asked", "expected"), [("true", []), ("force", ["The cancel of old"])])
def test_a_harsher_cancel_needs_an_answer_of_its_own(asked, expected):
    assert signs(replace(holder(status={"cancel": "true"}), cancel=CancelMode(asked)), pod(RUNS)) == expected


@pytest.mark.parametrize(("timeout", "expected"), [("9m50s", []), ("5m", ["The timeout of old/main"])])
def test_a_limit_counts_only_well_after_it_has_run_out(timeout, expected):
    assert signs(holder(jobs={"main": script("x", timeout=timeout)}), pod(RUNS)) == expected


def test_an_operator_that_waits_for_events_is_not_called_silent():
    probed, late = pod(replace(ENDED, probed=True)), holder(jobs={"main": script("x", timeout="5m")})
    assert signs(late, probed, stamps=Stamps(status=at(502))) == []
    assert signs(late, probed, stamps=Stamps(status=at(2))) == ["The end of the pod of old/main"]


def test_a_job_in_its_back_off_is_failing_and_the_operator_is_not_blamed():
    failed = pod(FAILED, phase="Failed")
    assert signs(job(), failed) == signs(job()) == ["The end of the last pod of the Job migrate"]
    assert signs(job(betweenPods=True), failed) == []

    crashing = pod(Container(name="step-1", reason="CrashLoopBackOff", previous_exit_code=1))
    for each in (failed, crashing):
        said = why(run("mine", member(60)), job(), groups=[group([("old", 0)])], pods={"old": [each]})
        assert any(line.startswith("Its pod p has failed in the container step-1 with code 1.") for line in said)
        assert said[-1] == "See why it fails: kubectl onelane logs old -n ci"


def test_a_lock_s_release_and_its_client_s_silence_need_answers():
    assert (
        signs(lock(), stamps=Stamps(heartbeat=at(590)))
        == signs(lock(byHand=True), stamps=Stamps(heartbeat=at(1)))
        == []
    )
    assert signs(lock(), stamps=Stamps(heartbeat=at(500))) == ["The silence of the client of old"]
    assert signs(replace(lock(), client=ClientSignals("nonce", 0))) == ["The release of the lock old"]


def behind(subject, *pods):
    return why(run("mine", member(60)), subject, groups=[group([("old", 0)])], pods={"old": pods})


def test_a_waiter_sees_the_clean_up_that_holds_it_up_and_its_limit():
    said = behind(holder(status={"stop": STOP, "cleanupDeadline": at(720)}), pod(RUNS))

    assert "Its job main has been in step-1 for 9m59s, and times out in 2m." in said
    assert said[-1].endswith("cuts short or skips main: kubectl onelane cancel --force old -n ci")


def test_a_job_that_is_being_stopped_is_not_offered_for_a_cancel():
    timed_out = holder({"stop": {"reason": "JobTimeout", "message": "It ran too long."}})

    said = behind(timed_out, pod(RUNS, deletion_deadline=at(630)))

    assert "Its job main is stopping, and has 30s of its grace period left. It ran too long." in said
    assert "cancel" not in said[-1]


def test_a_holder_that_another_group_protects_is_not_offered_for_a_cancel():
    assert "cancel old" in behind(holder(), pod(RUNS))[-1]
    assert behind(holder({"detached": True}), pod(RUNS))[-1].startswith("old is protected. Wait for its turn.")


def test_a_matrix_that_has_ended_is_not_mistaken_for_its_run():
    jobs = {"m[0]": member(0, None, 1, 5, group=None, podUid="p"), "b": AT_WORK}
    subject = run("old", member(0, None, 1, group=None, jobs=jobs))

    assert first_cause(facts_of(subject, focus="m")).code == "Ended"
    assert why(subject, focus="m")[0] == "old/m has ended."


def deploy(name, arrival, sha=None, *, reason=None, finished=9, workflow="ship", rerun=False, group="deploy", **spec):
    started = None if reason == "Superseded" else arrival
    status = member(arrival, started, started, finished and arrival + finished, reason, group, workflow=workflow)
    github = {"ref": "main", "sha": sha} if sha else {}
    return replace(run(name, status, **{"github": github, "concurrency": group, **spec}), rerun=rerun)


def cost(subject, *others, groups=()):
    return repeats.costs(subject, [subject, *others], facts_of(subject, groups=groups)).told("It")


OLD = deploy("old", 10, "aaa", reason="StepFailed")


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (deploy("new", 20, "bbb"), "follow the newer run new (commit bbb)"),
        (deploy("new", 20, "bbb", reason="StepFailed"), "follow the newer run new"),
        (deploy("new", 20, "bbb", workflow="hotfix"), "follow the newer run new"),
        (deploy("new", 20, "bbb", group="staging"), "follow the newer run new"),
        (deploy("again", 20, "aaa"), "double the run again"),
        (deploy("new", 20, "bbb", reason="Superseded"), None),
        (deploy("before", 0, "000"), None),
        (deploy("backup", 20, workflow="backup"), None),
    ],
)
def test_a_rerun_is_measured_against_work_that_it_could_undo(other, words):
    assert cost(OLD, other).startswith(f"It would {words}") if words else cost(OLD, other) == ""


def test_later_runs_in_a_pool_do_other_work():
    first, second = deploy("one", 0, reason="StepFailed"), deploy("two", 5, inputs={"lr": 2})
    assert cost(first, second, groups=[pool("deploy", limit=8)]) == ""
    assert "follow the newer run two" in cost(first, second)


def test_a_rerun_of_a_rerun_is_as_old_as_its_commit():
    again, new = deploy("again", 30, "aaa", reason="PodLost", rerun=True), deploy("new", 20, "bbb")
    assert "follow the newer run new" in cost(again, new, OLD, deploy("before", 0, "000"))
    assert "follow the newer run new" in cost(again, new)


def test_all_whom_a_rerun_would_displace_are_named():
    canceling = deploy("old", 10, reason="StepFailed", concurrency={"group": "deploy", "cancelInProgress": True})
    busy = {"holders": ["a"], "queue": ["b", ref("fix", promoted=True), "c"]}

    assert cost(canceling, groups=[pool("deploy", **busy)]) == "It would cancel a. It would also supersede b, c."
    assert cost(canceling, groups=[pool("deploy", **busy, protected=True)]) == "It would supersede b, c."
    assert cost(canceling, groups=[pool("deploy", **busy, limit=2)]) == "It would supersede b, c."
    assert cost(canceling, groups=[pool("deploy", **busy, limit=5)]) == ""
