"""Jobs that join a group by their label, judged by what executed."""

import copy

import pytest

from hack.cluster import wait_until
from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.journal import one_after_another
from hack.harness.ordinary_jobs import create_job, job_ending, labelled_job, pods_of_job
from hack.harness.space import NEVER_SCHEDULED, PATIENT, script
from onelane.api import names
from onelane.kube.kinds import JOBS, RUNS

DB = {"group": "db", "queue": "max"}


def hold_without_a_pod(space, name="holder"):
    space.create(name, concurrency=DB, podTemplate=NEVER_SCHEDULED)
    space.wait(name, grantedAt=bool)


def test_jobs_and_runs_that_came_while_no_operator_ran_take_turns_in_order(space, journal, submit, start_operator):
    first = create_job(space, "z-first", "db", journal.job("first"))
    wait_until(lambda: pods_of_job(space, "z-first") and space.status("z-first", kind=JOBS).get("active"), "its pod")
    submit("second", DB)
    third = create_job(space, "a-third", "DB", journal.job("third", exit_code=3))
    assert journal.lines == []

    start_operator()

    assert space.endings(first, "second", third) == ["Succeeded", "Succeeded", "StepFailed"]
    assert journal.lines == one_after_another("first", "second", "third")
    assert space.status(first)["workflow"] == "job/z-first"
    assert space.get("z-first", JOBS)["metadata"]["generation"] == 1
    space.wait_for_no_leases()
    space.wait_for_finalizers(first)


def test_a_job_holds_through_its_parallel_pods_and_their_restarts(space, operator, journal, submit):
    note = 'echo "$1 pod" >> /journal/log'
    fails_once = f"note() {{ {note}; }}; note start; note end; ! mkdir /journal/failed 2>/dev/null"
    settings = {"parallelism": 2, "completions": 3, "backoffLimit": 4}
    run = create_job(space, "sweep", "db", journal.script(fails_once), **settings)
    space.wait(run, grantedAt=bool)
    submit("next", DB)

    assert space.endings(run, "next") == ["Succeeded", "Succeeded"]
    assert journal.started == ["pod"] * 4 + ["next"]


def test_a_canceled_job_fails_though_its_pod_exits_0_and_the_next_waits_for_that(space, operator, journal):
    old = create_job(space, "old", "db", journal.job("old", hold=True, hold_cleanup=True), pod=PATIENT["spec"])
    journal.wait_for("start old")
    new = create_job(space, "new", "db", journal.job("new"), block="cancelInProgress: true")
    journal.wait_for("signal old")
    assert space.status(new)["phase"] == "Queued"
    journal.release()

    assert space.endings(old, new) == ["CanceledInProgress", "Succeeded"]
    assert [job_ending(space, name) for name in ("old", "new")] == ["Failed", "Complete"]
    assert [line for line in journal.lines if "signal" not in line] == one_after_another("old", "new")
    assert new in space.event("old", "CanceledInProgress")["message"]


def test_each_job_that_is_turned_away_fails_with_an_event_that_says_why(space, operator):
    hold_without_a_pod(space)
    cases = {
        "busy": ({"block": "{group: db, queue: none}"}, "QueueFull", "no room"),
        "slip": ({"block": "{group: db, qeue: max}"}, "InvalidSpec", "onelane.dev/concurrency].qeue: unknown field"),
        "broken": ({"block": "{group: db"}, "InvalidSpec", "not valid YAML"),
        "pinned": ({"pod": {"nodeName": "n"}}, "InvalidSpec", "spec.template.spec.nodeName"),
        "stranger": ({"block": "{group: db, namespace: elsewhere}"}, "NamespaceNotAllowed", "must serve both"),
        "unwanted": ({}, "CanceledByUser", "deleted"),
    }
    runs = {name: create_job(space, name, "db", **options) for name, (options, _, _) in cases.items()}
    space.wait(runs["unwanted"], phase="Queued")
    space.delete(runs["unwanted"])

    for name, (_, reason, words) in cases.items():
        assert job_ending(space, name) == "Failed"
        event = space.event(name, reason)
        assert (event["involvedObject"]["kind"], event["type"]) == ("Job", "Warning")
        assert words in event["message"]
    space.wait_for_queue()


def test_a_job_that_holds_but_never_starts_runs_into_the_queue_limit(space, operator):
    space.declare("db", maxQueuedDuration="2s")
    run = create_job(space, "stuck", "db", pod=NEVER_SCHEDULED["spec"])

    assert space.endings(run) == ["QueueTimeout"]
    assert job_ending(space, "stuck") == "Failed"
    space.wait_for_no_leases()


@pytest.mark.parametrize("mishap", ["orphaned", "unlabelled", "stripped"])
def test_the_group_stays_held_while_a_pod_executes(space, operator, journal, submit, mishap):
    run = create_job(space, "work", "db", journal.job("work", hold=True))
    space.wait(run, phase="Running")
    submit("next", DB)
    if mishap == "orphaned":
        space.delete("work", JOBS, "Orphan")
        space.wait(run, stop=bool)
    elif mishap == "unlabelled":
        space.api.patch(JOBS.path(space.namespace, "work"), {"metadata": {"labels": {names.CONCURRENCY_LABEL: None}}})
    else:
        operator.kill()
        space.api.patch(RUNS.path(space.namespace, run), {"metadata": {"finalizers": None}})
        space.delete(run)
        operator.start()
        space.wait_for_queue(run, "next")
    # Another group's whole run gives a wrong hand-over the time to show.
    submit("bystander", "other")
    space.finished("bystander")
    journal.release()

    assert space.endings("next") == ["Succeeded"]
    # A run that was made anew may or may not get its turn between the pod's end and the Job's.
    if mishap != "stripped":
        assert space.endings(run) == ["CanceledByUser" if mishap == "orphaned" else "Succeeded"]
    assert [line for line in journal.lines if "bystander" not in line] == one_after_another("work", "next")


def test_a_suspended_job_joins_when_it_is_resumed_and_later_edits_change_nothing(space, operator):
    run = create_job(space, "later", "db", suspend=True)
    hold_without_a_pod(space)
    assert space.get(run) is None

    space.api.patch(JOBS.path(space.namespace, "later"), {"spec": {"suspend": False}})
    space.wait_for_queue(run)
    space.api.patch(JOBS.path(space.namespace, "later"), {"metadata": {"labels": {names.CONCURRENCY_LABEL: "free"}}})
    space.cancel("holder")

    assert space.finished(run)["group"] == "db"
    assert job_ending(space, "later") == "Complete"


def test_a_run_that_only_claims_to_stand_for_a_job_cannot_touch_it(space, operator):
    plain = labelled_job("plain", "db", gate=False, pod=NEVER_SCHEDULED["spec"]) | {"metadata": {"name": "plain"}}
    uid = space.api.request("POST", JOBS.path(space.namespace), plain)["metadata"]["uid"]
    name = names.stand_in_name("plain", uid)
    body = {"apiVersion": names.API_VERSION, "kind": "WorkflowRun", "metadata": {"name": name}}
    space.api.request("POST", RUNS.path(space.namespace), body | {"spec": {"forJob": {"name": "plain", "uid": uid}}})

    assert space.finished(name)["message"].startswith("spec.forJob: there is no such Job with the label")
    space.wait_for_finalizers(name)
    assert space.get("plain", JOBS)["metadata"]["generation"] == 1


def test_a_job_whose_run_cannot_be_made_says_so_and_stalls_nobody(space, operator):
    hold_without_a_pod(space)
    space.create("next", concurrency=DB, jobs={"main": script("true")})
    space.kubectl("create", "quota", "runs", "--hard=count/workflowruns.onelane.dev=2")
    run = create_job(space, "crowded", "db")

    assert "quota" in space.event("crowded", "CannotJoin")["message"]
    space.cancel("holder")
    assert space.endings("next") == ["Succeeded"]
    space.kubectl("delete", "quota", "runs")
    assert space.endings(run) == ["Succeeded"]


def test_a_job_that_cannot_be_failed_says_so(space, start_operator, tmp_path):
    rules = copy.deepcopy(shipped_rules(("ClusterRole", "onelane-operator")))
    next(rule for rule in rules if rule["resources"] == ["jobs"])["verbs"].remove("patch")
    grant(space, "Role", "narrow", rules)
    start_operator(env={"KUBECONFIG": str(kubeconfig_of(space, "narrow", tmp_path))})
    hold_without_a_pod(space)
    run = create_job(space, "busy", "db", block="queue: none")

    assert "no room" in space.event("busy", "CannotFail")["message"]
    assert space.endings(run) == ["QueueFull"]


def test_helm_is_no_tool_to_wait_for_a_run(space, operator):
    space.create("hook", {"annotations": {"helm.sh/hook": "pre-upgrade"}}, podTemplate=NEVER_SCHEDULED)

    event = space.event("hook", "HelmHook")
    assert event["type"] == "Warning"
    assert "a Job with the label onelane.dev/concurrency" in event["message"]
