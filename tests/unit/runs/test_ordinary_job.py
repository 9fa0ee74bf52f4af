"""When an ordinary Job's pods are let in, and what frees its group."""

from dataclasses import replace
from datetime import timedelta

import pytest

from onelane.api.group import Policy
from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.api.objects import Container
from onelane.api.status import CancelMode
from onelane.runs import ordinary_job
from tests.unit.runs.stand_in_story import JOB, job_story


def running():
    story = job_story()
    story.verdict()
    assert story.pod(containers=(Container(name="step-1", step=0, started=story.now, exit_code=1),)).phase == "Running"
    return story


def test_only_its_own_pods_are_let_in_and_only_while_it_holds():
    story = job_story()
    story.pod("own", gated=True)
    story.pod("of-another-job", gated=True, owner_uid="other")
    assert story.effects == []
    story.verdict()
    assert story.effects == ["OPEN_JOB_GATE own"]
    story.verdict(State.STOPPING, "CanceledInProgress")
    assert story.effects == ["FAIL_JOB migrate", "DELETE_POD own"]


def test_only_pods_that_were_listed_after_it_closed_can_end_it():
    story = job_story()
    story.verdict()
    story.job = replace(JOB, complete=True)
    assert not story.decide().final
    assert not story.pod("late", gated=True).final
    assert story.effects == ["DELETE_POD late"]
    story.job = None
    assert story.pod("late", gated=True, deletion_deadline=story.now).phase == "Succeeded"


def test_a_job_that_is_merely_gone_is_no_success_and_its_orphans_go_on():
    story = running()
    story.job = None
    story.decide()
    assert (story.decide(hours=9).final, story.effects) == (False, [])
    story.pod("cannot-start")
    assert story.effects == ["DELETE_POD cannot-start"]
    del story.pods["cannot-start"]
    story.edit(cancel=CancelMode.GRACEFUL)
    assert story.effects == ["DELETE_POD pod"]
    assert story.pod(phase="Succeeded").reason == "CanceledByUser"


def test_a_waiter_that_is_deleted_without_its_pods_leaves_none_at_the_gate():
    story = job_story()
    story.job = None
    story.decide()
    story.pod(gated=True, owner_uid=None)
    assert story.effects == ["DELETE_POD pod"]
    assert story.pod(gated=True, owner_uid=None, deletion_deadline=story.now).reason == "CanceledByUser"


def test_a_pod_on_a_lost_node_is_given_up_only_by_abandon_and_only_when_overdue():
    story = running()
    story.edit(cancel=CancelMode.GRACEFUL)
    story.pod(deletion_deadline=story.now + timedelta(minutes=1))
    assert "--abandon" in story.decide(hours=1).message
    story.pod("healthy", deletion_deadline=story.now + timedelta(minutes=1))
    assert not story.edit(cancel=CancelMode.ABANDON).final
    assert "may still be running" in story.decide(minutes=2).message


@pytest.mark.parametrize(
    ("why", "reason"), [("BackoffLimitExceeded", "StepFailed"), ("DeadlineExceeded", "JobTimeout")]
)
def test_a_job_that_failed_by_itself_keeps_its_cause_and_is_not_touched(why, reason):
    story = job_story()
    story.job = replace(JOB, failure=(why, "its own words"))
    status = story.edit(cancel=CancelMode.GRACEFUL)
    assert (status.reason, status.message, story.effects) == (reason, "Job migrate failed: its own words.", [])


def test_a_job_that_has_no_pod_for_its_retry_does_not_claim_to_run():
    story = running()
    assert "quota" in story.pod(phase="Failed").message


def test_a_group_that_does_not_allow_it_names_the_workflow_to_add():
    story = job_story(cron_job="backup")
    entry = Entry(story.run.name, "uid", State.REFUSED, 0, Arrival(0, 1), reason="WorkflowNotAllowed")
    story.ledger = Ledger(2, "db", (replace(entry, work=ordinary_job.work(None, story.run.status)),))
    assert "lacks cronjob/backup in" in story.decide().message


def test_a_protected_job_outlives_the_queue_limit_and_the_deletion_of_its_run():
    story = job_story()
    story.policy = Policy(protected=True)
    story.verdict()
    story.edit(deleting=True)
    assert story.decide(hours=9).stop is None
    assert story.edit(cancel=CancelMode.GRACEFUL).stop


@pytest.mark.parametrize(
    ("annotation", "asks"),
    [
        (None, ("db", "max", False, None)),
        ("  ", ("db", "max", False, None)),
        ("db", ("db", "max", False, None)),
        ("group: Prod DB / eu", ("Prod DB / eu", "max", False, None)),
        ("{group: no, namespace: shared, queue: none}", ("no", "none", False, "shared")),
        ("\ufeffgroup: 1.10\r\nnamespace: ci\r\n", ("1.10", "max", False, None)),
        ('{"cancel-in-progress": true}', ("db", "single", True, None)),
        ("group: ${{ github.ref }}", ("${{ github.ref }}", "max", False, None)),
    ],
)
def test_what_a_job_asks_for(annotation, asks):
    status = job_story(annotation=annotation).run.status
    assert (status.group, status.claim.queue, status.claim.cancel_in_progress, status.claim.namespace) == asks


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"label": ""}, "metadata.labels[onelane.dev/concurrency]: the group is empty"),
        ({"annotation": "[a, b, A]"}, "[2].group: 'A' is listed twice"),
        *(
            ({"annotation": slip}, "is not a block")
            for slip in ("queue:none", "none", "null", "map[group:db]", "<no value>")
        ),
        ({"annotation": '{"group":null}'}, "].group: the group is null"),
        ({"annotation": "[" * 4000}, "not valid YAML"),
        ({"annotation": "a\x00"}, "not valid YAML"),
        ({"annotation": "%YAML 1.3\n---\ndb"}, "not valid YAML"),
        ({"annotation": r'"\U99999999"'}, "not valid YAML"),
        ({"annotation": r'group: "\ud800"'}, "no character"),
        ({"annotation": "x" * 5000}, "more than 4096"),
        ({"annotation": "{group: ' '}"}, "].group: "),
        ({"annotation": "{group: {a: b}}"}, "].group: must be text"),
        ({"annotation": "{queue: fifo}"}, "].queue: must be"),
        ({"annotation": "{queue: max, cancelInProgress: true}"}, "].cancelInProgress: "),
        ({"annotation": "cancelInProgress: ${{ true }}"}, "no expression is evaluated"),
        ({"annotation": "{namespace: a/b}"}, "].namespace: "),
        ({"annotation": "{group: a, group: b}"}, "twice"),
    ],
)
def test_a_malformed_request_fails_the_job_and_names_the_field(fields, words):
    story = job_story(**fields)
    assert words in story.run.status.message
    assert (story.run.status.reason, story.effects) == ("InvalidSpec", ["FAIL_JOB migrate"])


@pytest.mark.parametrize("fields", [{"label": None}, {"uid": "a-later-hook-of-that-name"}])
def test_a_run_that_does_not_stand_for_the_job_leaves_it_alone(fields):
    story = job_story(**fields)
    assert (story.run.status.reason, story.effects) == ("InvalidSpec", [])
