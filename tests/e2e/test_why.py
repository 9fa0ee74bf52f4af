"""`why` names the true cause with the submitter's rights alone, and its command does what it promises."""

import json

import pytest

from hack.cluster import wait_until
from hack.harness.ordinary_jobs import create_job, pods_of_job
from hack.harness.space import IMAGE, NEVER_SCHEDULED, script
from tests.e2e.test_cli import onelane, plugin, submitter
from tests.support.answers import Answer, paste
from tests.support.samples import CANCELING, IN_LINE

__all__ = ["onelane", "plugin", "submitter"]

CHECK_THE_OPERATOR = "Check that Onelane's operator is running and watches the namespace"


@pytest.fixture
def why(onelane):
    return lambda name: Answer(onelane("why", name))


def in_second_step(journal, who, **job):
    work = journal.job(who, hold=True, **job)
    return work | {"steps": [{"run": "true"}, {"name": "apply", **work["steps"][0]}]}


def test_a_protected_job_is_said_to_finish_and_a_later_cancel_gets_the_blame(operator, space, journal, onelane, why):
    space.declare("prod", protected=True)
    space.create("ship", concurrency=CANCELING, jobs={"deploy": in_second_step(journal, "ship", concurrency="prod")})
    journal.wait_for("start ship")
    space.create("newer", concurrency=CANCELING)
    space.wait("ship", stop=bool)
    wait_until(lambda: "running" in space.pods("ship")[0]["status"]["containerStatuses"][0]["state"], "the second step")

    assert why("ship").headline.startswith("ship was canceled, but its job deploy is protected and will finish.")
    for answer in map(why, ["ship", "ship/deploy", "newer", "prod"]):
        assert "protected and will finish" in answer.text
        assert "Any cancel lifts the protection and interrupts step-2-apply of job deploy" in answer.advice
        assert "stopping" not in answer.text
        assert "logs -f ship --job deploy" in answer.command

    onelane("cancel", "ship", "--force", "--reason", "on my head")
    assert space.finished("ship")["jobs"]["deploy"]["reason"] == "CanceledByUser"
    assert why("ship").says(r"\Aship was canceled [^.]*\. Job deploy: Canceled by \S+: on my head\.")
    assert "Check what the job left half done" in why("ship").advice


@pytest.mark.parametrize("level", ["run", "job"])
def test_a_protected_job_is_said_to_outlive_the_deletion_of_its_run(operator, space, journal, why, level):
    space.declare("prod", protected=True)
    group = {level: {"concurrency": "prod"}}
    space.create(
        "ship", jobs={"deploy": journal.job("ship", hold=True, **group.get("job", {}))}, **group.get("run", {})
    )
    space.wait("ship", phase="Running")
    space.delete("ship")

    assert why("ship").headline == "ship was deleted, but its job deploy is protected and will finish."
    assert "protected, and so finishes although its run was deleted" in space.status("ship")["message"]


def test_what_a_dead_operator_leaves_unanswered_is_told_to_all_who_wait(operator, space, journal, onelane, why, plugin):
    space.create("holder", concurrency=IN_LINE, jobs={"main": journal.job("holder", hold=True)})
    space.create("waiter", concurrency=IN_LINE)
    space.create("doomed", jobs={"main": journal.job("doomed", hold=True)})
    hook = create_job(space, "hook", "db", journal.job("hook", hold=True))
    lock = onelane("lock", "by-hand").out.strip()
    for name in ("holder", "doomed", hook, lock):
        space.wait(name, phase="Running")
    space.wait_for_queue("waiter")
    assert "unanswered" not in why("waiter").text
    operator.kill()
    followers = [plugin("logs", "holder", "-f"), plugin("wait", "waiter")]
    journal.release("holder")
    journal.release("hook")
    onelane("cancel", "doomed", lock)
    wait_until(
        lambda: (
            {space.pods("holder")[0]["status"]["phase"], pods_of_job(space, "hook")[0]["status"]["phase"]}
            == {"Succeeded"}
        ),
        "the pods' ends",
    )

    causes = {
        "waiter": "The end of the pod of holder/main",
        "doomed": "The cancel of doomed",
        "job/hook": "The end of the last pod of the Job hook",
        "by-hand": f"The cancel of {lock}",
    }
    asked = {name: plugin("why", name) for name in causes}
    for name, cause in causes.items():
        code, lines = asked[name].result()
        assert (code, lines[2].partition(" has gone unanswered for ")[0]) == (0, cause)
        assert lines[-1].startswith(f"Next: {CHECK_THE_OPERATOR} {space.namespace}.")
    for each in followers:
        each.wait_for("note: The end of the pod of holder/main has gone unanswered for ")
        assert CHECK_THE_OPERATOR in each.text

    operator.start()
    assert [each.result()[0] for each in followers] == [0, 0]


def test_the_step_of_a_holder_and_its_fault_are_told_to_those_behind_it(operator, space, journal, why):
    work = in_second_step(journal, "holder", timeout="1h", concurrency=IN_LINE)
    work["steps"][1]["env"] = {"TOKEN": "${{ secrets.token }}"}
    space.create("holder", secrets={"token": {"name": "token", "key": "value"}}, jobs={"deploy": work})
    space.wait("holder", "deploy", blockedSince=bool)
    space.create("waiter", jobs={"deploy": script("true", concurrency=IN_LINE | {"queue": "single"})})
    space.wait_for_queue("waiter/deploy")

    for answer in map(why, ["holder", "waiter", IN_LINE["group"]]):
        assert answer.says(r'has waited TIME to start step-2-apply \(2 of 2\), and times out in TIME: .*"token"')
        assert answer.advice.startswith("Next: holder goes on by itself once that is mended.")
    assert 'secret "token" not found' in paste(space, answer.command)

    space.kubectl("create", "secret", "generic", "token", "--from-literal=value=x")
    space.wait("holder", "deploy", blockedSince=None)
    answer = why("waiter")
    assert answer.says(r"The job has been in step-2-apply \(2 of 2\) for TIME, and times out in (59m\w*|1h)\.")
    assert len(answer.lines) <= 10
    assert "A cancel interrupts step-2-apply of job deploy" in answer.advice
    paste(space, answer.command)
    assert space.endings("holder", "waiter") == ["CanceledByUser", "Succeeded"]


def test_the_container_of_an_ordinary_job_and_its_fault_are_told_too(operator, space, journal, why):
    work = journal.job("hook", hold=True)
    prepare = {"name": "prepare", "image": IMAGE, "command": ["true"]}
    work["stepTemplate"]["envFrom"] = [{"secretRef": {"name": "token"}}]
    hook = create_job(space, "hook", "db", work, pod={"initContainers": [prepare]}, activeDeadlineSeconds=3000)
    space.wait(hook, grantedAt=bool)
    space.create("waiter", concurrency="db")
    space.wait_for_queue("waiter")
    wait_until(lambda: "CreateContainerConfigError" in json.dumps(pods_of_job(space, "hook")), "the fault")

    assert why("waiter").says(r'cannot start the container main, and the Job times out in (49m\w*|50m): .*"token"')

    space.kubectl("create", "secret", "generic", "token")
    wait_until(lambda: pods_of_job(space, "hook")[0]["status"]["phase"] == "Running", "the start")
    space.wait(hook, phase="Running")
    assert why("job/hook").says(r"has been in the container main for TIME, and the Job times out in 4\dm")
    paste(space, why("waiter").command)
    assert space.endings(hook, "waiter") == ["CanceledByUser", "Succeeded"]


def test_a_rerun_says_what_it_would_follow_or_double(operator, space, onelane, why):
    def push(name, sha, build):
        jobs = {"build": build, "deploy": script("true", needs="build", concurrency="prod")}
        space.create(name, workflow="ship", github={"ref": "refs/heads/main", "sha": sha}, jobs=jobs)

    push("old", "aaa", script("true", podTemplate=NEVER_SCHEDULED))
    space.wait("old", "build", podName=bool)
    assert (
        "note: twin will double the run old (commit aaa), which is starting."
        in onelane("rerun", "old", "--name", "twin").err
    )
    assert onelane("rerun", "old", "--name", "twin").err == ""
    onelane("cancel", "old", "twin")
    space.endings("old", "twin")
    assert "would" not in why("old").advice

    push("new", "bbb", script("true"))
    space.finished("new")
    cost = r"follow the newer run new \(commit bbb\), which succeeded TIME ago, and could undo that work"
    answer = why("old")
    assert answer.says(rf"Next: .*A rerun would {cost}\. Only if you want that: ")
    again = paste(space, f"{answer.command} --name again 2>&1")
    assert "note: again will follow the newer run new (commit bbb)" in again
    paste(space, again.splitlines()[0].partition("To stop it: ")[2])
    assert space.endings("again") == ["CanceledByUser"]


def test_a_failure_is_quoted_as_text_and_a_tolerated_one_is_named(operator, space, why):
    noisy = r"exec 2>&1; seq 9; printf '\033[31m[bold]\033[2J\r1%%\r2%%\n\n'; terraform apply"
    lint = {"name": "lint", "run": "exit 3", "continueOnError": True}
    space.create("bad", concurrency="prod", jobs={"main": {"steps": [{"run": "echo fine"}, {"run": noisy}]}})
    space.create("lenient", jobs={"main": {"steps": [lint, {"run": "echo done"}]}})
    hook = create_job(space, "hook", "db", script(r"printf 'no \033[2Jtable\n'; exit 1"))
    assert space.endings("bad", "lenient", hook) == ["StepFailed", "Succeeded", "StepFailed"]

    answer = why("bad")
    assert answer.lines[2:7] == ["The last lines of step-2 of job main:", "  | 7", "  | 8", "  | 9", "  | 2%"]
    assert answer.lines[7].endswith("terraform: not found")
    assert len(answer.lines) <= 10
    assert "[main/step-1] fine" in paste(space, answer.command)
    assert r"  | no \x1b[2Jtable" in why("job/hook").lines
    assert why("lenient").says(
        "Job main: It succeeded, as continueOnError tolerates that step-1-lint exited with code 3"
    )
    assert "tolerated" in space.status("lenient")["message"]

    space.kubectl("delete", "pod", space.status("bad", "main")["podName"])
    assert why("bad").lines[2:8] == answer.lines[2:8]


def test_a_skipped_job_shows_its_expression_and_the_values(operator, space, why):
    condition = "github.ref == 'refs/heads/main' && !inputs.dry"
    space.create("branch", github={"ref": "refs/heads/fix"}, jobs={"deploy": script("true", **{"if": condition})})
    space.finished("branch")

    said = f"its if is false: {condition}, where github.ref is 'refs/heads/fix', and inputs.dry is not set."
    assert said in why("branch").text
    assert said in why("branch/deploy").headline


def test_a_sweep_is_a_table_of_values_results_and_outputs(operator, space, onelane, why):
    fit = 'echo "loss=$LR" >> "$GITHUB_OUTPUT"; echo "with $LR"; [ "$LR" = 1 ]'
    train = {
        "strategy": {"failFast": False, "matrix": {"lr": [1, 2, 3]}},
        "concurrency": {"group": "gpus", "queue": "max"},
        "steps": [{"id": "fit", "run": fit, "env": {"LR": "${{ matrix.lr }}"}}],
        "outputs": {"loss": "${{ steps.fit.outputs.loss }}"},
    }
    space.declare("gpus", limit=3)
    space.create("sweep", jobs={"train": train})
    assert "sweep/train[0]: All steps succeeded. (lr=1)" in onelane("wait", "sweep").err

    answer = why("sweep")
    assert answer.lines[2] == "Job train has 3 legs: 2 failed, 1 succeeded."
    assert [[*line.split()[:-2], line.split()[-1]] for line in answer.lines[3:7]] == [
        ["leg", "lr", "result", "loss"],
        ["train[0]", "1", "succeeded", "1"],
        ["train[1]", "2", "failed", "(code", "1)", "2"],
        ["train[2]", "3", "failed", "(code", "1)", "3"],
    ]
    assert "gpus" not in answer.text
    assert "lr=2" in next(line for line in onelane("timeline").out.splitlines() if "train[1]" in line)
    leg = why("sweep/train[2]")
    assert leg.says(r"\Asweep/train\[2\] \(lr=3\) failed (.|\n)*\| with 3")
    assert paste(space, leg.command) == "[train[2]/step-1-fit] with 3\n"
    legs = json.loads(onelane("why", "sweep", "-o", "json").out)["legs"]
    assert [(each["matrix"], each["exitCode"], each["outputs"]) for each in legs][1] == ({"lr": 2}, 1, {"loss": "2"})


def test_a_job_in_its_back_off_is_said_to_fail_and_the_operator_is_not_blamed(operator, space, why):
    hook = create_job(space, "hook", "db", script("echo no table; exit 4"), backoffLimit=6)
    space.wait(hook, forJob=lambda job: job.get("betweenPods"))

    answer = why("job/hook")

    assert answer.says(r"has failed in the container main with code 4(.|\n)*\| no table")
    assert "unanswered" not in answer.text
    assert "no table" in paste(space, answer.command)
