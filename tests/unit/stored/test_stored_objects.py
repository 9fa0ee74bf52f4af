"""What a release has stored must open whole in every later one, and carry on from where it was."""

import pytest

from hack.record_stored.objects import traces_of_the_machine
from onelane.api import names, on_call, saved_logs
from onelane.api.ledger import NO_LEDGER
from onelane.api.objects import GroupName, GroupObject, Lease, Run
from onelane.api.status import RunStatus
from onelane.groups.group_status import status_of
from onelane.runs import effects
from onelane.runs.overview import overview_of
from tests.unit.stored.replay import FILES, FOLDER, Replay, assert_the_waiter_has_its_turn, in_each_release

AFTER_THE_FIRST_RELEASE = [file for file in FILES if not file.startswith("format-1")]


@pytest.mark.parametrize("file", FILES)
def test_nothing_is_lost_in_reading(file):
    stored = Replay(file).stored
    for body in stored["workflowruns"]:
        run = Run.read(body)
        assert (run.status.to_json(), run.has_ended) == (body["status"], run.status.final)
    for body in stored["concurrencygroups"]:
        group, annotations = GroupObject.read(body), body["metadata"].get("annotations", {})
        assert (group.status.to_json(), group.fault) == (body["status"], None)
        notes = {on_call.promotion_annotation(uid): note for uid, note in group.promotions.items()}
        notes |= {names.PAUSE_ANNOTATION: group.pause_note} if group.pause_note else {}
        as_json = {name: text for name, text in annotations.items() if text.startswith("{")}
        assert {name: note.encode() for name, note in notes.items()} == as_json
    for body in stored["leases"]:
        assert Lease.read(body).ledger.encode() == body["metadata"]["annotations"][names.LEDGER_ANNOTATION]
    for body in stored["configmaps"]:
        assert saved_logs.encode(saved_logs.decode(body)) == {key: body.get(key, {}) for key in ("data", "binaryData")}


@pytest.mark.parametrize("file", FILES)
def test_a_decision_at_the_time_of_storing_changes_nothing(file):
    replay = Replay(file)
    # Later releases quote the error with which the recorder keeps Events from being read.
    events_error = "503 Service Unavailable" if file in AFTER_THE_FIRST_RELEASE else None
    known, decided = replay.recalled(), replay.next_statuses(events_error=events_error)
    assert decided.keys() == {name for name in replay.runs if not replay.status(name).final}
    for name, snapshot in known.snapshots.items():
        assert (snapshot.fault, snapshot.damage) == (None, None)
        expected = replay.status(name)
        if (file, name) == ("format-1", "holder"):
            # That release let a leg's queue clock run while its sibling held the group.
            expected.jobs["deploy[1]"].queue_deadline, expected.jobs["deploy[1]"].paused_since = None, replay.now
        if file not in AFTER_THE_FIRST_RELEASE:
            # Its hints named no namespace.
            hinted = expected.model_dump_json().replace("onelane why ", f"onelane why -n {snapshot.run.namespace} ")
            expected = RunStatus.model_validate_json(hinted)
        assert decided[name] == expected
    for lease in replay.leases():
        assert replay.next_ledger(lease) == lease.ledger
        requested = {request.member: request.lineage for request in known.requests[lease.group]}
        listed = {entry.member: entry.lineage for entry in lease.ledger.entries}
        assert requested.items() >= listed.items()
        assert [job for _, job in requested.keys() - listed.keys()] == (["train[3]"] if file.endswith("sweep") else [])


@pytest.mark.parametrize("file", AFTER_THE_FIRST_RELEASE)
def test_what_kubectl_shows_stays_the_same(file):
    replay = Replay(file)
    for status in map(replay.status, replay.runs):
        assert overview_of(status) == status.overview
    known, ledgers = replay.recalled(), {lease.group: lease.ledger for lease in replay.leases()}
    for group in map(GroupObject.read, replay.stored["concurrencygroups"]):
        covering = [group] if group.is_pattern else known.objects_for(GroupName(group.namespace, group.title))
        assert status_of(group, covering, ledgers.get(group.group, NO_LEDGER), replay.now) == group.status


@pytest.mark.parametrize("file", FILES)
def test_a_file_holds_nothing_of_the_machine_that_recorded_it(file):
    assert traces_of_the_machine((FOLDER / f"{file}.yaml").read_text()) == []


@pytest.mark.parametrize(
    "line", ["path: /home/me/src", "containerID: containerd://4f", "image: example.com/busybox", "hostIP: 192.0.2.1"]
)
def test_the_recorder_knows_a_trace_of_its_machine(line):
    assert traces_of_the_machine(line)


def test_holders_keep_their_pods_and_waiters_their_places():
    replay = Replay("format-1")
    for name in ("holder", "waiter"):
        assert replay.actions(name) <= {effects.Action.DETACH_JOB, effects.Action.ANNOTATE_POD}
    for title, members in {"ship/MAIN": ["holder", "waiter"], "prod": ["holder/deploy[0]", "holder/deploy[1]"]}.items():
        (ledger,) = (each.ledger for each in replay.leases() if each.group == GroupName("stored", title).key)
        assert [entry.title for entry in ledger.entries] == members


@in_each_release("stopping")
def test_a_stopping_holder_keeps_its_group_until_its_pod_has_stopped(file):
    replay = Replay(file)
    replay.carry_on(minutes=30)
    assert replay.members() == {"holder": "stopping", "waiter": "waiting"}
    assert replay.actions("holder") == set()

    replay.end_pod("holder")
    holder = replay.status("holder")
    assert (holder.phase, holder.reason, holder.canceled_by) == ("Failed", "CanceledInProgress", "waiter")
    assert_the_waiter_has_its_turn(replay)


@in_each_release("paused")
def test_a_paused_group_starts_nobody_and_times_nobody_out_until_it_is_resumed(file):
    replay = Replay(file)
    paused_since = replay.status("waiter").paused_since
    replay.end_pod("holder")
    replay.carry_on(days=1)
    assert replay.status("holder").phase == "Succeeded"
    assert replay.members() == {"waiter": "waiting"}

    replay.stored["concurrencygroups"][0]["spec"]["paused"] = False
    replay.carry_on()
    assert replay.status("waiter").paused_seconds == pytest.approx((replay.now - paused_since).total_seconds())
    assert_the_waiter_has_its_turn(replay)


@in_each_release("cleaning-up")
def test_a_canceled_run_keeps_its_group_for_the_rest_of_its_clean_up(file):
    replay = Replay(file)
    replay.end_pod("holder", "tidy")
    assert replay.members() == {"holder": "holding", "waiter": "waiting"}

    replay.execute("holder", "report")
    holder = replay.status("holder")
    assert (holder.phase, holder.reason) == ("Failed", "CanceledByUser")
    assert [holder.jobs[key].phase for key in ("main", "tidy", "report")] == ["Failed", "Succeeded", "Succeeded"]
    assert_the_waiter_has_its_turn(replay)


@in_each_release("cleaning-up")
def test_clean_up_is_stopped_at_its_stored_deadline(file):
    replay = Replay(file)
    replay.now = replay.status("holder").cleanup_deadline
    replay.carry_on()
    assert effects.Action.DELETE_POD in replay.actions("holder")

    replay.end_pod("holder", "tidy", exit_code=143)
    holder = replay.status("holder")
    assert (holder.reason, holder.jobs["report"].phase) == ("CanceledByUser", "Skipped")
    assert_the_waiter_has_its_turn(replay)


@pytest.mark.parametrize(("kill", "ending"), [(None, ("Succeeded", None)), ("killed step-1", ("Failed", "PodLost"))])
@in_each_release("awaiting-result")
def test_a_job_that_awaits_its_result_keeps_its_group_and_ends_as_its_events_say(file, kill, ending):
    replay = Replay(file)
    replay.carry_on(hours=1)
    assert replay.members() == {"holder/main": "holding", "waiter": "waiting"}

    replay.kills = {replay.status("holder").jobs["main"].pod_uid: kill}
    replay.carry_on()
    assert (replay.status("holder").phase, replay.status("holder").reason) == ending
    assert_the_waiter_has_its_turn(replay)


def test_a_ledger_from_a_later_release_is_not_guessed_at():
    body = Replay("format-1").stored["leases"][0]
    later = body["metadata"]["annotations"][names.LEDGER_ANNOTATION].replace('"format":1', '"format":3')
    assert Lease.read({"metadata": body["metadata"] | {"annotations": {names.LEDGER_ANNOTATION: later}}}).ledger is None
