"""What why, timeline and cancel say of ordinary Jobs, locks and members of other namespaces."""

from dataclasses import replace

import pytest

from onelane.api.objects import GroupObject, Run
from onelane.api.status import CancelMode, Reason
from onelane.cli.reports.outlook import after_cancel
from onelane.cli.reports.timeline import timeline_of
from tests.unit.cli.test_reports import STOP, at, identity, member, picture, run, why

ANN = {"user": "ann", "host": "laptop", "reason": "reindex"}
ABOUT = {"lock": "locked by ann on laptop: reindex", "job": "Job migrate"}
SILENT = {"lock": {"silentSince": at(480)}}
HOLDING = member(0, 0, 1)
AS_GUEST = {"claim": {"queue": "single", "cancelInProgress": False, "namespace": "shared"}}


def lock(status=HOLDING, **terms):
    spec = {"lock": ANN | terms, "concurrency": "deploy"}
    return Run.read({"metadata": identity("old"), "spec": spec, "status": {"lock": {}} | status})


def job(status=HOLDING, **record):
    named = {"name": "migrate", "uid": "1"}
    status = {"forJob": named | {"selector": "a=b"} | record} | status
    return Run.read({"metadata": identity("old"), "spec": {"forJob": named}, "status": status})


def ref(name, since=0, namespace=None, kind="run"):
    guest = {"namespace": namespace, "uid": name} if namespace else {}
    return {"run": name, "since": at(since), "kind": kind, "about": ABOUT.get(kind), **guest}


def group(holders, queue=(), home="ci", **policy):
    status = {"holders": holders, "queue": list(queue)}
    metadata = identity("lane") | {"namespace": home}
    return GroupObject.read({"metadata": metadata, "spec": {"group": "deploy", **policy}, "status": status})


@pytest.mark.parametrize(
    ("holder", "stranded", "fact", "advice"),
    [
        (lock(), [], "(locked by ann on laptop: reindex) has held it for 10m.", "To stop the work under it: "),
        (lock(byHand=True), [], "by hand, and lasts until it is unlocked.", "kubectl onelane unlock old -n ci"),
        (lock(byHand=True, holdFor="1h"), [], "ends in 50m1s unless it is unlocked", "unlock old"),
        (lock(HOLDING | SILENT), [], "silent for 2m.", "on laptop has stopped: kubectl onelane cancel --abandon old"),
        (lock(HOLDING | SILENT | {"stop": STOP}), [], "silent for 2m.", "cancel --abandon old"),
        (job(), [], "(for the Job migrate) has held it", "to fail the Job migrate: kubectl onelane cancel old"),
        (job(), ["old"], "The node n1 has gone quiet", "the node is down: kubectl onelane cancel --abandon old"),
    ],
)
def test_a_waiter_learns_what_kind_its_holder_is_and_what_frees_it(holder, stranded, fact, advice):
    lane = group([ref("old", kind=holder.kind)])

    *details, last = why(run("mine", member(60)), holder, groups=[lane], stranded=stranded)

    assert fact in " ".join(details)
    assert advice in last
    assert ("--abandon" in why(holder, groups=[lane], stranded=stranded)[-1]) == ("--abandon" in advice)


@pytest.mark.parametrize("make", [lock, job])
def test_neither_a_job_nor_a_lock_is_spoken_of_as_a_run_with_steps(make):
    endings = [member(0, finished=60, reason=reason) for reason in Reason]
    endings += [member(0, 0, 1, 60), member(0, finished=60, reason="Superseded", canceledBy="new")]
    for status in [member(0), member(0, 0), HOLDING, HOLDING | {"stop": STOP}, *endings]:
        said = " ".join(why(make({"message": "Its message."} | status), groups=[group([])]))
        assert not any(word in said for word in ("rerun", "step", "clean-up", "None"))
        assert ("ann on laptop: reindex" if make is lock else "the Job migrate") in said


def test_a_guest_is_not_mistaken_for_its_namesakes():
    mine = run("same", member(120, **AS_GUEST), workflow="ours")
    queue = [ref("same", 60, "other", "job"), ref("same", 120, "ci")]
    groups = [group([ref("unrelated")]), group([ref("same")], queue, "shared", allowedNamespaces=["ci", "other"])]
    theirs = replace(run("same", HOLDING, workflow="theirs"), namespace="shared")

    headline, *details = why(mine, mine, theirs, groups=groups, homes=["ci", "shared"])

    assert headline == "same has been waiting for the group 'deploy' of the namespace shared for 8m."
    assert details == [
        "same of the namespace shared (workflow 'theirs') has held it for 10m.",
        "It is number 2 in line, behind same (namespace other; Job migrate; waiting 9m).",
        "The group is shared between namespaces, so queue: single counts as max, and it keeps its place.",
        "It may wait without limit.",
        "Wait for its turn. To see how far the holder is: kubectl onelane logs -f same -n shared",
    ]


def test_a_guest_without_rights_gets_its_status_and_no_guesses():
    said = why(run("mine", member(60, message="It is held by old.", **AS_GUEST)), groups=[group([ref("unrelated")])])

    assert "Its status says: It is held by old." in said
    assert not any(words in " ".join(said) for words in ("unrelated", "no holder", "queue: single"))


def test_a_guest_holder_whose_run_is_gone_or_replaced_is_abandoned_through_the_group():
    newer = replace(lock(byHand=True), namespace="team", uid="another")
    for others in ([], [newer]):
        said = why(run("mine", member(60)), *others, groups=[group([ref("old", 0, "team", "lock")])])
        assert "The lock old of the namespace team (locked by ann on laptop: reindex) has held it for 10m." in said
        assert said[-1].endswith("kubectl onelane cancel old --abandon --group lane --from team -n ci")


def test_a_timeline_keeps_namesake_groups_apart_and_shows_current_guests():
    runs = [job(member(0, 0, 1, 5)), lock(member(2, 5, 5) | SILENT), run("away", member(3, **AS_GUEST))]
    lane = group([ref("old", 5, kind="lock"), ref("old", 6, "team", "lock")], [ref("next", 8, "team")])

    assert picture(runs, now=11, width=80, groups=[lane])[1:-2] == [
        "deploy",
        "  old (Job)         ▒▒▒████████████✓                        0s     4s  succeeded",
        "  old (lock)              ░░░░░░░░░███████████████████      3s     6s  silent",
        "  old (lock, team)                    ████████████████       -     5s  holding",
        "  next (team)                               ░░░░░░░░░░      3s      -  waiting",
        "deploy (namespace shared)",
        "  away                       ░░░░░░░░░░░░░░░░░░░░░░░░░      8s      -  waiting",
    ]
    guest = timeline_of([], groups=[lane]).to_json()["members"][0]
    assert (guest["namespace"], guest["groupNamespace"], guest["kind"], guest["queuedAt"]) == (
        "team",
        "ci",
        "lock",
        None,
    )


@pytest.mark.parametrize(
    ("subject", "mode", "words"),
    [
        (job(member(0)), "true", "the Job migrate fails without starting"),
        (job(), "force", "the Job migrate fails and its pods get SIGTERM"),
        (job(outcome="Deleted"), "abandon", "has left get SIGTERM, and a pod that outlasts"),
        (lock(member(0, 0)), "true", "its client stops waiting"),
        (lock(byHand=True), "true", "the group is freed at once"),
        (lock(), "abandon", "once that has ended, or its client has been silent for 35s"),
        (lock(HOLDING | SILENT), "force", "the group stays held"),
        (lock(HOLDING | SILENT), "abandon", "although its work may still be running"),
    ],
)
def test_cancel_says_what_follows(subject, mode, words):
    assert words in after_cancel(subject, CancelMode(mode))
