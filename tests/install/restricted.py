"""A namespace that enforces Pod Security `restricted`, with a journal that its pods may mount."""

import json

import yaml

from hack.harness.journal import Journal
from hack.harness.space import Space
from tests.install import manual

TEMPLATES = yaml.safe_load(manual.block("install.md", "Runs under Pod Security `restricted`", "yaml"))


class _ClaimedJournal(Journal):
    """`restricted` forbids a hostPath in a pod, but not one behind a claim."""

    def __init__(self, cluster, namespace):
        super().__init__(cluster, namespace)
        size, access = {"storage": "1Mi"}, {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
        claim = {"name": "journal", "namespace": namespace}
        volume = access | {"capacity": size, "hostPath": self._volume["hostPath"], "claimRef": claim}
        request = access | {"resources": {"requests": size}, "volumeName": namespace}
        for kind, metadata, spec in [
            ("PersistentVolume", {"name": namespace}, volume),
            ("PersistentVolumeClaim", claim, request),
        ]:
            body = {"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": spec}
            cluster.kubectl("create", "-f-", input=json.dumps(body))
        self._volume = {"name": "journal", "persistentVolumeClaim": {"claimName": "journal"}}


class RestrictedSpace(Space):
    def __init__(self, cluster, namespace):
        super().__init__(cluster, namespace)
        cluster.create_namespace(namespace)
        cluster.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
        self.journal = _ClaimedJournal(cluster, namespace)

    def submit(self, name, concurrency, spec=None, **work):
        jobs = {"main": self.journal.job(name, **work)}
        return self.create(name, concurrency=concurrency, jobs=jobs, **TEMPLATES, **(spec or {}))
