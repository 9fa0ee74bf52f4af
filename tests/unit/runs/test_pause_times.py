"""A status keeps the times of the last pause that held up a wait."""

from dataclasses import replace
from datetime import timedelta

from onelane.api.group import Policy
from onelane.api.ledger import State
from tests.unit.runs.story import START, WORK, Story
from tests.unit.runs.test_sweeps import POOL, matrix, pool_decides


def times(member):
    return [time and (time - START) / timedelta(minutes=1) for time in (member.pause_started_at, member.pause_ended_at)]


def a_minute_later(story, *, paused):
    story.policy = Policy(paused=paused)
    return story.decide(minutes=1)


def test_the_last_pause_is_kept_and_causes_no_write_while_it_lasts():
    story = Story(concurrency="prod")

    paused = a_minute_later(story, paused=True)
    assert times(paused) == [1, None]
    assert a_minute_later(story, paused=True) == paused
    assert times(a_minute_later(story, paused=False)) == [1, 3]
    assert times(a_minute_later(story, paused=True)) == [4, None]


def test_a_member_that_ends_in_a_pause_keeps_it():
    story = Story(jobs={"main": WORK | POOL})
    a_minute_later(story, paused=True)
    story.decide(minutes=2)

    job = story.cancel().jobs["main"]

    assert (job.final, times(job)) == (True, [1, 3])


def test_a_grant_ends_the_pause_and_a_later_one_does_not_replace_it():
    story = Story(concurrency="prod", jobs={"main": WORK | POOL})
    a_minute_later(story, paused=True)
    story.policy, story.now = Policy(), story.now + timedelta(minutes=1)
    assert times(story.verdict("prod", State.HOLDING)) == [1, 2]

    status = a_minute_later(story, paused=True)

    assert status.paused_since
    assert (times(status), times(status.jobs["main"])) == ([1, 2], [3, None])


def test_a_wait_for_a_sibling_is_no_pause_and_a_pause_within_it_is_stored_with_its_message():
    story = Story(jobs={"train": WORK | POOL | matrix(2)})
    before = pool_decides(story).jobs["train[1]"]
    assert (before.paused_since, before.held_by_pause_since, times(before)) == (START, None, [None, None])

    during = a_minute_later(story, paused=True).jobs["train[1]"]
    after = a_minute_later(story, paused=False).jobs["train[1]"]

    assert (times(during), times(after)) == ([1, None], [1, 2])
    assert (after.paused_since, after.held_by_pause_since) == (START, None)
    assert before.message != during.message != after.message


def test_a_pause_that_an_earlier_release_stored_keeps_its_start():
    story = Story(concurrency="prod")
    stored = a_minute_later(story, paused=True).model_copy(update={"pause_started_at": None})
    story.run = replace(story.run, status=stored)

    assert a_minute_later(story, paused=True) == stored
    assert times(a_minute_later(story, paused=False)) == [1, 3]
