"""One group for several namespaces."""

import pytest

from hack.cluster import wait_until
from hack.harness.accounts import grant, kubeconfig_of, shipped_rules
from hack.harness.journal import one_after_another
from hack.harness.ordinary_jobs import create_job
from hack.harness.rights import may
from hack.harness.space import NEVER_SCHEDULED, Space, script
from onelane.api import names
from onelane.groups.queue import MAX_REFUSALS
from onelane.kube.kinds import GROUPS, LEASES


@pytest.fixture
def team(space):
    guest = Space(space.cluster, f"{space.namespace}-team")
    space.cluster.create_namespace(guest.namespace)
    yield guest
    space.cluster.kubectl("delete", "namespace", guest.namespace, "--wait=false")


@pytest.fixture
def shared(space, team):
    """The block by which the team joins."""
    space.declare("db", allowedNamespaces=[team.namespace])
    return {"group": "db", "namespace": space.namespace}


@pytest.fixture
def lock_out(space, team, start_operator, tmp_path):
    """Starts an operator for both namespaces, and gives a function that takes away its rights in the team's."""
    rules, user = shipped_rules(("ClusterRole", "onelane-operator")), f"system:serviceaccount:{space.namespace}:narrow"
    grant(space, "Role", "narrow", rules)
    grant(team, "Role", "narrow", rules)
    team.kubectl("create", "rolebinding", "guest", "--role=narrow", f"--user={user}")
    wait_until(lambda: may(team, user, "list pods"), "the binding to take effect")
    start_operator("-n", team.namespace, env={"KUBECONFIG": str(kubeconfig_of(space, "narrow", tmp_path))})

    def lock_out():
        team.kubectl("delete", "rolebinding", "guest")
        wait_until(lambda: not may(team, user, "list pods"), "the binding to be gone")

    return lock_out


def test_members_of_two_namespaces_take_turns_even_under_one_name(space, team, shared, journal, start_operator):
    start_operator("-n", team.namespace)
    space.create("same", concurrency=shared, jobs={"main": journal.job("home", hold=True)})
    journal.wait_for("start home")
    team.create("same", jobs={"main": journal.job("guest", concurrency=shared | {"cancelInProgress": True})})
    space.wait_for_queue("same/main")
    job = create_job(team, "backup", "db", journal.job("job"), block=f"namespace: {space.namespace}")
    team.wait(job, message=lambda words: f"held by same ({space.namespace})" in words)
    team.create("own", concurrency="db")
    assert team.endings("own") == ["Succeeded"]
    assert [each["namespace"] for each in space.wait("db", kind=GROUPS, waiting=2)["queue"]] == [team.namespace] * 2
    journal.release()

    assert team.endings("same", job) == ["Succeeded", "Succeeded"]
    assert journal.lines == one_after_another("home", "guest", "job")


def test_strangers_touch_no_lease_and_a_cycle_through_two_namespaces_is_broken(space, team, shared, start_operator):
    start_operator("-n", team.namespace)
    team.create("stranger", concurrency=shared | {"group": "private"})
    assert team.finished("stranger")["reason"] == "NamespaceNotAllowed"
    assert ([each["metadata"]["name"] for each in space.groups()], space.leases()) == (["db"], [])

    team.declare("cache", allowedNamespaces=[space.namespace])
    theirs = {"group": "cache", "namespace": team.namespace}
    # Neither job can take the other group before both runs hold their own.
    for each, name in [(space, "db"), (team, "cache")]:
        each.change_policy(name, paused=True)
    space.create("older", concurrency=shared, jobs={"main": script("true", concurrency=theirs)})
    team.create("younger", concurrency=theirs, jobs={"main": script("true", concurrency=shared)})
    team.wait_for_queue("younger")
    space.wait_for_queue("older")
    for each, name in [(space, "db"), (team, "cache")]:
        each.change_policy(name, paused=False)

    assert team.endings("younger") + space.endings("older") == ["Deadlock", "Succeeded"]


def test_a_guest_that_cannot_be_read_stalls_only_those_who_wait_for_it(space, team, shared, lock_out):
    space.change_policy("db", limit=2)
    holder = team.create("holder", concurrency=shared, podTemplate=NEVER_SCHEDULED)
    space.create("first", concurrency="db", podTemplate=NEVER_SCHEDULED)
    team.create("waiter", concurrency=shared)
    space.create("second", concurrency="db")
    space.wait_for_queue("waiter", "second")

    lock_out()
    space.cancel("first")
    assert space.endings("second") == ["Succeeded"]

    space.change_policy("db", limit=1)
    space.create("third", concurrency="db")
    space.wait_for_queue("third")
    assert space.status("db", kind=GROUPS)["holder"] == f"holder ({team.namespace})"
    space.kubectl("annotate", "concurrencygroup", "db", f"{names.ABANDON_ANNOTATION}={holder['metadata']['uid']}")
    assert space.endings("third") == ["Succeeded"]


def test_a_refusal_that_cannot_be_delivered_does_not_stall_a_deleted_lease(space, team, shared, lock_out):
    space.create("holder", concurrency="db", podTemplate=NEVER_SCHEDULED)
    team.create("waiter", concurrency=shared)
    space.wait_for_queue("waiter")
    lock_out()
    space.change_policy("db", allowedNamespaces=[])
    space.wait("db", kind=GROUPS, waiting=0)
    space.delete(names.lease_name(names.group_key("db")), LEASES)
    space.cancel("holder")
    space.finished("holder")

    space.create("next", concurrency="db")
    assert space.endings("next") == ["Succeeded"]


@pytest.mark.slow
@pytest.mark.parametrize("stays_listed", [True, False], ids=["waiting", "refused"])
def test_a_crowd_of_guests_that_cannot_be_read_keeps_nobody_out(space, team, shared, lock_out, stays_listed):
    space.change_policy("db", paused=True, maxPending=400)
    for number in range(crowd := MAX_REFUSALS + 1):
        team.create(f"waiter-{number}", concurrency=shared)
    space.wait("db", kind=GROUPS, waiting=crowd)
    lock_out()
    space.change_policy("db", paused=False, allowedNamespaces=[team.namespace] if stays_listed else [])
    space.wait("db", kind=GROUPS, waiting=0)

    space.create("next", concurrency="db")
    assert space.endings("next") == ["Succeeded"]


def test_taking_a_namespace_off_the_list_ends_its_waiters_and_abandon_its_holder(space, team, shared, start_operator):
    start_operator("-n", team.namespace)
    holder = team.create("holder", concurrency=shared, podTemplate=NEVER_SCHEDULED)
    team.create("waiter", concurrency=shared)
    space.wait_for_queue("waiter")

    space.change_policy("db", allowedNamespaces=[])
    assert team.endings("waiter") == ["NamespaceNotAllowed"]
    assert "stop" not in team.status("holder")
    space.kubectl("annotate", "concurrencygroup", "db", f"{names.ABANDON_ANNOTATION}={holder['metadata']['uid']}")

    assert names.ABANDON_ANNOTATION in team.finished("holder")["message"]
    space.wait_for_no_leases()
    team.wait_for_finalizers("holder")
