"""What why, timeline and --wait say of retries, sweeps and reused jobs."""

import pytest

from hack.harness.space import script
from onelane.api.objects import GroupObject
from onelane.cli.reports import progress
from onelane.cli.reports.timeline import timeline_of
from tests.unit.cli.test_reports import at, identity, member, picture, run, why

MAX = {"queue": "max", "cancelInProgress": False}


def ended(number, started, finished, reason="PodLost"):
    times = {"finishedAt": at(finished)} | ({"startedAt": at(started)} if started else {})
    return {"attempt": number, "jobName": f"j-{number}", "reason": reason, "message": f"Cause {number}.", **times}


TWICE = {"attempt": 3, "retryAt": at(320), "earlierAttempts": [ended(1, 10, 100), ended(2, 120, 300, "JobTimeout")]}
DELAYED = member(0, 0, **TWICE)
SUCCEEDED = member(0, 0, 330, 400, jobName="j-3", **TWICE)


def run_of(jobs, status=None, name="mine", **spec):
    specs = {key.partition("[")[0]: script("x") for key in jobs}
    status = (status or member(0, None, 10, group=None)) | {"jobs": jobs}
    return run(name, status, **{"concurrency": None, "jobs": specs, **spec})


def failed_run(jobs, reason):
    return run_of(jobs, member(0, None, 10, 400, reason, group=None))


def pool(holders, queue, /, **policy):
    def refs(titles):
        return [dict(zip(("run", "job"), title.split("/"), strict=True), since=at(0)) for title in titles]

    status = {"holders": refs(holders), "queue": refs(queue)}
    return GroupObject.read({"metadata": identity("deploy"), "spec": policy, "status": status})


def board(subject, now):
    return [" ".join(line.plain.split()) for line in progress.board(subject, at(now))]


def test_why_tells_what_ended_each_attempt_and_when_the_next_starts():
    said = why(run_of({"train": DELAYED}), now=305)

    assert said[1:4] == [
        "Job train: attempt 3 starts in 15s. It keeps its place meanwhile.",
        "Attempt 1 of job train ended PodLost 3m25s ago, after running for 1m30s: Cause 1.",
        "Attempt 2 of job train ended JobTimeout 5s ago, after running for 3m: Cause 2.",
    ]
    assert said[-1].startswith("Wait for the next attempt.")
    assert "attempt 3 is due to start" in why(run_of({"train": DELAYED}), now=321)[1]


@pytest.mark.parametrize(
    ("job", "last"),
    [
        (SUCCEEDED, "succeeded."),
        (member(0, 0, 330, 400, "PodLost", jobName="j-3", **TWICE), "ended PodLost, and was its last."),
        (member(0, 0, None, 310, "CanceledByUser", **TWICE), "never started, as the job ended CanceledByUser."),
    ],
)
def test_why_tells_what_became_of_the_last_attempt(job, last):
    assert f"Attempt 3 of job train {last}" in why(run_of({"train": job}))


@pytest.mark.parametrize("in_own_group", [True, False])
def test_a_waiter_learns_that_the_holder_is_between_attempts(in_own_group):
    job = DELAYED | {"message": "Attempt 3 follows."} | ({} if in_own_group else {"group": None})
    holder = run_of({"train": job}, None if in_own_group else member(0, 0, 10), name="old")
    lane = pool(["old/train" if in_own_group else "old/"], [])
    lane.status.holders[0].job = lane.status.holders[0].job or None

    said = " ".join(why(run("mine", member(60)), holder, groups=[lane], now=305))

    assert "It keeps its place for attempt 3 of job train, which starts in 15s." in said
    assert "not running yet" not in said


def test_attempts_that_are_left_out_are_counted():
    trimmed = run_of({"train": DELAYED | {"attempt": 9, "earlierAttempts": [ended(8, None, 300)]}})
    assert why(trimmed)[2:4] == [
        "The status had no room for the first 7 attempts of job train.",
        "Attempt 8 of job train ended PodLost 5m ago, without running a step: Cause 8.",
    ]
    assert "    and 7 earlier attempts" in picture([trimmed], 600)

    many = {f"train[{n}]": SUCCEEDED for n in range(99)} | {"train[99]": DELAYED}
    said = [line for line in why(run_of(many)) if line.startswith(("Attempt", "Retries"))]
    assert "train[99]" in said[0]
    assert said[-1] == "Retries of 93 more jobs are left out; -o json lists them."


def test_a_timeline_draws_each_attempt_and_counts_only_the_time_that_steps_ran():
    assert picture([run_of({"train": SUCCEEDED})], 600)[2:] == [
        "  mine/train   ▒████████↻████████████████↻↻↻██████✓      0s  5m40s  succeeded",
        "    attempt 1   ████████✗                                 -  1m30s  lost its pod",
        "    attempt 2            ████████████████✗                -     3m  timed out",
        "",
        "░ waiting  ▒ starting  █ running  ✓ succeeded  ✗ failed  ⊘ canceled  ↻ between attempts",
    ]


def test_a_run_that_holds_the_group_shows_its_jobs_attempts():
    subject = run_of({"train": SUCCEEDED | {"group": None}}, member(0, 0, 10, 400))

    assert [line.split()[:4] for line in picture([subject], 600)[3:5]] == [["attempt", n, "of", "train"] for n in "12"]
    (row,) = timeline_of([subject]).to_json()["members"]
    assert [(each["job"], each["reason"]) for each in row["earlierAttempts"]] == [
        ("train", "PodLost"),
        ("train", "JobTimeout"),
    ]


@pytest.mark.parametrize("now", [-50, 200])
def test_attempts_from_a_clock_that_is_ahead_still_give_a_picture(now):
    assert all(len(line) <= 80 for line in picture([run_of({"train": DELAYED})], now)[:5])


def test_wait_tells_of_an_attempt_s_end_even_if_it_missed_the_delay():
    assert progress.news(run_of({"train": DELAYED}))["mine/train"] == "Attempt 3 follows after 20s."
    assert list(progress.news(run_of({"train": SUCCEEDED | {"message": "Done."}})).items()) == [
        ("mine/train, attempt 1", "Ended PodLost: Cause 1."),
        ("mine/train, attempt 2", "Ended JobTimeout: Cause 2."),
        ("mine/train", "Done."),
    ]
    earlier = "(earlier: lost its pod, timed out)"
    assert board(run_of({"train": DELAYED}), 305)[1] == f"train retrying 5m5s Attempt 3 starts in 15s {earlier}"
    assert board(run_of({"train": SUCCEEDED}), 600)[1] == f"train succeeded 1m10s Attempt 3 {earlier}"


def sweep(size):
    legs = {f"train[{n}]": member(0, claim=MAX, pausedSince=at(1)) for n in range(size)}
    return run_of(legs | {"train[0]": member(0, 0, 10, claim=MAX), "train[1]": member(0, 0, 10, 20, "StepFailed")})


def test_why_sums_up_a_sweep_and_does_not_bury_its_failed_leg():
    said = why(sweep(20), groups=[pool(["mine/train[0]"], ["mine/train[2]"], maxPending=1)])

    assert said[1] == "Job train has 20 legs: 17 held back, 1 running, 1 failed, 1 waiting."
    assert said[4].split() == ["train[1]", "failed", "10s"]
    assert "Job train[3] is held back, as the queue of the group 'deploy' is full. It joins when there is room." in said
    assert "Its queue clock is stopped while another leg of its matrix holds the group." in said


@pytest.mark.parametrize(
    ("group", "held_back"),
    [
        (pool(["mine/train[0]"], ["mine/train[2]"], maxPending=1), ["train[3]"]),
        (pool(["mine/train[0]"], [], maxPending=0), ["train[2]", "train[3]"]),
        (pool(["mine/train[0]"], ["mine/train[2]"], maxPending=2), []),
        (pool(["mine/train[0]"], ["mine/train[2]"], maxPending=1, queue="single"), []),
        (pool(["mine/other[0]"], ["theirs/train[2]"], maxPending=1), ["train[2]", "train[3]"]),
    ],
)
def test_a_leg_is_held_back_only_by_a_full_queue(group, held_back):
    rows = timeline_of([sweep(4)], groups=[group]).to_json()["members"]
    assert [row["job"] for row in rows if row["heldBack"]] == held_back


def test_no_leg_is_held_back_by_a_group_that_never_had_a_sibling():
    group = pool(["mine/other[0]"], ["theirs/train[2]"], maxPending=1)
    (row,) = timeline_of([run_of({"train[0]": member(0, claim=MAX)})], groups=[group]).to_json()["members"]
    assert not row["heldBack"]


def test_the_board_of_a_large_sweep_fits_a_screen():
    assert len(board(sweep(16), 60)) == 17
    assert board(sweep(110), 60)[1:] == [
        "train 110 legs: 108 waiting, 1 running, 1 failed",
        "train[0] running 50s",
        "train[1] failed 10s Its message.",
    ]


def test_a_reused_job_is_not_passed_off_as_one_that_ran():
    jobs = {"prepare": {"phase": "Succeeded", "finishedAt": at(0), "reused": True}, "train": member(0, 0, 10)}
    subject = run_of(jobs, rerunOf={"name": "first", "runId": "1", "runAttempt": 2})

    assert "Reused from first, and not executed again: prepare." in why(subject)
    assert board(subject, 60)[1] == "prepare reused"
    assert picture([subject], 60)[-1] == "mine reused 1 job of an earlier run."


def test_a_rerun_of_what_failed_is_advised_only_where_it_keeps_work():
    lost = member(0, 0, 330, 400, "PodLost", jobName="j")

    assert why(failed_run({"train": lost}, "PodLost"))[-1].endswith("onelane rerun mine -n ci")
    for jobs in ({"train": lost, "prepare": member(0, 0, 1, 2)}, {"train": lost | TWICE}):
        advice = why(failed_run(jobs, "PodLost"))[-1]
        assert advice.endswith("onelane rerun --failed mine -n ci")
        assert ("retry.limit" in advice) == ("prepare" not in jobs)
