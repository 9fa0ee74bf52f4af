"""Takes a lock or an ordinary Job through its decisions, with the cluster and the clock in the test's hands."""

from dataclasses import replace
from datetime import timedelta

from onelane.api import names
from onelane.api.batch_job import BatchJob
from onelane.api.group import Policy
from onelane.api.ledger import NO_LEDGER, Arrival, Entry, Ledger, State
from onelane.api.objects import GroupName, Pod, Run
from onelane.api.status import RunStatus
from onelane.controller.examination import read_run
from onelane.controller.reconcilers.actor import effects_of
from onelane.runs.member_kind import KINDS
from onelane.runs.snapshot import Limits, Snapshot
from tests.unit.runs.story import IDENTITY, START

JOB = BatchJob(**IDENTITY, name="migrate", uid="job", created=START, active_since=START, selector="a=b", label="db")


class StandInStory:
    def __init__(self, name, spec, job=None):
        self.run = Run(
            **IDENTITY,
            name=name,
            uid="uid",
            created=START,
            spec=spec,
            status=RunStatus(),
            finalizers=(names.FINALIZER,),
        )
        self.now, self.heard_at, self.job = START, START, job
        self.policy, self.ledger, self.pods = Policy(), NO_LEDGER, {}
        self.decide()

    def decide(self, **later):
        self.now += timedelta(**later)
        found = read_run(self.run, generate_name=None)
        snapshot = Snapshot(
            run=self.run,
            plan=None,
            stand_in=found.stand_in,
            fault=found.fault,
            damage=found.damage,
            first_version=1,
            now=self.now,
            limits=Limits(),
            policy=lambda _: self.policy,
            ledger=lambda _: self.ledger,
            listed_in=lambda: {None: [GroupName(self.run.namespace, self.ledger.group)]} if self.ledger.entries else {},
            pods=self.pods,
            job=self.job,
            heard_at=self.heard_at,
        )
        self.run = replace(self.run, status=KINDS[self.run.kind].decide(snapshot))
        return self.run.status

    def edit(self, **fields):
        self.run = replace(self.run, **fields)
        return self.decide()

    def verdict(self, state=State.HOLDING, reason=None):
        self.ledger = Ledger(2, "db", (Entry(self.run.name, "uid", state, 0, Arrival(0, 1), reason=reason, by="new"),))
        return self.decide()

    def signal(self, **signals):
        self.heard_at = self.now if "heartbeat" in signals else self.heard_at
        return self.edit(client=replace(self.run.client, **signals))

    def pod(self, uid="pod", *, gated=False, **fields):
        place = {"foreign_gates": (names.CONCURRENCY_GATE,)} if gated else {"node": "node"}
        fields = {"owner_uid": JOB.uid, "containers": ()} | place | fields
        self.pods[uid] = Pod(**IDENTITY, name=uid, uid=uid, run_name="", run_uid="", job_name=JOB.name, **fields)
        return self.decide()

    @property
    def effects(self):
        return [f"{each.action.name} {each.name}" for each in effects_of(self.run, self.pods)]


def lock_story(concurrency="db", **terms):
    return StandInStory("lock", {"concurrency": concurrency, "lock": terms})


def job_story(**fields):
    return StandInStory(JOB.stand_in.name, {"forJob": {"name": JOB.name, "uid": JOB.uid}}, replace(JOB, **fields))
