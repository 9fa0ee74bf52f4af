"""The operator's pods in a cluster."""

import json

from hack.cluster import wait_until
from hack.harness import metrics
from hack.harness.api import Api
from onelane.kube.kinds import LEASES, PODS


class Replicas:
    def __init__(self, cluster, namespace="onelane", name="onelane"):
        self._api = Api(cluster.kubeconfig)
        self._namespace = namespace
        self._lease = f"{name}-leader"

    def pods(self):
        pods = self._api.items(PODS.path(self._namespace), labelSelector="app.kubernetes.io/name=onelane")
        return {pod["metadata"]["name"]: pod for pod in pods if "deletionTimestamp" not in pod["metadata"]}

    def leader(self):
        """Waits until a pod that is not being deleted has the lead."""

        def holder():
            lease = self._api.get(LEASES.path(self._namespace, self._lease)) or {"spec": {}}
            name = lease["spec"].get("holderIdentity", "").partition("_")[0]
            return name in self.pods() and name

        return wait_until(holder, "a leader")

    def delete(self, pod):
        self._api.request("DELETE", PODS.path(self._namespace, pod))

    def log(self, pod):
        return [
            json.loads(line) for line in self._api.request("GET", PODS.path(self._namespace, pod, "log")).splitlines()
        ]

    def metric(self, pod, name):
        text = self._api.request("GET", f"{PODS.path(self._namespace, pod)}:8080/proxy/metrics")
        return metrics.total(text, name)

    def assert_untroubled(self):
        """A missing right shows as a restart, as a failed pass, or only in the log."""
        for name, pod in self.pods().items():
            # A run's own message, which comes with its phase, may quote a refusal of its pod.
            own_words = [line for line in self.log(name) if "phase" not in line]
            troubles = [line for line in own_words if "forbidden" in str(line).lower() or "exc_info" in line]
            restarts = [status["restartCount"] for status in pod["status"]["containerStatuses"]]
            assert (troubles, restarts) == ([], [0]), f"{name}: {restarts} restarts, {troubles}"
