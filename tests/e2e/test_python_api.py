"""`onelane.client` with a real operator and the submitter's rights."""

import asyncio
import gc
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hack.cluster import wait_until
from hack.harness.journal import one_after_another
from hack.harness.space import IMAGE, NEVER_SCHEDULED, manifest
from onelane.api.names import ACCEPTED_ANNOTATION, HEARTBEAT_ANNOTATION
from onelane.client import (
    Client,
    ClusterError,
    InvalidRequest,
    LockCanceled,
    LockNotAcquired,
    LockTimeout,
    RunFailed,
    RunNotFound,
    WaitTimeout,
)
from tests.support.locks import BadLine, submitters_kubeconfig

GREETING = {
    "on": {"workflow_dispatch": {"inputs": {"times": {"type": "number"}}}},
    "concurrency": "db",
    "jobs": {"greet": {"steps": [{"name": "say", "run": "echo hello ${{ inputs.times }}; echo bye"}]}},
}


@pytest.fixture
def client(space, tmp_path):
    return Client(kubeconfig=submitters_kubeconfig(space, tmp_path))


def test_a_notebook_submits_waits_cancels_and_reads_logs(operator, space, client):
    async def cell():
        with client.lock("db"):
            run = client.submit(GREETING, inputs={"times": 3}, image=IMAGE)
            space.wait_for_queue(run.name)
            with pytest.raises(WaitTimeout):
                run.wait(0.05)
            assert not space.pods(run.name)
        return run, [line.text for line in run.logs(follow=True)]

    run, followed = asyncio.run(cell())

    assert run.wait(check=True).succeeded
    assert followed == ["hello 3", "bye"]
    assert [str(line) for line in client.get(run.name).logs()][-1] == "[greet/step-1-say] bye"

    stuck = client.submit(manifest("stuck", podTemplate=NEVER_SCHEDULED))
    stuck.cancel()
    assert (stuck.wait().canceled, stuck.status().reason) == (True, "CanceledByUser")
    with pytest.raises(RunFailed, match="stuck was canceled"):
        stuck.wait(check=True)
    with pytest.raises(RunNotFound):
        client.get("typo")
    with pytest.raises(InvalidRequest, match="times: must be a number"):
        client.submit(GREETING, inputs={"times": "many"}, image=IMAGE)
    with pytest.raises(ClusterError, match="cannot use the kubeconfig"):
        Client(context="no-such-context").get(run.name)


def test_a_block_holds_its_group_until_it_ends_however_it_ends(operator, space, client, tmp_path):
    done, told = [], threading.Event()

    def work(who, through=client):
        with through.lock("db", name=who):
            done.extend([f"start {who}", f"end {who}"])

    def interrupt_once_queued():
        space.wait_for_queue("interrupted")
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with ThreadPoolExecutor() as threads, BadLine(space.cluster, tmp_path) as line:
        with pytest.raises(LockCanceled), client.lock("db", name="first", on_cancel=told.set) as first:  # noqa: PT012
            done.append("start first")
            with pytest.raises(InvalidRequest, match="already runs under the lock first"):
                client.lock("DB").acquire()
            refused = threads.submit(client.lock("db", queue="none").acquire).exception()
            assert (type(refused), refused.reason) == (LockNotAcquired, "QueueFull")
            assert type(threads.submit(client.lock("db", timeout=0.5).acquire).exception()) is LockTimeout
            line.loses = [b'"spec"', b"onelane.dev/accepted", b"onelane.dev/released"]
            second = threads.submit(work, "second", Client(space.namespace, kubeconfig=line.kubeconfig))
            space.wait_for_queue("second")

            space.cancel("first")
            assert first.wait_canceled(120)
            assert told.wait(120)
            space.wait("first", stop=bool)
            done.append("end first")
        second.result()
        assert not line.loses

        line.before_accepting = lambda: (space.cancel("overtaken"), space.finished("overtaken"))
        with pytest.raises(LockNotAcquired):
            work("overtaken", Client(space.namespace, kubeconfig=line.kubeconfig))
        assert ACCEPTED_ANNOTATION not in space.get("overtaken")["metadata"]["annotations"]

        holder = client.lock("db")
        threads.submit(holder.acquire).result()
        threads.submit(interrupt_once_queued)
        with pytest.raises(KeyboardInterrupt):
            work("interrupted")
        holder.release()
    with pytest.raises(ZeroDivisionError), client.lock("db", name="broken"):
        raise ZeroDivisionError

    endings = space.endings("first", "second", "interrupted", "broken")
    assert endings == ["CanceledByUser", "Succeeded", "CanceledByUser", "StepFailed"]
    assert done == one_after_another("first", "second")


def test_a_client_that_is_dropped_leaves_no_thread(space):
    before = set(threading.enumerate())
    space.create("run")
    assert Client(space.namespace).get("run").status().phase is None
    gc.collect()
    wait_until(lambda: set(threading.enumerate()) <= before, "its threads to end")


@pytest.mark.slow
def test_heartbeats_go_on_while_the_block_is_busy(operator, space, client):
    with client.lock("db", name="busy"):
        first = space.get("busy")["metadata"]["annotations"][HEARTBEAT_ANNOTATION]
        wait_until(lambda: space.get("busy")["metadata"]["annotations"][HEARTBEAT_ANNOTATION] != first, "a heartbeat")
