"""Clusters for tests: one for the whole pytest run, started by whichever worker needs it first."""

import collections
import os
import secrets
import signal
from pathlib import Path

import pytest

from hack import cluster as clusters
from hack.cluster.lifecycle import new_state_dir
from hack.cluster.once import locked

pytest_plugins = ["tests.support.fixtures"]

REUSED_CLUSTER = os.environ.get("ONELANE_TEST_CLUSTER")
# Where the shared cluster lives, and the process that it must not outlive.
SHARED = pytest.StashKey[dict]()


def is_worker(config):
    return hasattr(config, "workerinput")


def pytest_configure(config):
    if is_worker(config):
        config.stash[SHARED] = config.workerinput["cluster"]
    else:
        state = Path(REUSED_CLUSTER).resolve() if REUSED_CLUSTER else new_state_dir()
        config.stash[SHARED] = {"state": str(state), "owner": os.getpid()}
    # No test may reach the user's own context, nor the cluster that a CI pod runs in.
    os.environ["KUBECONFIG"] = str(Path(config.stash[SHARED]["state"], "kubeconfig"))
    os.environ.pop("KUBERNETES_SERVICE_HOST", None)
    # A shell starts its background jobs with these ignored, and every program under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["cluster"] = node.config.stash[SHARED]


def pytest_unconfigure(config):
    state = Path(config.stash[SHARED]["state"])
    if not is_worker(config) and not REUSED_CLUSTER and state.exists():
        clusters.attach(state).down()


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if skipped:
        terminalreporter.section(f"{len(skipped)} TESTS DID NOT RUN", sep="!", red=True, bold=True)
        reasons = collections.Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
        for reason, count in reasons.most_common():
            terminalreporter.line(f"{count:5} skipped: {reason}", red=True)


def go_without(lack):
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"{lack} (with CI=true that is a failure)", pytrace=False)
    pytest.skip(lack)


def lack_for_cluster(node):
    try:
        clusters.require(node)
    except clusters.ClusterUnavailable as lack:
        return str(lack)
    return None


@pytest.fixture(scope="session")
def api_server(pytestconfig, tmp_path_factory):
    """The shared cluster, which is a control plane alone where no node can run."""
    shared = pytestconfig.stash[SHARED]
    if not REUSED_CLUSTER and (lack := lack_for_cluster(node=False)):
        go_without(lack)
    folder_of_run = tmp_path_factory.getbasetemp()
    with locked((folder_of_run.parent if is_worker(pytestconfig) else folder_of_run) / "cluster.lock"):
        if not REUSED_CLUSTER and not Path(shared["state"]).exists():
            return clusters.start(node=not lack_for_cluster(node=True), **shared)
        running = clusters.attach(shared["state"])
        if REUSED_CLUSTER:
            running.apply_crds()
        return running


@pytest.fixture(scope="session")
def cluster(request):
    """The shared cluster, with a node that runs real pods."""
    if not REUSED_CLUSTER and (lack := lack_for_cluster(node=True)):
        go_without(lack)
    running = request.getfixturevalue("api_server")
    if not running.has_node:
        go_without("the cluster in ONELANE_TEST_CLUSTER has no node")
    return running


@pytest.fixture
def own_cluster(monkeypatch):
    """A cluster for one test alone, which may restart its API server or stop its kubelet."""
    if lack := lack_for_cluster(node=True):
        go_without(lack)
    with clusters.start() as private:
        monkeypatch.setenv("KUBECONFIG", str(private.kubeconfig))
        yield private


@pytest.fixture
def namespace(home):
    """The name of a fresh namespace: in `own_cluster` if the test uses that, else in the shared cluster."""
    name = f"test-{secrets.token_hex(4)}"
    home.create_namespace(name)
    yield name
    if REUSED_CLUSTER:
        home.kubectl("delete", "namespace", name, "--wait=false", "--ignore-not-found")
    else:
        # Enough to stop its pods. Deleting a namespace takes a request for every kind, over and over while a
        # finalizer waits for an operator that has gone.
        home.kubectl("delete", "--raw", f"/apis/batch/v1/namespaces/{name}/jobs?propagationPolicy=Background")
