"""Creating objects under a ResourceQuota, on a real API server with no operator."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from hack.cluster import wait_until
from hack.harness.space import IMAGE, manifest
from onelane.api.ledger import Ledger
from onelane.api.objects import Key
from onelane.cli.starting import start
from onelane.cli.target import Target
from onelane.kube.cluster import Cluster
from onelane.kube.connection import Connection
from onelane.kube.errors import Conflict, Refused
from onelane.kube.kinds import JOBS, LEASES, Kind
from tests.support.samples import TRAIN
from tests.unit.cli.program import in_process

COUNTED = ("count/workflowruns.onelane.dev", "count/leases.coordination.k8s.io", "count/jobs.batch")
QUOTAS = Kind("", "v1", "resourcequotas")
CROWD = 30
RIVAL_WRITES = 150


def limit(space, count):
    """Returns once the quota is enforced, which its ban on Secrets shows."""
    space.kubectl(
        "create", "quota", "team", "--hard", ",".join(["secrets=0", *(f"{name}={count}" for name in COUNTED)])
    )
    probe = ("create", "secret", "generic", "probe", "--dry-run=server")
    wait_until(lambda: "exceeded quota" in space.kubectl(*probe, check=False).stderr, "the quota to be enforced")


@pytest.fixture
def contended_quota(space):
    """A quota with room, which another writes to meanwhile, as its controller and further API servers do."""
    limit(space, 1000)

    def write_often():
        for count in range(RIVAL_WRITES):
            space.api.patch(QUOTAS.path(space.namespace, "team"), {"metadata": {"labels": {"count": str(count)}}})

    with ThreadPoolExecutor() as pool:
        rival = pool.submit(write_often)
        yield
        rival.result()


def job(space, name):
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": IMAGE}]}
    metadata = {"name": name, "namespace": space.namespace}
    return {"metadata": metadata, "spec": {"suspend": True, "template": {"spec": pod}}}


def as_operator(work):
    async def connected():
        async with Connection.open() as connection:
            return await work(Cluster(connection))

    return asyncio.run(connected())


def test_a_crowd_of_runs_gets_past_a_quota_with_room(space, contended_quota, capsys):
    def submit_all(namespace):
        files = [[manifest(f"run-{n}-{m}") for m in range(5)] for n in range(CROWD)]
        return asyncio.gather(*(start(namespace, bodies, None, wait=False) for bodies in files))

    assert Target(space.namespace).run(submit_all) == [0] * CROWD
    assert capsys.readouterr().out.count(" created\n") == len(space.runs()) == 5 * CROWD


def test_a_crowd_of_leases_and_jobs_gets_past_a_quota_with_room(space, contended_quota):
    async def create(cluster, n):
        for name in (f"member-{n}-{m}" for m in range(3)):
            await cluster.create_lease(Key(space.namespace, name), Ledger(format=1, group=name))
            assert await cluster.create_job(job(space, name))

    as_operator(lambda cluster: asyncio.gather(*(create(cluster, n) for n in range(CROWD))))

    for kind in (LEASES, JOBS):
        assert len(space.api.get(kind.path(space.namespace))["items"]) == 3 * CROWD


def test_a_full_quota_is_named_and_a_named_submit_can_still_be_repeated(space, monkeypatch, capsys):
    space.create("earlier")
    onelane = in_process(monkeypatch, capsys, "-n", space.namespace)
    assert onelane("submit", *TRAIN, "--name", "once").code == 0
    limit(space, 2)

    for args in [("submit", *TRAIN), ("rerun", "earlier")]:
        result = onelane(*args)
        assert (result.code, result.err.count("\n")) == (2, 1)
        assert "exceeded quota: team" in result.err
        assert "ttlAfterFinished" in result.err
    assert onelane("submit", *TRAIN, "--name", "once").out == "workflowrun.onelane.dev/once unchanged\n"


def test_a_full_quota_refuses_only_the_leases_and_jobs_that_are_new(space):
    def create_lease(name):
        return as_operator(
            lambda cluster: cluster.create_lease(Key(space.namespace, name), Ledger(format=1, group=name))
        )

    def create_job(name):
        return as_operator(lambda cluster: cluster.create_job(job(space, name)))

    create_lease("first")
    assert create_job("first")
    limit(space, 1)

    for create in (create_lease, create_job):
        with pytest.raises(Refused, match="exceeded quota: team") as refusal:
            create("second")
        assert refusal.value.is_over_quota
    assert not create_job("first")
    with pytest.raises(Conflict):
        create_lease("first")
