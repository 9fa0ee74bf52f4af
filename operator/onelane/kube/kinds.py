"""The kinds of object that Onelane touches, and where the API server keeps them."""

from dataclasses import dataclass
from urllib.parse import quote

from onelane.api import names


@dataclass(frozen=True)
class Kind:
    group: str
    version: str
    plural: str

    def path(self, namespace: str | None, name: str | None = None, subresource: str | None = None) -> str:
        """Without a namespace, the path that lists all namespaces."""
        root = f"/apis/{self.group}/{self.version}" if self.group else f"/api/{self.version}"
        parts = [*(["namespaces", namespace] if namespace else []), self.plural, name, subresource]
        return "/".join([root, *(quote(part, safe="") for part in parts if part)])


RUNS = Kind(names.API_GROUP, names.VERSION, "workflowruns")
GROUPS = Kind(names.API_GROUP, names.VERSION, "concurrencygroups")
LEASES = Kind("coordination.k8s.io", "v1", "leases")
JOBS = Kind("batch", "v1", "jobs")
PODS = Kind("", "v1", "pods")
CONFIG_MAPS = Kind("", "v1", "configmaps")
CLAIMS = Kind("", "v1", "persistentvolumeclaims")
EVENTS = Kind("", "v1", "events")
NAMESPACES = Kind("", "v1", "namespaces")
SELF_REVIEWS = Kind("authentication.k8s.io", "v1", "selfsubjectreviews")

# Finished runs and pods leave the watch, so memory does not grow with history. A copy of a finished run has no
# status, and so is seen.
UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"
