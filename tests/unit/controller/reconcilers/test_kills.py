from dataclasses import replace

from onelane.api.status import RunStatus
from onelane.controller.reconcilers.kills import with_known_kills
from onelane.controller.tracker import track
from tests.unit.runs.story import Story


def test_a_pod_whose_record_was_wiped_still_has_its_events_read():
    story = Story()
    story.pod(step={"exit_code": 0}, phase="Succeeded", sandbox_ready=False)
    wiped = replace(story.run, status=RunStatus())

    assert with_known_kills(track(wiped), wiped, story.pods, damaged=True)["main"].events_unread
