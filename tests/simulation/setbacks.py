"""What befalls long jobs: pods that are taken away, single jobs that are canceled, and deeds between two attempts."""

from onelane.api import names
from onelane.api.status import CancelMode
from onelane.runs.lifecycle import State, state_of
from tests.simulation.fault_profile import Trouble


class Setbacks:
    def __init__(self, timeline, api, platform, faults, users):
        self._timeline, self._dice, self._api, self._faults = timeline, timeline.dice, api, faults
        self._platform, self._users, self._history = platform, users, users.history
        self._seen = set()

    def plan(self):
        faults = self._faults
        if faults.hunt == "stray attempts":
            self._platform.strips_gates = True
        if faults.preemptions:
            self._api.listeners.append(self._react_to_pod)
        if faults.job_cancels or faults.meddling:
            self._api.listeners.append(self._react_to_run)

    def _first_time(self, *what):
        return what not in self._seen and not self._seen.add(what)

    # Pods

    def _react_to_pod(self, kind, pod, gone):
        if kind == "pods" and self._first_time(pod.uid) and self._timeline.chance(self._faults.preemptions):
            self._timeline.after(self._dice.uniform(0, self._dice.choice([0.05, 1, 1, 2])), self._preempt, pod)

    def _preempt(self, known):
        if not (pod := self._api.current("pods", known)):
            return
        self._history.submissions[self._platform.origin(pod).run_uid].disturbed = True
        if self._dice.random() < 0.7:
            self._api.delete_pod(pod.key)
        else:
            self._platform.kubelets[pod.name].evict(for_storage=self._dice.random() < 0.5)

    # Runs

    def _react_to_run(self, kind, run, gone):
        if kind != "runs" or gone or "jobs" not in run.spec:
            return
        dice, timeline = self._dice, self._timeline
        if self._first_time(run.uid) and timeline.chance(self._faults.job_cancels):
            timeline.after(dice.uniform(0, dice.choice([0.05, 2, 6])), self._cancel_some_job, run)
        for key, job in run.status.jobs.items():
            is_new_delay = state_of(job) is State.DELAYED and self._first_time(run.uid, key, job.attempt)
            if is_new_delay and timeline.chance(self._faults.meddling):
                timeline.after(dice.uniform(0, dice.choice([0.01, 0.1, 1.2])), self._meddle, run, key)

    def _cancel_some_job(self, run):
        key = self._dice.choice(list(self._history.submissions[run.uid].job_keys.values()))
        self._users.cancel_job(run, self._dice.choice([key, key, key, names.job_id_of(key)]))

    def _meddle(self, run, key):
        users, hunt = self._users, self._faults.hunt
        deeds = {
            "cancel": lambda: users.annotate(run, self._dice.choice(list(CancelMode))),
            "cancel the job": lambda: users.cancel_job(run, key),
            "delete": lambda: users.delete(run),
            "pause": lambda: self._pause(run, key),
            "forge": lambda: self._forge(run, key),
            "arrive": users.arrive,
        }
        favourites = {"paused retries": ["pause"], "forged attempts": ["forge"], "protected retries": ["delete"]}
        deeds[self._dice.choice(favourites.get(hunt, list(deeds)))]()

    def _pause(self, run, key):
        """Every pause is lifted when the storm ends."""
        for group in self._history.submissions[run.uid].groups_of(key) if self._timeline.stormy else ():
            policy = self._history.policies_between(group)[-1]
            if group in self._history.policies:
                self._users.set_policy(group, policy.model_copy(update={"paused": True}))

    def _forge(self, known, key):
        """Nothing could find a pod that has lost both its record and its labels."""
        run = self._api.current("runs", known)
        if not run or run.status.final or key not in run.status.jobs or Trouble.LABELS in self._faults.troubles:
            return
        status = run.status.model_copy(deep=True)
        edits = [{"attempt": None}, {"attempt": 1}, {"attempt": 9}, {"earlier_attempts": []}, {"retry_at": None}]
        # The CRD of an earlier release prunes all three.
        edits.append({"attempt": None, "earlier_attempts": [], "retry_at": None})
        status.jobs[key] = status.jobs[key].model_copy(update=self._dice.choice(edits))
        self._users.forge(run, status)
