"""A file's objects, carried on by today's decisions. Each one starts from what is stored, as after a restart."""

import copy
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.objects import GroupName, Lease, Pod, Run
from onelane.controller.cache.cache import Cache
from onelane.controller.evaluator import Evaluator
from onelane.controller.reconcile import Observer
from onelane.controller.reconcilers.kills import with_known_kills
from onelane.controller.reconcilers.standings import Standings
from onelane.controller.tracker import Tracker
from onelane.controller.triggers import Triggers
from onelane.groups import queue
from onelane.groups.policy import effective_policy, promotions_of
from onelane.runs import effects
from onelane.runs.member_kind import KINDS
from onelane.runs.snapshot import Limits
from tests.unit.controller.tracking import examine

FOLDER = Path(__file__).parent
FILES = sorted(file.stem for file in FOLDER.glob("*.yaml"))


class Recalled(NamedTuple):
    # By the name of each unfinished run.
    snapshots: dict
    # These two by a group's key.
    requests: dict
    standings: dict
    has_older_run: Callable
    objects_for: Callable


def recall(stored, now, pods_of, kills):
    """What an operator that has just started knows. Nothing else here uses the controller."""
    tracker = Tracker(Cache(), Limits(), lambda: now, Evaluator(off_loop=None))
    Triggers(tracker, lambda *_: None)
    for source in tracker.cache.sources:
        for body in stored[source.kind.plural]:
            source.objects.put(source.read(body))
    snapshots = {}
    for tracked in tracker:
        examine(tracker, tracked)
        tracked.kills = kills
        pods = with_known_kills(tracked, tracked.run, pods_of(tracked.run))
        snapshots[tracked.run.name] = replace(tracker.snapshot(tracked), pods=pods)
    standings = Standings(None, tracker, lambda *_: None, Observer())
    leases = [Lease.read(body) for body in stored["leases"]]
    return Recalled(
        snapshots,
        {lease.group: tracker.requests(lease.group) for lease in leases},
        {lease.group: standings.read(lease.group, lease.ledger, []) for lease in leases},
        tracker.has_older_run,
        tracker.cache.objects_for,
    )


@cache
def _load(file):
    kinds = ("workflowruns", "concurrencygroups", "leases", "jobs", "pods", "configmaps")
    return {kind: [] for kind in kinds} | yaml.safe_load((FOLDER / f"{file}.yaml").read_text())


class Replay:
    def __init__(self, file):
        self.stored = copy.deepcopy(_load(file))
        self.runs = {body["metadata"]["name"]: body for body in self.stored["workflowruns"]}
        # The first file does not say when it was stored.
        last_arrival = max(datetime.fromisoformat(body["status"]["queuedAt"]) for body in self.runs.values())
        self.now = datetime.fromisoformat(self.stored["storedAt"]) if "storedAt" in self.stored else last_arrival
        # By a pod's UID, what its Events say of a kill, once they have been read.
        self.kills = {}

    def recalled(self):
        return recall(self.stored, self.now, self.pods_of, self.kills)

    def run(self, name):
        return Run.read(self.runs[name])

    def status(self, name):
        return self.run(name).status

    def pods_of(self, run):
        owner = run.status.for_job and run.status.for_job.uid
        pods = map(Pod.read, self.stored["pods"])
        return {pod.uid: pod for pod in pods if (pod.owner_uid == owner if owner else pod.run_uid == run.uid)}

    def leases(self):
        return [Lease.read(body) for body in self.stored["leases"]]

    def next_statuses(self, **facts):
        """Those of the unfinished runs."""
        jobs = {job.stand_in: job for job in map(BatchJob.read, self.stored["jobs"])}
        return {
            name: KINDS[each.run.kind].decide(replace(each, job=jobs.get(each.run.key), **facts))
            for name, each in self.recalled().snapshots.items()
        }

    def next_ledger(self, lease):
        known, ledger, group = self.recalled(), lease.ledger, lease.group
        objects = known.objects_for(GroupName(group.namespace, ledger.group))
        newcomers = [each for each in known.requests[group] if each.member not in ledger.by_member]
        return queue.decide(
            ledger,
            effective_policy(objects),
            newcomers=newcomers,
            ended=[each.member for each in ledger.entries if KINDS[each.kind].has_ended(self.run(each.run), each.job)],
            standings=known.standings[group],
            promotions=promotions_of(objects),
            terminating=False,
            now=self.now,
            has_older_run=lambda grant: known.has_older_run(group.namespace, grant),
        ).ledger

    def actions(self, name):
        run = self.run(name)
        kind, pods = KINDS[run.kind], self.pods_of(run).values()
        return {each.action for step in (kind.let_in, kind.stop) for each in step(run.status, pods)}

    def members(self, group=None):
        ledgers = (lease.ledger for lease in self.leases() if group in (None, lease.ledger.group))
        return {entry.title: entry.state for ledger in ledgers for entry in ledger.entries}

    def carry_on(self, **time_passed):
        """Lets the runs decide, then the groups, then the runs on the groups' verdicts."""
        self.now += timedelta(**time_passed)
        self._decide_runs()
        for body in self.stored["leases"]:
            body["metadata"]["annotations"][names.LEDGER_ANNOTATION] = self.next_ledger(Lease.read(body)).encode()
        self._decide_runs()

    def end_pod(self, name, job="main", exit_code=0, output=""):
        uid = self.status(name).jobs[job].pod_uid
        self.end_pod_of_uid(uid, exit_code, output)
        self.carry_on()

    def end_pod_of_uid(self, uid, exit_code=0, output=""):
        (pod,) = (pod for pod in self.stored["pods"] if pod["metadata"]["uid"] == uid)
        state = {"terminated": {"exitCode": exit_code, "startedAt": self.now.isoformat(), "message": output}}
        container = {"name": pod["spec"]["containers"][0]["name"], "state": state}
        pod["status"] = {"phase": "Failed" if exit_code else "Succeeded", "containerStatuses": [container]}

    def execute(self, name, job="main", **ending):
        """Plays the Job controller and the kubelet for a job that may start, and returns its pod."""
        snapshot = self.recalled().snapshots[name]
        manifest = effects.job_manifest(snapshot.run, snapshot.plan, job)
        job_name, pod = manifest["metadata"]["name"], manifest["spec"]["template"]
        assert job_name == self.status(name).jobs[job].job_name
        identity = {"name": job_name, "namespace": snapshot.run.namespace, "uid": job_name, "resourceVersion": "1"}
        pod["metadata"] |= identity | {"ownerReferences": [{"kind": "Job", "name": job_name}]}
        self.stored["pods"].append(pod)
        self.carry_on()
        assert effects.Action.OPEN_GATE in self.actions(name)
        self.end_pod(name, job, **ending)
        return pod

    def _decide_runs(self):
        for name, status in self.next_statuses().items():
            self.runs[name]["status"] = status.to_json()


def in_each_release(scene):
    files = [file for file in FILES if file.endswith(f"-{scene}")]
    assert files, f"no release has recorded {scene}"
    return pytest.mark.parametrize("file", files)


def assert_the_waiter_has_its_turn(replay):
    assert replay.members() == {"waiter": "holding"}
    replay.execute("waiter")
    assert replay.status("waiter").phase == "Succeeded"
    assert replay.members() == {}
