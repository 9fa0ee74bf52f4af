"""Credential plugins."""

import asyncio
import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from hack.cluster import tools
from onelane.kube import login as logins
from tests.integration.logins.clients import client, kubectl, refusal

VERSION = "client.authentication.k8s.io/v1"
PROGRAMS = {
    "kubectl": lambda: [tools.path("kubectl"), "get", "--raw", "/echo"],
    "onelane": lambda: [Path(sys.executable).with_name("onelane"), "why", "run"],
}


def printing(status, version=VERSION):
    return f"printf %s '{json.dumps({'apiVersion': version, 'kind': 'ExecCredential', 'status': status})}'"


def plugin(script, **settings):
    own = {"apiVersion": VERSION, "command": "sh", "args": ["-c", script], "interactiveMode": "Never"}
    return {"exec": own | settings}


def test_a_relative_command_starts_at_its_kubeconfig_and_runs_where_the_user_is(split, ask, tmp_path, monkeypatch):
    file = split(plugin("", command="./get-token", args=["one"], env=[{"name": "WORD", "value": "two"}]))
    script = file.with_name("get-token")
    script.write_text("#!/bin/sh\n" + printing({"token": "X"}).replace("X", """'"$1-$WORD-$(pwd -P)"'"""))
    script.chmod(0o700)
    monkeypatch.chdir(tmp_path)
    assert ask() == {"authorization": f"Bearer one-two-{tmp_path.resolve()}"}


@pytest.mark.parametrize("provided", [True, False])
@pytest.mark.parametrize("extensions", [[], [{"name": "client.authentication.k8s.io/exec", "extension": {"a": [1]}}]])
def test_a_plugin_is_told_what_kubectl_tells_it(configure, tmp_path, provided, extensions):
    script = f'echo "$KUBERNETES_EXEC_INFO" >>{tmp_path}/told; {printing({"token": "t"})}'
    cluster = {"extensions": extensions, "tls-server-name": "api.cluster.invalid", "disable-compression": True}
    configure(plugin(script, provideClusterInfo=provided), cluster)

    assert client() == kubectl()

    ours, control = (json.loads(line) for line in (tmp_path / "told").read_text().splitlines() if line)
    assert ours == control
    assert ("cluster" in ours["spec"]) == provided


def certificate_of(certificates, name):
    pair = {"clientCertificateData": certificates.file(name), "clientKeyData": certificates.key(name)}
    return {field: file.read_text() for field, file in pair.items()}


def test_a_plugin_may_give_a_certificate_and_a_token(configure, ask, certificates):
    configure(plugin(printing({"token": "t"} | certificate_of(certificates, "alice"))))
    assert ask() == {"authorization": "Bearer t", "certificate": "alice"}


def test_a_stored_token_or_certificate_wins_over_a_plugin(configure, ask, certificates):
    configure({"token": "mine"} | plugin("exit 1"))
    assert ask() == {"authorization": "Bearer mine"}
    configure(
        {"client-certificate": certificates.file("bob"), "client-key": certificates.key("bob")} | plugin("exit 1")
    )
    assert ask() == {"certificate": "bob"}


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(("mode", "token"), [("Always", "typed"), ("IfAvailable", "typed"), ("Never", "none")])
def test_a_prompt_is_shown_and_answered_even_if_the_output_is_piped(configure, echo, program, mode, token):
    answer = printing({"token": "X"}).replace("X", """'"${code:-none}"'""")
    configure(plugin(f"echo Your code? >&2; read code; {answer}", interactiveMode=mode))
    echo.status = 403
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, b"typed\n")
        result = subprocess.run(PROGRAMS[program](), stdin=terminal, capture_output=True, text=True)
    finally:
        os.close(keyboard)
        os.close(terminal)

    assert result.stderr.count("Your code?") == 1
    assert echo.seen == [{"authorization": f"Bearer {token}"}]


@pytest.mark.parametrize(
    ("user", "named"),
    [
        (plugin("exit 3"), "sh exited with 3"),
        (plugin("", command="no-such-helper", installHint="Ask the platform team."), "Ask the platform team."),
        (plugin("echo hush"), "printed no ExecCredential"),
        (plugin(printing({})), "must print a token"),
        (plugin(printing({"clientKeyData": "hush"})), "both clientCertificateData and clientKeyData"),
        (plugin(printing({"token": "hush"}, f"{VERSION}beta1")), "exec.apiVersion is"),
        (plugin(printing({"token": "hush"}), apiVersion=f"{VERSION}alpha1"), "exec.apiVersion"),
        (plugin(printing({"token": "hush"}), interactiveMode="Always"), "exec.interactiveMode is Always"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_kubectl_refuses_is_refused_by_name(configure, echo, user, named):
    configure(user)
    result = subprocess.run(PROGRAMS["onelane"](), stdin=subprocess.DEVNULL, capture_output=True, text=True)

    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert named in result.stderr
    assert "hush" not in result.stderr
    assert refusal(kubectl)
    assert not echo.seen


def test_a_credential_is_kept_until_it_expires(configure, certificates, tmp_path, monkeypatch):
    def hand_out(name):
        status = {"token": name, "expirationTimestamp": "2100-01-01T00:00:00Z"} | certificate_of(certificates, name)
        (tmp_path / "script").write_text(printing(status))

    async def ask_twice():
        login = await logins.log_in(None, None)
        hand_out("bob")
        async with login.open_session() as session:
            for now in (4e9, 5e9):
                monkeypatch.setattr(logins, "time", SimpleNamespace(time=lambda now=now: now))
                async with session.get(f"{login.configuration.host}/echo") as response:
                    yield await response.json()

    async def answers():
        return [answer async for answer in ask_twice()]

    hand_out("alice")
    configure(plugin(f". {tmp_path}/script"))
    assert asyncio.run(answers()) == [
        {"authorization": f"Bearer {name}", "certificate": name} for name in ("alice", "bob")
    ]
