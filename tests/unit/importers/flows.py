"""Small files of each dialect, and what submit says about them."""

import json

import pytest
import yaml

from onelane.errors import CommandError
from onelane.importers.draft import draft_runs
from onelane.importers.flags import Flags

STEPS = [{"run": "true"}]


def expr(source):
    return "${{ " + source + " }}"


def reading(source):
    """The fields of a job that evaluates an expression."""
    return {"env": {"SEEN": expr(source)}}


def _jobs(job, others):
    return {job_id: {"steps": STEPS} | fields for job_id, fields in {**(others or {}), "work": job or {}}.items()}


def github(job=None, others=None, inputs=None, **top):
    on = {"workflow_dispatch": {"inputs": inputs or {}}}
    return {"name": "flow", "on": on, **top, "jobs": _jobs(job, others)}


def h2o(job=None, others=None, **top):
    return {"id": "flow", **top, "jobs": _jobs(job, others)}


def run(job=None, others=None, **spec):
    return {"apiVersion": "onelane.dev/v1alpha1", "kind": "WorkflowRun", "spec": spec | {"jobs": _jobs(job, others)}}


def text_of(*documents):
    return yaml.safe_dump_all(json.loads(json.dumps(documents)), sort_keys=False)


def _draft(documents, flags):
    return draft_runs(text_of(*documents).encode(), "flow.yml", Flags(**{"image": "alpine"} | flags))


def notes(*documents, **flags):
    return _draft(documents, flags)[1]


def only_note(document, **flags):
    (note,) = notes(document, **flags)
    return note


def spec_of(document, **flags):
    return _draft([document], flags)[0][0].spec


def refusal(document, **flags):
    with pytest.raises(CommandError) as caught:
        _draft([document], flags)
    (message,) = caught.value.args
    return message
