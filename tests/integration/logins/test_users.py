"""Who a kubeconfig and the flags make the user."""

import asyncio
import json
import shutil
import subprocess

import pytest

from hack.cluster import tools
from onelane.kube.connection import Connection
from onelane.kube.errors import Unavailable
from tests.integration.logins.certificates import encoded
from tests.integration.logins.clients import kubectl, refusal
from tests.integration.logins.servers import Echo
from tests.unit.cli.program import in_process

MINE = {"authorization": "Bearer mine"}
AS_JANE = {"token": "mine", "as": "jane", "as-uid": "7", "as-groups": ["dev", "ops"]}


def test_impersonation(configure, ask):
    configure(AS_JANE | {"as-user-extra": {"example.com/scope %": ["read", "write"]}})
    assert ask() == MINE | {
        "impersonate-user": "jane",
        "impersonate-uid": "7",
        "impersonate-group": "dev, ops",
        "impersonate-extra-example.com%2fscope%20%25": "read, write",
    }


@pytest.mark.parametrize("flags", [["--as", "joe"], ["--as-group", "a", "--as-group", "b,c"], ["--as-uid=8"]], ids=str)
def test_flags_override_the_kubeconfig_as_in_kubectl(configure, echo, monkeypatch, capsys, flags):
    configure(AS_JANE)
    plain = kubectl()
    subprocess.run([tools.path("kubectl"), "get", "--raw", "/echo", *flags], check=True, capture_output=True)
    assert (control := echo.seen[-1]) != plain
    echo.status = 403
    onelane = in_process(monkeypatch, capsys)

    for args in (["why", "run", *flags], [*flags, "cancel", "run"], ["operator", "--leader-elect", *flags]):
        echo.seen.clear()
        # The operator's own logging would outlive this test.
        monkeypatch.setattr("onelane.controller.logs.configure", lambda **_: None)
        assert onelane(*args).code == 2
        assert echo.seen
        assert all(seen == control for seen in echo.seen)


def test_completion_acts_as_the_same_user(configure, echo, monkeypatch, capsys):
    configure()
    echo.status = 403
    monkeypatch.setenv("_ONELANE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "onelane --as joe why --as-group dev tr")
    monkeypatch.setenv("COMP_CWORD", "6")

    in_process(monkeypatch, capsys)()

    assert echo.seen == [MINE | {"impersonate-user": "joe", "impersonate-group": "dev"}]


def test_a_request_timeout_ends_the_wait_for_an_answer(configure, echo, monkeypatch, capsys):
    configure()
    echo.answering.clear()
    monkeypatch.setattr("onelane.kube.connection._TIMEOUT", None)
    onelane = in_process(monkeypatch, capsys)

    assert "no answer in time" in onelane("why", "run", "--request-timeout", "50ms").err
    for bad in ("soon", "-1"):
        assert "--request-timeout" in onelane("why", "run", f"--request-timeout={bad}").err


@pytest.mark.parametrize(
    ("user", "authorization"),
    [
        ({"username": "me", "password": "pw"}, "Basic bWU6cHc="),
        ({"tokenFile": "token"}, "Bearer filed"),
        ({"tokenFile": "token", "token": "mine"}, "Bearer filed"),
        ({"tokenFile": "missing", "token": "mine"}, "Bearer mine"),
        ({"token": "mine", "exec": None, "client-key": "", "extensions": [], "unknown": 1}, "Bearer mine"),
    ],
    ids=str,
)
def test_stored_credentials(configure, ask, tmp_path, user, authorization):
    (tmp_path / "token").write_text("filed\n")
    configure(user)
    assert ask() == {"authorization": authorization}


def test_a_certificate_and_a_token_are_both_sent(configure, ask, certificates):
    pair = {"client-certificate-data": encoded(certificates.file("bob")), "client-key": certificates.key("bob")}
    configure({"token": "mine", **pair})
    assert ask() == MINE | {"certificate": "bob"}


def test_a_relative_path_starts_at_the_file_that_holds_it(split, ask, certificates):
    folder = split({"client-certificate": "alice.crt", "client-key": "alice.key"}).parent
    for file in (certificates.file("alice"), certificates.key("alice")):
        shutil.copy(file, folder)
    assert ask() == {"certificate": "alice"}


def test_no_credentials_go_over_plain_http(configure, ask, serve):
    configure({"token": "mine", "as": "jane"}, {"server": serve(Echo(None, None)).url})
    assert ask() == {"impersonate-user": "jane"}


@pytest.mark.parametrize(
    ("user", "named"),
    [
        ({"token": "mine", "as-groups": ["dev"]}, "as-groups needs a user"),
        ({"token": "mine", "as-uid": "7"}, "as-uid needs a user"),
        ({"token": "mine", "as-user-extra": {"a": ["b"]}}, "as-user-extra needs a user"),
        ({"token": "mine", "username": "me"}, "token and username"),
        ({"tokenFile": "missing"}, "tokenFile: cannot read"),
        ({"client-certificate-data": "YQ=="}, "needs its client-key"),
        ({"client-certificate": "missing", "client-key": "missing"}, "client-certificate: cannot read"),
        ({"auth-provider": {"name": "gcp"}}, "auth-provider.name: gcp is not supported"),
        ({"auth-provider": {"name": "azure", "config": {}}}, "auth-provider.name: azure is not supported"),
    ],
    ids=str,
)
def test_what_kubectl_refuses_is_refused_by_name(configure, ask, echo, user, named):
    configure(user)
    assert named in refusal(ask) or ask is kubectl
    assert not echo.seen


def test_logging_in_again_does_not_follow_a_new_current_context(configure, echo):
    file = configure()

    async def be_refused():
        async with Connection.open(attempts=2) as connection:
            settings = json.loads(configure({"token": "renewed"}).read_text())
            settings["contexts"].append({"name": "other", "context": {"cluster": "echo"}})
            file.write_text(json.dumps(settings | {"current-context": "other"}))
            await connection.request("GET", "/echo")

    echo.status = 401
    with pytest.raises(Unavailable, match="log in again"):
        asyncio.run(be_refused())
    assert echo.seen == [MINE, {"authorization": "Bearer renewed"}]
