"""What why and timeline say of several groups, weights, priorities, patterns, pauses and the chains between them."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from hack.harness.space import script
from onelane.api import names
from onelane.api.objects import GroupObject
from onelane.api.on_call import Note, PauseNote, Promotion, promotion_annotation
from onelane.api.status import CancelMode
from onelane.cli.reports.timeline import group_key_for, timeline_of
from onelane.cli.reports.why import data as why_data
from onelane.cli.reports.why.chain import MAX_LINKS
from onelane.cli.reports.why.gathering import runs_involved
from onelane.groups.deadlock import Deadlock
from onelane.runs.stop_rules import run_in_deadlock
from tests.unit.cli.test_reports import at, facts_of, identity, member, picture, run, stored, why

FREEZE = PauseNote(user="alice", reason="release freeze", paused=True, time=at(300))
RUNNING = {"granted": 0, "started": 1}


def asking(*groups, queued=60, **more):
    """Each group is a name, or a name and what is asked of it."""
    pairs = [(each, {}) if isinstance(each, str) else each for each in groups]
    claims = [{"queue": "max", "cancelInProgress": False} | claim for _, claim in pairs]
    listed = {"groups": [name for name, _ in pairs], "claims": claims} if len(pairs) > 1 else {}
    return member(queued, group=pairs[0][0], claim=claims[0], **listed, **more)


def ref(name, **more):
    run_name, _, job = name.partition("/")
    return {"run": run_name, "job": job or None, "since": at(0), **more}


def group(title, holders=(), queue=(), *, note=None, promotions=(), home="ci", automatic=False, **policy):
    annotations = {promotion_annotation(each.run): each.encode() for each in promotions}
    annotations |= {names.PAUSE_ANNOTATION: note.encode()} if note else {}
    metadata = identity(names.group_key(title) if automatic else title) | {"namespace": home}
    metadata |= {"annotations": annotations, "labels": {names.AUTOMATIC_LABEL: "true"} if automatic else {}}
    lists = {"holders": holders, "queue": queue}
    status = {key: [ref(each) if isinstance(each, str) else each for each in refs] for key, refs in lists.items()}
    spec = policy if "pattern" in policy else {"group": title, **policy}
    return GroupObject.read({"metadata": metadata, "spec": spec, "status": status})


def waiter(name, *groups, **more):
    return run(name, asking(*groups, **more), concurrency=None)


def nested(name, holds, needs):
    """It holds one group while its job waits for another."""
    status = asking(holds, queued=0, granted=0, jobs={"main": asking(needs)})
    return run(name, status, concurrency=None, jobs={"main": script("x")})


def promotion(name, **more):
    return Promotion(run=name, order=1, time=at(540), user="bob", reason="outage", **more)


def data(*runs, **circumstances):
    return json.loads(json.dumps(why_data.groups_of(facts_of(*runs, **circumstances))))


def test_a_list_tells_which_group_is_held_which_is_missing_and_where_it_takes_no_place_yet():
    blocks = [{"group": "gpus", "weight": 2}, "train-${{ inputs.model }}", "data"]
    status = asking(("gpus", {"weight": 2}), "train-xgb", "data")
    mine = run("mine", status, concurrency=blocks, inputs={"model": "xgb"})
    groups = [
        group("gpus", ["other"], ["mine"], limit=8),
        group("train-xgb", ["old"], ["mine"]),
        group("data", ["mine"], ["later"]),
    ]

    assert why(mine, waiter("old", "train-xgb", **RUNNING), groups=groups) == [
        "mine has been waiting for the groups 'gpus', 'train-xgb' and 'data' for 9m.",
        "It starts once it holds all its groups. It holds 'data', and lacks 'gpus' and 'train-xgb'.",
        "It may wait without limit.",
        "It waits for the group 'train-xgb'.",
        "The name 'train-xgb' comes from train-${{ inputs.model }}, where inputs.model is 'xgb'.",
        "old has held it for 10m.",
        "It is next in line.",
        "It takes no place in the group 'gpus', and holds up nobody there, until it holds the group 'train-xgb'.",
        "7 of the group's 8 places are free, and it needs 2.",
        "It holds the group 'data' already.",
        "Waiting behind it: later (waiting 10m).",
        "Wait for its turn. A cancel interrupts the run, which may leave it half done. "
        "Only if old is no longer needed: kubectl onelane cancel old -n ci",
    ]
    facts = [(each["held"], each["waitsFor"], each["free"], each["values"]) for each in data(mine, groups=groups)]
    assert facts == [
        (False, {"group": "train-xgb", "namespace": "ci"}, 7, {}),
        (False, None, 0, {"inputs.model": "xgb"}),
        (True, None, 0, {}),
    ]


def test_a_pause_in_a_later_group_is_the_cause_and_not_the_holder_of_the_first():
    groups = [group("a", ["old"], ["mine"]), group("b", [], ["mine"], paused=True, note=FREEZE)]

    said = why(waiter("mine", "a", "b", pausedSince=at(300)), groups=groups)

    assert said[2:6] == [
        "Its queue clock is stopped.",
        "It waits for the group 'b'.",
        "The ConcurrencyGroup b is paused, so nobody starts.",
        "It was paused 5m ago by alice: release freeze.",
    ]
    assert "It takes no place in the group 'a', and holds up nobody there, while the group 'b' is paused." in said
    assert said[-1].endswith("kubectl onelane resume b -n ci")


def test_a_group_that_cannot_be_seen_is_not_called_held_or_missing():
    mine = waiter("mine", "a", ("db", {"namespace": "shared"}))
    groups = [group("a", ["mine"])]

    said = why(mine, groups=groups)

    assert said[0] == "mine has been waiting for the groups 'a' and 'db' of the namespace shared for 9m."
    assert said[1].endswith("groups. It holds 'a'.")
    assert said[-1].endswith("kubectl onelane timeline -n shared")
    assert [each["held"] for each in data(mine, groups=groups)] == [True, None]
    pool = why(mine, groups=[group("a", [], ["mine"], limit=8)])
    assert any(line.endswith("until it holds the group 'db' of the namespace shared.") for line in pool)


def test_those_ahead_are_told_with_what_put_them_there_and_whether_they_are_passed_over():
    queue = [ref("fix", promoted=True), ref("both", several=True, priority=5), ref("guest", several=True), "mine"]
    groups = [group("gpus", ["x", "y"], queue, limit=2, promotions=[promotion("fix")]), group("bert", ["z"], ["both"])]

    said = why(waiter("mine", "gpus"), waiter("both", "gpus", "bert"), groups=groups)

    assert said[-7:] == [
        "It is number 4 in line, behind:",
        "- fix (promoted by bob: outage; waiting 10m)",
        "- both (priority 5; waiting 10m; passed over while it waits for the group 'bert')",
        "- guest (waiting 10m; may be passed over, as it needs other groups too)",
        "Its own priority is 0, and higher ones go first.",
        "It may wait without limit.",
        "Wait for its turn. If mine went first, 2 waiters would then follow it, and an older commit could undo its "
        "work. To move it to the front: kubectl onelane promote mine -n ci",
    ]


def test_free_places_are_kept_for_the_first_heavy_waiter_that_is_not_passed_over():
    queue = [ref("both", several=True, weight=4), ref("migration", weight="all"), "mine"]
    groups = [group("db", [ref("backup", weight=3)], queue, limit=5), group("bert", ["z"], ["both"])]
    runs = waiter("mine", "db"), waiter("both", ("db", {"weight": 4}), "bert")

    said = why(*runs, groups=groups)

    assert said[1:3] == ["backup has held 3 places for 10m.", "2 of the group's 5 places are free, and it needs 1."]
    assert any(line.startswith("What is free is kept for migration, which needs 5 places") for line in said)
    assert data(*runs, groups=groups)[0]["keptFor"]["run"] == "migration"
    too_heavy = why(waiter("mine", ("db", {"weight": 9})), groups=groups)
    assert too_heavy[2:4] == [
        "2 of the group's 5 places are free, and it needs all of them.",
        "Its weight of 9 counts as the limit.",
    ]
    assert "kept for" not in " ".join(too_heavy)


def test_a_priority_is_said_to_count_only_under_queue_max():
    mine = waiter("mine", ("a", {"priority": 9, "queue": "single"}))
    assert "Its priority of 9 counts only under queue: max." in why(mine, groups=[group("a", ["old"], ["mine"])])


@pytest.mark.parametrize(
    ("paused", "fact", "command"),
    [
        ("group", "The group is paused, so nobody starts.", "resume 'preview-7 b' -n ci"),
        (
            "pattern",
            "Every group under the pattern 'preview-*' is paused, so nobody starts.",
            "resume 'preview-*' -n ci",
        ),
    ],
)
def test_a_pattern_gives_the_policy_and_either_object_can_carry_the_pause(paused, fact, command):
    pause = {paused: {"paused": True, "note": FREEZE}}
    groups = [
        group("all", pattern="*", limit=9),
        group("previews", pattern="preview-*", limit=2, **pause.get("pattern", {})),
        group("preview-7 b", ["old"], ["mine"], automatic=True, **pause.get("group", {})),
    ]

    said = why(waiter("mine", "preview-7 b"), groups=groups)

    assert said[1:6] == [
        "The group's policy comes from the pattern 'preview-*', in the ConcurrencyGroup previews.",
        fact,
        "It was paused 5m ago by alice: release freeze.",
        "old has held it for 10m.",
        "1 of the group's 2 places are taken.",
    ]
    assert said[-1].endswith(command)


def test_the_note_of_an_earlier_resume_is_not_blamed_for_a_pause_by_hand():
    resumed = FREEZE.model_copy(update={"paused": False, "reason": "freeze over"})
    mine = waiter("mine", "a")

    assert "alice" not in " ".join(why(mine, groups=[group("a", [], ["mine"], paused=True, note=resumed)]))
    lane = group("a", ["old"], ["mine"], note=resumed)
    assert "The group 'a' was resumed 5m ago by alice: freeze over." in why(mine, groups=[lane])
    assert "alice" not in " ".join(why(waiter("mine", "a", queued=400), groups=[lane]))


def test_a_run_that_is_promoted_through_the_pause_waits_only_for_the_holder():
    through = promotion("mine", through_pause=True)
    lane = group("a", ["old"], [ref("mine", promoted=True)], paused=True, promotions=[through])
    mine = waiter("mine", "a", promotion=through.to_json())

    said = why(mine, waiter("old", "a", **RUNNING), groups=[lane])

    assert "The ConcurrencyGroup a is paused, but this run may start all the same." in said
    assert said.count("It was promoted through the pause 1m ago by bob: outage.") == 1
    assert "cancel old" in said[-1]
    started = waiter("mine", "a", promotion=through.to_json(), **RUNNING)
    assert "It was promoted through the pause 1m ago by bob: outage." in why(started)


def test_the_chain_leads_through_a_list_and_a_job_to_whoever_paused():
    runs = waiter("mine", "a", pausedSince=at(300)), waiter("both", "a", "b"), nested("ship", "b", "c")
    groups = [
        group("a", [ref("both", several=True)], ["mine"]),
        group("b", ["ship"], ["both"]),
        group("c", [], ["ship/main"], paused=True, note=FREEZE),
    ]

    assert why(*runs, groups=groups)[1:] == [
        "both has held it for 10m.",
        "It is next in line.",
        "The group 'a' is held by both, which also needs the group 'b'.",
        "The group 'b' is held by ship, whose job main waits for the group 'c', which alice paused 5m ago: "
        "release freeze.",
        "Its queue clock is stopped while that pause holds it up.",
        "If ship cannot wait, whoever may edit the group can promote it with --through-pause. "
        "Ask whoever paused it, as a resume lets every waiter take its turn. "
        "When the group may go on: kubectl onelane resume c -n ci",
    ]
    (told,) = data(*runs, groups=groups)
    assert [(each["holder"]["run"], each["job"], each["group"]) for each in told["chain"]] == [
        ("both", None, "b"),
        ("ship", "main", "c"),
    ]
    assert (told["chainEnd"], told["chain"][-1]["pauses"][0]["user"]) == ("pause", "alice")
    # Each run that is read shows the next one to read.
    assert [[key.name for key in runs_involved(facts_of(*runs[:n], groups=groups))] for n in (1, 2)] == [
        ["both"],
        ["both", "ship"],
    ]


def test_the_advice_is_about_the_end_of_the_chain_unless_another_holder_can_make_room():
    runs = waiter("mine", "a"), nested("ship", "a", "b"), waiter("old", "b", **RUNNING), waiter("busy", "a", **RUNNING)
    later = group("b", ["old"], ["ship/main"])

    alone = why(*runs, groups=[group("a", ["ship"], ["mine"]), later], stranded=["old"])
    shared = why(*runs, groups=[group("a", ["busy", "ship"], ["mine"], limit=2), later], stranded=["old"])

    assert "old has held it for 10m." in alone
    assert alone[-1].endswith("cancel --abandon old -n ci")
    assert "A place in the group 'a' is held by ship, whose job main waits for the group 'b'." in shared
    assert shared[-1].endswith("cancel busy -n ci")


def test_a_chain_ends_at_a_cycle():
    runs = nested("mine", "a", "b"), nested("other", "b", "a")
    groups = [group("a", ["mine"], ["other/main"]), group("b", ["other"], ["mine/main"])]

    said = " ".join(why(runs[0], *runs, groups=groups))

    assert "held by mine, whose job main waits for the group 'b'. That closes a cycle." in said


def test_a_long_chain_is_cut_and_says_where_to_go_on():
    runs = [nested(f"r{n}", f"g{n}", f"g{n + 1}") for n in range(MAX_LINKS + 3)]
    groups = [group(f"g{n}", [f"r{n}"]) for n in range(MAX_LINKS + 3)]

    said = why(waiter("mine", "g0"), *runs, groups=groups)

    assert sum(" is held by " in line for line in said) == MAX_LINKS
    assert said[-1] == f"Follow the chain further: kubectl onelane why r{MAX_LINKS - 1} -n ci"


def test_a_chain_crosses_namespaces_as_far_as_the_rights_go():
    mine, guest = waiter("mine", "a", pausedSince=at(1)), nested("ship", ("a", {"namespace": "ci"}), "b")
    guest = replace(guest, namespace="team")
    groups = [
        group("a", [ref("ship", namespace="team", uid="ship")], ["mine"], allowedNamespaces=["team"]),
        group("b", ["namesake"]),
        group("b", [], ["ship/main"], home="team", paused=True),
    ]

    assert why(mine, guest, groups=groups, homes=["ci", "team"])[-1].endswith("resume b -n team")
    hidden = why(mine, guest, groups=groups)
    assert "You may not read the ConcurrencyGroups of the namespace team, so the chain ends here." in hidden
    for said in (hidden, why(mine, groups=groups)):
        assert said[-2] == "Its queue clock is stopped, as a pause further on holds up a holder."
        assert not any(word in " ".join(said) for word in ("namesake", "--abandon"))


SUPERSEDED = "Superseded by new in the group 'prod'; use queue: max if each one must run."


def test_a_refusal_is_told_in_the_group_that_gave_it():
    cause = {"reason": "Superseded", "canceledBy": "new", "message": SUPERSEDED}
    mine = waiter("mine", "prod-eu", "prod", finished=120, stop=cause | {"groupIndex": 1}, **cause)

    said = why(mine, waiter("new", "prod"))

    assert said[1:4] == [
        "It waited 1m for the groups 'prod-eu' and 'prod' in vain.",
        "It lost its place in the group 'prod', which ends it in all its groups.",
        "Its place went to new, which is waiting.",
    ]
    assert [(each["refused"], each["canceledBy"]) for each in data(mine)] == [(False, None), (True, "new")]
    assert [row.state for row in timeline_of([mine]).rows] == ["superseded by new in 'prod'", "superseded by new"]


@pytest.mark.parametrize("has_list", [True, False])
def test_a_deadlock_through_a_list_is_not_blamed_on_the_order(has_list):
    cycle = Deadlock(SimpleNamespace(job=None), ("other",), has_list=has_list)
    stop = run_in_deadlock(SimpleNamespace(deadlock=cycle), None)

    *details, advice = why(waiter("mine", "a", finished=120, reason="Deadlock", message=stop.message, stop=stop))

    assert any("Lists alone never deadlock" in line for line in details) == has_list
    assert ("in one order" in advice) != has_list


def test_whoever_canceled_is_named_once_and_to_those_who_wait():
    note = Note(user="carol", reason="wrong branch")
    stop = {"reason": "CanceledByUser", "message": "Canceled by carol: wrong branch."}
    holder = waiter("old", "a", stop=stop, message="Waiting for pod p to stop.", **RUNNING)
    holder = replace(holder, cancel=CancelMode.GRACEFUL, cancel_notes={None: note})

    assert " ".join(why(holder)).count("carol: wrong branch") == 1
    said = why(waiter("mine", "a"), holder, groups=[group("a", ["old"], ["mine"])])
    assert "It was canceled by carol: wrong branch." in said
    assert why_data.cancels_of(facts_of(holder)) == [{"job": None, "user": "carol", "reason": "wrong branch"}]


def test_a_timeline_shows_a_member_in_each_group_with_its_weight_and_what_it_waits_for():
    runs = [waiter("mine", ("gpus", {"weight": 2}), "preview-7", "data", queued=0)]
    groups = [
        group("gpus", [], ["mine"], limit=8),
        group("previews", pattern="preview-*"),
        group("preview-7", ["old"], ["mine"], automatic=True),
        group("data", ["mine"]),
    ]

    lines = [" ".join(line.replace("░", "").split()) for line in picture(runs, 10, 110, groups=groups)[1:-2]]

    assert lines == [
        "gpus (limit 8)",
        "mine (weight 2) 10s - waiting for 'preview-7'",
        "preview-7 (pattern preview-*, limit 1)",
        "mine 10s - waiting",
        "data",
        "mine 10s - waiting, holds this group",
    ]


@pytest.mark.parametrize("name", ["previews", "Preview-*"])
def test_a_pattern_selects_the_groups_that_it_rules(name):
    runs = [waiter(f"r-{title}", title) for title in ("preview-7", "preview-8", "preview-main", "prod")]
    groups = [group("previews", pattern="preview-*"), group("preview-main")]

    rows = timeline_of(runs, group_key_for(name, groups, stored(runs)), groups=groups).rows

    assert [row.run for row in rows] == ["r-preview-7", "r-preview-8"]


def test_a_guest_is_drawn_once_though_two_objects_list_it():
    guest = [ref("ship", namespace="team", uid="ship")]
    groups = [group("db", guest, allowedNamespaces=["team"]), group("db", guest, automatic=True, paused=True)]
    assert [row.run for row in timeline_of([], groups=groups).rows] == ["ship"]


def test_last_counts_members_and_not_rows():
    runs = [waiter(f"r{n}", "a", "b", queued=n, granted=n, started=n, finished=n + 1) for n in range(3)]

    timeline = timeline_of(runs, last=1)

    assert ([row.run for row in timeline.rows], timeline.omitted) == (["r2", "r2"], 2)
