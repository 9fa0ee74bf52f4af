"""What people do: create, cancel and delete runs, change policy, touch what they should not, and harm nodes."""

from onelane.api import names
from onelane.api.group import GroupStatus, Policy
from onelane.api.objects import GroupObject, Key
from onelane.api.status import CancelMode, Phase
from tests.simulation.api_model import HOME, MISSPELLED_FIELD, OTHER, TEAM
from tests.simulation.fault_profile import Mishap, Trouble
from tests.simulation.history import History, LockRecord, Submission, asks_in
from tests.simulation.kubelet import CRASHING_IMAGE
from tests.simulation.platform import FOREGROUND

UNSERVED = Key("unserved", "red")
_GUEST_LISTS = ([HOME, TEAM], [HOME, TEAM], [HOME, TEAM], [HOME, TEAM, OTHER], [OTHER], None)
_CLAIMS = ({}, {"queue": "max"}, {"cancelInProgress": True}, {"queue": "none"})
_COMMAND, _SCRIPT = {"command": ["work"]}, {"run": "work"}
_STEPS = ([_COMMAND], [_SCRIPT], [_SCRIPT, _COMMAND], [_COMMAND, _SCRIPT], [_SCRIPT, _COMMAND, _SCRIPT])
_ANY_REASON = ["PodLost", "StepFailed", "JobTimeout"]
_RETRY_REASONS = (["PodLost"], ["StepFailed"], ["PodLost", "JobTimeout"], _ANY_REASON, _ANY_REASON, _ANY_REASON)
_SIDECAR = {"name": "sidecar", "image": "image", "restartPolicy": "Always"}
_POD_SPECS = {
    "healthy sidecar": {"initContainers": [_SIDECAR]},
    "crashing sidecar": {"initContainers": [_SIDECAR | {"image": CRASHING_IMAGE}]},
    "missing claim": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}]},
    "slip": {MISSPELLED_FIELD: {"disk": "fast"}},
}


def block_for(group, namespace):
    return {"group": group.name} | ({"namespace": group.namespace} if group.namespace != namespace else {})


class Users:
    def __init__(self, timeline, api, platform, faults):
        self.history = History()
        self._timeline = timeline
        self._dice = timeline.dice
        self._api = api
        self._platform = platform
        self._faults = faults
        # With the second in another namespace, a deadlock can pass through both.
        self._groups = (Key(HOME, "red"), Key(self._dice.choice([HOME, TEAM]) if faults.guests else HOME, "blue"))
        self._creators = ()

    def plan(self, duration, create_job, create_lock):
        dice, timeline = self._dice, self._timeline
        self._creators = (self._create_run, create_job, create_lock)
        for group in self._groups:
            self.set_policy(group, self._some_policy() if dice.random() < self._faults.declared else None)
        spread = self._faults.spread
        for _ in range(dice.randint(self._faults.crowd, 5)):
            timeline.at(dice.uniform(0, spread), self.arrive)
        for _ in range(dice.choice([0, 1, 2, 4])):
            deeds = [self._cancel, self.delete, self._delete_pod, self._delete_job, self._delete_lease, self._edit]
            timeline.at(dice.uniform(0, dice.choice([spread, duration])), dice.choice(deeds))
        if self._faults.hunt in ("leases", "list leases"):
            self._api.listeners.append(self._pounce_on_lease)
        if self._faults.hunt == "abandons":
            self._api.listeners.append(self._pounce_on_holder)
        if self._faults.hunt == "strays":
            self._platform.strips_gates = True
            self._api.listeners.append(self._pounce_on_job)
        # Nothing could find a pod that has lost both its record and its labels.
        may_overwrite = Trouble.LABELS not in self._faults.troubles
        if may_overwrite and (dice.random() < 0.05 or self._faults.hunt in ("statuses", "forged grants")):
            timeline.at(dice.uniform(0, spread + 2), self._overwrite_status)
        if dice.random() < 0.05:
            timeline.at(dice.uniform(0, spread + 1), self._switch_off_a_node, duration)
        timeline.at(duration, self._unpause)

    def arrive(self):
        dice, faults = self._dice, self._faults
        create = dice.choices(self._creators, faults.kinds)[0] if faults.mixed else self._create_run
        namespace = dice.choice([TEAM] * 4 + [OTHER]) if faults.guests and dice.random() < faults.guests else HOME
        if namespace not in self._api.terminating:
            create(namespace)

    def _pounce_on_lease(self, kind, item, gone):
        """The worst moment to delete a Lease is just after a grant, which hardly any random time hits."""
        if kind == "leases" and not gone and not item.deleting and self._timeline.chance(0.5):
            self._timeline.after(self._dice.uniform(0, 0.008), self._delete_lease)
            self._timeline.hiccup()

    def _pounce_on_holder(self, kind, item, gone):
        if kind == "pods" and any(step.running for step in item.steps) and self._timeline.chance(0.5):
            self._timeline.after(0, self.annotate, self._disturb(item), CancelMode.ABANDON)

    def _pounce_on_job(self, kind, item, gone):
        if kind == "jobs" and not (gone or item.finished) and self._timeline.chance(0.6):
            submission = self.history.submissions[item.run_uid]
            submission.disturbed = True
            self._timeline.after(0, self.annotate, submission, CancelMode.FORCE)

    def _switch_off_a_node(self, calm):
        """Nothing but abandoning the run gets its groups moving again."""
        if (pod := self._pick("pods")) and pod.node:
            self._platform.kubelets[pod.name].switch_off()
            self._timeline.at(calm + self._dice.uniform(0, 60), self.annotate, self._disturb(pod), CancelMode.ABANDON)

    def _disturb(self, pod):
        submission = self.history.submissions[self._platform.origin(pod).run_uid]
        submission.disturbed = True
        return submission

    def annotate(self, known, mode):
        if run := self._api.current("runs", known):
            work = self.history.behind(run)
            if work:
                work.disturbed = True
            is_false_word = mode is CancelMode.ABANDON and isinstance(work, LockRecord) and work.ill_fated
            self._api.put("runs", run, cancel=CancelMode.FORCE if is_false_word and self._timeline.stormy else mode)

    def cancel_job(self, known, job_id_or_key):
        if run := self._api.current("runs", known):
            submission = self.history.submissions[run.uid]
            submission.disturbed = True
            submission.edited_early |= run.status.phase is None
            self._api.put("runs", run, canceled_jobs=run.canceled_jobs | {job_id_or_key})

    def abandon_on_group(self, group, uid):
        if group.namespace in self._api.terminating:
            return
        stored = self._object_to_annotate(group)
        if uid not in stored.abandoned:
            self._api.put("groups", stored, abandoned=(*stored.abandoned, uid))

    def _object_to_annotate(self, group):
        return self._api.find("groups", group) or self._declare(group, Policy())

    def _pick(self, kind):
        stored = list(self._api.objects[kind].values())
        return self._dice.choice(stored) if stored else None

    def some_groups(self):
        """For a Job or a lock."""
        return self._dice.choices([*self._groups, UNSERVED], (*self._faults.groups, self._faults.guests / 4))

    def _some_levels(self):
        """The groups of a run, and those of its jobs."""
        one, other = ([group] for group in self._dice.choice([*[self._groups] * 3, self._groups[::-1]]))
        return self._dice.choices([(one, []), ([], one), (one, other), (other, one)], self._faults.levels)[0]

    def _some_claim(self):
        return self._dice.choices(_CLAIMS, self._faults.claims)[0]

    def concurrency(self, groups, namespace):
        claim = self._some_claim()
        return {"concurrency": block_for(groups[0], namespace) | claim} if groups else {}

    def _some_jobs(self, groups, namespace, steps):
        """The jobs, and their keys in the status."""
        work = {"steps": steps}
        grouped = work | self.concurrency(groups, namespace)
        shapes = [
            ({"only": grouped}, ["only"]),
            ({"test": work, "ship": grouped | {"needs": "test"}}, ["test", "ship"]),
            ({"legs": grouped | {"strategy": {"matrix": {"n": [0, 1]}}}}, ["legs[0]", "legs[1]"]),
            ({"ship": grouped, "tidy": work | {"needs": "ship", "if": "always()"}}, ["ship", "tidy"]),
            ({"ship": grouped, "lint": work}, ["ship", "lint"]),
        ]
        if self._faults.sweeps and self._dice.random() < self._faults.sweeps:
            return self._some_sweep(grouped, work)
        return self._dice.choices(shapes, self._faults.shapes)[0]

    def _some_sweep(self, leg, work):
        size, dice = self._dice.randint(3, 5), self._dice
        strategy = {"matrix": {"n": list(range(size))}, "failFast": dice.random() < 0.3}
        strategy |= dice.choice([{}, {}, {}, {"maxParallel": 3}])
        jobs = {"legs": leg | {"strategy": strategy}, "best": work | {"needs": "legs"}}
        return jobs, [*(names.leg_key("legs", index) for index in range(size)), "best"]

    def _some_retry(self):
        dice = self._dice
        if not self._faults.retries or dice.random() >= self._faults.retries:
            return {}
        retry = {"limit": dice.choice([0, 1, 1, 2, 2, 3]), "reasons": dice.choice(_RETRY_REASONS)}
        return {"retry": retry | {"delay": dice.choice(["0s", "0s", "1s", "1s", "3s"])}}

    def _some_template(self):
        if Trouble.TEMPLATES not in self._faults.troubles or self._dice.random() < 0.5:
            return None
        # An API server that denies the dry run cannot point out a slip.
        denies = self._faults.denial or self._faults.mishaps & {Mishap.LOCKOUTS, Mishap.DELETED_NAMESPACES}
        return self._dice.choice([name for name in _POD_SPECS if name != "slip" or not denies])

    def _create_run(self, namespace):
        dice = self._dice
        run_groups, job_groups = self._some_levels()
        steps, template = dice.choices(_STEPS, self._faults.steps)[0], self._some_template()
        jobs, keys = self._some_jobs(job_groups, namespace, steps)
        jobs = {job_id: job | self._some_retry() for job_id, job in jobs.items()}
        times_out = dice.random() < self._faults.timeouts
        commit = {"ref": dice.choice(["main", "main", "main", "fix"]), "sha": dice.choice("12345")}
        spec = {
            "workflow": dice.choice(["ship", "ship", "ship", "other"]),
            "image": "image",
            **({"github": commit} if self._faults.commits else {}),
            **({"podTemplate": {"spec": _POD_SPECS[template]}} if template else {}),
            "cancelOnFailure": dice.random() < 0.3,
            "jobs": {key: job | {"timeout": "1s"} for key, job in jobs.items()} if times_out else jobs,
            **self.concurrency(run_groups, namespace),
        }
        # Names say nothing about order, and those of deleted runs are used again.
        free = [name for name in "abcdefghijkl" if not self._api.find("runs", Key(namespace, name))]
        name = dice.choice([name for name in free if name <= "f"] or free)
        rerun = dice.random() < 0.1
        run = self._api.add_run(Key(namespace, name), spec, rerun=rerun)
        job_keys = {names.job_name(name, run.uid, key): key for key in keys}
        self.history.submissions[run.uid] = Submission(
            **run.key._asdict(),
            uid=run.uid,
            created=self._timeline.seconds,
            groups=asks_in(spec, namespace),
            job_groups={job: asks_in(jobs[names.job_id_of(key)], namespace) for job, key in job_keys.items()},
            job_keys=job_keys,
            disturbed=times_out,
            spec=spec,
            rerun=rerun,
            steps=len(steps),
            template=template,
        )

    def _cancel(self):
        if run := self._pick("runs"):
            self.annotate(run, self._dice.choice(list(CancelMode)))

    def delete(self, known=None):
        if (run := self._api.current("runs", known) if known else self._pick("runs")) and not run.deleting:
            foreground = (FOREGROUND,) * (self._dice.random() < 0.4)
            self._api.put("runs", run, deleting=True, finalizers=run.finalizers + foreground)

    def _delete_pod(self):
        if pod := self._pick("pods"):
            self._disturb(pod)
            self._api.delete_pod(pod.key)

    def _delete_job(self):
        if job := self._pick("jobs"):
            self.history.submissions[job.run_uid].disturbed = True
            self._api.delete_job(job.key)

    def may_overwrite(self, run):
        """Nothing would tell a person that their lock by hand has ended, and an abandoned lock leaves on any end."""
        is_lock = "lock" in run.spec
        return self.history.behind(run) and not (is_lock and (run.spec["lock"]["byHand"] or run.cancel))

    def _overwrite_status(self):
        if (run := self._pick("runs")) is None or run.status.final or not self.may_overwrite(run):
            return
        status = run.status.model_copy(deep=True)
        member = self._dice.choice(list(status.members.values()))
        edits = {
            "phase": self._dice.choice([Phase.RUNNING, Phase.SUCCEEDED, Phase.FAILED]),
            "granted_at": self._timeline.now(),
            "group": None,
            "queued_at": None,
            "jobs" if member is status else "pod_uid": None,
        }
        if "jobs" not in run.spec:
            self.history.behind(run).disturbed = True
        if "lock" in run.spec:
            # A client may not read the ledger, so it has to believe a grant.
            del edits["granted_at"]
        field, value = self._dice.choice(list(edits.items()))
        if field == "jobs" and status.jobs:
            del status.jobs[self._dice.choice(list(status.jobs))]
        elif field != "jobs":
            setattr(member, field, value)
        self.forge(run, status)

    def forge(self, run, status):
        self.history.overwritten[run.uid] = status
        self._api.put("runs", run, status=status)

    def _delete_lease(self):
        if (lease := self._pick("leases")) and not lease.deleting:
            self._api.delete_lease(lease)

    def _some_policy(self):
        dice = self._dice
        settings = {
            "limit": dice.choice([1, 1, 2, 3]),
            "queue": dice.choice([None, None, "max", "single", "none"]),
            "maxPending": dice.choice([100, 100, 1]),
            "maxQueuedDuration": dice.choice([None] * 5 + ["2s"]),
            "protected": dice.random() < 0.4 or self._faults.hunt == "queue limits",
            "paused": dice.random() < 0.15,
            "allowedWorkflows": dice.choice([None] * 7 + [["ship"]]),
        }
        if self._faults.guests:
            settings["allowedNamespaces"] = dice.choice(_GUEST_LISTS)
        settings |= self._faults.policy
        return Policy.model_validate({name: value for name, value in settings.items() if value is not None})

    def _edit(self):
        self.set_policy(self._dice.choice(self._groups), self._some_policy() if self._dice.random() < 0.8 else None)

    def declarations(self):
        """Those by name."""
        return [each for each in self._api.objects["groups"].values() if each.key in self._groups]

    def _unpause(self):
        for group in self.declarations():
            if group.policy.paused:
                self.set_policy(group.key, group.policy.model_copy(update={"paused": False}))

    def set_policy(self, group, policy):
        if group.namespace in self._api.terminating:
            return
        self.history.policies.setdefault(group, []).append((self._timeline.seconds, policy or Policy()))
        self._store(group, policy)

    def _store(self, key, policy, **more):
        if stored := self._api.find("groups", key):
            self._api.put("groups", stored, policy=policy or stored.policy, gone=policy is None)
        elif policy:
            self._declare(key, policy, **more)

    def _declare(self, key, policy, **more):
        fields = {"created": self._timeline.now(), "title": key.name, "policy": policy, "status": GroupStatus()}
        return self._api.add("groups", GroupObject, key, **fields | more)
