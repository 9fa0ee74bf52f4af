"""Asks a pod's events whether the kubelet killed it, where its status cannot tell.

They are read after a decision, for the next one: events may have an etcd of their own, which can fail alone.
"""

from collections.abc import Mapping
from dataclasses import replace

from onelane.api import names
from onelane.api.objects import Pod, Run
from onelane.controller.reconcile import Enqueue, Subject
from onelane.controller.tracked import Tracked
from onelane.kube.cluster import Cluster
from onelane.kube.errors import ApiError
from onelane.runs.attempt import ends_in_command
from onelane.runs.integrity import keys_by_job_name
from onelane.workload import result


def with_known_kills(tracked: Tracked, run: Run, pods: Mapping[str, Pod], *, damaged: bool = False) -> dict[str, Pod]:
    marked, plan = dict(pods), tracked.plan
    # Not by the recorded UID: a pod that was born without its gate can end before it is recorded.
    keys = {job.job_name: key for key, job in run.status.jobs.items() if job.job_name and not (job.final or job.stop)}
    if damaged:
        keys = keys_by_job_name(run, plan)
    for pod in pods.values():
        key = keys.get(names.split_attempt(pod.job_name)[0] if damaged else pod.job_name or "")
        if key and result.may_hide_a_kill(pod) and ends_in_command(plan, key, pod):
            unread = pod.uid not in tracked.kills
            marked[pod.uid] = replace(pod, disruption=tracked.kills.get(pod.uid), events_unread=unread)
    return marked


async def read_kills(cluster: Cluster, tracked: Tracked, pods: Mapping[str, Pod], enqueue: Enqueue) -> None:
    """A failed read is no evidence, whatever the error: an API server that has just started refuses everyone."""
    for pod in pods.values():
        if pod.events_unread:
            try:
                tracked.kills[pod.uid] = result.reported_kill(pod, await cluster.get_events(pod.namespace, pod.uid))
            except ApiError as error:
                # Only the first error is shown at once. Later ones would otherwise cut the backoff short.
                if tracked.events_error is None:
                    tracked.events_error = str(error)
                    enqueue(Subject.RUN, pod.run)
                raise
            tracked.events_error = None
            enqueue(Subject.RUN, pod.run)
