"""A member's side of taking several groups."""

from dataclasses import replace
from datetime import timedelta

import pytest

from onelane.api import names
from onelane.api.group import Policy
from onelane.api.ledger import State
from onelane.api.on_call import read_cancel_notes
from onelane.runs.decision import decide
from tests.unit.runs.stand_in_story import job_story, lock_story
from tests.unit.runs.story import START, WORK, Story

CANCELED = {"reason": "CanceledInProgress", "by": "newer"}


@pytest.fixture(params=[None, "main"], ids=["a run", "a job"])
def key(request):
    return request.param


def listing(key, **spec):
    return Story(jobs={"main": WORK | {"concurrency": ["b", "a"]}}, **spec) if key else Story(concurrency=["b", "a"])


def with_policies(story, **policies):
    snapshot = replace(story.snapshot(), policy=lambda group: Policy(**policies.get(group.title, {})))
    story.run = replace(story.run, status=decide(snapshot))
    return story.run.status


def test_it_starts_when_it_holds_all_and_the_first_grant_costs_no_write(key):
    story = listing(key)
    waiting = story.run.status
    assert story.verdict("a", State.HOLDING, key) == waiting
    assert story.verdict("b", State.HOLDING, key).jobs["main"].job_name


def test_a_grant_for_an_earlier_ticket_does_not_count(key):
    story = listing(key)
    story.verdict("a", State.HOLDING, key)
    assert with_policies(story, b={"paused": True}).members[key].ticket == 1
    assert not story.verdict("b", State.HOLDING, key).members[key].granted_at
    ticket = story.run.status.members[key].ticket
    story.verdict("a", State.HOLDING, key, ticket=ticket)
    assert story.verdict("b", State.HOLDING, key, ticket=ticket).jobs["main"].job_name


def test_a_refusal_in_one_group_ends_it_and_names_that_group(key):
    status = listing(key).verdict("a", State.REFUSED, key, reason="Superseded", by="newer")
    assert (status.reason, status.canceled_by) == ("Superseded", "newer")
    assert "in the group 'a'" in status.message
    assert status.members[key].stop.group_index == 1


def test_the_shortest_queue_limit_covers_the_wait_and_its_end_names_what_was_missing(key):
    story, limits = listing(key), {"a": {"maxQueuedDuration": "5m"}, "b": {"maxQueuedDuration": 0}}
    story.verdict("a", State.HOLDING, key)
    assert with_policies(story, **limits).members[key].queue_deadline == START + timedelta(minutes=5)
    story.now += timedelta(minutes=5)
    assert "Waited 5m for the group 'b';" in with_policies(story, **limits).message


@pytest.mark.parametrize(("policies", "is_stopped"), [({"a": {"protected": True}}, False), ({}, True)])
def test_one_group_protects_a_holder_from_a_cancel_in_another(key, policies, is_stopped):
    story = listing(key)
    story.verdict("a", State.HOLDING, key)
    story.verdict("b", State.HOLDING, key)
    story.start()
    [entry] = story.ledgers["b"].entries
    story.ledgers["b"] = replace(story.ledgers["b"], entries=(replace(entry, state=State.STOPPING, **CANCELED),))
    assert bool(with_policies(story, **policies).members[key].stop) is is_stopped


def test_the_clock_stands_behind_a_holder_that_waits_for_a_pause(key):
    story = listing(key)
    story.run = replace(story.run, status=decide(replace(story.snapshot(), behind_a_pause={key})))
    assert story.decide(hours=9).members[key].queue_deadline == START + timedelta(hours=12)


@pytest.mark.parametrize("cut", [{"groups": [], "claims": []}, {"claims": []}, {"groups": ["b", "c"]}])
def test_a_status_that_has_lost_a_group_is_not_believed(cut):
    story = listing(None)
    story.annotate(status=story.run.status.model_copy(update=cut))
    assert story.run.status.reason == "InvalidSpec"


def test_a_cancel_says_who_and_why_and_stays_one_line():
    annotations = {names.CANCEL_USER_ANNOTATION: "ops", names.CANCEL_REASON_ANNOTATION: "bad\nbuild."}
    annotations |= {f"{names.CANCEL_JOB_ANNOTATION}.x": "main", f"{names.CANCEL_REASON_ANNOTATION}.x": "slow"}
    notes = read_cancel_notes(annotations)
    assert Story().annotate(cancel="true", cancel_notes=notes).message == "Canceled by ops: bad\\nbuild."
    assert Story().annotate(canceled_jobs={"main"}, cancel_notes=notes).message == "Job main: Canceled: slow."


@pytest.mark.parametrize("begin", [lambda: lock_story(["db", "gpus"]), lambda: job_story(annotation="[db, gpus]")])
def test_a_stand_in_whose_list_was_cut_does_not_start_on_its_first_group(begin):
    story = begin()
    story.verdict(State.WAITING)
    story.ledger = replace(story.ledger, entries=(replace(story.ledger.entries[0], state=State.HOLDING, several=True),))
    status = story.edit(status=story.run.status.model_copy(update={"groups": [], "claims": []}))
    assert status.granted_at is None
    assert status.stop.message.startswith("status.groups: ")


def test_a_job_whose_list_was_cut_keeps_its_places_while_its_pod_executes():
    story = job_story(annotation="[db, gpus]")
    story.verdict()
    story.ledger = replace(story.ledger, entries=(replace(story.ledger.entries[0], several=True),))
    story.pod()
    status = story.edit(status=story.run.status.model_copy(update={"groups": [], "claims": []}))
    assert status.stop
    assert not status.final
    assert not story.decide().final
