"""What `logs` says of runs whose pods are gone, or never were."""

import asyncio

import pytest

from onelane.api import names, saved_logs
from onelane.api.saved_logs import SavedStep
from onelane.client.log_output import Output
from onelane.client.logs import LogReader

LONG_AGO = "2020-01-01T00:00:00Z"
FIRST = names.job_name("run", "uid", "main")
ENDED = {"phase": "Succeeded", "startedAt": LONG_AGO, "finishedAt": LONG_AGO, "podName": "last", "podUid": "pod-uid"}


def saved(*steps, owner="uid"):
    metadata = {"name": "logs", "creationTimestamp": LONG_AGO, "ownerReferences": [{"uid": owner}]}
    return {"metadata": metadata, **saved_logs.encode(steps)}


def read(job, config_maps=None, events=(), only=None, **spec):
    class WithoutPods:
        async def get_pod(self, name, uid):
            return None

        async def get_config_map(self, name):
            return (config_maps or {}).get(name.removesuffix("-logs"))

        async def event_messages(self, run, reason):
            return events

    async def write(source, time, text, is_partial):
        said.append(text)

    said = []
    identity = {"namespace": "ns", "name": "run", "uid": "uid", "resourceVersion": "1", "generation": 1}
    metadata = identity | {"creationTimestamp": LONG_AGO}
    status = {"jobs": {"main": job}, "message": "Job other: it failed."}
    body = {"metadata": metadata, "spec": {"jobs": {"main": {}}, **spec}, "status": status}
    asyncio.run(LogReader(WithoutPods(), Output(write, said.append), only=only).read(body))
    return "\n".join(said)


def test_an_attempt_that_the_status_has_dropped_still_has_its_saved_logs():
    logs = {FIRST: saved(SavedStep("step-1", b"one\n")), f"{FIRST}-2": saved(SavedStep("step-1", b"two\n"))}
    said = read({"phase": "Queued", "attempt": 3, "retryAt": LONG_AGO}, logs)
    assert said.index("\none\njob main, attempt 1 ended") < said.index("\ntwo\n") < said.index("3 has had no pod")


def test_a_job_without_a_pod_gives_its_own_reason():
    assert read({"phase": "Skipped", "message": "Skipped."}, only="main").endswith("there are no logs. Skipped.")


def test_a_reused_job_names_the_run_that_it_came_from():
    assert "reused from monday" in read({"phase": "Succeeded", "reused": True}, rerunOf={"name": "monday"})


@pytest.mark.parametrize(
    ("config_map", "expected"),
    [
        (saved(SavedStep("step-1", b"planted\n"), owner="other"), "is taken by another ConfigMap"),
        (saved() | {"data": {}}, "cannot be read"),
        (saved(SavedStep("step-1", fault="no answer")), "nothing could be saved (no answer)"),
        (saved(SavedStep("step-1", b"a\n", fault="no answer")), "a\njob main, step-1: its last lines may be missing"),
    ],
)
def test_saved_logs_that_are_not_whole_or_not_the_run_s_say_so(config_map, expected):
    said = read(ENDED | {"jobName": FIRST}, {FIRST: config_map})
    assert expected in said
    assert "planted" not in said


def test_the_cause_of_a_failed_save_is_that_of_the_same_attempt():
    events = [
        f"The logs of pod {FIRST}-2-abcde were not saved: late",
        f"The logs of pod {FIRST}-fghij were not saved: full",
    ]
    assert read(ENDED | {"jobName": FIRST}, events=events).endswith("not saved: full.")
