"""Notes on groups with a blank in them, and on legs that push each other out of a group."""

import pytest

from onelane.plan.validate import validate
from tests.unit.importers.flows import expr, github, h2o, notes, only_note, run, spec_of

PICK = {"pick": {"outputs": {"stage": "x"}}}
THREE = {"matrix": {"zone": ["a", "b", "c"]}}
TWO = {"matrix": {"zone": ["a", "b"]}}


def named(source):
    return f"lane-{expr(source)}"


@pytest.mark.parametrize(
    ("document", "cause", "flags"),
    [
        (github(concurrency=named("github.base_ref")), "github.base_ref is not set", {"github": {"base_ref": "x"}}),
        (github({"concurrency": ["a", named("vars.lane")]}), "--var lane=VALUE", {"variables": {"lane": "x"}}),
        (
            h2o(concurrency={"group": named(".inputs.set")}, inputs={"set": {}}),
            "-i set=VALUE",
            {"inputs": {"set": "x"}},
        ),
        (
            h2o({"concurrency": named(".inputs.set")}, inputs={"set": {}}),
            "inputs.set is empty",
            {"inputs": {"set": "x"}},
        ),
        (run(concurrency=named("inputs.set"), inputs={"set": " "}), "-i set=VALUE", {"inputs": {"set": "x"}}),
        (run(concurrency=expr("format('lane-{0}', vars.a)")), "--var a=VALUE", {"variables": {"a": "x"}}),
        (run(concurrency=named("env.A"), env={"A": expr("vars.a")}), "--var a=VALUE", {"variables": {"a": "x"}}),
    ],
)
def test_a_blank_in_a_group_gets_one_note_until_it_is_filled(document, cause, flags):
    note = only_note(document)

    assert "so the group is 'lane-' and others may share it" in note
    assert cause in note
    assert notes(document, **flags) == []


@pytest.mark.parametrize(
    ("job", "hint"),
    [
        ({"concurrency": named("matrix.zones"), "strategy": TWO}, "did you mean zone?"),
        ({"concurrency": named("env.LANES"), "env": {"LANE": "a"}}, "did you mean LANE?"),
        ({"concurrency": named("needs.pick.outputs.stag"), "needs": "pick"}, "did you mean stage?"),
        ({"concurrency": named("env.L"), "env": {"L": expr("matrix.zon")}, "strategy": TWO}, "did you mean zone?"),
        ({"concurrency": named("matrix.zone"), "strategy": {"matrix": {"zone": ["a", ""]}}}, "|| 'WORD'"),
    ],
)
def test_a_blank_name_in_a_group_gets_one_note_with_cause_and_effect(job, hint):
    note = only_note(github(job, PICK))

    assert "and others may share it" in note
    assert hint in note


@pytest.mark.parametrize(
    "job",
    [
        {"concurrency": named("needs.pick.outputs.stage")},
        {"concurrency": named("fromJSON(needs.pick.outputs.stage).name")},
        {"concurrency": named("env.L"), "env": {"L": expr("needs.pick.outputs.stage")}},
        {"concurrency": named("matrix.z"), "strategy": {"matrix": {"z": expr("fromJSON(needs.pick.outputs.stage)")}}},
        {"concurrency": named("inputs.set || 'all'")},
        {"concurrency": named("inputs.set && 'one' || ''")},
    ],
)
def test_a_part_that_comes_later_or_is_optional_is_no_blank(job):
    assert notes(run({"needs": "pick"} | job, PICK, inputs={"set": ""})) == []


def test_a_part_that_comes_later_does_not_hide_a_blank_beside_it():
    group = f"{expr('fromJSON(needs.pick.outputs.stage)')}-{expr('vars.a')}"

    assert "so the group has a blank in it" in only_note(run({"needs": "pick", "concurrency": group}, PICK))


@pytest.mark.parametrize(("value", "blanks"), [("", ("inputs.set",)), (None, ("inputs.set",)), (0, ()), (False, ())])
def test_the_operator_takes_empty_text_for_a_blank_too(value, blanks):
    spec = spec_of(run(concurrency=named("inputs.set"), inputs={"set": value, "other": 1}))

    assert validate(spec, generate_name=None, run_id="id").concurrency[0].blanks == blanks


@pytest.mark.parametrize(
    ("strategy", "block", "harm"),
    [
        (THREE, {"group": "lane"}, "those that wait supersede each other"),
        (THREE, {"group": named("github.job")}, "those that wait supersede each other"),
        ({"matrix": {"zone": ["a", "A", "a "]}}, {"group": named("matrix.zone")}, "supersede each other"),
        ({"matrix": expr("fromJSON(needs.pick.outputs.stage)")}, {"group": "lane"}, "supersede each other"),
        (TWO, {"group": "lane", "cancel-in-progress": True}, "all but one are canceled"),
        (TWO, {"group": "lane", "queue": "none"}, "all but one are canceled"),
    ],
)
def test_legs_that_push_each_other_out_get_a_note_and_both_its_ways_work(strategy, block, harm):
    def told(block):
        return notes(github({"needs": "pick", "strategy": strategy, "concurrency": block}, PICK))

    (note,) = told(block)

    assert harm in note
    assert ("do not cancel" in note) == ("cancel-in-progress" in block)
    assert told({"group": block["group"], "queue": "max"}) == []
    assert told(block | {"group": block["group"] + expr("strategy.job-index")}) == []


@pytest.mark.parametrize(
    "job",
    [
        {"strategy": TWO, "concurrency": "lane"},
        {"strategy": THREE | {"max-parallel": 2}, "concurrency": "lane"},
        {"strategy": THREE | {"max-parallel": 1}, "concurrency": {"group": "lane", "cancel-in-progress": True}},
        {"strategy": THREE, "concurrency": named("matrix.zone")},
        {"strategy": THREE, "concurrency": named("env.Z"), "env": {"Z": expr("matrix.zone")}},
        {"strategy": THREE, "concurrency": "lane", "if": "matrix.zone == 'a'"},
    ],
)
def test_legs_that_all_get_their_turn_get_no_note(job):
    assert notes(github(job)) == []


@pytest.mark.parametrize(
    ("policy", "ways"),
    [({"limit": 2}, []), ({"queue": "max"}, []), ({"queue": "single"}, ["set queue: max there"])],
)
def test_a_group_that_the_file_declares_has_its_say(policy, ways):
    declared = {"kind": "ConcurrencyGroup", "metadata": {"name": "lane"}, "spec": {"group": "lane"} | policy}
    _, *told = notes(declared, h2o(THREE | {"concurrency": "lane"}))

    assert [note.rpartition(", so ")[2] for note in told] == ways
