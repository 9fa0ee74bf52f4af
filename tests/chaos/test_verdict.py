"""The verdict tells each violation from its near miss."""

from tests.chaos import verdict
from tests.chaos.verdict import Work

WORK = [
    Work("a", "x", {"g": "a"}, fails=False),
    Work("a", "y", {"g": "a"}, fails=False),
    Work("b", "x", {"g": "b"}, fails=False),
    Work("c", "x", {"g": "c"}, fails=False, steps=2),
    Work("j", "x", {"g": "j"}, fails=False, kind="job", completions=2),
    Work("l", "x", {"g": "l"}, fails=False, kind="lock"),
    Work("s", "x", {"g": "s"}, fails=False, is_stranger=True),
    Work("h", "x", {"elsewhere/g": "h"}, fails=True, kind="lock"),
]


def notes(story, reboots=()):
    """A line that names no step is of the first, and one that names no pod is of its job's own, gated one."""
    lines = [line.split() for line in story.split(",") if line]
    whole = [" ".join([*words, *["1", words[1], "gated"][len(words) - 2 :]]) for words in lines]
    return verdict.with_reboots(verdict.read(whole), reboots)


def overlaps(story, reboots=(), limit=1):
    return list(verdict.overlaps(notes(story, reboots), WORK, {"g": limit, "elsewhere/g": 1}))


def double_starts(story):
    return verdict.double_starts(notes(story), WORK)


def false_greens(run, story, reboots=(), **more):
    return list(verdict.false_greens(notes(story, reboots), WORK, {run: {"phase": "Succeeded"}}, **more))


def test_a_member_executes_from_its_first_start_to_its_last_end():
    between_jobs = "start a.x, end a.x, start b.x, end b.x, start a.y, end a.y"
    assert overlaps("start a.x, start a.y, end a.y, end a.x, start b.x, end b.x") == []
    assert overlaps("start a.x, start a.y, end a.y, start b.x") == ["['a', 'b'] in g"]
    assert overlaps(between_jobs) == ["['a', 'b'] in g"]
    assert overlaps(between_jobs, limit=2) == []
    assert overlaps("start c.x, end c.x, start b.x, end b.x, start c.x 2, end c.x 2") == ["['c', 'b'] in g"]


def test_a_reboot_ends_only_what_had_started_before_it():
    assert overlaps("start a.x, start b.x", reboots=[1]) == []
    assert overlaps("start a.x, start b.x", reboots=[0, 2]) == ["['a', 'b'] in g"]


def test_a_command_outlives_a_reboot():
    assert overlaps("start l.x 1 l outside, start b.x", reboots=[1]) == ["['l', 'b'] in g"]
    assert overlaps("start l.x 1 l outside, end l.x 1 l outside, start b.x", reboots=[1]) == []


def test_an_ordinary_job_is_one_member_through_its_parallel_pods_and_retries():
    assert overlaps("start j.x 1 p, start j.x 1 q, end j.x 1 p, end j.x 1 q, start b.x") == []
    assert overlaps("start j.x 1 p, start j.x 1 q, end j.x 1 q, start b.x") == ["['j', 'b'] in g"]
    assert overlaps("start j.x 0 p, end j.x 0 p, start b.x, end b.x, start j.x 1 q") == ["['j', 'b'] in g"]


def test_groups_of_one_name_in_two_namespaces_are_two():
    assert overlaps("start h.x, start b.x") == []


def test_a_step_or_a_command_starts_once_in_whichever_pod():
    assert double_starts("start c.x, end c.x, start c.x 2") == []
    assert double_starts("start c.x, end c.x, start c.x") == ["step 1 of c.x"]
    assert double_starts("start c.x, start c.x 1 second") == ["step 1 of c.x"]
    assert double_starts("start l.x, start l.x, start j.x, start j.x") == ["step 1 of l.x"]


def test_a_stranger_never_executes():
    assert verdict.trespasses(notes("start b.x"), WORK) == []
    assert verdict.trespasses(notes("start b.x, start s.x"), WORK) == ["s.x"]


def test_green_takes_an_undisturbed_end_of_every_step():
    assert false_greens("b", "start b.x, end b.x, signal b.x, end b.x", reboots=[2]) == []
    assert false_greens("b", "start b.x, signal b.x, end b.x") == ["b.x"]
    assert false_greens("b", "start b.x", reboots=[1]) == ["b.x"]
    assert false_greens("b", "") == ["b.x"]
    assert false_greens("c", "start c.x, end c.x, start c.x 2, end c.x 2") == []
    assert false_greens("c", "start c.x, end c.x") == ["c.x"]


def test_an_ordinary_job_is_done_when_enough_of_its_pods_are():
    one = "start j.x 1 p, end j.x 1 p"
    signalled = f"{one}, start j.x 1 q, signal j.x 1 q, end j.x 1 q"
    assert false_greens("j", f"{one}, start j.x 1 q, start j.x 1 q, end j.x 1 q", reboots=[3]) == []
    assert false_greens("j", f"{one}, {one}") == ["j.x"]
    assert false_greens("j", f"{one}, start j.x 0 q, end j.x 0 q") == ["j.x"]
    assert false_greens("j", signalled) == ["j.x"]
    assert false_greens("j", signalled, deleted_pods={"q"}) == []


def test_a_complete_job_and_a_client_that_exits_0_are_green_too():
    story = "start l.x, signal l.x, end l.x, start h.x, end h.x"
    assert false_greens("nobody", story) == []
    assert false_greens("nobody", story, also_green={"j", "l", "h"}) == ["j.x", "l.x", "h.x"]


def test_only_an_ungated_replacement_of_a_pod_that_was_tampered_with_is_excused():
    story = "start a.x 1 own ungated, start a.x 1 second ungated, start a.x 1 third gated, start b.x 1 other ungated"
    assert verdict.ungated_replacements(notes(story), {"a.x": "own"}) == {"second"}
