"""The Kubernetes cluster that tests, the demo and benchmarks run on.

with hack.cluster.start() as cluster:
    print(cluster.kubectl("get", "nodes").stdout)
"""

from .base import Cluster
from .errors import ClusterError, ClusterUnavailable
from .lifecycle import attach, require, start
from .waiting import wait_until

__all__ = ["Cluster", "ClusterError", "ClusterUnavailable", "attach", "require", "start", "wait_until"]
