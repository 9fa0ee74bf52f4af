"""The verdict tells each violation from its near miss."""

from tests.chaos import verdict
from tests.chaos.verdict import STALENESS, Limit, Work

WORK = [
    Work("a", "x", {"g": "a"}, fails=False),
    Work("a", "y", {"g": "a"}, fails=False),
    Work("b", "x", {"g": "b"}, fails=False),
    Work("c", "x", {"g": "c"}, fails=False, steps=2),
    Work("j", "x", {"g": "j"}, fails=False, kind="job", completions=2),
    Work("l", "x", {"g": "l"}, fails=False, kind="lock"),
    Work("s", "x", {"g": "s"}, fails=False, is_stranger=True),
    Work("h", "x", {"elsewhere/g": "h"}, fails=True, kind="lock"),
    Work("r", "x", {"g": "r"}, fails=False, retries=2, retry_reasons=("PodLost",)),
    Work("d", "x", {"g": "d"}, fails=False, steps=2, retries=1, retry_reasons=("StepFailed",), doomed_attempts=1),
    Work("two", "x", {"g": "two"}, fails=False, weights={"g": 2}),
    Work("all", "x", {"g": "all"}, fails=False, weights={"g": "all"}),
    Work("list", "x", {"g": "list", "elsewhere/g": "list"}, fails=False, weights={"elsewhere/g": 2}),
    Work("nested", "x", {"g": "nested", "elsewhere/g": "nested.x"}, fails=False),
    Work("late", "x", {"g": "late"}, fails=False, submitted_at=100),
]


def notes(story, reboots=()):
    """A line that names no step is of the first, and one that names no pod is of its attempt's own, gated one.

    "r.x#2" is the second attempt of r.x.
    """

    def whole(what, attempt, *more):
        who, _, number = attempt.partition("#")
        return " ".join([what, who, *more, *["1", attempt, "gated"][len(more) :], number])

    return verdict.with_reboots(verdict.read(whole(*line.split()) for line in story.split(",") if line), reboots)


def overlaps(story, reboots=(), limit=1, limits=None):
    limits = {"g": limits or [Limit(limit)], "elsewhere/g": [Limit(2)]}
    return list(verdict.overlaps(notes(story, reboots), WORK, limits))


def double_starts(story):
    return verdict.double_starts(notes(story), WORK)


def false_greens(run, story, reboots=(), attempt=1, **more):
    status = {"phase": "Succeeded", "jobs": {"x": {"attempt": attempt}}}
    return list(verdict.false_greens(notes(story, reboots), WORK, {run: status}, **more))


def overlapping_attempts(story, reboots=()):
    return list(verdict.overlapping_attempts(notes(story, reboots)))


def wrong_retries(story, **job):
    return list(verdict.wrong_retries(notes(story), WORK, {"r": {"jobs": {"x": job}}} if job else {}))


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


def test_a_member_takes_as_many_places_as_it_weighs():
    assert overlaps("start two.x, start b.x", limit=3) == []
    assert overlaps("start two.x, start b.x", limit=2) == ["['two', 'b'] in g"]
    assert overlaps("start a.x, start b.x, start two.x", limit=3) == ["['a', 'b', 'two'] in g"]


def test_all_and_a_weight_above_the_limit_execute_alone():
    assert overlaps("start two.x, end two.x, start all.x, end all.x, start b.x") == []
    assert overlaps("start two.x, start b.x") == ["['two', 'b'] in g"]
    assert overlaps("start b.x, start all.x", limit=100) == ["['b', 'all'] in g"]


def test_a_list_counts_in_each_of_its_groups_with_the_weight_that_it_has_there():
    assert overlaps("start list.x, start b.x", limit=2) == []
    assert overlaps("start list.x, start b.x") == ["['list', 'b'] in g"]
    assert overlaps("start list.x, start h.x", limit=2) == ["['list', 'h'] in elsewhere/g"]


def test_a_lowered_limit_excuses_only_those_who_may_have_been_granted_before():
    def lowered(at):
        return [Limit(2, replaced_at=at), Limit(1)]

    assert overlaps("start a.x, start b.x", limits=lowered(at=1)) == []
    assert overlaps("start a.x, start b.x, start c.x", limits=lowered(at=1)) == ["['a', 'b', 'c'] in g"]
    assert overlaps("start a.x, start late.x", limits=lowered(at=100 - STALENESS)) == []
    assert overlaps("start a.x, start late.x", limits=lowered(at=99 - STALENESS)) == ["['a', 'late'] in g"]
    assert overlaps("start late.x, start a.x", limits=lowered(at=99 - STALENESS)) == ["['late', 'a'] in g"]


def test_a_raised_limit_excuses_nothing_that_started_before():
    story = "start c.x, start a.x, start b.x"
    assert overlaps(story, reboots=[1], limits=[Limit(1), Limit(2, since_line=2)]) == []
    assert overlaps(story, reboots=[1], limits=[Limit(1), Limit(2, since_line=3)]) == ["['a', 'b'] in g"]


def test_a_deadlock_takes_a_run_that_holds_a_group_while_its_job_waits():
    def needless(victim, status):
        return list(verdict.needless_deadlocks(WORK, {victim: status}))

    def cycle(others):
        return {"reason": "Deadlock", "message": f"It and {others} waited."}

    assert needless("list", cycle("a, nested")) == []
    assert needless("nested", {"jobs": {"x": cycle("list")}}) == []
    assert needless("list", {"reason": "Superseded", "message": "By a."}) == []
    assert needless("list", cycle("nested-2")) == ["list: It and nested-2 waited."]
    assert needless("a", {"jobs": {"x": cycle("list")}}) == ["a: It and list waited."]
    assert needless("a", {"reason": "CanceledByUser", "stop": cycle("list")}) == ["a: It and list waited."]


def test_a_step_or_a_command_starts_once_in_whichever_pod():
    assert double_starts("start c.x, end c.x, start c.x 2") == []
    assert double_starts("start c.x, end c.x, start c.x") == ["step 1 of c.x, attempt 1"]
    assert double_starts("start c.x, start c.x 1 second") == ["step 1 of c.x, attempt 1"]
    assert double_starts("start l.x, start l.x, start j.x, start j.x") == ["step 1 of l.x, attempt 1"]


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
    assert verdict.ungated_replacements(notes(story), {("a.x", 1): "own"}) == {"second"}


def test_the_next_attempt_is_not_excused_as_a_replacement():
    story = "start r.x 1 own ungated, start r.x 1 second ungated, start r.x#2 1 next ungated"
    assert verdict.ungated_replacements(notes(story), {("r.x", 1): "own"}) == {"second"}


def test_an_attempt_has_ended_before_a_later_one_starts():
    overlap = ["attempts 1 and 2 of r.x"]
    assert overlapping_attempts("start r.x, signal r.x, end r.x, start r.x#2, start d.x") == []
    assert overlapping_attempts("start r.x, signal r.x, start r.x#2, end r.x") == overlap
    assert overlapping_attempts("start r.x, start r.x#2, end r.x#2") == overlap
    assert overlapping_attempts("start r.x, start r.x#2, end r.x#2", reboots=[1]) == []
    assert overlapping_attempts("start r.x, start r.x#3") == ["attempts 1 and 3 of r.x"]


def test_an_attempt_executes_nothing_once_a_later_one_has_started():
    second = "start d.x#2, end d.x#2"
    assert overlapping_attempts(f"start d.x, end d.x, {second}, start d.x 2, end d.x 2") == ["attempts 1 and 2 of d.x"]
    assert overlapping_attempts(f"{second}, start d.x, end d.x") == ["attempts 1 and 2 of d.x"]


def test_each_attempt_starts_once():
    assert double_starts("start r.x, end r.x, start r.x#2") == []
    assert double_starts("start r.x, start r.x#2, end r.x#2, start r.x#2 1 other") == ["step 1 of r.x, attempt 2"]


def test_nobody_slips_in_between_two_attempts():
    first, second, waiter = "start r.x, end r.x", "start r.x#2, end r.x#2", "start b.x, end b.x"
    assert overlaps(f"{first}, {second}, {waiter}") == []
    assert overlaps(f"{first}, {waiter}, {second}") == ["['r', 'b'] in g"]
    assert overlaps(f"start r.x, {waiter}, {second}", reboots=[1]) == ["['r', 'b'] in g"]
    assert overlaps(f"{first}, {waiter}, {second}", limit=2) == []


def test_green_takes_an_undisturbed_last_attempt():
    assert false_greens("r", "start r.x, signal r.x, end r.x, start r.x#2, end r.x#2", attempt=2) == []
    assert false_greens("r", "start r.x#2, end r.x#2", attempt=2) == []
    assert false_greens("r", "start r.x, end r.x", attempt=2) == ["r.x"]
    for counted in (1, 2):
        assert false_greens("r", "start r.x, end r.x, start r.x#2, signal r.x#2, end r.x#2", attempt=counted) == ["r.x"]


def test_the_steps_of_two_attempts_do_not_add_up_and_a_doomed_one_is_never_green():
    first = "start d.x, end d.x, start d.x 2, end d.x 2"
    assert false_greens("d", first) == ["d.x"]
    assert false_greens("d", f"{first}, start d.x#2, end d.x#2", attempt=2) == ["d.x"]
    assert false_greens("d", f"{first}, start d.x#2, end d.x#2, start d.x#2 2, end d.x#2 2", attempt=2) == []


def test_the_limit_of_attempts_holds():
    assert wrong_retries("start r.x#3") == []
    assert wrong_retries("start r.x#4") == ["r.x came to attempt 4, with a limit of 2 retries"]
    assert wrong_retries("", attempt=4) == ["r.x came to attempt 4, with a limit of 2 retries"]
    assert wrong_retries("start b.x#2") == ["b.x came to attempt 2, with a limit of 0 retries"]


def test_a_status_counts_every_attempt_that_executed():
    assert wrong_retries("start r.x#2", phase="Failed", attempt=3) == []
    assert wrong_retries("start r.x#3", phase="Failed", attempt=2) == [
        "r.x executed attempt 3, and its status counts 2"
    ]


def test_only_the_chosen_reasons_are_retried():
    assert wrong_retries("", earlierAttempts=[{"reason": "PodLost"}]) == []
    assert wrong_retries("", earlierAttempts=[{"reason": "StepFailed"}]) == ["r.x was retried after StepFailed"]


def test_a_job_uses_its_attempts_unless_its_run_is_stopped():
    def missed(reason, attempt, deleted=(), **run):
        status = {"jobs": {"x": {"reason": reason, "attempt": attempt}}, **run}
        return list(verdict.missed_retries(WORK, {"r": status}, deleted))

    assert missed("PodLost", 2) == ["r.x ended PodLost in attempt 2"]
    assert missed("PodLost", 3) == []
    assert missed("StepFailed", 1) == []
    assert missed("PodLost", 2, cancel="force") == []
    assert missed("PodLost", 2, stop={"reason": "InvalidSpec"}) == []
    assert missed("PodLost", 2, deleted={"r"}) == []
