"""`onelane logs` on real pods, with the submitter's rights."""

import json

import pytest

from hack.cluster import wait_until
from hack.harness.space import NEVER_SCHEDULED, script
from onelane.client import Client, InvalidRequest
from onelane.kube.kinds import PODS
from tests.e2e.test_cli import onelane, plugin, submitter

__all__ = ["onelane", "plugin", "submitter"]

UNTIL_STOPPED = "exec 2>/dev/null; trap 'echo cleaned; exit 1' TERM; echo working; while :; do sleep 0.2; done"


def printed(lines):
    return [line.partition("] ")[2] for line in lines if line.startswith("[")]


def test_every_attempt_is_shown_once_whether_followed_or_saved(operator, space, onelane, plugin):
    work = f"echo try $ONELANE_ATTEMPT; case $ONELANE_ATTEMPT in 1) {UNTIL_STOPPED};; 2) exit 3;; esac"
    retry = {"limit": 2, "reasons": ["PodLost", "StepFailed"], "delay": "1s"}
    space.create("run", jobs={"main": script(work, retry=retry)})
    following = plugin("logs", "run", "-f")
    following.wait_for("working")

    space.delete(space.status("run", "main")["podName"], PODS)

    code, followed = following.result()
    assert (code, printed(followed)) == (0, ["try 1", "working", "cleaned", "try 2", "try 3"])
    afterwards = onelane("logs", "run", "-o", "json")
    lines = [
        (each["attempt"], each.get("saved"), each["line"]) for each in map(json.loads, afterwards.out.splitlines())
    ]
    saved = [(1, True, text) for text in ("try 1", "working", "cleaned")]
    assert lines == [*saved, (2, None, "try 2"), (3, None, "try 3")]
    for notes in ("\n".join(followed), afterwards.err):
        places = [notes.index(text) for text in ("1 ended PodLost", "2 ended StepFailed", "attempt 3 succeeded")]
        assert places == sorted(places)
    assert printed(onelane("logs", "run", "--tail", "1").out.splitlines()) == ["cleaned", "try 2", "try 3"]


def test_a_canceled_job_s_logs_are_saved_and_others_say_why_they_have_none(operator, space, onelane, submitter):
    # The runtime can drop what is still in its pipes when a container exits. This is too long to save even then.
    steps = [{"run": f"yes {'x' * 99} | head -n 8000"}, {"run": UNTIL_STOPPED}]
    jobs = {"main": {"steps": steps}, "stuck": script("true", podTemplate=NEVER_SCHEDULED), "quiet": script("true")}
    space.create("run", jobs=jobs)
    run = Client(kubeconfig=submitter).get("run")
    next(line for line in run.logs(follow=True, job="main") if line.text == "working")
    space.finished("run", "quiet")
    space.wait("run", "stuck", podUid=bool)
    live = onelane("logs", "run", "--tail", "2")
    assert printed(live.out.splitlines())[-1] == "working"
    assert len(live.out.splitlines()) == 3
    assert "job stuck: no step has started yet" in live.err
    assert "job quiet, step-1: " in live.err

    run.cancel(job="main")
    space.finished("run", "main")
    space.wait_until_gone(space.status("run", "main")["podName"], PODS)

    saved = onelane("logs", "run", "--job", "main")
    assert saved.out.endswith("[main/step-2] working\n[main/step-2] cleaned\n")
    assert "what was saved" in saved.err
    assert "step-1: earlier output is missing" in saved.err
    assert [(line.text, line.saved) for line in run.logs(job="main", tail=1)][1:] == [("cleaned", True)]
    assert not run.status().final
    with pytest.raises(InvalidRequest, match="tail: must be"):
        next(run.logs(tail=-1))
    with pytest.raises(InvalidRequest, match="whole run"):
        run.cancel(job="stuck", force=True)
    assert onelane("logs", "run", "--tail", "-1").code == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [("off", "saving is off"), ("quota", "exceeded quota"), ("role", "you lack the right to get the ConfigMap")],
)
def test_logs_that_were_not_saved_say_why(start_operator, space, onelane, obstacle, cause):
    start_operator(*["--saved-logs=false"] * (obstacle == "off"))
    if obstacle == "quota":
        space.kubectl("create", "quota", "none", "--hard=configmaps=0")
    if obstacle == "role":
        role = json.loads(space.kubectl("get", "role", "submitter", "-o", "json").stdout)
        role["rules"] = [rule for rule in role["rules"] if "configmaps" not in rule["resources"]]
        space.kubectl("replace", "-f", "-", input=json.dumps(role))
    space.create("run", jobs={"main": script(UNTIL_STOPPED)})
    space.wait("run", phase="Running")

    space.cancel("run")
    space.finished("run")
    space.wait_for_no_pods("run")

    result = onelane("logs", "run")
    assert (result.code, result.out) == (0, "")
    assert cause in result.err


@pytest.mark.slow
def test_a_line_that_outgrows_the_node_s_log_file_is_followed_once_and_then_missed(
    operator, space, journal, onelane, plugin
):
    def released(who):
        return f"until [ -e /journal/release-{who} ]; do sleep 0.2; done"

    # The node's rotation must fall after the step's first three seconds, in which it can go unnoticed.
    flood = "sleep 4; head -c 15000000 /dev/zero | tr '\\0' x"
    work = f"echo begin; {released('one')}; {flood}; {released('two')}; seq -s, 9000; {released('all')}"
    space.create("run", jobs={"main": journal.script(work)})
    following = plugin("logs", "run", "-f")
    following.wait_for("begin")
    journal.release("one")
    wait_until(lambda: "xxx" in following.text and not space.logs("run"), "the rotation")
    assert "rotated" in onelane("logs", "run").err

    journal.release("two")
    following.wait_for(",9000")
    journal.release()

    code, lines = following.result()
    expected = "begin" + "x" * 15_000_000 + ",".join(map(str, range(1, 9001)))
    assert (code, "".join(printed(lines)) == expected) == (0, True)
    assert [line for line in lines if not line.startswith("[")] == []
    assert "rotated" in onelane("logs", "run").err
