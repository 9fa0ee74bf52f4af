"""Reading a kubeconfig as kubectl does. Nothing here connects."""

import asyncio
import json
import os
from types import SimpleNamespace

import certifi
import pytest
from kubernetes.aio.config import incluster_config

from onelane.kube import login as logins
from onelane.kube.errors import ApiError
from onelane.kube.login import log_in


@pytest.fixture
def kubeconfig(tmp_path):
    def write(name, current=True, user=None, server=None):
        settings = {
            "clusters": [{"name": name, "cluster": {"server": server or f"https://{name}.invalid"}}],
            "users": [{"name": name, "user": user or {"token": name}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
            "current-context": name if current else "",
        }
        (tmp_path / name).write_text(json.dumps(settings))
        return str(tmp_path / name)

    return write


def login(*paths):
    return asyncio.run(log_in(os.pathsep.join(paths), None))


def test_of_several_files_the_first_current_context_counts(kubeconfig, tmp_path):
    (tmp_path / "empty").touch()
    paths = [str(tmp_path / "empty"), kubeconfig("unset", current=False), kubeconfig("staging"), kubeconfig("prod")]
    assert login(*paths, str(tmp_path / "missing")).configuration.host == "https://staging.invalid"


def test_a_credential_plugin_that_fails_is_an_error(kubeconfig, caplog):
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "no-such-helper", "interactiveMode": "Never"}
    with pytest.raises(ApiError, match=r"credential plugin failed: .*no-such-helper"):
        login(kubeconfig("prod", user={"exec": plugin}))
    assert not caplog.records


def test_a_token_file_may_end_in_a_newline(kubeconfig, tmp_path):
    (tmp_path / "token").write_text("secret\n")
    assert asyncio.run(login(kubeconfig("prod", user={"tokenFile": "token"})).authorization()) == "Bearer secret"


def test_a_token_file_is_read_again_and_may_be_missing_for_a_while(kubeconfig, tmp_path, monkeypatch):
    (token := tmp_path / "token").write_text("first")
    user = login(kubeconfig("prod", user={"tokenFile": "token"}))

    def an_hour_later():
        now = logins.time.time() + 3600
        monkeypatch.setattr(logins, "time", SimpleNamespace(time=lambda: now))
        return asyncio.run(user.authorization())

    token.unlink()
    assert an_hour_later() == "Bearer first"
    token.write_text("second")
    assert an_hour_later() == "Bearer second"


def test_a_pod_logs_in_with_its_service_account(tmp_path, monkeypatch):
    for name, content in {"token": "secret\n", "namespace": "ci"}.items():
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(incluster_config, "SERVICE_TOKEN_FILENAME", str(tmp_path / "token"))
    monkeypatch.setattr(incluster_config, "SERVICE_CERT_FILENAME", certifi.where())
    monkeypatch.setattr(logins, "_POD_NAMESPACE", tmp_path / "namespace")
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "missing"))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "api.invalid")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", "443")

    pod = login()

    assert (pod.configuration.host, pod.namespace) == ("https://api.invalid:443", "ci")
    assert asyncio.run(pod.authorization()).lower() == "bearer secret"


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        ({"token": "hush\nhush"}, "token: the token is empty, or is not one line"),
        ({"token": ["hush"]}, "the user prod: token: .*string"),
        ({"as": "one\ntwo"}, "as must be one line"),
        ({"as": "jane", "as-groups": "admins"}, "the user prod: as-groups: .*list"),
        ({"exec": "hush"}, "the user prod: exec: must be a map"),
        ({"client-certificate-data": "hush", "client-key-data": "hush"}, "client-certificate and client-key are not"),
        ({"auth-provider": {"name": "oidc", "config": {"id-token": "hush"}}}, "config.idp-issuer-url: Field required"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(kubeconfig, user, cause):
    with pytest.raises(ApiError, match=cause) as refusal:
        login(kubeconfig("prod", user=user))
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("users: [{user: {token: hush: }", "line 1"),
        ("- hush", "is not a map"),
        ("kind: Config", "current-context is not set"),
        ("current-context: prod", "no context named prod"),
        ("{current-context: prod, contexts: {prod: hush}}", "contexts must be a list"),
        ("{current-context: prod, contexts: [name: prod, name: prod]}", "several contexts named prod"),
    ],
)
def test_a_malformed_file_is_refused_without_quoting_it(tmp_path, text, cause):
    (tmp_path / "config").write_text(text)
    with pytest.raises(ApiError, match=cause) as refusal:
        login(str(tmp_path / "config"))
    assert "hush" not in str(refusal.value)
