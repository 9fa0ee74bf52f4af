"""Leader election, probes, and an API server that throttles or stops accepting a token."""

import json
import sys

import pytest

from hack.cluster import wait_until
from hack.harness.accounts import kubeconfig_of, token_of, write_kubeconfig
from hack.harness.operator import Operator
from hack.harness.proxy import Proxy
from hack.harness.space import NEVER_SCHEDULED, new_space
from onelane.kube.kinds import LEASES


def is_served(space, name):
    space.create(name, concurrency=name, podTemplate=NEVER_SCHEDULED)
    return space.wait(name, "main", podName=bool)


def test_a_standby_takes_over_from_a_leader_that_stops_or_crashes(start_operator, space):
    flags = ("--leader-elect", "--leader-elect-namespace", space.namespace)
    first = start_operator(*flags, http=True)
    wait_until(lambda: "Watching" in first.log, "the first to lead")
    second = start_operator(*flags, http=True)
    wait_until(lambda: second.fetch("/readyz")[0] == 200, "the standby to be ready")
    assert [each.metric("onelane_leader") for each in (first, second)] == [1, 0]

    changes = space.api.watch(LEASES.path(space.namespace), fieldSelector="metadata.name=onelane-leader")
    assert first.stop() == 0
    holders = (lease["spec"].get("holderIdentity", "") for _, lease in changes)
    assert next(holder for holder in holders if not holder or holder not in first.log) == "", "it did not resign"
    assert is_served(space, "after-a-stop")

    first.start()
    second.kill()
    assert is_served(space, "after-a-crash")
    assert first.metric("onelane_leader") == 1


def test_an_operator_without_rights_says_so_and_exits(api_server, space, tmp_path):
    space.kubectl("create", "serviceaccount", "nobody")
    flags = ("-n", space.namespace, "--kubeconfig", kubeconfig_of(space, "nobody", tmp_path))
    operator = Operator(api_server, tmp_path / "log", *flags)

    assert operator.start(wait=False).process.wait() == 2
    assert len(operator.log.splitlines()) == 1
    assert "forbidden" in operator.log


@pytest.mark.parametrize("source", ["token", "exec"])
def test_a_rotated_token_is_picked_up(start_operator, space, tmp_path, source):
    def log_in_as(account):
        space.kubectl("create", "serviceaccount", account)
        role = ("--clusterrole=cluster-admin", f"--serviceaccount={space.namespace}:{account}")
        space.kubectl("create", "rolebinding", account, *role)
        token = token_of(space, account)
        version = "client.authentication.k8s.io/v1"
        credential = {"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}}
        (tmp_path / "credential").write_text(json.dumps(credential))
        program = f"print(open({str(tmp_path / 'credential')!r}).read())"
        plugin = {"apiVersion": version, "command": sys.executable, "args": ["-c", program], "interactiveMode": "Never"}
        write_kubeconfig(space, {source: token if source == "token" else plugin}, tmp_path / "config")
        return token

    old_token = log_in_as("old")
    start_operator("--kubeconfig", tmp_path / "config")
    assert is_served(space, "before")
    log_in_as("new")
    space.kubectl("delete", "serviceaccount", "old")
    wait_until(lambda: space.kubectl("get", "wr", "--token", old_token, check=False).returncode, "its refusal")
    assert is_served(space, "after")


def test_throttling_costs_only_time(api_server, start_operator, space, tmp_path):
    with Proxy(api_server, tmp_path) as proxy:
        proxy.throttles_every = 3
        start_operator("--kubeconfig", proxy.kubeconfig)
        assert is_served(space, "throttled")
        assert proxy.throttled > 3


def test_a_watch_that_has_gone_silent_stops_nothing_and_fails_liveness(api_server, start_operator, space, tmp_path):
    with Proxy(api_server, tmp_path) as proxy:
        operator = start_operator("--kubeconfig", proxy.kubeconfig, http=True)
        assert is_served(space, "heard")
        assert operator.fetch("/healthz") == (200, "ok\n")
        proxy.mutes_watches_of = "workflowruns"
        for number in range(3):
            assert is_served(space, f"unheard-{number}")
        assert operator.fetch("/healthz") == (500, "the watch on workflowruns delivers nothing\n")


def test_a_watch_that_fails_during_a_slow_call_stops_no_group(api_server, start_operator, space, tmp_path):
    def fail_a_watch_and_wait_for_the_next(path):
        if "automatic" in path:
            proxy.before, earlier = None, len(proxy.watchers)
            proxy.fail_a_watch()
            wait_until(lambda: len(proxy.watchers) > earlier, "the watches to start again")

    with Proxy(api_server, tmp_path) as proxy:
        operator = start_operator("--kubeconfig", proxy.kubeconfig)
        proxy.wait_for_watches()
        proxy.before = fail_a_watch_and_wait_for_the_next
        assert is_served(space, "interrupted")
        assert "The watches stopped" in operator.log


def test_a_namespace_without_rights_stops_no_other_and_is_served_once_it_has_them(api_server, space, tmp_path):
    late = new_space(api_server, f"{space.namespace}-late")
    space.kubectl("create", "serviceaccount", "operator")
    binding = ("rolebinding", "all", "--clusterrole=cluster-admin", f"--serviceaccount={space.namespace}:operator")
    space.kubectl("create", *binding)
    flags = ("-n", space.namespace, "-n", late.namespace, "--kubeconfig", kubeconfig_of(space, "operator", tmp_path))

    with Operator(api_server, tmp_path / "log", *flags) as operator:
        assert is_served(space, "first")
        assert "Leaving out a namespace" in operator.log
        late.kubectl("create", *binding)
        assert is_served(late, "second")
        assert is_served(space, "third")
    api_server.kubectl("delete", "namespace", late.namespace, "--wait=false")


def test_the_watches_honour_tls_server_name(api_server, start_operator, space, tmp_path):
    settings = json.loads(api_server.kubectl("config", "view", "--raw", "-o", "json").stdout)
    cluster = settings["clusters"][0]["cluster"]
    # The same address, in a spelling that no certificate has.
    cluster["server"] = cluster["server"].replace("127.0.0.1", "[::ffff:127.0.0.1]")
    cluster["tls-server-name"] = "kubernetes.default.svc"
    (tmp_path / "config").write_text(json.dumps(settings))
    operator = start_operator("--kubeconfig", tmp_path / "config", http=True)

    assert is_served(space, "through-a-tunnel")
    assert operator.fetch("/healthz")[0] == 200
    assert "WARNING" not in operator.log
    assert "ERROR" not in operator.log
