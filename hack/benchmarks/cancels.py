"""How long a newcomer that cancels a holder waits for its own first line.

After each sync of a pod, the kubelet does nothing more for it until it has listed its containers again, which it does
once a second. A new pod is synced two or three times, by where its start falls in that second, so a delete in its first
three seconds waits for anything from no time to over two seconds. That wait says nothing of who sent the delete, and
it drowns what does. So both sides are charged the same for it, or their holders are old enough to be past it.
"""

import statistics
import time
from pathlib import Path

from hack.benchmarks.handover import STAMP, Stage, has_terminated
from hack.benchmarks.rig import Events, Row, ratio_row, rig
from hack.cluster import wait_until
from onelane.api import names, saved_logs
from onelane.kube.kinds import CONFIG_MAPS, JOBS, PODS

RUNS = 4
CANCELS = 36
SAVED_CANCELS = 60
# Seconds from a holder's first line until the kubelet acts on a delete at once, with one to spare.
SETTLED_AGE = 4
YOUNG_AGE = 1
# A side has several holders if they must come of age, so that one is canceled meanwhile.
GROUPS = 3
# A signal that comes later than this after its pod's delete has waited for the kubelet.
_PROMPT_SIGNAL = 0.2
_UNTIL_CANCELED = f"trap '{STAMP.format('signal')}; exit' TERM; {STAMP.format('start')}; sleep 300 & wait"
_TALKATIVE = f"yes {'x' * 79} | head -n 2000; {_UNTIL_CANCELED}"


def uptime():
    """The clock of the stamps, cut to hundredths as they are."""
    return float(Path("/proc/uptime").read_text().split()[0])


def pauses(count):
    """Spread evenly over a second and out of order, so that no side keeps step with one of the kubelet's polls."""
    golden_ratio = (1 + 5**0.5) / 2
    return [number * golden_ratio % 1 for number in range(count)]


class Side:
    """`replace` is given a newcomer's number and how many groups there are."""

    def __init__(self, stage, replace, *, settled):
        self._stage, self._replace = stage, replace
        self._groups, self._age = (GROUPS, SETTLED_AGE) if settled else (1, YOUNG_AGE)
        self._pods = Events(stage.space, PODS)
        self.reactions, self.kubelet_waits = [], []

    def fill_groups(self):
        for number in range(self._groups):
            self._replace(number, self._groups)
            self._stage.wait_for("start", number + 1)

    def cancel_oldest(self, pause):
        starts = self._stage.stamps("start")
        time.sleep(max(starts[-self._groups] + self._age - uptime(), 0) + pause)
        asked, offset = uptime(), time.perf_counter() - uptime()
        self._replace(len(starts), self._groups)
        self._stage.wait_for("start", len(starts) + 1)
        self.reactions.append(self._stage.stamps("start")[-1] - asked)
        deleted = self._pods.until(_is_deleted(f"n{len(starts) - self._groups}-")) - offset
        late = self._stage.stamps("signal")[-1] - deleted
        self.kubelet_waits.append(late if late > _PROMPT_SIGNAL else 0)


def _is_deleted(prefix):
    return lambda pod: pod["metadata"]["name"].startswith(prefix) and "deletionTimestamp" in pod["metadata"]


def with_runs(stage, script, *, settled=True):
    def create(number, groups):
        stage.create_run(f"n{number}", script, group=f"g{number % groups}", cancelInProgress=True)

    return Side(stage, create, settled=settled)


def with_bare_jobs(stage, script, *, settled=True):
    events = Events(stage.space, PODS)

    def delete_wait_create(number, groups):
        if number >= groups:
            holder = f"n{number - groups}"
            stage.space.delete(holder, JOBS)
            events.until(has_terminated(holder))
        stage.create_job(f"n{number}", script)

    return Side(stage, delete_wait_create, settled=settled)


def mean_reactions(sides, count):
    """The sides take turns, so that whatever else the machine does slows both. A median would hide a slow minority."""
    for side in sides:
        side.fill_groups()
    for pause in pauses(count):
        for side in sides:
            side.cancel_oldest(pause)
    return [statistics.fmean(side.reactions) for side in sides]


def end_holders(stage):
    """They would otherwise still be on the node during the next run."""
    pods = PODS.path(stage.space.namespace)
    stage.space.api.request("DELETE", pods)
    wait_until(lambda: not stage.space.api.items(pods), "the holders to be gone")


def _beside_bare_jobs(cluster, count, *, settled):
    ours, bare = Stage(cluster), Stage(cluster)
    with rig(ours.space):
        sides = (
            with_runs(ours, _UNTIL_CANCELED, settled=settled),
            with_bare_jobs(bare, _UNTIL_CANCELED, settled=settled),
        )
        means = mean_reactions(sides, count)
        end_holders(ours)
        end_holders(bare)
    return means, [statistics.fmean(side.kubelet_waits) for side in sides]


def cancel(cluster, count=CANCELS):
    baseline_name = "a bare delete, wait and create"
    for run in range(1, RUNS + 1):
        means, waits = _beside_bare_jobs(cluster, count, settled=False)
        shared = statistics.fmean(waits)
        reaction, baseline = (mean - wait + shared for mean, wait in zip(means, waits, strict=True))
        measure = f"Cancel of a young holder, run {run} of {RUNS}; each side waits {shared:.2f} s for the kubelet"
        yield ratio_row(measure, reaction, baseline_name, baseline, 1.2)
    (reaction, baseline), _ = _beside_bare_jobs(cluster, count, settled=True)
    yield ratio_row(f"Cancel of a settled holder, mean of {count}", reaction, baseline_name, baseline, 1.3)


def saved_cancel(cluster, count=SAVED_CANCELS):
    on, off = Stage(cluster), Stage(cluster)
    with rig(on.space) as saver, rig(off.space, "--saved-logs=false"):
        saving, not_saving = mean_reactions([with_runs(on, _TALKATIVE), with_runs(off, _TALKATIVE)], count)
        saver.wait_for_quiet()
        stored = on.space.api.items(CONFIG_MAPS.path(on.space.namespace), labelSelector=names.RUN_LABEL)
    yield ratio_row(f"Cancel with saved logs, mean of {count}", saving, "with `--saved-logs=false`", not_saving, 1.1)
    full = sum(len(step.text) == saved_logs.MAX_BYTES for each in stored for step in saved_logs.decode(each))
    yield Row("Of those cancels, saved with all 64 KiB", str(full), str(count), full == count)
