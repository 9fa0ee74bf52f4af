"""The operator and the commands, with logins that only a real API server can judge."""

import json
import socket

from yarl import URL

from hack.harness.accounts import grant, shipped_rules
from hack.harness.space import NEVER_SCHEDULED
from tests.integration.logins.servers import Tunnel
from tests.support.samples import TRAIN
from tests.unit.cli.program import in_process


def test_a_command_has_only_the_rights_of_whom_it_acts_as(space, monkeypatch, capsys):
    onelane = in_process(monkeypatch, capsys, "-n", space.namespace)

    refused = onelane("submit", *TRAIN, "--as", "jane")
    assert (refused.code, space.runs()) == (2, [])
    assert 'User "jane" cannot create' in refused.err

    assert onelane("submit", *TRAIN, "--as", "jane", "--as-group", "system:masters").code == 0


def test_the_operator_works_as_another_user_through_a_socks_proxy(
    space, start_operator, serve, tmp_path, monkeypatch, capsys
):
    grant(space, "Role", "operator", shipped_rules(("ClusterRole", "onelane-operator")))
    settings = json.loads(space.kubectl("config", "view", "--raw", "--flatten", "--minify", "-o", "json").stdout)
    cluster = settings["clusters"][0]["cluster"]
    tunnel = serve(Tunnel(URL(cluster["server"]).port))
    # Nothing listens there, so a request that went round the proxy would fail.
    (not_listening := serve(socket.socket())).bind(("127.0.0.1", 0))
    cluster["server"] = f"https://127.0.0.1:{not_listening.getsockname()[1]}"
    cluster["proxy-url"] = f"socks5://127.0.0.1:{tunnel.port}"
    settings["users"][0]["user"]["as"] = f"system:serviceaccount:{space.namespace}:operator"
    (tmp_path / "config").write_text(json.dumps(settings))

    operator = start_operator("--kubeconfig", tmp_path / "config", "--request-timeout", "20")
    space.create("run", podTemplate=NEVER_SCHEDULED)

    assert space.wait("run", phase=bool)
    assert "ERROR" not in operator.log
    advice = in_process(monkeypatch, capsys)(
        "why", "run", "-n", space.namespace, "--as=jane", "--as-group=system:masters"
    )
    assert "--as jane --as-group system:masters" in advice.out
