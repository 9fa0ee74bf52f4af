"""The faults. Each method returns whether it found something to hit."""

import time

from hack.harness.api import ApiFailure
from hack.harness.space import is_unfinished
from onelane.api import names
from onelane.kube.kinds import GROUPS, JOBS, LEASES, PODS, RUNS


class Faults:
    def __init__(self, space, operators, policies, dice):
        self._space = space
        self._operators = operators
        self._policies = policies
        self._dice = dice
        self._thaw_at = {}

    def deck(self):
        """All but the API server's restart, which takes too long to be one of many."""
        operators = [self.kill_operator, self.freeze_operator]
        deletions = [self.delete_run, self.delete_job, self.delete_pod, self.delete_lease, self.delete_group]
        return [*operators, *deletions, self.cancel_run]

    def thaw(self, until):
        for operator, due in list(self._thaw_at.items()):
            if due <= until:
                operator.thaw()
                del self._thaw_at[operator]

    def kill_operator(self):
        operator = self._dice.choice(self._operators)
        operator.kill()
        operator.start(wait=False)
        return True

    def freeze_operator(self):
        operator = self._dice.choice(self._operators)
        operator.freeze()
        self._thaw_at[operator] = time.monotonic() + self._dice.uniform(1, 12)
        return True

    def restart_api_server(self):
        self._space.cluster.restart_api_server()
        return True

    def cancel_run(self):
        name = self._pick(RUNS, is_unfinished)
        return name and _unless_gone(self._space.cancel, name, self._dice.choice(["true", "force"]))

    def delete_run(self):
        return self._delete(RUNS, is_unfinished, self._dice.choice(["Background", "Foreground"]))

    def delete_job(self):
        return self._delete(JOBS, lambda job: job["status"].get("active"))

    def delete_pod(self):
        return self._delete(PODS, is_unfinished)

    def delete_lease(self):
        return self._delete(LEASES, lambda lease: names.GROUP_LABEL in lease["metadata"].get("labels", {}))

    def delete_group(self):
        """A declaration that was deleted comes back at the next such fault."""
        missing = [name for name, policy in self._policies.items() if policy and not self._space.get(name, GROUPS)]
        deleted = self._delete(GROUPS, bool)
        for name in missing:
            self._space.declare(name, **self._policies[name])
        return deleted

    def _delete(self, kind, is_target, propagation="Background"):
        name = self._pick(kind, is_target)
        return name and _unless_gone(self._space.delete, name, kind, propagation)

    def _pick(self, kind, is_target):
        items = self._space.api.items(kind.path(self._space.namespace))
        targets = [item["metadata"]["name"] for item in items if is_target(item)]
        return self._dice.choice(targets) if targets else None


def _unless_gone(deed, *args):
    try:
        deed(*args)
    except ApiFailure as failure:
        if failure.status != 404:
            raise
        return False
    return True
