class ClusterError(Exception):
    """A cluster, or a program that it needs, failed."""


class ClusterUnavailable(ClusterError):
    """This machine cannot run what was asked for; the message says what it lacks."""
