"""`make demo`: four scenes on a throwaway cluster, with real pods."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from rich.console import Console

from hack import cluster as clusters
from hack.cluster import wait_until
from hack.harness.operator import Operator
from hack.harness.ordinary_jobs import labelled_job
from hack.harness.space import Space, manifest, script
from onelane.api import names

TRAINING = """\
trap 'echo "signal received, saving a checkpoint"; sleep 1; echo saved; exit' TERM
for epoch in $(seq ${{ inputs.epochs }}); do echo "epoch $epoch"; sleep 1; done
"""

console = Console(highlight=False, markup=False, soft_wrap=True)


class Demo:
    def __init__(self, cluster):
        self.cluster = cluster
        self.space = Space(cluster, "default")

    def scene(self, title, **settings):
        console.print()
        console.rule(title, align="left")
        console.print(yaml.safe_dump(settings, sort_keys=False).rstrip(), style="cyan")

    def say(self, text):
        console.print(f"\n{text}", style="bold")

    def start(self, command):
        console.print(f"$ {command}", style="dim")
        return subprocess.Popen(shlex.split(command), env=self.cluster.env, stdin=subprocess.DEVNULL)

    def show(self, command):
        if self.start(command).wait():
            sys.exit(f"{command} failed")

    def apply(self, name, workflow, step, **spec):
        run = manifest(name, {"labels": {"app": workflow}}, workflow=workflow, jobs={"main": script(step)}, **spec)
        console.print(self.space.kubectl("apply", "-f", "-", input=yaml.safe_dump(run)).stdout.rstrip())

    def expect(self, **endings):
        found = dict(zip(endings, self.space.endings(*(name.replace("_", "-") for name in endings)), strict=True))
        if found != endings:
            sys.exit(f"The runs ended {found}, where {endings} was expected.")

    def apply_job(self, name, group, step):
        """Returns the name of the run that stands for it."""
        job = yaml.safe_dump(labelled_job(name, group, script(step)))
        uid = self.space.kubectl("create", "-f", "-", "-o", "jsonpath={.metadata.uid}", input=job).stdout
        console.print(f"job.batch/{name} created")
        return names.stand_in_name(name, uid)

    def one_lock(self):
        label, gate = {names.CONCURRENCY_LABEL: "orders-db"}, {"name": names.CONCURRENCY_GATE}
        self.scene("1. One label, or one command", labels=label, schedulingGates=[gate])
        self.say("An ordinary Job with that label migrates the database. Meanwhile, someone at a laptop wants it too.")
        migration = self.apply_job("schema", "orders-db", "sleep 6")
        self.space.wait(migration, grantedAt=bool)
        lock = self.start("onelane lock orders-db --name reindex --reason reindex -- sh -c 'echo reindexing; sleep 5'")
        self.space.wait("reindex", startedAt=bool)
        self.say("The command started only when the Job had finished. The next Job waits for it, and can say why.")
        export = self.apply_job("export", "orders-db", "sleep 1")
        self.space.wait_for_queue(export)
        self.show("kubectl onelane why job/export")
        if lock.wait():
            sys.exit("onelane lock failed")
        self.expect(**dict.fromkeys([migration, "reindex", export], "Succeeded"))
        self.show("kubectl get jobs")

    def three_deploys(self):
        self.scene("2. One deploy at a time, and the newest waiter wins", concurrency="deploy-prod")
        self.say("Three commits land in quick succession.")
        for number, seconds in enumerate([10, 2, 2], start=1):
            self.apply(f"deploy-{number}", "deploy", f"sleep {seconds}", concurrency="deploy-prod")
        self.space.wait("deploy-1", startedAt=bool)
        self.space.finished("deploy-2")
        self.say("The first runs, the third waits, and the second is out of date before it ever had a pod.")
        self.show("kubectl get workflowruns --selector app=deploy")
        self.show("kubectl get concurrencygroups")
        self.expect(deploy_1="Succeeded", deploy_2="Superseded", deploy_3="Succeeded")
        self.say("The third started as soon as the first had ended.")
        self.show("kubectl get workflowruns --selector app=deploy")

    def newer_training(self):
        concurrency = {"group": "train-${{ inputs.model }}", "cancelInProgress": True}
        self.scene("3. A newer training run cancels the older one", concurrency=concurrency)
        self.say("A long run is under way when a better idea comes along.")
        self.apply("train-old", "train", TRAINING, concurrency=concurrency, inputs={"model": "resnet", "epochs": 300})
        self.space.wait("train-old", phase="Running")
        following = self.start("kubectl logs --follow --selector onelane.dev/run=train-old")
        wait_until(lambda: "epoch 3" in self.space.logs("train-old"), "the third epoch")
        self.apply("train-new", "train", TRAINING, concurrency=concurrency, inputs={"model": "resnet", "epochs": 3})
        following.wait()
        self.expect(train_old="CanceledInProgress", train_new="Succeeded")
        self.say("The old run had time to save its work, and the new one started only after it had stopped.")
        self.show("kubectl get workflowruns --selector app=train")

    def queue_timeout(self):
        concurrency = {"group": "database", "queue": "max"}
        self.scene("4. Nothing waits for ever", concurrency=concurrency, maxQueuedDuration="6s")
        self.say("A slow migration holds the database, and a backup will wait for only six seconds.")
        self.apply("migrate", "database", "sleep 9", concurrency=concurrency)
        self.apply("backup", "database", "true", concurrency=concurrency, maxQueuedDuration="6s")
        self.space.wait_for_queue("backup")
        self.show("kubectl onelane why backup")
        self.expect(backup="QueueTimeout")
        self.say("It gave up, and says why. The migration was not disturbed.")
        self.show("kubectl get workflowruns --selector app=database --output wide")
        self.expect(migrate="Succeeded")

    def timeline(self):
        console.print()
        console.rule("What happened", align="left")
        self.show("kubectl onelane timeline")


def main():
    console.print("Starting a throwaway Kubernetes cluster and the operator. Your own kube context is not touched.")
    try:
        with (
            clusters.start() as cluster,
            tempfile.TemporaryDirectory() as folder,
            Operator(cluster, Path(folder, "operator.log")),
        ):
            demo = Demo(cluster)
            demo.one_lock()
            demo.three_deploys()
            demo.newer_training()
            demo.queue_timeout()
            demo.timeline()
    except clusters.ClusterUnavailable as lack:
        sys.exit(str(lack))
    except KeyboardInterrupt:
        sys.exit(130)
    console.print("\nThe cluster is gone again. `make cluster` leaves one running, and examples/ has more to try.")


if __name__ == "__main__":
    main()
