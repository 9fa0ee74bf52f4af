"""Each scene yields at the moments to record: first in mid-run, and then with a name for each later one.

A release that stores something new adds a scene, or a moment.
"""

from hack.cluster import wait_until
from hack.harness.ordinary_jobs import create_job, pods_of_job
from hack.harness.space import PATIENT, PROBED, script
from hack.record_stored.stage import WORK
from onelane.api import names
from onelane.kube.kinds import CONFIG_MAPS, GROUPS, PODS

PUSH = {"workflow": "ship", "github": {"ref": "refs/heads/main", "sha": "5" * 40}}
STUBBORN = {"jobs": {"main": script("trap '' TERM; echo deaf; sleep 3600")}, "podTemplate": PATIENT}


def hold(space, concurrency, **spec):
    space.create("holder", concurrency=concurrency, **{"jobs": {"main": script(WORK)}} | PUSH | spec)
    space.wait("holder", phase="Running")


def queue_up(space, concurrency, name="waiter"):
    space.create(name, concurrency=concurrency, **PUSH)
    space.wait(name, phase="Queued")


def wait_for_deletion(space):
    wait_until(lambda: "deletionTimestamp" in space.pods("holder")[0]["metadata"], "the pod's deletion")


def stopping(stage):
    canceling = {"group": "prod", "cancelInProgress": True}
    hold(stage, canceling, **STUBBORN)
    wait_until(lambda: stage.logs("holder"), "the trap to be set")
    queue_up(stage, canceling)
    wait_for_deletion(stage)
    yield


def paused(stage):
    stage.declare("prod")
    hold(stage, "prod")
    queue_up(stage, "prod")
    stage.onelane("pause", "prod", "--reason", "release freeze")
    stage.wait("waiter", pausedSince=bool)
    stage.wait("prod", kind=GROUPS, observedGeneration=2)
    yield


def cleaning_up(stage):
    jobs = {
        "main": script(WORK),
        "tidy": script(WORK, needs="main", **{"if": "always()"}),
        "report": script("true", needs="tidy", **{"if": "cancelled()"}),
    }
    hold(stage, "prod", jobs=jobs)
    queue_up(stage, "prod")
    stage.onelane("cancel", "holder", "--reason", "wrong commit")
    stage.wait("holder", "tidy", phase="Running")
    stage.wait_until_gone(stage.status("holder", "main")["podName"], PODS)
    yield
    stage.finish("holder", "tidy")
    stage.finished("waiter")
    yield "ended"


def awaiting_result(stage):
    stage.proxy.cannot_read = "events"
    stage.create("holder", jobs={"main": PROBED | {"concurrency": "prod"}}, **PUSH)
    job = stage.wait("holder", "main", message=lambda text: text.startswith("Its steps have ended"))
    stage.wait(job["podName"], kind=PODS, phase="Succeeded")
    queue_up(stage, "prod")
    yield


def promoted(stage):
    """A pattern, a priority, and a promotion through the pause of an automatic object."""
    stage.declare("previews", pattern="preview-*", queue="max")
    hold(stage, "preview-7")
    queue_up(stage, "preview-7")
    queue_up(stage, {"group": "preview-7", "queue": "max", "priority": 5}, "urgent")
    queue_up(stage, "preview-7", "hotfix")
    stage.onelane("pause", "preview-7", "--reason", "release freeze")
    stage.onelane("promote", "hotfix", "--through-pause", "--reason", "checkout is down")
    stage.wait("hotfix", promotion=bool)
    yield
    stage.finish("holder")
    stage.finished("hotfix")
    stage.onelane("resume", "preview-7")
    stage.finished("waiter")
    yield "ended"


def old_commit(stage):
    """The ledger has no entry, and remembers a grant for the sake of an older run."""
    deploy = script("true", concurrency="prod")
    stage.create("older", jobs={"build": script(WORK), "deploy": deploy | {"needs": "build"}}, **PUSH)
    stage.wait("older", phase="Running")
    stage.create("newer", jobs={"deploy": deploy}, workflow="ship", github=PUSH["github"] | {"sha": "6" * 40})
    stage.finished("newer")
    yield
    stage.finish("older", "build")
    stage.finished("older")
    yield "ended"


def retrying(stage):
    """One job waits out the delay before its second attempt, and another has used up its attempts."""

    def failing(delay):
        retry = {"limit": 1, "reasons": ["StepFailed"], "delay": delay}
        return {"main": script(r"printf 'no space left \377\n'; exit 3", retry=retry)}

    stage.create("spent", jobs=failing("1s"))
    stage.create("holder", concurrency="prod", jobs=failing("5m"), **PUSH)
    first = stage.wait("holder", "main", attempt=2)["earlierAttempts"][0]
    queue_up(stage, "prod")
    stage.finished("spent")
    for attempt in (first, stage.status("spent", "main")):
        wait_until(lambda name=attempt["jobName"]: stage.get(names.saved_logs_name(name), CONFIG_MAPS), "saved logs")
    yield


def sweep(stage):
    """Legs that have succeeded, were canceled, hold, wait and are held back; and then a rerun of the canceled one."""
    stage.declare("gpus", queue="max", maxPending=1)
    step = {"id": "fit", "run": WORK + '; echo "loss=${{ matrix.depth }}" >> "$GITHUB_OUTPUT"'}
    train = {
        "concurrency": "gpus",
        "strategy": {"matrix": {"depth": [1, 2, 3, 4, 5]}, "failFast": False},
        "steps": [step],
        "outputs": {"loss": "${{ steps.fit.outputs.loss }}"},
    }
    best = script("echo ${{ join(legs.train.*.outputs.loss) }}", needs="train")
    stage.create("sweep", jobs={"train": train, "best": best})
    stage.finish("sweep", "train[0]")
    stage.wait("sweep", "train[1]", phase="Running")
    stage.onelane("cancel", "sweep", "--job", "train[4]", "--reason", "too deep")
    stage.finished("sweep", "train[4]")
    yield
    for index in (1, 2, 3):
        stage.finish("sweep", f"train[{index}]")
    stage.finished("sweep")
    stage.onelane("rerun", "sweep", "--failed", "--name", "again")
    stage.wait("again", "train[4]", phase="Running")
    yield "rerun"


def several_groups(stage):
    """The waiter holds one of its groups on its second ticket, and waits for two places in the other."""
    stage.declare("db")
    stage.declare("gpus", limit=2, queue="max")
    hold(stage, {"group": "gpus", "weight": "all"})
    queue_up(stage, ["db", {"group": "gpus", "weight": 2}])
    stage.wait("db", kind=GROUPS, holders=bool)
    stage.change_policy("gpus", paused=True)
    stage.wait("waiter", ticket=1)
    stage.change_policy("gpus", paused=False)
    stage.wait("waiter", pauseEndedAt=bool)
    stage.wait("db", kind=GROUPS, holders=bool)
    yield
    stage.finish("holder")
    stage.finished("waiter")
    yield "ended"


def guest(stage):
    stage.declare("prod", allowedNamespaces=[stage.guests.namespace])
    hold(stage.guests, {"group": "prod", "namespace": stage.namespace}, **STUBBORN)
    wait_until(lambda: stage.guests.logs("holder"), "the trap to be set")
    queue_up(stage, "prod")
    yield
    stage.onelane(
        "cancel", "holder", "--abandon", "--group", "prod", "--from", stage.guests.namespace, "--reason", "node lost"
    )
    wait_for_deletion(stage.guests)
    yield "abandoned"


def ordinary_job(stage):
    holder = create_job(stage, "migrate", "db", script(WORK))
    stage.wait(holder, phase="Running")
    waiter = create_job(stage, "backup", "db", block="{queue: max}", activeDeadlineSeconds=86400)
    stage.wait(waiter, phase="Queued")
    yield
    stage.finish_pod(pods_of_job(stage, "migrate")[0]["metadata"]["name"])
    stage.finished(waiter)
    yield "ended"


def lock(stage):
    """A lock around a command, then one by hand."""
    client = stage.start_onelane("lock", "db", "--name", "command", "--reason", "terraform", "--", "cat")
    stage.wait("command", phase="Running")
    stage.start_onelane("lock", "db", "--name", "by-hand", "--reason", "reindex", "--for", "2h")
    stage.wait("by-hand", phase="Queued")
    queue_up(stage, {"group": "db", "queue": "max"})
    wait_until(lambda: names.HEARTBEAT_ANNOTATION in stage.get("command")["metadata"]["annotations"], "a heartbeat")
    yield
    client.stdin.close()
    stage.wait("by-hand", phase="Running")
    yield "by-hand"


SCENES = {
    scene.__name__.replace("_", "-"): scene
    for scene in (
        stopping,
        paused,
        cleaning_up,
        awaiting_result,
        promoted,
        old_commit,
        retrying,
        sweep,
        several_groups,
        guest,
        ordinary_job,
        lock,
    )
}
