"""The commands that look through a namespace's runs, once it has a long past."""

import json
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hack.benchmarks.rig import ratio_row, rig
from hack.cluster import tools, wait_until
from hack.harness.space import NEVER_SCHEDULED, new_space
from onelane.api import names
from onelane.kube.connection import MERGE_PATCH
from onelane.kube.kinds import PODS, RUNS

_RUNS = 5000
_GROUPS = 50
_SAMPLES = 5
_CLIENTS = 4
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_STEPS = [{"name": name, "run": f"./ci/{name}.sh --verbose"} for name in ("fetch", "build", "publish")]
_GROUP = "model-group"


def _play_kubelet(space, run, job, exit_code=0):
    name = space.wait(run, job, podName=bool)["podName"]
    wait_until(lambda: not space.get(name, PODS)["spec"].get("schedulingGates"), "the pod's gate to open")
    spec, now = space.get(name, PODS)["spec"], f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"

    def ended(containers, code):
        state = {"terminated": {"exitCode": code, "startedAt": now, "finishedAt": now}}
        return [{"name": each["name"], "image": each["image"], "state": state} for each in containers]

    status = {
        "phase": "Failed" if exit_code else "Succeeded",
        "initContainerStatuses": ended(spec.get("initContainers", ()), 0),
        "containerStatuses": ended(spec["containers"], exit_code),
    }
    space.api.patch(PODS.path(space.namespace, name, "status"), {"status": status})


def _model_runs(cluster):
    """As the operator leaves them: one succeeded, one superseded, one failed, and one whose job had the group."""
    space, job = new_space(cluster), {"steps": _STEPS}
    with rig(space):
        for name in ("model-green", "model-superseded", "model-red"):
            space.create(name, concurrency=_GROUP, jobs={"main": job}, podTemplate=NEVER_SCHEDULED)
            space.wait(name, phase=bool)
        _play_kubelet(space, "model-green", "main")
        _play_kubelet(space, "model-red", "main", exit_code=1)
        jobs = {"test": job, "deploy": {**job, "needs": ["test"], "concurrency": _GROUP}}
        space.create("model-jobs", jobs=jobs, podTemplate=NEVER_SCHEDULED)
        for each in jobs:
            _play_kubelet(space, "model-jobs", each)
        endings = space.endings("model-green", "model-superseded", "model-red", "model-jobs")
        assert endings == ["Succeeded", "Superseded", "StepFailed", "Succeeded"], endings
        return space.runs()


def store_finished_runs(space, models, count, groups):
    """Copies, each moved to the moment of its creation. Executing so many would take an hour."""

    def store(number):
        model, name = models[number % len(models)], f"ci-{number}"
        text = json.dumps({part: model[part] for part in ("apiVersion", "kind", "spec", "status")})
        text = text.replace(model["metadata"]["name"], name).replace(_GROUP, f"group-{number % groups}")
        body = json.loads(text) | {"metadata": {"name": name}}
        created = space.api.request("POST", RUNS.path(space.namespace), body)["metadata"]["creationTimestamp"]
        shift = datetime.fromisoformat(created) - datetime.fromisoformat(model["status"]["finishedAt"][:19] + "Z")
        status = json.loads(_MOMENT.sub(lambda found: _later(found[0], shift), text))["status"]
        path = RUNS.path(space.namespace, name, "status")
        space.api.request("PATCH", path, {"status": status}, MERGE_PATCH, fieldManager=names.FIELD_MANAGER)

    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(store, range(count)))


def _later(moment: str, shift: timedelta):
    return (datetime.fromisoformat(moment) + shift).isoformat()


def _commands(space):
    """By title, the arguments of each and a line that it must print."""
    programs, place = Path(sys.executable).parent, ["-n", space.namespace]
    onelane, complete = programs / "onelane", programs / "kubectl_complete-onelane"
    return {
        "`timeline`": ([onelane, "timeline", *place], f"{_RUNS - 40} more ended earlier"),
        "`timeline GROUP`": ([onelane, "timeline", "group-0", *place], "more ended earlier"),
        "Completing a run's name": ([complete, "why", *place, "ci-"], f"ci-{_RUNS - 1}\n"),
        "Completing a group's name": ([complete, "timeline", *place, "gr"], "group-0\n"),
    }


def _seconds(cluster, argv, expected):
    # An installed program has its bytecode.
    env = {name: value for name, value in cluster.env.items() if name != "PYTHONDONTWRITEBYTECODE"}
    began = time.perf_counter()
    printed = subprocess.run(argv, env=env, capture_output=True, check=True).stdout
    seconds = time.perf_counter() - began
    assert expected.encode() in printed, f"{argv} did not print {expected!r}"
    return seconds


def compare_with_kubectl(space):
    kubectl = [tools.path("kubectl"), "get", "workflowruns", "-n", space.namespace, "-o", "json"], "ci-0"
    commands = _commands(space)
    turns = [[_seconds(space.cluster, *each) for each in (kubectl, *commands.values())] for _ in range(_SAMPLES)]
    baseline, *medians = map(statistics.median, zip(*turns, strict=True))
    for title, median in zip(commands, medians, strict=True):
        yield ratio_row(f"{title} with {_RUNS:,} finished runs", median, "`kubectl get -o json`", baseline, 0.3)


def listing(cluster):
    space = new_space(cluster)
    store_finished_runs(space, _model_runs(cluster), _RUNS, _GROUPS)
    yield from compare_with_kubectl(space)
