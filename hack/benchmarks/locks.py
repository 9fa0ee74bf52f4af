"""From leaving one `with client.lock(...)` block until another client, which was waiting, has entered its own."""

import itertools
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from hack.benchmarks.rig import ratio_row, rig, time_one_write
from hack.harness.space import new_space
from onelane.client import Client

SAMPLES = 50
# Long enough for a hand-over, or for the work that follows an arrival, so that neither waits for the other.
_PAUSE = 0.4
_LONGEST_WAIT = 120


def lock_handover(cluster, count=SAMPLES):
    space = new_space(cluster)
    clients = [Client(namespace=space.namespace, kubeconfig=cluster.kubeconfig) for _ in range(2)]
    may_leave, writes = threading.Semaphore(0), []

    def hold(number):
        with clients[number % 2].lock("one", name=f"n{number}", timeout=_LONGEST_WAIT):
            entered = time.perf_counter()
            may_leave.acquire(timeout=_LONGEST_WAIT)
            return entered, time.perf_counter()

    with rig(space), ThreadPoolExecutor(2) as threads:
        turns = [threads.submit(hold, 0)]
        space.wait("n0", startedAt=bool)
        for number in range(1, count + 1):
            turns.append(threads.submit(hold, number))
            space.wait_for_queue(f"n{number}")
            time.sleep(_PAUSE)
            writes.append(time_one_write(space, f"n{number}"))
            may_leave.release()
            turns[-2].result()
            time.sleep(_PAUSE)
        may_leave.release()
    spans = [turn.result() for turn in turns]
    gap = statistics.median(entered - left for (_, left), (entered, _) in itertools.pairwise(spans))
    measure = f"One lock's release to the next one's grant, median of {count}"
    yield ratio_row(measure, gap, "one API write", statistics.median(writes), 20, "ms")
