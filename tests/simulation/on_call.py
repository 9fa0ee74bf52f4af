"""Whoever is on call after the storm notes who waits for nothing, and abandons only work that has really stopped."""

from onelane.api.objects import Key, groups_of, run_of
from onelane.api.status import CancelMode
from tests.simulation.api_model import FINAL
from tests.simulation.history import JobRecord, LockRecord

# Longer than any pause of the operator's, so that whoever waits for nothing at two rounds has been forgotten.
_ROUND = 22
_LAST_ROUND = 600


class OnCall:
    def __init__(self, timeline, api, platform, controller, users):
        self._timeline, self._api, self._platform, self._controller = timeline, api, platform, controller
        self._users, self._history = users, users.history
        self._suspects = set()

    def plan(self, calm):
        self._timeline.at(calm + 10, self._make_round)

    def _make_round(self):
        api, suspects = self._api, set(self._waiting_for_nothing())
        self._history.stalls += sorted(suspects & self._suspects)
        self._suspects = suspects
        for run in list(api.objects["runs"].values()):
            if self._needs_abandoning(run) and self._timeline.dice.random() < 0.5:
                self._abandon(run)
        for lease in list(api.objects["leases"].values()):
            for entry in lease.ledger.holders:
                # Its run may be gone, so that there is nothing else to annotate.
                job = self._history.jobs.get(entry.work.owner) if entry.work else None
                if job and job.lost and job.run_taken and not self._may_execute(job):
                    self._users.abandon_on_group(Key(lease.namespace, lease.ledger.group), entry.uid)
        is_over = not api.objects["leases"] and all(run.status.final for run in api.objects["runs"].values())
        is_over = is_over and not any(job.wants_turn for job in api.objects["batch_jobs"].values())
        if not is_over and self._timeline.seconds < _LAST_ROUND:
            self._timeline.after(_ROUND, self._make_round)

    # Abandoning

    def _needs_abandoning(self, run):
        work = self._history.behind(run)
        return work and (work.lost or run.namespace in self._api.locked_out) and not self._may_execute(work)

    def _may_execute(self, work):
        if isinstance(work, LockRecord):
            # A client that waits has rights of its own, and can still accept.
            return work.is_executing or not (work.lost or work.spells)
        if isinstance(work, JobRecord):
            return any(node.record is work and node.may_execute for node in self._controller.nodes.values())
        pods = (pod for pod in self._api.objects["pods"].values() if self._platform.origin(pod).run_uid == work.uid)
        return any(not pod.gated and pod.phase not in FINAL for pod in pods)

    def _abandon(self, run):
        """Those who own the group may have no rights in the run's namespace."""
        self._history.behind(run).disturbed = True
        leases = self._api.objects["leases"].values()
        held = [lease for lease in leases if any(entry.uid == run.uid for entry in lease.ledger.holders)]
        if run.namespace in self._api.locked_out or (held and self._timeline.dice.random() < 0.5):
            for lease in held:
                self._users.abandon_on_group(Key(lease.namespace, lease.ledger.group), run.uid)
        elif run.cancel is not CancelMode.ABANDON:
            self._users.annotate(run, CancelMode.ABANDON)

    # Stalls

    def _waiting_for_nothing(self):
        api = self._api
        if api.full_quotas:
            return
        for job in api.objects["batch_jobs"].values():
            if job.wants_turn and job.namespace not in api.locked_out and not api.get_run(job.stand_in):
                yield f"no run stands for the Job {job.name}"
        for run in api.objects["runs"].values():
            if run.namespace in api.locked_out or run.status.final:
                continue
            if not run.status.phase:
                yield f"{run.name} has no status"
            for key, member in run.status.members.items():
                is_waiting = member.group and not (member.granted_at or member.stop or member.final)
                groups = groups_of(run.namespace, member)
                if is_waiting and all(self._has_room(each.key, each.title, (run.uid, key)) for each in groups):
                    yield f"{run.name} waits for {member.group}, where nobody is in its way"

    def _has_room(self, group, title, member):
        """Wherever anyone has a weight, only a group that nobody else holds is sure to have room."""
        policy = self._history.policies_between(Key(group.namespace, title))[-1]
        lease = self._api.get_lease(group)
        entries = lease.entries if lease else ()
        holders = (entry for entry in entries if entry.occupies and not (entry.several and entry.member == member))
        in_the_way = [entry for entry in holders if self._is_in_the_way(group, entry)]
        limit = policy.limit if all(entry.weight == 1 for entry in entries) else 1
        return group.namespace not in self._api.locked_out and not policy.paused and len(in_the_way) < limit

    def _is_in_the_way(self, group, entry):
        """A holder that is unreadable, has not ended, or has work that executes or was never seen to stop."""
        api, key = self._api, run_of(group, entry)
        if key.namespace in api.locked_out:
            return True
        if (
            (run := api.get_run(key))
            and run.uid == entry.uid
            and not run.status.members.get(entry.job, run.status).final
        ):
            return True
        if lock := self._history.locks.get(entry.uid):
            return bool(run and run.client.accepted and not run.client.released and lock.ill_fated)
        pods = api.get_pods(key.namespace, entry.work.selector) if entry.work else api.within("pods", key.namespace)
        pods = [pod for pod in pods if entry.work or self._platform.origin(pod).run_uid == entry.uid]
        return any(pod.node and pod.phase not in FINAL for pod in pods)
