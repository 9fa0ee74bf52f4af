"""The ref of each event, locks, siblings, environments and anchors: each fault beside its near miss."""

import json

import pytest

from onelane.lint.review import review

BY_REF = "${{ github.workflow }}/${{ github.ref }}"
BY_HEAD = "${{ github.workflow }}/${{ github.event.workflow_run.head_branch }}"
BY_NUMBER = "${{ github.workflow }}/${{ github.event.number }}"
TRUNK = {"push": {"branches": ["trunk"]}}
TAGS = {"push": {"tags": ["rel-*"]}}
CLOSED = {"pull_request": {"types": ["closed"]}}
NIGHTLY = {"schedule": [{"cron": "0 3 * * *"}]}
ABOUT_THE_REQUEST = {"steps": [{"run": "drop ${{ github.head_ref }}"}]}
SHIPS = {"environment": "shop"}
ASKED_FOR = "contains(github.event.head_commit.message, '[ship]')"
LABELLED = "github.event.label.name == 'try'"
NOT_STABLE = "${{ !startsWith(github.ref, 'refs/heads/stable/') }}"


def lint(**files):
    texts = {f"{name}.yml": each if isinstance(each, str) else json.dumps(each) for name, each in files.items()}
    report = review({file: text.encode() for file, text in texts.items()})
    assert report.errors == []
    return report.findings


def cancels(group, when=True):
    return {"group": group, "cancel-in-progress": when}


def flow(on, concurrency=None, **jobs):
    return {"on": on, "concurrency": concurrency, "jobs": jobs or {"work": {}}}


def when(condition, job=None, **more):
    return {"if": condition, **(job or {}), **more}


def after(upstream=None, group=BY_REF, job=None, **filters):
    on = {"workflow_run": {"workflows": ["Unit"], **filters}}
    unit = {"unit": flow(upstream) | {"name": "Unit"}} if upstream else {}
    return {"a": flow(on, cancels(group), work=job or {}), **unit}


def followers(*upstream):
    group = cancels("${{ github.event.workflow_run.name }}:${{ github.event.workflow_run.head_branch }}")
    return {
        file: flow({"workflow_run": {"workflows": [name]}}, group) for file, name in zip("ab", upstream, strict=True)
    }


def alone(on, concurrency, job=None):
    return {"a": flow(on, concurrency, work=job or {})}


def call(file="part", **inputs):
    return {"uses": f"./.github/workflows/{file}.yml", "with": inputs}


def callee(concurrency=None, **jobs):
    return flow({"workflow_call": {"inputs": {"area": {"type": "string"}}}}, concurrency, **jobs)


def calls(group=BY_REF, first=None, second=None):
    jobs = {"look": {}, "api": call(area="api") | (first or {}), "web": call(area="web") | (second or {})}
    return {"a": flow(["push", "pull_request"], **jobs), "part": callee(cancels(group))}


def nested(group):
    middle = callee(inner=call(area="${{ inputs.area }}"))
    return calls(group, call("middle", area="api"), call("middle", area="web")) | {"middle": middle}


def side_by_side(count, concurrency):
    return {"a": flow(TRUNK, **{f"job{number}": {"concurrency": concurrency} for number in range(count)})}


def rolls_out(job, on="pull_request", **inputs):
    return {"a": flow(on, cancels(BY_REF), look={}, go=call(**inputs) | {"needs": "look"}), "part": callee(**job)}


def by_input(condition="inputs.area == 'shop'", **inputs):
    return rolls_out({"ship": when(condition, SHIPS)}, **inputs)


def on_output(name, value):
    return when(f"needs.look.outputs.{name} == '{value}'", needs="look")


BRANCHES, DEPLOY, SIBLINGS, SHARED = "cancels-other-branches", "cancelable-deploy", "sibling-eviction", "shared-group"
# A rule, files that raise it, and files that differ from those in as little as possible and are clean.
CASES = {
    "workflow_run after a workflow that is not among the files": (BRANCHES, after(), after(group=BY_HEAD)),
    "workflow_run after pull requests": (BRANCHES, after("pull_request"), after(TRUNK)),
    "workflow_run with a branch filter": (
        BRANCHES,
        after("push", branches=["main", "next"]),
        after("push", branches=["main"]),
    ),
    "workflow_run that only works for one branch, while the others still cancel": (
        BRANCHES,
        after("push", job=when("github.event.workflow_run.head_branch == 'main'")),
        after("push", BY_HEAD, when("github.event.workflow_run.head_branch == 'main'")),
    ),
    "workflow_run after a tag, which comes once": (DEPLOY, after(TRUNK, BY_HEAD, SHIPS), after(TAGS, BY_HEAD, SHIPS)),
    "workflow_run after a release": (BRANCHES, after("release"), after("release", BY_HEAD, SHIPS)),
    "two workflows that follow the same one": (SHARED, followers("Unit", "Unit"), followers("Unit", "Docs")),
    "merges, whose ref is the base": (
        BRANCHES,
        alone(CLOSED, cancels("sweep/${{ github.ref_name }}"), ABOUT_THE_REQUEST),
        alone(CLOSED, cancels("sweep/${{ github.head_ref }}"), ABOUT_THE_REQUEST),
    ),
    "a merge among other actions": (
        BRANCHES,
        alone({"pull_request": {"types": ["opened", "closed"]}}, cancels(BY_REF)),
        alone({"pull_request": {"types": ["opened", "edited"]}}, cancels(BY_REF)),
    ),
    "a closing that cancels its own pull request's run": (
        BRANCHES,
        alone({"pull_request": {"types": ["synchronize", "closed"]}}, cancels("${{ github.base_ref }}")),
        alone({"pull_request": {"types": ["synchronize", "closed"]}}, cancels(BY_NUMBER)),
    ),
    "a clean-up that cancels the base's run": (
        SHARED,
        {"a": flow(CLOSED, cancels("${{ github.ref }}"), work=when(False)), "b": flow("push", "${{ github.ref }}")},
        {
            "a": flow(CLOSED, cancels("${{ github.head_ref }}"), work=when(False)),
            "b": flow("push", "${{ github.ref }}"),
        },
    ),
    "pull_request_target": (
        BRANCHES,
        alone("pull_request_target", cancels("${{ github.ref_name }}")),
        alone("pull_request_target", cancels(BY_NUMBER)),
    ),
    "a schedule, which has the default branch's ref": (
        SHARED,
        {"a": flow(NIGHTLY, cancels("${{ github.ref }}")), "b": flow(TRUNK, "${{ github.ref }}")},
        {"a": flow(NIGHTLY, cancels("${{ github.ref }}")), "b": flow(TAGS, "${{ github.ref }}")},
    ),
    "a tag, which is pushed once": (DEPLOY, alone(TRUNK, cancels(BY_REF), SHIPS), alone(TAGS, cancels(BY_REF), SHIPS)),
    "two tags": (BRANCHES, alone(TAGS, cancels("${{ github.workflow }}")), alone(TAGS, cancels(BY_REF))),
    "a release, which has its tag's ref": (
        DEPLOY,
        alone({"push": {"tags": ["v*"]}, "release": {"types": ["published"]}}, cancels(BY_REF), SHIPS),
        alone({"release": {"types": ["published"]}}, cancels(BY_REF), SHIPS),
    ),
    "two actions of one release": (
        DEPLOY,
        alone({"release": {"types": ["published", "released"]}}, cancels(BY_REF), SHIPS),
        alone({"release": {"types": ["prereleased", "released"]}}, cancels(BY_REF), SHIPS),
    ),
    "two calls": (SIBLINGS, calls(), calls(BY_REF + "${{ inputs.area }}")),
    "calls in order": (SIBLINGS, calls(second={"needs": "look"}), calls(second={"needs": "api"})),
    "calls for different events": (
        SIBLINGS,
        calls(BY_REF, when("github.event_name == 'push'"), when("github.event_name != 'pull_request'")),
        calls(BY_REF, when("github.event_name == 'push'"), when("github.event_name != 'push'")),
    ),
    "calls that an output picks": (
        SIBLINGS,
        calls(BY_REF, on_output("api", "yes"), on_output("web", "yes")),
        calls(BY_REF, on_output("area", "api"), on_output("area", "web")),
    ),
    "a call that only follows a failure": (
        SIBLINGS,
        calls(second=when("always()", needs="look")),
        calls(second=when("failure()", needs="look")),
    ),
    "calls by way of another workflow": (SIBLINGS, nested(BY_REF), nested(BY_REF + "${{ inputs.area }}")),
    "two callees, which both have their caller's name": (
        SIBLINGS,
        calls(second=call("other")) | {"other": callee(cancels(BY_REF))},
        calls(second=call("other")) | {"other": callee(cancels(f"other/{BY_REF}"))},
    ),
    "jobs that cancel": (SIBLINGS, side_by_side(2, cancels(BY_REF)), side_by_side(2, BY_REF)),
    "jobs that wait": (SIBLINGS, side_by_side(3, "mirror"), side_by_side(3, {"group": "mirror", "queue": "max"})),
    "an empty environment": (
        DEPLOY,
        alone(TRUNK, cancels(BY_REF), SHIPS),
        alone(TRUNK, cancels(BY_REF), {"environment": ""}),
    ),
    "an environment that an input leaves empty": (
        DEPLOY,
        rolls_out({"ship": {"environment": {"name": "${{ inputs.area }}"}}}, area="shop"),
        rolls_out({"ship": {"environment": {"name": "${{ inputs.area }}"}}}),
    ),
    "an environment only for pushes": (
        DEPLOY,
        rolls_out({"ship": {"environment": "${{ github.event_name == 'push' && 'shop' || '' }}"}}, TRUNK),
        rolls_out({"ship": {"environment": "${{ github.event_name == 'push' && 'shop' || '' }}"}}),
    ),
    "a deploy that an input switches off": (DEPLOY, by_input(area="shop"), by_input(area="none")),
    "an input that only a run can know": (
        DEPLOY,
        by_input("inputs.area", area="${{ needs.look.outputs.go == 'yes' }}"),
        by_input("inputs.area", area="${{ github.event_name == 'push' }}"),
    ),
    "a deploy with an unknown condition, for another event": (
        DEPLOY,
        by_input("vars.GO == 'yes' || github.event_name == 'push'"),
        by_input("vars.GO == 'yes' && github.event_name == 'push'"),
    ),
    "a deploy that needs a job for another event": (
        DEPLOY,
        rolls_out({"pack": when("github.ref_name == 'trunk'"), "ship": SHIPS | {"needs": "pack"}}, TRUNK),
        rolls_out({"pack": when("github.ref_name == 'trunk'"), "ship": SHIPS | {"needs": "pack"}}),
    ),
    "a deploy for tags, in a workflow for branches": (
        DEPLOY,
        alone(TRUNK, cancels(BY_REF), when("startsWith(github.ref, 'refs/heads/')", SHIPS)),
        alone(TRUNK, cancels(BY_REF), when("startsWith(github.ref, 'refs/tags/')", SHIPS)),
    ),
    "a deploy for a family of branches": (
        DEPLOY,
        alone("push", cancels(BY_REF, NOT_STABLE), when("startsWith(github.ref_name, 'beta/')", SHIPS)),
        alone("push", cancels(BY_REF, NOT_STABLE), when("startsWith(github.ref_name, 'stable/')", SHIPS)),
    ),
    "a deploy for branches that no sample is like": (
        DEPLOY,
        alone(["push"], cancels(BY_REF), when("github.ref_type == 'branch' && endsWith(github.ref, 'lts')", SHIPS)),
        alone(
            ["push"],
            cancels(BY_REF, "${{ !endsWith(github.ref, 'lts') }}"),
            when("github.ref_type == 'branch' && endsWith(github.ref, 'lts')", SHIPS),
        ),
    ),
    "an environment that another job's word decides": (
        DEPLOY,
        rolls_out({"ship": {"environment": "${{ needs.a.outputs.go == 'yes' && 'shop' || '' }}"}}),
        rolls_out(
            {"ship": {"environment": "${{ needs.a.outputs.go && github.event_name == 'push' && 'shop' || '' }}"}}
        ),
    ),
    "a deploy for tags, or for a word in a commit": (
        DEPLOY,
        alone("push", cancels(BY_REF), when(f"github.ref_type == 'tag' || {ASKED_FOR}", SHIPS)),
        alone("push", cancels(BY_REF), when(f"github.ref_type == 'tag' && {ASKED_FOR}", SHIPS)),
    ),
    "a job for pull requests with a label": (
        BRANCHES,
        alone("pull_request_target", None, when(LABELLED, concurrency=cancels(BY_REF))),
        alone("push", None, when(LABELLED, concurrency=cancels("${{ github.workflow }}"))),
    ),
    "a call that a variable switches on": (
        SIBLINGS,
        calls(second=when("vars.ALL == 'yes'")),
        calls(BY_REF, when("vars.ALL != 'yes'"), when("vars.ALL == 'yes'")),
    ),
    "a call that follows either result": (
        SIBLINGS,
        calls(second=when("success() || failure()", needs="look")),
        calls(second=when("failure() || cancelled()", needs="look")),
    ),
    "workflow_run after a branch and its tags": (
        BRANCHES,
        after({"push": {"branches": ["main"], "tags": ["v*"]}}),
        after({"push": {"branches": ["main"]}}),
    ),
    "github.sha, which is the default branch's": (
        BRANCHES,
        after("pull_request", "${{ github.sha }}"),
        after(TRUNK, "${{ github.sha }}", SHIPS),
    ),
    "a schedule beside a branch that is never the default": (
        SHARED,
        *(
            {
                "a": flow(NIGHTLY, cancels("${{ github.ref }}")),
                "b": flow({"push": {"branches": [name]}}, "${{ github.ref }}"),
            }
            for name in ("unstable", "gh-pages")
        ),
    ),
    "a job in its run's group that is switched off": (
        "own-group",
        alone(TRUNK, "mirror", when(True, concurrency="mirror")),
        alone(TRUNK, "mirror", when(False, concurrency="mirror")),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_fault_is_found_and_its_near_miss_is_not(case):
    rule, faulty, clean = CASES[case]

    findings = lint(**faulty)

    assert {finding.rule for finding in findings} == {rule}
    assert all(finding.fixes for finding in findings)
    assert [finding.message for finding in lint(**clean)] == []


def settings(finding):
    """Of each fix, what it sets in each file."""
    return [{change.block.file: dict(change.settings) for change in fix.changes} for fix in finding.fixes]


@pytest.mark.parametrize(
    ("concurrency", "job"),
    [
        ("tfstate-${{ github.ref_name }}", {}),
        ("${{ github.ref }}", {}),
        (cancels("tfstate"), {}),
        (cancels("${{ vars.CLUSTER }}"), {}),
        (cancels("${{ github.ref_name == 'trunk' && 'orders' || github.ref }}"), {}),
        (cancels("${{ format('tfstate-{0}', github.ref) }}"), {}),
        (cancels("${{ github.ref }}"), SHIPS),
    ],
)
def test_a_lock_keeps_its_name_and_gets_a_queue(concurrency, job):
    findings = lint(apply=flow(TRUNK, concurrency, work=job), destroy=flow(TRUNK, concurrency, work=job))

    shared = [finding for finding in findings if finding.rule == SHARED]
    wanted = {"queue": "max"} | ({} if isinstance(concurrency, str) else {"cancel-in-progress": None})
    assert [settings(finding) for finding in shared] == [[{"apply.yml": wanted, "destroy.yml": wanted}]] * 2
    assert not any("group" in each for finding in findings for fix in settings(finding) for each in fix.values())


def test_a_lock_that_caller_and_callee_both_take_still_covers_all_their_work():
    def fixes(**more):
        others = {"b": flow(NIGHTLY, go=call()), "c": flow(TAGS, "tfstate"), "part": callee("tfstate")}
        (finding,) = lint(a=flow(TRUNK, "tfstate", go=call(), **more), **others)
        return settings(finding)

    assert fixes() == [{"a.yml": {"group": "tfstate-run"}}]
    assert fixes(plan={}) == []


def test_each_block_that_can_cancel_a_deploy_is_reported():
    findings = lint(**alone(TRUNK, cancels(BY_REF), SHIPS | {"concurrency": cancels("shop")}))

    assert [(finding.rule, len(finding.fixes)) for finding in findings] == [(DEPLOY, 1)] * 2


def test_a_lock_of_two_clean_ups_is_not_split_by_pull_request():
    each = flow(CLOSED, cancels("tfstate-${{ github.ref }}"), work=ABOUT_THE_REQUEST)

    assert {finding.better_group for finding in lint(plan=each, destroy=each)} == {""}


def test_a_pasted_line_is_split():
    findings = lint(
        unit=flow(TRUNK, cancels("ci-${{ github.ref }}")), docs=flow(TRUNK, cancels("ci-${{ github.ref }}"))
    )

    assert [finding.better_group for finding in findings] == ["${{ github.workflow }}-ci-${{ github.ref }}"] * 2


def test_jobs_that_wait_for_each_other_are_not_set_free():
    assert {finding.better_group for finding in lint(**side_by_side(3, BY_REF))} == {""}


def test_the_name_of_a_thing_is_only_split_by_branch_with_a_caveat():
    (thing,), (usual,) = (lint(**alone("push", cancels(name))) for name in ("sandbox", "tests"))

    assert (thing.better_group, usual.better_group) == ("", "tests-${{ github.ref }}")
    assert thing.advice == (
        "To keep the group and let them take turns, remove cancel-in-progress and set queue: max here. "
        "Or, if two branches may safely run at once, set group: sandbox-${{ github.ref }} here."
    )


def test_an_invalid_group_loses_only_its_faulty_part():
    (finding,) = lint(**alone(TRUNK, "tfstate-${{ secrets.SITE }}-${{ github.ref }}"))

    assert finding.better_group == "tfstate-${{ github.ref }}"


def test_a_value_that_yaml_would_misread_is_quoted():
    (finding,) = lint(group={"kind": "ConcurrencyGroup", "spec": {"group": "*-gpu"}})

    assert finding.advice == 'To cover many groups, remove group and set pattern: "*-gpu" here.'


ANCHORED = """
on: pull_request
jobs:
  unit:
    concurrency: {}
  docs:
    concurrency: {}
"""
BLOCK = "{{group: {}, cancel-in-progress: true}}".format
QUOTED = json.dumps(BY_REF)


@pytest.mark.parametrize(
    ("first", "second", "better"),
    [
        (BLOCK(QUOTED), BLOCK(QUOTED), [f"{BY_REF}-unit", f"{BY_REF}-docs"]),
        # A new name at the anchor would also be that of the alias.
        (BLOCK(f"&name {QUOTED}"), BLOCK("*name"), ["", f"{BY_REF}-docs"]),
        (f"&block {BLOCK(QUOTED)}", "*block", ["", ""]),
    ],
    ids=["no anchor", "on the name", "on the block"],
)
def test_advice_reckons_with_anchors(first, second, better):
    assert [finding.better_group for finding in lint(a=ANCHORED.format(first, second))] == better


def test_a_name_and_its_aliases_get_a_queue_together():
    findings = lint(a=ANCHORED.format("&name mirror", "*name") + "  wheel: {concurrency: *name}")

    assert [settings(finding) for finding in findings] == [[{"a.yml": {"queue": "max"}}]] * 3
