"""What the operator saves of a pod that goes, read from the ConfigMap itself."""

import socket
import threading

import pytest

from hack.cluster import wait_until
from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.proxy import Proxy
from hack.harness.space import PATIENT
from onelane.api import names, saved_logs
from onelane.api.saved_logs import MAX_BYTES, SavedStep
from onelane.kube.kinds import CONFIG_MAPS, PODS

# The runtime can drop what a container prints in its last instant after a burst.
LINGER = "sleep 0.5"


def until_stopped(journal, who, work="echo working", cleanup="echo cleaning", before=(), **job):
    text = f"trap '{cleanup}; exit 0' TERM\n{work}\necho {who} >>/journal/log\nwhile :; do sleep 300 & wait; done"
    return {"main": journal.script(text, **job) | {"steps": [{"run": each} for each in (*before, text)]}}


def config_map(space, job_name):
    name = names.saved_logs_name(job_name)
    return wait_until(lambda: space.get(name, CONFIG_MAPS), f"the ConfigMap {name}")


def saved(space, run):
    return saved_logs.decode(config_map(space, space.status(run, "main")["jobName"]))


def pod_of(space, run):
    return space.wait(run, "main", podName=bool)["podName"]


def test_each_way_to_lose_a_pod_keeps_every_step_and_the_clean_up(operator, space, journal):
    slowly = {"cleanup": "echo cleaning; sleep 1; printf done >&2"}
    space.create("canceled", jobs=until_stopped(journal, "canceled", before=["echo first", "true"], **slowly))
    for name in ("evicted", "deleted"):
        space.create(name, jobs=until_stopped(journal, name, **slowly))
    space.create("late", jobs=until_stopped(journal, "late", timeout="5s", **slowly))
    space.create("whole")
    space.create("failed", jobs={"main": journal.script("echo the traceback; false")})
    journal.wait_for("canceled", "evicted", "deleted")

    space.cancel("canceled")
    space.delete(pod_of(space, "deleted"), PODS)
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod_of(space, "evicted")}}
    space.api.request("POST", PODS.path(space.namespace, pod_of(space, "evicted"), "eviction"), eviction)

    endings = space.endings("canceled", "evicted", "deleted", "late", "whole")
    assert endings == ["CanceledByUser", "PodLost", "PodLost", "JobTimeout", "Succeeded"]
    text = b"working\ncleaning\ndone"
    assert saved(space, "canceled") == [SavedStep("step-1", b"first\n"), SavedStep("step-2"), SavedStep("step-3", text)]
    for name in ("evicted", "deleted", "late"):
        assert saved(space, name) == [SavedStep("step-1", text)], name
    assert space.endings("failed") == ["StepFailed"]
    assert saved(space, "failed") == [SavedStep("step-1", b"the traceback\n")]
    assert not space.api.items(CONFIG_MAPS.path(space.namespace), labelSelector=f"{names.RUN_LABEL}=whole")
    name = names.saved_logs_name(space.status("canceled", "main")["jobName"])
    space.delete("canceled")
    space.wait_until_gone(name, CONFIG_MAPS)


@pytest.mark.slow
def test_each_earlier_attempt_has_its_own(operator, space, journal):
    work = 'echo "attempt $ONELANE_ATTEMPT"; [ $ONELANE_ATTEMPT = 2 ] || exit $((3 - ONELANE_ATTEMPT))'
    retry = {"limit": 2, "reasons": ["StepFailed", "PodLost"], "delay": "0s"}
    space.create("train", jobs=until_stopped(journal, "second", work, retry=retry))
    journal.wait_for("second")
    space.delete(space.wait("train", "main", attempt=2, phase="Running")["podName"], PODS)

    assert space.endings("train") == ["Succeeded"]
    earlier = space.status("train", "main")["earlierAttempts"]
    texts = [saved_logs.decode(config_map(space, each["jobName"]))[0].text for each in earlier]
    assert texts == [b"attempt 1\n", b"attempt 2\ncleaning\n"]


def test_floods_and_binary_data_leave_their_ends(operator, space, journal):
    zeros = f'head -c 6000000 /dev/zero; printf "\\377\\376end"; {LINGER}'
    space.create("binary", jobs=until_stopped(journal, "binary", cleanup=zeros))
    counting = {"before": [f"seq 50000; {LINGER}", "echo short"], "cleanup": f"seq 150000; {LINGER}"}
    space.create("lines", jobs=until_stopped(journal, "lines", **counting))
    journal.wait_for("binary", "lines")
    space.cancel("binary")
    space.cancel("lines")

    assert space.endings("binary", "lines") == ["CanceledByUser"] * 2
    # A busy operator adds that it fell behind, so faults are left out.
    binary, lines = ([(step.text, step.cut) for step in saved(space, run)] for run in ("binary", "lines"))
    assert binary == [(bytes(MAX_BYTES - 5) + b"\xff\xfeend", True)]
    share = (MAX_BYTES - len("short\n")) // 2
    first, last = ("".join(f"{n + 1}\n" for n in range(count)).encode()[-share:] for count in (50_000, 150_000))
    assert lines == [(first, True), (b"short\n", False), (last, True)]


def test_a_failure_to_save_has_a_reason_and_changes_no_result(start_operator, space, journal, tmp_path):
    rules = shipped_rules(("ClusterRole", "onelane-operator"))
    grant(space, "Role", "no-logs", [rule for rule in rules if rule["resources"] != ["pods/log"]])
    start_operator(env={"KUBECONFIG": str(kubeconfig_of(space, "no-logs", tmp_path))})
    runs = ("no-right", "taken", "no-quota")
    for name in runs:
        space.create(name, jobs=until_stopped(journal, name))
    journal.wait_for(*runs)
    name = names.saved_logs_name(space.status("taken", "main")["jobName"])
    foreign = space.api.request("POST", CONFIG_MAPS.path(space.namespace), {"metadata": {"name": name}})

    space.cancel("taken")
    space.cancel("no-right")
    (step,) = saved(space, "no-right")
    assert 'cannot get resource "pods/log"' in step.fault
    space.kubectl("create", "quota", "full", "--hard=configmaps=0")
    wait_until(lambda: space.kubectl("get", "quota/full", "-o=jsonpath={.status.used}").stdout, "the quota to count")
    space.cancel("no-quota")

    assert "exceeded quota: full" in space.event("no-quota", "LogsNotSaved")["message"]
    assert space.endings(*runs) == ["CanceledByUser"] * 3
    assert space.get(name, CONFIG_MAPS) == foreign


@pytest.mark.slow
def test_a_stream_that_breaks_is_opened_again(start_operator, space, journal, tmp_path):
    cleanup = (
        "echo cleaning; echo signal >>/journal/log; until [ -e /journal/release-all ]; do sleep 0.1; done; echo done"
    )
    with Proxy(space.cluster, tmp_path) as proxy:
        start_operator("--kubeconfig", proxy.kubeconfig)
        space.create("run", jobs=until_stopped(journal, "run", cleanup=cleanup), podTemplate=PATIENT)
        journal.wait_for("run")
        space.cancel("run")
        journal.wait_for("signal")
        wait_until(lambda: proxy.log_readers, "a stream")[0].connection.shutdown(socket.SHUT_RDWR)
        wait_until(lambda: len(proxy.log_readers) > 1, "a second stream")
        journal.release()

        assert saved(space, "run") == [SavedStep("step-1", b"working\ncleaning\ndone\n")]


@pytest.mark.slow
def test_the_next_operator_saves_a_pod_that_is_still_cleaning_up(start_operator, space, journal, tmp_path):
    cleanup = (
        "echo cleaning; echo signal >>/journal/log; until [ -e /journal/release-all ]; do sleep 0.1; done; echo done"
    )
    first = start_operator()
    space.create("run", jobs=until_stopped(journal, "run", cleanup=cleanup), podTemplate=PATIENT)
    journal.wait_for("run")
    space.cancel("run")
    journal.wait_for("signal")
    first.kill()

    with Proxy(space.cluster, tmp_path) as proxy:
        start_operator("--kubeconfig", proxy.kubeconfig)
        wait_until(lambda: proxy.log_readers, "a stream")
        journal.release()

        assert saved(space, "run") == [SavedStep("step-1", b"working\ncleaning\ndone\n")]


@pytest.mark.slow
def test_a_node_that_does_not_answer_holds_up_no_cancel(start_operator, space, journal, tmp_path):
    answer = threading.Event()
    with Proxy(space.cluster, tmp_path) as proxy:
        proxy.before = lambda path: "/log?" in path and answer.wait()
        start_operator("--kubeconfig", proxy.kubeconfig)
        space.create("run", jobs=until_stopped(journal, "run"))
        journal.wait_for("run")
        space.cancel("run")

        assert space.endings("run") == ["CanceledByUser"]
        assert saved(space, "run") == [SavedStep("step-1", fault="its node did not send the rest in time")]
        answer.set()


@pytest.mark.slow
def test_nothing_is_read_or_written_when_saving_is_off(start_operator, space, journal, tmp_path):
    with Proxy(space.cluster, tmp_path) as proxy:
        start_operator("--kubeconfig", proxy.kubeconfig, "--saved-logs=false")
        space.create("run", jobs=until_stopped(journal, "run"))
        journal.wait_for("run")
        space.cancel("run")

        assert space.endings("run") == ["CanceledByUser"]
        assert not [path for _, path in proxy.requests if path.endswith(("/log", "/configmaps"))]
