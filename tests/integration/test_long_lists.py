"""Completion, and commands that take their runs from the API server's cache. No operator runs."""

import json
import shlex

import pytest

from hack.cluster import wait_until
from onelane.kube import namespace as namespace_module
from onelane.kube.kinds import RUNS
from tests.integration.test_timeline import LONG_AGO, admin, stored, submitter

__all__ = ["admin", "submitter"]


@pytest.fixture
def history(space, monkeypatch):
    """Three runs count as a long list."""
    monkeypatch.setattr(namespace_module, "_LONG_LIST", 1)
    stored(space, "old", "nightly", ended="2020-01-02T00:00:00Z")
    stored(space, "new", "release", ended="2020-01-03T00:00:00Z")
    waits = {"phase": "Queued", "group": "prod", "queuedAt": LONG_AGO}
    stored(space, "next", None, jobs={"ship[0]": waits})
    lock = {"apiVersion": "onelane.dev/v1alpha1", "kind": "WorkflowRun", "metadata": {"name": "freeze"}}
    space.api.request(
        "POST", RUNS.path(space.namespace), lock | {"spec": {"concurrency": "db", "lock": {"byHand": True}}}
    )
    holds = {"phase": "Running", "group": "db", "queuedAt": LONG_AGO, "grantedAt": LONG_AGO}
    space.api.patch(RUNS.path(space.namespace, "freeze", "status"), {"status": holds})

    def is_cached():
        runs = space.api.items(RUNS.path(space.namespace), resourceVersion="0")
        return sum("phase" in run.get("status", {}) for run in runs) == 4

    wait_until(is_cached, "the API server's cache to have the runs")


@pytest.fixture
def place(space, submitter):
    return ["-n", space.namespace, "--kubeconfig", str(submitter)]


def test_a_submitter_gets_the_timeline_and_the_nearest_name(history, admin, place):
    drawn = json.loads(admin(*place, "timeline", "--last", "1", "-o", "json").out)

    assert ({row["run"] for row in drawn["members"]}, drawn["omitted"]) == ({"new", "next", "freeze"}, 1)
    assert "did you mean the group 'nightly'?" in admin(*place, "why", "nightli").err


def test_a_submitter_gets_each_kind_of_completion(history, admin, place, monkeypatch):
    def offered(*words):
        words = ["onelane", *place, *words]
        monkeypatch.setenv("COMP_WORDS", shlex.join(words))
        monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
        return admin().out.split()

    monkeypatch.setenv("_ONELANE_COMPLETE", "complete_bash")

    assert offered("wait", "ne") == ["new", "next"]
    assert offered("why", "next/") == ["next/ship"]
    assert offered("why", "../") == offered("why", "gone/") == []
    assert offered("cancel", "next", "--job", "s") == ["ship"]
    assert offered("timeline", "") == ["db", "nightly", "prod", "release"]
    assert offered("promote", "") == ["next"]
    assert offered("promote", "next", "--group", "") == ["prod"]
    assert offered("unlock", "") == ["db", "freeze"]
