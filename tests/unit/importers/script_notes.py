"""Drafts a run of one job from its steps, for the tests of notes on scripts."""

import json

from onelane.api.names import API_VERSION
from onelane.importers.draft import draft_runs
from onelane.importers.flags import Flags

_FRAMES = {
    "github": lambda jobs: {"on": "workflow_dispatch", "jobs": jobs},
    "h2o": lambda jobs: {"id": "flow", "jobs": jobs},
    "run": lambda jobs: {"apiVersion": API_VERSION, "kind": "WorkflowRun", "spec": {"jobs": jobs}},
}


def draft(*steps, dialect="github", job=None, **flags):
    steps = [{"run": step} if isinstance(step, str) else step for step in steps]
    content = json.dumps(_FRAMES[dialect]({"work": {**(job or {}), "steps": steps}}), ensure_ascii=False)
    return draft_runs(content.encode(), "flow.yml", Flags(image="busybox", **flags))[0][0]


def notes(*steps, **settings):
    return draft(*steps, **settings).notes
