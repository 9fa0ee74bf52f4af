"""What a release has stored must open whole in every later one, and carry on from where it was."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import pytest
import yaml

from onelane.api import names
from onelane.api.objects import GroupObject, Key, Lease, Run
from onelane.api.status import RunStatus
from onelane.controller.cache.cache import Cache
from onelane.controller.reconcilers.kills import with_known_kills
from onelane.controller.tracker import Tracker
from onelane.controller.triggers import Triggers
from onelane.groups import queue
from onelane.groups.policy import effective_policy
from onelane.runs import effects, own_pod
from onelane.runs.decision import decide
from onelane.runs.own_pod import has_ended
from onelane.runs.snapshot import Limits

FOLDER = Path(__file__).parent
FILES = sorted(file.stem for file in FOLDER.glob("*.yaml"))


class Replay:
    """A file's objects, carried on by today's decisions. Each one starts from what is stored, as after a restart."""

    def __init__(self, file):
        self.stored = yaml.safe_load((FOLDER / f"{file}.yaml").read_text())
        self.runs = {body["metadata"]["name"]: body for body in self.stored["workflowruns"]}
        self.namespace = self.runs["holder"]["metadata"]["namespace"]
        # The first file does not say when it was stored.
        last_arrival = max(datetime.fromisoformat(body["status"]["queuedAt"]) for body in self.runs.values())
        self.now = datetime.fromisoformat(self.stored["storedAt"]) if "storedAt" in self.stored else last_arrival
        self.events_unread = True
        self.kill_in_events = None

    def tracker(self):
        tracker = Tracker(Cache(), Limits(), lambda: self.now)
        Triggers(tracker, lambda *_: None)
        for source in tracker.cache.sources:
            for body in self.stored.get(source.kind.plural, ()):
                source.objects.put(source.read(body))
        return tracker

    def status(self, name):
        return Run.read(self.runs[name]).status

    def next_status(self, name):
        tracker = self.tracker()
        tracked = tracker.get(Key(self.namespace, name))
        if tracked is None:
            return self.status(name)
        pods = tracker.cache.pods_of(tracked.run)
        tracked.kills = {} if self.events_unread else dict.fromkeys(pods, self.kill_in_events)
        return decide(replace(tracker.snapshot(tracked), pods=with_known_kills(tracked, tracked.run, pods)))

    def next_ledger(self, body):
        lease = Lease.read(body)
        ended = [entry.member for entry in lease.ledger.entries if has_ended(Run.read(self.runs[entry.run]), entry.job)]
        policy = effective_policy(self.tracker().cache.groups.index[lease.group])
        facts = {"ended": ended, "has_older_run": partial(self.tracker().has_older_run, self.namespace)}
        return queue.decide(lease.ledger, policy, newcomers=[], terminating=False, now=self.now, **facts).ledger

    def actions(self, name):
        pods = self.tracker().cache.pods_of(Run.read(self.runs[name])).values()
        return {each.action for step in (own_pod.let_in, own_pod.stop) for each in step(self.status(name), pods)}

    def members(self):
        entries = (entry for body in self.stored["leases"] for entry in Lease.read(body).ledger.entries)
        return {entry.title: entry.state for entry in entries}

    def carry_on(self, **time_passed):
        """Lets the runs decide, then the groups, then the runs on the groups' verdicts."""
        self.now += timedelta(**time_passed)
        self._decide_runs()
        for body in self.stored["leases"]:
            body["metadata"]["annotations"][names.LEDGER_ANNOTATION] = self.next_ledger(body).encode()
        self._decide_runs()

    def end_pod(self, name, job="main", exit_code=0):
        uid = self.status(name).jobs[job].pod_uid
        (pod,) = (pod for pod in self.stored["pods"] if pod["metadata"]["uid"] == uid)
        state = {"terminated": {"exitCode": exit_code, "startedAt": self.now.isoformat()}}
        phase = "Failed" if exit_code else "Succeeded"
        pod["status"] = {"phase": phase, "containerStatuses": [{"name": "step-1", "state": state}]}
        self.carry_on()

    def execute(self, name, job="main"):
        """Plays the Job controller and the kubelet for a job that may start."""
        tracked = self.tracker().get(Key(self.namespace, name))
        manifest = effects.job_manifest(tracked.run, tracked.plan, job)
        job_name, pod = manifest["metadata"]["name"], manifest["spec"]["template"]
        assert job_name == self.status(name).jobs[job].job_name
        identity = {"name": job_name, "namespace": self.namespace, "uid": job_name, "resourceVersion": "1"}
        pod["metadata"] |= identity | {"ownerReferences": [{"kind": "Job", "name": job_name}]}
        self.stored["pods"].append(pod)
        self.carry_on()
        assert effects.Action.OPEN_GATE in self.actions(name)
        self.end_pod(name, job)

    def _decide_runs(self):
        for name, body in self.runs.items():
            body["status"] = self.next_status(name).to_json()


def assert_the_waiter_has_its_turn(replay):
    assert replay.members() == {"waiter": "holding"}
    replay.execute("waiter")
    assert replay.status("waiter").phase == "Succeeded"
    assert replay.members() == {}


@pytest.mark.parametrize("file", FILES)
def test_nothing_is_lost_in_reading(file):
    stored = Replay(file).stored
    for body in stored["workflowruns"]:
        assert Run.read(body).status.to_json() == body["status"]
    for body in stored["concurrencygroups"]:
        assert GroupObject.read(body).status.to_json() == body["status"]
    for body in stored["leases"]:
        assert Lease.read(body).ledger.encode() == body["metadata"]["annotations"][names.LEDGER_ANNOTATION]


@pytest.mark.parametrize("file", FILES)
def test_a_decision_at_the_time_of_storing_changes_nothing(file):
    replay = Replay(file)
    for name in replay.runs:
        expected = replay.status(name)
        if (file, name) == ("format-1", "holder"):
            # That release let a leg's queue clock run while its sibling held the group.
            expected.jobs["deploy[1]"].queue_deadline, expected.jobs["deploy[1]"].paused_since = None, replay.now
        # Its hints named no namespace.
        hinted = expected.model_dump_json().replace("onelane why ", f"onelane why -n {replay.namespace} ")
        assert replay.next_status(name) == RunStatus.model_validate_json(hinted)
    for body in replay.stored["leases"]:
        lease = Lease.read(body)
        assert replay.next_ledger(body) == lease.ledger
        assert {request.member: request.lineage for request in replay.tracker().requests(lease.group)} == {
            entry.member: entry.lineage for entry in lease.ledger.entries
        }


def test_holders_keep_their_pods_and_waiters_their_places():
    replay = Replay("format-1")
    for name in ("holder", "waiter"):
        assert replay.actions(name) <= {effects.Action.DETACH_JOB, effects.Action.ANNOTATE_POD}
    for title, members in {"ship/MAIN": ["holder", "waiter"], "prod": ["holder/deploy[0]", "holder/deploy[1]"]}.items():
        ledger = replay.tracker().cache.lease(Key("stored", names.group_key(title))).ledger
        assert [entry.title for entry in ledger.entries] == members


def test_a_stopping_holder_keeps_its_group_until_its_pod_has_stopped():
    replay = Replay("format-1-stopping")
    replay.carry_on(minutes=30)
    assert replay.members() == {"holder": "stopping", "waiter": "waiting"}
    assert replay.actions("holder") == set()

    replay.end_pod("holder")
    holder = replay.status("holder")
    assert (holder.phase, holder.reason, holder.canceled_by) == ("Failed", "CanceledInProgress", "waiter")
    assert_the_waiter_has_its_turn(replay)


def test_a_paused_group_starts_nobody_and_times_nobody_out_until_it_is_resumed():
    replay = Replay("format-1-paused")
    paused_since = replay.status("waiter").paused_since
    replay.end_pod("holder")
    replay.carry_on(days=1)
    assert replay.status("holder").phase == "Succeeded"
    assert replay.members() == {"waiter": "waiting"}

    replay.stored["concurrencygroups"][0]["spec"]["paused"] = False
    replay.carry_on()
    assert replay.status("waiter").paused_seconds == pytest.approx((replay.now - paused_since).total_seconds())
    assert_the_waiter_has_its_turn(replay)


def test_a_canceled_run_keeps_its_group_for_the_rest_of_its_clean_up():
    replay = Replay("format-1-cleaning-up")
    replay.end_pod("holder", "tidy")
    assert replay.members() == {"holder": "holding", "waiter": "waiting"}

    replay.execute("holder", "report")
    holder = replay.status("holder")
    assert (holder.phase, holder.reason) == ("Failed", "CanceledByUser")
    assert [holder.jobs[key].phase for key in ("main", "tidy", "report")] == ["Failed", "Succeeded", "Succeeded"]
    assert_the_waiter_has_its_turn(replay)


def test_clean_up_is_stopped_at_its_stored_deadline():
    replay = Replay("format-1-cleaning-up")
    replay.now = replay.status("holder").cleanup_deadline
    replay.carry_on()
    assert effects.Action.DELETE_POD in replay.actions("holder")

    replay.end_pod("holder", "tidy", exit_code=143)
    holder = replay.status("holder")
    assert (holder.reason, holder.jobs["report"].phase) == ("CanceledByUser", "Skipped")
    assert_the_waiter_has_its_turn(replay)


@pytest.mark.parametrize(("kill", "ending"), [(None, ("Succeeded", None)), ("killed step-1", ("Failed", "PodLost"))])
def test_a_job_that_awaits_its_result_keeps_its_group_and_ends_as_its_events_say(kill, ending):
    replay = Replay("format-1-awaiting-result")
    replay.carry_on(hours=1)
    assert replay.members() == {"holder/main": "holding", "waiter": "waiting"}

    replay.events_unread, replay.kill_in_events = False, kill
    replay.carry_on()
    assert (replay.status("holder").phase, replay.status("holder").reason) == ending
    assert_the_waiter_has_its_turn(replay)


def test_a_ledger_from_a_later_release_is_not_guessed_at():
    body = Replay("format-1").stored["leases"][0]
    later = body["metadata"]["annotations"][names.LEDGER_ANNOTATION].replace('"format":1', '"format":3')
    assert Lease.read({"metadata": body["metadata"] | {"annotations": {names.LEDGER_ANNOTATION: later}}}).ledger is None
