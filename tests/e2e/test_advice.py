"""Each kind of command that `why` offers is run as it is printed. test_why.py has those that go with its causes."""

import subprocess

import pytest

from hack.cluster import tools, wait_until
from hack.harness.accounts import by_kind
from hack.harness.space import IMAGE, NEVER_SCHEDULED, script
from onelane.kube.kinds import PODS
from tests.e2e.test_cli import onelane, submitter
from tests.e2e.test_why import why
from tests.support.answers import Answer, paste
from tests.support.locks import Locker
from tests.support.samples import IN_LINE
from tests.unit.cli.program import in_process

__all__ = ["onelane", "submitter", "why"]

IDLE = {"main": script("true", podTemplate=NEVER_SCHEDULED)}


@pytest.fixture
def admin(space, monkeypatch, capsys):
    return in_process(monkeypatch, capsys, "-n", space.namespace)


def test_resume_promote_and_unlock_let_the_waiter_in(operator, space, onelane, why, admin):
    group = "it's $(prod)"
    onelane("lock", group)
    space.create("first", concurrency={"group": group, "queue": "max", "priority": 5}, jobs=IDLE)
    space.create("mine", concurrency={"group": group, "queue": "max"}, jobs=IDLE)
    space.wait_for_queue("first", "mine")
    admin("pause", group, "--reason", "freeze")

    paste(space, Answer(admin("why", "mine")).command)
    promotion = Answer(admin("why", "mine"))
    assert "1 waiter would then follow it" in promotion.advice
    paste(space, promotion.command)
    space.wait_for_queue("mine", "first")
    paste(space, why("mine").command)

    space.wait("mine", grantedAt=bool)
    assert "grantedAt" not in space.status("first")


def test_a_forced_cancel_is_offered_only_with_the_clean_up_that_it_costs(operator, space, journal, why):
    tidy = journal.job("tidy", hold=True, needs="work", **{"if": "always()"})
    space.create("both", jobs={"work": journal.job("work", hold=True), "tidy": tidy})
    space.create("plain", jobs={"work": journal.job("plain", hold=True, hold_cleanup=True)})
    journal.wait_for("start work", "start plain")
    for name in ("both", "plain"):
        space.cancel(name)
    journal.wait_for("start tidy", "signal plain")

    assert why("plain").advice == "Next: Wait: it ends as soon as its pods have stopped."
    answer = why("both")
    assert "which cuts short or skips tidy" in answer.advice
    paste(space, answer.command)
    assert (
        space.finished("both")["jobs"]["tidy"]["message"]
        == f"Canceled by system:serviceaccount:{space.namespace}:submitter."
    )


def test_follow_wait_and_rerun_of_what_failed_do_their_part(operator, space, journal, onelane, why):
    work = "echo working; until [ -e /journal/release-all ]; do sleep 0.2; done"
    jobs = {"a": journal.script(work), "b": journal.script(work), "c": script("true", needs="a")}
    space.create("pair", jobs=jobs)
    for job in "ab":
        space.wait("pair", job, phase="Running")
    onelane("cancel", "pair/b")
    space.finished("pair", "b")

    assert "has not had its turn, as it needs a." in why("pair/c").headline
    assert paste(space, why("pair/c").command).startswith("pair started ")
    following, waiting = why("pair/a").command, why("pair/b").command
    journal.release()
    assert paste(space, following) == "[a/step-1] working\n"
    assert paste(space, f"{waiting}; echo $?") == "1 run: 1 canceled.\n3\n"

    paste(space, f"{why('pair').command} --name again")
    assert {key: job.get("reused") for key, job in space.finished("again")["jobs"].items()} == {
        "a": True,
        "b": None,
        "c": True,
    }


def test_what_is_left_out_and_what_the_cluster_says_can_be_asked_for(operator, space, why):
    space.kubectl("create", "quota", "none", "--hard=pods=0")
    wait_until(lambda: "used" in space.kubectl("get", "quota", "none", "-o", "json").stdout, "the quota to count")
    space.create("blocked", concurrency=IN_LINE)
    wide = script("true", concurrency=IN_LINE, strategy={"matrix": {"n": list(range(17))}})
    space.create("wide", jobs={"fit": wide} | {f"job{n}": script("true", **{"if": "false"}) for n in range(6)})
    space.wait("blocked", message=lambda words: "exceeded quota" in words)
    space.wait_for_queue(*(f"wide/fit[{n}]" for n in range(17)))

    assert "exceeded quota" in paste(space, why("blocked").command)
    legs, jobs = (line.partition("To see all: ")[2] for line in why("wide").lines if "leaves out" in line)
    assert "fit[16]" in paste(space, legs)
    assert "job5" in paste(space, jobs)

    space.declare("idle")
    assert why("idle").headline == "The group 'idle' is free, and has 0 waiters."
    assert "has joined 'idle'" in paste(space, why("idle").command)


def test_the_command_for_a_silent_operator_finds_the_chart_s_pods(space, admin):
    template = by_kind(tools.CHECKOUT / "manifests/operator.yaml")["Deployment", "onelane"]["spec"]["template"]
    spec = NEVER_SCHEDULED["spec"] | {"containers": [{"name": "main", "image": IMAGE}]}
    metadata = {"name": "operator", "labels": template["metadata"]["labels"]}
    space.api.request("POST", PODS.path(space.namespace), {"metadata": metadata, "spec": spec})
    space.create("unseen")

    listed = paste(space, Answer(admin("why", "unseen")).command)

    assert [space.namespace, "operator"] in [line.split()[:2] for line in listed.splitlines()]
    space.delete("operator", PODS)


@pytest.mark.slow
def test_abandoning_a_silent_lock_lets_the_waiter_in(operator, space, submitter, why, tmp_path):
    locker = Locker(submitter, tmp_path, "lost", "echo $$; exec sleep 600", group="db")
    space.wait("lost", phase="Running")
    work = wait_until(lambda: locker.out.strip(), "the command to start")
    locker.kill()
    subprocess.run(["kill", work], check=True)
    space.create("waiter", concurrency="db")
    space.wait("lost", lock=lambda lock: "silentSince" in lock)

    answer = why("waiter")

    assert "or the next holder will overlap with it" in answer.advice
    paste(space, answer.command)
    assert space.endings("lost", "waiter") == ["CanceledByUser", "Succeeded"]
