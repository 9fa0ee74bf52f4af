"""Job-level groups, judged by what the steps wrote."""

from hack.harness.journal import one_after_another
from hack.harness.space import ending, script
from tests.support.samples import CANCELING, IN_LINE

MAIN = {"ref": "refs/heads/main"}


def deploy_lines(journal):
    return [line for line in journal.lines if "deploy" in line]


def test_tests_overlap_while_deploys_take_turns_and_waiting_uses_no_timeout(operator, space, journal):
    def ship(name, **deploy):
        test = journal.job(f"test-{name}", hold=True)
        deploy = journal.job(f"deploy-{name}", needs="test", concurrency=IN_LINE, **deploy)
        space.create(name, jobs={"test": test, "deploy": deploy})

    ship("a", hold=True)
    ship("b", seconds=0, timeout="15s")
    journal.wait_for("start test-a", "start test-b")
    assert space.leases() == []
    journal.release("test-a")
    journal.wait_for("start deploy-a")
    journal.release("test-b")
    space.wait_for_queue("b/deploy")
    # This run joins later and gives up after the length of b's timeout, so b has then waited for longer than that.
    space.create("clock", maxQueuedDuration="15s", jobs={"main": script("true", concurrency=IN_LINE)})
    assert space.endings("clock") == ["QueueTimeout"]
    journal.release()

    assert space.endings("a", "b") == ["Succeeded", "Succeeded"]
    assert deploy_lines(journal) == one_after_another("deploy-a", "deploy-b")
    space.wait_for_no_leases()


def test_matrix_legs_take_turns_in_one_group(operator, space, journal):
    strategy = {"matrix": {"region": ["us", "eu", "ap"]}}
    space.create("run", jobs={"deploy": journal.job("${{ matrix.region }}", strategy=strategy, concurrency=IN_LINE)})

    assert space.endings("run") == ["Succeeded"]
    assert journal.lines == one_after_another("us", "eu", "ap")
    assert space.status("run", "deploy[1]")["matrix"] == {"region": "eu"}


def test_a_group_named_by_an_output_is_shared_with_runs_and_freed_when_its_job_ends(operator, space, journal):
    plan = {
        "steps": [{"id": "pick", "run": 'echo stage=prod >> "$GITHUB_OUTPUT"'}],
        "outputs": {"stage": "${{ steps.pick.outputs.stage }}"},
    }
    deploy = journal.job("deploy-job", hold=True, needs="plan", concurrency="to-${{ needs.plan.outputs.stage }}")
    space.create("ship", jobs={"plan": plan, "deploy": deploy, "soak": journal.job("soak", hold=True, needs="deploy")})
    journal.wait_for("start deploy-job")
    space.create("hotfix", concurrency="TO-PROD", jobs={"main": journal.job("deploy-run")})
    space.wait_for_queue("hotfix")
    journal.release("deploy-job")

    assert space.endings("hotfix") == ["Succeeded"]
    assert space.status("ship")["phase"] == "Running"
    assert deploy_lines(journal) == one_after_another("deploy-job", "deploy-run")
    journal.release()
    assert space.endings("ship") == ["Succeeded"]


def test_a_canceling_group_for_each_pull_request_works_with_a_shared_deploy_queue(operator, space, journal):
    def push(name, number, **work):
        space.create(
            name,
            github={"event": {"number": number}},
            concurrency={"group": "pr-${{ github.event.number }}", "cancel-in-progress": True},
            jobs={"deploy": journal.job(name, concurrency=IN_LINE, **work)},
        )

    push("one-old", 1, hold=True, cleanup=1)
    journal.wait_for("start one-old")
    push("two-old", 2)
    space.wait_for_queue("two-old/deploy")
    push("three", 3)
    space.wait_for_queue("two-old/deploy", "three/deploy")
    push("two-new", 2)
    space.wait_for_queue("three/deploy", "two-new/deploy")
    push("one-new", 1)

    assert space.endings("one-old", "two-old") == ["CanceledInProgress"] * 2
    assert space.endings("three", "two-new", "one-new") == ["Succeeded"] * 3
    canceled = ["start one-old", "signal one-old", "end one-old"]
    assert journal.lines == canceled + one_after_another("three", "two-new", "one-new")


def test_an_older_commit_never_displaces_a_newer_deploy_and_its_run_is_canceled_not_failed(operator, space, journal):
    jobs = {
        "test": journal.job("test", hold=True),
        "docs": journal.job("docs", hold=True),
        "deploy": journal.job("deploy-old", needs="test", concurrency=CANCELING),
        "announce": script("true", needs="deploy"),
        "page": script("true", needs="deploy", **{"if": "failure()"}),
        "report": script("echo ${{ needs.deploy.result }}", needs="deploy", **{"if": "cancelled()"}),
    }
    space.create("old", workflow="ship", github=MAIN, cancelOnFailure=True, jobs=jobs)
    newer = {"deploy": journal.job("deploy-new", hold=True, concurrency=CANCELING)}
    space.create("new", workflow="ship", github=MAIN, jobs=newer)
    journal.wait_for("start deploy-new", "start docs")
    journal.release("test")
    space.finished("old", "report")
    journal.release()

    old = space.finished("old")
    assert space.endings("new") == ["Succeeded"]
    assert deploy_lines(journal) == one_after_another("deploy-new")
    assert (old["phase"], old["failureReason"], old["reason"]) == ("Failed", "Canceled", "Superseded")
    assert old["canceledBy"] == "new"
    assert {key: ending(job) for key, job in old["jobs"].items()} == {
        "test": "Succeeded",
        "docs": "Succeeded",
        "deploy": "Superseded",
        "announce": "Skipped",
        "page": "Skipped",
        "report": "Succeeded",
    }
    assert space.logs("old", "report") == "cancelled\n"


def test_a_superseded_leg_stops_no_other_and_never_leaves_its_run_green(operator, space, journal):
    strategy = {"matrix": {"leg": ["a", "b", "c"]}, "failFast": True}
    space.create("run", jobs={"deploy": journal.job("${{ matrix.leg }}", strategy=strategy, concurrency="deploy")})

    run = space.finished("run")
    assert journal.lines == one_after_another("a", "c")
    assert (run["phase"], run["failureReason"], run["reason"]) == ("Failed", "Canceled", "Superseded")


def test_nobody_waits_for_ever_for_a_group(operator, space, journal):
    def take(name, own, other):
        jobs = {"first": journal.job(name, hold=True), "second": script("true", needs="first", concurrency=other)}
        space.create(name, concurrency=own, jobs=jobs)

    take("older", "left", "right")
    take("younger", "right", "left")
    journal.wait_for("start older", "start younger")
    own_group = script("true", concurrency="LEFT", **{"if": "failure()"})
    space.create("selfish", concurrency={"group": "left", "cancelInProgress": True}, jobs={"main": own_group})
    pick = {"steps": [{"run": "true", "if": False}], "outputs": {"group": "middle"}}
    late = script("true", needs="pick", concurrency="${{ needs.pick.outputs.group }}")
    space.create("late", concurrency="middle", jobs={"pick": pick, "main": late})

    for name in ("selfish", "late"):
        status = space.finished(name)
        assert status["failureReason"] == "Invalid"
        assert "spec.jobs.main.concurrency.group: " in status["message"]
    journal.release()
    assert space.endings("older", "younger") == ["Succeeded", "Deadlock"]
    space.wait_for_no_leases()


def test_an_old_commit_never_follows_a_newer_one_that_has_finished(operator, space, journal):
    def commit(name, sha, *, slow_tests=False):
        jobs = {
            "test": journal.job(f"test-{name}", hold=slow_tests),
            "deploy": journal.job(f"deploy-{name}", needs="test", concurrency="prod"),
        }
        space.create(name, workflow="ship", github={"ref": "main", "sha": sha}, jobs=jobs)

    commit("old", "1", slow_tests=True)
    commit("new", "2")
    assert space.endings("new") == ["Succeeded"]
    operator.kill()
    journal.release("test-old")
    operator.start()

    status = space.finished("old")
    assert (status.get("reason"), status.get("canceledBy")) == ("Superseded", "new")
    assert "deploy-old" not in journal.started
    space.wait_for_no_leases()
