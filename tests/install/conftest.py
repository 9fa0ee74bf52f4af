import functools

import pytest

from hack.cluster import ClusterUnavailable, argocd, image, tools
from hack.cluster.base import CRDS
from hack.cluster.commands import run
from hack.harness import release
from tests.conftest import go_without


def obtain(make, *args):
    try:
        return make(*args)
    except ClusterUnavailable as lack:
        return go_without(str(lack))


@pytest.fixture(scope="session")
def image_archive():
    return obtain(image.build)[1]


@pytest.fixture(scope="session")
def last_release():
    return obtain(release.install)


@pytest.fixture
def bare_cluster(image_archive, own_cluster):
    """A cluster for one test, with the operator's image on its node and nothing of Onelane installed."""
    own_cluster.kubectl("delete", "-f", CRDS)
    own_cluster.load_image(image_archive)
    return own_cluster


@pytest.fixture
def argo(own_cluster):
    """On a cluster of its own, since Argo CD watches everything in it."""
    with argocd.running(own_cluster, config_patch=tools.CHECKOUT / "manifests/argocd/argocd-cm.yaml") as running:
        yield running


@pytest.fixture
def promtool():
    return functools.partial(run, obtain(tools.path, "promtool"))
