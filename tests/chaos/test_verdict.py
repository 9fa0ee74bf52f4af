"""The verdict tells each violation from its near miss."""

from tests.chaos import verdict
from tests.chaos.workload import Work

WORK = [
    Work("a", "x", {"g": "a"}, fails=False),
    Work("a", "y", {"g": "a"}, fails=False),
    Work("b", "x", {"g": "b"}, fails=False),
    Work("c", "x", {"g": "c"}, fails=False, steps=2),
]


def notes(story, reboots=()):
    """A line that names no step is of the first, and one that names no pod is of its job's own, gated one."""
    lines = [line.split() for line in story.split(",") if line]
    whole = [" ".join([*words, *["1", words[1], "gated"][len(words) - 2 :]]) for words in lines]
    return verdict.with_reboots(verdict.read(whole), reboots)


def overlaps(story, reboots=(), limit=1):
    return list(verdict.overlaps(notes(story, reboots), WORK, {"g": limit}))


def false_greens(run, story, reboots=()):
    return list(verdict.false_greens(notes(story, reboots), WORK, {run: {"phase": "Succeeded"}}))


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


def test_a_step_starts_once_in_whichever_pod():
    assert verdict.double_starts(notes("start c.x, end c.x, start c.x 2")) == []
    assert verdict.double_starts(notes("start c.x, end c.x, start c.x")) == ["step 1 of c.x"]
    assert verdict.double_starts(notes("start c.x, start c.x 1 second")) == ["step 1 of c.x"]


def test_green_takes_an_undisturbed_end_of_every_step():
    assert false_greens("b", "start b.x, end b.x, signal b.x, end b.x", reboots=[2]) == []
    assert false_greens("b", "start b.x, signal b.x, end b.x") == ["b.x"]
    assert false_greens("b", "start b.x", reboots=[1]) == ["b.x"]
    assert false_greens("b", "") == ["b.x"]
    assert false_greens("c", "start c.x, end c.x, start c.x 2, end c.x 2") == []
    assert false_greens("c", "start c.x, end c.x") == ["c.x"]


def test_only_an_ungated_replacement_of_a_pod_that_was_tampered_with_is_excused():
    story = "start a.x 1 own ungated, start a.x 1 second ungated, start a.x 1 third gated, start b.x 1 other ungated"
    assert verdict.ungated_replacements(notes(story), {"a.x": "own"}) == {"second"}
