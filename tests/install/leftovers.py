from hack.cluster import wait_until
from onelane.api import names

_POLICIES = [
    f"{effect}admission{kind}" for effect in ("validating", "mutating") for kind in ("policy", "policybinding")
]


def assert_nothing_is_left(cluster, space):
    """Of Onelane, that is: a labelled Job is its author's, and stays."""
    own = f"--selector=!{names.CONCURRENCY_LABEL}"
    assert space.kubectl("get", "jobs,leases", own, "-o", "name").stdout == ""
    pods = ("get", "pods", f"--selector={names.RUN_LABEL}", "-o", "name")
    wait_until(lambda: not space.kubectl(*pods).stdout, "the runs' pods to go")
    kinds = ",".join(["crds", "clusterroles", "clusterrolebindings", "ns", *_POLICIES])
    assert "onelane" not in cluster.kubectl("get", kinds, "-o", "name").stdout
