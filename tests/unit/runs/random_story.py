"""Seeded stories with the features that the simulation leaves out: conditions, outputs, wide matrices, start faults."""

import random
from dataclasses import replace

from onelane.api.group import Policy
from onelane.api.ledger import Arrival, Entry, Ledger, State
from onelane.api.status import CancelMode
from tests.unit.runs.story import WORK, Story

_GIVES_A_LIST = {"steps": [{"id": "s", "run": "work"}], "outputs": {"list": "${{ steps.s.outputs.list || '[1]' }}"}}
_FEATURES = [
    {"if": "always()"},
    {"if": "!failure()"},
    {"if": "failure()"},
    {"if": "inputs.nothing"},
    {"if": "matrix.n != 2"},
    {"timeout": "10m"},
    {"retry": {"limit": 2, "reasons": ["PodLost", "StepFailed", "JobTimeout"], "delay": "3s"}},
    {"retry": 1},
    {"concurrency": {"group": "jobs", "queue": "max"}},
    {"concurrency": "job-${{ needs.first.outputs.list }}"},
    {"strategy": {"matrix": {"n": [1, 2, 3]}, "maxParallel": 2}},
    {"strategy": {"matrix": {"n": "${{ fromJSON(needs.first.outputs.list) }}"}, "failFast": False}},
    {"steps": [{"run": "work", "if": "inputs.nothing"}]},
]


def random_story(seed, cancels=(*CancelMode, CancelMode.GRACEFUL)):
    """Yields the story after each of its decisions, until the run has ended."""
    dice = random.Random(seed)
    jobs = {"first": _GIVES_A_LIST}
    for name in "abc"[: dice.randint(1, 3)]:
        features = {key: value for feature in dice.sample(_FEATURES, 2) for key, value in feature.items()}
        jobs[name] = WORK | features | {"needs": ["first", dice.choice(list(jobs))]}
    story = Story(jobs=jobs, cancelOnFailure=dice.random() < 0.3, **dice.choice([{}, {"concurrency": "runs"}]))
    story.policy = Policy(protected=dice.random() < 0.3)
    for _ in range(80):
        yield story
        if story.run.status.final:
            return
        dice.choices([_pod_moves_on, _groups_decide, _time_passes, _user_acts], [30, 10, 2, 3])[0](story, dice, cancels)
        story.decide(seconds=1)


def _pod_moves_on(story, dice, _):
    if keys := [key for key, job in story.run.status.jobs.items() if job.job_name and not job.final]:
        ran = {"started": story.now, "message": "list=[1,2]"}
        steps = [ran | {"exit_code": 0}, ran | {"running": True}, ran | {"exit_code": 1}, {"reason": "ErrImagePull"}]
        mishap = dice.choices([{}, {"disruption": "evicted"}, {"node_silent": True}], [30, 1, 1])[0]
        story.pod(dice.choice(keys), step=dice.choices(steps, [12, 6, 1, 1])[0], **mishap)


def _groups_decide(story, dice, _):
    for key, member in [(None, story.run.status), *story.run.status.jobs.items()]:
        ledger = story.ledgers.get(member.group) or Ledger(1, "")
        if member.group and ("uid", key) not in ledger.by_member:
            state, reason = dice.choices([(State.HOLDING, None), (State.REFUSED, "Superseded")], [15, 1])[0]
            entry = Entry("run", "uid", state, 0, Arrival(0, 1), key, reason=reason, by=reason and "other")
            story.ledgers[member.group] = replace(ledger, entries=(*ledger.entries, entry))


def _time_passes(story, dice, _):
    story.decide(minutes=dice.choice([6, 11, 200]))


def _user_acts(story, dice, cancels):
    one_job = {"canceled_jobs": frozenset([dice.choice(list(story.run.status.jobs))])}
    acts = [{"deleting": True}, one_job, *({"cancel": mode} for mode in cancels)]
    story.run = replace(story.run, **dice.choice(acts))
