"""The last release and the checkout take over from each other in mid-run.

Each scene is a generator that yields twice. Its first part runs under one operator, its second under none, and its
third under the other.
"""

from pathlib import Path

import psutil
import pytest

from hack.cluster.base import CRDS
from hack.cluster.commands import run
from hack.harness.journal import one_after_another
from hack.harness.ordinary_jobs import create_job, job_ending
from hack.harness.release import CHECKED_OUT
from hack.harness.space import PATIENT
from onelane.api import names
from onelane.client import Client
from onelane.kube.kinds import GROUPS, PODS

pytestmark = pytest.mark.slow


def commit(workflow, number):
    return {"workflow": workflow, "github": {"ref": "refs/heads/main", "sha": f"{number:040x}"}}


def lines_of(journal, scene):
    return [line for line in journal.lines if line.split()[1].startswith(f"{scene}-")]


def waiters_keep_their_order(space, journal):
    # A list delivers runs by name, which is the reverse of this order.
    runs = ["line-e", "line-d", "line-c", "line-b", "line-a"]

    def submit(name, **work):
        jobs = {"main": journal.job(name, **work)}
        space.create(name, concurrency={"group": "line", "queue": "max"}, jobs=jobs, **commit("line", runs.index(name)))

    submit("line-e", hold=True)
    submit("line-d")
    submit("line-c")
    journal.wait_for("start line-e")
    space.wait_for_queue("line-d", "line-c")
    yield
    submit("line-b")
    yield
    submit("line-a")
    space.wait_for_queue(*runs[1:])
    journal.release("line-e")
    assert set(space.endings(*runs)) == {"Succeeded"}
    assert lines_of(journal, "line") == one_after_another(*runs)


def a_matrix_goes_on_through_its_job_level_group(space, journal):
    in_line = {"group": "regions", "queue": "max"}
    strategy = {"matrix": {"region": ["us", "eu", "ap"]}}
    legs = journal.job("matrix-${{ matrix.region }}", hold=True, strategy=strategy, concurrency=in_line)
    space.create("matrix", jobs={"deploy": legs}, **commit("matrix", 1))
    journal.wait_for("start matrix-us")
    space.create("matrix-next", jobs={"deploy": journal.job("matrix-next", concurrency=in_line)}, **commit("matrix", 2))
    space.wait_for_queue("matrix/deploy[1]", "matrix/deploy[2]", "matrix-next/deploy")
    yield
    journal.release("matrix-us")
    space.wait(space.status("matrix", "deploy[0]")["podName"], kind=PODS, phase="Succeeded")
    yield
    journal.release("matrix-eu")
    journal.release("matrix-ap")
    assert space.endings("matrix", "matrix-next") == ["Succeeded"] * 2
    assert lines_of(journal, "matrix") == one_after_another("matrix-us", "matrix-eu", "matrix-ap", "matrix-next")


def outputs_reach_a_job_that_starts_later(space, journal):
    plan = {
        "steps": [{"id": "pick", "run": 'echo stage=canary >> "$GITHUB_OUTPUT"'}],
        "outputs": {"stage": "${{ steps.pick.outputs.stage }}"},
    }
    stage = "${{ needs.plan.outputs.stage }}"
    deploy = journal.job(f"outputs-{stage}-${{{{ github.sha }}}}", needs=["plan", "test"], concurrency=f"to-{stage}")
    jobs = {"plan": plan, "test": journal.job("outputs-test", hold=True), "deploy": deploy}
    pushed = commit("outputs", 7)
    space.create("outputs", jobs=jobs, **pushed)
    journal.wait_for("start outputs-test")
    # With its pod gone, the output can only come from the stored status.
    space.delete(space.finished("outputs", "plan")["podName"], PODS)
    yield
    yield
    journal.release("outputs-test")
    assert space.endings("outputs") == ["Succeeded"]
    assert space.status("outputs", "deploy")["group"] == "to-canary"
    deployed = f"outputs-canary-{pushed['github']['sha']}"
    assert lines_of(journal, "outputs") == one_after_another("outputs-test", deployed)


def an_older_commit_yields_to_a_newer_holder(space, journal):
    canceling = {"group": "site", "cancelInProgress": True}
    late = journal.job("site-old", needs="test", concurrency=canceling)
    space.create("site-old", jobs={"test": journal.job("slow-test", hold=True), "deploy": late}, **commit("site", 1))
    early = journal.job("site-new", hold=True, concurrency=canceling)
    space.create("site-new", jobs={"deploy": early}, **commit("site", 2))
    journal.wait_for("start slow-test", "start site-new")
    yield
    yield
    journal.release("slow-test")
    assert space.endings("site-old") == ["Superseded"]
    journal.release("site-new")
    assert space.endings("site-new") == ["Succeeded"]
    assert lines_of(journal, "site") == one_after_another("site-new")


def a_protected_holder_is_not_canceled(space, journal):
    def submit(name, **work):
        space.create(
            name, concurrency={"group": "prod", "cancelInProgress": True}, jobs={"main": journal.job(name, **work)}
        )

    space.declare("prod", protected=True)
    submit("prod-holder", hold=True)
    journal.wait_for("start prod-holder")
    submit("prod-early")
    space.wait_for_queue("prod-early")
    yield
    yield
    submit("prod-late")
    assert space.endings("prod-early") == ["Superseded"]
    journal.release("prod-holder")
    assert space.endings("prod-holder", "prod-late") == ["Succeeded"] * 2
    assert lines_of(journal, "prod") == one_after_another("prod-holder", "prod-late")


def a_paused_group_stays_paused(space, journal):
    space.declare("paused", paused=True, queue="max")
    space.create("paused-early", concurrency="paused", jobs={"main": journal.job("paused-early")})
    space.wait("paused-early", pausedSince=bool)
    yield
    yield
    space.create("paused-late", concurrency="paused", jobs={"main": journal.job("paused-late")})
    space.wait("paused", kind=GROUPS, waiting=2, holders=None)
    assert space.jobs("paused-early") == []
    space.change_policy("paused", paused=False)
    assert space.endings("paused-early", "paused-late") == ["Succeeded"] * 2
    assert lines_of(journal, "paused") == one_after_another("paused-early", "paused-late")


def a_stopping_holder_keeps_its_group(space, journal):
    def submit(name, number, **work):
        concurrency = {"group": "stop-${{ github.ref }}", "cancelInProgress": True}
        jobs = {"main": journal.job(name, **work)}
        space.create(name, concurrency=concurrency, jobs=jobs, podTemplate=PATIENT, **commit("stop", number))

    submit("stop-old", 1, hold=True, hold_cleanup=True)
    journal.wait_for("start stop-old")
    submit("stop-early", 2)
    journal.wait_for("signal stop-old")
    yield
    yield
    submit("stop-late", 3)
    assert space.endings("stop-early") == ["Superseded"]
    journal.release("stop-old")
    assert space.endings("stop-old", "stop-late") == ["CanceledInProgress", "Succeeded"]
    assert space.status("stop-old")["canceledBy"] == "stop-early"
    stopped = ["start stop-old", "signal stop-old", "end stop-old"]
    assert lines_of(journal, "stop") == stopped + one_after_another("stop-late")


def a_canceled_run_finishes_cleaning_up(space, journal):
    in_line = {"group": "clean", "queue": "max"}
    jobs = {
        "work": journal.job("clean-work", hold=True),
        "tidy": journal.job("clean-tidy", hold=True, needs="work", **{"if": "always()"}),
        "report": journal.job("clean-report", needs="tidy", **{"if": "always()"}),
    }
    space.create("clean", concurrency=in_line, jobs=jobs)
    journal.wait_for("start clean-work")
    space.cancel("clean")
    journal.wait_for("start clean-tidy")
    yield
    yield
    space.create("clean-next", concurrency=in_line, jobs={"main": journal.job("clean-next")})
    space.wait_for_queue("clean-next")
    journal.release("clean-tidy")
    assert space.endings("clean", "clean-next") == ["CanceledByUser", "Succeeded"]
    stopped = ["start clean-work", "signal clean-work", "end clean-work"]
    assert lines_of(journal, "clean") == stopped + one_after_another("clean-tidy", "clean-report", "clean-next")


# Clean-up has five minutes, so its scene is set up last and ended first.
SCENES = (
    waiters_keep_their_order,
    a_matrix_goes_on_through_its_job_level_group,
    outputs_reach_a_job_that_starts_later,
    an_older_commit_yields_to_a_newer_holder,
    a_protected_holder_is_not_canceled,
    a_paused_group_stays_paused,
    a_stopping_holder_keeps_its_group,
    a_canceled_run_finishes_cleaning_up,
)


def code_of(operator):
    """Where the interpreter of this process finds the package, in this process's environment."""
    process = psutil.Process(operator.process.pid)
    found = run(process.cmdline()[0], "-P", "-c", "import onelane; print(onelane.__file__)", env=process.environ())
    return Path(found.stdout.strip()).parents[1]


def recorded_pods(space):
    jobs = ((each["metadata"]["name"], *job) for each in space.runs() for job in each["status"]["jobs"].items())
    return {(name, key): job["podUid"] for name, key, job in jobs if "podUid" in job}


@pytest.mark.parametrize("direction", ["upgrade", "rollback"])
def test_runs_carry_on_under_the_other_version(direction, last_release, own_cluster, start_operator, space, journal):
    before, after = (last_release, CHECKED_OUT) if direction == "upgrade" else (CHECKED_OUT, last_release)
    scenes = [scene(space, journal) for scene in SCENES]
    own_cluster.kubectl("delete", "-f", CRDS)
    own_cluster.apply_crds(before.crds)
    first = start_operator(**before.operator_options(own_cluster))
    first_code = code_of(first)
    for scene in scenes:
        next(scene)

    assert first.stop() == 0
    pods_before = recorded_pods(space)
    for scene in scenes:
        next(scene)
    own_cluster.apply_crds(after.crds)
    second = start_operator(**after.operator_options(own_cluster))
    assert before.code == first_code != code_of(second) == after.code

    for scene in reversed(scenes):
        assert list(scene) == []
    assert len(journal.started) == len(set(journal.started))
    pods_after = recorded_pods(space)
    assert pods_before.items() < pods_after.items()
    pods = space.api.items(PODS.path(space.namespace), labelSelector=names.RUN_LABEL)
    assert {pod["metadata"]["uid"] for pod in pods} <= set(pods_after.values())
    space.wait_for_no_leases()
    for each in space.runs():
        space.wait_for_finalizers(each["metadata"]["name"])


def test_a_rollback_frees_no_group_of_a_job_or_a_lock(last_release, cluster, start_operator, space, journal):
    first = start_operator()
    job = create_job(space, "job", "by-job", journal.job("job", hold=True, hold_cleanup=True), pod=PATIENT["spec"])
    journal.wait_for("start job")
    lock = Client(namespace=space.namespace).lock("by-lock")
    lock.acquire()
    for group in ("by-job", "by-lock"):
        space.create(group, concurrency=group, jobs={"main": journal.job(group)})
        space.wait_for_queue(group)
    first.kill()

    second = start_operator(**last_release.operator_options(cluster))
    assert space.endings(job, lock.name) == ["InvalidSpec"] * 2
    assert lock.wait_canceled(120)
    space.create("under-the-old")
    assert space.endings("under-the-old") == ["Succeeded"]
    second.kill()

    start_operator()
    journal.wait_for("signal job")
    space.create("under-the-new")
    assert space.endings("under-the-new") == ["Succeeded"]
    assert journal.started == ["job"]
    lock.release()
    assert space.endings("by-lock") == ["Succeeded"]
    journal.release()

    assert space.endings("by-job") == ["Succeeded"]
    assert journal.lines.index("end job") < journal.lines.index("start by-job")
    assert job_ending(space, "job") == "Failed"
