"""Lists, weights and priorities in a concurrency field."""

import pytest

from onelane.api.fields import stored_size
from onelane.plan import status_size
from tests.unit.plan.builders import accept, job, refuse, with_job
from tests.unit.runs.stand_in_story import job_story, lock_story
from tests.unit.runs.story import WORK, Story


@pytest.mark.parametrize(
    ("concurrency", "fault"),
    [
        ([], ": a list takes 1 to 8 groups, not 0"),
        (list("abcdefghi"), ": a list takes 1 to 8 groups, not 9"),
        (["db", "x", " DB"], "[2].group: ' DB' is listed twice"),
        (["db", "${{ inputs.name }}"], "[1].group: 'db' is listed twice"),
        (["db", ["x"]], "[1].group: must be text"),
        (["db", None], "[1].group: must be text"),
        (["db", {"group": "x", "wieght": 2}], "[1].wieght: unknown field"),
        (["db", {"group": "x", "queue": "max", "cancelInProgress": True}], "[1].cancelInProgress: it cannot be true"),
        (["db", "${{ secrets.TOKEN }}"], "[1].group: it reads a secret"),
        *(
            ({"group": "db", "weight": bad}, ".weight: must be a whole number above 0")
            for bad in (0, -1, 1.5, True, "")
        ),
        *(({"group": "db", "priority": bad}, ".priority: must be a whole number") for bad in ("high", 0.5, 10**19, [])),
        ({"group": "db", "weight": "${{ inputs.none }}"}, ".weight: must be a whole number above 0 or all, not ''"),
        ({"group": "db", "priority": "${{ inputs.name }}"}, ".priority: must be a whole number"),
        ({"group": "db", "weight": "${{ secrets.TOKEN }}"}, ".weight: it reads a secret"),
    ],
)
def test_a_fault_is_named_by_its_path(concurrency, fault):
    inputs = {"name": "db"}
    assert refuse(concurrency=concurrency, inputs=inputs).startswith(f"spec.concurrency{fault}")
    assert refuse(**with_job(concurrency=concurrency), inputs=inputs).startswith(f"spec.jobs.a.concurrency{fault}")


def test_a_job_may_not_list_any_group_of_its_run():
    fault = refuse(concurrency=["a", "b"], **with_job(concurrency=["c", "B"]))
    assert fault.startswith("spec.jobs.a.concurrency[1].group: 'B' is its own run's group")


def test_one_name_in_two_namespaces_is_two_groups():
    assert len(accept(concurrency=["db", {"group": "db", "namespace": "shared"}]).concurrency) == 2


@pytest.mark.parametrize(
    ("weight", "priority", "expected"),
    [("all", -5, ("all", -5)), ("2", "+7", (2, 7)), ("${{ inputs.gpus }}", "${{ inputs.gpus == 4 && 10 }}", (4, 10))],
)
def test_numbers_may_be_text_or_expressions(weight, priority, expected):
    [only] = accept(concurrency={"group": "g", "weight": weight, "priority": priority}, inputs={"gpus": 4}).concurrency
    assert (only.claim.weight, only.claim.priority) == expected


def test_a_weight_from_another_job_is_judged_when_it_is_known():
    first = job(outputs={"n": "${{ '2' }}"})
    second = job(needs="first", concurrency=["a", {"group": "b", "weight": "${{ needs.first.outputs.n }}"}])
    story = Story(jobs={"first": first, "second": second})
    assert [claim.weight for claim in story.finish("first").jobs["second"].claims] == [1, 2]


def test_a_list_of_one_is_stored_like_a_single_group():
    assert Story(concurrency=["db"]).run.status == Story(concurrency="db").run.status
    assert set(Story(concurrency="db").run.status.to_json()["claim"]) == {"queue", "cancelInProgress"}


def test_locks_and_jobs_take_lists_and_wait_in_line_by_default():
    lock = lock_story(["a", {"group": "b", "weight": "all"}]).run.status
    labelled = job_story(annotation="[a, {group: b, weight: all}]").run.status
    for status in (lock, labelled):
        assert [(group, claim.queue, claim.weight) for group, claim in status.asks] == [
            ("a", "max", 1),
            ("b", "max", "all"),
        ]


@pytest.mark.parametrize(
    ("annotation", "fault"),
    [
        ("[]", "]: a list takes 1 to 8"),
        ("[a, null]", "][1].group: the group is null"),
        ("[a, {queue: none}]", "][1].group: this field is required"),
        ("{weight: 0}", "].weight: must be a whole number"),
        ("{priority: '${{ 1 }}'}", "].priority: must be a number, as no expression"),
    ],
)
def test_a_fault_in_a_jobs_annotation_is_named_by_its_path(annotation, fault):
    assert f"concurrency{fault}" in job_story(annotation=annotation).run.status.stop.message


def test_what_a_list_adds_to_a_status_is_counted():
    def stored(concurrency):
        member = Story(jobs={"main": WORK | {"concurrency": concurrency}}).run.status.jobs["main"]
        fields = member.model_copy(update={"message": None, "ticket": 10**6 * bool(member.groups)}).to_json()
        return stored_size(fields), stored_size(status_size.group_values(member.asks))

    longest = [{"group": f"{n}<", "weight": 10**17, "priority": -(10**17), "namespace": "x" * 63} for n in range(8)]
    (plain, _), (listed, counted) = stored({"group": "x", "namespace": "x" * 63}), stored(longest)
    assert listed - plain <= counted
