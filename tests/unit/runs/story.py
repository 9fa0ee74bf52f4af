"""Takes one run through its decisions, with the cluster and the clock in the test's hands."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from onelane.api.group import Policy
from onelane.api.ledger import NO_LEDGER, Arrival, Entry, Ledger
from onelane.api.names import attempt_name, group_key
from onelane.api.objects import Container, GroupName, Pod, Run
from onelane.api.status import CancelMode, RunStatus
from onelane.groups.deadlock import Deadlock
from onelane.plan.validate import validate
from onelane.runs.decision import decide
from onelane.runs.integrity import find_damage
from onelane.runs.snapshot import Limits, Snapshot

START = datetime(2030, 1, 1, tzinfo=UTC)
WORK = {"steps": [{"command": ["work"]}]}
IDENTITY = {"namespace": "ci", "version": 1}


def _entry(state, job=None, **more):
    return Entry("run", "uid", state, 0, Arrival(0, 1), job, **more)


class Story:
    def __init__(self, **spec):
        spec = {"image": "image", "jobs": {"main": WORK}, **spec}
        self.run = Run(**IDENTITY, name="run", uid="uid", created=START, spec=spec, status=RunStatus())
        self.plan = validate(spec, generate_name=None, run_id="uid")
        self.now, self.policy, self.pods = START, Policy(), {}
        self.ledgers = {}
        self.decide()

    def snapshot(self, deadlocked_with=()):
        return Snapshot(
            run=self.run,
            plan=self.plan,
            first_version=1,
            now=self.now,
            limits=Limits(),
            policy=lambda _: self.policy,
            ledger=lambda group: {group_key(name): one for name, one in self.ledgers.items()}.get(
                group.name, NO_LEDGER
            ),
            pods=self.pods,
            damage=None if self.run.has_ended else find_damage(self.run, self.plan),
            listed_in=lambda: {
                each.job: [GroupName("ci", group)] for group, one in self.ledgers.items() for each in one.entries
            },
            deadlock=Deadlock(_entry(None), deadlocked_with) if deadlocked_with else None,
        )

    def decide(self, deadlocked_with=(), **later):
        self.now += timedelta(**later)
        self.run = replace(self.run, status=decide(self.snapshot(deadlocked_with)))
        return self.run.status

    def pod(self, job="main", uid=None, step=None, **fields):
        """Shows the run this state of a job's pod, after a first look that records it."""
        status = self.run.status.jobs[job]
        owner = {"run_name": "run", "run_uid": "uid", "job_name": status.job_name}
        uid = uid or attempt_name(job, status.attempt)
        pod = Pod(**IDENTITY, **owner, name=uid, uid=uid, containers=(Container(name="step-1", step=0),))
        if pod.uid not in self.pods:
            self.pods[pod.uid] = pod
            self.decide()
        container = Container(name="step-1", step=0, **(step or {}))
        self.pods[pod.uid] = replace(
            pod, **{"containers": (container,), "node": "node", "sandbox_ready": True, **fields}
        )
        return self.decide()

    def verdict(self, group, state, job=None, **why):
        self.ledgers[group] = Ledger(1, group, (_entry(state, job, **why),))
        return self.decide()

    def start(self, job="main"):
        return self.pod(job, step={"running": True, "started": self.now})

    def finish(self, job="main", exit_code=0, message="", **fields):
        return self.pod(job, step={"exit_code": exit_code, "started": self.now, "message": message}, **fields)

    def annotate(self, **fields):
        self.run = replace(self.run, **fields)
        return self.decide()

    def cancel(self, mode=CancelMode.GRACEFUL):
        return self.annotate(cancel=mode)
