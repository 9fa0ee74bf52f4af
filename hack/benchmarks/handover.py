"""How long a group is idle between two holders, by the clock that the containers read, beside bare scripts."""

import itertools
import statistics
import time
from pathlib import Path

from hack.benchmarks.rig import Events, Row, ratio_row, rig
from hack.cluster import wait_until
from hack.harness.journal import Journal
from hack.harness.ordinary_jobs import create_job, labelled_job, pods_of_job
from hack.harness.space import new_space
from onelane.api import names, saved_logs
from onelane.kube.kinds import CONFIG_MAPS, JOBS, PODS

HANDOVERS = 30
JOB_HANDOVERS = 15
CANCELS = 20
# A tenth is less than two medians of 20 differ by chance.
SAVED_CANCELS = 60
LIST_HANDOVERS = 60
# The kernel's uptime is one clock for all containers and for this process, and reading it starts no program.
_STAMP = 'read now _ </proc/uptime; echo "{} $now" >>/journal/log'
_UNTIL_CANCELED = f"trap exit TERM; {_STAMP.format('start')}; sleep 300 & wait"
_TALKATIVE = f"yes {'x' * 79} | head -n 2000; {_UNTIL_CANCELED}"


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
            job = self.journal.script(f"{_STAMP.format('start')}; {held}; {_STAMP.format('end')}")
            blocks = [{"group": group, "queue": "max"} for group in groups]
            self.space.create(f"n{number}", concurrency=blocks if len(blocks) > 1 else blocks[0], jobs={"main": job})
        self.wait_for("start", 1)
        for number, pause in enumerate(spread(count)[:count]):
            time.sleep(pause)
            self.journal.release(number)
            self.wait_for("start", number + 2)
            yield self.stamps("start")[-1] - self.stamps("end")[-1]
        self.journal.release(count)

    def median_reaction(self, replace):
        """`replace` is given the names of the holder, if there is one, and of its successor."""
        return statistics.median(list(self.reactions(replace, CANCELS))[1:])

    def reactions(self, replace, cancels):
        """The first is a start with nothing to cancel."""
        holders = [None, *(f"n{number}" for number in range(cancels + 1))]
        for count, ((old, new), pause) in enumerate(zip(itertools.pairwise(holders), spread(cancels), strict=True), 1):
            asked = float(Path("/proc/uptime").read_text().split()[0])
            replace(old, new)
            self.wait_for("start", count)
            time.sleep(pause)
            yield self.stamps("start")[-1] - asked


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
        yield f"n{number}", f"{_STAMP.format('start')}; sleep {seconds:.3f}; {_STAMP.format('end')}"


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


def cancel(cluster):
    ours, bare = Stage(cluster), Stage(cluster)
    with rig(ours.space):
        reaction = ours.median_reaction(lambda _, new: ours.create_run(new, _UNTIL_CANCELED, cancelInProgress=True))
    events = Events(bare.space, PODS)

    def delete_wait_create(old, new):
        if old:
            bare.space.delete(old, JOBS)
            events.until(has_terminated(old))
        bare.create_job(new, _UNTIL_CANCELED)

    baseline = bare.median_reaction(delete_wait_create)
    yield ratio_row(f"Cancel, median of {CANCELS}", reaction, "a bare delete, wait and create", baseline, 1.3)


def saved_cancel(cluster, count=SAVED_CANCELS):
    """Two operators take turns, so that whatever else the machine does slows both."""
    on, off = Stage(cluster), Stage(cluster)

    def reactions(stage):
        return stage.reactions(lambda _, new: stage.create_run(new, _TALKATIVE, cancelInProgress=True), count)

    with rig(on.space), rig(off.space, "--saved-logs=false"):
        _, *pairs = zip(reactions(on), reactions(off), strict=True)
        stored = on.space.api.items(CONFIG_MAPS.path(on.space.namespace), labelSelector=names.RUN_LABEL)
    saving, not_saving = map(statistics.median, zip(*pairs, strict=True))
    yield ratio_row(f"Cancel with saved logs, median of {count}", saving, "with `--saved-logs=false`", not_saving, 1.1)
    full = sum(len(step.text) == saved_logs.MAX_BYTES for each in stored for step in saved_logs.decode(each))
    yield Row("Of those cancels, saved with all 64 KiB", str(full), str(count), full == count)
