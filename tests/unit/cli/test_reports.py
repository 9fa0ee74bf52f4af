"""What why, timeline and --wait say, for given objects at a given time."""

from datetime import UTC, datetime, timedelta

import pytest

from hack.harness.space import manifest, script
from onelane.api.objects import GroupObject, Key, Pod, Run
from onelane.api.status import JobStatus, Reason, failure_reason_of
from onelane.cli.reports import progress
from onelane.cli.reports.directory import Directory
from onelane.cli.reports.picture import draw
from onelane.cli.reports.timeline import group_key_for, timeline_of
from onelane.cli.reports.why.advice import next_step
from onelane.cli.reports.why.facts import Facts
from onelane.cli.reports.why.run_story import explain
from onelane.client.new_runs import copy_of
from onelane.client.states import state_of
from onelane.client.stored_runs import StoredRun

START = datetime(2026, 1, 5, 10, tzinfo=UTC)
DAY = 86400


def at(seconds):
    return START + timedelta(seconds=seconds)


def member(queued, granted=None, started=None, finished=None, reason=None, group="deploy", **more):
    times = {"queuedAt": queued, "grantedAt": granted, "startedAt": started, "finishedAt": finished}
    phase = "Failed" if reason else "Succeeded" if finished else "Queued" if started is None else "Running"
    failure = (
        {"reason": reason, "failureReason": failure_reason_of(reason), "message": "Its message."} if reason else {}
    )
    return {"phase": phase, "group": group, **{k: at(s) for k, s in times.items() if s is not None}, **failure, **more}


def identity(name, created=START):
    stamp = created.isoformat()
    return {
        "name": name,
        "namespace": "ci",
        "uid": name,
        "resourceVersion": 1,
        "generation": 1,
        "creationTimestamp": stamp,
    }


def run(name, status, **spec):
    body = manifest(name, identity(name, status.get("queuedAt", START)), **{"concurrency": "deploy", **spec})
    return Run.read(body | {"status": status})


def stored(runs):
    def body(each):
        metadata = identity(each.name, each.created) | {"namespace": each.namespace, "uid": each.uid}
        return {"metadata": metadata, "spec": each.spec, "status": each.status.to_json()}

    return [StoredRun(body(each)) for each in runs]


def group(holders=(), queue=(), title="deploy", **policy):
    lists = {"holders": holders, "queue": queue}
    status = {key: [{"run": name, "since": at(since)} for name, since in refs] for key, refs in lists.items()}
    return GroupObject.read({"metadata": identity("lane"), "spec": {"group": title, **policy}, "status": status})


def pod(*containers, **fields):
    known = {"name": "p", "uid": "p", "job_name": "j", "node": "n1", "sandbox_ready": True} | fields
    return Pod(namespace="ci", version=1, run_name="", run_uid="", containers=containers, **known)


def facts_of(subject, *others, groups=(), now=600, stranded=(), homes=("ci",), pods=None, **more):
    """`homes` are the namespaces whose groups the user may read."""
    directory = Directory([each for each in groups if each.namespace in homes], homes)
    runs = {each.key: each for each in (subject, *others)}
    pods = {Key("ci", name): listed for name, listed in (pods or {}).items()}
    for key in (Key("ci", name) for name in stranded):
        pods[key] = [pod(node_silent=True)]
        runs[key].status.jobs.setdefault("lost", JobStatus(phase="Running", pod_uid="p"))
    return Facts(namespace="ci", now=at(now), directory=directory, runs=runs, pods=pods, run=subject, **more)


def why(*runs, **circumstances):
    facts = facts_of(*runs, **circumstances)
    told = explain(facts)
    return [told.headline, *told.to_json()["details"], str(next_step(facts))]


def picture(runs, now, width=80, **selection):
    return [line.plain for line in draw(timeline_of(runs, **selection), at(now), width)]


def test_a_waiter_learns_the_name_the_holder_who_is_ahead_and_the_time_left():
    status = member(480, group="train-xgb-", queueDeadline=at(4500), claim={"queue": "max", "cancelInProgress": False})
    subject = run("mine", status, concurrency="train-${{ inputs.model }}-${{ vars.zone }}", inputs={"model": "xgb"})
    holder = run("old", member(0, 0, 1), workflow="train", github={"ref": "refs/heads/main"})
    lane = group([("old", 0)], [("first", 60), ("mine", 480), ("later", 500)], title="TRAIN-xgb-")

    assert why(subject, holder, groups=[group([("unrelated", 0)]), lane]) == [
        "mine has been waiting for the group 'train-xgb-' for 2m.",
        "The group's name comes from train-${{ inputs.model }}-${{ vars.zone }}, where inputs.model is 'xgb' and "
        "vars.zone is not set and leaves a blank.",
        "old (workflow 'train', ref 'refs/heads/main') has held it for 10m.",
        "It is number 2 in line, behind first (waiting 9m).",
        "It gives up in 1h5m.",
        "Wait for its turn. To see how far the holder is: kubectl onelane logs -f old -n ci",
    ]


def test_a_deploy_that_a_feature_branch_canceled_is_called_an_accident():
    victim = run("ship", member(0, 0, 2, 62, "CanceledInProgress", canceledBy="push"), github={"ref": "main"})

    def rival(ref, created=60):
        return run("push", member(created, 62, 63), github={"ref": ref})

    *_, who, accident, advice = why(victim, rival("feature"))
    assert who == "Its place went to push (ref 'feature'), which is running."
    assert "they differ in github.ref ('feature' and 'main')" in accident
    assert advice.startswith("Put what differs into the group's name")
    assert why(victim, rival("main"))[-1].startswith("Nothing, if push does this run's work")
    gone = "push, which took its place, has since been deleted."
    assert why(victim)[-2] == why(victim, rival("main", created=500))[-2] == gone


def test_a_job_s_group_is_traced_to_the_output_that_named_it():
    jobs = {"plan": script("x"), "deploy": script("x", needs="plan", concurrency="to-${{ needs.plan.outputs.stage }}")}
    planned = member(0, None, 1, 9, group=None, outputs={"stage": "prod"})
    status = member(0, None, 1, group=None, jobs={"plan": planned, "deploy": member(10, group="to-prod")})

    subject, holder = run("mine", status, concurrency=None, jobs=jobs), run("old", member(0, 0, 1))

    said = why(subject, holder, groups=[group([("old", 0)], title="to-prod")])

    assert said[0] == "mine/deploy has been waiting for the group 'to-prod' for 9m50s."
    assert any(line.endswith("where needs.plan.outputs.stage is 'prod'.") for line in said)
    assert said[-1].endswith("if old is no longer needed: kubectl onelane cancel old -n ci")


STOP = {"reason": "CanceledInProgress", "message": "Canceled.", "canceledBy": "mine"}


@pytest.mark.parametrize(
    ("policy", "holder", "fact", "advice"),
    [
        ({"paused": True}, {}, "The ConcurrencyGroup lane is paused", "kubectl onelane resume deploy -n ci"),
        ({"protected": True}, {}, "The group is protected", "logs -f old"),
        ({"limit": 2}, {}, "1 of the group's 2 places", "cancel old"),
        ({}, {"stop": STOP, "message": "Waiting for pod p."}, "is stopping. Waiting for pod p.", "handed over"),
    ],
)
def test_the_advice_fits_what_holds_the_waiter_up(policy, holder, fact, advice):
    said = why(run("mine", member(60)), run("old", member(0, 0, 1, **holder)), groups=[group([("old", 0)], **policy)])
    assert fact in " ".join(said)
    assert advice in said[-1]


@pytest.mark.parametrize("stranded", [[], ["old"]])
def test_abandoning_is_advised_for_a_quiet_node_and_not_for_words_in_a_message(stranded):
    holder = run("old", member(0, 0, 1, stop=STOP, message="Run: onelane.dev/cancel=abandon"))
    for subject in (holder, run("mine", member(60))):
        said = why(subject, holder, groups=[group([("old", 0)])], stranded=stranded)
        assert "is stopping" in " ".join(said)
        assert ("cancel --abandon old" in said[-1]) == bool(stranded)


def test_a_run_that_no_operator_has_seen_points_to_the_operator():
    assert why(run("mine", {})) == [
        "mine was created 10m ago, and no operator has looked at it yet.",
        "Check that Onelane's operator is running and watches the namespace ci. Whoever runs it can look: "
        "kubectl get pods -A -l app.kubernetes.io/name=onelane",
    ]


@pytest.mark.parametrize("reason", list(Reason))
def test_every_ending_has_its_own_words_and_a_next_step(reason):
    rival = {"canceledBy": "new"} if reason in (Reason.SUPERSEDED, Reason.CANCELED_IN_PROGRESS) else {}
    subject = run("mine", member(0, finished=60, reason=reason, **rival), jobs="not even valid")

    headline, *_, advice = why(subject)

    assert headline.endswith("9m ago, without running a step. Its message.")
    assert "kubectl onelane" in advice or reason is Reason.INVALID_SPEC
    assert state_of(subject.status).islower()


THREE_DEPLOYS = [
    run("one", member(0, 0, 2, 12)),
    run("two", member(3, finished=6, reason="Superseded", canceledBy="three")),
    run("three", member(6, 12, 14, group="DEPLOY")),
    run("train", member(1, 1, 2, 8, "StepFailed", group="gpu")),
    run("free", member(1, None, 2, 8, group=None)),
]


def test_a_timeline_has_a_row_for_each_member():
    assert picture(THREE_DEPLOYS, now=23, width=69) == [
        "         10:00:00        10:00:23  waited    ran",
        "deploy",
        "  one    ▒▒██████████✓                 0s    10s  succeeded",
        "  two       ░░░⊘                       3s      -  superseded by three",
        "  three        ░░░░░░▒▒██████████      6s     9s  running",
        "gpu",
        "  train   ▒██████✗                     0s     6s  failed",
        "",
        "░ waiting  ▒ starting  █ running  ✓ succeeded  ✗ failed  ⊘ canceled",
    ]


def test_the_days_between_nightly_runs_are_folded():
    nights = [run(f"night-{day}", member(day * DAY, day * DAY, day * DAY, day * DAY + 300)) for day in range(3)]

    heading, _, *rows, _, legend = picture(nights, now=3 * DAY, width=100)

    assert heading.split()[:4] == ["01-05", "10:00", "01-06", "10:00"]
    assert all(row.count("█") > 15 and row.count("┊") == 2 for row in rows)
    assert legend.endswith("┊ idle time left out")


def test_old_endings_make_way_but_a_live_member_never_does():
    lines = picture(THREE_DEPLOYS, now=23, last=1)

    assert [line.split()[0] for line in lines if line.startswith("  ") and "10:00" not in line] == ["one", "three"]
    assert lines[-1] == "2 more ended earlier; onelane timeline --last 0 shows all."


def test_a_group_is_picked_in_any_spelling_or_by_its_object():
    for name in (" Deploy ", "lane"):
        key = group_key_for(name, [group()], stored(THREE_DEPLOYS))
        assert [row.run for row in timeline_of(THREE_DEPLOYS, key).rows] == ["one", "two", "three"]


@pytest.mark.parametrize("now", [-500, 0, 5, 400 * DAY])
@pytest.mark.parametrize("width", [10, 80, 300])
def test_odd_clocks_widths_and_names_still_give_a_picture(now, width):
    runs = [
        run("x" * 200, member(5, 3, 1, 2, group="[red]\x1b[2J\n")),
        run("live", member(0)),
        *(run(f"n{day}", member(day * DAY, finished=day * DAY, reason="QueueFull")) for day in range(60)),
    ]
    lines = picture(runs, now, width)

    assert sum("⊘" in line for line in lines) == 61
    assert all(line.isprintable() and len(line) <= max(width, 101) for line in lines)


@pytest.mark.parametrize(
    ("reasons", "code"),
    [
        ([None], 0),
        (["StepFailed"], 1),
        (["InvalidSpec"], 1),
        (["QueueTimeout", None], 3),
        (["Superseded", "JobTimeout"], 1),
    ],
)
def test_the_exit_code_of_wait_tells_failed_from_canceled(reasons, code):
    assert progress.exit_code([run("r", member(0, finished=1, reason=each)).status for each in reasons]) == code


def test_a_copy_is_neither_canceled_nor_tracked_like_its_original():
    labels = {"team": "a", "app.kubernetes.io/instance": "app"}
    annotations = {"onelane.dev/cancel": "true", "argocd.argoproj.io/tracking-id": "x", "ticket": "7"}
    original = manifest(
        "ship-abc", identity("ship-abc") | {"generateName": "ship-", "labels": labels, "annotations": annotations}
    )

    copy = copy_of(original | {"status": {"phase": "Failed"}}, "again")

    labels = {"team": "a", "onelane.dev/rerun": "ship-abc"}
    metadata = {"generateName": "ship-", "labels": labels, "annotations": {"ticket": "7"}}
    assert copy == manifest("again", metadata)
