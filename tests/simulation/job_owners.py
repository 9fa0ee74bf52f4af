"""What people and their tools do with ordinary Jobs: create, edit and delete them, run hooks, and forge stand-ins."""

import json

from onelane.api.objects import Key
from onelane.api.status import CancelMode
from tests.simulation.api_model import OrdinaryJob
from tests.simulation.fault_profile import Mishap
from tests.simulation.history import JobRecord, asks_in
from tests.simulation.job_controller import ORPHAN
from tests.simulation.platform import FOREGROUND

_MALFORMED = ("{group: [", "{queue: sometimes}", "[red, red]", "{grup: red}")
_SHARED_SELECTOR = "app=shared"


class JobOwners:
    def __init__(self, timeline, api, controller, faults, users):
        self._timeline, self._dice = timeline, timeline.dice
        self._api, self._controller, self._faults = api, controller, faults
        self._users, self._history = users, users.history
        # By the UID of a hook, how many more come under its name.
        self._hooks = {}
        api.listeners.append(self._react)

    def _has(self, mishap, rate):
        return mishap in self._faults.mishaps and self._dice.random() < rate

    def _soon(self, most, action, *args):
        self._timeline.after(self._dice.uniform(0, most), action, *args)

    def create(self, namespace):
        name = next(name for number in range(99) if not self._api.get_batch_job(Key(namespace, name := f"job{number}")))
        self._create(Key(namespace, name), 2 * self._has(Mishap.HOOKS, 0.7), labelled=self._dice.random() < 0.93)

    def _create(self, key, successors, *, labelled):
        dice, api, groups = self._dice, self._api, self._users.some_groups()
        if key.namespace in api.terminating or api.get_batch_job(key):
            return
        spec = self._users.concurrency(groups, key.namespace)
        label, written = groups[0].name, spec["concurrency"]
        is_malformed = self._has(Mishap.JOB_EDITS, 0.15)
        annotation = None if written == {"group": label} else json.dumps(written)
        annotation = dice.choice(_MALFORMED) if is_malformed else annotation
        uid, created = api.new_uid(), self._timeline.now().replace(microsecond=0)
        record = self._history.jobs[uid] = JobRecord(
            **key._asdict(),
            uid=uid,
            created=self._timeline.seconds,
            groups=asks_in(spec, key.namespace) if labelled and not is_malformed else {},
            labelled=labelled,
            completions=dice.choice([1, 1, 2]),
        )
        # Pods that have lost their owner or their node cannot be told from those of another Job with that selector.
        may_share = not self._faults.mishaps & {Mishap.JOB_DELETIONS, Mishap.LOST_NODES}
        job = api.add(
            "batch_jobs",
            OrdinaryJob,
            key,
            uid=uid,
            created=created,
            active_since=created,
            selector=_SHARED_SELECTOR if may_share and self._has(Mishap.HOOKS, 0.3) else f"controller-uid={uid}",
            label=label if labelled else None,
            annotation=annotation,
            gated=labelled,
            suspended=self._has(Mishap.JOB_EDITS, 0.15),
            parallelism=record.completions,
            backoff_limit=dice.choice([0, 1, 3]),
            waits_for_stopping_pods=dice.random() < 0.5,
            deadline=dice.choice([None] * 9 + [3]),
        )
        if successors:
            self._hooks[uid] = successors
        if job.suspended:
            self._soon(5, self._edit, job, {"suspended": False})
        if self._has(Mishap.JOB_EDITS, 0.6):
            self._soon(dice.choice([0.05, 2]), dice.choice([self._relabel, self._suspend, self._delete_pod]), job)
        if self._has(Mishap.JOB_DELETIONS, 0.3):
            self._soon(dice.choice([0.05, 2]), self.delete, job, dice.choice([None, ORPHAN, FOREGROUND]))
        if self._has(Mishap.IMPOSTORS, 0.7):
            self._soon(dice.choice([0, 1]), self._impersonate, record)

    def _react(self, kind, item, gone):
        if kind == "batch_jobs" and item.uid in self._hooks and (item.finished or item.doomed or gone):
            self._soon(0.01, self._replace_hook, item, self._hooks.pop(item.uid) - 1)
        if kind == "runs" and "forJob" in item.spec and item.status.for_job and (job := self._history.behind(item)):
            job.recorded = True
            if item.status.granted_at and self._timeline.stormy and self._has(Mishap.STRIPPED_RUNS, 0.25):
                self._soon(self._dice.choice([0.02, 0.5]), self._strip, job)
        if kind == "job_pods" and not (gone or item.deletion_deadline) and item.phase == "Pending" and item.node:
            node = self._controller.nodes[item.uid]
            if self._has(Mishap.LOST_NODES, 0.2) and self._timeline.stormy:
                self._soon(1, lambda: node.may_execute and node.switch_off())

    def _edit(self, known, changes):
        if job := self._api.current("batch_jobs", known):
            self._api.put("batch_jobs", job, **changes)

    def _replace_hook(self, known, successors):
        """Helm deletes a hook the moment that it has succeeded, and any other just before it makes the next."""
        self.delete(known, None)
        self._soon(0.05, lambda: self._create(known.key, successors, labelled=self._dice.random() < 0.6))

    def delete(self, known, finalizer):
        if (job := self._api.current("batch_jobs", known)) and not job.deleting:
            self._history.jobs[job.uid].disturbed = True
            finalizers = (finalizer,) if finalizer else ()
            self._api.put("batch_jobs", job, deleting=True, finalizers=finalizers, gone=not finalizers)

    def _relabel(self, job):
        record, label = self._history.jobs[job.uid], self._dice.choice([None, None, "red", "blue"])
        if record.labelled:
            if label and job.annotation is None and not record.recorded:
                record.other_group = Key(job.namespace, label)
            self._edit(job, {"label": label})

    def _suspend(self, job):
        self._edit(job, {"suspended": True})
        self._soon(5, self._edit, job, {"suspended": False})

    def _delete_pod(self, job):
        if pods := [pod for pod in self._api.objects["job_pods"].values() if pod.owner_uid == job.uid]:
            self._api.terminate("job_pods", self._dice.choice(pods))

    def _strip(self, record):
        if run := self._api.get_run(record.stand_in):
            record.run_taken = record.disturbed = True
            self._api.put("runs", run, deleting=True, finalizers=())

    def _impersonate(self, record):
        """Any submitter can make such a run: under any name, for any Job, and with a group of their own choosing."""
        key = self._dice.choice([record.stand_in, Key(record.namespace, f"impostor-{record.uid}")])
        own_group = self._dice.choice([{}, {"concurrency": {"group": "forged"}}])
        if key.namespace in self._api.terminating or self._api.get_run(key):
            return
        record.run_taken |= key == record.stand_in
        run = self._api.add_run(key, {"forJob": {"name": record.name, "uid": record.uid}, **own_group})
        if key != record.stand_in and self._dice.random() < 0.5:
            self._soon(1, self._users.annotate, run, CancelMode.FORCE)
