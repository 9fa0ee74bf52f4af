"""A cluster without Docker: the Kubernetes programs as plain processes under one supervisor.

With a node they run in PID, mount, network and UTS namespaces of their own. The host's network, mounts and
sysctls stay as they are, no packet leaves, and every pod ends with the supervisor.
"""

from .cluster import NativeCluster

__all__ = ["NativeCluster"]
