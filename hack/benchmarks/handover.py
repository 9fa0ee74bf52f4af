"""How long a group is idle between two holders, by the clock that the containers read, beside bare scripts."""

import statistics
import time

from hack.benchmarks.rig import Events, ratio_row, rig
from hack.cluster import wait_until
from hack.harness.journal import Journal
from hack.harness.ordinary_jobs import create_job, labelled_job, pods_of_job
from hack.harness.space import new_space
from onelane.kube.kinds import JOBS, PODS

HANDOVERS = 30
JOB_HANDOVERS = 15
LIST_HANDOVERS = 60
# The kernel's uptime is one clock for all containers and for this process, and reading it starts no program.
STAMP = 'read now _ </proc/uptime; echo "{} $now" >>/journal/log'


def spread(count):
    """Durations spread evenly over a second, or they would lock onto the kubelet's one-second poll."""
    return [1 + (number * 7 % count) / count for number in range(count + 1)]


class Stage:
    def __init__(self, cluster):
        self.space = new_space(cluster)
        self.journal = Journal(cluster, self.space.namespace)

    def stamps(self, what):
        return [float(line.split()[1]) for line in self.journal.lines if line.startswith(what)]

    def wait_for(self, what, count):
        wait_until(lambda: len(self.stamps(what)) >= count, f"{what} number {count}", timeout=600)

    def create_run(self, name, script, **concurrency):
        self.space.create(name, concurrency={"group": "one", **concurrency}, jobs={"main": self.journal.script(script)})

    def create_job(self, name, script, **pod):
        """One without the label."""
        body = labelled_job(name, None, self.journal.script(script), gate=False, pod=pod) | {"metadata": {"name": name}}
        self.space.api.request("POST", JOBS.path(self.space.namespace), body)

    def open_gate(self, name):
        (pod,) = wait_until(lambda: pods_of_job(self.space, name), f"the pod of {name}")
        path = PODS.path(self.space.namespace, pod["metadata"]["name"])
        self.space.api.patch(path, {"spec": {"schedulingGates": None}})

    def median_gap(self, count=HANDOVERS):
        self.wait_for("end", count + 1)
        return statistics.median(b - a for a, b in zip(self.stamps("end"), self.stamps("start")[1:], strict=False))

    def gaps_on_demand(self, groups, count):
        """Each holder works until the next gap is asked for."""
        for number in range(count + 1):
            held = f"until [ -e /journal/release-{number} ]; do sleep 0.1; done"
            job = self.journal.script(f"{STAMP.format('start')}; {held}; {STAMP.format('end')}")
            blocks = [{"group": group, "queue": "max"} for group in groups]
            self.space.create(f"n{number}", concurrency=blocks if len(blocks) > 1 else blocks[0], jobs={"main": job})
        self.wait_for("start", 1)
        for number, pause in enumerate(spread(count)[:count]):
            time.sleep(pause)
            self.journal.release(number)
            self.wait_for("start", number + 2)
            yield self.stamps("start")[-1] - self.stamps("end")[-1]
        self.journal.release(count)


def has_terminated(job_name):
    def test(pod):
        states = [each["state"] for each in pod["status"].get("containerStatuses", [])]
        return pod["metadata"]["labels"]["job-name"] == job_name and any("terminated" in state for state in states)

    return test


def is_complete(job_name):
    def test(job):
        conditions = [each["type"] for each in job["status"].get("conditions", [])]
        return job["metadata"]["name"] == job_name and "Complete" in conditions

    return test


def work(count=HANDOVERS):
    for number, seconds in enumerate(spread(count)):
        yield f"n{number}", f"{STAMP.format('start')}; sleep {seconds:.3f}; {STAMP.format('end')}"


def bare_gap(cluster, kind, has_ended):
    stage = Stage(cluster)
    events = Events(stage.space, kind)
    for name, script in work():
        stage.create_job(name, script)
        events.until(has_ended(name))
    return stage.median_gap()


def handover(cluster):
    stage = Stage(cluster)
    with rig(stage.space):
        for name, script in work():
            stage.create_run(name, script, queue="max")
        gap = stage.median_gap()
    measure = f"Hand-over, median of {HANDOVERS}"
    yield ratio_row(measure, gap, "a script that waits for `terminated`", bare_gap(cluster, PODS, has_terminated), 1.2)
    yield ratio_row(measure, gap, "a script that waits for `Complete`", bare_gap(cluster, JOBS, is_complete), 0.45)


def job_handover(cluster, count=JOB_HANDOVERS):
    ours, bare = Stage(cluster), Stage(cluster)
    with rig(ours.space):
        for name, script in work(count):
            create_job(ours.space, name, "one", ours.journal.script(script))
        gap = ours.median_gap(count)
    events = Events(bare.space, JOBS)
    for name, script in work(count):
        bare.create_job(name, script, schedulingGates=[{"name": "example.com/turn"}])
    for name, _ in work(count):
        bare.open_gate(name)
        events.until(is_complete(name))
    measure = f"Hand-over between labelled Jobs, median of {count}"
    yield ratio_row(measure, gap, "a script that opens the next gate at `Complete`", bare.median_gap(count), 1.3)


def list_handover(cluster, count=LIST_HANDOVERS):
    """Two queues take turns, so that whatever else the machine does slows both."""
    three, one = Stage(cluster), Stage(cluster)
    with rig(three.space), rig(one.space):
        pairs = list(zip(three.gaps_on_demand("abc", count), one.gaps_on_demand("a", count), strict=True))
    listed, plain = map(statistics.median, zip(*pairs, strict=True))
    yield ratio_row(f"Hand-over for a member of three groups, median of {count}", listed, "that for one", plain, 1.2)
