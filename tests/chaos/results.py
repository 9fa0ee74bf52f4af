"""What the cluster says of each member, to be held against what executed."""

from hack.harness.space import is_unfinished
from onelane.kube.kinds import JOBS, RUNS


def member_name(run):
    """An ordinary Job goes by its own name, not by that of the run that stands for it."""
    return run["spec"].get("forJob", run["metadata"])["name"]


class Results:
    def __init__(self, namespaces):
        # By member, the status of its run.
        self.statuses = {}
        # The ordinary Jobs that Kubernetes calls complete. Helm and Argo CD go by that.
        self.complete_jobs = set()
        # The runs that had ended but not yet gone after their deletion.
        self.deleted_runs = set()
        self._namespaces = namespaces

    def gather(self, *, finished_only):
        """What was gathered earlier is kept, as a namespace takes its results with it."""
        for run in self._namespaces.items(RUNS):
            if not (finished_only and is_unfinished(run)):
                self.statuses[member_name(run)] = run["status"]
                if "deletionTimestamp" in run["metadata"]:
                    self.deleted_runs.add(run["metadata"]["name"])
        for job in self._namespaces.items(JOBS):
            conditions = {each["type"] for each in job["status"].get("conditions", [])}
            if "Complete" in conditions and job["metadata"]["name"].startswith("job-"):
                self.complete_jobs.add(job["metadata"]["name"])
