from hack.cluster import argocd, tools, wait_until


class Application:
    """A git repository, and the Argo CD Application that syncs it. `files` are texts by their paths."""

    def __init__(self, argo, manifest, files, namespace):
        self._argo, self._name = argo, manifest["metadata"]["name"]
        self._repository = argo.repository(self._name)
        self.revision = self._repository.commit(files)
        argo.create_application(manifest, self._repository, namespace)

    def push(self, files):
        self.revision = self._repository.commit(files)
        self._argo.refresh(self._name)

    @property
    def status(self):
        return self._argo.status(self._name)

    def wait_for(self, health):
        def holds():
            status = self.status
            synced = status.get("sync", {}).get("revision") == self.revision and status["sync"]["status"] == "Synced"
            return synced and status["health"]["status"] == health

        wait_until(holds, f"{self._name} to be synced and {health}", interval=0.3)

    def finished_sync(self):
        def operation():
            state = self.status.get("operationState", {})
            return "finishedAt" in state and state.get("syncResult", {}).get("revision") == self.revision and state

        return wait_until(operation, f"the sync of {self._name} to end", interval=0.3)

    def compare_again(self):
        """Returns once Argo CD has compared the cluster with git, which is when it would heal."""
        self._argo.refresh(self._name)
        asked = ("get", "application", self._name, "-o", "jsonpath={.metadata.annotations}")
        wait_until(lambda: "refresh" not in self._argo.kubectl(*asked).stdout, "the refresh", interval=0.3)


def files_in(folder):
    """A folder of the checkout, as a repository's files."""
    paths = (path for path in (tools.CHECKOUT / folder).rglob("*") if path.is_file())
    return {path.relative_to(tools.CHECKOUT): path.read_text() for path in paths}


def automated(name, path, **policy):
    """The manifest of an Application that heals any drift, and tries no sync twice."""
    spec = {
        "project": "default",
        "source": {"targetRevision": "main", "path": path},
        "destination": {"server": "https://kubernetes.default.svc"},
        "syncPolicy": {"automated": {"prune": True, "selfHeal": True}, "retry": {"limit": 0}, **policy},
    }
    return {"apiVersion": argocd.API_VERSION, "kind": "Application", "metadata": {"name": name}, "spec": spec}
