"""Asks a pod's events whether the kubelet killed it, where its status cannot tell.

They are read after a decision, for the next one: events may have an etcd of their own, which can fail alone.
"""

from collections.abc import Mapping
from dataclasses import replace

from onelane.api.objects import Pod, Run
from onelane.controller.tracker import Tracked
from onelane.kube.cluster import Cluster
from onelane.kube.errors import ApiError, Expired, Unavailable
from onelane.runs.attempt import ends_in_command
from onelane.workload import result


def with_known_kills(tracked: Tracked, run: Run, pods: Mapping[str, Pod]) -> dict[str, Pod]:
    marked, plan = dict(pods), tracked.valid_plan
    for key, job in run.status.jobs.items():
        pod = pods.get(job.pod_uid or "")
        if pod and not (job.final or job.stop) and result.may_hide_a_kill(pod) and ends_in_command(plan, key, pod):
            unread = pod.uid not in tracked.kills
            marked[pod.uid] = replace(pod, disruption=tracked.kills.get(pod.uid), events_unread=unread)
    return marked


async def read_kill(cluster: Cluster, pod: Pod) -> str | None:
    try:
        return result.reported_kill(pod, await cluster.get_events(pod.namespace, pod.uid))
    except (Unavailable, Expired):
        raise
    except ApiError:
        # A refusal would not pass, and events can be missing anyway.
        return None
