"""The operator's memory while it saves the logs of the largest matrix, all canceled at once."""

from hack.benchmarks.rig import MEMORY_LIMIT, PATIENCE, Row, rig
from hack.cluster import wait_until
from hack.harness.journal import Journal
from hack.harness.space import new_space
from onelane.api import names, saved_logs
from onelane.api.spec import MAX_JOBS
from onelane.kube.kinds import CONFIG_MAPS

_LEG = f"""
trap 'echo cleaned up; exit 0' TERM
yes {"x" * 99} | head -n 20000
echo start >>/journal/log
sleep 3000 & wait
"""


def canceled_sweep(cluster, legs=MAX_JOBS):
    space = new_space(cluster)
    journal = Journal(cluster, space.namespace)
    job = journal.script(_LEG, strategy={"matrix": {"leg": list(range(legs))}})
    job["steps"].insert(0, {"run": "echo prepared"})

    def all_stored():
        found = space.api.items(CONFIG_MAPS.path(space.namespace), labelSelector=names.RUN_LABEL)
        return len(found) == legs and found

    with rig(space, "--max-start-duration", "0") as running:
        space.create("sweep", jobs={"train": job})
        wait_until(lambda: len(journal.lines) == legs, "all legs to start", timeout=2 * PATIENCE, interval=1)
        running.wait_for_quiet()
        before = running.mebibytes()
        space.cancel("sweep")
        stored = wait_until(all_stored, "all logs to be saved", timeout=PATIENCE, interval=10)
        peak = running.peak_mebibytes()
    measured = f"{peak:.0f} MiB; {before:.0f} MiB before the cancel"
    measure = f"Peak memory with {legs} legs canceled at once, 2 MB of logs each"
    yield Row(measure, measured, f"≤ {MEMORY_LIMIT} MiB", peak <= MEMORY_LIMIT)
    logs = list(map(saved_logs.decode, stored))
    short = [steps for steps in logs if [each.text[-11:] for each in steps] != [b"prepared\n", b"cleaned up\n"]]
    silent = sum(not any(each.fault for each in steps) for steps in short)
    measured = f"{legs - len(short)}; of the rest, {silent} do not say that lines may be missing"
    yield Row("Of those legs, saved with the last lines of both steps", measured, "none short in silence", not silent)
