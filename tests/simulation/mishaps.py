"""What befalls namespaces and stand-ins. The fault profile names the mishaps of one schedule."""

from onelane.api.status import FailureReason, Phase, Reason, RunStatus, set_conditions
from tests.simulation.api_model import HOME, OTHER, TEAM
from tests.simulation.fault_profile import Mishap
from tests.simulation.history import JobRecord

# The longest outlasts three rounds of whoever is on call.
_LOCKOUTS = (1, 30, 75, 75)


class Mishaps:
    def __init__(self, timeline, api, faults, users):
        self._timeline, self._dice, self._api, self._faults = timeline, timeline.dice, api, faults
        self._users, self._history = users, users.history
        self._granted = set()

    def plan(self):
        dice, timeline, mishaps = self._dice, self._timeline, self._faults.mishaps
        namespace, start = (
            dice.choice([TEAM, TEAM, TEAM, OTHER]),
            dice.uniform(0.1, self._faults.spread + dice.choice([0.2, 1.5])),
        )
        if Mishap.DELETED_NAMESPACES in mishaps:
            timeline.at(start, self._delete_namespace, namespace)
        # A namespace that is deleted takes the operator's Role along, unless it has a ClusterRole.
        if Mishap.LOCKOUTS in mishaps or (Mishap.DELETED_NAMESPACES in mishaps and dice.random() < 0.5):
            timeline.at(start, self._lock_out, namespace)
            timeline.at(start + dice.choice(_LOCKOUTS), self._let_in, namespace)
        if Mishap.GUEST_LISTS in mishaps:
            for _ in range(2):
                timeline.at(dice.uniform(0.1, self._faults.spread + 2), self._edit_guest_lists)
        if Mishap.RUN_QUOTAS in mishaps:
            timeline.at(start / 4, self._api.full_quotas.add, "stand-ins")
            timeline.at(start / 4 + dice.choice([0.5, 15]), self._api.full_quotas.discard, "stand-ins")
        if Mishap.FROZEN_JOBS in mishaps:
            self._api.refuses_job_patches = True
            timeline.at(dice.choice([1, 6, 6]), setattr, self._api, "refuses_job_patches", False)
        if Mishap.ROLLBACKS in mishaps:
            self._api.listeners.append(self._react)

    # Namespaces

    def _edit_guest_lists(self):
        for group in self._users.declarations():
            listed = self._dice.choice([[], [OTHER], [HOME, TEAM, OTHER]])
            self._users.set_policy(group.key, group.policy.model_copy(update={"allowed_namespaces": listed}))

    def _lock_out(self, namespace):
        self._history.troubled.add(namespace)
        self._api.locked_out.add(namespace)

    def _let_in(self, namespace):
        self._api.locked_out.remove(namespace)
        for listener in self._api.role_listeners:
            listener()
        if not self._timeline.stormy:
            # What was put off for so long must bear faults too.
            self._timeline.stormy = True
            self._timeline.after(5, setattr, self._timeline, "stormy", False)

    def _delete_namespace(self, namespace):
        api, history = self._api, self._history
        history.troubled.add(namespace)
        for member in [*history.submissions.values(), *history.outsiders]:
            member.disturbed |= member.namespace == namespace
        for group in [group for group in history.policies if group.namespace == namespace]:
            self._users.set_policy(group, None)
        api.terminating.add(namespace)
        for kind in ("pods", "job_pods"):
            for pod in api.within(kind, namespace):
                api.terminate(kind, pod)
        for job in api.within("jobs", namespace):
            api.delete_job(job.key)
        for kind in ("batch_jobs", "runs", "leases"):
            for item in api.within(kind, namespace):
                api.put(kind, item, deleting=True, gone=kind == "batch_jobs")

    # Stand-ins

    def _react(self, kind, run, gone):
        if kind != "runs" or "jobs" in run.spec or not run.status.granted_at or run.uid in self._granted:
            return
        self._granted.add(run.uid)
        if self._timeline.chance(0.5):
            delay = self._dice.uniform(0, self._dice.choice([0.03, 0.3, 0.8]))
            self._timeline.after(delay, self._end_as_an_earlier_release, run)

    def _end_as_an_earlier_release(self, known):
        """It cannot read a run without jobs, and writes a whole final status while the work goes on."""
        run, now = self._api.current("runs", known), self._timeline.now()
        if run is None or run.status.final or not self._users.may_overwrite(run):
            return
        work = self._history.behind(run)
        work.disturbed = True
        if isinstance(work, JobRecord):
            work.run_taken = True
        else:
            work.ill_fated = True
        why = {"failure_reason": FailureReason.INVALID, "reason": Reason.INVALID_SPEC}
        conditions = set_conditions([], {"Finished": True}, Reason.INVALID_SPEC, "spec.jobs: it is required.", now)
        status = RunStatus(phase=Phase.FAILED, finished_at=now, conditions=conditions, **why)
        self._users.forge(run, status)
        if self._dice.random() < 0.4:
            self._timeline.after(self._dice.uniform(0, 0.2), self._users.delete, run)
