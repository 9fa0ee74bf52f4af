from dataclasses import replace

from onelane.api.status import RunStatus
from onelane.controller.reconcilers.kills import with_known_kills
from onelane.controller.tracked import Tracked
from tests.unit.runs.story import Story


def test_a_pod_whose_record_was_wiped_still_has_its_events_read():
    story = Story()
    story.pod(step={"exit_code": 0}, phase="Succeeded", sandbox_ready=False)
    wiped = replace(story.run, status=RunStatus())
    tracked = Tracked.of(wiped)
    tracked.plan = story.plan

    assert with_known_kills(tracked, wiped, story.pods, damaged=True)["main"].events_unread
